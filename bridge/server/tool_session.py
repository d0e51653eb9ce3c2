"""One client's tool calls, on one episode at a time. A tool's content is for a model, so it never holds an answer."""

from __future__ import annotations

import asyncio
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from bridge.episodes.episode import ServedEpisode
from bridge.episodes.result import ScoredResult
from bridge.errors import BridgeError, InvalidAction, InvalidInput, NotFound
from bridge.protocol.base import encoded
from bridge.protocol.options import EpisodeOptions
from bridge.runtime.node import Node
from bridge.server import views
from bridge.surfaces import SURFACES, ToolSpec
from bridge.surfaces.tool_specs import tools_of

Block = dict[str, Any]
CLIENT_LEFT = "the episode's client left or started another"


class UnknownTool(NotFound):
    code = "unknown_tool"


@dataclass(frozen=True)
class ToolAnswer:
    """All but `content` is for the trainer."""

    content: list[Block]
    reward: float | None = None
    done: bool = False
    metadata: dict[str, Any] = field(default_factory=dict)


def text_block(text: str) -> Block:
    return {"type": "text", "text": text}


def image_blocks(png: bytes) -> list[Block]:
    return [{"type": "image", "data": encoded(png), "mimeType": "image/png"}] if png else []


def _ending(result: ScoredResult) -> Block:
    told = views.result_for_model(result)
    names = "reward", "grade", "warnings", "trusted", "fidelity", "ended_by", "ceiling", "ceiling_cause"
    return text_block(json.dumps({"done": True, **{name: told[name] for name in names}}))


class ToolSession:
    def __init__(self, node: Node) -> None:
        self._node = node
        self.episode: ServedEpisode | None = None
        self.surface = "gui"
        self.told = False  # of the episode's end
        self._owned = False

    @property
    def tools(self) -> list[ToolSpec]:
        return tools_of(self.surface)

    def attach(self, episode: ServedEpisode) -> None:
        self.episode, self.surface, self.told = episode, episode.info.surface, False

    async def start(self, options: EpisodeOptions, timeout_s: float) -> ServedEpisode:
        await self.close()
        episode = await self._node.create(options, timeout_s=timeout_s)
        self.attach(episode)
        self._owned = True
        return episode

    async def close(self) -> None:
        """Frees the desktop of an episode that this session started."""
        episode, self.episode = self.episode, None
        if episode and self._owned:
            await episode.give_up(CLIENT_LEFT)

    def brief(self) -> str:
        info = self.current().info
        grid = "from 0 to 1000 across and down" if info.coordinates == "normalized" else "in pixels"
        screen = f"The screen is {info.screen['width']} x {info.screen['height']} px; give points {grid}."
        look = f"`view_reference` shows {'how it should look' if info.kind == 'edit' else 'the design'}."
        extra = [screen] * SURFACES[info.surface].needs_app + [look] * info.has_reference
        return "\n".join([info.instructions, *extra])

    def current(self) -> ServedEpisode:
        if not self.episode:
            raise InvalidInput("no task has been started; call `start_task` (or `reset`) first")
        return self.episode

    async def call(self, name: str, arguments: Mapping[str, Any]) -> ToolAnswer:
        try:
            return await self._call(name, arguments)
        except BridgeError:
            if self.episode and self.episode.info.error:
                self.told = True
                await self._result()  # raises the reason why there is no score, whatever else was wrong
            raise

    async def _call(self, name: str, arguments: Mapping[str, Any]) -> ToolAnswer:
        if name not in (names := [tool["name"] for tool in self.tools]):
            raise UnknownTool(f"there is no tool {name!r:.40}; choose from {', '.join(names)}")
        episode = self.current()
        if name == "get_task":
            steps = f"Steps used: {episode.info.step} of {episode.info.max_steps}."
            return await self._looking([text_block(f"{self.brief()}\n{steps}")])
        if name == "view_reference":
            return await self._looking(image_blocks(episode.reference()))
        if name == "submit":
            return self._last_answer([], await self._result())
        if "action" in arguments:
            raise InvalidAction(f"`{name}` has no field `action`")
        step = await episode.act([{"action": name, **arguments}])
        notes = [step.text, None if step.settled else "The app is still busy, so the screen may yet change."]
        if not step.done:  # the last step's are in its result
            notes += [f"Warning: {warning}" for warning in step.warnings]
        if name == "cursor_position" and step.cursor:
            notes.append(f"X={step.cursor[0]},Y={step.cursor[1]}")
        content = [*map(text_block, filter(None, notes)), *image_blocks(step.screenshot)]
        metadata = {"step": step.step, "settled": step.settled, "warnings": list(step.warnings)}
        if step.done and episode.result:
            return self._last_answer(content, episode.result, metadata)
        return ToolAnswer(content, step.reward, metadata=metadata)

    async def _result(self) -> ScoredResult:
        """Scoring goes on if the caller cancels, so that it is never left half done."""
        return await asyncio.shield(self.current().submit())

    async def _looking(self, content: list[Block]) -> ToolAnswer:
        return ToolAnswer(content) if self.current().running else await self.ending(content)

    async def ending(self, content: Sequence[Block] = ()) -> ToolAnswer:
        """For a call that finds the episode over. It has the reward only if no earlier answer had."""
        told = self.told
        answer = self._last_answer(list(content), await self._result())
        return replace(answer, reward=None) if told else answer

    def _last_answer(
        self, content: list[Block], result: ScoredResult, metadata: dict[str, Any] | None = None
    ) -> ToolAnswer:
        """A repeated submit gives the same score, but no second dense reward: those must sum to the score."""
        reward = result.reward if result.step_reward is None else 0.0 if self.told else result.step_reward
        self.told = True
        return ToolAnswer([*content, _ending(result)], reward, True, (metadata or {}) | views.result_for_model(result))
