"""Finds the transform under which a known drawing gives a layer's pixels. GIMP keeps only the pixels."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np
import PIL.Image
import skia
from fontTools.misc.transform import Transform
from numpy.typing import NDArray
from scipy import ndimage

from bridge.design import geometry, paths, render
from bridge.design.assets import Pixels

Floats = NDArray[np.float32]
Flags = NDArray[np.bool_]
Draw = Callable[[skia.Canvas], object]

_MARGIN = 3  # clear pixels around a reduced view
_RINGS, _SPOKES, _TURNS = 12, 72, 720
_FINEST = 50_000  # pixels of ink that the last round of a fit looks at
_MOST_SAMPLES = 6000
_LARGEST_VIEW = 1_000_000


def drawn(draw: Draw, transform: Transform, size: tuple[int, int]) -> Pixels:
    def paint(canvas: skia.Canvas) -> None:
        canvas.concat(paths.to_matrix(transform))
        draw(canvas)

    return render.painted(*size, paint)


def premultiplied(pixels: Pixels) -> Pixels:
    return np.asarray(PIL.Image.fromarray(pixels).convert("RGBa"))


def reduced(pixels: Pixels, factor: int) -> Pixels:
    """Of premultiplied pixels."""
    return np.asarray(PIL.Image.frombuffer("RGBa", pixels.shape[1::-1], pixels, "raw", "RGBa", 0, 1).reduce(factor))


def image_drawer(image: skia.Image) -> Draw:
    sampling = skia.SamplingOptions(skia.FilterMode.kLinear, skia.MipmapMode.kLinear)
    paint = skia.Paint(Shader=image.makeShader(skia.TileMode.kClamp, skia.TileMode.kClamp, sampling), AntiAlias=True)
    return lambda canvas: canvas.drawRect(skia.Rect.MakeWH(image.width(), image.height()), paint)


class Ink:
    """Premultiplied pixels, and what can be said of them whatever their pose."""

    def __init__(self, pixels: Pixels, frame: Transform | None = None) -> None:
        self.pixels, self.frame = pixels, frame or Transform()  # the frame maps the drawing's units to the pixels
        self.height, self.width = pixels.shape[:2]
        self.area = int(np.count_nonzero(pixels[..., 3]))
        self._views: dict[int, Pixels] = {}

    def view(self, factor: int) -> tuple[Pixels, Transform]:
        """Reduced, with a clear margin; and the transform from the pixels to it."""
        if factor not in self._views:
            edges = [(0, -side % factor) for side in (self.height, self.width)]
            whole = np.pad(self.pixels, [*edges, (0, 0)])
            self._views[factor] = np.pad(reduced(whole, factor), [(_MARGIN, _MARGIN)] * 2 + [(0, 0)])
        return self._views[factor], Transform().translate(_MARGIN, _MARGIN).scale(1 / factor)

    def factor_for(self, pixels_of_ink: int) -> int:
        return max(1, round(math.sqrt(max(self.area / pixels_of_ink, self.width * self.height / _LARGEST_VIEW))))

    @cached_property
    def peak(self) -> int:
        return int(self.pixels[..., 3].max())

    @cached_property
    def pose(self) -> Transform:
        """From a frame in which the ink is centred and has a spread of 1 in every direction."""
        view, to_view = self.view(self.factor_for(10_000))
        rows, columns = np.nonzero(view[..., 3])
        if not rows.size:
            return Transform()
        points, weights = np.stack([columns, rows]) + 0.5, view[rows, columns, 3]
        variances, axes = np.linalg.eigh(np.cov(points, aweights=weights, bias=True))
        root = axes @ np.diag(np.sqrt(np.maximum(variances, 0.05))) @ axes.T
        return to_view.inverse().transform((*root.T.flat, *np.average(points, axis=1, weights=weights)))

    @cached_property
    def thickness(self) -> float:
        return float(3.5 * np.linalg.svd(np.reshape(self.pose[:4], (2, 2)), compute_uv=False).min())

    @cached_property
    def rings(self) -> Floats:
        """The ink in that frame, on rings about its centre. Any other pose only turns or reverses them."""
        view, to_view = self.view(self.factor_for(10_000))
        image = skia.Image.fromarray(view, alphaType=skia.kPremul_AlphaType).withDefaultMipmaps()
        to_round = Transform().translate(64, 64).scale(128 / 5.2).transform(to_view.transform(self.pose).inverse())
        small = reduced(drawn(image_drawer(image), to_round, (128, 128)), 4) / np.float32(self.peak or 1)
        radii = np.sqrt(np.linspace(0.02, 0.9, _RINGS))[:, None] * 16
        angles = np.arange(_SPOKES) * math.tau / _SPOKES
        places = 15.5 + np.array([radii * np.sin(angles), radii * np.cos(angles)])
        planes = ndimage.gaussian_filter(small, (0.7, 0.7, 0)).transpose(2, 0, 1)
        return np.concatenate([ndimage.map_coordinates(plane, places, order=1) for plane in planes])


class Template:
    """A drawing to look for, within a box at the origin."""

    def __init__(self, draw: Draw, width: float, height: float) -> None:
        self.draw, self.width, self.height = draw, width, height

    @cached_property
    def ink(self) -> Ink:
        scale = min(1, math.sqrt(100_000 / (self.width * self.height)))
        size = math.ceil(self.width * scale), math.ceil(self.height * scale)
        return Ink(drawn(self.draw, Transform().scale(scale), size), Transform().scale(scale))


def whole_poses(template: Template, layer: Ink) -> list[tuple[float, Transform]]:
    """Rough transforms for a layer that shows all of the template, each with its error from 0 to 1."""
    ours, theirs = template.ink.rings, layer.rings
    to_round = template.ink.pose.inverse().transform(template.ink.frame)
    energy, poses = np.square(ours).sum() + np.square(theirs).sum(), []
    for mirror in (1, -1):
        spectrum = np.fft.rfft(ours)
        overlap = np.fft.irfft((np.fft.rfft(theirs) * (spectrum.conj() if mirror > 0 else spectrum)).sum(0), _TURNS)
        errors = np.sqrt(np.maximum(energy - 2 * overlap * _TURNS / _SPOKES, 0) / ours.size)
        for turn in np.flatnonzero((errors <= np.roll(errors, 1)) & (errors < np.roll(errors, -1))).tolist() or [0]:
            pose = layer.pose.rotate(turn * math.tau / _TURNS).scale(1, mirror).transform(to_round)
            poses.append((float(errors[turn]), pose))
    return sorted(poses, key=lambda pose: pose[0])


def _smooth(pixels: Pixels) -> Floats:
    planes = np.moveaxis(pixels, -1, 0).astype(np.float32, order="C")
    planes[:, 1:-1] = (planes[:, :-2] + planes[:, 2:]) / 4 + planes[:, 1:-1] / 2
    planes[..., 1:-1] = (planes[..., :-2] + planes[..., 2:]) / 4 + planes[..., 1:-1] / 2
    return planes


def refine(
    template: Template, layer: Ink, guess: Transform, within: skia.Path | None = None, give_up_at: float = 30
) -> tuple[float, Transform]:
    """Gauss-Newton steps from coarse to fine. Only pixels `within` count, and those far off count less.

    Returns the typical error in 8-bit levels, and the transform.
    """
    finest = layer.factor_for(_FINEST)
    coarsest = max(finest, min(round(layer.thickness / 8), layer.factor_for(600)))
    factors = sorted({max(finest, round(coarsest / 3**level)) for level in range(6)}, reverse=True)
    gain, error = layer.peak / (template.ink.peak or 1), math.inf
    for factor in factors:
        view, to_view = layer.view(factor)
        seen, size = _smooth(view), view.shape[1::-1]
        counted = np.ones(view.shape[:2], bool)
        if within:
            inside = drawn(lambda canvas: canvas.drawPath(within, skia.Paint(AntiAlias=True)), to_view, size)
            counted = ndimage.binary_erosion(inside[..., 3] == 255, iterations=2)
        for _ in range(14 if factor == coarsest else 5):
            expected = _smooth(drawn(template.draw, to_view.transform(guess), size)) * np.float32(gain)
            error, step, reach = _step(expected, seen, counted)
            guess = to_view.inverse().transform(step).transform(to_view).transform(guess)
            if not 1e-4 < abs(geometry.determinant(guess)) < 1e7:
                return math.inf, guess
            if reach < (0.02 if factor == finest else 0.1):
                break
        if error > give_up_at:
            break
    return error, guess


def filling(template: Template, layer: Ink, guess: Transform) -> tuple[float, Transform] | None:
    """What `refine` would find, at a fraction of its cost, if the template is upright and just fills the ink's box."""
    alpha = layer.pixels[..., 3]
    down, across = alpha.max(axis=1) / layer.peak, alpha.max(axis=0) / layer.peak
    left, top = (first + 1 - side[first] for side in (across, down) for first in np.flatnonzero(side)[:1])
    pose = Transform().translate(left, top).scale(across.sum() / template.width, down.sum() / template.height)
    corners = [(0, 0), (template.width, 0), (0, template.height)]
    apart = max(map(math.dist, pose.transformPoints(corners), guess.transformPoints(corners)))
    if apart > 0.02 * max(layer.width, layer.height):
        return None
    view, to_view = layer.view(layer.factor_for(_FINEST))
    gain = np.float32(layer.peak / (template.ink.peak or 1))
    expected = _smooth(drawn(template.draw, to_view.transform(pose), view.shape[1::-1])) * gain
    error, _, reach = _step(expected, _smooth(view), np.ones(view.shape[:2], bool))
    return (error, pose) if reach < 0.1 else None


def _step(expected: Floats, seen: Floats, counted: Flags) -> tuple[float, Transform, float]:
    """The error, the transform that brings `expected` nearer to `seen`, and how far that moves any pixel."""
    rows, columns = np.nonzero((counted & ((expected[3] > 0) | (seen[3] > 0)))[1:-1, 1:-1])
    if rows.size < 6:
        return math.inf, Transform(), 0
    width, both = seen.shape[2], ((expected + seen) / 4).reshape(4, -1)
    at = (rows + 1) * width + columns + 1
    misses = (expected - seen).reshape(4, -1).take(at, axis=1)
    error = float(np.minimum(np.abs(misses).max(axis=0), 80).mean())
    across, down = (both.take(at + by, axis=1) - both.take(at - by, axis=1) for by in (1, width))
    if rows.size > _MOST_SAMPLES:  # edges say the most
        kept = np.argpartition(-(across * across + down * down).sum(axis=0), _MOST_SAMPLES)[:_MOST_SAMPLES]
        rows, columns, misses, across, down = (each.take(kept, -1) for each in (rows, columns, misses, across, down))
    centre_x, centre_y = columns.mean(), rows.mean()
    x, y = columns - centre_x, rows - centre_y
    radius = float(np.hypot(x, y).max())
    x, y = x / radius, y / radius
    slopes = np.stack([across * x, down * x, across * y, down * y, across, down]).reshape(6, -1)
    size = np.abs(misses).max(axis=0)
    weighted = slopes * np.tile(1 / (1 + np.square(size / (8 + 3 * np.median(size)))), 4)
    normal = weighted @ slopes.T
    change = np.linalg.solve(normal + np.eye(6) * (1e-6 * np.trace(normal) + 1e-6), weighted @ misses.ravel())
    linear = change[:4] / radius + (1, 0, 0, 1)
    step = Transform(*linear, change[4] + centre_x + 1.5, change[5] + centre_y + 1.5)
    return error, step.translate(-centre_x - 1.5, -centre_y - 1.5), float(np.abs(change).max())


def squared(transform: Transform, width: float, height: float) -> Transform:
    """The nearest transform without skew; upright, if that moves no corner by a visible amount."""
    sx, sy = geometry.scales(transform)
    sy = abs(geometry.determinant(transform)) / sx
    mirror = math.copysign(1, geometry.determinant(transform))
    of_x = complex(transform.xx, transform.xy) / sx
    of_y = complex(transform.yy, -transform.yx) * mirror / geometry.scales(transform)[1]
    mean = of_x * (width * sx) ** 2 + of_y * (height * sy) ** 2  # the longer side tells the angle better
    angle = upright_if_near(math.atan2(mean.imag, mean.real), math.hypot(width * sx, height * sy))
    centre = transform.transformPoint((width / 2, height / 2))
    square = Transform().translate(*centre).rotate(angle).scale(sx, sy * mirror).translate(-width / 2, -height / 2)
    return Transform(*map(float, square))


def upright_if_near(angle: float, diagonal: float) -> float:
    upright = round(angle / (math.pi / 2)) * math.pi / 2
    return upright if abs(angle - upright) * diagonal / 2 < 0.25 else angle


def misfit(draw: Draw, layer: Ink, factor: int, tolerance: int, finely: bool = False) -> tuple[Flags, float]:
    """Where the layer has no like in the drawing within a pixel of the reduced view; and the mean excess elsewhere."""
    seen, to_view = layer.view(factor)
    bounds = skia.Rect.MakeWH(layer.width, layer.height)

    def inside(canvas: skia.Canvas) -> None:
        canvas.clipRect(bounds, doAntiAlias=True)
        draw(canvas)

    if finely:  # slower, but blurred just as the layer is
        expected = Ink(drawn(draw, Transform(), (layer.width, layer.height))).view(factor)[0]
    else:
        expected = drawn(inside, to_view, seen.shape[1::-1])
    beyond = np.zeros(seen.shape, np.uint8)[1:-1, 1:-1]
    for one, other in ((expected, seen), (seen, expected)):
        low, high, one = around(other, np.minimum), around(other, np.maximum), one[1:-1, 1:-1]
        beyond = np.maximum(beyond, np.maximum(np.maximum(one, high) - high, low - np.minimum(one, low)))
    worst, detail = (np.maximum.reduce([each[..., channel] for channel in range(4)]) for each in (beyond, high - low))
    wrong = worst > detail // 2 + tolerance  # resampling changes fine detail the most
    right = ~wrong & (seen[1:-1, 1:-1, 3] > 0)
    inner = slice(_MARGIN - 1, 1 - _MARGIN)
    return wrong[inner, inner], float(worst[right].mean()) if right.any() else math.inf


def around(pixels: Pixels, pick: np.ufunc) -> Pixels:
    rows = pick(pick(pixels[:-2], pixels[1:-1]), pixels[2:])
    return np.asarray(pick(pick(rows[:, :-2], rows[:, 1:-1]), rows[:, 2:]))
