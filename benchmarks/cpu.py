"""The CPU time of an empty episode: its reset, its submit, and the start of the desktop that takes its place."""

from __future__ import annotations

import asyncio
import os
import time
from collections import Counter
from contextlib import suppress

import psutil

from benchmarks.common import TASK, Row, Service, at_most, median, service, stop
from benchmarks.released import COMMIT, released_service

_ROUNDS = 5
_LOOK_EVERY_S = 0.004
_AFTERMATH_S = 0.5  # for the used desktop to end, and the new one's last timers
_CPUCLOCK_SCHED = 2
_SHOWN_S = 0.01


class _Meter:
    """Watches a process and its descendants. It has to look often: the kernel keeps no sum for a killed sandbox."""

    def __init__(self, root: psutil.Process) -> None:
        self._root = root
        self._ours = {process.pid: process for process in (root, *root.children(recursive=True))}
        self._seen = set(psutil.pids())
        self._names: dict[int, str] = {}
        self._seconds: dict[int, float] = {}
        self._look()
        self._before = dict(self._seconds)

    def _look(self) -> None:
        for pid in sorted(set(map(int, filter(str.isdigit, os.listdir("/proc")))) - self._seen):
            self._seen.add(pid)
            with suppress(psutil.Error):
                if (process := psutil.Process(pid)).ppid() in self._ours:
                    self._ours[pid] = process
        for pid, process in self._ours.items():
            with suppress(OSError, psutil.Error):
                if (seconds := time.clock_gettime(~pid << 3 | _CPUCLOCK_SCHED)) != self._seconds.get(pid):
                    self._seconds[pid] = seconds
                    self._names[pid] = self._name(process)

    def _name(self, process: psutil.Process) -> str:
        if process == self._root:
            return "the service"
        if not (name := process.name()).startswith("python"):
            return name
        if not (command := process.cmdline()):  # it is ending
            return self._names.get(process.pid, name)
        return "the desktop's Python" if command[-1] == "desktop" else "scoring"

    async def watch(self) -> None:
        while True:
            await asyncio.sleep(_LOOK_EVERY_S)
            self._look()

    def by_name(self) -> dict[str, float]:
        used: dict[str, float] = {}
        for pid, name in self._names.items():
            used[name] = used.get(name, 0) + self._seconds[pid] - self._before.get(pid, 0)
        return used


async def empty_episode(bridge: Service, app: str, submits: bool = True) -> dict[str, float]:
    await bridge.at_rest()
    meter = _Meter(bridge.process)
    watching = asyncio.create_task(meter.watch())
    async with bridge.client.episode(app, TASK) as episode:
        if submits:
            result = await episode.submit()
            assert result.trusted, f"{app}'s empty page was not checked against its export: {result.warnings}"
    await bridge.at_rest()
    await asyncio.sleep(_AFTERMATH_S)
    await stop([watching])
    return meter.by_name()


def _shares(rounds: list[dict[str, float]]) -> str:
    names = {name for used in rounds for name in used}
    medians = Counter({name: round(1000 * median([used.get(name, 0) for used in rounds])) for name in names})
    return ", ".join(f"{name} {ms}" for name, ms in medians.most_common() if ms >= 1000 * _SHOWN_S)


async def run(apps: list[str]) -> list[Row]:
    rows = []
    for app in apps:
        ours, theirs = list[dict[str, float]](), list[dict[str, float]]()
        async with service(apps=app, warm=1) as bridge, released_service(apps=app, warm=1) as released:
            for _ in range(1 + _ROUNDS):
                ours.append(await empty_episode(bridge, app))
                theirs.append(await empty_episode(released, app))
        del ours[0], theirs[0]  # the first fills the task's caches
        now, then = ([sum(used.values()) for used in rounds] for rounds in (ours, theirs))
        rows.append(at_most(f"{app}: CPU of an empty episode; {COMMIT}", now, then, 0.5))
        rows.append(Row(f"{app}: the same by process, in ms", _shares(ours), _shares(theirs)))
    return rows
