"""The pairs. They follow from their seeds and from pixels alone: no reward has a say in them."""

from __future__ import annotations

import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from random import Random
from typing import Any, Literal

import numpy as np

from benchmarks.agreement import edits
from benchmarks.agreement.builds import BUILDS
from benchmarks.agreement.mistakes import MISTAKES
from bridge.design import Design, assets
from bridge.design.assets import Pixels
from bridge.design.render import pixel_size, render
from bridge.errors import InvalidInput
from bridge.tasks import get_task

COUNT = 960
Half = Literal["tune", "report"]

# Named here, so that a new sample leaves the labels valid.
TARGETS = (
    "leaderboard-banner", "skyscraper-banner", "mobile-banner", "festival-header", "library-banner-he",
    "video-thumbnail-ja", "postcard", "business-card", "birthday-card", "concert-ticket", "yoga-certificate-hi",
    "island-stamp-el", "jazz-poster", "hiking-poster", "conference-poster", "plant-fair-flyer", "tea-poster-zh",
    "film-poster-ru", "cafe-menu", "summer-sale-story", "sailing-story", "podcast-story", "quote-post",
    "travel-collage", "evening-post-ar", "product-post",
)  # fmt: skip

_FIRST_SEED = 710_000
_GLANCE_SIDE = 320
# So many pixels that differ by more than so many levels of 255, in any channel
_SPECK = (12, 10)
_CLEAR_SPOT = (20, 32)
_FAINT_AREA = (2000, 10)


@dataclass(frozen=True)
class Rebuild:
    design: Design
    mistakes: tuple[str, ...]
    builds: tuple[str, ...]  # the harmless ways in which it is built differently


@dataclass(frozen=True)
class Pair:
    number: int
    seed: int
    task: str
    target: Design
    a: Rebuild
    b: Rebuild

    @property
    def digest(self) -> str:
        """Of the three designs. A picture counts by its name and size, since PNG encoders differ."""
        designs = [_described(design) for design in (self.target, self.a.design, self.b.design)]
        return hashlib.sha256(json.dumps(designs, sort_keys=True).encode()).hexdigest()[:16]


def half(name: Half) -> list[int]:
    numbers = list(range(COUNT))
    return {"tune": numbers[: COUNT // 2], "report": numbers[COUNT // 2 :]}[name]


@cache
def pair(number: int) -> Pair:
    if not 0 <= number < COUNT:
        raise InvalidInput(f"there is no pair {number}; they run from 0 to {COUNT - 1}")
    task, seed = TARGETS[number % len(TARGETS)], _FIRST_SEED + number
    target = get_task(task).design
    a, b = (_rebuild(target, Random(f"{seed}{letter}")) for letter in "ab")
    return Pair(number, seed, task, target, a, b)


def glance(design: Design) -> Pixels:
    """Small, so that what differs here can be seen on a sheet."""
    return render(design, pixel_size(design, min(1, _GLANCE_SIDE / edits.side(design))))


def look_different(one: Pixels, other: Pixels) -> bool:
    return _differ(one, other, *_CLEAR_SPOT) or _differ(one, other, *_FAINT_AREA)


def look_the_same(one: Pixels, other: Pixels) -> bool:
    return not _differ(one, other, *_SPECK)


def _differ(one: Pixels, other: Pixels, pixels: int, levels: int) -> bool:
    changed = np.maximum(one, other) - np.minimum(one, other) > levels
    return int(np.count_nonzero(changed[..., 0] | changed[..., 1] | changed[..., 2])) >= pixels


def _rebuild(target: Design, random: Random) -> Rebuild:
    """Each mistake changes the picture when it is made, and no other way of building does."""
    wanted = random.randint(1, 4)
    original = glance(target)
    design, seen = target, original
    mistakes: list[str] = []
    for name in random.sample(sorted(MISTAKES), len(MISTAKES)):
        with suppress(edits.DoesNotApply):
            changed = MISTAKES[name](design, random, random.random())
            if look_different(now := glance(changed), seen) and look_different(now, original):
                design, seen = changed, now
                mistakes.append(name)
        if len(mistakes) == wanted:
            break
    builds = []
    for name in random.sample(sorted(BUILDS), random.choice((0, 1, 2, 3))):
        with suppress(edits.DoesNotApply):
            changed = BUILDS[name](design, random)
            if look_the_same(now := glance(changed), seen) and look_different(now, original):
                design = changed
                builds.append(name)
    return Rebuild(design, tuple(mistakes), tuple(builds))


def _described(design: Design) -> Any:
    """Without defaults, so that a new field of the format changes nothing."""
    pictures = {name: assets.load(uri) for name, uri in design.assets.items()}
    return _rounded(
        design.model_dump(exclude={"assets"}, exclude_defaults=True)
        | {"types": [element.type for element in design.elements]}
        | {"assets": {name: [picture.width(), picture.height()] for name, picture in pictures.items()}}
    )


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_rounded(item) for item in value]
    # The nudge keeps round numbers such as 0.125 off the edge, where a sine's last digit would decide.
    return round(value * 100 + 0.0137) if isinstance(value, int | float) else value
