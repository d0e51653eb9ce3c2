"""How far an error lowers a credit. Every curve is 1 for no error."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from bridge.scoring.look.grid import Floats, Grid, Points
from bridge.scoring.modes import BRIEF_STEP, Mode

# For each error: the size at which half of what it can cost is lost, and the credit that it always leaves.
PLACE = 0.11, 0.05  # of the canvas's side
SIZE = 0.43, 0.05  # natural log of the ratio
ANGLE = 25.0, 0.2  # degrees
COLOR = 33.0, 0.3


def falloff(error: ArrayLike, curve: tuple[float, float], free: float = 0) -> Floats:
    half, floor = curve
    return np.asarray(floor + (1 - floor) / (1 + (np.maximum(np.abs(error) - free, 0) / half) ** 1.7))


def unexplained(offset: complex, growth: complex) -> complex:
    """What is left of an offset, given that a thing which grew this much each way may have grown from any side."""
    across, down = (
        math.copysign(max(0, abs(a) - abs(b) / 2), a)
        for a, b in ((offset.real, growth.real), (offset.imag, growth.imag))
    )
    return complex(across, down)


def spoiled(share: ArrayLike) -> Floats:
    """What is lost of a thing when this share of it is wrong. A small blot spoils more than its area."""
    wrong = np.clip(share, 0, 1)
    return np.asarray(wrong * np.sqrt(1.08 / (wrong + 0.08)))


@dataclass(frozen=True)
class Tolerance:
    grid: Grid
    mode: Mode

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
        return np.asarray(beyond / self.grid.side)

    def near(self, offsets: Points) -> Floats:
        return falloff(self.distance(offsets), PLACE)

    def size(self, log_ratios: ArrayLike) -> Floats:
        return falloff(log_ratios, SIZE, 0.06 if self.described else 0.01)

    def angle(self, degrees: ArrayLike) -> Floats:
        return falloff(degrees, ANGLE, 0.6 if self.described else 0.25)

    def color(self, differences: ArrayLike) -> Floats:
        return falloff(differences, COLOR, 1.5)
