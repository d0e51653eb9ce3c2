"""OpenEnv's WebSocket. The client's socket stays, while each reset opens a new one to the node that has room."""

from __future__ import annotations

import json
from contextlib import suppress
from urllib.parse import urlencode

from starlette.websockets import WebSocket

from bridge.cluster import messages
from bridge.cluster.gateway.gateway import fields_of, gateway_of, options_in
from bridge.cluster.gateway.passing import Call, headers_of
from bridge.cluster.gateway.sockets import NodeSocket
from bridge.cluster.link import ConnectionBroke, NodeLink, NodeLost
from bridge.cluster.messages import Start
from bridge.errors import BridgeError, NotFound, SandboxLost, ServiceUnavailable
from bridge.protocol.errors import NODE_LOST
from bridge.protocol.openenv import QUEUE_TIMEOUT_S
from bridge.protocol.options import EpisodeOptions
from bridge.server import wire
from bridge.server.openenv.turns import take_turns

_CREATE_SESSION = b'{"jsonrpc": "2.0", "id": 1, "method": "openenv/session/create"}'


class _Conversation:
    def __init__(self, client: WebSocket) -> None:
        self._client, self._gateway = client, gateway_of(client)
        self._session = client.query_params.get("session_id")  # by which the client also calls over HTTP
        self._session_on_node = self._session or ""
        self._node: NodeSocket | None = None
        self._episode_id: str | None = None

    async def attach(self) -> None:
        if self._session:
            own_id, _, node_id = self._session.rpartition(".")
            if own_id and (link := await self._gateway.nodes.find(node_id)):
                with suppress(NodeLost, ConnectionBroke):
                    await self._open(link, {})
            if not self._node:
                raise NotFound("there is no such session; it ends when its socket closes, or its node dies")

    async def _open(self, link: NodeLink, headers: dict[str, str]) -> NodeSocket:
        query = f"?{urlencode({'session_id': self._session_on_node})}" if self._session else ""
        self._node = await NodeSocket.open(link, self._client, f"/ws{query}", headers)
        return self._node

    async def reply(self, raw: str | bytes) -> str | None:
        message = await fields_of(raw if isinstance(raw, bytes) else raw.encode())
        try:
            if message.get("type") == "close":
                return None
            data = message.get("data") or {}
            if message.get("type") == "reset" and isinstance(data, dict) and (options := options_in(data)):
                return await self._reset(raw, options)
            return await self._exchange(self._node or await self._open(await self._gateway.nodes.any(), {}), raw)
        except (NodeLost, ConnectionBroke):
            if self._episode_id:
                await self._gateway.mark_lost(self._episode_id)
            error: BridgeError = SandboxLost(f"{NODE_LOST}; reset to begin another")
        except Exception as failure:
            error = wire.as_bridge_error(failure)
        return json.dumps({"type": "error", "data": wire.describe(error)})

    async def _exchange(self, node: NodeSocket, raw: str | bytes) -> str:
        if self._session and isinstance(raw, str):
            raw = raw.replace(self._session, self._session_on_node)
        await node.send(raw)
        return reply if isinstance(reply := await node.receive(), str) else reply.decode()

    async def _reset(self, raw: str | bytes, options: EpisodeOptions) -> str:
        gateway, tasks = self._gateway, await self._gateway.tasks_header()

        async def attempt(link: NodeLink, start: Start) -> str:
            await self.close()
            if self._session:
                created = await Call("POST", "/mcp", headers_of(self._client), _CREATE_SESSION).send_to(link)
                self._session_on_node = json.loads(bytes(created.body))["result"]["session_id"]
            node = await self._open(link, tasks | {messages.START_HEADER: start.model_dump_json(ensure_ascii=True)})
            return await self._exchange(node, raw)

        await self.close()  # which frees the place of its last episode
        try:
            start, prefers = gateway.start_for(options), gateway.having_announced(options)
            reply = await gateway.placer.start(start, attempt, QUEUE_TIMEOUT_S, prefers)
        except ConnectionBroke:
            await self.close()
            raise ServiceUnavailable("the connection to a node broke; reset again") from None
        self._episode_id = json.loads(reply)["data"].get("metadata", {}).get("episode_id")
        if self._session:
            await gateway.meaning_of(self._session, new=self._session_on_node)
        return reply

    async def close(self) -> None:
        node, self._node, self._episode_id = self._node, None, None
        if node:
            await node.close()


async def converse(client: WebSocket) -> None:
    wire.caller_of(client).must_operate()
    conversation = _Conversation(client)
    try:
        await conversation.attach()
        await take_turns(client, conversation.reply)
    finally:
        await conversation.close()
