"""A display with a window manager and a session bus, its input devices, and the wait for it to settle."""

from __future__ import annotations

import os
import re
import select
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from Xlib import XK

from . import deaths, housekeeping, processes
from .clock import Clock
from .faults import Hung, Lost
from .keyboard import Keyboard
from .pointer import Pointer
from .processes import HOME, RUN
from .screen import FrameBuffer
from .watchdog import Watchdog
from .windows import Windows

SETTLE_DEADLINE_S = 10.0
_POLL_S = 0.008
_IDLE_CPU_SHARE = 0.03  # of one core; idle toolkits still wake for their timers
_STARVED_AFTER_S = 170  # by the wall clock; the watchdog ends an app that had a core for a fraction of this
_LOOKS, _LOOK_EVERY_S = 10, 0.02  # to tell work from an animation, which leaves the core free between its frames
_QUIET_WITHOUT_TIMERS_S = 0.04
_MOST_SKIPS = 8  # timers that go on for longer are an animation, such as the blinking frame of Impress's text
_DIALOG_QUIET_S = 0.3  # GTK takes 0.15 s to accept a typed file name, and 0.25 s to press the default button
_MOST_PAUSES = 40  # in one typed text; longer ones are prose, not a row of fields


@dataclass(frozen=True)
class Pace:
    """What an app's repaints can wait for."""

    quiet_s: float
    timers_s: float = 0
    keys_s: float = 0


def _confirms(action: dict[str, Any]) -> bool:
    keys = {key for chord in action.get("chords", ()) for key in chord}
    return "\n" in action.get("text", "") or bool(keys & {XK.XK_Return, XK.XK_KP_Enter})


class Desktop:
    def __init__(self, width: int, height: int, pace: Pace, watchdog: Watchdog) -> None:
        self._pace, self._watchdog = pace, watchdog
        self._dialog_quiet_s = None if pace.timers_s >= _DIALOG_QUIET_S else max(_DIALOG_QUIET_S, pace.quiet_s)
        self.window = 0  # the document's window, which pings go to
        self.clock: Clock | None = None  # the app's, if it was started with one
        self.check_app: Callable[[], None] = lambda: None
        self._services: dict[str, subprocess.Popen[bytes]] = {}

        os.environ["DBUS_SESSION_BUS_ADDRESS"] = f"unix:path={RUN}/bus"
        self._start_and_ask(f"dbus-daemon --config-file={HOME}/.config/dbus.conf --print-address={{}}")
        number = self._start_and_ask(
            f"Xvfb -screen 0 {width}x{height}x24 -dpi 96 -fbdir {RUN} -nocursor -nolisten tcp -noreset -r "
            "-extension GLX -s 0 -displayfd {}"
        )
        os.environ["DISPLAY"] = f":{number}"
        self.screen = FrameBuffer(RUN / "Xvfb_screen0")
        self.windows = Windows(f":{number}")
        self._services["openbox"] = processes.spawn(["openbox", "--sm-disable", "--startup", f"touch {RUN}/managed"])
        processes.wait_for((RUN / "managed").exists, "the window manager", self.check)
        self.keyboard = Keyboard(self.windows.display, lambda: self.wait_out(quiet_s=0.03))
        self.pointer = Pointer(self.windows.display, self.catch_up)

    def _start_and_ask(self, command: str) -> str:
        """Starts a service that writes one line to the descriptor at `{}` when it is ready."""
        ours, theirs = os.pipe()
        words = command.format(theirs).split()
        self._services[words[0]] = processes.spawn(words, keep_fd=theirs)
        os.close(theirs)
        with os.fdopen(ours) as pipe:
            line = pipe.readline() if select.select([pipe], [], [], 60)[0] else ""
        if not line:
            raise Lost(f"{words[0]} did not start: {processes.last_output()}")
        return line.strip()

    @property
    def service_pids(self) -> list[int]:
        return [process.pid for process in self._services.values()]

    def check_services(self) -> None:
        for name, process in self._services.items():
            if (status := process.poll()) is not None:
                raise deaths.explain(name, status) if status < 0 else Lost(f"{name} ended with status {status}")

    def check(self) -> None:
        self.check_services()
        self.check_app()

    def settle(self, quiet_s: float | None = None, deadline_s: float = SETTLE_DEADLINE_S) -> bool:
        """Waits until the app has answered a ping, and then has drawn and computed nothing for `quiet_s`.

        No one sign is enough: apps go on for seconds without painting, and answer pings with keys still queued.
        By default the wait is the app's own, or shorter where it can be seen that none of its timers is about to fire.
        Returns False if the deadline came first.
        """
        watch_timers = quiet_s is None and self._pace.timers_s > 0
        quiet_s = self._pace.quiet_s if quiet_s is None else quiet_s
        idle_cpu_s = _IDLE_CPU_SHARE * max(quiet_s, 0.03)
        started = calm_since = time.monotonic()
        self.windows.display.sync()
        if self.window:
            self.windows.ping(self.window)
        serial, cpu, skips = self.screen.serial(), processes.cpu_seconds(), 0
        while True:
            time.sleep(_POLL_S if quiet_s else _POLL_S / 4)
            self.check()
            self._watchdog.excuse_silence()
            answered = self._answered()
            now, serial_now, cpu_now = time.monotonic(), self.screen.serial(), processes.cpu_seconds()
            calm = answered and serial_now == serial and abs(cpu_now - cpu) <= idle_cpu_s
            if calm and now - calm_since >= (self._wait_for_timers_s(skips) if watch_timers else quiet_s):
                # On a busy machine, work may pass from one process to another while we look at them in turn.
                if not processes.any_thread_wants_cpu() and abs(processes.cpu_seconds() - cpu) <= idle_cpu_s:
                    self._watchdog.renew()
                    return True
                calm = False
            elif calm and watch_timers and skips < _MOST_SKIPS and self._skip_to_timer():
                calm, skips = False, skips + 1
            if not calm:
                calm_since, serial, cpu = now, serial_now, cpu_now
            if now - started > deadline_s:
                return False

    def _answered(self) -> bool:
        return self.windows.answered() or self.window not in self.windows.ids()

    def wait_out(self, quiet_s: float | None = None, deadline_s: float = 3) -> None:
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
            self.check()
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
        if (timer_s := processes.nearest_timer_s()) is None:
            return self._pace.quiet_s
        if timer_s > self._pace.timers_s or skips == _MOST_SKIPS:
            return _QUIET_WITHOUT_TIMERS_S
        return 2 * self._pace.quiet_s  # one timer may start another

    def _skip_to_timer(self) -> bool:
        """If all that the app does is wait for a timer, makes that time pass at once."""
        if not self.clock or not (timer_s := processes.nearest_timer_s()):
            return False
        if timer_s > self._pace.timers_s or processes.any_thread_wants_cpu():
            return False
        self.clock.advance(self._pace.timers_s)
        self.windows.ping(self.window)
        return True

    def settle_after(self, action: dict[str, Any]) -> bool:
        if action["kind"] not in ("move", "nudge", "scroll", "wait") and self._in_dialog():
            settled = self.settle(self._dialog_quiet_s)
            if settled and self._dialog_quiet_s and _confirms(action) and self._in_dialog():
                return self.settle(self._dialog_quiet_s)  # GIMP 3's file dialog shows nothing for twice as long
            return settled
        return self.settle()

    def wait_out_last_action(self) -> None:
        """For an action that `settle_after` gave up on."""
        self.wait_out(self._dialog_quiet_s if self._in_dialog() else None, deadline_s=1)

    def _in_dialog(self) -> bool:
        return self.windows.active() not in (0, self.window)

    def catch_up(self, quiet_s: float = 0) -> None:
        """Waits until the app has taken the input so far, though not for its timers."""
        self.wait_out(quiet_s)

    def perform(self, action: dict[str, Any]) -> None:
        """Sends one of the host's validated actions."""
        kind, pointer, keyboard = action["kind"], self.pointer, self.keyboard
        if kind == "type":
            self._type(action["text"])
        elif kind == "keys":
            for index, chord in enumerate(action["chords"]):
                if index and chord != action["chords"][index - 1]:
                    self.catch_up(self._pace.keys_s)
                keyboard.hold(chord, action["hold_s"], self._pause)
        elif kind == "key_state":
            (keyboard.keep_down if action["down"] else keyboard.let_go)(action["keys"])
        elif kind == "nudge":
            pointer.move([max(0, now + by) for now, by in zip(pointer.position(), action["by"], strict=True)])
        elif kind == "wait":
            self._pause(action["duration_s"])
        elif kind == "button":
            pointer.move(action["at"])
            (pointer.press if action["down"] else pointer.release)(action["button"])
        elif kind == "move":
            pointer.move(action["at"])
        else:
            pointer.move(action["at"])
            self.catch_up()  # tools pick what is under the pointer when it arrives
            with keyboard.holding(action["held"]):
                self._use_buttons(action)

    def _type(self, text: str) -> None:
        """A field acts on Tab or Return when the app is next idle, which it never is during a burst of keys."""
        for index, piece in enumerate(filter(None, re.split(r"([\t\n]+)", text, maxsplit=_MOST_PAUSES))):
            if index:
                self.wait_out(self._dialog_quiet_s if self._in_dialog() else self._pace.keys_s)
            self.keyboard.type(piece)

    def _use_buttons(self, action: dict[str, Any]) -> None:
        pointer = self.pointer
        if action["kind"] == "scroll":
            pointer.scroll(action["button"], action["wheel_clicks"])
            return
        if count := action.get("count", 1):
            pointer.press(action["button"], count)
            for point in action.get("path", ()):
                pointer.move(point)
            pointer.release(action["button"])

    def _pause(self, duration_s: float) -> None:
        end = time.monotonic() + duration_s
        while (left := end - time.monotonic()) > 0:
            self.windows.display.sync()
            self.check()
            self._watchdog.renew()  # the agent chose to give the app this time
            time.sleep(min(left, 0.1))

    def release_all(self) -> None:
        self.pointer.release()
        self.keyboard.release()
        self.windows.display.sync()

    def dismiss_dialogs(self) -> None:
        """Closes open menus and dialogs, as a person would before loading another document."""
        for _ in range(5):
            self.keyboard.tap([XK.XK_Escape])
            self.settle(quiet_s=0.03)
            dialogs = [window for window in self.windows.all() if window.is_dialog]
            if not dialogs:
                return
            self.windows.close(dialogs[-1].id)
            self.settle(quiet_s=0.03)
