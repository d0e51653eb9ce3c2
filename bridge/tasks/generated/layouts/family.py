"""A family of layouts is one function, which makes its own random choices."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from bridge.tasks.generated.page import Page
from bridge.tasks.generated.topics import Topic

Sizes = tuple[tuple[int, int], ...]
Layout = Callable[[Page], None]

POSTER: Sizes = ((900, 1200), (840, 1188), (800, 1200))
SLIDE: Sizes = ((1280, 720), (1280, 720), (1200, 750))
SQUARE: Sizes = ((1080, 1080), (1000, 1000))
POST: Sizes = ((1080, 1080), (960, 1200))
STORY: Sizes = ((720, 1280),)
CARD: Sizes = ((1050, 600), (1020, 660))
POSTCARD: Sizes = ((1200, 800), (1120, 800))
BANNER: Sizes = ((1500, 500), (1200, 480), (1400, 560))
PHONE: Sizes = ((600, 1200), (640, 1200))


@dataclass(frozen=True, eq=False)
class Family:
    name: str
    category: str
    sizes: Sizes
    pictures: int
    needs: Mapping[str, int]  # how many lines of each field a topic must have
    draw: Layout

    def suits(self, topic: Topic, pictures: int) -> bool:
        return pictures >= self.pictures and all(len(topic.rows(field)) >= least for field, least in self.needs.items())


def family(category: str, sizes: Sizes, pictures: int = 0, **needs: int) -> Callable[[Layout], Family]:
    return lambda draw: Family(draw.__name__.replace("_", "-"), category, sizes, pictures, needs, draw)
