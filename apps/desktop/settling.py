"""The wait until an app has taken its input, and has nothing more to draw."""

from __future__ import annotations

import time
from dataclasses import dataclass
from typing import TYPE_CHECKING

from . import housekeeping, processes, sleep
from .faults import Hung, Lost
from .watchdog import Watchdog

if TYPE_CHECKING:
    from .desktop import Desktop

_POLL_S, _POLL_AT_WORK_S = 0.008, 0.032
_IDLE_CPU_SHARE = 0.03  # of one core; idle toolkits still wake for their timers
_STARVED_AFTER_S = 170  # by the wall clock; the watchdog ends an app that had a core for a fraction of this
_LOOKS, _LOOK_EVERY_S = 10, 0.02  # to tell work from an animation, which leaves the core free between its frames
_QUIET_WITHOUT_TIMERS_S = 0.04
_MOST_SKIPS = 8  # timers that go on for longer are an animation, such as the blinking frame of Impress's text
_GLANCE_S = 0.001  # between looks at whether all sleep, which cost far less than a look at the screen
_GLANCE_SHARE = 0.05  # of the time waited so far, if that is more: long work is not worth looking at so often
_MARGIN_S = 2 * _POLL_S  # by which a quiet time that is waited out may overrun


@dataclass(frozen=True)
class Pace:
    """What an app's repaints can wait for. `GuestApp` explains each."""

    quiet_s: float
    timers_s: float = 0
    keys_s: float = 0
    shows_timers: bool = False
    tick_s: float = 0


class Settler:
    def __init__(self, desktop: Desktop, pace: Pace, watchdog: Watchdog) -> None:
        self._desktop, self._pace, self._watchdog = desktop, pace, watchdog

    def settle(self, quiet_s: float | None, deadline_s: float) -> bool:
        """Waits until the app has answered a ping, and then has drawn and computed nothing for `quiet_s`.

        No one sign is enough: apps go on for seconds without painting, and answer pings with keys still queued.
        The quiet time is not waited for once it is plain that nothing will happen in it.
        Returns False if the deadline came first.
        """
        desktop = self._desktop
        watch_timers = quiet_s is None and self._pace.timers_s > 0
        quiet_s = self._pace.quiet_s if quiet_s is None else quiet_s
        look_ahead = self._pace.shows_timers and quiet_s > 0
        idle_cpu_s = _IDLE_CPU_SHARE * max(quiet_s, 0.03)
        started = calm_since = time.monotonic()
        desktop.windows.display.sync()
        if desktop.window:
            desktop.windows.ping(desktop.window)
        serial, cpu, skips = desktop.screen.serial(), processes.cpu_seconds(), 0
        while True:
            may_skip = watch_timers and skips < _MOST_SKIPS and desktop.clock is not None
            if look_ahead:
                sleep_s = self._glance(started, _MARGIN_S if may_skip else quiet_s + _MARGIN_S)
            else:
                sleep_s = 0
                time.sleep(_POLL_S if quiet_s else _POLL_S / 4)
            desktop.check()
            self._watchdog.excuse_silence()
            if sleep_s > quiet_s + _MARGIN_S:
                self._watchdog.renew()
                return True
            answered = self._answered()
            now, serial_now, cpu_now = time.monotonic(), desktop.screen.serial(), processes.cpu_seconds()
            calm = answered and serial_now == serial and abs(cpu_now - cpu) <= idle_cpu_s
            if calm and now - calm_since >= (self._wait_for_timers_s(skips) if watch_timers else quiet_s):
                # On a busy machine, work may pass from one process to another while we look at them in turn.
                if not processes.any_thread_wants_cpu() and abs(processes.cpu_seconds() - cpu) <= idle_cpu_s:
                    self._watchdog.renew()
                    return True
                calm = False
            elif may_skip and (calm or sleep_s > _MARGIN_S) and self._skip_to_timer():
                calm, skips = False, skips + 1
            if not calm:
                calm_since, serial, cpu = now, serial_now, cpu_now
            if now - started > deadline_s:
                return False

    def _glance(self, started: float, enough_s: float) -> float:
        """Passes the time to the next full look, but ends as soon as all sleep for longer than `enough_s`.

        Returns for how long they sleep, or 0.
        """
        began, sleep_s = time.monotonic(), 0.0
        while (now := time.monotonic()) - began < (_POLL_S if sleep_s else _POLL_AT_WORK_S):
            time.sleep(min(_POLL_S, max(_GLANCE_S, _GLANCE_SHARE * (now - started), sleep_s / 4)))
            answered = self._desktop.windows.answered()
            if (seen_s := sleep.all_sleep_s(self._pace.tick_s) if answered else 0) is None:
                time.sleep(max(0, began + _POLL_S - time.monotonic()))
                return 0
            if (sleep_s := seen_s) > enough_s:
                break
        return sleep_s

    def _answered(self) -> bool:
        return self._desktop.windows.answered() or self._desktop.window not in self._desktop.windows.ids()

    def wait_out(self, quiet_s: float | None, deadline_s: float) -> None:
        """Like `settle`, but the deadline ends only the wait for an animation. Work is waited for until it is done."""
        give_up_at = time.monotonic() + _STARVED_AFTER_S
        while not self.settle(quiet_s, deadline_s) and self._wait_for_work(give_up_at):
            pass

    def _wait_for_work(self, give_up_at: float) -> bool:
        """Returns whether there was any. The watchdog ends work that takes too much CPU time."""
        waited, stuck_s = False, 0.0
        while True:
            wanted = 0
            for _ in range(_LOOKS):
                time.sleep(_LOOK_EVERY_S)
                wanted += processes.any_thread_wants_cpu()
            self._desktop.check()
            if wanted <= _LOOKS // 2:
                if self._answered():
                    self._watchdog.renew()
                    return waited
                stuck_s += _LOOKS * _LOOK_EVERY_S * (not wanted and not housekeeping.frozen())
                if stuck_s > self._watchdog.busy_s / 2:
                    raise Hung(f"the app has neither answered nor asked for a core for {stuck_s:.0f} s")
            if time.monotonic() > give_up_at:
                raise Lost(f"the app got too little CPU time to finish its work in {_STARVED_AFTER_S} s")
            waited = True

    def _wait_for_timers_s(self, skips: int) -> float:
        if (timer_s := sleep.nearest_timer_s()) is None:
            return self._pace.quiet_s
        if timer_s > self._pace.timers_s or skips == _MOST_SKIPS:
            return _QUIET_WITHOUT_TIMERS_S
        return 2 * self._pace.quiet_s  # one timer may start another

    def _skip_to_timer(self) -> bool:
        """If all that the app does is wait for a timer, makes that time pass at once."""
        if not (clock := self._desktop.clock) or not (timer_s := sleep.nearest_timer_s()):
            return False
        if timer_s > self._pace.timers_s or processes.any_thread_wants_cpu():
            return False
        clock.advance(self._pace.timers_s)
        self._desktop.windows.ping(self._desktop.window)
        return True
