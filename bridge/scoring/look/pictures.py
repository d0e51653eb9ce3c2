"""Judges the target's pictures: which asset, where, and how much of it shows."""

from __future__ import annotations

import cmath
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from fontTools.misc.transform import Transform
from scipy.spatial import cKDTree

from bridge.design import Image, Raster, geometry
from bridge.design.assets import Pixels
from bridge.scoring.look import survey, verdict
from bridge.scoring.look.drift import Drift, Sighting
from bridge.scoring.look.grid import (
    Floats,
    Grid,
    Points,
    Window,
    apart,
    at,
    centres,
    corner,
    lab,
    length,
    mapped,
    ramp,
    thinned,
)
from bridge.scoring.look.scene import Scene, SceneLayer, asset_frame
from bridge.scoring.look.tolerance import Tolerance, spoiled, unexplained
from bridge.scoring.look.verdict import Junk, Thing, Verdict

_PROBES = 1200
_NEAREST = 3
_SAME_FRAME = 0.006  # of the canvas's side
_BACKGROUND = 0.3, 0.75  # the shares of the canvas between which a picture turns from a subject into a background
_MIRRORED = 0.7
_STRETCH = 1.1  # of the same error in size
_OTHER_CROP, _OTHER_PICTURE = 0.8, 0.3  # what each earns in the right frame
_LEAST_CREDIT = 0.03
_CORNERS = np.array([0, 1, 1j])
_BESIDE = np.array([0, 1, -1, 1j, -1j])[:, None]


@dataclass(eq=False)
class Placed:
    """One asset in one position, however many elements show parts of it."""

    layer: SceneLayer  # the one that shows most
    layers: list[SceneLayer]
    window: Window
    share: Floats

    @classmethod
    def of(cls, layers: list[SceneLayer], shares: Mapping[SceneLayer, Pixels]) -> Placed:
        rows, columns = (
            slice(min(layer.window[axis].start for layer in layers), max(layer.window[axis].stop for layer in layers))
            for axis in (0, 1)
        )
        placed = cls(max(layers, key=lambda layer: int(shares[layer].sum())), layers, (rows, columns), np.zeros(0))
        placed.share = placed.added({layer: shares[layer] / np.float32(255) for layer in layers})
        return placed

    def added(self, planes: Mapping[SceneLayer, Floats]) -> Floats:
        total = np.zeros([span.stop - span.start for span in self.window], np.float32)
        for layer in self.layers:
            total[_within(layer.window, self.window)] += planes[layer]
        return total

    @property
    def asset(self) -> str | None:
        return self.layer.original.asset if self.layer.original else None

    @property
    def middle(self) -> complex:
        rows, columns = self.window
        return complex(columns.start + columns.stop, rows.start + rows.stop) / 2

    def share_at(self, points: Points) -> Floats:
        """The most within a pixel, so that rounding takes nothing off its rim."""
        return np.asarray(at(self._padded, points - corner(self.window) + (1 + 1j) + _BESIDE).max(axis=0))

    @cached_property
    def _padded(self) -> Floats:
        return np.pad(self.share, 1)


def _within(inner: Window, outer: Window) -> Window:
    rows, columns = (slice(a.start - b.start, a.stop - b.start) for a, b in zip(inner, outer, strict=True))
    return rows, columns


def _frames(layer: SceneLayer) -> list[Transform]:
    """From the asset's unit square to the grid. A symmetric asset has several."""
    assert isinstance(layer.element, Image | Raster)
    frame = layer.view.transform(asset_frame(layer.element))
    return [frame.transform(view) for view in layer.original.views] if layer.original else [frame]


def _poses(layers: Sequence[SceneLayer]) -> Floats:
    """Points that are close only for the same asset in the same position."""
    numbers = dict[str, int]()
    assets = [numbers.setdefault(one.original.asset if one.original else one.uri, len(numbers)) for one in layers]
    corners = np.array([mapped(_frames(layer)[0], _CORNERS) for layer in layers]).view(float)
    return np.column_stack([corners, 1e6 * np.array(assets)])


def _placed(shares: Mapping[SceneLayer, Pixels], grid: Grid) -> list[Placed]:
    if not (layers := [layer for layer in shares if layer.kind == "picture"]):
        return []
    poses, groups, taken = _poses(layers), [], set[int]()
    tree = cKDTree(poses)
    for first, pose in enumerate(poses):
        if first not in taken:
            same = set(tree.query_ball_point(pose, _SAME_FRAME * grid.side, p=np.inf)) - taken
            taken |= same
            groups.append(Placed.of([layers[place] for place in sorted(same)], shares))
    return groups[::-1]


@dataclass(frozen=True, eq=False)
class _Wanted:
    thing: Thing
    placed: Placed
    points: Points
    weights: Floats
    share: Floats
    colors: Floats


class TargetPictures:
    def __init__(
        self, scene: Scene, shares: Mapping[SceneLayer, Pixels], prominence: Mapping[SceneLayer, Floats]
    ) -> None:
        self.wanted, grid = list[_Wanted](), scene.grid
        self._hidden = [layer for layer in scene.layers if layer.kind == "picture" and layer not in shares]
        for placed in _placed(shares, grid):
            missed = placed.added(prominence)
            if not len(points := centres(missed > 0, corner(placed.window))):
                self._hidden += placed.layers
                continue
            box, points = grid.box(points, 0.5), points[thinned(len(points), _PROBES)]
            area = float(missed.sum()) / grid.area
            ground = float(ramp(box[2] * box[3] / math.prod(grid.canvas), *_BACKGROUND))
            element = placed.layer.element
            assert isinstance(element, Image | Raster)
            name = f"the picture {verdict.quoted(element.asset)}"
            thing = Thing(placed.layer.index, element.type, element.asset, name, box, verdict.weight_of(area))
            thing = thing.as_background(ground, area)
            weights, share = (at(plane, points - corner(placed.window)) for plane in (missed, placed.share))
            self.wanted.append(_Wanted(thing, placed, points, weights, share, lab(at(scene.backdrop, points))))

    def find_in(self, scene: Scene, tolerance: Tolerance) -> FoundPictures:
        placed = _placed(survey.shares(scene, ["picture"]), scene.grid)
        tries: list[_Followed | _InPlace] = []
        for wanted, near in self._candidates([one for one in placed if one.asset]):
            for one in near:
                frames = _frames(one.layer) if one.asset == wanted.placed.asset else []
                tries += [
                    *(_Followed(wanted, one, frame, scene.grid) for frame in frames),
                    _InPlace(wanted, one, scene),
                ]
        plain = {attempt: attempt.verdict(tolerance, Drift()) for attempt in tries}
        pairs, used = dict[_Wanted, Placed](), set[Placed]()
        for attempt in sorted(tries, key=lambda attempt: -plain[attempt].credit):
            if plain[attempt].credit >= _LEAST_CREDIT and attempt.wanted not in pairs and attempt.placed not in used:
                pairs[attempt.wanted] = attempt.placed
                used.add(attempt.placed)
        spare = [one for one in placed if one not in used]
        if spare and self._hidden:  # what the target hides does not cost where its cover is missing
            poses = _poses([*self._hidden, *(one.layer for one in spare)])
            distances, _ = cKDTree(poses[: len(self._hidden)]).query(poses[len(self._hidden) :], p=np.inf)
            spare = [one for one, far in zip(spare, distances > _SAME_FRAME * scene.grid.side, strict=True) if far]
        chosen: dict[_Wanted, list[_Followed | _InPlace]] = {wanted: [] for wanted in self.wanted}
        for attempt in tries:
            if pairs.get(attempt.wanted) is attempt.placed:
                chosen[attempt.wanted].append(attempt)
        return FoundPictures(chosen, spare, plain)

    def _candidates(self, placed: Sequence[Placed]) -> Iterator[tuple[_Wanted, list[Placed]]]:
        """The nearest copies of its asset, and the nearest picture of any."""
        groups = defaultdict[str | None, list[Placed]](list, {None: list(placed)})
        for one in placed:
            groups[one.asset].append(one)
        trees = {
            asset: cKDTree([(one.middle.real, one.middle.imag) for one in same])
            for asset, same in groups.items()
            if same
        }
        for wanted in self.wanted:
            middle, near = wanted.placed.middle, []
            for asset, count in ((wanted.placed.asset, _NEAREST), (None, 1)):
                if asset in trees:
                    _, places = trees[asset].query(
                        (middle.real, middle.imag), k=range(1, min(count, len(groups[asset])) + 1)
                    )
                    near += [groups[asset][place] for place in places]
            yield wanted, list(dict.fromkeys(near))


class _Followed:
    """Follows the asset to wherever it was put."""

    def __init__(self, wanted: _Wanted, placed: Placed, frame: Transform, grid: Grid) -> None:
        self.wanted, self.placed, own = wanted, placed, _frames(wanted.placed.layer)[0]
        points = mapped(frame.transform(own.inverse()), wanted.points)
        self._point, self._found = (
            np.average(some, weights=wanted.weights, keepdims=True) for some in (wanted.points, points)
        )
        self._extents = [complex(np.ptp(some.real), np.ptp(some.imag)) for some in (wanted.points, points)]
        self._leeway = 1 + abs(self._extents[0]) / grid.side / 3  # the same offset shows less in a large picture
        across = complex(frame.xx, frame.xy) / complex(own.xx, own.xy)
        down = complex(frame.yx, frame.yy) / complex(own.yx, own.yy)
        self._mirrored = geometry.determinant(frame) * geometry.determinant(own) < 0
        self._size, self._stretch = math.log(abs(across * down)) / 2, math.log(abs(across / down))
        self._angle = math.degrees(min(cmath.phase(across), cmath.phase(down), key=abs))
        hidden, inside = 1 - ramp(placed.share_at(points) / wanted.share.clip(1e-3), 0.05, 0.97), grid.holds(points)
        self._inside = float(np.average(inside, weights=wanted.weights))
        self._hidden = float(np.average(hidden * inside, weights=wanted.weights)) / max(self._inside, 1e-9)

    @property
    def sighting(self) -> Sighting:
        return Sighting(
            complex(self._point[0]), complex((self._found - self._point)[0]), self._size, self.wanted.thing.say
        )

    def verdict(self, tolerance: Tolerance, drift: Drift) -> Verdict:
        growth = self._extents[1] - drift.scale * self._extents[0]
        offset = unexplained(complex((self._found - drift.apply(self._point))[0]), growth)
        size = self._size - math.log(drift.scale)
        spilt = max(0, -math.expm1(-2 * size))  # what a picture that is too large may lose for that alone
        outside = max(0, 1 - self._inside - spilt)
        hidden = max(0, self._hidden - max(0, spilt - (1 - self._inside)))
        terms = {
            "position": tolerance.near(np.array([offset / self._leeway])),
            "size": tolerance.size(size),
            "stretch": tolerance.size(_STRETCH * self._stretch),
            "angle": tolerance.angle(self._angle),
            "mirror": np.array(_MIRRORED if self._mirrored else 1),
            "canvas": np.array(1 - outside),
            "visibility": 1 - spoiled(ramp(hidden, 0.15 * tolerance.described, 1)),
        }
        phrases = {
            "position": "{} is " + verdict.moved(offset, tolerance.grid),
            "size": "{} is " + verdict.resized(size),
            "stretch": "{} is " + verdict.resized(self._stretch, "wide", "narrow") + " for its height",
            "angle": "{} is " + verdict.turned(self._angle),
            "mirror": "{} is mirrored",
            "canvas": "{} runs off the canvas",
            "visibility": f"{{}} is covered, cut off or faint in {max(0.01, self._hidden):.0%} of its area",
        }
        return Verdict.of(self.wanted.thing, np.ones(1), terms, phrases, self.placed.layer.index)


@dataclass(frozen=True)
class _InPlace:
    """Compares two pictures where they stand: for another crop, another asset, or one that looks the same turned."""

    wanted: _Wanted
    placed: Placed
    scene: Scene

    def verdict(self, tolerance: Tolerance, drift: Drift) -> Verdict:
        wanted, points = self.wanted, drift.apply(self.wanted.points)
        areas = float(wanted.placed.share.sum()) * drift.scale**2, float(self.placed.share.sum())
        both = min(
            *areas, areas[0] * float(np.minimum(self.placed.share_at(points), wanted.share).sum() / wanted.share.sum())
        )
        spread = length(wanted.colors - wanted.colors.mean(axis=0)).mean()
        error = length(lab(at(self.scene.backdrop, points)) - wanted.colors).mean() / (spread + 3)
        same = wanted.placed.asset == self.placed.asset
        terms = {
            "visibility": 1 - spoiled(1 - ramp(both / (sum(areas) - both), 0.2, 0.99)),
            "content": 1 - (1 - (_OTHER_CROP if same else _OTHER_PICTURE)) * ramp(error, 0.03, 0.4),
        }
        phrases = {
            "visibility": "{} does not fill the right area",
            "content": "{} is cropped or turned in another way" if same else "{} is replaced by another",
        }
        return Verdict.of(wanted.thing, np.ones(1), terms, phrases, self.placed.layer.index)


@dataclass(frozen=True)
class FoundPictures:
    tries: dict[_Wanted, list[_Followed | _InPlace]]
    spare: list[Placed]
    plain: dict[_Followed | _InPlace, Verdict]  # without any drift

    def sightings(self) -> Iterator[Sighting]:
        for tries in self.tries.values():
            if followed := [attempt for attempt in tries if isinstance(attempt, _Followed)]:
                yield max(followed, key=lambda one: self.plain[one].credit).sighting

    def verdicts(self, tolerance: Tolerance, drift: Drift) -> Iterator[Verdict]:
        for wanted, tries in self.tries.items():
            verdicts = (self.plain[one] if drift == Drift() else one.verdict(tolerance, drift) for one in tries)
            yield max(verdicts, key=lambda one: one.credit, default=Verdict.missing(wanted.thing))

    def junk(self, scene: Scene, target: Pixels) -> Iterator[Junk]:
        """As far as it changes the look. `target` is the target's whole picture."""
        for placed in self.spare:
            points = centres(placed.share > 0, corner(placed.window))
            some = points[thinned(len(points), _PROBES)]
            wrong = ramp(apart(at(scene.backdrop, some), at(target, some)), 3, 35)
            area = float((wrong * at(placed.share, some - corner(placed.window)) ** 0.5).mean()) * len(points)
            element = placed.layer.element
            assert isinstance(element, Image | Raster)
            sentence = (
                f"the picture {verdict.quoted(placed.asset)} is there once too often"
                if placed.asset
                else "a picture that is not one of the task's own was pasted in"
            )
            yield Junk(
                sentence,
                area / scene.grid.area,
                scene.grid.box(points, 0.5),
                placed.layer.index,
                element.type,
                element.asset,
            )
