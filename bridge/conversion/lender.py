"""Lends sandboxed apps to readers, which run in a thread and know nothing of sandboxes."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Coroutine
from dataclasses import replace
from typing import Any, TypeVar

from bridge.design import Design
from bridge.drivers import Driver, get_app
from bridge.drivers.desktop import DesktopDriver
from bridge.errors import InvalidDesign, ReadFailed, SetupError
from bridge.formats.context import ReadContext
from bridge.sandboxes import Provider

T = TypeVar("T")


async def read_with_apps(
    read: Callable[[ReadContext], Design], context: ReadContext, provider: Provider, running: Driver | None = None
) -> Design:
    """Runs a reader off the event loop. An app that it asks for is `running`, or is started for this one read."""
    loop = asyncio.get_running_loop()
    started: dict[str, Driver] = {}
    lendable = {running.app.name: True} if running else {}

    def wait(work: Coroutine[Any, Any, T]) -> T:
        return asyncio.run_coroutine_threadsafe(work, loop).result()

    def can_lend(name: str) -> bool:
        if name not in lendable:
            try:
                lendable[name] = all(check.ok for check in wait(provider.check(get_app(name).programs)))
            except SetupError:
                lendable[name] = False
        return lendable[name]

    async def convert(name: str, document: bytes, job: dict[str, Any]) -> list[bytes]:
        if running and running.app.name == name:
            return await running.convert(document, job)
        if name not in started:
            started[name] = await DesktopDriver.start(get_app(name), provider, context.fonts, screen=None)
        try:
            return await started[name].convert(document, job)
        except ReadFailed as error:
            raise InvalidDesign(f"{get_app(name).title} could not open the file: {error}") from None

    lending = replace(context, lend=lambda *request: wait(convert(*request)), lendable=can_lend)
    try:
        return await asyncio.to_thread(read, lending)
    finally:
        for driver in started.values():
            await driver.destroy()
