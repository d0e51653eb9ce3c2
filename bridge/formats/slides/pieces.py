"""Ways to cut a line of text into pieces without changing its look."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby, pairwise

import regex

from bridge.design.shaping import Paragraph

_CLUSTER = regex.compile(r"\X")


def one_way_pieces(paragraph: Paragraph) -> Iterator[tuple[int, int, float]]:
    """Start, end and left edge of each stretch that runs in one direction, without the spaces around it."""
    text = paragraph.text
    places = paragraph.shape(0, paragraph.visible_end(0, len(text))).chars
    for _, group in groupby(paragraph.items, key=lambda item: item.level):
        items = list(group)
        start, end = items[0].start, paragraph.visible_end(items[0].start, items[-1].end)
        if (start := end - len(text[start:end].lstrip())) < end:
            yield start, end, min(places[index][0] for index in range(start, end))


def safe_cuts(paragraph: Paragraph, kerned_too: bool = False) -> set[int]:
    """Offsets between letters that do not join, and do not kern unless `kerned_too`."""

    def glyphs(*offsets: int) -> tuple[list[int], float]:
        pieces = [piece for span in pairwise(offsets) for piece in paragraph.shape(*span).pieces]
        width = sum(piece.right - piece.left for piece in pieces)
        return [glyph for piece in pieces for glyph, _, _ in piece.glyphs], width

    cuts = set()
    for before, after in pairwise(_CLUSTER.finditer(paragraph.text)):
        start, cut, end = before.start(), after.start(), after.end()
        (whole, width), (apart, widths) = glyphs(start, end), glyphs(start, cut, end)
        backwards = any(item.level % 2 for item in paragraph.items_in(start, end))
        kerned = abs(width - widths - paragraph.styles[start].letter_spacing) >= 0.01
        if whole == apart and not backwards and (kerned_too or not kerned):
            cuts.add(cut)
    return cuts


def same_order(a: Paragraph, a_start: int, b: Paragraph) -> bool:
    """Whether the letters of `b` stand in the order that they have in `a`, from an offset."""
    inked = [index for index, char in enumerate(b.text) if not char.isspace()]
    ours, theirs = a.shape(a_start, a_start + len(b.text)).chars, b.shape(0, len(b.text)).chars
    return sorted(inked, key=lambda index: ours[a_start + index][0]) == sorted(
        inked, key=lambda index: theirs[index][0]
    )
