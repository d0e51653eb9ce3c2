"""The parts of an edit, and how far a submission has come with each."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bridge.design import paths
from bridge.scoring.look.grid import Floats, Mask, length, ramp
from bridge.scoring.look.verdict import Junk
from bridge.tasks.kinds.edit.changes import overlap
from bridge.tasks.kinds.edit.inspection import Inspection, Key
from bridge.tasks.kinds.edit.text_marks import Marks

_SHARPNESS = 1.5  # so that a guess which happens to be nearer than the start earns little
_UNMOVED = 0.02  # of the way: less is an app's rounding
_LEFT_BEHIND = 0.6  # what it costs to make the new and leave the old
_PIXELS_DONE = 0.97


def is_same_junk(one: Junk, other: Junk) -> bool:
    return one.type == other.type and (one.sentence == other.sentence or overlap(one.box, other.box) > 0.5)


def _left_of(old: Sequence[Junk], found: Inspection) -> float:
    """The share of it that is still there."""
    left = sum(junk.area for junk in found.findings.junk if any(is_same_junk(junk, one) for one in old))
    return min(1, left / sum(one.area for one in old)) if old else 0


@dataclass(frozen=True)
class Progress:
    share: float
    sentence: str  # on what is missing


@dataclass(frozen=True)
class ThingPart:
    """A thing of the goal that the start lacks, or has in another state."""

    key: Key
    box: paths.Bounds
    weight: float
    ways: dict[str, tuple[float, float]]  # for each aspect that must change, its mark at the start and when done
    kept: Marks  # of the other aspects, as well as the app can hold them
    old: Sequence[Junk]  # what the start shows in its place

    def progress(self, found: Inspection) -> Progress:
        marks, verdict = found.marks[self.key], found.verdicts[self.key]
        gone = [ramp((marks.get(name, 0) - a) / (b - a), _UNMOVED, 1) for name, (a, b) in self.ways.items()]
        made = float(np.mean(np.power(gone, _SHARPNESS)))
        made *= math.prod(min(1, (marks.get(name, 1) + 1e-9) / (best + 1e-9)) for name, best in self.kept.items())
        left = _LEFT_BEHIND * _left_of(self.old, found)
        if left > 1 - made:
            return Progress(made * (1 - left), self.old[0].sentence)
        unsaid = f"{verdict.thing.name} is not as the instruction asks"
        return Progress(made * (1 - left), max(verdict.faults, key=verdict.faults.__getitem__, default=unsaid))


@dataclass(frozen=True)
class PixelPart:
    """A change that leaves no thing to look for: a removal, a new order or a new background."""

    sentence: str
    box: paths.Bounds | None
    weight: float
    where: Mask
    wanted: Floats  # the goal's colours there
    slack: Floats
    way: Floats  # how far the start's colours are from those, beyond the slack
    old: Sequence[Junk]  # what is to be removed, which may have been put elsewhere

    def progress(self, found: Inspection) -> Progress:
        off = np.clip(length(found.colors[self.where] - self.wanted) - self.slack, 0, self.way)
        made = float(ramp(1 - off.sum() / self.way.sum(), _UNMOVED, _PIXELS_DONE)) ** _SHARPNESS
        return Progress(min(made, 1 - _left_of(self.old, found)), self.sentence)


Part = ThingPart | PixelPart
