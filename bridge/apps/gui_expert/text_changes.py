"""How the words of two texts differ, and their styles. Places are counted in presses of an arrow key."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import groupby

import regex

from bridge.design import Run, Text
from bridge.design.itemize import styles_of

_CARET_STOP = regex.compile(r"\X")


@dataclass(frozen=True)
class Retyping:
    """Select `length` stops from `start`, and type `text` over them. `after` stops follow the selection."""

    start: int
    length: int
    after: int
    text: str


@dataclass(frozen=True)
class Restyling:
    """A stretch of the new words that is to get the style `new`. `old` has each style that it shows before."""

    start: int
    length: int
    old: tuple[Run, ...]
    new: Run

    def changes(self, field: str) -> bool:
        return any(getattr(style, field) != getattr(self.new, field) for style in self.old)


def caret_stops(text: Text) -> list[tuple[str, Run]]:
    styles = styles_of(text.runs)
    return [(found[0], styles[found.start()]) for found in _CARET_STOP.finditer(text.text)]


def retyping(old: Text, new: Text, whole_words: bool = False) -> Retyping | None:
    """The shortest span that makes the old words the new. With `whole_words` it begins and ends at spaces."""
    before, after = _CARET_STOP.findall(old.text), _CARET_STOP.findall(new.text)
    if before == after:
        return None
    head = _shared(before, after)
    tail = _shared(before[head:][::-1], after[head:][::-1])
    while whole_words and head and not before[head - 1].isspace():
        head -= 1
    while whole_words and tail and not before[-tail].isspace():
        tail -= 1
    return Retyping(head, len(before) - head - tail, tail, "".join(after[head : len(after) - tail]))


def restylings(old: Text, new: Text, typed: Retyping | None) -> tuple[Restyling, ...]:
    """What is left to do after `typed`. Apps differ in the style of what is typed, so it may have any near it."""
    styles = [style for _, style in caret_stops(old)] or [old.runs[0].but(text="")]
    wanted = [style for _, style in caret_stops(new)]
    held: list[tuple[Run, ...]] = [(style,) for style in styles]
    if typed:
        near = tuple(styles[max(0, typed.start - 1) : typed.start + typed.length + 1])
        held[typed.start :] = [near] * (len(wanted) - typed.start - typed.after) + held[len(held) - typed.after :]
    spans, start = [], 0
    for style, group in groupby(wanted):
        length = len(list(group))
        shown = tuple(dict.fromkeys(each for possible in held[start : start + length] for each in possible))
        if shown != (style,):
            spans.append(Restyling(start, length, shown, style))
        start += length
    return tuple(spans)


def _shared(first: list[str], second: list[str]) -> int:
    """How many stops they begin with alike."""
    pairs = enumerate(zip(first, second, strict=False))
    return next((count for count, (one, other) in pairs if one != other), min(len(first), len(second)))
