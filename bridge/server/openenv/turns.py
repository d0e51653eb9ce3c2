"""A WebSocket on which each message has one reply."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from starlette.websockets import WebSocket, WebSocketDisconnect

from bridge.errors import BridgeError
from bridge.server import wire

_MESSAGES_AHEAD = 16


async def take_turns(socket: WebSocket, reply_to: Callable[[str | bytes], Awaitable[str | None]]) -> None:
    """Until the client leaves, or a reply is None."""
    inbox: asyncio.Queue[str | bytes] = asyncio.Queue(_MESSAGES_AHEAD)

    async def listen() -> None:
        """Apart from the answering, so that a client is seen to leave while its reset is queued."""
        while (message := await socket.receive())["type"] == "websocket.receive":
            await inbox.put(message.get("text") or message.get("bytes") or "")

    async def answer() -> None:
        while (reply := await reply_to(await inbox.get())) is not None:
            await socket.send_text(reply)
        await socket.close()

    await socket.accept()
    with suppress(WebSocketDisconnect, BridgeError):
        await wire.unless(answer(), listen())
