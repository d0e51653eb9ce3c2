"""Letters in reading order, as a viewer would join them into lines and words."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import regex
from scipy.spatial import cKDTree

from bridge.scoring.look.letters import Letter

_SAME_LINE = 1.2, 0.45  # ems: the widest gap, and the furthest step off the baseline
_OVERLAP = 0.3
_SPACE = 0.11  # ems beyond the line's usual gap
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\u3000-\u303f\uff00-\uffef]")
_HYPHENS = "-‐–—/"


def _gap(first: Letter, second: Letter) -> complex:
    """In ems, along the line and across it."""
    return (second.start - first.end) / (first.along * math.sqrt(second.em / first.em))


def _spacing(first: Letter, second: Letter) -> float:
    """Letters of two boxes that overlap, or are not level, are as far apart as that."""
    gap = _gap(first, second)
    return gap.real if first.layer is second.layer else max(gap.real, -gap.real / 2, abs(gap.imag))


class Lines:
    """`letters` has None between lines. `breaks[i]` says that a word may begin at `i`."""

    def __init__(self, letters: Sequence[Letter]) -> None:
        self.letters: list[Letter | None] = [None]
        self.breaks = [True]
        for line in _joined(_stretches(letters)):
            gaps = [_spacing(a, b) for a, b in pairwise(line)]
            usual = max(0, sorted(gaps)[len(gaps) // 4]) if len(gaps) > 1 else 0
            self.letters += [*line, None]
            self.breaks.append(True)
            for gap, (a, b) in zip(gaps, pairwise(line), strict=True):
                self.breaks.append(
                    gap > usual + _SPACE or a.char in _HYPHENS or bool(_UNSPACED.search(a.char + b.char))
                )
            self.breaks.append(True)
        self.text = "".join(letter.char if letter else "\n" for letter in self.letters)
        self.folded = "".join(char.lower()[0] for char in self.text)
        self.centres = np.array([letter.centre if letter else 0 for letter in self.letters], complex)

    def __getitem__(self, span: range) -> list[Letter]:
        return [letter for letter in self.letters[span.start : span.stop] if letter]

    def words(self, cuts: Sequence[object]) -> Iterator[range]:
        """A word also ends where the value in `cuts` changes. Letters with None there are passed over."""
        start = 0
        for place in range(1, len(self.letters)):
            if self.breaks[place] or cuts[place] != cuts[start]:
                if self.letters[start] and cuts[start] is not None:
                    yield range(start, place)
                start = place


def _stretches(letters: Sequence[Letter]) -> list[list[Letter]]:
    """Letters that were typed one after another, and stand close."""
    found: list[list[Letter]] = []
    for letter in letters:
        last = found[-1][-1] if found else None
        if last and last.layer is letter.layer and last.line == letter.line and _gap(last, letter).real < _SAME_LINE[0]:
            found[-1].append(letter)
        else:
            found.append([letter])
    return found


def _joined(stretches: list[list[Letter]]) -> Iterator[list[Letter]]:
    following, followers = dict[int, int](), set[int]()
    if len(stretches) > 1:
        starts, ends = np.array([(one[0].start, one[-1].end) for one in stretches]).T[..., None].copy().view(float)
        links = []
        for first, nearest in enumerate(cKDTree(starts).query(ends, k=min(6, len(stretches)))[1].tolist()):
            for second in nearest:
                a, b = stretches[first][-1], stretches[second][0]
                gap, turn = _gap(a, b), b.along / a.along
                level = abs(gap.imag) < _SAME_LINE[1] and abs(turn.imag) < 0.1 * turn.real
                if level and -_OVERLAP < gap.real < _SAME_LINE[0] and ((b.centre - a.centre) / a.along).real > 0:
                    restyled = (a.face, a.size, a.color) != (b.face, b.size, b.color)
                    links.append((abs(gap.real) + 3 * abs(gap.imag) + 0.3 * restyled, first, second))
        for _, first, second in sorted(links):
            if first != second and first not in following and second not in followers:
                following[first] = second
                followers.add(second)
    done = set[int]()
    for head in sorted(range(len(stretches)), key=followers.__contains__):  # a ring of letters has no free end
        line, place = [], head
        while place >= 0 and place not in done:
            done.add(place)
            line += stretches[place]
            place = following.get(place, -1)
        if line:
            yield line


def spelled(letters: Sequence[Letter]) -> str:
    """As they were typed, with a space wherever something was passed over."""
    parts, last = [], None
    for letter in sorted(letters, key=lambda letter: (letter.layer.index, letter.offset)):
        if last and last.layer is letter.layer:
            spaced = letter.offset > last.offset + 1
        else:
            spaced = last is not None and abs(_gap(last, letter)) > _SPACE
        typed = getattr(letter.layer.element, "text", "")[letter.offset : letter.offset + 1]
        parts.append(" " * spaced + (typed if typed.upper() == letter.char else letter.char))
        last = letter
    return "".join(parts)
