"""Measures and wraps words as Penpot will."""

from __future__ import annotations

import math
from bisect import bisect_left
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

from bridge.crew.layers import Words
from bridge.design import Run, Text
from bridge.design.fonts import default_fonts
from bridge.design.model import Line
from bridge.design.shaping import Paragraph, paragraphs
from bridge.formats.penpot import flow

_MOST_BALANCED = 3  # lines


def _run(words: Words) -> Run:
    return Run(text=words.text, font=words.font, size=words.size, weight=words.weight, color=words.ink.color)


@lru_cache(maxsize=4096)
def _paragraphs(run: Run) -> list[Paragraph]:
    return [paragraph for _, paragraph in paragraphs((run,), "auto", default_fonts())]


def unwrapped_width(words: Words) -> float:
    return math.ceil(max(flow.advance(one, 0, len(one.text)) for one in _paragraphs(_run(words))))


def line_starts(words: Words, width: float) -> list[int]:
    run = _run(words)
    blocks = [flow.Block(line, [run] * max(1, len(line)), "left", words.line_height) for line in words.text.split("\n")]
    return [line.start for line in flow.flow(blocks, width, words.across != "auto", default_fonts())[0]]


def as_text(words: Words) -> Text:
    lines = tuple(Line(start=start) for start in line_starts(words, words.width))
    box = {"x": words.x, "y": words.y, "width": words.width, "height": words.height}
    return Text(runs=(_run(words),), align=words.align, line_height=words.line_height, lines=lines, **box)


def break_long_words(words: Words) -> None:
    """Penpot would let a word that is wider than its box run over whatever is beside it."""
    pieces = []
    for paragraph in _paragraphs(_run(words)):
        cuts = [0]
        for start, end in pairwise([0, *paragraph.breaks]):
            while (end_of_line := paragraph.line_end(start, words.width, True)) < paragraph.visible_end(start, end):
                cuts.append(start := end_of_line)
        pieces += [paragraph.text[start:end] for start, end in pairwise([*cuts, len(paragraph.text)])]
    words.text = "\n".join(pieces)


def balance(words: Words, room: float) -> None:
    """Narrows a short text until its lines are about even, so that no word is left alone on the last."""
    if 1 < (lines := len(line_starts(words, room))) <= _MOST_BALANCED and "\n" not in words.text:
        longest = max(unwrapped_width(replace(words, text=word)) for word in words.text.split())
        widths = range(int(longest if longest < room else room / 2), int(room) + 1)
        at = bisect_left(widths, True, key=lambda width: len(line_starts(words, width)) <= lines, hi=len(widths) - 1)
        words.across, words.width = "fix", min(room, widths[at] + words.size // 2)
