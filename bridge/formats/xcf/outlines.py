"""Tells whether an area of pixels is a rectangle or an ellipse, and measures it to a fraction of a pixel."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np
import skia
from numpy.typing import NDArray
from scipy import optimize, spatial

from bridge.design import Shape, geometry, paths
from bridge.formats.xcf.layers import Plane
from bridge.formats.xcf.registration import Flags, upright_if_near

Points = NDArray[np.float64]

_MOST_POINTS = 500
_WRONG_PIXEL = 200  # of 255
_EDGE_ERROR = 0.3  # the mean difference along the outline, in pixels


def bounds_of(flags: Flags | Plane, margin: int = 0) -> tuple[slice, slice]:
    rows, columns = (np.flatnonzero(flags.any(axis=axis)) for axis in (1, 0))
    return (
        slice(max(0, int(rows[0]) - margin), int(rows[-1]) + 1 + margin),
        slice(max(0, int(columns[0]) - margin), int(columns[-1]) + 1 + margin),
    )


def grown(flags: Flags) -> Flags:
    out = flags.copy()
    out[1:] |= flags[:-1]
    out[:-1] |= flags[1:]
    rows = out.copy()
    out[:, 1:] |= rows[:, :-1]
    out[:, :-1] |= rows[:, 1:]
    return out


def canvas_outline(shape: Shape) -> skia.Path:
    return paths.transformed(geometry.outline(shape), geometry.placement(shape))


def coverage_of(path: skia.Path, size: tuple[int, ...]) -> Plane:
    plane = np.zeros(size, np.uint8)
    canvas = skia.Canvas(plane, colorType=skia.kAlpha_8_ColorType, alphaType=skia.kPremul_AlphaType)
    canvas.drawPath(path, skia.Paint(AntiAlias=True))
    return plane


def fit_outline(coverage: Plane, hidden: Flags | None = None) -> Shape | None:
    """The shape, without a fill, that covers these pixels. It may or may not cover the `hidden` ones.

    The plane needs a border that is uncovered or hidden.
    """
    if coverage.max() < 128:
        return None
    shown = np.ones(coverage.shape, bool) if hidden is None else ~hidden
    points = _edge_points(coverage, shown)
    for shape in _guesses(coverage, shown, points):
        if shape.width * shape.height <= 0 or max(shape.width, shape.height) > 20 * max(coverage.shape):
            continue
        ideal = coverage_of(canvas_outline(shape), coverage.shape)
        misses = (np.maximum(ideal, coverage) - np.minimum(ideal, coverage))[shown]
        few = np.count_nonzero(misses > _WRONG_PIXEL) <= len(points) // 1500 + 2 * (hidden is not None)
        if few and misses[misses > 4].sum() / 255 <= _EDGE_ERROR * len(points):
            return shape
    return None


def _edge_points(coverage: Plane, shown: Flags) -> Points:
    """Where the coverage crosses one half, between two pixels that are both shown."""
    found = []
    for plane, known, order in ((coverage, shown, 1), (coverage.T, shown.T, -1)):
        inside = plane >= 128
        rows, columns = np.nonzero((inside[:, 1:] != inside[:, :-1]) & known[:, 1:] & known[:, :-1])
        before, after = plane[rows, columns] / 255, plane[rows, columns + 1] / 255
        across = columns + np.where(before > after, before + after, 2 - before - after)
        found.append(np.stack([across, rows + 0.5][::order], axis=1))
    return np.concatenate(found)


def _guesses(coverage: Plane, shown: Flags, points: Points) -> Iterator[Shape]:
    rows, columns = bounds_of(coverage >= 24)
    box = coverage[rows, columns]
    left, right, top, bottom = (1 - float(np.max(edge)) / 255 for edge in (*box.T[[0, -1]], *box[[0, -1]]))
    upright = Shape(x=0, y=0, width=0, height=0).but(
        x=round(columns.start + left, 2),
        y=round(rows.start + top, 2),
        width=round(box.shape[1] - left - right * (box.shape[1] > 1), 2),
        height=round(box.shape[0] - top - bottom * (box.shape[0] > 1), 2),
    )
    yield upright
    if len(points) < 8:
        return
    # The hull of all that is covered reaches the edges that are hidden too. Both kinds of shape fill their hull.
    corners = hull(coverage >= 128)
    inside = coverage_of(paths.polygon(corners.tolist()), coverage.shape) == 255
    if np.count_nonzero(inside & shown & (coverage == 0)) > 0.25 * len(points):
        return
    sample = points[:: 1 + len(points) // _MOST_POINTS]
    if ellipse := _ellipse(sample):
        yield ellipse
    angle = min(edge_angles(corners), key=lambda angle: math.prod(frame_at(corners, angle)[2:]))
    x, y, width, height = frame_at(corners, angle)
    start = np.array([x, y, width, height, angle, 0])
    lacking = max(0, width * height - spatial.ConvexHull(corners).volume)
    radius = min(math.sqrt(lacking / (4 - math.pi)), width / 2, height / 2)
    for first in (0, max(radius, 2)):
        if box_fit := _box(points if len(points) < 6000 else sample, start + np.eye(6)[5] * first):
            yield box_fit


def hull(flags: Flags) -> Points:
    """The corners of the convex hull of some pixels."""
    rows = np.flatnonzero(flags.any(axis=1))
    first, last = flags[rows].argmax(axis=1), flags.shape[1] - flags[rows, ::-1].argmax(axis=1)
    points = np.concatenate([np.stack([x, rows + dy], axis=1) for x in (first, last) for dy in (0, 1)]).astype(float)
    return np.asarray(points[spatial.ConvexHull(points).vertices])


def edge_angles(corners: Points) -> list[float]:
    """Of the longest edges first, each between -45 and 45 degrees."""
    dx, dy = (np.roll(corners, -1, axis=0) - corners).T
    angles = (np.arctan2(dy, dx) + math.pi / 4) % (math.pi / 2) - math.pi / 4
    return [float(angles[index]) for index in np.argsort(-np.hypot(dx, dy), kind="stable")[:12]]


def _turned(points: Points, angle: float) -> Points:
    cos, sin = math.cos(angle), math.sin(angle)
    return np.asarray(points @ np.array([[cos, -sin], [sin, cos]]))


def frame_at(corners: Points, angle: float) -> tuple[float, float, float, float]:
    """The centre and the sides of the smallest rectangle at this angle around the points."""
    own = _turned(corners, angle)
    x, y = _turned((own.min(axis=0) + own.max(axis=0)) / 2, -angle)
    width, height = np.ptp(own, axis=0)
    return x, y, width, height


def _shape(kind: str, x: float, y: float, width: float, height: float, angle: float, radius: float = 0) -> Shape:
    if abs(angle := (angle + math.pi / 2) % math.pi - math.pi / 2) > math.pi / 4:
        width, height, angle = height, width, angle - math.copysign(math.pi / 2, angle)
    box = {"x": x - width / 2, "y": y - height / 2, "width": width, "height": height, "radius": radius}
    rotation = round(math.degrees(angle), 3) + 0.0
    return Shape(x=0, y=0, width=0, height=0).but(
        shape=kind, rotation=rotation, **{name: round(float(value), 2) + 0.0 for name, value in box.items()}
    )


def _ellipse(points: Points) -> Shape | None:
    middle, scale = points.mean(axis=0), points.std(axis=0).max()
    x, y = ((points - middle) / scale).T
    # A conic whose squared terms add up to 1.
    fits = []
    for cross in (x * 0, x * y):
        terms = np.stack([x * x - y * y, cross, x, y, x * 0 + 1], axis=1)
        solution = np.linalg.lstsq(terms, -y * y)[0]
        fits.append((float(np.std(terms @ solution + y * y)), solution))
    a, b, d, e, f = fits[fits[0][0] > 1.15 * fits[1][0]][1]  # upright, unless an angle fits much better
    values, axes = np.linalg.eigh([[a, b / 2], [b / 2, 1 - a]])
    if values[0] < 1e-6:
        return None
    centre = -axes @ (axes.T @ (d, e) / values) / 2
    level = -f - centre @ (d, e) / 2
    if level <= 0:
        return None
    width, height = 2 * scale * np.sqrt(level / values)
    angle = upright_if_near(math.atan2(axes[1, 0], axes[0, 0]), 2 * (width - height))
    if width - height < 0.3:
        width, height, angle = (width + height) / 2, (width + height) / 2, 0
    centre_x, centre_y = middle + centre * scale
    return _shape("ellipse", centre_x, centre_y, width, height, angle)


def _box(points: Points, start: Points) -> Shape | None:
    """A rectangle, with round corners if `start` has them."""
    rounded, lever = start[5] > 0, np.array([1, 1, 1, 1, math.hypot(*start[2:4]) / 2, 1])

    def distances(values: Points) -> Points:
        x, y, width, height, angle, radius = values
        radius = np.clip(radius * rounded, 0, min(width, height) / 2)
        beyond = np.abs(_turned(points - (x, y), angle)) - (width / 2 - radius, height / 2 - radius)
        dx, dy = beyond.T
        to_edge = np.hypot(np.maximum(dx, 0), np.maximum(dy, 0)) + np.minimum(np.maximum(dx, dy), 0) - radius
        return np.concatenate([to_edge, 0.02 * (values - start) * lever])  # what is hidden stays as it began

    if np.median(np.abs(distances(start))) > 2 + 0.02 * min(start[2:4]):
        return None
    x, y, width, height, angle, radius = optimize.least_squares(distances, start, method="lm", max_nfev=70).x
    radius = float(np.clip(radius * rounded, 0, min(width, height) / 2))
    return _shape("rect", x, y, width, height, upright_if_near(angle, math.hypot(width, height)), radius)


def traced(coverage: Plane) -> skia.Path | None:
    """The outline along the pixels' edges, or None if the coverage is soft or too intricate."""
    inside = coverage >= 128
    rows, columns = np.nonzero(np.diff(inside, axis=1, prepend=False, append=False))
    edges = len(rows) + np.count_nonzero(inside[1:] != inside[:-1])
    if np.count_nonzero((coverage > 8) & (coverage < 247)) > 1.5 * edges or not 0 < len(rows) <= 8000:
        return None
    region, path = skia.Region(), skia.Path()
    spans = zip(rows[::2].tolist(), columns[::2].tolist(), columns[1::2].tolist(), strict=True)
    region.setRects([skia.IRect(left, row, right, row + 1) for row, left, right in spans])
    region.getBoundaryPath(path)
    return path
