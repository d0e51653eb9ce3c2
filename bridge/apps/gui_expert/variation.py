"""What a seed changes in the GUI expert's work: its order, where it clicks, and its deliberate mistakes."""

from __future__ import annotations

import string
from collections.abc import Iterable, Sequence
from random import Random
from typing import Literal, TypeVar

import numpy as np

from bridge.apps.gui_expert.sight import Area, Point
from bridge.design import Design, Element, Shape, Text, color, render
from bridge.design.fonts import FontSet
from bridge.design.model import Paint

Item = TypeVar("Item")
Mistake = Literal["typo", "value", "colour", "selection"]

# Each is for one chance to make it: a text typed, a field filled, an element coloured, an element selected.
MISTAKE_RATES: dict[Mistake, float] = {"typo": 0.12, "value": 0.03, "colour": 0.06, "selection": 0.15}

_KEY_ROWS = ("1234567890", "qwertyuiop", "asdfghjkl", "zxcvbnm")
_CLICKED_SHARE = 0.6  # of an area's width and height, about its centre
_EARLIEST_FIRST = 0.5
_APART_PX = 2
_CHANNEL_SHIFT = 96  # of 255, so that a wrong colour is plain to see


class Variation:
    """With no seed, it changes nothing and makes no mistake."""

    def __init__(self, seed: int | None = None, target: Design | None = None) -> None:
        """One seed gives unrelated choices for different targets."""
        self._seeded = seed is not None
        self._random = Random(f"{seed} {target.elements if target and self._seeded else ''}")

    def point_in(self, area: Area) -> Point:
        x, y = area.centre
        if not self._seeded:
            return x, y
        across, down = (int(side * _CLICKED_SHARE / 2) for side in (area.right - area.left, area.bottom - area.top))
        return x + self._random.randint(-across, across), y + self._random.randint(-down, down)

    def shuffled(self, items: Iterable[Item]) -> list[Item]:
        listed = list(items)
        if self._seeded:
            self._random.shuffle(listed)
        return listed

    def building_order(self, elements: Sequence[Element], fonts: FontSet) -> list[int]:
        """Each comes after all that lie under it. Earlier ones are likelier to be next, so the work still flows."""
        waiting = list(range(len(elements)))
        if not (self._seeded and elements):
            return waiting
        inks = np.array([render.canvas_ink(element, fonts) for element in elements])
        starts, ends = inks[:, :2] - _APART_PX, inks[:, :2] + inks[:, 2:]

        def is_free(index: int) -> bool:
            below = waiting[: waiting.index(index)]
            return not ((starts[below] < ends[index]) & (starts[index] < ends[below])).all(axis=1).any()

        order = []
        while waiting:
            drawn = (index for index in waiting if self._random.random() < _EARLIEST_FIRST and is_free(index))
            order.append(next(drawn, waiting[0]))
            waiting.remove(order[-1])
        return order

    def makes(self, mistake: Mistake) -> bool:
        return self._seeded and self._random.random() < MISTAKE_RATES[mistake]

    def typo(self, words: str) -> tuple[int, str] | None:
        """Now and then: how many characters come out right, and the wrong one that follows them."""
        # After a plain letter or digit, BackSpace takes one character in every app.
        places = [
            at for at in range(1, len(words)) if words[at - 1 : at + 1].isascii() and words[at - 1 : at + 1].isalnum()
        ]
        if not (places and self.makes("typo")):
            return None
        at = self._random.choice(places)
        return at, self._key_beside(words[at])

    def _key_beside(self, char: str) -> str:
        row = next(row for row in _KEY_ROWS if char.lower() in row)
        at = row.index(char.lower())
        beside = self._random.choice(row[max(0, at - 1) : at] + row[at + 1 : at + 2])
        return beside.upper() if char.isupper() else beside

    def wrong_value(self, value: str) -> str | None:
        """Now and then, a number or a hex colour with one wrong digit."""
        places = [at for at, char in enumerate(value) if char in string.digits]
        if not (places and set(value) <= set(f"{string.hexdigits}.-") and self.makes("value")):
            return None
        at = self._random.choice(places[:2])
        return value[:at] + self._key_beside(value[at]) + value[at + 1 :]

    def miscoloured(self, element: Element) -> tuple[Element, str] | None:
        """Now and then, an element of one colour in another, and that colour."""
        right: Paint | None
        if isinstance(element, Text):
            right = element.runs[0].color if len({run.color for run in element.runs}) == 1 else None
        else:
            right = element.fill if isinstance(element, Shape) and element.shape != "line" else None
        if not (isinstance(right, str) and self.makes("colour")):
            return None
        channels = bytearray.fromhex(right[1:])
        for at in self._random.sample(range(3), 2):
            channels[at] += _CHANNEL_SHIFT if channels[at] < 128 else -_CHANNEL_SHIFT
        wrong = color.normalized(f"#{channels.hex()}")
        if isinstance(element, Text):
            return element.but(runs=tuple(run.but(color=wrong) for run in element.runs)), wrong
        return element.but(fill=wrong), wrong
