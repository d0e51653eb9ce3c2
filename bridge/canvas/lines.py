"""Keeps the line breaks and line places that a start document recorded, while its text is changed."""

from __future__ import annotations

from difflib import SequenceMatcher

from bridge.design import Line, Text, layout
from bridge.design.fonts import FontSet

_SAME_PLACE = 0.001


def with_lines_like(old: Text, new: Text, wraps: bool, fonts: FontSet) -> Text:
    """`new` is `old` after a change, without lines. Its box is not fitted, which would move a turned text."""
    if old.lines is None:
        return new
    if not wraps and _setting(new) == _setting(old):
        return new.but(lines=old.lines)
    starts = None if wraps else _breaks(old, new, fonts)
    plain = new.but(lines=None if starts is None else tuple(Line(start=start) for start in starts))
    shifts = _shifts(old, fonts)
    if not any(abs(shift) > _SAME_PLACE for pair in shifts for shift in pair):
        return plain
    lines = []
    for number, line in enumerate(layout.lay_out(plain, fonts)):
        across, down = shifts[min(number, len(shifts) - 1)]
        lines.append(
            Line(
                start=line.start,
                x=(line.x + across) * new.stretch if new.align == old.align and abs(across) > _SAME_PLACE else None,
                baseline=line.baseline + (down if new.line_height == old.line_height else shifts[0][1]),
            )
        )
    return new.but(lines=tuple(lines))


def _setting(text: Text) -> tuple[object, ...]:
    """All that decides where the letters lie in the box."""
    runs = [run.but(color="", underline=False, strike=False) for run in text.runs]
    return runs, text.align, text.line_height, text.direction, text.stretch


def _breaks(old: Text, new: Text, fonts: FontSet) -> list[int] | None:
    """Where `new` must begin a line within a paragraph, or None if it is to wrap at its box."""
    placed = layout.lay_out(old, fonts)
    if not (breaks := [line.start for line in placed if line.start != line.paragraph_start]):
        return []
    if [line.start for line in layout.lay_out(old.but(lines=None), fonts)] == [line.start for line in placed]:
        return None
    # A break stays after the space that it followed, as long as the words around it mostly do.
    matcher = SequenceMatcher(None, old.text, new.text)
    kept = [
        start - block.a + block.b
        for start in breaks
        for block in matcher.get_matching_blocks()
        if block.a < start <= block.a + block.size
    ]
    return kept if len(kept) == len(breaks) and matcher.ratio() > 0.5 else None


def _shifts(text: Text, fonts: FontSet) -> list[tuple[float, float]]:
    """How far each line is from where `align` and `line_height` would put it."""
    unplaced = text.but(lines=tuple(Line(start=line.start) for line in text.lines or ()))
    return [
        (ours.x - plain.x, ours.baseline - plain.baseline)
        for ours, plain in zip(layout.lay_out(text, fonts), layout.lay_out(unplaced, fonts), strict=True)
    ]
