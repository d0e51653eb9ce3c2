"""An episode as every adapter plays it. What the model did wrong is an answer; a fault of the service is raised."""

from __future__ import annotations

import asyncio
import base64
import math
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from bridge.client import AsyncClient, AsyncEpisode, Result
from bridge.client.calls import Action
from bridge.errors import AtCapacity, BridgeError, EpisodeOver, InvalidInput, ReadFailed

T = TypeVar("T")

SYSTEM_PROMPT = "You are a designer at work. Act by calling tools, and call `submit` when the design is finished."
LEFT_OUT = "(An earlier screenshot was here.)"
SUBMIT = "submit"
_SUBMIT_TOOL = {
    "name": SUBMIT,
    "description": "Ends the task and scores the document as it is.",
    "parameters": {"type": "object", "properties": {}},
}
_POINTS = {
    "pixels": "Points are pixels of the screenshot, which is {} x {}, from its top left.",
    "normalized": "Points run from 0 to 1000 across and down the screenshot, from its top left.",
}
_REFUSALS_IN_A_ROW = 10  # they use no step, so without a bound an episode might never end
_SUBMITS = 3


@dataclass(frozen=True)
class Answer:
    text: str
    picture: bytes = b""
    refused: bool = False
    reward: float | None = None  # of a step, with dense rewards or at the end


def data_uri(png: bytes) -> str:
    return f"data:image/png;base64,{base64.b64encode(png).decode()}"


def hidden(count: int, most: int) -> int:
    """How many of `count` screenshots to leave out. Several go at once, since each change spoils a prompt cache."""
    batch = (most + 1) // 2
    return max(0, math.ceil((count - most) / batch)) * batch


async def _in_turn(start: Callable[[], Awaitable[T]]) -> T:
    while True:
        try:
            return await start()
        except AtCapacity as error:
            await asyncio.sleep(error.retry_after_s)


class Session:
    episode: AsyncEpisode
    reference: bytes
    tools: list[dict[str, Any]]

    def __init__(self, url: str | None = None, token: str | None = None) -> None:
        self.client = AsyncClient(url, token)
        self.over = False  # nothing more is taken, and it waits for its score
        self._refusals = 0

    async def start(self, options: Mapping[str, Any]) -> None:
        """It waits for as long as the pool is full."""
        self.episode = await _in_turn(lambda: self.client.episode(**options))
        self.reference = await self.episode.reference() if self.episode.info.has_reference else b""
        self.tools = [*await self.client.tools(self.episode.info.surface), _SUBMIT_TOOL]

    async def resume(self) -> None:
        """After its episode was given up: a fork of the recording goes on in its place."""
        (self.episode,) = await _in_turn(lambda: self.client.fork_recording(self.episode.id))

    def opening(self) -> list[str | bytes]:
        """The task, as texts and PNGs. The last is the screen."""
        info = self.episode.info
        points = [_POINTS[info.coordinates].format(*self.episode.screen)] if info.surface == "gui" else []
        reference: list[str | bytes] = ["The reference design:", self.reference] if self.reference else []
        return [info.instructions, *points, *reference, "The screen:", self.episode.first_screenshot]

    async def call(self, name: str, arguments: object) -> Answer:
        """A call of one of `tools`."""
        if not isinstance(arguments, Mapping):
            return self.refuse(f"the arguments must be a JSON object, not {arguments!r:.60}")
        return await self.act([{**arguments, "action": name}])

    async def act(self, actions: Sequence[Action], dialect: str = "anthropic") -> Answer:
        self.over = self.over or [_name_of(action) for action in actions] == [SUBMIT]
        if self.over:
            return Answer("The task has ended.")
        try:
            step = await self.episode.act(*actions, dialect=dialect)
        except InvalidInput as error:
            return self.refuse(str(error))
        except EpisodeOver:  # between two steps; `result` tells how
            self.over = True
            return Answer("The task has ended.")
        self._refusals, self.over = 0, step.done
        asks_where = step.cursor and "cursor_position" in map(_name_of, actions)
        text = "X={}, Y={}".format(*step.cursor or ()) if asks_where else step.text or "Done."
        return Answer(f"{text} The task has ended." if step.done else text, step.screenshot, reward=step.reward)

    def refuse(self, why: str) -> Answer:
        self._refusals += 1
        self.over = self.over or self._refusals >= _REFUSALS_IN_A_ROW
        return Answer(why, refused=True)

    async def result(self) -> Result:
        """The document is scored as it stands."""
        self.over = True
        for _ in range(_SUBMITS - 1):
            with suppress(ReadFailed):
                return await self.episode.submit()
        return await self.episode.submit()

    async def close(self) -> None:
        """It gives up an episode that has no score."""
        with suppress(BridgeError):
            if hasattr(self, "episode"):
                await self.episode.close()
        await self.client.close()


def _name_of(action: object) -> object:
    return action.get("action") if isinstance(action, Mapping) else action


def details_of(session: Session, result: Result) -> dict[str, Any]:
    """What a framework's log should keep beside the reward."""
    fields = {"app", "task", "steps", "ended_by", "trusted", "warnings", "versions"}
    losses = [loss["text"] for loss in result.grade.get("losses", ())]
    return {"episode": session.episode.id, **result.model_dump(mode="json", include=fields), "losses": losses}
