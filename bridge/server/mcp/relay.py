"""MCP on standard input and output, for clients of any version.

Each call goes to the service as one stateless request, to wherever the service listens at that moment. All that the
relay keeps is its episode's id, so a restart of the service costs it no more than the episode.
"""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import httpx
from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server
from mcp.shared.inbound import MCP_METHOD_HEADER, MCP_NAME_HEADER, MCP_PROTOCOL_VERSION_HEADER, encode_header_value

from bridge import __version__
from bridge.client import connection
from bridge.errors import BridgeError, ServiceUnavailable
from bridge.protocol.errors import ErrorReply
from bridge.protocol.mcp import EPISODE_HEADER, START_TASK
from bridge.server.mcp.messages import INSTRUCTIONS, refusal

_VERSION = "2026-07-28"
_ENVELOPE = {types.PROTOCOL_VERSION_META_KEY: _VERSION, types.CLIENT_CAPABILITIES_META_KEY: {}}
_CALL_TIMEOUT_S = 3600  # the client has a limit of its own
_LEAVING_TIMEOUT_S = 15


class McpRelay:
    def __init__(self, surface: str, ensure_service: Callable[[], None]) -> None:
        self._surface, self._ensure_service = surface, ensure_service
        self._episode_id = ""
        self._starting = asyncio.Lock()
        options = connection.find(None, None, _CALL_TIMEOUT_S)[1]
        self._http = httpx.AsyncClient(timeout=options["timeout"], trust_env=options["trust_env"])

    async def serve(self) -> None:
        async with self._http:
            # Asked now, so that a wrong URL or token is named at once, and the list stands while the service is down.
            tools = types.ListToolsResult.model_validate({"tools": (await self._ask("tools/list"))["tools"]})

            async def list_tools(*_: object) -> types.ListToolsResult:
                return tools

            server: Server[Any] = Server(
                "bridge",
                version=__version__,
                instructions=INSTRUCTIONS,
                on_list_tools=list_tools,
                on_call_tool=self._call,
            )
            try:
                async with stdio_server() as (incoming, outgoing):
                    await server.run(incoming, outgoing, server.create_initialization_options())
            finally:
                if self._episode_id:
                    with suppress(BridgeError):
                        await self._send("DELETE", f"/api/episodes/{self._episode_id}", {}, timeout=_LEAVING_TIMEOUT_S)

    async def _send(self, method: str, path: str, headers: dict[str, str], **more: Any) -> httpx.Response:
        url, options = connection.find(None, None, _CALL_TIMEOUT_S)
        with connection.reaching(url):
            return await self._http.request(
                method, url.rstrip("/") + path, headers=options["headers"] | headers, **more
            )

    async def _ask(self, method: str, **params: Any) -> dict[str, Any]:
        headers = {
            "Accept": "application/json, text/event-stream",
            MCP_PROTOCOL_VERSION_HEADER: _VERSION,
            MCP_METHOD_HEADER: method,
            EPISODE_HEADER: self._episode_id,
        }
        if "name" in params:
            headers[MCP_NAME_HEADER] = encode_header_value(params["name"])
        call = {"jsonrpc": "2.0", "id": 1, "method": method, "params": {**params, "_meta": _ENVELOPE}}
        response = await self._send("POST", "/mcp", headers, json=call, params={"surface": self._surface})
        try:
            reply = response.json()
            if "jsonrpc" not in reply:
                failure = ErrorReply.model_validate(reply).error.as_exception()
            elif "error" in reply:
                failure = BridgeError(f"the service refused `{method}`: {reply['error']['message']}")
            else:
                return dict(reply["result"])
        except ValueError:  # a proxy's page, for one
            failure = ServiceUnavailable(f"{response.url.host} answered {response.status_code}, and not as bridge does")
        raise failure

    async def _call(self, _: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        arguments = params.arguments or {}
        try:
            if params.name == START_TASK:
                return await self._start(arguments)
            return _passed_on(await self._ask("tools/call", name=params.name, arguments=arguments))
        except ServiceUnavailable as error:
            if not self._episode_id or params.name == START_TASK:
                return refusal(error)
            return refusal(
                error,
                f"If the service was stopped while episode {self._episode_id} ran, that episode is lost and has no "
                "score. Call `start_task` to begin another.",
            )
        except BridgeError as error:
            return refusal(error)

    async def _start(self, arguments: dict[str, Any]) -> types.CallToolResult:
        async with self._starting:
            await asyncio.to_thread(self._ensure_service)
            result = await self._ask("tools/call", name=START_TASK, arguments=arguments)
            self._episode_id = result["_meta"].get("episode_id", self._episode_id)
            return _passed_on(result)


def _passed_on(result: dict[str, Any]) -> types.CallToolResult:
    """Without what belongs to the protocol version that the service spoke."""
    meta = {name: value for name, value in result["_meta"].items() if name != types.SERVER_INFO_META_KEY}
    return types.CallToolResult.model_validate({**result, "_meta": meta or None})
