"""Which of a design's elements show, by the reward's own measures."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property

from bridge.design import Design, Element
from bridge.design.fonts import FontSet
from bridge.scoring.look import survey
from bridge.scoring.look.grid import Grid, apart
from bridge.scoring.look.letters import read_letters
from bridge.scoring.look.originals import Originals
from bridge.scoring.look.scene import Scene

_UNNOTICED = 2.5  # a colour difference
_UNNOTICED_SHARE = 0.05  # of a letter's ink
_MOST_TRIALS = 60  # each draws the design a few times


def shown_elements(design: Design, fonts: FontSet) -> list[Element]:
    """Without those that are covered, off the canvas, clear, or in the colour of what is behind them.

    Each may hide only because of another, as two equal shapes in one place do. So none goes unless the look stays.
    """
    originals = Originals(design)
    whole = look = _Look(design, range(len(design.elements)), fonts, originals)
    needed, groups = set[int](), list[list[int]]()
    for _ in range(_MOST_TRIALS):
        if not (group := groups.pop() if groups else sorted(look.hidden - needed)):
            break
        trial = _Look(design, sorted(set(look.kept) - set(group)), fonts, originals)
        if trial.is_like(whole):
            look = trial
        elif len(group) == 1:
            needed.update(group)
        else:
            groups += [group[len(group) // 2 :], group[: len(group) // 2]]
    return [design.elements[index] for index in look.kept]


class _Look:
    """A design with only the elements at `kept`."""

    def __init__(self, design: Design, kept: Sequence[int], fonts: FontSet, originals: Originals) -> None:
        self.kept = kept
        part = design.but(elements=tuple(design.elements[index] for index in kept))
        self._scene = Scene([part], Grid.of(design), fonts, originals)
        shown, _ = read_letters(self._scene)
        self._letters = {(kept[letter.layer.index], letter.offset): letter for letter in shown}

    @cached_property
    def hidden(self) -> set[int]:
        painted = {self.kept[layer.index] for layer, missed in survey.prominence(self._scene).items() if missed.any()}
        return set(self.kept) - painted - {index for index, _ in self._letters}

    def is_like(self, other: _Look) -> bool:
        return self._letters.keys() == other._letters.keys() and all(self._likenesses(other))

    def _likenesses(self, other: _Look) -> Iterator[bool]:
        yield bool(apart(self._scene.backdrop, other._scene.backdrop).max() <= _UNNOTICED)
        for key, ours in self._letters.items():
            theirs = other._letters[key]
            yield abs(ours.seen - theirs.seen) <= _UNNOTICED_SHARE
            yield abs(ours.contrast - theirs.contrast) <= _UNNOTICED
