"""The built-in copy and pictures. The test split has its own."""

from __future__ import annotations

from functools import cache, partial
from importlib.resources import files

from bridge.tasks.generated import pictures
from bridge.tasks.generated.chance import Chance
from bridge.tasks.generated.copy_file import parse_copy
from bridge.tasks.generated.page import Page, Picture
from bridge.tasks.generated.plane import Area
from bridge.tasks.generated.topics import BREAK, Topic

_FILES = {False: ("english.txt", "european.txt", "asian.txt"), True: ("held_out.txt",)}
_CROPPED = 0.15  # the share of pictures that are painted wider or taller than their place


@cache
def stock_topics(held_out: bool) -> tuple[Topic, ...]:
    return tuple(
        Topic(topic.name, topic.fields, has_ranges=True)
        for name in _FILES[held_out]
        for topic in parse_copy((files(__name__) / name).read_text("utf-8").replace("~", BREAK), name)
    )


class StockGallery:
    """Paints the kinds of picture that a topic names, or else any that training shows."""

    def _kinds(self, topic: Topic) -> list[str]:
        return list(dict.fromkeys(name for row in topic.rows("picture") for name in row)) or [*pictures.TRAINING_KINDS]

    def count(self, topic: Topic) -> int:
        return len(self._kinds(topic))

    def has_cut_out(self, topic: Topic) -> bool:
        return any(kind in pictures.OBJECTS for kind in self._kinds(topic))

    def take(self, page: Page, area: Area, cut_out: bool, scene: bool) -> Picture:
        chance, width, height = page.chance, area.width, area.height
        left = [kind for kind in self._kinds(page.topic) if kind not in page.pictures]
        scene = scene or max(width, height) > 1.9 * area.side
        suited = pictures.OBJECTS if cut_out else pictures.SCENES if scene else left
        kind = chance.pick([kind for kind in left if kind in suited] or left)
        if not cut_out and chance.odds(_CROPPED):
            width, height = (width * 1.3, height) if width < 1.3 * height else (width, height * 1.15)
        own = Chance(kind, chance.below(1 << 60))
        setting = "none" if cut_out else "pattern" if scene else "backdrop"
        paint = partial(pictures.paint, kind, (width, height), page.colors, own, setting)
        return Picture(kind, width / height, paint)
