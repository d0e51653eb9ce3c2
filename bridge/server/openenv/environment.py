"""One client's environment: reset, step and state, whether they come by WebSocket or by HTTP."""

from __future__ import annotations

import asyncio
from typing import Any, get_args

from starlette.requests import HTTPConnection

from bridge.errors import AtCapacity, EpisodeOver, Forbidden, InvalidInput
from bridge.protocol.openenv import (
    QUEUE_TIMEOUT_S,
    RESET_TIMEOUT_S,
    EnvironmentState,
    ResetRequest,
    ToolAction,
    ToolFailure,
    ToolObservation,
    Transition,
)
from bridge.protocol.options import EpisodeOptions, Skin, options_from
from bridge.runtime.node import Node
from bridge.server import wire
from bridge.server.access import Caller
from bridge.server.tool_session import ToolAnswer, ToolSession, UnknownTool, image_blocks, text_block

_TOLD_AT_RESET = {
    "kind", "mode", "has_reference", "surface", "coordinates", "max_steps", "screen", "versions", "ceiling",
    "ceiling_cause", "appearance",
}  # fmt: skip


def options_of(reset: ResetRequest, node: Node) -> EpisodeOptions:
    given = dict(reset.model_extra or {})
    if (skin := given.get("skin")) is not None and skin not in get_args(Skin):
        try:
            given["skin"] = node.pools[str(skin)].app.name
        except InvalidInput as error:
            raise InvalidInput(f"a skin is one of {', '.join(get_args(Skin))}, or an app: {error}") from None
    return options_from(given)


class ClientEnvironment:
    def __init__(self, node: Node) -> None:
        self.session = ToolSession(node)
        self.name: str | None = None  # the client's own for the episode

    async def reset(self, connection: HTTPConnection, options: EpisodeOptions, name: str | None) -> Transition:
        try:
            async with asyncio.timeout(RESET_TIMEOUT_S):
                episode = await self.session.start(options, QUEUE_TIMEOUT_S)
        except TimeoutError:
            raise AtCapacity(f"no desktop was ready in {RESET_TIMEOUT_S} s; reset again") from None
        self.name, info, brief = name, episode.info, self.session.brief()
        link = wire.link_for(connection, Caller("agent", info.id))
        metadata = info.model_dump(include=_TOLD_AT_RESET)
        metadata |= {"episode_id": info.id, "task_id": info.task, "instructions": brief}
        metadata |= {"app": info.app, "editor_url": link}
        result = {"content": [text_block(brief), *image_blocks(episode.picture)]}
        return Transition.showing(ToolObservation(app=info.app, editor_url=link, result=result, metadata=metadata))

    def state(self) -> EnvironmentState:
        if not (episode := self.session.episode):
            return EnvironmentState()
        return EnvironmentState(episode_id=self.name or episode.info.id, step_count=episode.info.step)

    async def call(self, name: object, arguments: object) -> ToolAnswer:
        action = ToolAction.parse({"tool_name": name, "arguments": arguments})
        if action.tool_name is None:
            raise InvalidInput("a tool call needs a name and an object of arguments")
        return await self.session.call(action.tool_name, action.arguments)

    async def step(self, action: dict[str, Any]) -> Transition:
        """The model's mistakes are observations. All else is raised, so that it never passes for a reward."""
        if action.get("type") == "list_tools":
            tools = [tool | {"input_schema": tool["inputSchema"]} for tool in self.session.tools]
            return Transition.showing(ToolObservation(tools=tools))
        episode, name = self.session.current(), str(action.get("tool_name"))
        try:
            call = ToolAction.parse(action)
            answer = await self.call(call.tool_name, call.arguments)
        except (InvalidInput, UnknownTool, Forbidden, EpisodeOver) as error:
            # With no result, an episode that is over raises its reason here.
            answer = ToolAnswer([]) if episode.running else await self.session.ending()
            failed = ToolObservation(tool_name=name, result=None, error=_failure(error), metadata=answer.metadata)
            return Transition.showing(failed, answer.reward, answer.done)
        seen = ToolObservation(tool_name=name, result={"content": answer.content}, metadata=answer.metadata)
        return Transition.showing(seen, answer.reward, answer.done)


def _failure(error: Exception) -> ToolFailure:
    if isinstance(error, UnknownTool):
        return ToolFailure(error_type="tool_not_found", message=str(error))
    if isinstance(error, InvalidInput):
        return ToolFailure(error_type="invalid_args", message=str(error))
    return ToolFailure(error_type="execution_error", message=str(error))
