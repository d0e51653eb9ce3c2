"""The nine places of a page, as words."""

from __future__ import annotations

from typing import NamedTuple

from bridge.tasks.edits.footprints import Rect


class Place(NamedTuple):
    words: str
    sides: tuple[int, int]  # for each axis: -1 at its start, 0 in its middle, 1 at its end

    def might_hold(self, bounds: Rect, page: Rect) -> bool:
        """Generous: it is anywhere in that half of the page, or large enough to reach well into the place."""
        for axis, side in enumerate(self.sides):
            low, high = (edge[axis] / page.extent[axis] for edge in (bounds.low, bounds.high))
            middle = (low + high) / 2
            if side and side * (middle - 0.5) < -0.02 and (low > 0.25 if side < 0 else high < 0.75):
                return False
            if self.sides == (0, 0) and abs(middle - 0.5) > 0.22 and not low < 0.5 < high:
                return False
        return True

    def centres(self, extent: tuple[float, float], page: Rect) -> Rect:
        """Where the middle of something this large may be, for it to be in this corner and on the page."""
        spans = []
        for axis, side in enumerate(self.sides):
            whole, half = page.extent[axis], extent[axis] / 2
            reach = max(whole / 3, min(half + 0.15 * whole, whole / 2))
            spans.append((half, reach) if side < 0 else (whole - reach, whole - half))
        return Rect(*(round(spans[axis][end], 1) for end in (0, 1) for axis in (0, 1)))


CORNERS = (
    Place("in the top left corner", (-1, -1)),
    Place("in the top right corner", (1, -1)),
    Place("in the bottom left corner", (-1, 1)),
    Place("in the bottom right corner", (1, 1)),
)
_PLACES = (
    Place("at the top left", (-1, -1)),
    Place("at the top", (0, -1)),
    Place("at the top right", (1, -1)),
    Place("on the left", (-1, 0)),
    Place("in the middle", (0, 0)),
    Place("on the right", (1, 0)),
    Place("at the bottom left", (-1, 1)),
    Place("at the bottom", (0, 1)),
    Place("at the bottom right", (1, 1)),
)


def place_of(bounds: Rect, page: Rect) -> Place | None:
    """None for what is only nearly in the middle."""
    offsets = [bounds.middle[axis] / page.extent[axis] - 0.5 for axis in (0, 1)]
    sides = tuple(0 if abs(offset) < 0.15 else 1 if offset > 0 else -1 for offset in offsets)
    if sides == (0, 0) and max(map(abs, offsets)) > 0.035:
        return None
    return next(place for place in _PLACES if place.sides == sides)
