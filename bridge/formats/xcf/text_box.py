"""Gives a text layer room to be edited. GIMP cuts text off at a fixed box, and without one grows it to the right."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from fontTools.misc.transform import Transform

from bridge.design import Text, layout, paths
from bridge.formats.xcf.typeset import Typeset

_GROWTH = 2  # how many times its own width or height a text has room for
_OVERHANG = 1.0  # pixels of a letter that may reach past the box


def with_room(
    text: Text, typeset: Typeset, transform: Transform, below: Sequence[paths.Bounds]
) -> tuple[Typeset, Transform]:
    """The same letters in the same places, for an upright text.

    A click with the text tool picks the topmost box, so the room ends at the letters of the texts `below` this one.
    """
    settings, anchor, (width, height) = typeset.settings, layout.ANCHORS[text.align], typeset.size
    if not (wraps := settings.box is not None):
        # GIMP aligns right-to-left lines with each other by one side, and all of them with the box by the other.
        settings = replace(settings, align=text.align) if len(typeset.lines) == 1 else settings
        if anchor == 0 or settings.align != text.align:
            return typeset, transform
    others = [(x - transform.dx, y - transform.dy, w, h) for x, y, w, h in below]
    more = 0 if wraps else _more_width(max(text.width, _GROWTH * width) - width, anchor, typeset.size, others)
    deepest = _GROWTH * height + wraps * (typeset.lines[-1].above + typeset.lines[-1].below)
    left, right = -more * anchor, width + more * (1 - anchor)
    tops = [y for x, y, w, _ in others if x < right and x + w > left and y > typeset.ink[1] + typeset.ink[3]]
    box_height = max(height, math.floor(min([deepest, *tops])))
    tried = []
    for box_width in (width,) if wraps else (width + more + 2, width + more + 3):
        boxed = Typeset(replace(settings, box=(box_width, box_height)), typeset.fonts)
        same_lines = [line.start for line in boxed.lines] == [line.start for line in typeset.lines]
        if same_lines and boxed.ink[0] + boxed.ink[2] <= box_width + _OVERHANG:
            shifts = np.array([new.x - old.x for old, new in zip(typeset.lines, boxed.lines, strict=True)])
            shift = round(float(shifts.mean()))  # a layer lies on whole pixels
            tried.append((float(np.abs(shifts - shift).max()), shift, boxed))
    if not tried:
        return typeset, transform
    _, shift, boxed = min(tried, key=lambda attempt: attempt[0])
    return boxed, transform.translate(-shift, 0)


def _more_width(wanted: float, anchor: float, size: tuple[int, int], others: Sequence[paths.Bounds]) -> int:
    """As much of `wanted` as keeps the box off the texts beside it."""
    for x, y, width, height in others:
        if y < size[1] and y + height > 0:
            if x + width <= 0:
                wanted = min(wanted, -(x + width) / anchor)
            elif x >= size[0] and anchor < 1:
                wanted = min(wanted, (x - size[0]) / (1 - anchor))
    return math.floor(wanted)
