"""An environment for the `environment_factory` of TRL's GRPO trainer. It does not import TRL."""

from __future__ import annotations

import asyncio
import io
import json
import logging
from collections.abc import Mapping
from typing import Any, Literal

import PIL.Image

from bridge.adapters.episodes import episodes_of
from bridge.adapters.lockstep import GroupMember, in_background
from bridge.adapters.session import SUBMIT, SYSTEM_PROMPT, details_of
from bridge.errors import BridgeError, ForkFailed, InvalidInput

log = logging.getLogger(__name__)

ActionName = Literal[
    "screenshot", "left_click", "double_click", "triple_click", "right_click", "middle_click", "mouse_move",
    "left_click_drag", "left_mouse_down", "left_mouse_up", "scroll", "type", "key", "hold_key", "wait",
]  # fmt: skip

_AFTER_A_FAULT = "The task has ended."


def rows_of(system_prompt: str = SYSTEM_PROMPT, **episodes: Any) -> list[dict[str, Any]]:
    """For `Dataset.from_list`. `episodes` are the arguments of `episodes_of`."""
    prompt = [{"role": "system", "content": system_prompt}, {"role": "user", "content": "Here is your task.\n"}]
    return [{"prompt": prompt, "episode": json.dumps(options)} for options in episodes_of(**episodes)]


def _blocks(*parts: str | bytes) -> list[dict[str, Any]]:
    return [
        {"type": "text", "text": one}
        if isinstance(one, str)
        else {"type": "image", "image": PIL.Image.open(io.BytesIO(one)).convert("RGB")}
        for one in parts
        if one
    ]


class DesignEnvironment:
    """TRL offers the model every public method but `reset` and `get_reward`, with its docstring as the description."""

    def __init__(self, url: str | None = None, token: str | None = None, desktops: int | None = None) -> None:
        self._connection = url, token, desktops
        self._member: GroupMember | None = None
        self.fault: BridgeError | None = None
        self.details: dict[str, Any] = {}  # of the last result

    def reset(self, episode: str | Mapping[str, Any], **row: Any) -> list[dict[str, Any]]:
        options = json.loads(episode) if isinstance(episode, str) else episode
        if options.get("surface", "gui") != "gui":
            raise InvalidInput("this environment's tools are a mouse and a keyboard, so it needs the surface gui")
        self._close()
        self._member, self.fault, self.details = GroupMember(*self._connection), None, {}
        try:
            in_background(self._member.start(options)).result()
        except BridgeError as error:
            if not error.retryable:  # a wrong row or token would be wrong in every batch
                raise
            self._note(error)
            return _blocks(_AFTER_A_FAULT)
        return _blocks(*self._member.session.opening())

    def get_reward(self) -> float | None:
        """None after a fault, which TRL leaves out of the group's baseline."""
        try:
            if self._member and not self.fault:
                result = in_background(self._member.result()).result()
                self.details = {"reward": result.reward, **details_of(self._member.session, result)}
        except BridgeError as error:
            self._note(error)
        self._close()
        return self.details.get("reward")

    async def computer(
        self,
        action: ActionName,
        coordinate: list[int] | None = None,
        start_coordinate: list[int] | None = None,
        text: str | None = None,
        scroll_direction: str | None = None,
        scroll_amount: int | None = None,
        duration: float | None = None,
    ) -> list[dict[str, Any]]:
        """Uses the mouse or the keyboard, and shows the screen afterwards.

        Args:
            action: What to do.
            coordinate: [x, y] to click, move, scroll or drag to.
            start_coordinate: [x, y] at which a drag begins.
            text: The text to type, or a key or chord such as ctrl+a. With the mouse, the keys to hold.
            scroll_direction: up, down, left or right.
            scroll_amount: Notches of the wheel.
            duration: Seconds to wait, or to hold a key.
        """
        fields = {
            "action": action, "coordinate": coordinate, "start_coordinate": start_coordinate, "text": text,
            "scroll_direction": scroll_direction, "scroll_amount": scroll_amount, "duration": duration,
        }  # fmt: skip
        return await self._act({name: value for name, value in fields.items() if value is not None})

    async def submit(self) -> list[dict[str, Any]]:
        """Ends the task and scores the document as it is."""
        return await self._act({"action": SUBMIT})

    async def _act(self, action: dict[str, Any]) -> list[dict[str, Any]]:
        """TRL would turn a fault into text for the model, and score the rest, so it is remembered here."""
        if not self._member or self.fault:
            return _blocks(_AFTER_A_FAULT)
        try:
            answer = await asyncio.wrap_future(in_background(self._member.act([action])))
        except BridgeError as error:
            self._note(error)
            return _blocks(_AFTER_A_FAULT)
        return _blocks(answer.text, answer.picture)

    def _note(self, error: BridgeError) -> None:
        self.fault = error
        advice = "; raise --max, so that no episode need be replayed" * isinstance(error, ForkFailed)
        log.warning("an episode has no reward: %s%s", error, advice)

    def _close(self) -> None:
        if self._member:
            in_background(self._member.close()).result()
        self._member = None
