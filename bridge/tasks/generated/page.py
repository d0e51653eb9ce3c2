"""What a layout works with: one design's copy, colours, fonts and pictures, and the ways to set them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from math import fsum, sqrt
from typing import Any

from bridge.design import Design
from bridge.design.fonts import FontSet
from bridge.design.model import Crop
from bridge.tasks.generated.blocks import Align, Block, Button, Rule, Tone, Words, scaled
from bridge.tasks.generated.chance import Chance
from bridge.tasks.generated.gallery import Gallery, Picture, Wish
from bridge.tasks.generated.palettes import BLACK, WHITE, Palette, Scheme, contrast, mix
from bridge.tasks.generated.plane import Area, polar
from bridge.tasks.generated.sheet import DoesNotFit, Fill, Sheet
from bridge.tasks.generated.topics import Row, Topic
from bridge.tasks.generated.typography import Pair, takes_capitals
from bridge.tasks.generated.wrapping import SLACK

Column = Sequence[Block | None]

_SCALES = (1, 0.92, 0.84, 0.76, 0.68, 0.6, 0.52)
_NORMAL, _LARGE, _LARGE_PIXELS = 4.7, 3.4, 40  # above WCAG's 4.5, and its 3 from 24 pixels


class Page(Sheet):
    def __init__(
        self,
        size: tuple[int, int],
        topic: Topic,
        headline: int,
        scheme: Scheme,
        pair: Pair,
        fonts: FontSet,
        gallery: Gallery,
        chance: Chance,
    ) -> None:
        super().__init__(*size, scheme.ground, mirrored=topic.script in ("arabic", "hebrew"))
        self.topic, self.colors, self.pair, self.fonts, self.chance = topic, scheme, pair, fonts, chance
        self.copy, self._gallery = topic.copy(headline, chance), gallery
        self.pictures: dict[str, Picture] = {}
        self.unit = sqrt(size[0] * size[1]) / 100
        self._small_type = 1.13 if size[0] > size[1] else 1.04  # a wide page is seen from further away
        self.margin = round(self.unit * chance.between(5.6, 8.4))
        self.safe = self.page.inset(self.margin)
        self.roundness = chance.pick((0, 0.35, 1))
        self.radius = round(self.unit * 2.4 * min(1, 1.5 * self.roundness))
        self.outlined, self._highlights, self._gradients = chance.odds(0.2), chance.odds(0.25), chance.odds(0.18)
        self._capitals = takes_capitals(topic) and chance.odds(0.7)

    @property
    def palette(self) -> Palette:
        return self.colors.palette

    @property
    def wash(self) -> str:
        """A pale ground on which a cut-out shows well."""
        pale = mix(self.palette.second, self.palette.light, 0.45)
        return pale if contrast(pale, [self.background]) > 1.15 else mix(self.palette.second, self.palette.dark, 0.08)

    def has_cut_out(self) -> bool:
        return self._gallery.has_cut_out(self.topic)

    def some(self, rows: list[Row], most: int) -> list[Row]:
        """In their own order."""
        return [rows[index] for index in sorted(self.chance.shuffled(range(len(rows)))[:most])]

    def design(self) -> Design:
        return Design(
            width=self.page.width,
            height=self.page.height,
            background=self.background,
            assets={name: picture.uri() for name, picture in self.pictures.items()},
            elements=tuple(self.elements),
        )

    def readable(self, tone: Tone, grounds: list[str], pixels: int) -> str:
        needed, palette = _LARGE if pixels >= _LARGE_PIXELS else _NORMAL, self.palette
        ink = max((palette.dark, palette.light), key=lambda color: contrast(color, grounds))
        wishes = {
            "ink": (),
            "muted": (mix(ink, grounds[0], 0.24),),
            "accent": (self.colors.accent, palette.accent, palette.second, mix(palette.accent, palette.dark, 0.3)),
        }[tone]
        for color in (*wishes, ink, WHITE, BLACK):
            if contrast(color, grounds) >= needed:
                return color
        raise DoesNotFit("no colour can be read there")

    def striking(self, area: Area) -> str:
        """A colour for a shape that must stand out there."""
        grounds, palette = self.behind(area.corners()), self.palette
        options = (self.colors.accent, palette.accent, palette.second, palette.dark, palette.light)
        return next((color for color in options if contrast(color, grounds) >= 2.2), self.colors.accent)

    def shaded(self, color: str) -> Fill:
        """For a large area: a gradient, in the designs that have them."""
        dark = contrast(color, [WHITE]) > contrast(color, [BLACK])
        other = self.palette.second if not dark else self.palette.accent
        if contrast(color, [other]) < 1.3:
            other = self.palette.dark if dark else self.palette.light
        return (color, mix(color, other, 0.55)) if self._gradients else color

    def sides(self, area: Area, share: float, gap: float = 0) -> tuple[Area, Area]:
        """That share of the width, on either side, and the rest."""
        if self.chance.odds(0.6):
            return area.cut_x(area.width * share, gap)
        rest, side = area.cut_x(-area.width * share, gap)
        return side, rest

    def maybe(self, block: Block, share: float = 0.5) -> Block | None:
        return block if self.chance.odds(share) else None

    def title(self, text: str, size: float, lines: int = 1, tone: Tone = "ink", gap: float = 2) -> Words:
        return Words(text, self.pair.head, size, tone, lines, gap)

    def plain(self, text: str, size: float = 2.7, lines: int = 1, tone: Tone = "muted", gap: float = 0.6) -> Words:
        return Words(text, self.pair.body, size * self._small_type, tone, lines, gap)

    def strong(self, text: str, size: float = 3, lines: int = 1, tone: Tone = "ink", gap: float = 2) -> Words:
        weight = self.fonts.face(self.pair.body.font, 700, self.pair.body.italic).weight
        return Words(text, replace(self.pair.body, weight=weight), size * self._small_type, tone, lines, gap)

    def headline(self, size: float = 10, lines: int = 3) -> Words:
        return replace(self.title(self.copy.headline, size, lines), highlight=self._highlights)

    def label(self, text: str | None = None, size: float = 2.6, tone: Tone = "accent") -> Words:
        words = self.strong(self.copy.label if text is None else text, size + 0.3 * (not self._capitals), tone=tone)
        return replace(words, style=replace(words.style, capitals=True, tracking=0.12)) if self._capitals else words

    def body(self, size: float = 3.1, lines: int = 4) -> Words:
        return self.plain(self.copy.body, size, lines, gap=2.6)

    def details(self, size: float = 3) -> Words:
        """The date, with the place below it."""
        first, second = (self.copy.date, self.copy.place) if self.copy.date else (self.copy.place, "")
        return replace(self.strong(first, size, 2, gap=3.6), after=second)

    def button(self, size: float = 2.8, wide: bool = False) -> Button:
        return Button(self.strong(self.copy.button, size), wide)

    def rule(self) -> Rule:
        return Rule(self.chance.pick((7, 10, 14)))

    def stack(self, area: Area, column: Column, align: Align = "left", anchor: float = 0.5) -> Area:
        """Sets blocks one below another, as large as fits. Returns the area that they take."""
        return self.stacks([area], [column], align, anchor)[0]

    def stacks(
        self, areas: Sequence[Area], columns: Sequence[Column], align: Align = "left", anchor: float = 0.5
    ) -> list[Area]:
        """Columns of like blocks in like areas, which share their sizes and their heights."""
        rows = [[(n, block) for n, block in enumerate(row) if block] for row in zip(*columns, strict=True)]
        rows, width = [row for row in rows if row], areas[0].width
        for scale in _SCALES:
            tried = [[block.fit(self, width, scaled(block, scale)) for _, block in row] for row in rows]
            if not all(map(all, tried)):
                continue
            sizes = [min(one.size for one in row if one) for row in tried]
            fitted = [
                [(n, one) for n, block in row if (one := block.fit(self, width, size))]
                for row, size in zip(rows, sizes, strict=True)
            ]
            heights = [max(one.height for _, one in row) for row in fitted]
            gaps = [round(row[0][1].gap * self.unit * scale) if n else 0 for n, row in enumerate(rows)]
            if (total := fsum(heights + gaps)) > areas[0].height:
                continue
            taken = [Area(area.x, round(area.y + (area.height - total) * anchor), width, total) for area in areas]
            for column, area in enumerate(taken):
                top = area.y
                for row, gap, height in zip(fitted, gaps, heights, strict=True):
                    if one := dict(row).get(column):
                        one.draw(Area(area.x, top + gap, width, one.height), align)
                    top += gap + height
            return taken
        raise DoesNotFit("the copy is too long")

    def ends(self, area: Area, first: Block | None, last: Block | None, share: float = 0.55) -> None:
        """A block at each end of a strip."""
        left, right = area.cut_x(area.width * share, 2 * self.unit)
        self.stack(left, [first])
        self.stack(right, [last], "right")

    def turned(self, area: Area, words: Words, rotation: int, align: Align = "center") -> None:
        """Words in an area that is turned about its centre."""
        if not words:
            return
        settings = (words.set(self, area.width, words.size * scale) for scale in _SCALES)
        if not (setting := next((one for one in settings if one and one.height <= area.height), None)):
            raise DoesNotFit("the copy is too long")
        setting.draw(self, area, align, rotation)

    def badge(self, x: float, y: float, size: float = 20) -> None:
        """A round or pointed sticker, if the copy has words for one."""
        if not self.copy.badge:
            return
        area = Area.around(x, y, size * self.unit)
        on_accent = contrast(self.palette.accent, [self.background]) < 1.6
        fill = self.palette.dark if on_accent else self.palette.accent
        if self.chance.odds(0.25):
            self.polygon([polar(x, y, area.width * (0.56 - n % 2 * 0.09), 15 * n) for n in range(24)], fill)
        else:
            self.disc(area, fill)
        words = self.strong(self.copy.badge, size * 0.2, 2)
        words = replace(words, style=replace(words.style, leading=max(1.15, self.pair.head.leading)))
        self.turned(area.inset(area.width * 0.14, area.width * 0.22), words, self.chance.pick((0, 0, -10, 8, 12)))

    def hairline(self, area: Area) -> None:
        """Along the area's top."""
        line = Area(area.x, area.y - 1, area.width, max(2, round(0.2 * self.unit)))
        ground = self.behind(line.corners())[0]
        self.rect(line, mix(ground, self.readable("ink", [ground], 0), 0.35))

    def chip(self, x: float, y: float, anchor: float = 0) -> None:
        """The brand on a plate of its own, to lie on a picture."""
        words = self.label(self.copy.brand, 2.2, "ink")
        if words and (setting := words.set(self, self.safe.width * 0.6, words.size)):
            width, height = setting.width * SLACK + 2.2 * setting.pixels, round(2.4 * setting.pixels)
            plate = Area(x - anchor * width, y, width, height)
            self.rect(plate, self.colors.block, height * self.roundness / 2)
            setting.draw(self, plate.inset(setting.pixels / 2, 0), "center")

    def picture(self, area: Area, radius: float = 0, arch: bool = False, rotation: int = 0, **wish: Any) -> None:
        """Fills the area, and is cropped if it has another shape. `wish` holds the fields of a `Wish`."""
        area = Area(area.x, area.y, round(area.width), round(area.height))
        if area.side < 8 * self.unit:
            raise DoesNotFit("no room is left for a picture")
        picture = self._gallery.take(self, area, Wish(**wish))
        self.pictures[picture.name] = picture
        if picture.cut_out:
            width = min(area.width, area.height * picture.aspect) * (1 if wish.get("cut_out") else 0.8)
            self.image(Area.around(*area.centre, width, width / picture.aspect), picture.name, None, (0, 0), rotation)
            return
        excess = picture.aspect * area.height / area.width
        width, height = round(min(1, 1 / excess), 4), round(min(1, excess), 4)
        # Heads are usually above the middle.
        crop = Crop(x=round((1 - width) / 2, 4), y=round((1 - height) * 0.3, 4), width=width, height=height)
        radii = (area.width / 2, 0) if arch else (radius, radius)
        self.image(area, picture.name, crop if min(width, height) < 0.995 else None, radii, rotation)
