"""Runs work that has something to clean up."""

from __future__ import annotations

import asyncio
import signal
import threading
from collections.abc import Coroutine
from typing import Any, TypeVar

import typer

T = TypeVar("T")


def run_until_signal(work: Coroutine[Any, Any, T]) -> T:
    """SIGTERM cancels it as Ctrl+C does. A CI job that is stopped gets that one."""

    async def cancellable() -> T:
        task = asyncio.ensure_future(work)
        if threading.current_thread() is threading.main_thread():
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
        return await task

    try:
        return asyncio.run(cancellable())
    except asyncio.CancelledError:
        raise typer.Exit(128 + signal.SIGTERM) from None
