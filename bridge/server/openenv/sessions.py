"""OpenEnv's protocol: sessions by JSON-RPC at /mcp, and reset and step over the WebSocket at /ws."""

from __future__ import annotations

import json
import secrets
import time
from typing import Any

from starlette.requests import HTTPConnection
from starlette.websockets import WebSocket

from bridge.errors import BridgeError, InvalidInput, NotFound
from bridge.protocol.openenv import ResetRequest
from bridge.runtime.node import Node
from bridge.server import wire
from bridge.server.openenv.environment import ClientEnvironment, options_of
from bridge.server.openenv.turns import take_turns

_UNATTACHED_LIFE_S = 120
_INVALID_REQUEST, _NO_SUCH_METHOD, _INVALID_PARAMS, _SERVER_ERROR = -32600, -32601, -32602, -32000


class Sessions:
    """A session lasts as long as its socket. One that never gets a socket holds no desktop, and expires."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._sessions: dict[str, ClientEnvironment] = {}
        self._unattached: dict[str, float] = {}

    def create(self) -> str:
        now = time.monotonic()
        for name in [name for name, since in self._unattached.items() if now - since > _UNATTACHED_LIFE_S]:
            del self._unattached[name], self._sessions[name]
        name = secrets.token_hex(16) + (self._node.id and f".{self._node.id}")
        self._sessions[name], self._unattached[name] = ClientEnvironment(self._node), now
        return name

    def __getitem__(self, name: object) -> ClientEnvironment:
        if not isinstance(name, str) or name not in self._sessions:
            raise NotFound("there is no such session; it ends when its socket closes")
        return self._sessions[name]

    def attach(self, name: str) -> ClientEnvironment:
        environment = self[name]
        if self._unattached.pop(name, None) is None:
            raise InvalidInput("the session already has a socket")
        return environment

    async def close(self, name: str) -> None:
        self._unattached.pop(name, None)
        if environment := self._sessions.pop(name, None):
            await environment.session.close()


def _sessions(connection: HTTPConnection) -> Sessions:
    wire.caller_of(connection).must_operate()
    sessions: Sessions = connection.app.state.openenv
    return sessions


def _is_mcp_proper(connection: HTTPConnection) -> bool:
    return "mcp-session-id" in connection.headers or "mcp-protocol-version" in connection.headers


def is_probe(connection: HTTPConnection, call: dict[str, Any]) -> bool:
    """OpenEnv's validator posts `{}`, with no token, to see whether JSON-RPC is spoken here."""
    return "method" not in call and not _is_mcp_proper(connection)


def answer_probe() -> dict[str, Any]:
    failure = {"code": _INVALID_REQUEST, "message": "a request is a JSON object with a `method`"}
    return {"jsonrpc": "2.0", "id": None, "error": failure}


def is_openenv_call(connection: HTTPConnection, call: dict[str, Any]) -> bool:
    """They share /mcp with MCP proper, which sends its own headers with every call but `initialize`."""
    method, params = str(call.get("method")), call.get("params")
    names_session = isinstance(params, dict) and "session_id" in params
    return method.startswith("openenv/") or names_session or (method == "tools/list" and not _is_mcp_proper(connection))


async def answer_call(
    connection: HTTPConnection, call: dict[str, Any], own: ClientEnvironment | None = None
) -> dict[str, Any]:
    """`own` is the session of the socket that the call came by."""
    sessions, params = _sessions(connection), call.get("params")
    params = params if isinstance(params, dict) else {}
    name = params.get("session_id")

    def reply(**outcome: object) -> dict[str, Any]:
        return {"jsonrpc": "2.0", "id": call.get("id"), **outcome}

    def environment() -> ClientEnvironment:
        return sessions[name] if name is not None else own or ClientEnvironment(wire.node_of(connection))

    try:
        match call.get("method"):
            case "openenv/session/create":
                return reply(result={"session_id": sessions.create()})
            case "openenv/session/close":
                await sessions.close(str(name))
                return reply(result={"session_id": name, "closed": True})
            case "tools/list":
                return reply(result={"tools": environment().session.tools})
            case "tools/call":
                answer = await environment().call(params.get("name"), params.get("arguments"))
                return reply(result={"content": answer.content, "isError": False})
            case other:
                return reply(error={"code": _NO_SUCH_METHOD, "message": f"there is no method {other!r:.60}"})
    except BridgeError as error:
        code = _INVALID_PARAMS if isinstance(error, InvalidInput) else _SERVER_ERROR
        return reply(error={"code": code, "message": f"{error.code}: {error}", "data": wire.describe(error)})


async def converse(socket: WebSocket) -> None:
    sessions = _sessions(socket)
    name = socket.query_params.get("session_id") or sessions.create()
    environment = sessions.attach(name)

    async def reply_to(raw: str | bytes) -> str | None:
        return json.dumps(reply) if (reply := await _reply(socket, environment, raw)) else None

    try:
        await take_turns(socket, reply_to)
    finally:
        await sessions.close(name)
        await environment.session.close()  # it may have been reset after a close by HTTP


async def _reply(socket: WebSocket, environment: ClientEnvironment, raw: str | bytes) -> dict[str, Any] | None:
    try:
        message = wire.decoded(raw)
        if not isinstance(data := message.get("data") or {}, dict):
            raise InvalidInput("`data` must be an object")
        match message.get("type"):
            case "close":
                return None
            case "reset":
                reset = ResetRequest.parse(data)
                first = await environment.reset(socket, options_of(reset, wire.node_of(socket)), reset.episode_id)
                return {"type": "observation", "data": first.model_dump()}
            case "step":
                return {"type": "observation", "data": (await environment.step(data)).model_dump()}
            case "state":
                return {"type": "state", "data": environment.state().model_dump()}
            case "mcp":
                return {"type": "mcp", "data": await answer_call(socket, data, environment)}
        raise InvalidInput(f"there is no message type {message.get('type')!r:.40}")
    except Exception as error:
        return {"type": "error", "data": wire.describe(wire.as_bridge_error(error))}
