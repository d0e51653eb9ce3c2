"""A display with a window manager and a session bus, and the actions that are sent to it."""

from __future__ import annotations

import os
import re
import select
import subprocess
import time
from collections.abc import Callable
from typing import Any

from Xlib import XK

from . import deaths, processes
from .clock import Clock
from .faults import Lost
from .keyboard import Keyboard
from .pointer import Pointer
from .processes import HOME, RUN
from .screen import FrameBuffer
from .settling import Pace, Settler
from .watchdog import Watchdog
from .windows import Windows

SETTLE_DEADLINE_S = 10.0
_DIALOG_QUIET_S = 0.3  # GTK takes 0.15 s to accept a typed file name, and 0.25 s to press the default button
_MOST_PAUSES = 40  # in one typed text; longer ones are prose, not a row of fields


def _confirms(action: dict[str, Any]) -> bool:
    keys = {key for chord in action.get("chords", ()) for key in chord}
    return "\n" in action.get("text", "") or bool(keys & {XK.XK_Return, XK.XK_KP_Enter})


class Desktop:
    def __init__(self, width: int, height: int, pace: Pace, watchdog: Watchdog) -> None:
        self._pace, self._watchdog = pace, watchdog
        self._settler = Settler(self, pace, watchdog)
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
        """Waits until the app is at rest, by default for its own quiet time. False if the deadline came first."""
        return self._settler.settle(quiet_s, deadline_s)

    def wait_out(self, quiet_s: float | None = None, deadline_s: float = 3) -> None:
        """Like `settle`, but the deadline ends only the wait for an animation. Work is waited for until it is done."""
        self._settler.wait_out(quiet_s, deadline_s)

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
                pointer.use_buttons(action)

    def _type(self, text: str) -> None:
        """A field acts on Tab or Return when the app is next idle, which it never is during a burst of keys."""
        for index, piece in enumerate(filter(None, re.split(r"([\t\n]+)", text, maxsplit=_MOST_PAUSES))):
            if index:
                self.wait_out(self._dialog_quiet_s if self._in_dialog() else self._pace.keys_s)
            self.keyboard.type(piece)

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
