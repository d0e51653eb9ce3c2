"""python -m bridge.cluster.gateway NUMBER DESCRIPTOR_OF_THE_PORT"""

from __future__ import annotations

import asyncio
import itertools
import os
import socket
import sys

import uvloop

from bridge.cluster import children, members
from bridge.cluster.gateway.app import make_app
from bridge.cluster.gateway.gateway import Gateway
from bridge.cluster.link import http_session
from bridge.server import listening
from bridge.settings import Settings

_NOTE_EVERY_S = 0.25


async def _keep_note(gateway: Gateway, number: int) -> None:
    for beat in itertools.count():
        warm = sum(load.warm for _, load in gateway.nodes.loads())
        note = members.GatewayNote(pid=os.getpid(), beat=beat, warm=warm, waiting=gateway.placer.waiting)
        members.write(members.gateway_file(gateway.settings.home, number), note)
        await asyncio.sleep(_NOTE_EVERY_S)


async def _serve(number: int, listener: socket.socket) -> None:
    signals, settings = listening.take_signals(), Settings.load()
    async with http_session(settings) as http:
        gateway = Gateway(settings, http)
        server = listening.HttpServer(make_app(gateway))
        answering = asyncio.create_task(server.serve([listener]))
        others = list(map(asyncio.ensure_future, (signals.get(), gateway.nodes.follow(), _keep_note(gateway, number))))
        await next(asyncio.as_completed([answering, *others]))
        server.should_exit = True
        await answering


if __name__ == "__main__":
    children.end_with_parent()
    own_number, descriptor = map(int, sys.argv[1:])
    children.run(lambda: uvloop.run(_serve(own_number, socket.socket(fileno=descriptor))), gateway=own_number)
