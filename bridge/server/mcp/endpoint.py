"""MCP over Streamable HTTP."""

from __future__ import annotations

from contextlib import AbstractAsyncContextManager

from mcp.server.auth.middleware.bearer_auth import AuthenticatedUser
from mcp.server.auth.provider import AccessToken
from mcp.server.streamable_http import MCP_SESSION_ID_HEADER
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.requests import Request
from starlette.types import Message, Send

from bridge import limits
from bridge.runtime.node import Node
from bridge.server import wire
from bridge.server.mcp.tools import McpTools

_SCORING_IDLE_S = 300  # a silent client's session outlives its episode, so that it can come back for the score


class McpEndpoint:
    def __init__(self, node: Node) -> None:
        self._tools = McpTools(node)
        self._manager = StreamableHTTPSessionManager(
            self._tools.server,
            json_response=True,
            session_idle_timeout=node.settings.idle_timeout_s + _SCORING_IDLE_S,
            max_request_body_size=limits.FILE_BYTES,  # the body has been read by then, under its caller's limit
        )

    def running(self) -> AbstractAsyncContextManager[None]:
        return self._manager.run()

    async def answer(self, request: Request, body: bytes, send: Send) -> None:
        caller = wire.caller_of(request)
        caller.must_play(caller.episode)
        # With this, the library keeps a session to the credential that opened it.
        owner = AccessToken(token="", client_id=f"{caller.role}.{caller.episode}", scopes=[])
        unread: list[Message] = [{"type": "http.request", "body": body}]
        ended = False

        async def receive() -> Message:
            return unread.pop() if unread else await request.receive()

        async def sending(message: Message) -> None:
            nonlocal ended
            ended |= request.method == "DELETE" and message.get("status") == 200
            await send(message)

        await self._manager.handle_request({**request.scope, "user": AuthenticatedUser(owner)}, receive, sending)
        if ended:
            await self._tools.end_session(request.headers.get(MCP_SESSION_ID_HEADER, ""))
