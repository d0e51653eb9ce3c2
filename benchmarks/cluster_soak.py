"""Plays episodes through gateways on stand-in desktops while parts of the cluster are killed, frozen and cut off.

    python -m benchmarks.cluster_soak [--episodes 10000]

Each episode clicks boxes into place, so its reward is known. Exits with 1 on a wrong reward, a hang or growing memory.
"""

from __future__ import annotations

import argparse
import asyncio
import itertools
import random
import signal
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil

from benchmarks import stand_in
from benchmarks.common import Service, median, service, stop
from bridge.client import AsyncEpisode
from bridge.design import Design
from bridge.errors import BridgeError, NotFound
from bridge.scoring import score

_PLACES = (20, 80, 140)
_TARGET = Design(width=200, height=100, elements=tuple(stand_in.box_at(x, 30) for x in _PLACES))
_PLAYERS, _NODES, _GATEWAYS = 24, 3, 2
_HANG_S, _MOST_GROWTH = 150, 1.1
_FAULT_EVERY = 250  # episodes


@cache
def _reward_for(places: tuple[int, ...]) -> float:
    return score(_TARGET.but(elements=tuple(stand_in.box_at(x, 30) for x in places)), _TARGET).reward


class _Soak:
    def __init__(self, bridge: Service, storage: Path, total: int) -> None:
        self._bridge, self._client, self._storage, self._total = bridge, bridge.client, storage, total
        self._numbers, self._dice = itertools.count(), random.Random(0)
        self.ended, self.faults, self.wrong = Counter[str](), Counter[str](), list[str]()
        self.told: dict[str, float | None] = {}  # None for an episode that was called lost
        self.memory = defaultdict[str, list[tuple[int, float]]](list)
        self._spared: dict[str, int] = {}  # a node and a gateway are never killed, so that a leak has time to show

    async def play(self) -> None:
        while (number := next(self._numbers)) < self._total:
            episode = None
            try:
                async with asyncio.timeout(_HANG_S):
                    episode = await self._client.episode(design=_TARGET, fidelity=False)
                    self.ended[await self._play(episode, random.Random(number))] += 1
            except TimeoutError:
                self.wrong.append(f"episode {number} hung")
            except BridgeError as error:
                self.ended[error.code] += 1
                if not error.retryable:
                    self.wrong.append(f"episode {number}: {error.code}: {error}")
                if episode and error.code == "sandbox_lost":
                    self.told[episode.id] = None
                elif episode:
                    with suppress(BridgeError):
                        await episode.close()

    async def _play(self, episode: AsyncEpisode, dice: random.Random) -> str:
        places, fate = tuple(sorted(dice.sample(_PLACES, dice.randint(0, 3)))), dice.random()
        for x in places:
            click = {"action": "left_click", "coordinate": [x, 30]}
            if dice.random() < 0.02:  # the client hangs up during the step, and repeats it
                with suppress(TimeoutError):
                    slow = episode.act(click, {"action": "wait", "duration": 0.3}, idempotency_key=str(x))
                    await asyncio.wait_for(slow, 0.1)
                await episode.act(click, {"action": "wait", "duration": 0.3}, idempotency_key=str(x))
                self.faults["client hung up"] += 1
            else:
                await episode.act(click)
        if fate < 0.02:
            self.faults["desktop killed" if fate < 0.01 else "app crashed"] += 1
            await episode.act({"action": "key", "text": "F9" if fate < 0.01 else "F10"})
        result = await episode.submit()
        drawn = tuple(round(one.x) for one in result.design.elements)
        if fate < 0.01 or (result.reward, drawn) != ((0, ()) if fate < 0.02 else (_reward_for(places), places)):
            self.wrong.append(f"{episode.id} clicked {places}, and got {result.reward} for {drawn}")
        if result.stored:
            self.told[episode.id] = result.reward
        return "scored"

    async def _victim(self, kind: str) -> psutil.Process:
        pids = [one["pid"] for one in (await self._client.status())[kind]]
        spared = self._spared.setdefault(kind, pids[0])
        return psutil.Process(self._dice.choice([pid for pid in pids if pid != spared]))

    async def _freeze(self, kind: str, seconds: float) -> None:
        (victim := await self._victim(kind)).suspend()
        await asyncio.sleep(seconds)
        with suppress(psutil.NoSuchProcess):  # it has been replaced
            victim.resume()

    async def _signal(self, kind: str, number: signal.Signals) -> None:
        (await self._victim(kind)).send_signal(number)

    async def _kill_scorer(self) -> None:
        self._dice.choice((await self._victim("nodes")).children()).kill()

    async def _cut_storage(self) -> None:
        link = self._storage.with_name("link")
        for target in (Path("/dev/null"), self._storage.readlink()):
            link.symlink_to(target)
            link.replace(self._storage)
            await asyncio.sleep(1)

    async def disturb(self) -> None:
        faults: dict[str, Callable[[], Awaitable[None]]] = {
            "node killed": lambda: self._signal("nodes", signal.SIGKILL),
            "gateway killed": lambda: self._signal("gateways", signal.SIGKILL),
            "node frozen for 14 s": lambda: self._freeze("nodes", 14),
            "scoring process killed": self._kill_scorer,
            "node frozen for 4 s": lambda: self._freeze("nodes", 4),
            "storage cut off for 1 s": self._cut_storage,
            "node drained": lambda: self._signal("nodes", signal.SIGTERM),
            "gateway frozen for 14 s": lambda: self._freeze("gateways", 14),
        }
        for count, (name, fault) in enumerate(itertools.cycle(faults.items()), 1):
            while self.ended.total() < count * _FAULT_EVERY:
                await asyncio.sleep(0.1)
            with suppress(psutil.NoSuchProcess, IndexError):
                await fault()
                self.faults[name] += 1

    async def weigh(self) -> None:
        for kind in ("nodes", "gateways"):
            await self._victim(kind)
        while True:
            for kind, pid in (*self._spared.items(), ("supervisor", self._bridge.process.pid)):
                self.memory[kind].append((self.ended.total(), psutil.Process(pid).memory_info().rss / 1e6))
            await asyncio.sleep(1)

    async def check_again(self) -> None:
        """What was said of an episode still holds, whatever has become of its node."""

        async def check(episode_id: str, told: float | None) -> None:
            try:
                now = (await (await self._client.attach(episode_id)).submit()).reward
            except BridgeError as error:
                now = None
                if error.code not in ("sandbox_lost", NotFound.code):
                    self.wrong.append(f"{episode_id} now answers {error.code}: {error}")
            if now != told:
                self.wrong.append(f"{episode_id} had {told}, and now has {now}")

        told = list(self.told.items())
        for first in range(0, len(told), _PLAYERS):
            await asyncio.gather(*itertools.starmap(check, told[first : first + _PLAYERS]))


async def run(total: int, folder: Path) -> bool:
    (folder / "files").mkdir()
    (storage := folder / "storage").symlink_to(folder / "files")
    settings = {"nodes": _NODES, "gateways": _GATEWAYS, "max": _PLAYERS // 2, "workers": 1, "storage": storage}
    async with service(stand_in.variables(folder / "stand-in"), **settings) as bridge:
        soak, began = _Soak(bridge, storage, total), time.monotonic()
        beside = [asyncio.create_task(soak.weigh()), asyncio.create_task(soak.disturb())]
        await asyncio.gather(*(soak.play() for _ in range(_PLAYERS)))
        while not storage.is_dir():
            await asyncio.sleep(0.1)
        await stop(beside)
        print(f"{time.monotonic() - began:.0f} s. Endings: {dict(soak.ended)}\nFaults: {dict(soak.faults)}", flush=True)
        await soak.check_again()
    for kind, weights in soak.memory.items():
        early, late = (
            median([size for count, size in weights if low <= count / total <= low + 0.2]) for low in (0.3, 0.8)
        )
        print(f"One of the {kind}: {early:.0f} MB from 30% to 50% of the episodes, and {late:.0f} MB in the last 20%")
        soak.wrong += [f"the memory of the {kind} grew"] * (late > early * _MOST_GROWTH)
    print(f"{len(soak.told)} were asked again. {len(soak.wrong)} wrong.", *soak.wrong[:20], sep="\n")
    return not soak.wrong


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--episodes", type=int, default=10_000)
    with tempfile.TemporaryDirectory() as folder:
        return int(not asyncio.run(run(parser.parse_args().episodes, Path(folder))))


if __name__ == "__main__":
    sys.exit(main())
