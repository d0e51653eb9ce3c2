"""Tasks that are made from their index. docs/generated-tasks.md says what they hold, and what keeps them the same."""

from __future__ import annotations

from collections.abc import Collection
from functools import cache, lru_cache
from math import sqrt

from bridge.design.fonts import default_fonts
from bridge.errors import InvalidInput, NotFound
from bridge.tasks.generated import pictures
from bridge.tasks.generated.chance import Chance
from bridge.tasks.generated.compose import Composer, Plan
from bridge.tasks.generated.layouts import TEST_FAMILIES, TRAINING_FAMILIES
from bridge.tasks.generated.page import Page
from bridge.tasks.generated.palettes import PALETTES
from bridge.tasks.generated.stock import StockGallery, stock_topics
from bridge.tasks.generated.topics import SCRIPTS
from bridge.tasks.generated.typography import default_pairs
from bridge.tasks.task import Task

VERSION = 1  # raised whenever a task changes
SPLITS = {"train": 100_000, "validation": 1_000, "test": 1_000}
TAGS = (*dict.fromkeys(family.category for family in TRAINING_FAMILIES), *SCRIPTS)  # a task has one of each

_STOCK_SIDE, _LONGEST_ASPECT = 560, 100


@lru_cache(maxsize=64)
def generated_task(split: str, index: int) -> Task:
    plan, page = laid_out(split, index)
    return Task(
        f"generated:{split}-{index}", page.design(), f"generated@{VERSION}", split=f"generated:{split}", tags=plan.tags
    )


def planned(split: str, index: int) -> Plan:
    """A task's family, topic and colours, which take no time to find."""
    _check(split)
    if not 0 <= index < SPLITS[split]:
        raise NotFound(f"generated:{split} has the tasks 0 to {SPLITS[split] - 1}, and no task {index}")
    # Validation goes on where training ends, so that the two share no plan.
    return _composer(split == "test").plan(index + SPLITS["train"] * (split == "validation"), "generated")


def laid_out(split: str, index: int) -> tuple[Plan, Page]:
    """A task before its pictures are painted."""
    plan = planned(split, index)
    return plan, _composer(split == "test").page(plan, split, index)


def stock_picture(split: str, seed: int | str, aspect: float, unlike: Collection[str] = ()) -> tuple[str, str]:
    """The name and data: URI of a picture of that split, whose width is `aspect` times its height."""
    _check(split)
    if not aspect > 0:
        raise InvalidInput(f"a picture's aspect ratio must be above 0, not {aspect}")
    kinds = [
        kind for kind in (pictures.TEST_KINDS if split == "test" else pictures.TRAINING_KINDS) if kind not in unlike
    ]
    if not kinds:
        raise InvalidInput(f"the design already has every kind of picture of generated:{split}")
    chance, stretch = Chance("stock", split, seed), sqrt(min(max(aspect, 1 / _LONGEST_ASPECT), _LONGEST_ASPECT))
    kind = chance.pick(kinds)
    return kind, pictures.paint(kind, (_STOCK_SIDE * stretch, _STOCK_SIDE / stretch), chance.pick(PALETTES), chance)


def _check(split: str) -> None:
    if split not in SPLITS:
        raise NotFound(f"there is no generated split {split!r:.40}; choose from {', '.join(SPLITS)}")


@cache
def _composer(held_out: bool) -> Composer:
    fonts = default_fonts()
    pairs = {topic: default_pairs(topic, fonts) for topic in stock_topics(held_out)}
    return Composer(TEST_FAMILIES if held_out else TRAINING_FAMILIES, pairs, fonts, StockGallery())
