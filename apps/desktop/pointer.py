"""The mouse, by XTEST."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Sequence

from Xlib import X, display
from Xlib.ext import xtest

Point = Sequence[int]

# The profile sets the apps' double-click time to 250 ms and their distance to 5 px.
_DOUBLE_CLICK_S = 0.27
_DOUBLE_CLICK_PX = 8
_DRAG_STEPS = 6
_FRAME_S = 0.025  # GTK holds a motion back until its next frame, though it answers pings


class Pointer:
    def __init__(self, connection: display.Display, catch_up: Callable[[float], object]) -> None:
        self._display, self._catch_up = connection, catch_up
        self._down: set[int] = set()
        self._last_press: tuple[float, Point] = (-math.inf, (0, 0))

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
        x, y = self.position()
        for step in range(_DRAG_STEPS + 1):
            share = step / _DRAG_STEPS
            xtest.fake_input(
                self._display, X.MotionNotify, x=round(x + (to[0] - x) * share), y=round(y + (to[1] - y) * share)
            )
            self._catch_up(0 if step else _FRAME_S)

    def press(self, button: int, again: bool = False) -> None:
        """Unless `again`, the press never merges with the one before into a double click."""
        where = self.position()
        then, there = self._last_press
        if not again and math.dist(where, there) <= _DOUBLE_CLICK_PX:
            time.sleep(max(0, then + _DOUBLE_CLICK_S - time.monotonic()))
        self._down.add(button)
        xtest.fake_input(self._display, X.ButtonPress, button)
        self._display.sync()
        self._last_press = time.monotonic(), where

    def release(self, button: int | None = None) -> None:
        """Lifts one button, or all that are down."""
        for held in list(self._down) if button is None else [button]:
            self._down.discard(held)
            xtest.fake_input(self._display, X.ButtonRelease, held)

    def scroll(self, button: int, wheel_clicks: int) -> None:
        for _ in range(wheel_clicks):
            xtest.fake_input(self._display, X.ButtonPress, button)
            xtest.fake_input(self._display, X.ButtonRelease, button)
