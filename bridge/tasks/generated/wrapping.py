"""Breaks words into lines of even length, with room to spare, so that every app breaks them alike."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import regex

from bridge.design import Run
from bridge.design.fonts import FontSet
from bridge.design.shaping import Paragraph
from bridge.tasks.generated.topics import BREAK
from bridge.tasks.generated.typography import Style

SLACK = 1.03  # a box is at least this much wider than its lines, and narrower than a line with one more word

_WIDE = "\u3041-\u30ff\u3400-\u9fff"
_NEVER_FIRST = "ーぁぃぅぇぉっゃゅょァィゥェォッャュョ・"
_AT_SPACES = re.compile(f"(?<=[ {BREAK}、。，])(?=[^ !?:;»」）·–—])")
_AT_CHARACTERS = re.compile(f"{_AT_SPACES.pattern}|(?<=[{_WIDE}])(?=[{_WIDE}])(?![{_NEVER_FIRST}])")
# Text that apps break at its spaces and nowhere else.
_PLAIN = regex.compile(
    r"(?:[\p{Latin}\p{Cyrillic}\p{Greek}\p{Hebrew}\p{Arabic}\p{Devanagari}\p{M}\d’]+[.,،:!?]?(?: |$))+"
)


@dataclass(frozen=True)
class Wrapped:
    """Lengths are in ems."""

    lines: list[str]
    width: float  # of the longest line
    rewraps_at: float  # a box this wide would break the text elsewhere; 0 if the breaks must be typed


class _Measured:
    def __init__(self, text: str, style: Style, fonts: FontSet) -> None:
        pieces = (_AT_SPACES if BREAK in text else _AT_CHARACTERS).split(text)
        self.text, self._tracking = text.replace(BREAK, ""), style.tracking
        self.ends = [len("".join(pieces[: n + 1]).replace(BREAK, "")) for n in range(len(pieces))]
        run = Run(text="", font=style.font, weight=style.weight, italic=style.italic, size=1)
        self._paragraph = Paragraph(self.text, [run] * len(self.text), "auto", fonts)

    def width(self, start: int, end: int) -> float:
        return self._paragraph.measure(start, end) + self._tracking * (end - start)

    def filled(self, room: float) -> list[int]:
        """The start of each line, and the text's end."""
        starts = [0]
        for end, following in pairwise(self.ends):
            if self.width(starts[-1], following) > room:
                starts.append(end)
        return [*starts, len(self.text)]

    def longest(self, starts: list[int]) -> float:
        return max(self.width(start, end) for start, end in pairwise(starts))


_measured = lru_cache(maxsize=512)(_Measured)


def wrap(text: str, style: Style, room: float, most_lines: int, fonts: FontSet) -> Wrapped | None:
    """None if it takes more lines, or a word is too long."""
    if "\n" in text:
        parts = [wrap(part, style, room, most_lines, fonts) for part in text.split("\n")]
        lines = [line for part in parts if part for line in part.lines]
        fits = all(parts) and len(lines) <= max(most_lines, len(parts))
        return Wrapped(lines, max(part.width for part in parts if part), 0) if fits else None
    words = _measured(text, style, fonts)
    starts = words.filled(room / SLACK)
    if len(starts) - 1 > most_lines or words.longest(starts) > room / SLACK:
        return None
    while len(tighter := words.filled(words.longest(starts) - 0.01)) == len(starts) and tighter != starts:
        starts = tighter
    lines = [words.text[start:end].rstrip(" ") for start, end in pairwise(starts)]
    longer = [words.width(start, words.ends[words.ends.index(end) + 1]) for start, end in pairwise(starts[:-1])]
    rewraps_at = min(longer, default=0) if _PLAIN.fullmatch(words.text) else 0
    return Wrapped(lines, words.longest(starts), rewraps_at)
