"""The service's life: bind, serve, drain, clean up."""

from __future__ import annotations

import asyncio
import gc
import logging
import signal
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, nullcontext

from starlette.applications import Starlette
from starlette.types import ASGIApp

from bridge.runtime.membership import Membership
from bridge.runtime.node import Node
from bridge.sandboxes import Provider
from bridge.server import listening, state
from bridge.server.access import Access, Caller
from bridge.server.app import serving
from bridge.settings import Settings

log = logging.getLogger(__name__)


async def serve(
    settings: Settings,
    on_ready: Callable[[str, str], None],
    provider: Provider | None = None,
    member: Membership | None = None,
    wrap: Callable[[Starlette], AbstractAsyncContextManager[ASGIApp]] = nullcontext,
) -> None:
    """Until SIGINT, or until SIGTERM and a drain. Once warm, `on_ready` gets the URL and the console's link."""
    signals = listening.take_signals()
    with state.claim(settings.make_home()) as claimed:
        listener, url = listening.bind(settings)
        async with Node(settings, provider, member) as node, serving(node) as routes, wrap(routes) as app:
            await node.provider.recover()
            server = listening.HttpServer(app)
            answering = asyncio.create_task(server.serve([listener]))
            state.publish(claimed, url, settings)

            async def warm_up() -> None:
                await asyncio.gather(*map(node.pools.warm_up, settings.apps))
                await asyncio.shield(node.workers_ready)
                gc.freeze()  # a full collection of all that was imported would hold up every step
                log.info("ready", extra={"url": url})
                on_ready(url, Access(settings).link(url, Caller("console")))

            warming, stopping = asyncio.create_task(warm_up()), asyncio.create_task(_until_stopped(signals, node))
            try:
                await next(asyncio.as_completed([warming, stopping]))
                await stopping
            finally:
                for task in (warming, stopping):
                    task.cancel()
                node.draining = server.should_exit = True
                await node.end_all()
                await answering


async def _until_stopped(signals: asyncio.Queue[signal.Signals], node: Node) -> None:
    if await signals.get() == signal.SIGTERM:
        log.info("draining", extra={"episodes": len(node.running)})
        waits = [
            asyncio.create_task(signals.get()),
            asyncio.create_task(node.drain(node.settings.drain_timeout_s)),
        ]
        for left in (await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED))[1]:
            left.cancel()
