"""A paint as coats of one colour each. A gradient is its first colour, under a coat that fades out for each other."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from fontTools.misc.transform import Transform

from bridge.apps.gui_expert.sight import Area, Point
from bridge.design import Gradient, color, geometry

_SHORTEST_DRAG_PX = 4


@dataclass(frozen=True)
class Coat:
    color: str
    alpha: float
    fade: tuple[Point, Point] | None = None  # on the screen, from where it is full to where it ends


def coats_of(gradient: Gradient, to_screen: Transform, view: Area) -> list[Coat] | None:
    """`to_screen` is from fractions of the shape's box. None if fading coats cannot make this gradient."""
    if gradient.type != "linear":
        return None
    back = to_screen.transform(geometry.gradient_frame(gradient)).inverse()
    slope, centre = np.array([back.xx, back.yx]), np.array(view.centre)
    # The drags lie on the line through the view's centre along which the colour changes, and stay in the view.
    middle, along = back.transformPoint(view.centre)[0], slope / (slope @ slope)
    half = np.array([view.right - view.left, view.bottom - view.top]) / 2 - 1
    reach = float((half / np.maximum(np.abs(along), 1e-9)).min())
    offsets = [stop.offset for stop in gradient.stops]
    channels = np.array([color.to_rgba(stop.color) for stop in gradient.stops])
    stops = []
    for offset, own in zip(offsets, channels, strict=True):
        at = float(np.clip(offset, middle - reach, middle + reach))
        rgba = own if at == offset else [np.interp(at, offsets, channel) for channel in channels.T]
        stops.append((centre + (at - middle) * along, color.to_hex(*rgba[:3]), round(float(rgba[3]), 3)))
    if stops[0][2] > stops[-1][2]:
        stops, along = stops[::-1], -along
    coats = [Coat(*stops[0][1:])]
    for (start, old, below), (end, new, alpha) in pairwise(stops):
        if alpha < below or (0 < alpha == below < 1 and old != new):
            return None
        if (old, below) != (new, alpha):
            if np.linalg.norm(end - start) < _SHORTEST_DRAG_PX:
                start = end - _SHORTEST_DRAG_PX * along / np.linalg.norm(along)
            coats.append(Coat(new, (alpha - below) / (1 - below) if below < 1 else 1, (_whole(end), _whole(start))))
    return [coat for coat in coats if coat.alpha]


def _whole(point: np.typing.NDArray[np.float64]) -> Point:
    return round(float(point[0])), round(float(point[1]))
