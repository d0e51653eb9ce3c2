"""Finds the settings with which GIMP draws a text element's letters where the design has them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
import regex
from fontTools.misc.transform import Transform
from numpy.typing import NDArray

from bridge.design import Run, Text, color, geometry, layout
from bridge.design.fonts import Face, FontSet
from bridge.design.itemize import runs_of, starts_right_to_left, styles_of
from bridge.design.layout import PlacedLine
from bridge.design.model import Align
from bridge.formats.xcf.pango import MARKS, SPACER, PangoParagraph
from bridge.formats.xcf.parasite import TextSettings
from bridge.formats.xcf.typeset import Typeset, design_places

_DRIFT = 0.6  # pixels by which a letter may stray before it is kerned back
_WORST_DRIFT = 3.0  # between any two letters, before another way to set the text is tried
_LONGEST_KERNED = 400  # characters in a line
_FAR_DOWN = 2000
# Not of a joined script, and not part of a cluster.
_LONE_CHARACTER = regex.compile(r"[^\u0600-\u1cff\p{M}\p{Cf}](?![\p{M}\p{Cf}])")


class _Cell(NamedTuple):
    char: str
    style: Run
    kerning: float = 0


_Rows = list[list[_Cell]]  # one for each line


def set_text(text: Text, fonts: FontSet) -> tuple[Typeset, Transform, float]:
    """The layer's lines, the transform from the layer to the canvas, and the layer's opacity."""
    alpha = max(color.alpha_of(run.color) for run in text.runs) or 1
    words = text.text.replace("\t", " ")  # as a design draws it; GIMP has tab stops
    styles = styles_of(run.but(color=color.faded(run.color, 1 / alpha)) for run in text.runs)
    placed, rows = layout.lay_out(text, fonts), []
    for line, end in zip(placed, [*(line.start for line in placed[1:]), len(styles)], strict=True):
        faces = {line.paragraph_start + index: face for index, (_, face) in line.shaped.chars.items()}
        row = [_Cell(words[i], _by_face(styles[i], faces.get(i), fonts)) for i in range(line.start, end)]
        rows.append(_corrected(row, line, fonts))
    tried = []
    for trial, settings in _ways_to_set(text, placed, rows, fonts):
        if typeset := _with_line_spacing(trial, settings, placed, fonts):
            errors = _errors(typeset, placed)
            tried.append((np.ptp(np.concatenate(errors)), typeset, float(np.concatenate(errors).mean())))
            if tried[-1][0] <= _WORST_DRIFT and np.ptp([line.mean() for line in errors]) <= 1.5:
                break
    _, typeset, dx = min(tried, key=lambda attempt: max(attempt[0], _WORST_DRIFT) - (attempt is tried[-1]) * 0.1)
    dy = placed[0].baseline - typeset.lines[0].baseline
    return typeset, geometry.placement(text).scale(text.stretch, 1).translate(dx, dy), text.opacity * alpha


def _by_face(style: Run, drawn_with: Face | None, fonts: FontSet) -> Run:
    """GIMP offers only faces that exist, and takes missing letters from fonts of that face's weight and slant."""
    face = fonts.face(style.font, style.weight, style.italic)
    if drawn_with and drawn_with not in fonts.chain(face.family, face.weight, face.italic):
        face = drawn_with
    return style.but(font=face.family, weight=face.weight, italic=face.italic)


def _settings(rows: _Rows, like: TextSettings) -> TextSettings:
    chars, styles, kerning = zip(*(cell for row in rows for cell in row), strict=True)
    return replace(like, runs=runs_of("".join(chars), styles), kerning={i: by for i, by in enumerate(kerning) if by})


def _invisible(char: str, like: Run, **changes: float) -> _Cell:
    return _Cell(char, like.but(**{"underline": False, "strike": False, "letter_spacing": 0, **changes}))


def _directed(row: list[_Cell], line: PlacedLine) -> list[_Cell]:
    """For a row that starts a paragraph, whose direction Pango would take from its first letter."""
    words, rtl = "".join(cell.char for cell in row), line.paragraph.rtl
    if not words.strip() or starts_right_to_left(words) == rtl:
        return row
    return [_invisible(MARKS["rtl" if rtl else "ltr"], row[0].style), *row]


def _ways_to_set(
    text: Text, placed: Sequence[PlacedLine], rows: _Rows, fonts: FontSet
) -> Iterator[tuple[_Rows, TextSettings]]:
    """The most natural first: wrapped in a box, then broken by hand, then with each line pushed into place."""
    mirrored: dict[Align, Align] = {"left": "right", "right": "left"}
    align = mirrored.get(text.align, text.align) if placed[0].paragraph.rtl else text.align
    if any(line.wrapped for line in placed):
        flowing = [
            _directed(row, line) if line.start == line.paragraph_start else row
            for row, line in zip(rows, placed, strict=True)
        ]
        for width in (round(text.width / text.stretch), math.ceil(max(line.shaped.width for line in placed)) + 2):
            yield flowing, TextSettings((), align=align, box=(max(1, width), 1))
    broken = [
        _directed(_widened(row[: line.end - line.start], line), line)
        + [_Cell("\n", cell.style) for cell in row[-1:] if line is not placed[-1]]
        for row, line in zip(rows, placed, strict=True)
    ]
    plain = TextSettings((), align="left" if align == "justify" else align)
    yield broken, plain
    centred = replace(plain, align="center")
    shifts = np.array([line.mean() for line in _errors(Typeset(_settings(broken, centred), fonts), placed)])
    inked = [(line, row) for line, row in zip(placed, broken, strict=True) if design_places(line)]
    for (line, row), shift in zip(inked, shifts - np.median(shifts), strict=True):
        if abs(shift) > 0.5:  # half of a spacer's spacing is trimmed at the line's end, and centring halves the rest
            at = 0 if (shift > 0) != line.paragraph.rtl else _visible_length(row)
            row.insert(at, _invisible(SPACER, row[max(0, at - 1)].style, letter_spacing=4 * round(abs(shift))))
    yield broken, centred


def _visible_length(row: list[_Cell]) -> int:
    return len("".join(cell.char for cell in row).rstrip())


def _widened(row: list[_Cell], line: PlacedLine) -> list[_Cell]:
    """With the spaces as wide as the design's justification has them."""
    natural = line.paragraph.shape(line.start - line.paragraph_start, line.end - line.paragraph_start).width
    if line.shaped.width - natural < 0.5:
        return row
    more = (line.shaped.width - natural) / line.text.count(" ")
    return [
        _Cell(" ", style.but(letter_spacing=round(style.letter_spacing + kerning + more, 3))) if char == " " else cell
        for cell in row
        for char, style, kerning in [cell]
    ]


def _with_line_spacing(rows: _Rows, like: TextSettings, placed: Sequence[PlacedLine], fonts: FontSet) -> Typeset | None:
    """GIMP has one line spacing for all lines. Where more is needed, a lowered spacer deepens the line above.

    None if a box would wrap the text elsewhere, or cut it.
    """

    def set_with(rises: dict[int, float]) -> Typeset | None:
        spaced = [list(row) for row in rows]
        for index, rise in rises.items():
            at = _visible_length(spaced[index])
            spaced[index].insert(at, _invisible(SPACER, spaced[index][max(0, at - 1)].style, rise=round(rise, 3)))
        typeset = Typeset(_settings(spaced, like), fonts)
        as_placed = [line.start for line in typeset.lines] == [0, *accumulate(map(len, spaced[:-1]))]
        return typeset if as_placed else None

    if not (plain := set_with({})):
        return None
    gaps = np.diff([ours.baseline - theirs.baseline for ours, theirs in zip(placed, plain.lines, strict=True)])
    like = replace(like, line_spacing=round(float(gaps.min()), 3) if gaps.size else 0)
    lacking = np.diff(np.round(np.cumsum([0, *(gaps - like.line_spacing)])))
    rises = {index: float(-_FAR_DOWN) for index in np.flatnonzero(lacking).tolist()}
    if rises and (probe := set_with(rises)):  # how deep a spacer reaches depends on its font and its line
        rises = {i: probe.lines[i].below - _FAR_DOWN - plain.lines[i].below - lacking[i] for i in rises}
    typeset = set_with(rises)
    if typeset is None or like.box is None:
        return typeset
    last, (x, y, width, height) = typeset.lines[-1], typeset.ink
    if x + width > like.box[0] + 0.5:
        return None
    like = replace(like, box=(like.box[0], math.ceil(max(y + height, last.baseline + last.below))))
    return set_with(rises)


def _errors(typeset: Typeset, placed: Sequence[PlacedLine]) -> list[NDArray[np.float64]]:
    """For each line with ink, how far each letter is from its place in the design."""
    return [
        np.subtract([*wanted.values()], [x for _, x in sorted(theirs.letters.places.items())]) + ours.x - theirs.x
        for ours, theirs in zip(placed, typeset.lines, strict=True)
        if (wanted := design_places(ours))
    ]


def _corrected(row: list[_Cell], line: PlacedLine, fonts: FontSet) -> list[_Cell]:
    """Undoes Pango's shifts between the baselines of scripts, and the drift that its rounded advances add up to."""
    start, count = line.start - line.paragraph_start, line.end - line.start
    styles, direction = [cell.style for cell in row[:count]], "rtl" if line.paragraph.rtl else "ltr"
    plain = PangoParagraph(line.text, styles, {}, direction, fonts).line(0, count)
    for index, lift in plain.lifts.items():
        styles[index] = styles[index].but(rise=round(styles[index].rise - lift, 3))
    wanted = design_places(replace(line, shaped=line.paragraph.shape(start, start + count)))
    order = sorted((offset - start for offset in wanted), key=lambda index: wanted[start + index])

    def attempt(kerning: dict[int, float]) -> tuple[NDArray[np.float64], list[int]]:
        letters = PangoParagraph(line.text, styles, kerning, direction, fonts).line(0, count)
        errors = np.array([letters.places[index] - wanted[start + index] for index in order])
        return errors - errors[:1], [glyph for piece in letters.shaped.pieces for glyph, _, _ in piece.glyphs]

    kerning = dict.fromkeys(plain.hangul_spaces, 0.01)  # a space that is shaped alone is not widened
    errors, glyphs = attempt(kerning)
    for step, (before, index) in enumerate(pairwise(order if count <= _LONGEST_KERNED else ()), 1):
        if abs(errors[step]) <= _DRIFT:
            continue
        nudge, ahead = -math.copysign(1, errors[step]), slice(step, step + 2)
        for choice in (*[(before + index) // 2] * (abs(index - before) == 2), before, index):  # a space, if any
            if choice in kerning or not _LONE_CHARACTER.match(line.text, choice):
                continue
            # Kerning a letter by hand costs it its ligatures and the font's own kerning.
            tried, same = attempt(kerning | {choice: nudge})
            better = np.square(tried[ahead]).sum() < np.square(errors[ahead]).sum()
            if better and same == glyphs and np.abs(tried - errors).max() <= 1.01:
                kerning[choice], errors = nudge, tried
                break
    return [_Cell(cell.char, styles[i], kerning.get(i, 0)) for i, cell in enumerate(row[:count])] + row[count:]
