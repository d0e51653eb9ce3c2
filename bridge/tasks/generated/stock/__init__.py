"""The built-in copy and pictures. The test split has its own."""

from __future__ import annotations

from functools import cache, partial
from importlib.resources import files

from bridge.tasks.generated import pictures
from bridge.tasks.generated.chance import Chance
from bridge.tasks.generated.copy_file import parse_copy
from bridge.tasks.generated.gallery import Picture, Wish
from bridge.tasks.generated.page import Page
from bridge.tasks.generated.plane import Area
from bridge.tasks.generated.topics import BREAK, Row, Topic

_FILES = {False: ("english.txt", "european.txt", "asian.txt"), True: ("held_out.txt",)}
_NEUTRAL = ("geometric-tiles", "rainbow-arches", "flowing-waves", "rolling-hills", "mountain-lake")
_CROPPED = 0.15  # the share of pictures that are painted wider or taller than their place


@cache
def stock_topics(held_out: bool) -> tuple[Topic, ...]:
    return tuple(
        Topic(topic.name, topic.fields, has_ranges=True)
        for name in _FILES[held_out]
        for topic in parse_copy((files(__name__) / name).read_text("utf-8").replace("~", BREAK), name)
    )


class StockGallery:
    """Paints the kinds of picture that a topic names. Those on its first line come first."""

    def _kinds(self, topic: Topic) -> list[Row]:
        return topic.rows("picture") or [_NEUTRAL]

    def count(self, topic: Topic) -> int:
        return len({kind for row in self._kinds(topic) for kind in row})

    def has_cut_out(self, topic: Topic) -> bool:
        return any(kind in pictures.OBJECTS for kind in self._kinds(topic)[0])

    def take(self, page: Page, area: Area, wish: Wish) -> Picture:
        chance, width, height = page.chance, area.width, area.height
        rows = ([kind for kind in row if kind not in page.pictures] for row in self._kinds(page.topic))
        left = [wish.name] if wish.name else next(filter(None, rows))
        scene = wish.scene or max(width, height) > 1.9 * area.side
        suited = pictures.OBJECTS if wish.cut_out else pictures.SCENES if scene else left
        kind = chance.pick([kind for kind in left if kind in suited] or left)
        if not wish.cut_out and chance.odds(_CROPPED):
            width, height = (width * 1.3, height) if width >= height else (width, height * 1.15)
        setting: pictures.Setting = "none" if wish.cut_out else "pattern" if scene else "backdrop"
        own, around = Chance(kind, chance.below(1 << 60)), page.behind(area.corners())
        paint = partial(pictures.paint, kind, (width, height), page.palette, own, setting, around)
        return Picture(kind, width / height, wish.cut_out, paint)
