"""Any gradient from Impress's own, which has two colours and spans the upright bounds of its shape.

The area is cut at each stop. A part that Impress's gradient cannot match is cut again, into bands of one colour.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import skia
from fontTools.misc.transform import Transform
from numpy.typing import NDArray

from bridge.design import Stop, color, geometry, paths
from bridge.formats.figures import Ink, Ramp
from bridge.formats.slides import areas

Channels = NDArray[np.float64]

_BAND_LEVELS = 4  # of 255, from one band to the next
_THINNEST_BAND = 2  # pixels


def parts_of(area: skia.Path, ramp: Ramp) -> Iterator[tuple[skia.Path, Ink]]:
    """Both are on the canvas."""
    x, y, width, height = paths.bounds(paths.transformed(area, ramp.frame.inverse()))
    least, most = x, x + width
    if ramp.radial:
        least, most = 0, math.hypot(max(-x, x + width), max(-y, y + height))
    inverse = ramp.frame.inverse()
    pixel = 1 / math.sqrt(abs(geometry.determinant(ramp.frame))) if ramp.radial else math.hypot(inverse.xx, inverse.yx)

    def between(start: float, end: float, alpha: float) -> skia.Path:
        end = most + 1 if end >= most else end + areas.overlap(alpha) * pixel
        if ramp.radial:
            zone = paths.ellipse(-end, -end, 2 * end, 2 * end)
            if start > 0:
                zone.addPath(paths.ellipse(-start, -start, 2 * start, 2 * start))
                zone.setFillType(skia.PathFillType.kEvenOdd)
        else:
            start -= start <= least
            if not areas.overlap(alpha) and min(abs(inverse.xx), abs(inverse.yx)) < 1e-6 * pixel:
                # Level bands that only touch leave a seam, unless they meet between two rows of pixels.
                start, end = (inverse.dx + round((at - inverse.dx) / pixel) * pixel for at in (start, end))
            zone = paths.rect(start, y - 1, end - start, height + 2)
        zone = paths.transformed(zone, ramp.frame)
        # Bands that only touch must share their very edge, and a curve is drawn a little differently each way round.
        return areas.within(area, zone if areas.overlap(alpha) else areas.straightened(zone))

    cuts = sorted({least, most, *(stop.offset for stop in ramp.stops if least + pixel < stop.offset < most - pixel)})
    for start, end in pairwise(cuts):
        first, last = _colors_between(ramp, start, end)
        shown = np.abs(last - first) * (*[max(first[3], last[3])] * 3, 1)
        bands = min(math.ceil(shown.max() * 255 / _BAND_LEVELS), (end - start) / pixel / _THINNEST_BAND)
        # Impress draws a gradient out to whole pixels, so two translucent ones would overlap in a visible line.
        if bands > 1 and not ramp.radial and (len(cuts) == 2 or areas.overlap(min(first[3], last[3]))):
            part = between(start, end, round(float(last[3]), 2))
            if own := _spanning(part, ramp.frame.translate(start, 0).scale(end - start, 1), first, last):
                yield part, own
                continue
        edges = np.linspace(0, 1, max(1, math.ceil(bands)) + 1).tolist()
        for near, far in pairwise(edges):
            css = color.to_hex(*(first + (last - first) * (near + far) / 2))
            band = start + (end - start) * near, end if far == 1 else start + (end - start) * far
            yield between(*band, color.alpha_of(css)), css


def _colors_between(ramp: Ramp, start: float, end: float) -> tuple[Channels, Channels]:
    """At the ends of a stretch that holds no stop. They are found from within it, since a stop may be a hard step."""
    channels = np.array([color.to_rgba(stop.color) for stop in ramp.stops]).T
    places, offsets = [(2 * start + end) / 3, (start + 2 * end) / 3], [stop.offset for stop in ramp.stops]
    near, far = np.array([np.interp(places, offsets, channel) for channel in channels]).T
    return 2 * near - far, 2 * far - near


def _spanning(area: skia.Path, frame: Transform, first: Channels, last: Channels) -> Ramp | None:
    """The gradient carried on to the area's bounds, if there are colours for that."""
    start, end = extent(area, frame)
    ends = np.array([first + (last - first) * at for at in (start, end)])
    if end <= start or np.abs(ends - ends.clip(0, 1)).max() * 255 > _BAND_LEVELS / 2:
        return None
    stops = tuple(Stop(offset=offset, color=color.to_hex(*ends[offset])) for offset in (0, 1))
    return Ramp(frame.translate(start, 0).scale(end - start, 1), False, stops)


def extent(area: skia.Path, frame: Transform) -> tuple[float, float]:
    """Where the area's upright bounds begin and end along a linear gradient."""
    x, _, width, _ = paths.bounds(paths.transformed(paths.rect(*paths.bounds(area)), frame.inverse()))
    return x, x + width
