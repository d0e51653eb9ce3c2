"""A step, beside the time that the app itself needs to paint its last pixel.

Three desktops take each action in turn. One gets it straight from here by XTEST, with no settling and with its clock
left alone, while its pixels are watched: that is the floor. The others take it as a step, of bridge and of its first
release. bridge puts Impress's clock forward, and so can beat that floor. The last pixel of its own steps is given too.
"""

from __future__ import annotations

import asyncio
import itertools
import time
from collections.abc import Awaitable
from contextlib import AsyncExitStack
from dataclasses import asdict
from typing import Any

import numpy as np
import psutil
from numpy.typing import NDArray

from apps.desktop.keyboard import Keyboard
from apps.desktop.pointer import Pointer
from benchmarks import workloads
from benchmarks.common import TASK, Row, Service, at_most, median, service, spread, timed
from benchmarks.display import Display, display_of, matters, pixels_of
from benchmarks.released import COMMIT, released_service
from bridge.actions import parse_batch
from bridge.actions.types import Screen
from bridge.client import AsyncEpisode

_ACTIONS = 40
_SCREEN = Screen(1280, 800)
_LOOK_EVERY_S = 0.001
_STILL_S = 0.45  # over Impress's 0.3 s before its toolbars, and under the 0.5 s at which its text frame blinks
_CPUCLOCK_SCHED = 2
_GOAL = 1.5


class _Hands:
    """Input that never waits for the app. Only a drag takes time, as its motions are a frame apart."""

    def __init__(self, display: Display) -> None:
        self._connection = display.connection
        self._keyboard, self._pointer = Keyboard(self._connection, lambda: None), Pointer(self._connection, self._pause)

    def _pause(self, seconds: float) -> None:
        self._connection.sync()
        time.sleep(seconds)

    def send(self, action: dict[str, Any]) -> None:
        if action["kind"] == "type":
            self._keyboard.type(action["text"])
        elif action["kind"] == "keys":
            for chord in action["chords"]:
                self._keyboard.tap(chord)
        else:
            self._pointer.move(action["at"])
            self._pointer.use_buttons(action)
        self._connection.sync()


class _Watcher:
    def __init__(self, server: psutil.Process, display: Display) -> None:
        self._live, self._display = pixels_of(server, _SCREEN), display
        self._server_clock = ~server.pid << 3 | _CPUCLOCK_SCHED

    async def last_pixel_s(self, work: Awaitable[object], still_s: float = 0) -> float:
        """From the start of `work`. Watches until that is done, and no pixel has changed for `still_s`."""
        tooltips, seen, cpu = self._display.tooltips(), self._live.copy(), time.clock_gettime(self._server_clock)
        changes: list[tuple[float, NDArray[np.bool_]]] = []
        began = changed_at = time.perf_counter()
        task = asyncio.ensure_future(work)
        while not task.done() or time.perf_counter() - changed_at < still_s:
            await asyncio.sleep(_LOOK_EVERY_S)
            now, cpu_before, cpu = time.perf_counter(), cpu, time.clock_gettime(self._server_clock)
            if cpu != cpu_before and (changed := self._live != seen).any():  # a display that has not run has not drawn
                np.copyto(seen, self._live, where=changed)
                changes.append((changed_at := now, changed))
        await task
        tooltips += self._display.tooltips()
        return next((at - began for at, changed in reversed(changes) if matters(changed, tooltips)), 0)


async def _measure(app: str, bridge: Service, released: Service) -> list[Row]:
    floor_s: list[float] = []
    steps_s: list[float] = []
    painted_s: list[float] = []
    released_s: list[float] = []
    async with AsyncExitStack() as stack:

        async def start(one: Service) -> tuple[AsyncEpisode, Display, _Watcher]:
            episode = await stack.enter_async_context(one.client.episode(app, TASK, max_steps=_ACTIONS + 1))
            display = stack.enter_context(display_of(server := one.processes("Xvfb")[-1]))
            return episode, display, _Watcher(server, display)

        _, display, by_hand = await start(bridge)
        ours, _, in_step = await start(bridge)
        theirs, hands = (await start(released))[0], _Hands(display)
        for action in itertools.islice(workloads.actions(app), _ACTIONS):
            (parsed,) = parse_batch([action], "anthropic", _SCREEN)
            floor_s.append(await by_hand.last_pixel_s(asyncio.to_thread(hands.send, asdict(parsed)), _STILL_S))
            painted_s.append(await in_step.last_pixel_s(timed(ours.act(action), steps_s)))
            await timed(theirs.act(action), released_s)

    def row(measure: str, baseline_s: list[float]) -> Row:
        ratio = median(steps_s) / median(baseline_s)
        return Row(f"{app}: step; {measure}", spread(steps_s), spread(baseline_s), f"{ratio:.2f}x")

    return [
        at_most(f"{app}: step; the app's last pixel after bare input", steps_s, floor_s, _GOAL),
        row("the last pixel within that step", painted_s),
        row(f"a step of {COMMIT}", released_s),
    ]


async def run(apps: list[str]) -> list[Row]:
    async with service(warm=0) as bridge, released_service(warm=0) as released:
        return [row for app in apps for row in await _measure(app, bridge, released)]
