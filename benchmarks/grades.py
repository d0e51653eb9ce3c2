"""What a grade costs, against reward 3 and against the number of elements."""

from __future__ import annotations

import math
import random
import time

from benchmarks.common import Row, at_most
from bridge.design import Design, Element, Image, Run, Shape, Text
from bridge.scoring import Scorer
from bridge.tasks import artwork, get_task, sample_ids

_SIDE = 1080
_ROUNDS = 3


def _seconds(target: Design, version: int) -> list[float]:
    """Of one core, for rough copies that no cache has seen."""
    scorer, taken = Scorer(target, version=version), []
    for seed in range(_ROUNDS + 1):
        dice, reach = random.Random(f"{version}-{seed}"), 0.01 * min(target.width, target.height)
        moved = (
            one.but(x=one.x + dice.uniform(-reach, reach), y=one.y + dice.uniform(-reach, reach))
            for one in target.elements
        )
        submission, began = target.but(elements=tuple(moved)), time.thread_time()
        scorer.grade(submission)
        taken.append(time.thread_time() - began)
    return taken[1:]


def _filled(count: int) -> Design:
    """Texts, shapes and pictures in turn, each in a cell of its own."""
    dice, columns = random.Random(count), math.ceil(math.sqrt(count))
    cell, elements = _SIDE / columns, list[Element]()
    for number in range(count):
        x, y, side, color = (
            number % columns * cell,
            number // columns * cell,
            0.8 * cell,
            f"#{dice.getrandbits(23):06x}",
        )
        words = Run(text=f"Item {number} on sale", size=cell / 5, color=color)
        choices: tuple[Element, ...] = (
            Text(x=x, y=y, width=side, height=side, runs=(words,)),
            Shape(x=x, y=y, width=side, height=side, shape="ellipse", fill=color),
            Image(x=x, y=y, width=side, height=side, asset="hills"),
        )
        elements.append(choices[number % 3])
    hills = artwork.hills(240, 240, "#5a4fcf", "#ffc48c", "#2b1b4d")
    return Design(width=_SIDE, height=_SIDE, assets={"hills": hills}, elements=tuple(elements))


async def run(_: list[str]) -> list[Row]:
    new, old = (
        [one for task in sample_ids() for one in _seconds(get_task(task).design, version)] for version in (4, 3)
    )
    rows = [at_most("A grade of a sample; reward 3's", new, old, 1.5)]
    taken = {count: _seconds(_filled(count), 4) for count in (15, 150, 1500)}
    for count, seconds in taken.items():
        rows.append(at_most(f"A grade of {count} elements; reward 3's", seconds, _seconds(_filled(count), 3), 1.5))
        if fewer := taken.get(count // 10):
            rows.append(at_most(f"A grade of {count} elements; of {count // 10}", seconds, fewer, 10))
    return rows
