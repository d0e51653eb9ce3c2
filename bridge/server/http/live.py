"""An episode's screen over WebSocket: a PNG goes out whenever it changes, and a person's actions come in."""

from __future__ import annotations

import asyncio
import json
from contextlib import suppress

from starlette.websockets import WebSocket, WebSocketDisconnect

from bridge.episodes.episode import ServedEpisode
from bridge.errors import BridgeError
from bridge.protocol.requests import Actions
from bridge.server import views, wire
from bridge.surfaces import SURFACES


async def live(socket: WebSocket) -> None:
    wire.caller_of(socket).must_see(socket.path_params["id"])
    episode = await wire.node_of(socket).get(socket.path_params["id"])
    await socket.accept(next(iter(socket.scope["subprotocols"]), None))
    with suppress(WebSocketDisconnect, BridgeError):
        await wire.unless(_show(socket, episode), _listen(socket, episode))
        await socket.close()


async def _show(socket: WebSocket, episode: ServedEpisode) -> None:
    shown, told, caller = b"", None, wire.caller_of(socket)
    while True:
        running = episode.running
        with suppress(BridgeError):
            if (frame := await episode.look()) != shown:
                await socket.send_bytes(shown := frame)
        if (info := views.info_for(caller, episode.info).model_dump()) != told:
            await socket.send_text(
                json.dumps({"episode": (told := info), "reward": episode.result and episode.result.reward})
            )
        if not running:
            return
        await asyncio.sleep(SURFACES[episode.info.surface].live_interval_s)


async def _listen(socket: WebSocket, episode: ServedEpisode) -> None:
    caller = wire.caller_of(socket)
    while (message := await socket.receive())["type"] == "websocket.receive":
        try:
            caller.must_play(episode.info.id)
            body = Actions.parse(wire.decoded(message.get("text") or message.get("bytes") or ""))
            step = await episode.act(body.actions, body.dialect, body.idempotency_key, person=body.person)
            reply = {"step": views.step_for(caller, step, episode.result).model_dump(exclude={"screenshot"})}
        except BridgeError as error:
            reply = {"error": wire.describe(error)}
        await socket.send_text(json.dumps(reply))
