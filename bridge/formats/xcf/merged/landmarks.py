"""Rough poses for a picture, from small patches of it that are also seen in the layer."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from bridge.design.assets import Pixels
from bridge.formats.xcf.merged.pyramid import STEP, Pyramid, halvings, resized, softened
from bridge.formats.xcf.registration import Floats

Poses = NDArray[np.float64]  # 3 x 3 matrices, from a picture's pixels to the layer's

_GRID = (np.mgrid[:6, :6].reshape(2, -1)[::-1] - 2.5) * 3  # a patch's samples, in pixels of its level
_LARGEST_LEVEL = 600_000  # pixels of the layer
_MOST_A_LEVEL, _MOST_A_VIEW = 500, 24
_VIEW_AREAS = (1_600, 3_200, 6_400, 12_800, 25_600, 51_200, 102_400)
_SQUEEZES = (0, 1, -1, 2, -2, 3, -3)  # in steps of the pyramid
_FAINTEST = 0.02
_MOST_SEEDS = 1000
_BATCH = 24  # patches, whose costs fit in a cache
_FAR_COLOR = np.float32(2000)  # a squared distance


@dataclass(frozen=True)
class Patches:
    frames: Poses  # from a patch's samples to the pixels
    colors: Floats  # patch, channel, sample
    odd: Floats  # 0 where the patch is of the picture in its own proportions

    @staticmethod
    def joined(parts: list[Patches]) -> Patches:
        return Patches(*(np.concatenate(each) for each in zip(*(vars(part).values() for part in parts), strict=True)))


@dataclass(frozen=True)
class Seeds:
    """The likeliest first."""

    poses: Poses
    centres: NDArray[np.float64]  # of the patches, in the picture
    pixels: NDArray[np.float64]  # how many of the picture's pixels make one of the patch's

    def __getitem__(self, which: NDArray[np.intp]) -> Seeds:
        return Seeds(self.poses[which], self.centres[which], self.pixels[which])


def _landmarks(level: Pixels, most: int) -> tuple[Floats, Floats, NDArray[np.uint8]]:
    """Corners and spots: their places, the direction across them, and the level blurred for sampling patches."""
    soft = softened(softened(softened(level)))
    middle = soft[1:-1, 1:-1]
    xx, yy = soft[1:-1, 2:] + soft[1:-1, :-2] - 2 * middle, soft[2:, 1:-1] + soft[:-2, 1:-1] - 2 * middle
    xy = (soft[2:, 2:] + soft[:-2, :-2] - soft[2:, :-2] - soft[:-2, 2:]) / 4
    response = np.abs(np.einsum("ijk,ijk->ij", xx, yy) - np.einsum("ijk,ijk->ij", xy, xy))
    rows, columns = np.nonzero((response > _FAINTEST) & (response == ndimage.maximum_filter(response, 5)))
    # The strongest of each neighbourhood go first, or lettering would take every place.
    order = np.argsort(-response[rows, columns], kind="stable")
    rows, columns = rows[order] + 1, columns[order] + 1
    side = max(4, round(math.sqrt(response.size / most)))
    first = np.zeros(len(rows), bool)
    first[np.unique(rows // side * 10_000 + columns // side, return_index=True)[1]] = True
    kept = np.argsort(~first, kind="stable")[:most]
    rows, columns = rows[kept], columns[kept]
    dy, dx = np.mgrid[-6:7:2, -6:7:2].reshape(2, 1, -1)
    y, x = (rows[:, None] + dy).clip(1, len(soft) - 2), (columns[:, None] + dx).clip(1, soft.shape[1] - 2)
    slopes = (soft[y, x + 1] - soft[y, x - 1] + 1j * (soft[y + 1, x] - soft[y - 1, x]))[..., :3]
    angles = np.angle((np.square(slopes).sum(axis=-1) * np.exp(-(dx * dx + dy * dy) / 32)).sum(axis=-1)) / 2
    return np.stack([columns, rows], axis=1).astype(np.float32) + 0.5, angles, soft.round().astype(np.uint8)


def _patches(soft: Pixels, places: Floats, angles: Floats, mirror: int, to_whole: Poses, odd: float) -> Patches:
    frames = np.tile(np.eye(3), (len(places), 1, 1))
    cos, sin = np.cos(angles), np.sin(angles)
    frames[:, :2] = np.transpose([[cos, -sin * mirror, places[:, 0]], [sin, cos * mirror, places[:, 1]]], (2, 0, 1))
    x, y = np.moveaxis(frames[:, :2, :2] @ _GRID + frames[:, :2, 2:], 1, 0)
    colors = Pyramid([soft], (soft.shape[1], soft.shape[0])).sample(np.zeros(1, np.intp), x, y)
    return Patches(to_whole @ frames, np.moveaxis(colors, 0, 1), np.full(len(places), odd, np.float32))


def of_layer(layer: Pyramid) -> tuple[Patches, Patches]:
    """Each patch upright, and turned to its own direction."""
    upright, turned = [], []
    for level, scale in zip(layer.levels, layer.scales, strict=True):
        if min(level.shape[:2]) > 2 and (level[..., 0].size <= _LARGEST_LEVEL or level is layer.levels[-1]):
            places, angles, soft = _landmarks(level, min(_MOST_A_LEVEL, 8 + level[..., 0].size // 150))
            to_whole = np.diag([*(1 / scale), 1])
            upright.append(_patches(soft, places, angles * 0, 1, to_whole, 0))
            turned.append(_patches(soft, places, angles, 1, to_whole, 0))
    return Patches.joined(upright), Patches.joined(turned)


def of_picture(pixels: Pixels) -> tuple[Patches, Patches]:
    """The same for every way in which the picture may have been scaled, squeezed and flipped."""
    upright, turned, (height, width) = [], [], pixels.shape[:2]
    levels = halvings(pixels)
    for area, squeeze in product(_VIEW_AREAS, _SQUEEZES):
        if squeeze and area > _VIEW_AREAS[-2]:
            continue
        zoom, stretch = math.sqrt(area / (width * height)), STEP ** (squeeze / 2)
        source = [pixels, *(level for level in levels if level[..., 0].size >= area * max(stretch, 1 / stretch) ** 2)][
            -1
        ]
        view = resized(source, width * zoom * stretch, height * zoom / stretch)
        to_whole = np.diag([width / view.shape[1], height / view.shape[0], 1]) @ [[1, 0, -12], [0, 1, -12], [0, 0, 1]]
        most = _MOST_A_VIEW * (1 if squeeze else 2)
        places, angles, soft = _landmarks(np.pad(view, ((12, 12), (12, 12), (0, 0))), min(most, area // 130))
        for half, mirror in product((0, math.pi), (1, -1)):
            odd = abs(squeeze) / 2
            upright.append(_patches(soft, places, angles * 0 + half, mirror, to_whole, odd + bool(half or mirror < 0)))
            turned.append(_patches(soft, places, angles + half, mirror, to_whole, odd + 1))
    return Patches.joined(upright), Patches.joined(turned)


def _centred(values: Floats) -> Floats:
    return np.asarray(values - values.mean(axis=-1, keepdims=True))


class _Comparison:
    """What is behind a patch of the picture is taken to be of one colour, which is not known."""

    def __init__(self, picture: Patches) -> None:
        colors, alpha = picture.colors[:, :3], picture.colors[:, 3] / np.float32(255)
        self._outline, own = _centred(alpha), _centred(colors)
        self._outline /= np.sqrt(np.square(self._outline).sum(axis=1, keepdims=True) + 1e-3)
        own -= (own * self._outline[:, None]).sum(axis=-1, keepdims=True) * self._outline[:, None]
        self._inside = (own / np.sqrt(np.square(own).sum(axis=(1, 2), keepdims=True) + 100)).reshape(len(own), -1)
        solid, straight = np.clip(alpha * 5 - 4, 0, 1), colors / np.maximum(alpha, 0.5)[:, None]
        weights = solid / np.maximum(solid.sum(axis=1, keepdims=True), 1e-3)
        squares = (np.square(straight).sum(axis=1) * weights).sum(axis=1) + _FAR_COLOR * (solid.sum(axis=1) < 3)
        self._solid = np.hstack([(-2 * straight * weights[:, None]).reshape(len(own), -1), weights, squares[:, None]])
        self._shades = colors.sum(axis=2) / (alpha.sum(axis=1, keepdims=True) + 1e-3)
        self._start = 1 + picture.odd * np.float32(0.015)

    def costs(self, colors: Floats) -> Iterator[Floats]:
        """By patch of the layer and of the picture: if that is opaque; if not, by its inside and by its outline."""
        seen, means = _centred(colors), colors.mean(axis=2)
        seen /= np.sqrt(np.square(seen).sum(axis=(1, 2), keepdims=True) + 100)
        inner = np.square(np.maximum(seen.reshape(len(seen), -1) @ self._inside.T, 0))
        # A patch that shows an outline changes along one line of colours, near enough.
        axes = np.linalg.eigh(seen @ seen.transpose(0, 2, 1))[1][..., -1]
        across = np.einsum("pcs,pc->ps", seen, axes) @ self._outline.T
        rim = np.square(across)
        unlike = self._start - inner - rim
        terms = [colors.reshape(len(seen), -1), np.square(colors).sum(axis=1), np.ones_like(means[:, :1])]
        apart = np.hstack(terms) @ self._solid.T
        yield unlike + apart / (apart + _FAR_COLOR)
        yield self._start - inner / (1.05 - rim)
        # Inside the outline, the layer's colour moves towards the picture's.
        towards = np.sign(across) * (axes @ self._shades.T - (axes * means).sum(axis=1, keepdims=True))
        squares = np.square(means).sum(axis=1, keepdims=True) + 9 - 2 * means @ self._shades.T
        squares += np.square(self._shades).sum(axis=1)
        yield unlike + 4 * (1 - towards / np.sqrt(np.maximum(squares, 1))) + (rim < 0.3)


def _partners(picture: Patches, layer: Patches) -> Iterator[tuple[NDArray[np.intp], Floats]]:
    """By each measure: for each patch of the layer, the likest of the picture's and how unlike it is."""
    comparison = _Comparison(picture)
    batches = [
        [(at := costs.argmin(axis=1), costs[np.arange(len(at)), at]) for costs in comparison.costs(colors)]
        for colors in np.array_split(layer.colors[:, :3], math.ceil(len(layer.colors) / _BATCH))
    ]
    for measure in zip(*batches, strict=True):
        yield np.concatenate([at for at, _ in measure]), np.concatenate([costs for _, costs in measure])


def seeds(picture: tuple[Patches, Patches], layer: tuple[Patches, Patches]) -> Seeds:
    poses, frames, ranks = [np.empty((0, 3, 3))], [np.empty((0, 3, 3))], [np.empty(0)]
    for ours, theirs in zip(picture, layer, strict=True):
        for partners, costs in _partners(ours, theirs) if len(ours.frames) and len(theirs.frames) else ():
            order = np.argsort(costs, kind="stable")
            # One patch of the picture, such as a plain corner, may be like a great many.
            counts, repeats = dict[int, int](), []
            for partner in partners[order].tolist():
                repeats.append(counts.get(partner, 0))
                counts[partner] = repeats[-1] + 1
            order = order[np.array(repeats) < 3]
            frames.append(ours.frames[partners[order]])
            poses.append(theirs.frames[order] @ np.linalg.inv(frames[-1]))
            ranks.append(np.arange(len(order), dtype=float))
    best = np.argsort(np.concatenate(ranks), kind="stable")[:_MOST_SEEDS]
    found = np.concatenate(frames)[best]
    return Seeds(np.concatenate(poses)[best], found[:, :2, 2], np.sqrt(np.abs(np.linalg.det(found))))
