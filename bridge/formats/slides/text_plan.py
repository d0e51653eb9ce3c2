"""Plans a text box whose lines fall where a design has them, for both writers.

A paragraph is left to wrap if it surely wraps the same way and its lines are evenly spaced. If not, each of its lines
becomes a paragraph. Line heights are fixed, so that no font's metrics matter.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

import regex

from bridge.design import Run, Text, color, layout, paths
from bridge.design.fonts import FontSet
from bridge.design.itemize import runs_of
from bridge.design.layout import ANCHORS, PlacedLine
from bridge.design.shaping import Paragraph
from bridge.formats.pieces import same_order
from bridge.formats.slides.typesetting import EVEN_DESCENT, measuring_error, trailing_spacing

DOUBT = 0.004  # how far the app's measure of a line may be from ours, as a share of it

_EVEN = 0.05
_OWN_BREAKS = regex.compile(r"\p{Line_Break=Complex_Context}|  |\t|\S[/\\]\S")


@dataclass(frozen=True)
class PlannedParagraph:
    """Each run names the very face that draws it. Edges are in the element's own frame."""

    runs: tuple[Run, ...]  # at least one, which is empty if the paragraph is
    align: str
    rtl: bool
    left: float
    right: float
    line_height: float
    space_before: float


@dataclass(frozen=True)
class Plan:
    box: paths.Bounds  # that the lines are set in
    paragraphs: list[PlannedParagraph]
    frame: paths.Bounds | None = None  # the object's own, if paddings set it off from `box`
    spacing: str = ""  # a percentage, in place of the paragraphs' line heights
    wraps: bool = True


def in_points(text: Text, pt_per_px: float) -> Text:
    def scaled(value: float | None) -> float | None:
        return value and value * pt_per_px

    return text.but(
        **{name: getattr(text, name) * pt_per_px for name in ("x", "y", "width", "height")},
        runs=tuple(
            run.but(**{name: getattr(run, name) * pt_per_px for name in ("size", "letter_spacing", "rise")})
            for run in text.runs
        ),
        lines=text.lines and tuple(line.but(x=scaled(line.x), baseline=scaled(line.baseline)) for line in text.lines),
    )


def plan(text: Text, fonts: FontSet, size_step: float) -> Plan | None:
    """For text in points, whose sizes are rounded to `size_step`. None if its lines do not run down the page."""
    planner = _Planner(text, size_step)
    for _, group in groupby(layout.lay_out(text, fonts), key=lambda line: line.paragraph_start):
        lines = list(group)
        if not (planner.add_wrapping(lines) or all(map(planner.add_line, lines))):
            return None
    left, right = min(made.left for made in planner.made), max(made.right for made in planner.made)
    return Plan((left, planner.top, right - left, planner.bottom - planner.top), planner.made)


def _with_faces(source: Paragraph, start: int, end: int) -> Paragraph:
    """A stretch whose styles name the faces that draw it, since Impress has its own order of fallback."""
    styles: list[Run] = []
    for item in source.items_in(start, end):
        own = item.style.but(font=item.face.family, weight=item.face.weight, italic=item.face.italic)
        asked = source.fonts.face(item.style.font, item.style.weight, item.style.italic)
        # The font that was asked for places an underline, so it stays wherever it falls back to the same face.
        ruled = (item.style.underline or item.style.strike) and asked is not item.face
        ruled = ruled and (asked.weight, asked.italic) == (item.face.weight, item.face.italic)
        chars = source.text[max(start, item.start) : min(end, item.end)]
        styles += [item.style if ruled and char != " " else own for char in chars]
    return Paragraph(source.text[start:end].replace("\t", " "), styles, "rtl" if source.rtl else "ltr", source.fonts)


def as_paragraph(line: PlacedLine, justified: bool) -> Paragraph:
    """One line by itself. The last line of a paragraph is never justified, so its spaces are widened instead."""
    paragraph = _with_faces(line.paragraph, line.start - line.paragraph_start, line.end - line.paragraph_start)
    text = paragraph.text
    if any(item.level for item in line.paragraph.items) and not same_order(
        line.paragraph, line.start - line.paragraph_start, paragraph
    ):
        # Punctuation at its ends took its direction from the lines around it.
        turned = Paragraph(text, paragraph.styles, "ltr" if paragraph.rtl else "rtl", paragraph.fonts)
        paragraph = turned if same_order(line.paragraph, line.start - line.paragraph_start, turned) else paragraph
    # Twice, because a space in a style of its own is no longer kerned with its neighbours.
    for least in (0.01, 0) if justified and line.wrapped and " " in text else ():
        extra = (line.shaped.width - paragraph.measure(0, len(text))) / text.count(" ") or least
        pairs = zip(text, paragraph.styles, strict=True)
        paragraph = _restyled(
            paragraph,
            [run.but(letter_spacing=run.letter_spacing + extra) if char == " " else run for char, run in pairs],
        )
    return paragraph


def _restyled(paragraph: Paragraph, styles: Sequence[Run]) -> Paragraph:
    return Paragraph(paragraph.text, styles, "rtl" if paragraph.rtl else "ltr", paragraph.fonts)


def _rounded(text: Text, styles: Sequence[Run], size_step: float) -> list[Run]:
    rounded = {
        key: style.but(
            size=max(1, round(style.size / size_step)) * size_step, color=color.faded(style.color, text.opacity)
        )
        for key, style in {id(style): style for style in styles}.items()
    }
    return [rounded[id(style)] for style in styles]


def runs_as_written(text: Text, first: PlacedLine, length: int, size_step: float) -> tuple[Run, ...]:
    """Of the paragraph that begins with this line."""
    paragraph = _with_faces(first.paragraph, 0, length)
    runs = runs_of(paragraph.text, _rounded(text, paragraph.styles, size_step))
    return runs or (*_rounded(text, [first.tallest.but(rise=0.0)], size_step),)


def anchor_of(text: Text, line: PlacedLine) -> float:
    return 1 if text.align == "justify" and line.paragraph.rtl else ANCHORS[text.align]


def breaks_its_own_way(paragraph: Paragraph) -> bool:
    """Impress breaks Thai by a dictionary, carries spaces over to the next line, and has its own rule for slashes."""
    return bool(_OWN_BREAKS.search(paragraph.text))


def _descent(styles: Sequence[Run]) -> float:
    return max(EVEN_DESCENT * style.size - min(0, style.rise) for style in styles)


class _Planner:
    def __init__(self, text: Text, size_step: float) -> None:
        self.text, self.size_step, self.room = text, size_step, text.width / text.stretch
        self.made: list[PlannedParagraph] = []
        self.top = self.bottom = 0.0

    def add_wrapping(self, lines: list[PlacedLine]) -> bool:
        first, justified = lines[0], self.text.align == "justify"
        if len(lines) < 2 or breaks_its_own_way(first.paragraph):
            return False
        starts = [line.start - first.start for line in lines]
        paragraph, anchor = _with_faces(first.paragraph, 0, lines[-1].end - first.start), anchor_of(self.text, first)
        paragraph = _restyled(paragraph, _rounded(self.text, paragraph.styles, self.size_step))
        spans = list(pairwise([*starts, len(paragraph.text)]))
        if any(start >= end for start, end in spans):
            return False
        tail = max(abs(trailing_spacing(paragraph, start, end)) for start, end in spans)
        if tail and (anchor or justified):  # the app would shift all lines but the last
            return False
        descents = [_descent(paragraph.styles[start:end]) for start, end in spans]
        bottoms = [line.baseline + descent for line, descent in zip(lines, descents, strict=True)]
        pitch = (bottoms[-1] - bottoms[0]) / (len(lines) - 1)
        gap = bottoms[0] - pitch - self.bottom if self.made else 0
        at = first.x + first.shaped.width * anchor
        if (
            any(abs(bottom - bottoms[0] - index * pitch) > _EVEN for index, bottom in enumerate(bottoms))
            or any(abs(line.x + line.shaped.width * anchor - at) > _EVEN for line in lines)
            or gap < -_EVEN
            or pitch <= max(descents)
        ):
            return False
        doubt = DOUBT + abs(measuring_error(paragraph) - 1)
        least = max(paragraph.measure(start, end) for start, end in spans)
        most = min(paragraph.measure(start, paragraph.next_break(end)) for start, end in spans[:-1])
        for width in [first.shaped.width] if justified else [self.room, (least + most) / 2]:
            if all(paragraph.wrap(width + way * (width * doubt + tail), split_words=True) == starts for way in (-1, 1)):
                align = "justify" if justified else self.text.align
                self._add(paragraph, first, align, at - width * anchor, width, pitch, max(0, gap), bottoms[0])
                self.bottom = bottoms[-1]
                return True
        return False

    def add_line(self, line: PlacedLine) -> bool:
        paragraph, anchor = as_paragraph(line, self.text.align == "justify"), anchor_of(self.text, line)
        paragraph = _restyled(paragraph, _rounded(self.text, paragraph.styles, self.size_step))
        descent = _descent(paragraph.styles or [line.tallest])
        bottom, usual = line.baseline + descent, line.tallest.size * max(self.text.line_height, 0.5)
        height = bottom - self.bottom if self.made else max(usual, 2 * descent)
        if height <= descent:
            return False
        width = max(self.room, line.shaped.width * (max(1, measuring_error(paragraph)) + 4 * DOUBT) + 2)
        align = {0: "left", 0.5: "center", 1: "right"}[anchor]
        self._add(paragraph, line, align, line.x + (line.shaped.width - width) * anchor, width, height, 0, bottom)
        self.bottom = bottom
        return True

    def _add(
        self,
        paragraph: Paragraph,
        line: PlacedLine,
        align: str,
        left: float,
        width: float,
        pitch: float,
        gap: float,
        bottom: float,
    ) -> None:
        if not self.made:
            self.top = bottom - pitch
        runs = runs_of(paragraph.text, paragraph.styles) or runs_as_written(self.text, line, 0, self.size_step)
        stretch = self.text.stretch
        self.made.append(
            PlannedParagraph(runs, align, paragraph.rtl, left * stretch, (left + width) * stretch, pitch, gap)
        )
