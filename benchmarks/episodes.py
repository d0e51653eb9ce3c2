"""The ends of an episode: reset, submit, dense rewards; what a desktop costs; and how costs grow."""

from __future__ import annotations

import asyncio
import itertools
import random
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import psutil

from benchmarks import steps, workloads
from benchmarks.common import TASK, Row, Service, at_most, faster, median, service, spread, stop, timed
from benchmarks.released import COMMIT, released_service
from bridge.design import Design, Element, Run, Shape, Text
from bridge.tasks import get_task

_ROUNDS = 5
_WARM_GOAL = 15
_IDLE_S = 10
_SPIN = "echo 19 > /proc/self/autogroup; while :; do :; done"
_seeds = itertools.count()


def _design(count: int, side: int = 1080) -> Design:
    """Pictures, shapes and text in turn, on a grid. No two are alike, so that nothing is read from a cache."""
    postcard, draw = get_task(TASK).design, random.Random(next(_seeds))
    columns = int(count**0.5) + 1
    cell = side / columns
    elements: list[Element] = []
    for index in range(count):
        x, y, color = index % columns * cell + 4, index // columns * cell + 4, f"#{draw.randrange(0x909090):06x}"
        if index % 5 == 0:
            elements.append(
                postcard.elements[0].but(x=x, y=y, width=cell * draw.uniform(0.85, 0.95), height=cell * 0.42)
            )
        elif index % 5 < 3:
            shape = Shape(x=x, y=y, width=cell * 0.8, height=cell * 0.6, fill=color)
            elements.append(shape.but(shape="ellipse") if index % 2 else shape)
        else:
            words = Run(text=f"Line {index}", size=cell / 6, color=color)
            elements.append(Text(x=x, y=y, width=cell * 0.9, height=cell / 5, runs=(words,)))
    return Design(width=side, height=side, assets=postcard.assets, elements=tuple(elements))


async def _reset_s(bridge: Service, app: str, episodes: Sequence[Mapping[str, Any]]) -> list[float]:
    seconds: list[float] = []
    for options in episodes:
        await bridge.at_rest()
        await asyncio.sleep(0.5)  # lets the last desktop end
        await (await timed(bridge.client.episode(app, **options), seconds)).close()
    return seconds


def _new_tasks(split: str, dice: random.Random) -> dict[str, list[dict[str, Any]]]:
    """The ways of going through a split. The first two episodes of each do not count: they show the service the way."""
    first, *shuffled = dice.sample(range(90_000), _ROUNDS + 3)
    return {
        "in order": [{"split": split, "index": first + step} for step in range(_ROUNDS + 2)],
        "drawn": [{"split": split}] * (_ROUNDS + 2),
        "shuffled by the caller": [{"split": split, "index": index} for index in shuffled],
    }


async def resets(apps: list[str]) -> list[Row]:
    rows, sample, dice = [], [{"task": TASK}], random.Random(0)
    for app in apps:
        async with released_service(warm=1, apps=app) as released:
            then = (await _reset_s(released, app, sample * (_ROUNDS + 1)))[1:]
        async with service(warm=0) as bridge:
            cold = (await _reset_s(bridge, app, sample * (_ROUNDS + 1)))[1:]  # the first fills the caches
            await bridge.client.post(f"/api/apps/{app}", warm=1)
            warm, announced = await _reset_s(bridge, app, sample * _ROUNDS), []
            for _ in range(_ROUNDS):
                await bridge.client.announce([{"app": app, "task": TASK}])
                announced += await _reset_s(bridge, app, sample)
            gain = f"{median(then) / median(warm):.1f}x faster"
            rows.append(faster(f"{app}: reset from the warm pool; a cold start", warm, cold, _WARM_GOAL))
            rows.append(Row(f"{app}: reset from the warm pool; at {COMMIT}", spread(warm), spread(then), gain))
            rows.append(faster(f"{app}: reset of an announced task; a cold start", announced, cold, 20))
            for split in ("generated:train", "edits:train"):
                for way, episodes in _new_tasks(split, dice).items():
                    new = (await _reset_s(bridge, app, episodes))[2:]
                    rows.append(faster(f"{app}: reset of {split}, {way}; a cold start", new, cold, _WARM_GOAL))
    return rows


async def _submit_s(bridge: Service, app: str, rounds: int, count: int = 15, side: int = 1080) -> list[float]:
    seconds: list[float] = []
    for _ in range(rounds):
        async with bridge.client.episode(app, design=_design(count, side)) as episode:
            await episode.expert()
            result = await timed(episode.submit(fidelity=False), seconds)
            assert result.reward > 0.95, f"{app} read the design wrongly: {result.reward}"
    return seconds


async def _step_s(bridge: Service, app: str, reward_mode: str, count: int = 20) -> list[float]:
    seconds: list[float] = []
    async with bridge.client.episode(app, design=_design(15), reward_mode=reward_mode) as episode:
        await episode.expert()
        for action in itertools.islice(workloads.actions(app), count):
            await timed(episode.act(action), seconds)
    return seconds


async def submits(apps: list[str]) -> list[Row]:
    rows = []
    async with service(warm=0) as bridge:
        for app in apps:
            sparse, dense = await _step_s(bridge, app, "sparse"), await _step_s(bridge, app, "dense")
            step = [steps.median_step_s.get(app) or median(sparse)]
            submit = await _submit_s(bridge, app, _ROUNDS)
            extra = [one - other for one, other in zip(dense, sparse, strict=True)]
            rows.append(at_most(f"{app}: submit of 15 elements; its median step", submit, step, 3))
            rows.append(at_most(f"{app}: extra for a dense reward; its median step", extra, step, 1.5))
    return rows


async def growth(apps: list[str]) -> list[Row]:
    rows = []
    async with service(warm=0) as bridge:
        for app in apps:
            usual = await _submit_s(bridge, app, 3)
            for what, count, side in (("elements", 150, 1080), ("pixels", 15, 3415)):
                larger = await _submit_s(bridge, app, 1, count, side)
                rows.append(at_most(f"{app}: submit of 10x the {what}; the usual design", larger, usual, 10))
    return rows


async def interference(_: list[str]) -> list[Row]:
    """Steps of one episode while others are scored without a pause, or while the pool refills.

    A loop of the lowest priority shows what any work on another core costs, however well it yields.
    """
    async with service(warm=0) as bridge:

        async def spin() -> None:
            loop = await asyncio.create_subprocess_exec("nice", "-19", "sh", "-c", _SPIN, start_new_session=True)
            try:
                await loop.wait()
            finally:
                loop.kill()
                await loop.wait()

        async def keep_scoring() -> None:
            design = _design(150)
            while True:
                async with bridge.client.episode(design=design, surface="tools", record=False) as episode:
                    await episode.expert()
                    await episode.submit()

        async def start_refill() -> None:
            await bridge.client.post("/api/apps/gimp", warm=16)

        works = {"an idle-priority loop": spin, "constant scoring": keep_scoring, "a refill of 16": start_refill}
        rows, alone = [], await _step_s(bridge, "inkscape", "sparse", 100)
        for what, work in works.items():
            task = asyncio.create_task(work())
            beside = await _step_s(bridge, "inkscape", "sparse", 100)
            await stop([task])
            ratio = f"{median(beside) / median(alone):.2f}x"
            rows.append(Row(f"inkscape: step beside {what}; alone", spread(beside), spread(alone), ratio))
    return rows


def _usage(processes: list[psutil.Process]) -> tuple[float, float]:
    """Megabytes of PSS, and seconds of CPU."""
    megabytes = seconds = 0.0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            megabytes += process.memory_full_info().pss / 1e6
            seconds += sum(process.cpu_times()[:2])
    return megabytes, seconds


async def memory(apps: list[str]) -> list[Row]:
    rows, count = [], 4
    for app in apps:
        async with service(warm=count, max=count, apps=app) as bridge:
            sandboxes = [child for child in bridge.process.children() if child.name() == "bwrap"]
            processes = [process for one in sandboxes for process in (one, *one.children(recursive=True))]
            await asyncio.sleep(3)
            before = _usage(processes)[1]
            await asyncio.sleep(_IDLE_S)
            share = (_usage(processes)[1] - before) / _IDLE_S / count
            for episode in [await bridge.client.episode(app, design=_design(15)) for _ in range(count)]:
                await episode.expert()
            each = _usage([process for one in sandboxes for process in (one, *one.children(recursive=True))])[0] / count
        rows.append(
            Row(f"{app}: PSS of a desktop, 4 in use", f"{each:.0f} MB", goal="at most 300 MB", holds=each <= 300)
        )
        rows.append(Row(f"{app}: CPU of a waiting desktop", f"{share:.2%}", goal="under 1%", holds=share < 0.01))
    return rows
