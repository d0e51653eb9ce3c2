"""The numbers that turn errors into credit, for each version and mode of the reward."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from bridge.design import color
from bridge.scoring.elementwise.pose import Pose
from bridge.scoring.modes import BRIEF_STEP, Mode

_WEIGHTS = {
    "reference": {"structure": 0.60, "visual": 0.30, "order": 0.05, "background": 0.05},
    "description": {"structure": 0.60, "coverage": 0.15, "visual": 0.15, "order": 0.05, "background": 0.05},
}

# The errors that halve a term: position (of the diagonal), size (natural log of the ratio) and angle (degrees).
_VERSION_1 = (0.04, 0.3, 15)
_TIGHT = {"reference": (0.025, 0.15, 8), "description": (0.04, 0.3, 15)}
_REACH = 0.15 * math.sqrt(math.log(2))  # the loose kernel is exp(-(distance / 0.15)^2)
_LOOSE = {"reference": (_REACH, 0.35, 25), "description": (_REACH, 0.45, 35)}
COLOR_HALF = 15  # CIE76 delta E

_OPEN_GATE = {"reference": 0.3, "description": 0.5}
_ROUNDING = 0.5  # pixels: GIMP keeps whole ones
_SIZE_SLACK = {"reference": 0.01, "description": 0.07}
_SIZE_FLOOR = 0.01  # of the diagonal; added to both sizes, so that a hairline's thickness is not judged as a ratio
_UNSTYLED = 0.25  # what is left of a well placed element with nothing right in its style
_OTHER_FONT = 0.4
_TYPOGRAPHY = {"font": 4, "color": 4, "font_size": 4, "emphasis": 3, "opacity": 2, "lines": 2, "spacing": 1}


def slope(error: float, half: float) -> float:
    """1 for no error and one half at `half`, with a long tail."""
    return 1 / (1 + error * error / half**2)


def bell(error: float, half: float) -> float:
    """The same, with no tail."""
    return math.exp2(-error * error / half**2)


def ramp(value: float, low: float, high: float) -> float:
    return min(1.0, max(0.0, (value - low) / (high - low)))


@lru_cache(maxsize=4096)
def delta_e(first: str, second: str) -> float:
    return float(np.linalg.norm(np.subtract(*color.to_lab([color.to_rgba(c)[:3] for c in (first, second)]))))


@dataclass(frozen=True)
class Rubric:
    version: int
    mode: Mode
    canvas: tuple[float, float]

    @cached_property
    def diagonal(self) -> float:
        return math.hypot(*self.canvas)

    @property
    def weights(self) -> Mapping[str, float]:
        return _WEIGHTS[self.mode]

    def gate(self, structure: float) -> float:
        """How far the other terms count."""
        return 1 if self.version == 1 else min(1, structure / _OPEN_GATE[self.mode])

    def importance(self, element_type: str) -> float:
        return 3 if element_type == "text" and self.version > 1 else 1

    def closeness(self, error: float, half: float) -> float:
        """For content and style."""
        return slope(error, half) if self.version == 1 else bell(error, half)

    def color(self, first: str, second: str) -> float:
        return self.closeness(delta_e(first, second), COLOR_HALF)

    def geometry(self, target: Pose, submitted: Pose, turn: float) -> dict[str, float]:
        """`geometry` is what counts; the other terms explain it."""
        errors = (self._distance(target, submitted), self._stretch(target, submitted), turn)
        if self.version == 1:
            terms = list(map(slope, errors, _VERSION_1))
            overall = math.prod(terms)
        else:
            tight = list(map(bell, errors, _TIGHT[self.mode]))
            halves = _LOOSE[self.mode]
            loose = [bell(errors[0], halves[0]), *map(slope, errors[1:], halves[1:])]
            # Nothing from a right angle on, where a long element starts to turn back onto the canvas.
            loose[2] *= max(0, 1 - (turn / 90) ** 2)
            terms = [(a + b) / 2 for a, b in zip(tight, loose, strict=True)]
            overall = (math.prod(tight) + math.prod(loose)) / 2 * math.sqrt(terms[0])
        return dict(zip(("geometry", "position", "size", "angle"), (overall, *terms), strict=True))

    def _distance(self, target: Pose, submitted: Pose) -> float:
        step = BRIEF_STEP / 2 if self.mode == "description" else 0
        offsets = zip((target.x - submitted.x, target.y - submitted.y), self.canvas, strict=True)
        return math.hypot(*(max(0, abs(d) - _ROUNDING - step * side) for d, side in offsets)) / self.diagonal

    def _stretch(self, target: Pose, submitted: Pose) -> float:
        sides = ((target.width, submitted.width), (target.height, submitted.height))
        floor = _SIZE_FLOOR * self.diagonal
        ratios = (math.log1p(max(0, abs(a - b) - _ROUNDING) / (min(a, b) + floor)) for a, b in sides)
        return max(0, math.hypot(*ratios) - _SIZE_SLACK[self.mode])

    def typography(self, terms: Mapping[str, float]) -> float:
        apart = () if self.version == 1 else ("font", "color")
        weights = {name: weight for name, weight in _TYPOGRAPHY.items() if name not in apart}
        rest = sum(terms[name] * weight for name, weight in weights.items()) / sum(weights.values())
        return rest * terms["color"] * (_OTHER_FONT + (1 - _OTHER_FONT) * terms["font"]) if apart else rest

    def credit(self, content: float, geometry: float, style: float) -> float:
        if self.version == 1:
            return content * (0.6 * geometry + 0.4 * style)
        return content * geometry * (_UNSTYLED + (1 - _UNSTYLED) * style)
