"""Finds the settings with which GIMP draws a text element's letters where the design has them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import regex
from fontTools.misc.transform import Transform

from bridge.design import Run, Text, color, geometry, layout
from bridge.design.fonts import FontSet
from bridge.design.itemize import runs_of, styles_of
from bridge.design.layout import PlacedLine
from bridge.design.model import Align
from bridge.formats.xcf.parasite import TextSettings
from bridge.formats.xcf.typeset import SPACER, PangoParagraph, Typeset

_DRIFT = 0.6  # pixels by which a letter may stray before it is kerned back
_LINE_DRIFT = 1.0
_LONGEST_KERNED = 400  # characters in a line
# Not of a joined script, and not part of a cluster.
_LONE_CHARACTER = regex.compile(r"[^\u0600-\u1cff\p{M}\p{Cf}](?![\p{M}\p{Cf}])")

_Cell = tuple[str, Run, float]  # a character, its style and its kerning


def set_text(text: Text, fonts: FontSet) -> tuple[Typeset, Transform, float]:
    """The layer's lines, the transform from the layer to the canvas, and the layer's opacity."""
    alpha = max(color.alpha_of(run.color) for run in text.runs) or 1
    styles = styles_of(run.but(color=color.faded(run.color, 1 / alpha)) for run in text.runs)
    placed = layout.lay_out(text, fonts)
    rows = []
    for line, end in zip(placed, [*(line.start for line in placed[1:]), len(styles)], strict=True):
        kerning = _kerning(line, fonts)
        rows.append([(text.text[i], styles[i], kerning.get(i - line.start, 0.0)) for i in range(line.start, end)])
    for trial, settings in _ways_to_set(text, placed, rows, fonts):
        typeset = _with_line_spacing(trial, settings, placed, fonts)
        if typeset and np.ptp(_shifts(typeset, placed)) <= _LINE_DRIFT:
            break
    assert typeset  # the last way has no box, so its lines cannot wrap
    first = typeset.lines[0]
    shift = float(np.mean(_shifts(typeset, placed))), placed[0].baseline - first.baseline
    return typeset, geometry.placement(text).scale(text.stretch, 1).translate(*shift), text.opacity * alpha


def _settings(rows: Sequence[Sequence[_Cell]], like: TextSettings) -> TextSettings:
    chars, styles, kerning = zip(*(cell for row in rows for cell in row), strict=True)
    return replace(like, runs=runs_of("".join(chars), styles), kerning={i: by for i, by in enumerate(kerning) if by})


def _ways_to_set(
    text: Text, placed: Sequence[PlacedLine], rows: list[list[_Cell]], fonts: FontSet
) -> Iterator[tuple[list[list[_Cell]], TextSettings]]:
    """The most natural first: wrapped in a box, then broken by hand, then with each line pushed into place."""
    mirrored: dict[Align, Align] = {"left": "right", "right": "left"}
    align = mirrored.get(text.align, text.align) if placed[0].paragraph.rtl else text.align
    if any(line.wrapped for line in placed):
        widest = max(line.shaped.width for line in placed)
        for width in (round(text.width / text.stretch), math.ceil(widest) + 2):
            yield rows, TextSettings((), align=align, box=(max(1, width), 1))
    broken = []
    for line, row in zip(placed, rows, strict=True):
        cells = row[: line.end - line.start]
        if gaps := [i for i, (char, _, _) in enumerate(cells) if char == " "] if text.align == "justify" else []:
            natural = line.paragraph.shape(line.start - line.paragraph_start, line.end - line.paragraph_start).width
            for i in gaps if line.shaped.width > natural else ():
                wider = cells[i][1].letter_spacing + (line.shaped.width - natural) / len(gaps)
                cells[i] = (" ", cells[i][1].but(letter_spacing=round(wider, 3)), cells[i][2])
        broken.append(cells + [("\n", row[-1][1], 0.0) for _ in range(line is not placed[-1])])
    plain = TextSettings((), align="left" if align == "justify" else align)
    yield broken, plain
    centred = replace(plain, align="center")
    shifts = _shifts(Typeset(_settings(broken, centred), fonts), placed)
    inked = [(line, row) for line, row in zip(placed, broken, strict=True) if line.text.strip()]
    for (line, row), shift in zip(inked, shifts - np.median(shifts), strict=True):
        if abs(shift) > 0.5:  # half of a spacer's spacing is trimmed at the line's end, and centring halves the rest
            at = 0 if (shift > 0) != line.paragraph.rtl else line.end - line.start
            row.insert(at, _spacer(row[max(0, at - 1)][1], letter_spacing=4 * round(abs(shift))))
    yield broken, centred


def _spacer(style: Run, **changes: float) -> _Cell:
    return SPACER, style.but(**{"underline": False, "strike": False, "letter_spacing": 0, **changes}), 0


def _with_line_spacing(
    rows: list[list[_Cell]], like: TextSettings, placed: Sequence[PlacedLine], fonts: FontSet
) -> Typeset | None:
    """GIMP has one line spacing for all lines. Where more is needed, a lowered spacer deepens the line above."""
    typeset = Typeset(_settings(rows, like), fonts)
    if [line.start for line in typeset.lines] != [0, *np.cumsum([len(row) for row in rows[:-1]])]:
        return None
    wanted = np.diff([ours.baseline - theirs.baseline for ours, theirs in zip(placed, typeset.lines, strict=True)])
    like = replace(like, line_spacing=round(float(wanted.min()), 3) if wanted.size else 0)
    rows, error = [list(row) for row in rows], 0.0
    for row, theirs, gap in zip(rows, typeset.lines, wanted, strict=False):
        error += gap - like.line_spacing
        if (extra := round(error)) > 0:
            error -= extra
            at = len("".join(char for char, _, _ in row).rstrip())
            style = row[max(0, at - 1)][1]
            depth = typeset.extents(theirs.shaped, style)[1]
            own = typeset.extents(None, style)[1]
            row.insert(at, _spacer(style, rise=own - depth - extra))
    if like.box:  # as high as the text needs
        roomy = Typeset(_settings(rows, like), fonts)
        last, (x, y, width, height) = roomy.lines[-1], roomy.ink
        bottom = max(y + height, last.baseline + roomy.extents(last.shaped, roomy.settings.runs[-1])[1])
        if x + width > like.box[0] + 0.5 or len(roomy.lines) != len(placed):
            return None
        like = replace(like, box=(like.box[0], math.ceil(bottom)))
    return Typeset(_settings(rows, like), fonts)


def _shifts(typeset: Typeset, placed: Sequence[PlacedLine]) -> np.ndarray:
    """For each line with ink, how far it is from its place in the design."""
    shifts = []
    for ours, theirs in zip(placed, typeset.lines, strict=True):
        if ours.text.strip():
            first = ours.start - ours.paragraph_start
            places = [x for i, (x, _) in ours.shaped.chars.items() if ours.text[i - first].strip(SPACER).strip()]
            shifts.append(ours.x + np.mean(places or [0]) - theirs.x - np.mean([*theirs.places.values()] or [0]))
    return np.array(shifts)


def _kerning(line: PlacedLine, fonts: FontSet) -> dict[int, float]:
    """Pixels to add after single characters, so that GIMP's rounded advances do not add up to a drift."""
    start, count = line.start - line.paragraph_start, line.end - line.start
    if not 1 < count <= _LONGEST_KERNED:
        return {}
    ideal = line.paragraph.shape(start, start + count)
    order = sorted(range(count), key=lambda index: ideal.chars[start + index][0])
    wanted = np.array([ideal.chars[start + index][0] for index in order])

    def attempt(kerning: dict[int, float]) -> tuple[np.ndarray, list[int]]:
        paragraph = PangoParagraph(line.text, line.styles, kerning, "rtl" if line.paragraph.rtl else "ltr", fonts)
        shaped = paragraph.shape(0, count)
        places = paragraph.letter_places(shaped)
        errors = np.array([places[index] for index in order]) - wanted
        return errors - errors[0], [glyph for piece in shaped.pieces for glyph, _, _ in piece.glyphs]

    kerning: dict[int, float] = {}
    errors, glyphs = attempt(kerning)
    for step, (before, index) in enumerate(pairwise(order), 1):
        if abs(errors[step]) <= _DRIFT:
            continue
        nudge = -math.copysign(1, errors[step])
        for choice in (before, index):
            if choice in kerning or not _LONE_CHARACTER.match(line.text, choice):
                continue
            # Kerning a letter by hand costs it its ligatures and the font's own kerning.
            tried, same = attempt(kerning | {choice: nudge})
            ahead = slice(step, step + 2)
            better = np.square(tried[ahead]).sum() < np.square(errors[ahead]).sum()
            if better and same == glyphs and np.abs(tried - errors).max() <= 1.01:
                kerning[choice], errors = nudge, tried
                break
    return kerning
