"""The built-in editor beside Inkscape: a step, an episode's memory and CPU, and many episodes at once."""

from __future__ import annotations

import asyncio
import itertools
import time
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from typing import Any

import psutil

from benchmarks import workloads
from benchmarks.common import TASK, Row, Service, faster, median, service, spread, timed
from benchmarks.cpu import empty_episode
from benchmarks.crowds import think_and_act
from bridge.client import AsyncEpisode

_APPS: dict[str, dict[str, Any]] = {"editor": {"skin": "vector"}, "inkscape": {}}
_ACTIONS, _THINK_S = 100, 1  # so that each app rests for 2 s, as in the section `steps`
_IN_USE = 16
_ROUNDS = 5
_CROWD = 128


def _memory_mb(bridge: Service) -> float:
    """The PSS of the service and all that it started, but for the scoring processes."""
    total = 0
    for process in (bridge.process, *bridge.process.children(recursive=True)):
        with suppress(psutil.Error):
            if process == bridge.process or not (process.ppid() == bridge.process.pid and "python" in process.name()):
                total += process.memory_full_info().pss
    return total / 1e6


async def _steps() -> list[Row]:
    seconds: dict[str, list[float]] = {app: [] for app in _APPS}
    async with service(warm=0) as bridge, AsyncExitStack() as stack:
        episodes = [
            await stack.enter_async_context(bridge.client.episode(app, TASK, **options))
            for app, options in _APPS.items()
        ]
        for actions in itertools.islice(zip(*map(workloads.actions, _APPS), strict=True), _ACTIONS):
            for episode, action in zip(episodes, actions, strict=True):
                await timed(episode.act(action), seconds[episode.app])
                await asyncio.sleep(_THINK_S)
        made = [len((await episode.document()).elements) for episode in episodes]
        assert made[0] == made[1] > 0, f"the apps did not do the same work: they made {made} elements"
    means = [f"{1000 * sum(one) / len(one):.0f} ms" for one in seconds.values()]
    return [
        faster("editor: a step; Inkscape", seconds["editor"], seconds["inkscape"], 2),
        Row("editor: a step's mean; Inkscape", means[0], means[1]),
    ]


async def _memory() -> Row:
    each = []
    for app in _APPS:
        async with service(warm=0) as bridge:
            await bridge.client.ceilings(app, [TASK])  # so that the service has loaded its libraries
            before = _memory_mb(bridge)
            for seed in range(_IN_USE):
                episode = await bridge.client.episode(app, TASK, seed=seed)
                await episode.expert()
            await asyncio.sleep(3)
            each.append((_memory_mb(bridge) - before) / _IN_USE)
    ratio, figures = each[0] / each[1], [f"{mb:.0f} MB" for mb in each]
    measure = f"editor: memory of an episode, {_IN_USE} in use; Inkscape"
    return Row(measure, figures[0], figures[1], f"{ratio:.2f}x", "at most 0.33x", ratio <= 1 / 3)


async def _cpu() -> list[Row]:
    rows = []
    for submits, what in ((False, "to start an episode"), (True, "of an empty episode, with its submit")):
        used = []
        for app in _APPS:
            async with service(apps=app, warm=1) as bridge:
                rounds = [await empty_episode(bridge, app, submits) for _ in range(1 + _ROUNDS)]
            used.append([sum(one.values()) for one in rounds[1:]])  # the first fills the task's caches
        ratio = median(used[0]) / median(used[1])
        goal, holds = ("", None) if submits else ("at most 0.2x", ratio <= 0.2)
        rows.append(
            Row(f"editor: CPU {what}; Inkscape", spread(used[0]), spread(used[1]), f"{ratio:.2f}x", goal, holds)
        )
    return rows


async def _crowd() -> Row:
    def agent(episode: AsyncEpisode) -> Callable[[], Awaitable[object]]:
        actions = workloads.actions("editor")
        return lambda: episode.act(next(actions))

    async with service(warm=0, max=_CROWD) as bridge:
        began = time.monotonic()
        episodes = await asyncio.gather(*(bridge.client.episode("editor", TASK, skin="vector") for _ in range(_CROWD)))
        started_s = time.monotonic() - began
        seconds, errors, rate = await think_and_act([agent(episode) for episode in episodes])
        memory = _memory_mb(bridge)
        results = await asyncio.gather(*(episode.submit() for episode in episodes), return_exceptions=True)
    errors += sum(isinstance(result, BaseException) or not result.trusted for result in results)
    figures = f"{spread(seconds)}; {rate:.1f} steps/s; started in {started_s:.0f} s; {memory:.0f} MB; {errors} errors"
    return Row(f"editor: a step, {_CROWD} at once", figures, goal="no error", holds=not errors)


async def run() -> list[Row]:
    return [*await _steps(), await _memory(), *await _cpu(), await _crowd()]
