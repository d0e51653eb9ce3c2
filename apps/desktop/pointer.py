"""The mouse, by XTEST."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Sequence
from typing import Any

from Xlib import X, display
from Xlib.ext import xtest

Point = Sequence[int]

# The profile sets the apps' double-click time to 250 ms and their distance to 5 px.
_DOUBLE_CLICK_S = 0.27
_DOUBLE_CLICK_PX = 8
_CLICK_GAP_MS = 12  # the window manager drops one of two presses that have the same timestamp
_DRAG_STEPS = 6
_FRAME_S = 0.025  # GTK holds a motion back until its next frame, though it answers pings


class Pointer:
    def __init__(self, connection: display.Display, catch_up: Callable[[float], object]) -> None:
        self._display, self._catch_up = connection, catch_up
        self._down: set[int] = set()
        self._merges: tuple[float, Point] = (-math.inf, (0, 0))  # until when and where a press would join the last

    def position(self) -> Point:
        pointer = self._display.screen().root.query_pointer()
        return pointer.root_x, pointer.root_y

    def move(self, to: Point | None) -> None:
        if to is None:
            return
        if not self._down:
            xtest.fake_input(self._display, X.MotionNotify, x=to[0], y=to[1])
            return
        # Apps take a drag's origin from its first motion, follow it on the next, and merge those they find queued.
        # So each gets a frame of its own, or a freehand stroke would differ from one run to the next.
        x, y = self.position()
        for step in range(_DRAG_STEPS + 1):
            share, next_at = step / _DRAG_STEPS, time.monotonic() + _FRAME_S
            xtest.fake_input(
                self._display, X.MotionNotify, x=round(x + (to[0] - x) * share), y=round(y + (to[1] - y) * share)
            )
            self._catch_up(_FRAME_S)
            time.sleep(max(0, next_at - time.monotonic()))  # some tools go by the pointer's speed

    def press(self, button: int, count: int = 1) -> None:
        """The last of `count` presses stays down. The first never merges with an earlier one into a double click."""
        where = self.position()
        until, there = self._merges
        if math.dist(where, there) <= _DOUBLE_CLICK_PX:
            time.sleep(max(0, until - time.monotonic()))
        self._down.add(button)
        xtest.fake_input(self._display, X.ButtonPress, button)
        for _ in range(count - 1):  # sent at once and timed by the display, so that a busy host cannot part them
            xtest.fake_input(self._display, X.ButtonRelease, button)
            xtest.fake_input(self._display, X.ButtonPress, button, time=_CLICK_GAP_MS)
        self._display.sync()
        # GTK allows twice as long for the third click.
        self._merges = time.monotonic() + _DOUBLE_CLICK_S * min(count, 2), where

    def release(self, button: int | None = None) -> None:
        """Lifts one button, or all that are down."""
        for held in list(self._down) if button is None else [button]:
            self._down.discard(held)
            xtest.fake_input(self._display, X.ButtonRelease, held)

    def use_buttons(self, action: dict[str, Any]) -> None:
        """The scroll, the clicks or the drag of an action, from where the pointer is."""
        if action["kind"] == "scroll":
            self._scroll(action["button"], action["wheel_clicks"])
        elif count := action.get("count", 1):
            self.press(action["button"], count)
            for point in action.get("path", ()):
                self.move(point)
            self.release(action["button"])

    def _scroll(self, button: int, wheel_clicks: int) -> None:
        for _ in range(wheel_clicks):
            xtest.fake_input(self._display, X.ButtonPress, button)
            xtest.fake_input(self._display, X.ButtonRelease, button)
