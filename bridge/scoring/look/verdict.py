"""What one thing in the target earned, and the words for what it lost."""

from __future__ import annotations

import cmath
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from bridge.design import color, paths
from bridge.scoring.look.grid import Floats, Grid

Phrase = str | Callable[[], str]

_BACKGROUND_WEIGHT = 0.4
_DIRECTIONS = ("to the right", "down and to the right", "down", "down and to the left", "to the left",
               "up and to the left", "up", "up and to the right")  # fmt: skip


@dataclass(frozen=True)
class Thing:
    index: int  # of the target's element
    type: str
    label: str
    name: str  # in a sentence
    box: paths.Bounds
    weight: float  # how much a viewer would miss it
    ground: float = 0  # the share of the canvas in which it serves as the background

    def as_background(self, degree: float, area: float) -> Thing:
        """What fills the canvas is easily guessed, so it earns less. Without it, all else counts for less."""
        return replace(self, weight=self.weight * (1 - degree * (1 - _BACKGROUND_WEIGHT)), ground=degree * area)

    @property
    def say(self) -> float:
        """In what most things do. It is flatter than the weight, so that one large thing is not most."""
        return math.sqrt(self.weight)


@dataclass(frozen=True)
class Verdict:
    thing: Thing
    credit: float
    faults: Mapping[str, float]  # sentences, with the credit that each lost
    terms: Mapping[str, float] = field(default_factory=dict)
    submitted: int | None = None  # the element that stands for it most

    def scaled(self, factor: float, sentence: str) -> Verdict:
        lost = self.credit * (1 - factor)
        return replace(self, credit=self.credit - lost, faults={**self.faults, sentence: lost})

    @classmethod
    def missing(cls, thing: Thing) -> Verdict:
        return cls(thing, 0, {f"{thing.name} is missing": 1})

    @classmethod
    def of(
        cls,
        thing: Thing,
        weights: Floats,
        terms: Mapping[str, Floats],
        phrases: Mapping[str, Phrase],
        submitted: int | None,
    ) -> Verdict:
        """The credit is the weighted mean, over the thing's parts, of the product of the terms."""
        shares = weights / weights.sum()
        values = np.empty((len(terms), len(shares)))
        for row, term in enumerate(terms.values()):
            values[row] = term
        credits, blame = values.prod(axis=0), -np.log(np.maximum(values, 1e-9))
        lost = blame / np.maximum(blame.sum(axis=0), 1e-12) * (1 - credits) @ shares
        faults: dict[str, float] = {}
        for name, amount in zip(terms, lost.tolist(), strict=True):
            if amount > 1e-9:
                sentence = phrase if isinstance(phrase := phrases[name], str) else phrase()
                sentence = sentence.replace("{}", thing.name, 1)
                faults[sentence] = faults.get(sentence, 0) + amount
        means = dict(zip(terms, (values @ shares).tolist(), strict=True))
        return cls(thing, float(credits @ shares), faults, means, submitted)


@dataclass(frozen=True)
class Junk:
    """Something that shows in the submission and not in the target."""

    sentence: str
    area: float  # a share of the canvas, by how much it stands out
    box: paths.Bounds
    index: int | None = None  # of the submission's element, where it is one
    type: str = "shape"
    label: str = ""


def weight_of(area: float) -> float:
    """Of a thing that takes up this share of the canvas. Small things are missed more than their area says."""
    return float(area**0.44)


def quoted(words: str) -> str:
    return f"“{words if len(words) <= 40 else words[:39].rstrip() + '…'}”"


def moved(offset: complex, grid: Grid) -> str:
    direction = _DIRECTIONS[round(cmath.phase(offset) / (math.pi / 4)) % 8]
    return f"{max(1, round(abs(offset) / grid.scale))} px too far {direction}"


def resized(log_ratio: float, larger: str = "large", smaller: str = "small") -> str:
    return f"{max(0.01, abs(math.expm1(log_ratio))):.0%} too {larger if log_ratio > 0 else smaller}"


def turned(degrees: float) -> str:
    return f"turned {max(1, abs(round(degrees)))} degrees too far {'clockwise' if degrees > 0 else 'anticlockwise'}"


def recolored(submitted: Floats, wanted: Floats) -> str:
    return "is {} where it should be {}".format(*(color.to_hex(*rgb[:3] / 255) for rgb in (submitted, wanted)))
