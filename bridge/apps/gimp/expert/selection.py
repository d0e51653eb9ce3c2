"""Selects a part of the canvas: by numbers where it is a rectangle or an ellipse, and else by its corners."""

from __future__ import annotations

import math
from dataclasses import dataclass

import skia

from bridge.apps.gimp.expert.layers import Rect, whole_pixels
from bridge.apps.gimp.expert.window import GimpWindow, Value
from bridge.apps.gui_expert import outlines
from bridge.design import paths

_CORNER_INSET = 1 - math.sqrt(0.5)  # where a rounded corner crosses its diagonal, in radii
_SAME_EDGE = 0.75  # pixels


@dataclass(frozen=True)
class Figure:
    rect: Rect
    radius: float | None  # an ellipse has none


Region = Figure | list[outlines.Ring]


def tool_for(region: Region) -> str:
    return "f" if not isinstance(region, Figure) else "e" if region.radius is None else "r"


def as_figure(path: skia.Path, within: paths.Bounds) -> Figure | None:
    """The figure that looks like the path `within` these bounds. An arch is a rounded rectangle that reaches beyond."""
    x, y, width, height = bounds = paths.bounds(path)
    if min(width, height) < 4:
        return None
    if outlines.is_ellipse(path):
        return Figure(whole_pixels(*bounds), None)
    (top_left, top_right), (bottom_left, bottom_right) = (
        [_corner_radius(path, (across, down), (dx, dy)) for across, dx in ((x, 1), (x + width, -1))]
        for down, dy in ((y, 1), (y + height, -1))
    )
    radius = max(top_left, top_right, bottom_left, bottom_right)
    sides = (top_left, bottom_left), (top_left, top_right), (top_right, bottom_right), (bottom_left, bottom_right)
    left, top, right, bottom = (math.ceil(radius) * (max(corners) < 1) for corners in sides)
    x, y, width, height = x - left, y - top, width + left + right, height + top + bottom
    inner, outer = (
        paths.rect(x + by, y + by, width - 2 * by, height - 2 * by, max(0, radius - by) if radius else 0)
        for by in (_SAME_EDGE, -_SAME_EDGE)
    )
    shown = paths.rect(within[0] + 0.1, within[1] + 0.1, within[2] - 0.2, within[3] - 0.2)
    without = skia.PathOp.kDifference_PathOp
    wrong = (paths.combine(paths.combine(part, shown), rest, without) for part, rest in ((inner, path), (path, outer)))
    return Figure(whole_pixels(x, y, width, height), radius) if all(part.isEmpty() for part in wrong) else None


def _corner_radius(path: skia.Path, corner: paths.Point, inwards: paths.Point) -> float:
    outside, inside = 0.0, min(paths.bounds(path)[2:]) / 2
    while inside - outside > 0.01:
        middle = (inside + outside) / 2
        is_in = path.contains(corner[0] + middle * inwards[0], corner[1] + middle * inwards[1])
        outside, inside = (outside, middle) if is_in else (middle, inside)
    return round(outside / _CORNER_INSET, 1)


class Selection:
    def __init__(self, window: GimpWindow) -> None:
        self._window, self._hands = window, window.hands
        self._radius: float | None = None  # the option, once corners are rounded
        self._region: Region | None = None

    def on_screen(self, area: skia.Path) -> list[outlines.Ring]:
        view = self._window.view
        return outlines.rings(outlines.contours(paths.combine(area, paths.rect(0, 0, *view.size)), view.to_screen))

    def can_go_on_to(self, region: Region) -> bool:
        """Whether the present selection is this one, or can be made into it."""
        window = self._window
        return window.has_selection and (
            region == self._region or (window.has_handles and window.tool == tool_for(region))
        )

    def select(self, region: Region) -> None:
        window = self._window
        if not self.can_go_on_to(region):
            window.press(tool=tool_for(region))
        elif region == self._region:
            return
        if isinstance(region, Figure):
            self._select_figure(region)
        else:
            self._lasso(region)
        self._region, window.has_selection = region, True

    def _select_figure(self, figure: Figure) -> None:
        window, (x, y) = self._window, self._window.view.area.centre
        values = dict[str, Value](zip(("x", "y", "width", "height"), figure.rect, strict=True))
        if figure.radius is not None and figure.radius != self._radius:
            if self._radius is None:
                self._hands.click(window.places.rounded_corners)
            self._radius, values["radius"] = figure.radius, round(figure.radius, 1)
        if not window.has_handles:
            self._hands.drag((x - 20, y - 10), (x + 20, y + 10))
            window.has_handles = True
            # A dragged size is not whole, so a move may round it anew, which spoils what is being typed into its field.
            window.set_options({side: values.pop(side) for side in ("width", "height")})
        window.set_options(values)

    def _lasso(self, rings: list[outlines.Ring]) -> None:
        for index, (corners, is_hole) in enumerate(rings):
            first, *others = map(self._window.view.clickable, corners)
            self._hands.click(first, holding="ctrl" if is_hole else "shift" if index else "")
            for corner in others:
                self._hands.click(corner)
            self._hands.press("Return")
