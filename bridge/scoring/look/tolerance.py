"""How far an error lowers a credit. Every curve is 1 for no error."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from bridge.scoring.look.grid import Floats, Grid, Points, ramp
from bridge.scoring.modes import BRIEF_STEP, Mode

# For each error: the size at which half of what it can cost is lost, and the credit that it always leaves.
PLACE = 0.07, 0.15  # of the canvas's side
SIZE = 0.3, 0.1  # natural log of the ratio
ANGLE = 14.0, 0.2  # degrees
COLOR = 30.0, 0.3

_SHARED_COST = 0.45  # of what the same offset costs one thing alone
_MOST = 0.35, 0.6  # the shares of the design between which an offset comes to count as shared


def falloff(error: ArrayLike, curve: tuple[float, float], free: float = 0) -> Floats:
    half, floor = curve
    return np.asarray(floor + (1 - floor) / (1 + (np.maximum(np.abs(error) - free, 0) / half) ** 1.5))


def spoiled(share: ArrayLike) -> Floats:
    """What is lost of a thing when this share of it is wrong. A small blot spoils more than its area."""
    wrong = np.clip(share, 0, 1)
    return np.asarray(wrong * np.sqrt(1.08 / (wrong + 0.08)))


@dataclass(frozen=True)
class Tolerance:
    grid: Grid
    mode: Mode
    shared: complex = 0  # the offset that most of the submission has
    shared_credit: float = 1  # what is left to a thing that has only that offset

    @property
    def described(self) -> bool:
        return self.mode == "description"

    @property
    def slack(self) -> tuple[float, float]:
        """What is free across and down: rounding to pixels, and a brief's rounding of places."""
        grid, step = self.grid, BRIEF_STEP / 2 * self.described
        rounding = max(0.75 * grid.scale, 0.001 * grid.side)
        return rounding + step * grid.width, rounding + step * grid.height

    def distance(self, offsets: Points) -> Floats:
        """Beyond the slack, as a share of the canvas's side."""
        across, down = self.slack
        beyond = np.hypot(np.maximum(abs(offsets.real) - across, 0), np.maximum(abs(offsets.imag) - down, 0))
        return np.asarray(beyond / self.grid.side / (1.3 if self.described else 1))

    def near(self, offsets: Points) -> Floats:
        return falloff(self.distance(offsets), PLACE)

    def place(self, offsets: Points) -> dict[str, Floats]:
        """Each thing is judged from where it should be or from where the shared offset puts it, as suits it."""
        alone, along = self.near(offsets), self.near(offsets - self.shared)
        joins = along * self.shared_credit > alone
        return {"position": np.where(joins, along, alone), "offset": np.where(joins, self.shared_credit, 1)}

    def size(self, log_ratios: ArrayLike) -> Floats:
        return falloff(log_ratios, SIZE, 0.06 if self.described else 0.01)

    def angle(self, degrees: ArrayLike) -> Floats:
        return falloff(degrees, ANGLE, 0.6 if self.described else 0.25)

    def color(self, differences: ArrayLike) -> Floats:
        return falloff(differences, COLOR, 1.5)

    def sharing(self, offsets: Points, weights: Floats) -> Tolerance:
        """With the offset that explains most. `weights` are shares of the whole target, not of what was found."""
        moved = np.flatnonzero(self.distance(offsets) > 0)
        if not moved.size:
            return self
        tries = offsets[moved[np.argsort(-weights[moved], kind="stable")[:24]]]
        left = abs(offsets - tries[:, None]) / abs(tries[:, None])
        support = (1 - ramp(left, 0.25, 0.75)) @ weights
        best = int(support.argmax())
        if not (most := float(ramp(support[best], *_MOST))):
            return self
        cost = (1 - float(self.near(tries)[best])) * (1 - most * (1 - _SHARED_COST))
        return replace(self, shared=complex(tries[best]), shared_credit=1 - cost)
