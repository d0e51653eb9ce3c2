"""/mcp. The id of a session, MCP's or OpenEnv's, ends with its node's."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from bridge.cluster.gateway.gateway import Gateway, fields_of, gateway_of, options_in
from bridge.cluster.gateway.passing import Call
from bridge.cluster.link import ConnectionBroke, NodeLink
from bridge.cluster.messages import Start
from bridge.errors import AtCapacity, BridgeError, SandboxLost, ServiceUnavailable
from bridge.protocol.ids import node_named_in
from bridge.protocol.mcp import EPISODE_HEADER, START_TASK, START_TIMEOUT_S
from bridge.server import wire
from bridge.server.access import Caller
from bridge.server.guard import identify

_SESSION_HEADER = "mcp-session-id"
_SERVER_ERROR = -32000
_SESSION_LOST = "the session's node died or stopped answering, so an episode that it ran has no score"


def _object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _failure(message: dict[str, Any], error: BridgeError, in_result: bool) -> Response:
    """As a node would word it: a tool's failure is for the model to read."""
    text, outcome = f"{error.code}: {error}", dict[str, Any]()
    if in_result:
        content = [{"type": "text", "text": text}]
        outcome["result"] = {"content": content, "isError": True, "resultType": "complete", "_meta": {}}
    else:
        outcome["error"] = {"code": _SERVER_ERROR, "message": text, "data": wire.describe(error)}
    return wire.json_reply({"jsonrpc": "2.0", "id": message.get("id"), **outcome})


async def answer(request: Request) -> Response:
    gateway = gateway_of(request)
    if not ("authorization" in request.headers or gateway.settings.no_auth):
        return await gateway.to_any(await Call.read(request))  # OpenEnv's probe, or a refusal
    identify(request, wire.access_of(request))
    call = await gateway.with_tasks(await Call.read(request))
    message = await fields_of(call.body)
    params = _object(message.get("params"))
    try:
        return await wire.unless(_route(request, call, message.get("method"), params), request.receive())
    except (SandboxLost, AtCapacity, ServiceUnavailable) as error:
        if "id" not in message:
            raise
        return _failure(message, error, message.get("method") == "tools/call" and "session_id" not in params)


async def _route(request: Request, call: Call, method: object, params: dict[str, Any]) -> Response:
    gateway, caller, arguments = gateway_of(request), wire.caller_of(request), _object(params.get("arguments"))
    if isinstance(session := params.get("session_id"), str) and caller.is_operator:
        return await _in_openenv_session(gateway, call, session, closing=method == "openenv/session/close")
    if session := call.headers.get(_SESSION_HEADER):
        return await _in_mcp_session(gateway, call, session, method)
    if method in ("initialize", "openenv/session/create"):
        return await _open_session(gateway, call, caller)
    named = arguments.get("episode_id") or call.headers.get(EPISODE_HEADER.lower()) or caller.episode
    episode_id = named if isinstance(named, str) and (caller.is_operator or named == caller.episode) else None
    starts = method == "tools/call" and params.get("name") == START_TASK and caller.is_operator
    if starts and (options := options_in({**arguments, "surface": request.query_params.get("surface")})):
        await gateway.give_up(call, episode_id)
        return await gateway.start(call, options, START_TIMEOUT_S)
    return await (gateway.to_episode(call, episode_id) if episode_id else gateway.to_any(call))


def _naming_node(reply: Response, node_id: str) -> Response:
    if session := reply.headers.get(_SESSION_HEADER):
        reply.headers[_SESSION_HEADER] = f"{session}.{node_id}"
    return reply


async def _open_session(gateway: Gateway, call: Call, caller: Caller) -> Response:
    async def attempt(link: NodeLink, _: Start) -> Response:
        return _naming_node(await call.send_to(link), link.member.id)

    if owner := node_named_in(caller.episode):
        if reply := await gateway.to_node(call, owner):
            return _naming_node(reply, owner)
        await gateway.mark_lost(caller.episode)
    try:
        return await gateway.placer.start(Start(), attempt, START_TIMEOUT_S)
    except ConnectionBroke:
        raise ServiceUnavailable("the connection to a node broke; connect again") from None


async def _in_mcp_session(gateway: Gateway, call: Call, session: str, method: object) -> Response:
    own_id, _, node_id = session.rpartition(".")
    if reply := await gateway.to_node(call.with_header(_SESSION_HEADER, own_id), node_id if own_id else None):
        return _naming_node(reply, node_id)
    if method == "tools/call" and own_id:
        raise SandboxLost(f"{_SESSION_LOST}. Connect again to begin another.")
    # By MCP's rules, the client then opens a new one.
    return wire.json_reply(
        {"jsonrpc": "2.0", "id": None, "error": {"code": -32600, "message": "Session not found"}}, 404
    )


async def _in_openenv_session(gateway: Gateway, call: Call, session: str, closing: bool) -> Response:
    """Each reset moves it to the node that has room."""
    now = await gateway.meaning_of(session)
    own_id, _, node_id = now.rpartition(".")
    moved = replace(call, body=call.body.replace(session.encode(errors="replace"), now.encode(errors="replace")))
    if own_id and (reply := await gateway.to_node(moved, node_id)):
        return reply
    if closing or not own_id:
        return await gateway.to_any(call)
    raise SandboxLost(f"{_SESSION_LOST}; reset to begin another")
