"""From an action to its settled frame, and whether that frame was the last word."""

from __future__ import annotations

import asyncio
import io
import itertools
import os
from contextlib import AbstractAsyncContextManager, AsyncExitStack, nullcontext
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import PIL.Image

from benchmarks import workloads
from benchmarks.common import TASK, Row, Service, faster, median, service, stop, timed
from benchmarks.display import Box, Display, display_of, matters
from bridge.client import AsyncEpisode

_ACTIONS = 100
_LATER_S, _PEERS_SLEEP_S, _SHORT_SLEEP_S = 2, 2, 0.5
_BUSY_EPISODES = 8
_GOALS = {"inkscape": 6, "impress": 4, "gimp": 6}

median_step_s: dict[str, float] = {}
"""For the measures that are counted in steps."""


@dataclass(frozen=True)
class _Sight:
    png: bytes
    tooltips: list[Box]


@dataclass
class _Tally:
    steps_s: list[float] = field(default_factory=list)
    screenshots_s: list[float] = field(default_factory=list)
    stale: int = 0
    stale_after_sleep: int = 0


def _differ(one: _Sight, other: _Sight) -> bool:
    if one.png == other.png:
        return False
    a, b = (np.asarray(PIL.Image.open(io.BytesIO(sight.png))) for sight in (one, other))
    return matters((a != b).any(axis=-1), one.tooltips + other.tooltips)


async def _measure(episode: AsyncEpisode, display: Display, turn: AbstractAsyncContextManager[object]) -> _Tally:
    tally = _Tally()

    async def sight_after(delay_s: float) -> _Sight:
        await asyncio.sleep(delay_s)
        tooltips = display.tooltips()
        return _Sight(await timed(episode.screenshot(), tally.screenshots_s), tooltips + display.tooltips())

    for number, action in enumerate(itertools.islice(workloads.actions(episode.app), _ACTIONS)):
        async with turn:
            sleeper = asyncio.create_task(sight_after(_SHORT_SLEEP_S))
            settled = _Sight((await timed(episode.act(action), tally.steps_s)).screenshot, display.tooltips())
        later = await sight_after(_LATER_S)
        async with turn:
            tally.stale_after_sleep += await asyncio.to_thread(_differ, await sleeper, later)
            if await asyncio.to_thread(_differ, settled, later):
                tally.stale += 1
                if folder := os.environ.get("BENCH_STALE_FRAMES"):
                    for name, sight in (("settled", settled), ("later", later)):
                        Path(folder, f"{episode.app}-{number:03}-{name}.png").write_bytes(sight.png)
    return tally


async def _keep_busy(episode: AsyncEpisode) -> None:
    for action in workloads.actions(episode.app):
        await episode.act(action)


async def _tallies(bridge: Service, apps: list[str], busy: int) -> dict[str, _Tally]:
    async with AsyncExitStack() as stack:

        async def start(app: str) -> AsyncEpisode:
            return await stack.enter_async_context(bridge.client.episode(app, TASK, max_steps=100_000))

        measured = [(await start(app), stack.enter_context(display_of(bridge.processes("Xvfb")[-1]))) for app in apps]
        others = await asyncio.gather(*map(start, itertools.islice(itertools.cycle(apps), busy)))
        noise = [asyncio.create_task(_keep_busy(episode)) for episode in others]
        # On the idle machine the apps take turns: one acts while the others wait out their 2 s.
        turn = nullcontext() if busy else asyncio.Lock()
        try:
            return dict(zip(apps, await asyncio.gather(*(_measure(*one, turn) for one in measured)), strict=True))
        finally:
            await stop(noise)


def _stale_row(app: str, tally: _Tally, when: str) -> Row:
    holds = tally.stale <= min(_ACTIONS / 100, tally.stale_after_sleep)
    counts = (f"{count} of {_ACTIONS}" for count in (tally.stale, tally.stale_after_sleep))
    return Row(f"{app}: stale frames, {when}; a 0.5 s sleep", next(counts), next(counts), "", "at most 1%", holds)


async def idle(apps: list[str]) -> list[Row]:
    async with service(warm=0) as bridge:
        tallies, rows = await _tallies(bridge, apps, busy=0), []
    for app, tally in tallies.items():
        median_step_s[app] = median(tally.steps_s)
        baseline = [_PEERS_SLEEP_S + seconds for seconds in tally.screenshots_s]
        rows.append(faster(f"{app}: settled step; a 2 s sleep and a screenshot", tally.steps_s, baseline, _GOALS[app]))
    return rows + [_stale_row(app, tally, "idle") for app, tally in tallies.items()]


async def busy(apps: list[str]) -> list[Row]:
    async with service(warm=0) as bridge:
        tallies = await _tallies(bridge, apps, _BUSY_EPISODES)
    return [_stale_row(app, tally, f"{_BUSY_EPISODES} busy episodes") for app, tally in tallies.items()]
