"""Judges the target's shapes by their visible borders and the colour within them."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.spatial import cKDTree

from bridge.design import Image, Raster, Shape, color
from bridge.design.assets import Pixels
from bridge.scoring.look import verdict
from bridge.scoring.look.drift import Drift, Sighting
from bridge.scoring.look.edges import REACH, Edges, find_edges, softened, straight, tree_keys
from bridge.scoring.look.grid import Floats, Mask, Points, apart, at, centres, corner, ramp, thinned
from bridge.scoring.look.scene import Layer, Scene
from bridge.scoring.look.tolerance import Tolerance, falloff
from bridge.scoring.look.verdict import Phrase, Thing, Verdict

WEIGHT = 0.85
_SEEN = 2.5, 15  # the contrast of a border: not asked for, and asked for in full
_PROBES, _LEAST_PROBES = 1200, 16  # along all borders, and along one shape's
_CORE_PROBES = 200
_CORE_DEPTH = 0.012  # of the canvas's side
_HALO = 0.006  # of the canvas's side: a line is noticed as if it were this much thicker
_FURTHEST = 0.3  # of the canvas's side
_OUTLINE = 0.16, 0.15  # of the shape's own size
_LEAST_CREDIT = 0.03
_NOUNS = {"rect": "rectangle", "ellipse": "ellipse", "line": "line", "path": "shape"}


@dataclass(frozen=True, eq=False)
class _Wanted:
    thing: Thing
    probes: slice  # of all the target's
    size: float  # on the grid
    core: Points  # well inside it
    core_share: float


def _claims(edges: Edges, shares: Mapping[Layer, Pixels]) -> dict[Layer, Mask]:
    """Gives each border to the topmost layer that ends there, or else to the one within which it runs."""
    free, tree = np.ones(len(edges), bool), cKDTree(edges.points[:, None].view(float))
    claims, inner = {}, {}
    for layer, share in shares.items():
        height, width = share.shape
        middle = corner(layer.window) + complex(width, height) / 2
        near = np.array(
            tree.query_ball_point((middle.real, middle.imag), max(width, height) / 2 + 1, p=np.inf), np.intp
        )
        near = near[free[near]]
        # The window's own rim is repeated where it is the canvas's, which is no border.
        plane, points = softened(share) / (16 * int(share.max())), edges.points[near] - corner(layer.window)
        within, beyond = (at(plane, points + step * REACH * edges.normals[near]) for step in (-1, 1))
        reached = (abs(points.real - width / 2) <= width / 2) & (abs(points.imag - height / 2) <= height / 2)
        ends = reached & (abs(within - beyond) > 0.2)
        free[near[ends]] = False
        if layer.kind == "paint":
            claims[layer], inner[layer] = (
                near[ends & (within > beyond)],
                near[reached & (np.minimum(within, beyond) > 0.3)],
            )
    for layer, near in inner.items():
        if not isinstance(layer.element, Shape) or layer.element.stroke or not isinstance(layer.element.fill, str):
            claims[layer] = np.concatenate([claims[layer], near[free[near]]])
            free[near] = False
    return claims


def _described(layer: Layer, scene: Scene, types: Mapping[int, str], rgb: Floats) -> tuple[str, str]:
    """The label and the noun."""
    element = layer.element
    if isinstance(element, Image | Raster):
        return element.asset, f"the picture {verdict.quoted(element.asset)}"
    assert isinstance(element, Shape)
    noun = "line of a text" if types[layer.index] == "text" else _NOUNS[element.shape]
    paint = element.fill or (element.stroke and element.stroke.color)
    return element.shape, f"the {paint if isinstance(paint, str) else color.to_hex(*rgb / 255)} {noun}"


class TargetShapes:
    def __init__(
        self, scene: Scene, shares: Mapping[Layer, Pixels], prominence: Mapping[Layer, Floats], types: Mapping[int, str]
    ) -> None:
        grid = self._grid = scene.grid
        self.paint = scene.paint()
        edges = find_edges(self.paint)
        self.tree = cKDTree(tree_keys(edges, grid.side))
        """Of every border, whoever owns it."""
        self.covered = np.zeros((grid.height, grid.width), bool)
        """Where a shape shows that is judged here. The rest of the paint is background."""
        strength = edges.lengths * ramp(edges.contrast, *_SEEN) * (edges.inside_share > 0.1)
        owned, areas, hues = {}, {}, defaultdict[object, float](float)
        for layer, claimed in _claims(edges, shares).items():
            claimed = claimed[strength[claimed] > 0]
            area, border = float(prominence[layer].sum(dtype=float)), float(strength[claimed].sum())
            if border > 0.5 * math.sqrt(area):
                owned[layer] = claimed
                areas[layer] = min(area, grid.area - area + 0.02 * grid.area) + _HALO * grid.side * border / 2
                hues[_hue(layer)] += areas[layer]
        total = sum(map(len, owned.values()))
        self.wanted, probes, start = list[_Wanted](), [np.zeros(0, np.intp)], 0
        for layer, claimed in reversed(owned.items()):
            probes.append(claimed[thinned(len(claimed), max(_LEAST_PROBES, _PROBES * len(claimed) // total))])
            label, name = _described(layer, scene, types, np.median(edges.inside[claimed], axis=0))
            share = shares[layer]
            shown = share > share.max() / 2
            self.covered[layer.window] |= share > 10
            box = grid.box(centres(shown, corner(layer.window)), 0.5)
            # Shapes of one colour weigh together as one of their whole area, so twenty dots are not twenty things.
            weight = WEIGHT * verdict.weight_of(hues[_hue(layer)] / grid.area) * areas[layer] / hues[_hue(layer)]
            thing = Thing(layer.index, types[layer.index], label, f"{name} at {box[0]:.0f}, {box[1]:.0f}", box, weight)
            core = centres(ndimage.minimum_filter(shown, 2 * round(_CORE_DEPTH * grid.side) + 1), corner(layer.window))
            span, start = slice(start, start + len(probes[-1])), start + len(probes[-1])
            count = int(shown.sum())
            self.wanted.append(
                _Wanted(thing, span, math.sqrt(count), core[thinned(len(core), _CORE_PROBES)], len(core) / count)
            )
        self.probes = edges[np.concatenate(probes)]
        self.weights = strength[np.concatenate(probes)]

    def find_in(self, paint: Pixels, tolerance: Tolerance) -> FoundShapes:
        return FoundShapes(self, paint, tolerance)


def _hue(layer: Layer) -> object:
    element = layer.element
    if isinstance(element, Image | Raster):
        return element.asset
    return (element.fill, element.stroke and element.stroke.color) if isinstance(element, Shape) else None


@dataclass(frozen=True)
class _Pairing:
    """For each probe, the submission's nearest like border."""

    drift: Drift
    found: Edges
    offsets: Points
    presence: Floats


class FoundShapes:
    def __init__(self, target: TargetShapes, paint: Pixels, tolerance: Tolerance) -> None:
        self._target, self._paint, self._grid = target, paint, tolerance.grid
        self.edges = find_edges(paint)
        self._painted = self.edges[self.edges.inside_share > 0.05]
        self._pairing = None
        if len(self._painted) and target.wanted:
            self._tree = cKDTree(tree_keys(self._painted, self._grid.side, with_color=True), balanced_tree=False)
            self._pairing = self._paired(Drift(), tolerance)

    def _paired(self, drift: Drift, tolerance: Tolerance) -> _Pairing:
        probes, side = self._target.probes, self._grid.side
        distances, nearest = self._tree.query(
            tree_keys(probes, side, drift.apply(probes.points), True), distance_upper_bound=_FURTHEST * side
        )
        found = self._painted[nearest % len(self._painted)]
        # Points are a pixel apart, so that much along the border is no offset.
        step = (found.points - drift.apply(probes.points)) / probes.normals
        offsets = (step.real + 1j * np.sign(step.imag) * np.maximum(abs(step.imag) - 1, 0)) * probes.normals
        # A border that is at home elsewhere in the target cannot stand in for this one.
        at_home, _ = self._target.tree.query(tree_keys(found, side, drift.undo(found.points)))
        away = tolerance.distance(offsets) * side
        own = np.maximum(ramp((at_home + 1) / (away + 1), 0.2, 0.6), 1 - ramp(away / side, 0.005, 0.03))
        presence = (
            np.isfinite(distances)
            * own
            * ramp((found.normals / probes.normals).real, 0.3, 0.8)
            * ramp(found.contrast / np.minimum(probes.contrast, 25), 0.12, 0.55)
            * ramp(found.inside_share / probes.inside_share, 0.2, 0.7)
        )
        # A picture has the same border whatever lies beside it, so there only the colour tells that the shape is there.
        presence *= 1 - (1 - found.outside_share) * ramp(apart(found.inside, probes.inside), 25, 60)
        return _Pairing(drift, found, offsets, presence)

    def _offset(self, wanted: _Wanted, pairing: _Pairing) -> complex:
        """The one move that best explains how far its borders lie off."""
        normals, weights = self._target.probes.normals[wanted.probes], pairing.presence[wanted.probes]
        rows, outwards = normals[:, None].view(float), (pairing.offsets[wanted.probes] / normals).real
        spread = (rows.T * weights) @ rows + (1e-3 * weights.sum() + 1e-9) * np.eye(2)
        return complex(*np.linalg.solve(spread, (rows.T * weights) @ outwards))

    def sightings(self) -> Iterator[Sighting]:
        if pairing := self._pairing:
            for wanted in self._target.wanted:
                middle, found = self._target.probes.points[wanted.probes].mean(), pairing.presence[wanted.probes].mean()
                yield Sighting(complex(middle), self._offset(wanted, pairing), None, wanted.thing.say * float(found))

    def verdicts(self, tolerance: Tolerance, drift: Drift) -> Iterator[Verdict]:
        pairing = self._pairing and (self._pairing if drift == Drift() else self._paired(drift, tolerance))
        for wanted in self._target.wanted:
            judged = pairing and self._judged(wanted, pairing, tolerance)
            yield judged if judged and judged.credit >= _LEAST_CREDIT else Verdict.missing(wanted.thing)

    def _judged(self, wanted: _Wanted, pairing: _Pairing, tolerance: Tolerance) -> Verdict:
        span, probes = wanted.probes, self._target.probes
        normals, presence, offset = probes.normals[span], pairing.presence[span], self._offset(wanted, pairing)
        # What is left once the shape is moved back, beyond the slack, against the shape's own size.
        outwards = ((pairing.offsets[span] - offset) / normals).real
        free = 0.4 + tolerance.grid.scale * 0.75 + 0.05 * wanted.size * tolerance.described
        misfit = np.maximum(abs(outwards) - free, 0) / (wanted.size + 0.02 * self._grid.side)
        facing = ramp((pairing.found.normals[span] / normals).real, 0.2, 0.92)
        wanted_rgb, rgb = probes.inside[span], pairing.found.inside[span]
        # A border's colour is read so close to it that it has some of the colour beyond.
        hue = tolerance.color(np.maximum(apart(wanted_rgb, rgb) - 0.15 * probes.contrast[span], 0))
        if len(wanted.core):
            ours, theirs = (
                at(self._target.paint, wanted.core),
                at(self._paint, pairing.drift.apply(wanted.core) + offset),
            )
            wanted_rgb, rgb = straight(ours), straight(theirs)
            within = tolerance.color(apart(wanted_rgb, rgb)) * ramp(theirs[:, 3] / ours[:, 3].clip(1), 0, 0.9)
            hue = hue + (float(within.mean()) - hue) * min(0.8, 2 * wanted.core_share)
        terms = {
            "presence": presence,
            "position": tolerance.near(np.array([offset])) * np.ones(len(presence)),
            "outline": falloff(misfit, _OUTLINE) * facing,
            "color": hue,
        }

        def outline() -> str:
            growth = float(np.average(outwards, weights=presence + 1e-9))
            even = abs(growth) > 0.7 * np.average(abs(outwards), weights=presence + 1e-9)
            ratio = math.log(max(0.05, 1 + 2 * growth / wanted.size))
            return "{} is " + verdict.resized(ratio) if even else "{} has another outline"

        def recolored() -> str:
            order = np.argsort(apart(wanted_rgb, rgb))
            return "{} " + verdict.recolored(rgb[typical := order[len(order) * 9 // 10]], wanted_rgb[typical])

        phrases: dict[str, Phrase] = {
            "presence": "{} is partly missing, covered or out of place",
            "position": lambda: "{} is " + verdict.moved(offset, self._grid),
            "outline": outline,
            "color": recolored,
        }
        return Verdict.of(wanted.thing, self._target.weights[span], terms, phrases, None)
