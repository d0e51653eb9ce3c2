"""Judges the paint that has no border of its own: the page's colour, and whatever fills the page."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from bridge.design.assets import Pixels
from bridge.scoring.look import verdict
from bridge.scoring.look.drift import Drift
from bridge.scoring.look.edges import straight
from bridge.scoring.look.grid import Mask, at, centres, lab, length, thinned
from bridge.scoring.look.tolerance import Tolerance, falloff

_PROBES = 5000
_COLOR = 22.0, 0.0
_SAME_COLOR = 1.0


@dataclass(frozen=True)
class Fit:
    wrong: float  # the share of the background
    sentence: str


class Background:
    def __init__(self, paint: Pixels, picture: Pixels, shapes: Mask, tolerance: Tolerance) -> None:
        share = np.where(shapes, 0, paint[..., 3])
        self.area = float(share.mean()) / 255
        """A share of the canvas."""
        across, down = (2 * round(slack + 0.5) + 1 for slack in tolerance.slack)
        share = ndimage.minimum_filter(share, (down, across))  # what is just beside it may reach in that far
        points = centres(share > 0)
        self._points = points[thinned(len(points), _PROBES)]
        self._share, self._rgb = at(share, self._points).astype("f"), straight(at(paint, self._points).astype("f"))
        self._colors = lab(self._rgb), lab(at(picture, self._points))  # paint may copy its text at no cost

    def fit(self, paint: Pixels, drifts: Sequence[Drift]) -> Fit:
        plain, *others = (self._fit(paint, drift) for drift in drifts)
        if others and others[0].wrong < plain.wrong:
            return Fit(plain.wrong + drifts[1].share * (others[0].wrong - plain.wrong), others[0].sentence)
        return plain

    def _fit(self, paint: Pixels, drift: Drift) -> Fit:
        if not self._points.size:
            return Fit(0, "")
        found = at(paint, drift.apply(self._points)).astype("f")
        rgb, shown = straight(found), np.minimum(1, (found[:, 3] + 4) / self._share)
        colors = lab(rgb)
        right = falloff(np.minimum(*(length(colors - wanted) for wanted in self._colors)), _COLOR, _SAME_COLOR)
        wrong = float(np.average(1 - right * shown, weights=self._share))
        if (recolored := (right < 1) & (shown > 0.5)).mean() > 0.5:
            typical = np.flatnonzero(recolored)[np.argsort(right[recolored])[recolored.sum() // 2]]
            return Fit(wrong, "the background " + verdict.recolored(rgb[typical], self._rgb[typical]))
        spoilt = float((right * shown < 0.9).mean())
        return Fit(wrong, f"{max(0.01, spoilt):.0%} of the background is covered or has another colour")
