"""An offset or a scale that most of a submission shares. It is one mistake, so it is charged once."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bridge.scoring.look import verdict
from bridge.scoring.look.grid import Points, ramp
from bridge.scoring.look.tolerance import Tolerance

_COST = 0.22  # of what the same error costs one thing alone
_MOST = 0.42, 0.65  # the shares of the design between which an error comes to count as shared
_TRIES = 16
_LEAST_SCALING = 0.015


@dataclass(frozen=True)
class Sighting:
    """Something that belongs at `point` and was found at `point + offset`."""

    point: complex
    offset: complex
    size: float | None  # the log of how much larger it is, where that is known
    weight: float


@dataclass(frozen=True)
class Drift:
    """Each thing is judged as it stands and with the drift taken out, and gets the better of the two."""

    shift: complex = 0
    scale: float = 1
    credit: float = 1
    sentence: str = ""
    share: float = 1  # how far it counts as shared

    def apply(self, points: Points) -> Points:
        return points * self.scale + self.shift

    def undo(self, points: Points) -> Points:
        return (points - self.shift) / self.scale


def drifts(sightings: Sequence[Sighting], total: float, tolerance: Tolerance) -> list[Drift]:
    """No drift, and the one that explains most, if any. `total` is the weight of the whole target, found or not."""
    if not sightings:
        return [Drift()]
    grid = tolerance.grid
    points, offsets = np.array([(one.point, one.offset) for one in sightings]).T
    sizes = np.array([math.nan if one.size is None else one.size for one in sightings])
    weights = np.array([one.weight for one in sightings]) / total
    moved = np.flatnonzero((tolerance.distance(offsets) > 0) | (abs(sizes) > _LEAST_SCALING))
    moved = moved[np.argsort(-weights[moved], kind="stable")[:_TRIES]]
    scaled = moved[abs(sizes[moved]) > _LEAST_SCALING]
    if not len(models := np.concatenate([moved, scaled])):
        return [Drift()]
    logs = np.concatenate([np.zeros(len(moved)), sizes[scaled]])[:, None]
    shifts = offsets[models, None] - np.expm1(logs) * points[models, None]
    expected = np.expm1(logs) * points + shifts
    typical = np.sqrt(np.square(abs(expected)) @ weights / weights.sum())[:, None] + abs(logs) * grid.side / 10
    unexplained = abs(offsets - expected) / np.maximum(typical, 1e-6)
    unexplained += np.nan_to_num(abs(sizes - logs) / np.maximum(abs(logs), 1e-6) * (logs != 0))
    support = (1 - ramp(unexplained, 0.25, 0.75)) @ weights
    best = int(support.argmax())
    if not (most := float(ramp(support[best], *_MOST))):
        return [Drift()]
    size = float(logs[best, 0])
    alone = float(np.average(tolerance.near(expected[best]), weights=weights) * tolerance.size(size))
    mean = complex(np.average(expected[best], weights=weights))
    errors = [verdict.resized(size)] if size else []
    if not size or abs(mean) > 0.01 * grid.side:
        errors.append(verdict.moved(mean, grid))
    credit, sentence = 1 - (1 - alone) * (1 - most * (1 - _COST)), "most things are " + " and ".join(errors)
    return [Drift(), Drift(complex(shifts[best, 0]), math.exp(size), credit, sentence, most)]
