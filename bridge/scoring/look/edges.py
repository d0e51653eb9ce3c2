"""The borders between areas of colour. They depend on the pixels alone, so not on how shapes were cut or stacked."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bridge.design.assets import Pixels
from bridge.scoring.look.grid import Floats, Indices, Mask, Points, between, lab, length

REACH = 1.5  # pixels from a border at which its two colours are read
_LEAST_STEP = 36  # sixteenths of a level, over two pixels
_LEAST_CONTRAST = 1.2
_HOLE_CONTRAST = 40  # between paint and a picture, whatever their colours


@dataclass(frozen=True)
class Edges:
    """Points along the borders, a pixel apart. Each comes twice, once for each of its sides as the inside."""

    points: Points
    normals: Points  # outwards
    lengths: Floats
    contrast: Floats
    inside: Floats  # RGB
    outside: Floats
    inside_share: Floats  # how far it is paint there and no picture
    outside_share: Floats

    def __len__(self) -> int:
        return len(self.points)

    def __getitem__(self, chosen: Indices | Mask) -> Edges:
        places = np.flatnonzero(chosen) if chosen.dtype == bool else chosen
        return Edges(*(values.take(places, axis=0) for values in vars(self).values()))

    @property
    def further_in(self) -> Points:
        """Past any hairline that runs along the border and hides the colour behind it."""
        return np.asarray(self.points - 2 * REACH * self.normals)

    def unless(self, chosen: Mask, others: Edges) -> Edges:
        """With the chosen ones taken from the others."""
        pairs = ((getattr(others, field.name), getattr(self, field.name)) for field in fields(self))
        return Edges(*(np.where(chosen, theirs.T, ours.T).T for theirs, ours in pairs))


def softened(plane: NDArray[Any]) -> NDArray[np.int16]:
    """Blurred, and 16 times as large."""
    return _softened_with_rim(plane)[1:-1, 1:-1]


def _softened_with_rim(plane: NDArray[Any]) -> NDArray[np.int16]:
    """The rim repeats the outermost pixels. It works on all rows as one, which is several times as fast."""
    height, width = plane.shape
    rimmed, stride = np.empty((height + 2, width + 2), np.int16), width + 2
    rimmed[1:-1, 1:-1] = plane
    _repeat_outwards(rimmed)
    flat = rimmed.ravel()
    pairs = flat[:-stride] + flat[stride:]
    rows = pairs[:-stride] + pairs[stride:]
    pairs = rows[:-1] + rows[1:]
    np.add(pairs[:-1], pairs[1:], out=flat[stride + 1 : -stride - 1])
    _repeat_outwards(rimmed)
    return rimmed


def _repeat_outwards(rimmed: NDArray[np.int16]) -> None:
    rimmed[:, 0], rimmed[:, -1] = rimmed[:, 1], rimmed[:, -2]
    rimmed[0], rimmed[-1] = rimmed[1], rimmed[-2]


def straight(premultiplied: NDArray[Any]) -> Floats:
    return np.asarray(premultiplied[..., :3] * (255 / np.maximum(premultiplied[..., 3:], 1)))


def _look(samples: Floats) -> Floats:
    alpha = samples[:, 3:] / 255
    return np.hstack([lab(samples[:, :3] + 128 * (1 - alpha)), _HOLE_CONTRAST * alpha])


def _ridges(paint: Pixels) -> tuple[Points, Points, Floats]:
    """Where colour changes fastest, which way, and the length of border that each point stands for."""
    height, width, _ = paint.shape
    planes, stride = [_softened_with_rim(paint[..., channel]).ravel() for channel in range(4)], width + 2
    steep = np.zeros((height + 2, stride), bool)
    for plane in planes:
        for reach in (1, stride):
            steep.ravel()[reach:-reach] |= abs(plane[2 * reach :] - plane[: -2 * reach]) >= _LEAST_STEP
    rows, columns = np.divmod(np.flatnonzero(steep[1:-1, 1:-1]), width)
    first = (rows + 1) * stride + columns + 1
    gx, gy = (
        np.array([plane.take(ahead) - plane.take(behind) for plane in planes], "f")
        for ahead, behind in ((first + 1, first - 1), (first + stride, first - stride))
    )
    xx, xy, yy = (gx * gx).sum(axis=0), (gx * gy).sum(axis=0), (gy * gy).sum(axis=0)
    steepness = np.zeros(steep.size, "f")
    here = steepness[first] = np.sqrt(xx + yy)
    sideways = xx >= yy
    step = np.where(sideways, 1, stride)
    before, after = steepness.take(first - step), steepness.take(first + step)
    peak = np.flatnonzero((here > before) & (here >= after))
    before, after, here, sideways = before[peak], after[peak], here[peak], sideways[peak]
    shift = 0.5 * (after - before) / np.maximum(2 * here - before - after, 1e-3)
    points = columns[peak] + 1j * rows[peak] + (0.5 + 0.5j) + shift * np.where(sideways, 1, 1j)
    normals = np.exp(0.5j * np.arctan2(2 * xy[peak], xx[peak] - yy[peak]).astype(float))
    return points, normals, 1 / np.maximum(abs(normals.real), abs(normals.imag))


def find_edges(paint: Pixels) -> Edges:
    points, normals, lengths = _ridges(paint)
    inner, outer, far_in, far_out = (between(paint, points + step * REACH * normals) for step in (-1, 1, -2, 2))
    # A line thinner than the reach lies between the samples, so it is read at its own middle.
    close_in, close_out = (between(paint, points + step * 0.6 * REACH * normals) for step in (-1, 1))
    thin = (abs(close_out - close_in).sum(axis=1) > abs(outer - inner).sum(axis=1))[:, None]
    inner, outer = np.where(thin, close_in, inner), np.where(thin, close_out, outer)
    near, far = _look(outer) - _look(inner), _look(far_out) - _look(far_in)
    step = length(near)
    # Within a gradient the far samples differ twice as much as the near ones, which leaves nothing.
    contrast = np.minimum(step, 2 * step - (near * far).sum(axis=1) / np.maximum(step, 1e-6))
    kept = contrast >= _LEAST_CONTRAST
    points, normals, lengths, contrast, inner, outer = (
        values[kept] for values in (points, normals, lengths, contrast, inner, outer)
    )
    ins, outs = np.vstack([inner, outer]), np.vstack([outer, inner])
    return Edges(
        np.tile(points, 2), np.concatenate([normals, -normals]), np.tile(lengths, 2), np.tile(contrast, 2),
        straight(ins), straight(outs), ins[:, 3] / 255, outs[:, 3] / 255,
    )  # fmt: skip


def tree_keys(edges: Edges, side: float, points: Points | None = None, with_color: bool = False) -> Floats:
    """Points that are close for edges that are close and face the same way. `points` moves them."""
    columns = [
        (edges.points if points is None else points)[:, None].view(float),
        (0.07 * side * edges.normals)[:, None].view(float),
    ]
    return np.hstack([*columns, 0.0012 * side * lab(edges.inside)] if with_color else columns)
