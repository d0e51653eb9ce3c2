"""WebSockets to nodes, and the live screen that is passed through one."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping
from contextlib import suppress

import aiohttp
from starlette.websockets import WebSocket, WebSocketDisconnect
from yarl import URL

from bridge.cluster.gateway.gateway import gateway_of
from bridge.cluster.gateway.passing import headers_of, refuse_if_told, target_of
from bridge.cluster.link import ConnectionBroke, NodeLink, NodeLost
from bridge.errors import BridgeError, NotFound, SandboxLost, ServiceUnavailable
from bridge.protocol.errors import NODE_LOST
from bridge.protocol.ids import node_named_in
from bridge.server import wire


class NodeSocket:
    """It is always being read, or the node's pings would go unanswered."""

    def __init__(self, link: NodeLink, socket: aiohttp.ClientWebSocketResponse[bool]) -> None:
        self.link, self._socket = link, socket
        self._inbox: asyncio.Queue[str | bytes | None] = asyncio.Queue(2)
        self._reading = asyncio.create_task(self._read())

    @classmethod
    async def open(cls, link: NodeLink, client: WebSocket, target: str, more: Mapping[str, str]) -> NodeSocket:
        async with link.calling():
            try:
                socket = await link.http.ws_connect(
                    URL(link.member.url + target, encoded=True), headers={**headers_of(client), **more},
                    protocols=client.scope["subprotocols"], max_msg_size=0,
                    timeout=aiohttp.ClientWSTimeout(ws_close=1),
                )  # fmt: skip
            except aiohttp.WSServerHandshakeError as refusal:
                refuse_if_told(refusal.status, refusal.headers or {})
                kind = next((one for one in BridgeError.by_code.values() if one.status == refusal.status), NotFound)
                raise kind(f"the node refused the socket with status {refusal.status}") from None
        return cls(link, socket)

    async def _read(self) -> None:
        async for message in self._socket:
            if isinstance(message.data, str | bytes):
                await self._inbox.put(message.data)
        await self._inbox.put(None)

    async def send(self, message: str | bytes) -> None:
        async with self.link.calling():
            await (self._socket.send_str(message) if isinstance(message, str) else self._socket.send_bytes(message))

    async def receive(self) -> str | bytes:
        async with self.link.calling():
            if (message := await self._inbox.get()) is None:
                self._inbox.put_nowait(None)
                raise ConnectionResetError
            return message

    async def close(self) -> None:
        self._reading.cancel()
        with suppress(aiohttp.ClientError, OSError):
            await self._socket.close()


async def live(client: WebSocket) -> None:
    wire.caller_of(client).must_see(episode_id := client.path_params["id"])
    gateway, owner = gateway_of(client), node_named_in(episode_id)
    if not (link := await gateway.nodes.find(owner) or await gateway.mark_lost(episode_id)):
        raise SandboxLost(NODE_LOST)
    try:
        node = await NodeSocket.open(link, client, target_of(client), {})
    except (NodeLost, ConnectionBroke):
        raise ServiceUnavailable("the connection to the episode's node broke; connect again") from None

    async def show() -> None:
        while True:
            message = await node.receive()
            await (client.send_text(message) if isinstance(message, str) else client.send_bytes(message))

    async def listen() -> None:
        with suppress(NodeLost, ConnectionBroke):
            while (message := await client.receive())["type"] == "websocket.receive":
                await node.send(message.get("text") or message.get("bytes") or "")

    try:
        await client.accept(next(iter(client.scope["subprotocols"]), None))
        with suppress(WebSocketDisconnect, BridgeError):
            try:
                await wire.unless(show(), listen())
            except (NodeLost, ConnectionBroke):
                await client.close(1011 if link.lost else 1000)
    finally:
        await node.close()
