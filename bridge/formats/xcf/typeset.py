"""Where GIMP puts each letter of a text layer, and the text element that comes nearest to that."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import skia
from fontTools.misc.transform import Transform
from numpy.typing import NDArray

from bridge.design import Line, Run, Text, color, layout, paths
from bridge.design.fonts import FontSet
from bridge.design.itemize import runs_of, starts_right_to_left, styles_of
from bridge.formats.xcf.pango import INVISIBLE, PangoLine, PangoParagraph, font_extents, has_ink, nearest
from bridge.formats.xcf.parasite import TextSettings

Pairs = NDArray[np.float64]  # a row for each letter: its place in the design, and in GIMP

_CLOSE_ENOUGH = 1.0  # pixels between the two, before the design is stretched to match


@dataclass(frozen=True)
class LayerLine:
    start: int  # in the layer's text
    paragraph_start: int
    rtl: bool
    letters: PangoLine
    anchor: float
    indent: float
    above: float
    below: float
    x: float = 0
    baseline: float = 0

    @property
    def left(self) -> float:
        return self.x - self.letters.shift


def design_places(line: layout.PlacedLine) -> dict[int, float]:
    """Of each letter with ink, by its offset in the paragraph, from the line's left edge."""
    start, end = line.start - line.paragraph_start, line.end - line.paragraph_start
    return {
        offset: line.shaped.chars[offset][0] + item.style.letter_spacing * (item.level % 2 and offset < end - 1)
        for item in line.paragraph.items_in(start, end)
        for offset in range(max(start, item.start), min(end, item.end))
        if has_ink(line.paragraph.text[offset])
    }


class Typeset:
    """The lines of a text layer, in the layer's own pixels."""

    def __init__(self, settings: TextSettings, fonts: FontSet, slack: float = 0) -> None:
        """`slack` is more room for a line before it wraps."""
        self.settings, self.fonts, self._slack = settings, fonts, slack
        lines, top = list(self._unplaced_lines()), 0.0
        room = settings.box[0] if settings.box else max(line.letters.width + line.indent for line in lines)
        self.lines: list[LayerLine] = []
        for line in lines:
            spare = room - line.letters.width - line.indent
            x = spare * line.anchor + line.indent * (line.anchor == 0)
            x = nearest(x) if float(spare).is_integer() and line.anchor == 0.5 else x
            self.lines.append(replace(line, x=x + line.letters.shift, baseline=top + line.above))
            top += line.above + line.below + settings.line_spacing
        left = min(line.left for line in self.lines) if settings.box else 0
        right = max(line.left + line.letters.width for line in self.lines)
        self._frame(skia.Rect(left, 0, right, top - settings.line_spacing))

    def _unplaced_lines(self) -> Iterator[LayerLine]:
        settings, offset = self.settings, 0
        styles, rtl = styles_of(settings.runs) or [settings.runs[0]], settings.rtl
        for text in settings.text.split("\n"):
            kerning = {i: settings.kerning[offset + i] for i in range(len(text)) if offset + i in settings.kerning}
            # A paragraph without a direction of its own follows the one before.
            rtl = starts_right_to_left(text + ("\u05d0" if rtl else "a"))
            direction, anchor = "rtl" if rtl else "ltr", layout.ANCHORS[settings.align]
            paragraph = PangoParagraph(text, styles[offset : offset + len(text)], kerning, direction, self.fonts)
            if rtl != settings.rtl:  # Pango mirrors the alignment of a paragraph that runs the other way
                anchor = 1 - anchor
            start, first = 0, True
            while first or start < len(text):
                indent = 0 if anchor == 0.5 else max(0, settings.indent if first else -settings.indent)
                room = settings.box[0] - indent if settings.box else math.inf
                end = paragraph.line_end(start, room + self._slack, split_words=True)
                wrapped = end < len(text)
                fill = room if wrapped and settings.align == "justify" else None
                letters = paragraph.line(start, end - (wrapped and text[end - 1] in " \t"), fill)
                extents = self._extents(letters, styles[min(offset, len(styles) - 1)])
                yield LayerLine(offset + start, offset, rtl, letters, anchor, indent, *extents)
                start, first = end, False
            offset += len(text) + 1

    def _extents(self, letters: PangoLine, if_empty: Run) -> tuple[float, float]:
        used = [(piece.style, piece.face) for piece in letters.shaped.pieces]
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
            # In a layer that runs from right to left, GIMP 2 puts the block at the other side than its lines.
            anchor = abs((self.settings.rtl and not self.settings.from_gimp_3) - layout.ANCHORS[self.settings.align])
            dx += int((nearest(box[0]) - logical.roundOut().width()) * anchor)
        self.lines = [replace(line, x=line.x + dx, baseline=line.baseline + dy) for line in self.lines]
        self.ink: paths.Bounds = (ink.x() + dx, ink.y() + dy, ink.width(), ink.height())

    def _outlines(self) -> Iterator[tuple[str, skia.Path]]:
        for line in self.lines:
            for piece in line.letters.shaped.pieces:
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
        """With the layer mapped to the canvas by `transform`; None if it is all blank."""
        if not any(map(has_ink, self.settings.text)):
            return None
        justified = "\t" not in self.settings.text and any(line.letters.widened for line in self.lines)
        draft, pairs = self._draft(justified)
        if justified and max(np.ptp(pair[:, 1] - pair[:, 0]) for pair in pairs) > 3 * _CLOSE_ENOUGH:
            justified = False  # spaces of several sizes, which GIMP widens unevenly
            draft, pairs = self._draft(justified)
        stretch = 1.0 if justified else _stretch(pairs)
        placed = [
            line if justified else line.but(x=float(np.mean(pair[:, 1] / stretch - pair[:, 0])))
            for line, pair in zip(draft.lines or (), pairs, strict=True)
        ]
        return layout.from_lines(
            draft.runs,
            placed,
            transform.scale(stretch, 1),
            self.fonts,
            align=draft.align,
            direction=draft.direction,
            justified_to=draft.width if justified else None,
        )

    def _draft(self, justified: bool) -> tuple[Text, list[Pairs]]:
        """The text in the layer's frame, and for each of its lines where the letters are in it and in GIMP."""
        settings, text, styles = self.settings, self.settings.text, styles_of(self.settings.runs)
        for line in self.lines:
            for index, lift in line.letters.lifts.items():
                style = styles[line.paragraph_start + index]
                styles[line.paragraph_start + index] = style.but(rise=round(style.rise + lift, 1) + 0.0)
            for index, more in (
                *line.letters.hangul_spaces.items(),
                *(() if justified else line.letters.widened.items()),
            ):
                style = styles[line.paragraph_start + index]
                styles[line.paragraph_start + index] = style.but(letter_spacing=round(style.letter_spacing + more, 2))
        directions = {line.rtl for line in self.lines if line.letters.places}
        # Paragraphs of both directions need their marks; otherwise the element has the direction.
        dropped = INVISIBLE if len(directions) == 1 else INVISIBLE[:1]
        kept = [offset for offset, char in enumerate(text) if char not in dropped]
        words = "".join(text[offset] for offset in kept)
        natural = {starts_right_to_left(part) for part in words.split("\n") if part.strip()}
        lines = {bisect_left(kept, line.start): line for line in self.lines}
        first, right = self.lines[0], max(line.left + line.letters.width for line in self.lines)
        align = {0: "left", 0.5: "center", 1: "right"}[first.anchor]
        draft = Text.model_validate(
            {
                "x": 0, "y": 0, "height": 0, "width": right if justified else 0,
                "runs": runs_of(words, [styles[offset] for offset in kept]),
                "align": "justify" if justified or (settings.align == "justify" and not first.rtl) else align,
                "direction": "auto" if len(directions) > 1 or natural == directions else "rtl" if first.rtl else "ltr",
                "lines": [Line(start=start, x=line.left, baseline=line.baseline) for start, line in lines.items()],
            }
        )  # fmt: skip
        pairs = []
        for ours in layout.lay_out(draft, self.fonts):
            theirs = lines[ours.start]
            found = [
                (x, theirs.x + theirs.letters.places[kept[ours.paragraph_start + index] - theirs.paragraph_start])
                for index, x in design_places(ours).items()
            ]
            pairs.append(np.array(found or [(0, theirs.x)]))
        return draft, pairs


def _stretch(lines: Sequence[Pairs]) -> float:
    """Rounding makes GIMP's lines a little longer or shorter than the font would have them."""
    ours, theirs = np.concatenate([line - line.mean(axis=0) for line in lines]).T
    if not ours.any():
        return 1.0
    fitted = float(np.clip(ours @ theirs / (ours @ ours), 0.8, 1.25))
    drift = abs(fitted - 1) * np.ptp(ours)
    return fitted if drift > 2 * _CLOSE_ENOUGH or (drift > _CLOSE_ENOUGH and abs(fitted - 1) > 0.008) else 1.0
