"""Where Chromium puts the lines of a Penpot text, given the CSS that Penpot's SVG renderer uses.

The reader takes its lines from here, and the writer checks its own work against it.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from bridge.design import Run
from bridge.design.fonts import FontSet
from bridge.design.layout import ANCHORS
from bridge.design.model import Align
from bridge.design.shaping import Paragraph

_UNIT = 64  # Chromium lays out in sixty-fourths of a pixel


@dataclass(frozen=True)
class Block:
    """A paragraph of Penpot's. An empty one still has one style, which gives it its height."""

    text: str
    styles: Sequence[Run]
    align: Align
    line_height: float
    direction: str = "auto"


@dataclass(frozen=True)
class FlowedLine:
    """`start` is an offset into the blocks' texts joined by newlines; `x` is the left edge without trailing spaces."""

    start: int
    x: float
    baseline: float
    justified_to: float | None = None


def rounded_extents(style: Run, fonts: FontSet) -> tuple[int, int]:
    """Ascent and descent in whole pixels. On Linux, a descent that was rounded down takes a pixel from the ascent."""
    exact_ascent, exact_descent, _ = (
        share * style.size for share in fonts.face(style.font, style.weight, style.italic).extents
    )
    ascent, descent = math.floor(exact_ascent + 0.5), math.floor(exact_descent + 0.5)
    return (ascent - 1, descent + 1) if descent < exact_descent - 1e-4 and ascent else (ascent, descent)


def line_box(styles: Iterable[Run], line_height: float, fonts: FontSet) -> tuple[float, float]:
    """Room above and below the baseline. The room above is a whole number of pixels."""
    above = below = 0.0
    for style in set(styles):
        ascent, descent = rounded_extents(style, fonts)
        height = math.floor(style.size * line_height * _UNIT + 1e-3) / _UNIT
        own = math.floor((height + ascent - descent) / 2)
        above, below = max(above, own), max(below, height - own)
    return above, below


def advance(paragraph: Paragraph, start: int, end: int) -> float:
    """Trailing spaces and letter spacing take room, since Penpot sets `white-space: break-spaces`."""
    if end <= start:
        return 0
    visible = paragraph.visible_end(start, end)
    room = paragraph.measure(start, visible) + (paragraph.styles[visible - 1].letter_spacing if visible > start else 0)
    if visible < end:
        room += paragraph.shape(visible, end).width + paragraph.styles[end - 1].letter_spacing
    return room


def _spans(paragraph: Paragraph, width: float) -> Iterator[tuple[int, int]]:
    text, start, end = paragraph.text, 0, 0
    after_spaces = (index + 1 for index in range(len(text) - 1) if text[index : index + 2] == "  ")
    for offset in sorted({*paragraph.breaks, *after_spaces}) if math.isfinite(width) else ():
        if end > start and advance(paragraph, start, offset) > width + 1 / _UNIT:
            yield start, end
            start = end
        end = offset
    yield start, len(text)


def flow(blocks: Sequence[Block], width: float, wraps: bool, fonts: FontSet) -> tuple[list[FlowedLine], float]:
    """The lines from the box's top left, and their height."""
    lines, top, offset = [], 0.0, 0
    paragraphs = [Paragraph(block.text, block.styles[: len(block.text)], block.direction, fonts) for block in blocks]
    for block, paragraph in zip(blocks, paragraphs, strict=True):
        for start, end in _spans(paragraph, width if wraps else math.inf):
            visible = paragraph.visible_end(start, end)
            inked = paragraph.shape(start, visible).width
            trailing = advance(paragraph, start, end) - advance(paragraph, start, visible)
            spacing = block.styles[visible - 1].letter_spacing if visible > start else 0
            free = width - inked - spacing - trailing
            justified = block.align == "justify" and end < len(block.text) and free > 0
            if justified and " " in block.text[start:visible]:
                x, justified_to = 0.0, inked + free
            else:
                from_start = block.align == "justify" or (free < 0 and wraps)
                x, justified_to = free * (paragraph.rtl if from_start else ANCHORS[block.align]), None
            above, below = line_box(block.styles[start:end] or block.styles[:1], block.line_height, fonts)
            lines.append(FlowedLine(offset + start, x + trailing * paragraph.rtl, top + above, justified_to))
            top += above + below
        offset += len(block.text) + 1
    return lines, top
