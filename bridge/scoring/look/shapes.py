"""Judges the target's shapes by their visible borders and the colour within them."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree

from bridge.design.assets import Pixels
from bridge.scoring.look import verdict
from bridge.scoring.look.drift import Drift, Sighting
from bridge.scoring.look.edges import REACH, Edges, find_edges, straight, tree_keys
from bridge.scoring.look.grid import Floats, Indices, Points, apart, at, between, lab, length, ramp
from bridge.scoring.look.target_shapes import TargetShapes, WantedShape
from bridge.scoring.look.tolerance import Tolerance, falloff
from bridge.scoring.look.verdict import Phrase, Verdict

_ROUNDS = 3
_FURTHEST = 0.3  # of the canvas's side
_AT_HOME = 0.03  # of the canvas's side
_OUTLINE = 0.16, 0.15  # of the shape's own size
_LEAST_CREDIT = 0.03


@dataclass(frozen=True)
class _Pairing:
    """For each probe, the submission's nearest like border."""

    drift: Drift
    found: Edges
    presence: Floats
    outwards: Floats  # how far it lies off, once its shape is moved back
    offsets: Points  # of each shape


class FoundShapes:
    def __init__(self, target: TargetShapes, paint: Pixels, tolerance: Tolerance) -> None:
        self._target, self._paint, self._tolerance, self._grid = target, paint, tolerance, tolerance.grid
        self.edges = find_edges(paint)
        self._painted = self.edges[self.edges.inside_share > 0.05]
        self._pairings: dict[Drift, _Pairing] = {}
        if len(self._painted) and target.wanted:
            self._tree = cKDTree(tree_keys(self._painted, self._grid.side, with_color=True), balanced_tree=False)
            self._pairings[Drift()] = self._paired(Drift())

    def _paired(self, drift: Drift) -> _Pairing:
        """Moves each shape towards the borders that it found, and looks again."""
        probes, owners, side = self._target.probes, self._target.owners, self._grid.side
        start, offsets = drift.apply(probes.points), np.zeros(len(self._target.wanted), complex)
        nearest, searched = np.zeros(len(probes), np.intp), np.arange(len(probes))
        at_home = np.full(len(self._painted), np.nan)  # many probes find the same border
        for _ in range(_ROUNDS):
            keys = tree_keys(probes[searched], side, (start + offsets[owners])[searched], with_color=True)
            nearest[searched] = self._tree.query(keys, distance_upper_bound=_FURTHEST * side)[1]
            found = self._painted[places := nearest % len(self._painted)]
            if (new := np.unique(places[np.isnan(at_home[places])])).size:
                at_home[new] = self._from_home(self._painted[new], drift)
            presence = (nearest < len(self._painted)) * self._presence(found, found.points - start, at_home[places])
            step = (found.points - start - offsets[owners]) / probes.normals
            moves = _best_moves(probes.normals, step.real, presence, owners)
            offsets += moves
            if not (searched := np.flatnonzero(abs(moves[owners]) > 1.5)).size:
                break
        # Points are a pixel apart, so that much along the border is no misfit.
        step -= moves[owners] / probes.normals
        outwards = np.copysign(np.hypot(step.real, np.maximum(abs(step.imag) - 1.5, 0)), step.real)
        # Where borders meet, a hair's breadth decides which is found. Equal pixels settle it.
        if (equal := (abs(offsets[owners]) < 1) & (drift == Drift())).any():
            ours, theirs = self._target.paint_across, between(self._paint, self._target.across).reshape(3, -1, 4)
            equal &= abs(ours - theirs).mean(axis=0).max(axis=-1) < 0.15 * np.ptp(ours, axis=0).max(axis=-1)
        return _Pairing(drift, found.unless(equal, probes), np.maximum(presence, equal), outwards * ~equal, offsets)

    def _from_home(self, found: Edges, drift: Drift) -> Floats:
        """How far each border is from a like one of the target; infinite where that no longer matters."""
        side = self._grid.side
        keys = tree_keys(found, side, drift.undo(found.points))
        return np.asarray(self._target.tree.query(keys, distance_upper_bound=2 + _AT_HOME * side)[0])

    def _presence(self, found: Edges, offsets: Points, at_home: Floats) -> Floats:
        """How far each border that was found can stand for its probe."""
        target, probes, side = self._target, self._target.probes, self._grid.side
        away = self._tolerance.distance(offsets)
        deep = straight(between(self._paint, found.further_in))
        unlike = np.minimum(length(lab(found.inside) - target.inside_lab), length(lab(deep) - target.deep_lab))
        return np.asarray(
            # One that is at home elsewhere in the target cannot stand in for this one, unless it is right here.
            np.maximum(
                ramp(at_home, 1, 1 + np.minimum(0.5 * away * side, _AT_HOME * side) + 1e-6), 1 - ramp(away, 0.008, 0.03)
            )
            * ramp((found.normals / probes.normals).real, 0.3, 0.8)
            * ramp(found.contrast / np.minimum(probes.contrast, 25), 0.12, 0.55)
            * ramp(found.inside_share / probes.inside_share, 0.2, 0.7)
            # A picture has the same border whatever lies beside it, so there only the colour tells.
            * (1 - (1 - found.outside_share) * ramp(unlike, 25, 60))
        )

    def sightings(self) -> Iterator[Sighting]:
        if pairing := self._pairings.get(Drift()):
            for wanted, offset in zip(self._target.wanted, pairing.offsets.tolist(), strict=True):
                middle, found = self._target.probes.points[wanted.probes].mean(), pairing.presence[wanted.probes].mean()
                yield Sighting(complex(middle), offset, None, wanted.thing.say * float(found))

    def verdicts(self, tolerance: Tolerance, drift: Drift) -> Iterator[Verdict]:
        if self._pairings and drift not in self._pairings:
            self._pairings[drift] = self._paired(drift)
        for place, wanted in enumerate(self._target.wanted):
            pairing = self._pairings.get(drift)
            if pairing and self._may_count(wanted, pairing):
                judged = self._judged(wanted, pairing, complex(pairing.offsets[place]), tolerance)
                yield judged if judged.credit >= _LEAST_CREDIT else Verdict.missing(wanted.thing)
            else:
                yield Verdict.missing(wanted.thing)

    def _may_count(self, wanted: WantedShape, pairing: _Pairing) -> bool:
        """A credit is at most the mean presence, but for rounding."""
        weights = self._target.weights[wanted.probes]
        return bool(pairing.presence[wanted.probes] @ weights >= 0.99 * _LEAST_CREDIT * weights.sum())

    def explained(self, points: Points) -> Floats:
        """How far borders at these points stand for a shape of the target, and so have been charged already."""
        if not (pairing := self._pairings.get(Drift())):
            return np.zeros(len(points))
        owners = self._target.owners
        whole = ramp(np.bincount(owners, pairing.presence) / np.bincount(owners), 0.3, 0.7)[owners] * pairing.presence
        if not (kept := whole > 0).any():
            return np.zeros(len(points))
        distances, nearest = cKDTree(pairing.found.points[kept, None].view(float)).query(points[:, None].view(float))
        return np.asarray(whole[kept][nearest] * (1 - ramp(distances, 4, 8)))

    def _judged(self, wanted: WantedShape, pairing: _Pairing, offset: complex, tolerance: Tolerance) -> Verdict:
        span, probes = wanted.probes, self._target.probes
        normals, presence, outwards = probes.normals[span], pairing.presence[span], pairing.outwards[span]
        free = 0.4 + tolerance.grid.scale * 0.75 + 0.05 * wanted.size * tolerance.described
        misfit = np.maximum(abs(outwards) - free, 0) / (wanted.size + 0.02 * self._grid.side)
        facing = ramp((pairing.found.normals[span] / normals).real, 0.2, 0.92)
        wanted_rgb, rgb = probes.inside[span], pairing.found.inside[span]
        # A border's colour is read so close to it that it has some of the colour beyond, and more so if it is soft.
        depths = pairing.found.points[span] - REACH * np.array([[0.6], [1], [1.4]]) * pairing.found.normals[span]
        near, wanted_lab = lab(straight(between(self._paint, depths.ravel())).reshape(3, -1, 3)), lab(wanted_rgb)
        errors = length(near - wanted_lab).min(axis=0)
        if wanted.plain:
            errors = np.minimum(errors, length(near - lab(self._target.deep_colors[span])).min(axis=0))
        errors = np.minimum(errors, length(wanted_lab - lab(rgb)))
        hue = tolerance.color(np.maximum(errors - 0.15 * probes.contrast[span], 0))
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
            errors = apart(wanted_rgb, rgb)
            if errors[typical := np.argsort(errors)[len(errors) * 2 // 3]] < 2:
                return "{} is partly covered, or has another colour in places"
            return "{} " + verdict.recolored(rgb[typical], wanted_rgb[typical])

        phrases: dict[str, Phrase] = {
            "presence": "{} is partly missing, covered or out of place",
            "position": lambda: "{} is " + verdict.moved(offset, self._grid),
            "outline": outline,
            "color": recolored,
        }
        return Verdict.of(wanted.thing, self._target.weights[span], terms, phrases, None)


def _best_moves(normals: Points, outwards: Floats, weights: Floats, owners: Indices) -> Points:
    """For each shape, the one move that best explains how far its borders lie off, by least squares."""
    x, y = normals.real, normals.imag
    total, xx, xy, yy, across, down = (
        np.asarray(np.bincount(owners, weights * term), float)
        for term in (1, x * x, x * y, y * y, x * outwards, y * outwards)
    )
    damping = 0.01 * total + 1e-6  # a straight band says nothing of its place along itself
    xx, yy = xx + damping, yy + damping
    return np.asarray((yy * across - xy * down + 1j * (xx * down - xy * across)) / (xx * yy - xy * xy))
