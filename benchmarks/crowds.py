"""Many agents at once, each thinking for 3 s between actions."""

from __future__ import annotations

import asyncio
import itertools
import time
from collections.abc import Awaitable, Callable, Iterator

from benchmarks import workloads
from benchmarks.common import TASK, Row, p95, service, spread, timed
from bridge.client import AsyncEpisode
from bridge.errors import BridgeError

_THINK_S, _LEVEL_S = 3, 30
_LEVELS = (1, 8, 16, 24, 32, 48)

curve: list[tuple[int, float, float]] = []
"""Episodes, steps a second and the p95 in seconds, for the plot."""


async def think_and_act(agents: list[Callable[[], Awaitable[object]]]) -> tuple[list[float], int, float]:
    """Each step's time, the number of errors, and the steps a second."""
    seconds, errors, began = list[float](), 0, time.monotonic()

    async def play(place: int, act: Callable[[], Awaitable[object]]) -> float:
        nonlocal errors
        await asyncio.sleep(_THINK_S * place / len(agents))
        count, since = 0, time.monotonic()
        while time.monotonic() - began < _LEVEL_S:
            try:
                await timed(act(), seconds)
                count += 1
            except BridgeError:
                errors += 1
            await asyncio.sleep(_THINK_S)
        return count / (time.monotonic() - since)

    rate = sum(await asyncio.gather(*itertools.starmap(play, enumerate(agents))))
    return seconds, errors, rate


async def desktops(apps: list[str]) -> list[Row]:
    def agent(episode: AsyncEpisode, actions: Iterator[workloads.Action]) -> Callable[[], Awaitable[object]]:
        return lambda: episode.act(next(actions))

    rows, agents, names = [], list[Callable[[], Awaitable[object]]](), itertools.cycle(apps)
    async with service(warm=0) as bridge:
        for level in _LEVELS:
            while len(agents) < level:
                starts = [bridge.client.episode(next(names), TASK) for _ in range(min(4, level - len(agents)))]
                agents += [agent(one, workloads.actions(one.app)) for one in await asyncio.gather(*starts)]
            seconds, errors, rate = await think_and_act(agents)
            curve.append((level, rate, p95(seconds)))
            figures = f"{spread(seconds)}; {rate:.1f} steps/s; {errors} errors"
            goal, holds = ("no error", not errors) if level <= 32 else ("", None)
            rows.append(
                Row(
                    f"{level} at once: step; 1 episode",
                    figures,
                    "",
                    f"p95 {p95(seconds) / curve[0][2]:.1f}x",
                    goal,
                    holds,
                )
            )
    return rows
