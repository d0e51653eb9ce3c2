"""A submission whose canvas has another size than its target's."""

from __future__ import annotations

import math

from bridge.design import Design

_SAME_ASPECT = 0.005


def on_target_canvas(submission: Design, target: Design) -> tuple[Design, float, float]:
    """The design to judge, its zoom, and how well its canvas fits.

    A canvas of the target's aspect ratio is zoomed. Any other is cut or extended at its right and bottom, and fits only
    as far as the two overlap.
    """
    width, height = target.width, target.height
    resized = submission.but(width=width, height=height)
    if max(abs(width - submission.width), abs(height - submission.height)) < 1:
        return resized, 1, 1
    across, down = width / submission.width, height / submission.height
    if abs(across / down - 1) <= _SAME_ASPECT and max(across, down) < 1e6:
        return submission, math.sqrt(across * down), 1
    shared = min(width, submission.width) * min(height, submission.height)
    return resized, 1, shared / (width * height + submission.width * submission.height - shared)
