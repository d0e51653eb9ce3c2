"""A text as one box that behaves as a person expects: it has the element's own frame, wraps again when it is
retyped, and spaces its lines by their size."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from bridge.design import Text, layout
from bridge.design.fonts import FontSet
from bridge.design.layout import PlacedLine
from bridge.design.shaping import Paragraph
from bridge.formats.slides import text_plan
from bridge.formats.slides.styles import OdfStyle
from bridge.formats.slides.text_plan import DOUBT, Plan, PlannedParagraph, anchor_of
from bridge.formats.slides.typesetting import DOTS_PER_PT, EVEN_DESCENT, spaced, trailing_spacing

SIZE_STEP = 0.1  # Impress saves no finer font sizes
ASTRAY = 0.5  # the most that a line may lie from its place, in points

_SAME = 0.05
_SPARE = 0.5


def plan(text: Text, fonts: FontSet) -> Plan | None:
    """Where that would move a line, it is the exact plan, with fixed line heights."""
    lines = layout.lay_out(text, fonts)
    rule = f"{round(100 * text.line_height / (1 + EVEN_DESCENT))}%"
    width, top = safe_width(text, lines, text.width), top_for(lines, rule, None)
    anchors = [line.x + line.shaped.width * anchor_of(text, line) for line in lines if line.text] or [0]
    one_way = text.align != "justify" or len({line.paragraph.rtl for line in lines}) == 1
    if width is None or top is None or max(anchors) - min(anchors) > _SAME or not one_way:
        return text_plan.plan(text, fonts, SIZE_STEP)
    left, paragraphs = left_for(text, lines, width), list[PlannedParagraph]()
    for first, *later in _by_paragraph(lines):
        runs = text_plan.runs_as_written(text, first, (later or [first])[-1].end - first.start, SIZE_STEP)
        paragraphs.append(PlannedParagraph(runs, text.align, first.paragraph.rtl, left, left + width, 0, 0))
    height = max(text.height, top + 1)
    made = Plan((left, top, width, height - top), paragraphs, (0, 0, text.width, height), rule)
    # Lines that an app placed, none of them wrapped, say nothing of how wide the text may become.
    if text.lines and len(lines) == len(paragraphs) and text.align != "justify":
        widest = max(line.shaped.width for line in lines) * text.stretch
        left = left_for(text, lines, widest)
        paragraphs = [replace(paragraph, left=left, right=left + widest) for paragraph in paragraphs]
        return Plan((left, top, widest, height - top), paragraphs, (left, 0, widest, height), rule, wraps=False)
    return made


def _by_paragraph(lines: Sequence[PlacedLine]) -> list[list[PlacedLine]]:
    return [list(group) for _, group in groupby(lines, key=lambda line: line.paragraph_start)]


def left_for(text: Text, lines: Sequence[PlacedLine], width: float) -> float:
    """Where a column of this width begins, in the element's own frame."""
    line = next((line for line in lines if line.text), lines[0])
    anchor = anchor_of(text, line)
    return (line.x + line.shaped.width * anchor) * text.stretch - width * anchor


def top_for(lines: Sequence[PlacedLine], rule: str, fonts: FontSet | None) -> float | None:
    """Where a column with this `fo:line-height` begins, or None if it cannot put all lines in their places.

    Without `fonts`, it is a box whose line spacing does not depend on the font.
    """
    style, tops, height = OdfStyle({"fo:line-height": rule}), [], 0.0
    if rule.endswith("%") and len(lines) > 1 and not lines[0].text:  # Impress does not space an empty first paragraph
        height, lines = sum(extents_of(lines[0], fonts)), lines[1:]
    for line in lines:
        above, whole = spaced(*extents_of(line, fonts), style, 1)
        tops.append(line.baseline - height - above)
        height += whole
    return (max(tops) + min(tops)) / 2 if max(tops) - min(tops) <= 2 * ASTRAY else None


def extents_of(line: PlacedLine, fonts: FontSet | None) -> tuple[float, float]:
    ascents, descents = [], []
    for run in set(line.styles or [line.tallest]):
        ascent, descent = fonts.face(run.font, run.weight, run.italic).extents[:2] if fonts else (1, EVEN_DESCENT)
        size = max(1, round(run.size / SIZE_STEP)) * SIZE_STEP
        ascents.append(ascent * size + max(0, run.rise))
        descents.append(descent * size - min(0, run.rise))
    return max(ascents), max(descents)


def _doubt(paragraph: Paragraph) -> float:
    """Impress rounds a size when it saves, and again to measure."""
    sizes = {item.style.size for item in paragraph.items}
    errors = (round(round(size / SIZE_STEP) * SIZE_STEP * DOTS_PER_PT) / DOTS_PER_PT / size - 1 for size in sizes)
    return DOUBT + max(map(abs, errors), default=0)


def roomy_width(text: Text, lines: Sequence[PlacedLine]) -> float:
    """The least in which no line wraps a second time."""
    widths = (line.shaped.width * (1 + 2 * _doubt(line.paragraph)) + _tail(line) for line in lines)
    return (max(widths) + 2 * _SPARE) * text.stretch


def _tail(line: PlacedLine) -> float:
    start, end = line.start - line.paragraph_start, line.end - line.paragraph_start
    return abs(trailing_spacing(line.paragraph, start, end)) if end > start else 0


def safe_width(text: Text, lines: Sequence[PlacedLine], near: float) -> float | None:
    """The width nearest to `near` at which Impress surely wraps as `lines` do, if there is one."""
    least, most, wrapping = 1.0, math.inf, []
    for group in _by_paragraph(lines):
        paragraph, starts = group[0].paragraph, [line.start - line.paragraph_start for line in group]
        if len(group) == 1:
            least = max(least, roomy_width(text, group) / text.stretch)
            continue
        spans, tail, doubt = list(pairwise([*starts, len(paragraph.text)])), max(map(_tail, group)), _doubt(paragraph)
        shifts = anchor_of(text, group[0]) or text.align == "justify" or paragraph.rtl  # all lines but the last
        if text_plan.breaks_its_own_way(paragraph) or (shifts and tail > ASTRAY):
            return None
        least = max(least, *(paragraph.measure(*span) * (1 + doubt) + tail for span in spans))
        longer = (paragraph.measure(start, paragraph.next_break(end)) for start, end in spans[:-1])
        most = min(most, min(longer) * (1 - doubt) - tail)
        wrapping.append((paragraph, starts))
    width = min(max(near / text.stretch, least), most)
    if text.align == "justify" and wrapping:
        width = max(line.shaped.width for line in lines if line.wrapped)
    if least <= width <= most and all(one.wrap(width, split_words=True) == starts for one, starts in wrapping):
        return width * text.stretch
    return None
