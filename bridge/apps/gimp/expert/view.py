"""Where the page lies on the screen. GIMP fits it to the view, so this follows from its size, whatever it shows."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from fontTools.misc.transform import Transform

from bridge.apps.gui_expert.sight import Area, Pixels, Point
from bridge.design import paths

_BESIDE_THE_TAB = np.s_[30:120, 900]
_RULER_PX = 21


@dataclass(frozen=True)
class View:
    area: Area
    size: tuple[int, int]  # of the page

    @classmethod
    def seen(cls, pixels: Pixels, room: Area, size: tuple[int, int]) -> View:
        """The image's tab is as high as its thumbnail, and a line under it runs across the window."""
        column = pixels[_BESIDE_THE_TAB]
        line = _BESIDE_THE_TAB[0].start + int((column != column[0]).any(axis=1).argmax())
        return cls(Area(room.left, line + _RULER_PX, room.right, room.bottom), size)

    @property
    def _room(self) -> tuple[int, int]:
        return self.area.right - self.area.left, self.area.bottom - self.area.top

    @property
    def zoom(self) -> float:
        return min(room / side for room, side in zip(self._room, self.size, strict=True))

    @property
    def to_screen(self) -> Transform:
        across, down = (
            int(room - int(side * self.zoom)) // 2 for room, side in zip(self._room, self.size, strict=True)
        )
        return Transform().translate(self.area.left + across, self.area.top + down).scale(self.zoom)

    def point(self, x: float, y: float) -> Point:
        across, down = self.to_screen.transformPoint((x, y))
        return round(across), round(down)

    def on_page(self, point: Point) -> paths.Point:
        x, y = self.to_screen.inverse().transformPoint(point)
        return x, y

    def clickable(self, point: Point) -> Point:
        """The page's right or bottom edge lies just past the view's last pixel."""
        return min(point[0], self.area.right - 1), min(point[1], self.area.bottom - 1)

    def shows(self, point: Point) -> bool:
        return self.area.left <= point[0] < self.area.right and self.area.top <= point[1] < self.area.bottom
