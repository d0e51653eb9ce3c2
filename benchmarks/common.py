"""A service to measure, and rows of figures."""

from __future__ import annotations

import asyncio
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import psutil

from bridge.client import AsyncClient

T = TypeVar("T")

TOKEN = os.urandom(16).hex()
TASK = "postcard"


@dataclass(frozen=True)
class Row:
    measure: str
    ours: str
    baseline: str = ""
    ratio: str = ""
    goal: str = ""
    holds: bool | None = None


def median(values: Sequence[float]) -> float:
    return float(np.median(values))


def p95(values: Sequence[float]) -> float:
    return float(np.percentile(values, 95))


def spread(seconds: Sequence[float]) -> str:
    """The median, and the p95 in brackets."""
    digits = int(median(seconds) < 0.02)
    return f"{median(seconds) * 1000:.{digits}f} ({p95(seconds) * 1000:.{digits}f}) ms"


def faster(measure: str, ours: Sequence[float], baseline: Sequence[float], goal: float) -> Row:
    ratio = median(baseline) / median(ours)
    return Row(measure, spread(ours), spread(baseline), f"{ratio:.1f}x faster", f"{goal:g}x", ratio >= goal)


def at_most(measure: str, ours: Sequence[float], baseline: Sequence[float], goal: float) -> Row:
    ratio = median(ours) / median(baseline)
    return Row(measure, spread(ours), spread(baseline), f"{ratio:.1f}x", f"at most {goal:g}x", ratio <= goal)


async def timed(work: Awaitable[T], into: list[float]) -> T:
    began = time.perf_counter()
    result = await work
    into.append(time.perf_counter() - began)
    return result


async def stop(tasks: Sequence[asyncio.Task[None]]) -> None:
    """Ends work that should have gone on for ever. Raises what ended any of it early."""
    for task in tasks:
        task.cancel()
    for task in tasks:
        with suppress(asyncio.CancelledError):
            await task


@dataclass(frozen=True)
class Service:
    client: AsyncClient
    process: psutil.Process

    def processes(self, name: str) -> list[psutil.Process]:
        """Oldest first."""
        found = []
        for child in self.process.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                if child.name() == name:
                    found.append(child)
        return sorted(found, key=lambda child: child.create_time())

    async def at_rest(self) -> None:
        """Until no desktop is starting."""
        while True:
            status = await self.client.status()
            if not status["announced"]["starting"] and all(
                app["ready"] >= app["warm"] and not app["starting"] for app in status["apps"]
            ):
                return
            await asyncio.sleep(0.1)


@asynccontextmanager
async def service(variables: Mapping[str, str] | None = None, **settings: object) -> AsyncIterator[Service]:
    with tempfile.TemporaryDirectory(prefix="bridge-bench-") as home, open(f"{home}/log", "w+") as log:
        given = {"home": home, "port": 0, "token": TOKEN, "provider": "local", "apps": ",", "max": 64, **settings}
        env = {name: value for name, value in os.environ.items() if not name.startswith("BRIDGE_")}
        env |= {f"BRIDGE_{name.upper()}": str(value) for name, value in given.items()} | dict(variables or {})
        process = await asyncio.create_subprocess_exec(
            sys.executable, "-P", "-m", "bridge", "serve", "--json", env=env, stdout=subprocess.PIPE, stderr=log
        )
        try:
            assert process.stdout
            told = json.loads(await process.stdout.readline() or "{}")
            if "url" not in told:
                log.seek(0)
                raise RuntimeError(f"the service did not start: {told or log.read()}")
            async with AsyncClient(told["url"], TOKEN) as client:
                yield Service(client, psutil.Process(process.pid))
        finally:
            with suppress(ProcessLookupError):
                process.send_signal(signal.SIGINT)
            await process.wait()
