"""Where GIMP puts each letter of a text layer. It uses Pango, which rounds every advance and extent to whole pixels."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import skia
from fontTools.misc.transform import Transform
from numpy.typing import NDArray

from bridge.design import Line, Run, Text, color, layout, paths
from bridge.design.fonts import Face, FontSet
from bridge.design.itemize import Item, itemize, runs_of, styles_of
from bridge.design.shaping import Paragraph, ShapedLine
from bridge.formats.xcf.parasite import TextSettings

SPACER = "\u200b"  # it has no ink or width, but can carry spacing and a rise

_CLOSE_ENOUGH = 1.0  # pixels between a letter in GIMP and in the design, before the design is stretched to match


def _nearest(value: float) -> int:
    return math.floor(value + 0.5)


def _before(spacing: float) -> float:
    """The part of letter spacing that goes before the letter."""
    return _nearest(spacing / 2) if float(spacing).is_integer() else spacing / 2


class PangoParagraph(Paragraph):
    def __init__(
        self, text: str, styles: Sequence[Run], kerning: Mapping[int, float], direction: str, fonts: FontSet
    ) -> None:
        spaced = [
            style.but(letter_spacing=style.letter_spacing + kerning[offset]) if offset in kerning else style
            for offset, style in enumerate(styles)
        ]
        super().__init__(text, spaced, direction, fonts)
        # A change of colour or of underline does not interrupt kerning.
        plain = {style: style.but(color="#000000", underline=False, strike=False) for style in set(spaced)}
        self._shaped_together = itemize(text, [plain[style] for style in spaced], self.rtl, fonts)
        self._starts = [item.start for item in self._shaped_together]

    def _glyphs(self, item: Item, start: int, end: int) -> Iterator[tuple[int, int, float, float, float]]:
        whole = self._shaped_together[bisect_right(self._starts, item.start) - 1]
        if whole.face is not item.face or whole.end < item.end:
            whole = item
        spacing = item.style.letter_spacing
        near = replace(whole, start=max(whole.start, item.start - 8), end=min(whole.end, item.end + 8))
        glyphs = [glyph for glyph in super()._glyphs(near, start, end) if item.start <= glyph[1] < item.end]
        for index, (glyph, offset, advance, dx, dy) in enumerate(glyphs):
            added = spacing * (index + 1 == len(glyphs) or glyphs[index + 1][1] != offset)
            yield glyph, offset, _nearest(advance - added) + added, _nearest(dx) + _before(spacing), _nearest(dy)

    def line(self, start: int, end: int, word_spacing: float = 0) -> tuple[ShapedLine, float, float]:
        """With the shift and the width that result from trimming letter spacing at both ends."""
        shaped = self.shape(start, end, word_spacing)
        if not shaped.pieces:
            return shaped, 0, 0
        first, last = (_before(shaped.pieces[index].style.letter_spacing) for index in (0, -1))
        return shaped, -first, shaped.width + last - first

    def letter_places(self, shaped: ShapedLine) -> dict[int, float]:
        return {offset: x + _before(self.styles[offset].letter_spacing) for offset, (x, _) in shaped.chars.items()}


@dataclass(frozen=True)
class SetLine:
    start: int  # in the layer's text
    shaped: ShapedLine
    x: float
    baseline: float
    places: dict[int, float]  # of each visible letter, by its offset in the layer's text, from `x`


class Typeset:
    """The lines of a text layer, in the layer's own pixels."""

    def __init__(self, settings: TextSettings, fonts: FontSet) -> None:
        self.settings, self.fonts = settings, fonts
        self.lines: list[SetLine] = []
        spans, top, bottom = list[tuple[float, float, float]](), 0.0, 0.0
        for line, width, anchor, indent, above, below in self._unplaced_lines():
            self.lines.append(replace(line, baseline=top + above))
            spans.append((width, anchor, indent))
            bottom = top + above + below
            top = bottom + settings.line_spacing
        room = settings.box[0] if settings.box else max(width + indent for width, _, indent in spans)
        lefts = [
            _nearest(x) if float(room - width).is_integer() and anchor == 0.5 else x
            for width, anchor, indent in spans
            for x in [(room - width - indent) * anchor + indent * (anchor == 0)]
        ]
        self.lines = [replace(line, x=line.x + left) for line, left in zip(self.lines, lefts, strict=True)]
        left, right = min(lefts), max(left + span[0] for left, span in zip(lefts, spans, strict=True))
        self._frame(skia.Rect(left if settings.box else 0, 0, right, bottom))

    def _unplaced_lines(self) -> Iterator[tuple[SetLine, float, float, float, float, float]]:
        settings, offset = self.settings, 0
        styles, rtl = styles_of(settings.runs) or [settings.runs[0]], settings.rtl
        for text in settings.text.split("\n"):
            kerning = {i: settings.kerning[offset + i] for i in range(len(text)) if offset + i in settings.kerning}
            direction = "auto" if any(map(str.isalpha, text)) else "rtl" if rtl else "ltr"
            paragraph = PangoParagraph(text, styles[offset : offset + len(text)], kerning, direction, self.fonts)
            rtl, anchor = paragraph.rtl, layout.ANCHORS[settings.align]
            if rtl != settings.rtl:  # Pango mirrors the alignment of a paragraph that runs the other way
                anchor = 1 - anchor
            start, first = 0, True
            while first or start < len(text):
                indent = 0 if anchor == 0.5 else max(0, settings.indent if first else -settings.indent)
                room = settings.box[0] - indent if settings.box else math.inf
                end = paragraph.line_end(start, room, split_words=True)
                wrapped = end < len(text)
                shown = end - (wrapped and text[end - 1] == " ")
                shaped, shift, width = paragraph.line(start, shown)
                if wrapped and settings.align == "justify" and (gaps := text.count(" ", start, shown)):
                    shaped, shift, width = paragraph.line(start, shown, (room - width) / gaps)
                places = {
                    offset + index: x
                    for index, x in paragraph.letter_places(shaped).items()
                    if not text[index].isspace() and text[index] != SPACER
                }
                line = SetLine(offset + start, shaped, shift, 0, places)
                yield line, width, anchor, indent, *self.extents(shaped, styles[min(offset, len(styles) - 1)])
                start, first = end, False
            offset += len(text) + 1

    def extents(self, shaped: ShapedLine | None, if_empty: Run) -> tuple[float, float]:
        """A line's room above and below its baseline."""
        used = [(piece.style, piece.face) for piece in shaped.pieces] if shaped else []
        used = used or [(if_empty.but(rise=0), self.fonts.face(if_empty.font, if_empty.weight, if_empty.italic))]
        extents = [(*font_extents(style, face), style.rise) for style, face in used]
        return max(above + rise for above, _, rise in extents), max(below - rise for _, below, rise in extents)

    def _frame(self, logical: skia.Rect) -> None:
        """GIMP moves the text so that no ink overhangs the layer's top or left."""
        ink = skia.Rect.MakeEmpty()
        for _, path in self._outlines():
            ink.join(path.computeTightBounds())
        whole = skia.Rect(*logical)
        whole.join(ink)
        bounds = whole.roundOut()
        dx, dy, self.size = -bounds.left(), -bounds.top(), (max(1, bounds.width()), max(1, bounds.height()))
        if box := self.settings.box:
            self.size = max(1, math.ceil(box[0])), max(1, math.ceil(box[1]))
            dx += int((_nearest(box[0]) - logical.roundOut().width()) * layout.ANCHORS[self.settings.align])
        self.lines = [replace(line, x=line.x + dx, baseline=line.baseline + dy) for line in self.lines]
        self.ink: paths.Bounds = (ink.x() + dx, ink.y() + dy, ink.width(), ink.height())

    def _outlines(self) -> Iterator[tuple[str, skia.Path]]:
        for line in self.lines:
            for piece in line.shaped.pieces:
                for path in (layout.piece_outline(piece), *(paths.rect(*rule) for rule in layout.piece_rules(piece))):
                    path.offset(line.x, line.baseline)
                    yield piece.style.color, path

    @cached_property
    def _painted(self) -> list[tuple[skia.Path, skia.Paint]]:
        return [
            (path, skia.Paint(Color4f=skia.Color4f(*color.to_rgba(shade)), AntiAlias=True))
            for shade, path in self._outlines()
        ]

    def draw(self, canvas: skia.Canvas) -> None:
        canvas.save()
        canvas.clipRect(skia.Rect.MakeWH(*self.size), doAntiAlias=True)
        for path, paint in self._painted:
            canvas.drawPath(path, paint)
        canvas.restore()

    def element(self, transform: Transform) -> Text | None:
        """The text whose letters come nearest to these, with the layer mapped to the canvas by `transform`."""
        settings, text = self.settings, self.settings.text
        if not text.replace(SPACER, "").strip():
            return None
        kept = [offset for offset, char in enumerate(text) if char != SPACER]
        styles = styles_of(settings.runs)
        runs = runs_of(text.replace(SPACER, ""), [styles[offset] for offset in kept])
        lines = {bisect_right(kept, line.start - 1): line for line in self.lines}
        justified = settings.box is not None and settings.align == "justify"
        draft = Text(
            x=0, y=0, width=settings.box[0] if settings.box else 0, height=0, runs=runs,
            align="justify" if justified else "left", lines=tuple(Line(start=start, x=0) for start in lines),
        )  # fmt: skip
        pairs = {}  # for each line, its letters' places in the design and in GIMP
        for ours in layout.lay_out(draft, self.fonts):
            theirs, first = lines[ours.start], ours.paragraph_start
            found = [
                (x, theirs.x + theirs.places[kept[first + index]])
                for index, (x, _) in ours.shaped.chars.items()
                if kept[first + index] in theirs.places
            ]
            pairs[ours.start] = np.array(found or [(0, theirs.x)])
        stretch = 1.0 if justified else _stretch(list(pairs.values()))
        placed = [
            Line(start=start, x=float(np.mean(pair[:, 1] / stretch - pair[:, 0])), baseline=lines[start].baseline)
            for start, pair in pairs.items()
        ]
        if justified:
            placed = [line.but(x=lines[line.start].x + _lead(lines[line.start])) for line in placed]
        return layout.from_lines(
            runs,
            placed,
            transform.scale(stretch, 1),
            self.fonts,
            align=settings.align,
            direction="auto",
            justified_to=min(line.x or 0 for line in placed) + draft.width if justified else None,
        )


def _lead(line: SetLine) -> float:
    return _before(line.shaped.pieces[0].style.letter_spacing) if line.shaped.pieces else 0


def font_extents(style: Run, face: Face) -> tuple[int, int]:
    """Above and below the baseline."""
    above, below = (math.ceil(round(extent * style.size * 1024) / 1024) for extent in face.extents[:2])
    return above, below


def _stretch(lines: list[NDArray[np.float64]]) -> float:
    """Rounding makes GIMP's lines a little longer or shorter than the font would have them."""
    ours, theirs = np.concatenate([line - line.mean(axis=0) for line in lines]).T
    if np.abs(theirs - ours).max() <= _CLOSE_ENOUGH or not ours.any():
        return 1.0
    return float(np.clip(ours @ theirs / (ours @ ours), 0.8, 1.25))
