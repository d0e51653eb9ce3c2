"""Places a text element's lines in its box, and builds the element from lines that an app placed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import skia
from fontTools.misc.transform import Transform

from bridge.design import geometry, paths
from bridge.design.fonts import FontSet
from bridge.design.itemize import has_right_to_left, runs_of, styles_of
from bridge.design.model import Align, Line, Run, Text
from bridge.design.shaping import Paragraph, Piece, ShapedLine, paragraphs

ANCHORS = {"left": 0.0, "justify": 0.0, "center": 0.5, "right": 1.0}
_WRAP_SLACK = 0.01  # so that a box measured from its own text does not wrap it
_SAME_PLACE = 0.02


@dataclass(frozen=True)
class PlacedLine:
    """Offsets are into the element's text; `x` and `baseline` are in its own frame, before `stretch`."""

    start: int
    end: int  # without trailing spaces
    paragraph: Paragraph
    paragraph_start: int
    wrapped: bool  # the paragraph goes on in the next line
    shaped: ShapedLine
    x: float
    baseline: float
    tallest: Run

    @property
    def text(self) -> str:
        return self.paragraph.text[self.start - self.paragraph_start : self.end - self.paragraph_start]

    @property
    def styles(self) -> Sequence[Run]:
        return self.paragraph.styles[self.start - self.paragraph_start : self.end - self.paragraph_start]


def line_box(style: Run, line_height: float, fonts: FontSet) -> tuple[float, float]:
    """Room above and below the baseline. As in CSS, the leading is shared between them."""
    ascent, descent, _ = fonts.face(style.font, style.weight, style.italic).extents
    above = style.size * (line_height + ascent - descent) / 2
    return above, style.size * line_height - above


@lru_cache(maxsize=1024)
def lay_out(text: Text, fonts: FontSet) -> tuple[PlacedLine, ...]:
    room = text.width / text.stretch
    given = {line.start: line for line in text.lines or ()}
    styles = styles_of(text.runs) or [text.runs[0]]
    placed, top = [], 0.0
    for offset, paragraph in paragraphs(text.runs, text.direction, fonts):
        length = len(paragraph.text)
        if text.lines is None:
            starts = paragraph.wrap(room + _WRAP_SLACK)
        else:
            starts = [0, *(start for start in range(1, length) if offset + start in given)]
        for start, end in pairwise([*starts, length]):
            visible = paragraph.visible_end(start, end)
            shaped = paragraph.shape(start, visible)
            line = given.get(offset + start) or Line(start=0)
            x = None if line.x is None else line.x / text.stretch
            gaps = paragraph.text.count(" ", start, visible)
            if text.align == "justify" and end < length and gaps and shaped.width < room - (x or 0):
                shaped = paragraph.shape(start, visible, (room - (x or 0) - shaped.width) / gaps)
            if x is None:
                anchor = 1 if text.align == "justify" and paragraph.rtl else ANCHORS[text.align]
                x = (room - shaped.width) * anchor
            on_line = paragraph.styles[start:visible] or [styles[min(offset + start, len(styles) - 1)]]
            tallest = max(on_line, key=lambda style: style.size)
            above, below = line_box(tallest, text.line_height, fonts)
            baseline = top + above if line.baseline is None else line.baseline
            top = baseline + below
            placed.append(
                PlacedLine(
                    offset + start, offset + visible, paragraph, offset, end < length, shaped, x, baseline, tallest
                )
            )
    return tuple(placed)


def piece_outline(piece: Piece) -> skia.Path:
    """The letters and their lines, from the line's left edge and baseline."""
    style, path = piece.style, skia.Path()
    scale = style.size / piece.face.units
    for glyph, x, y in piece.glyphs:
        path.addPath(piece.face.outline(glyph), skia.Matrix.MakeAll(scale, 0, x, 0, -scale, y, 0, 0, 1))
    return path


def piece_rules(piece: Piece) -> list[paths.Bounds]:
    """The underline and the strike, if any."""
    style = piece.style
    return [
        (piece.left, top * style.size - style.rise, piece.right - piece.left, thickness * style.size)
        for wanted, (top, thickness) in (
            (style.underline, piece.main_face.underline),
            (style.strike, piece.main_face.strike),
        )
        if wanted
    ]


@lru_cache(maxsize=256)
def outlines(text: Text, fonts: FontSet) -> tuple[tuple[str, skia.Path], ...]:
    """All that the element paints, as colours and paths in its own frame."""
    painted = []
    for line in lay_out(text, fonts):
        frame = Transform().scale(text.stretch, 1).translate(line.x, line.baseline)
        for piece in line.shaped.pieces:
            for path in (piece_outline(piece), *(paths.rect(*rule) for rule in piece_rules(piece))):
                if not path.isEmpty():
                    painted.append((piece.style.color, paths.transformed(path, frame)))
    return tuple(painted)


def ink_bounds(text: Text, fonts: FontSet) -> paths.Bounds:
    """In the element's own frame."""
    ink = skia.Rect.MakeEmpty()
    for _, path in outlines(text, fonts):
        ink.join(path.computeTightBounds())
    return ink.x(), ink.y(), ink.width(), ink.height()


def from_lines(
    runs: Sequence[Run],
    lines: Sequence[Line],
    transform: Transform,
    fonts: FontSet,
    *,
    align: Align = "left",
    direction: str = "ltr",
    justified_to: float | None = None,
) -> Text | None:
    """The one element for text that looks like this, however the app framed it; None if it is all blank.

    Each line gives its `x` and `baseline` in the app's frame, which `transform` maps to the canvas without skew.
    The box fits the lines tightly. A position is kept only where `align` and `line_height` would not give it.
    """
    sx, sy = geometry.scales(transform)
    joined = "".join(run.text for run in runs)
    if not joined.strip():
        return None
    head = joined.rfind("\n", 0, len(joined) - len(joined.lstrip())) + 1
    tail = len(joined.rstrip())
    styles = styles_of(
        run.but(
            size=round(run.size * sy, 4), letter_spacing=round(run.letter_spacing * sy, 4), rise=round(run.rise * sy, 4)
        )
        for run in runs
    )
    stretch = 1.0 if abs(sx / sy - 1) < 2e-4 else round(sx / sy, 5)
    draft = Text.model_validate(
        {
            "x": 0, "y": 0, "height": 0, "width": max(0, (justified_to or 0) * sx),
            "runs": [run.model_dump() for run in runs_of(joined[head:tail], styles[head:tail])],
            "align": "left" if align == "justify" and justified_to is None else align,
            "direction": direction if has_right_to_left(joined) or direction == "rtl" else "auto",
            "stretch": stretch,
            "lines": [
                Line(start=line.start - head, x=(line.x or 0) * sx, baseline=(line.baseline or 0) * sy)
                for line in lines
                if head <= line.start < tail
            ],
        }
    )  # fmt: skip
    placed = lay_out(draft, fonts)
    inked = [line for line in placed if line.end > line.start]
    left = min(line.x for line in inked) * stretch
    right = max(line.x + line.shaped.width for line in inked) * stretch
    line_height = _line_height(placed, fonts)
    top = placed[0].baseline - line_box(placed[0].tallest, line_height, fonts)[0]
    bottom = max(line.baseline + line_box(line.tallest, line_height, fonts)[1] for line in placed)
    width = max(0.0, right - left)

    kept, expected_top = [], top
    for line in placed:
        above, below = line_box(line.tallest, line_height, fonts)
        x = line.x * stretch - left
        off_side = (
            line.end > line.start and abs(x - (width - line.shaped.width * stretch) * ANCHORS[align]) > _SAME_PLACE
        )
        off_pitch = abs(line.baseline - expected_top - above) > _SAME_PLACE
        expected_top = (line.baseline if off_pitch else expected_top + above) + below
        kept.append(
            Line(
                start=line.start,
                x=round(x, 3) if off_side or (align == "justify" and line.paragraph.rtl) else None,
                baseline=round(line.baseline - top, 3) if off_pitch else None,
            )
        )
    box = geometry.box_under(transform.scale(1 / sx, 1 / sy), (left, top, width, bottom - top))
    return draft.but(**box, line_height=line_height, lines=tuple(kept))


def _line_height(lines: Sequence[PlacedLine], fonts: FontSet) -> float:
    """The value that spaces the first and last lines as they are."""
    if len(lines) > 1:
        per_unit = sum((a.tallest.size + b.tallest.size) / 2 for a, b in pairwise(lines))
        fixed = line_box(lines[-1].tallest, 0, fonts)[0] - line_box(lines[0].tallest, 0, fonts)[0]
        fitted = (lines[-1].baseline - lines[0].baseline - fixed) / per_unit
        if 0.1 < fitted < 100:
            return round(fitted, 5)
    return 1.2
