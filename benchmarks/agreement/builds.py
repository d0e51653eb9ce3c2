"""Other ways to build the same look. None of them is a mistake."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from random import Random

from benchmarks.agreement import edits
from benchmarks.agreement.edits import DoesNotApply, pick, pick_of, replaced
from bridge.design import Design, Element, Line, Shape, Text, geometry, layout, paths
from bridge.design.color import alpha_of
from bridge.design.fonts import default_fonts
from bridge.design.itemize import runs_of

_OVERLAP = 3  # pixels that each half reaches past the middle, so that no seam shows


def _parts(text: Text, pattern: str) -> Iterator[Element]:
    """A box for each match of the pattern in each line."""
    fonts = default_fonts()
    for line in layout.lay_out(text, fonts):
        start = line.start - line.paragraph_start
        for found in re.finditer(pattern, line.text):
            before = line.paragraph.shape(start, start + found.start()).width if found.start() else 0
            part = layout.from_lines(
                runs_of(found[0], line.styles[found.start() : found.end()]),
                [Line(start=0, x=line.x + before, baseline=line.baseline)],
                geometry.placement(text),
                fonts,
                direction="rtl" if line.paragraph.rtl else "ltr",
            )
            if part:
                yield part.but(opacity=text.opacity)


def line_by_line(design: Design, random: Random) -> Design:
    index, text = pick_of(Text, design, random, lambda text: len(layout.lay_out(text, default_fonts())) > 1)
    return replaced(design, index, *_parts(text, ".+"))


def word_by_word(design: Design, random: Random) -> Design:
    index, text = pick_of(Text, design, random, lambda text: 1 < len(text.text.split()) < 9)
    return replaced(design, index, *_parts(text, r"\S+"))


def _is_solid(shape: Shape) -> bool:
    return isinstance(shape.fill, str) and alpha_of(shape.fill) == shape.opacity == 1 and not shape.stroke


def shape_in_halves(design: Design, random: Random) -> Design:
    index, shape = pick_of(
        Shape, design, random, lambda shape: _is_solid(shape) and max(shape.width, shape.height) > 8 * _OVERLAP
    )
    width, height = shape.width, shape.height
    if width > height:
        boxes = [(x, 0.0, width / 2 + _OVERLAP, height) for x in (0.0, width / 2 - _OVERLAP)]
    else:
        boxes = [(0.0, y, width, height / 2 + _OVERLAP) for y in (0.0, height / 2 - _OVERLAP)]
    halves = []
    for box in boxes:
        half = shape.but(**geometry.box_under(geometry.placement(shape), box))
        if shape.shape != "rect" or shape.radius:
            outline = paths.combine(geometry.outline(shape), paths.rect(*box))
            data = re.sub(r"\d+\.\d+", lambda number: f"{float(number[0]):.1f}", paths.to_data(outline))
            half = half.but(shape="path", radius=0, path=data)
        halves.append(half)
    return replaced(design, index, *halves)


def page_as_rectangle(design: Design, random: Random) -> Design:
    if design.background == "#ffffff":
        raise DoesNotApply
    page = Shape(x=0, y=0, width=design.width, height=design.height, fill=design.background)
    return edits.inserted(design.but(background="#ffffff"), 0, page)


def leftover_off_canvas(design: Design, random: Random) -> Design:
    _, element = pick(design, random)
    leftover = element.but(x=design.width + element.width + element.height)
    return edits.inserted(design, random.randint(0, len(design.elements)), leftover)


def leftover_hidden(design: Design, random: Random) -> Design:
    """A first try that lies under a shape or a picture."""
    index, cover = pick(design, random, lambda element: not isinstance(element, Text))
    share = random.uniform(0.2, 0.6)
    box = (cover.width * (1 - share) / 2, cover.height * (1 - share) / 2, cover.width * share, cover.height * share)
    return edits.inserted(design, index, Shape(**geometry.box_under(geometry.placement(cover), box), fill="#729fcf"))


BUILDS: dict[str, Callable[[Design, Random], Design]] = {
    build.__name__.replace("_", " "): build
    for build in (line_by_line, word_by_word, shape_in_halves, page_as_rectangle, leftover_off_canvas, leftover_hidden)
}
