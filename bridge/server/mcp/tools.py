"""The MCP server: its tools, and the episode that each call is for.

An episode's token names its episode. The operator's token does not, and many clients share it, so their calls are told
apart by an MCP session or, in the stateless protocol, by an id in each call. bridge never guesses.
"""

from __future__ import annotations

from typing import Any, cast, get_args

from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.streamable_http import MCP_SESSION_ID_HEADER
from mcp.types.version import HANDSHAKE_PROTOCOL_VERSIONS, MODERN_PROTOCOL_VERSIONS
from starlette.requests import Request

from bridge import __version__
from bridge.apps import APPS
from bridge.errors import Forbidden, InvalidInput
from bridge.protocol.mcp import EPISODE_HEADER, START_TASK, START_TIMEOUT_S
from bridge.protocol.options import Difficulty, Skin, options_from
from bridge.runtime.node import Node
from bridge.server import wire
from bridge.server.access import Caller
from bridge.server.mcp.messages import INSTRUCTIONS, refusal
from bridge.server.tool_session import CLIENT_LEFT, ToolSession, image_blocks, text_block
from bridge.surfaces import SURFACES, ToolSpec
from bridge.surfaces.tool_specs import field, tool
from bridge.tasks.kinds import KINDS

_Context = ServerRequestContext[Any, Any]

_SESSIONS_KEPT = 100_000  # the library does not say when a vanished client's session expires
_START = tool(
    START_TASK,
    "Starts a design task, in place of any that runs. Gives the instructions, a link for watching and the screen.",
    app=field("string", "The design app.", enum=APPS.names()),
    skin=field("string", "A layout of the app `editor`. By default, the seed picks one.", enum=list(get_args(Skin))),
    task_id=field("string", "By default, a task drawn from the split."),
    split=field("string", 'By default, "samples". "generated:train" has designs to rebuild, "edits:train" edits.'),
    index=field("integer", "The task's place in the split."),
    seed=field("integer", "Fixes the draw, and the editor's appearance."),
    difficulty=field("string", "Draws only such tasks.", enum=list(get_args(Difficulty))),
    tags=field("array", "Draws only tasks with all these tags.", items={"type": "string"}),
    kind=field("string", "By default, the task's own.", enum=KINDS.names()),
    design=field("object", "In place of a task: a target of your own, or the goal of an edit, as a design's JSON."),
    start=field("object", "With `design`: the design that an edit begins with."),
    instruction=field("string", "With `start`: what to change. Without one, the goal is shown as a picture."),
    mode=field(
        "string", "Whether a design to rebuild is given as a picture or in words.", enum=["reference", "description"]
    ),
    coordinates=field("string", "Normalized points run from 0 to 1000.", enum=["pixels", "normalized"]),
    max_steps=field("integer", "After this many steps the work is submitted."),
)


def _request_of(context: _Context) -> Request:
    return cast(Request, context.request)


def _session_id(context: _Context) -> str | None:
    stateless = context.protocol_version in MODERN_PROTOCOL_VERSIONS  # there, the library has not checked the header
    return None if stateless else _request_of(context).headers.get(MCP_SESSION_ID_HEADER)


def _needs_episode_id(context: _Context) -> bool:
    """Whether nothing but an argument can say which episode a call is for."""
    request = _request_of(context)
    return wire.caller_of(request).is_operator and not _session_id(context) and EPISODE_HEADER not in request.headers


def _taking_episode_id(spec: ToolSpec) -> ToolSpec:
    schema, starts = spec["inputSchema"], spec["name"] == START_TASK
    meaning = "The episode that this one replaces, if any." if starts else "As `start_task` gave it."
    properties = {**schema["properties"], "episode_id": field("string", meaning)}
    required = [*schema.get("required", []), *([] if starts else ["episode_id"])]
    return {**spec, "inputSchema": {**schema, "properties": properties, "required": required}}


class McpTools:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._episodes: dict[str, str] = {}  # by MCP session
        self.server: Server[Any] = Server(
            "bridge", version=__version__, instructions=INSTRUCTIONS, on_list_tools=self._list, on_call_tool=self._call
        )
        discovery = self.server.get_request_handler("server/discover")
        assert discovery
        self._describe_server = discovery.handler
        self.server.add_request_handler("server/discover", types.RequestParams, self._discover)

    async def end_session(self, session_id: str) -> None:
        await self._give_up(self._episodes.pop(session_id, None))

    async def _give_up(self, episode_id: str | None) -> None:
        if episode := self._node.running.get(episode_id or ""):
            await episode.give_up(CLIENT_LEFT)

    async def _discover(self, context: _Context, params: types.RequestParams) -> Any:
        """Offers an operator the versions that have sessions: then its model has no id to carry, and leaving frees
        the desktop. The official clients go on with `initialize` by themselves."""
        if _needs_episode_id(context) and _request_of(context).query_params.get("stateless") != "true":
            raise MCPError(
                types.UNSUPPORTED_PROTOCOL_VERSION,
                "with the operator's token, open a session by `initialize`, or connect to /mcp?stateless=true",
                {"supported": list(HANDSHAKE_PROTOCOL_VERSIONS), "requested": context.protocol_version},
            )
        return await self._describe_server(context, params)

    def _episode_id(self, context: _Context, named: object = None) -> str | None:
        request = _request_of(context)
        caller = wire.caller_of(request)
        if not isinstance(named, str | None):
            raise InvalidInput("`episode_id` must be the text that `start_task` gave")
        named = named or request.headers.get(EPISODE_HEADER)
        if named:
            caller.must_play(named)
        return named or caller.episode or self._episodes.get(_session_id(context) or "")

    async def _tool_session(self, context: _Context, episode_id: str | None) -> ToolSession:
        session = ToolSession(self._node)
        session.surface = SURFACES[_request_of(context).query_params.get("surface", "gui")].name
        if episode_id:
            session.attach(await self._node.get(episode_id))
        return session

    async def _list(self, context: _Context, params: types.PaginatedRequestParams | None) -> types.ListToolsResult:
        try:
            if params and params.cursor:
                raise InvalidInput("there is no such cursor; all tools are on one page")
            session = await self._tool_session(context, self._episode_id(context))
        except Exception as error:
            failure = wire.as_bridge_error(error)
            code = types.INVALID_PARAMS if failure.status < 500 else types.INTERNAL_ERROR
            raise MCPError(code, f"{failure.code}: {failure}") from None
        specs = [_START] * wire.caller_of(_request_of(context)).is_operator + session.tools
        if _needs_episode_id(context):
            specs = list(map(_taking_episode_id, specs))
        return types.ListToolsResult.model_validate({"tools": specs})

    async def _call(self, context: _Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        arguments, session = dict(params.arguments or {}), None
        try:
            episode_id = self._episode_id(context, arguments.pop("episode_id", None))
            if params.name == START_TASK:
                return types.CallToolResult.model_validate(await self._start(context, episode_id, arguments))
            if not episode_id and _needs_episode_id(context):
                raise InvalidInput("this connection has no session; pass the `episode_id` that `start_task` gave")
            session = await self._tool_session(context, episode_id)
            answer = await session.call(params.name, arguments)
            return types.CallToolResult.model_validate({"content": answer.content})
        except Exception as error:
            advice = ""
            if session and session.episode and session.episode.info.error:
                advice = f"Episode {session.episode.info.id} is over and has no score."
                advice += " Call `start_task` to begin another." * wire.caller_of(_request_of(context)).is_operator
            return refusal(wire.as_bridge_error(error), advice)

    async def _start(self, context: _Context, earlier: str | None, arguments: dict[str, Any]) -> dict[str, Any]:
        request, session_id = _request_of(context), _session_id(context)
        if not wire.caller_of(request).is_operator:
            raise Forbidden("an episode's token cannot start a task")
        if unknown := arguments.keys() - _START["inputSchema"]["properties"].keys() - {"task"}:
            raise InvalidInput(f"`start_task` has no field {', '.join(sorted(unknown)):.100}")
        session = await self._tool_session(context, None)
        options = options_from({**arguments, "surface": session.surface})
        await self._give_up(earlier)
        starting = session.start(options, START_TIMEOUT_S)
        # A stateless client cancels by hanging up, and nothing else would know of its episode.
        episode = await (starting if session_id else wire.unless(starting, request.receive()))
        info = episode.info
        lines, meta = [session.brief()], info.model_dump(include={"ceiling", "ceiling_cause"})
        if session_id:
            await self._remember(session_id, info.id)
        else:
            meta["episode_id"] = info.id
        if info.ceiling_cause:
            lines.append(f"The ceiling of this task's reward is {info.ceiling}: {info.ceiling_cause}.")
        if _needs_episode_id(context):
            lines.append(f'Pass "episode_id": "{info.id}" with every call.')
        lines.append(f"A person can watch at {wire.link_for(request, Caller('watcher', info.id))}")
        return {"content": [text_block("\n".join(lines)), *image_blocks(episode.picture)], "_meta": meta}

    async def _remember(self, session_id: str, episode_id: str) -> None:
        replaced = self._episodes.pop(session_id, None)  # it still runs if two starts overlapped
        self._episodes[session_id] = episode_id
        if len(self._episodes) > _SESSIONS_KEPT:
            del self._episodes[next(iter(self._episodes))]
        await self._give_up(replaced)
