"""The stock pictures: flat illustrations in a design's own palette, each named for what it shows."""

from __future__ import annotations

import base64
from collections.abc import Callable, Sequence
from math import sqrt
from typing import Literal

from bridge.tasks.generated.chance import Chance
from bridge.tasks.generated.palettes import Palette, distance, mix
from bridge.tasks.generated.pictures import food, held_out, png, scenes, things
from bridge.tasks.generated.pictures.easel import Easel
from bridge.tasks.generated.plane import polar

Painter = Callable[[Easel], None]
Setting = Literal["backdrop", "pattern", "none"]  # of an object

_MOST_PIXELS = 520_000


def _named(*painters: Painter) -> dict[str, Painter]:
    return {painter.__name__.replace("_", "-"): painter for painter in painters}


SCENES = _named(*scenes.SCENES, *held_out.SCENES)
"""These fill a canvas of any shape."""
OBJECTS = _named(*food.OBJECTS, *things.OBJECTS, *held_out.OBJECTS)
"""These stand in a square of 100 units, on a backdrop or cut out."""
TEST_KINDS = tuple(_named(*held_out.SCENES, *held_out.OBJECTS))
TRAINING_KINDS = tuple(kind for kind in SCENES | OBJECTS if kind not in TEST_KINDS)


def paint(
    kind: str,
    size: tuple[float, float],
    palette: Palette,
    chance: Chance,
    setting: Setting = "backdrop",
    around: Sequence[str] = (),
) -> str:
    """A data: URI. A large picture has fewer pixels than asked for, in the same proportions.

    A backdrop avoids the colours `around` the picture, so that the two do not melt into one.
    """
    width, height = size
    scale = min(1, sqrt(_MOST_PIXELS / (width * height)))
    easel = Easel(max(1, round(width * scale)), max(1, round(height * scale)), palette, chance)
    if kind in SCENES:
        SCENES[kind](easel)
    elif setting == "none":
        with easel.placed(easel.width / 2, easel.height / 2, 100):
            OBJECTS[kind](easel)
    else:
        hues = [easel.second, easel.second, mix(easel.accent, easel.light, 0.25)]
        apart = [hue for hue in hues if all(distance(mix(hue, easel.light, 0.25), other) > 40 for other in around)]
        hue = chance.pick(apart or [mix(easel.dark, easel.accent, 0.35)])
        (_pattern if setting == "pattern" else _still_life)(easel, OBJECTS[kind], hue)
    return "data:image/png;base64," + base64.b64encode(png.encode(easel.raster.pixels())).decode()


def _pattern(easel: Easel, painter: Painter, hue: str) -> None:
    easel.sky(mix(hue, easel.light, 0.38))
    step = max(44, sqrt(easel.width * easel.height / 6))
    columns, rows = (max(1, round(side / step)) for side in (easel.width, easel.height))
    across, down = easel.width / columns, easel.height / rows
    easel.dots(easel.scattered(14), 0.8, easel.light)
    for row in range(rows):
        for column in range(columns + row % 2):
            x, y = (column + 0.5 - row % 2 / 2) * across, (row + 0.5) * down
            with easel.placed(x, y, 0.8 * min(across, down), easel.chance.between(-14, 14)):
                painter(easel)


def _still_life(easel: Easel, painter: Painter, hue: str) -> None:
    chance, x, y = easel.chance, easel.width / 2, easel.height / 2
    wall, shade, glow = (mix(hue, easel.light, share) for share in (0.38, 0.12, 0.66))
    easel.sky(wall)
    style = chance.below(4)
    if style == 0:
        easel.ridge(0.72, 5, 150, shade)
        easel.disc(x, y, 42, glow)
    elif style == 1:
        easel.box(x - 38, y - 44, 76, 120, glow, radius=38)
        easel.box(0, y + 27, easel.width, easel.height, shade)
    elif style == 2:
        rays = [[(x, y), polar(x, y, 3 * (x + y), at), polar(x, y, 3 * (x + y), at + 12)] for at in range(0, 360, 24)]
        easel.fill(rays, mix(wall, glow, 0.55))
    else:
        easel.disc(easel.width * 0.1, easel.height * 0.95, 46, shade)
        easel.disc(easel.width * 0.88, easel.height * 0.1, 34, glow)
        easel.dots(easel.scattered(14), 0.9, easel.light)
    sides = (-1, 1) if easel.width > 195 else ()
    for side in sides:
        with easel.placed(x + side * easel.width * 0.32, y + 10, 52):
            painter(easel)
    with easel.placed(x, y, chance.between(76, 86)):
        painter(easel)
