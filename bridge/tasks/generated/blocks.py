"""What is stacked in a column of copy: words, buttons and rules. Sizes are in the page's units."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import ceil
from typing import TYPE_CHECKING, Literal

from bridge.design import Run
from bridge.design.fonts import DEFAULT_FAMILY
from bridge.tasks.generated.plane import Area, Point, turned
from bridge.tasks.generated.typography import Style
from bridge.tasks.generated.wrapping import SLACK, Wrapped, wrap

if TYPE_CHECKING:
    from bridge.tasks.generated.page import Page

Align = Literal["left", "center", "right"]
Tone = Literal["ink", "accent", "muted"]

ANCHORS = {"left": 0.0, "center": 0.5, "right": 1.0}
_SMALLEST = 1.9  # still legible in a screenshot
_BODY = 3.4  # text up to this size gives way more slowly than a headline


@dataclass(frozen=True)
class Fitted:
    height: float
    size: float
    draw: Callable[[Area, Align], None]


@dataclass(frozen=True)
class Words:
    text: str
    style: Style
    size: float
    tone: Tone = "ink"
    lines: int = 1  # at most
    gap: float = 2  # above it
    highlight: bool = False  # the last line or word takes the accent colour
    after: str = ""  # a further paragraph, in the regular weight

    def __bool__(self) -> bool:
        return bool(self.text)

    def set(self, page: Page, width: float, size: float) -> Setting | None:
        """At this size, or the largest below it that fits."""
        text = "\n".join(filter(None, (self.text, self.after)))
        text = text.upper() if self.style.capitals else text
        face = page.fonts.face(self.style.font, self.style.weight, self.style.italic)
        if self.style.font != DEFAULT_FAMILY and not any(map(face.covers, "".join(text.split()))):
            # Such as a number among Arabic copy: the text names the font that it would be drawn in anyway.
            return replace(self, style=replace(self.style, font=DEFAULT_FAMILY)).set(page, width, size)
        least = ceil(_SMALLEST * page.unit)
        pixels = max(least, round(size * page.unit * self.style.scale))
        while pixels >= max(least, 0.45 * size * page.unit * self.style.scale):
            style = replace(self.style, tracking=round(self.style.tracking * pixels) / pixels)
            if wrapped := wrap(text, style, (round(width) - 2) / pixels, self.lines, page.fonts):
                return Setting(self, wrapped, pixels)
            pixels -= 1 + pixels // 20
        return None

    def fit(self, page: Page, width: float, size: float) -> Fitted | None:
        if (setting := self.set(page, width, size)) is None:
            return None
        size = setting.pixels / page.unit / self.style.scale
        return Fitted(setting.height, size, lambda area, align: setting.draw(page, area, align))


@dataclass(frozen=True)
class Setting:
    words: Words
    wrapped: Wrapped
    pixels: int

    @property
    def width(self) -> float:
        return self.wrapped.width * self.pixels

    @property
    def height(self) -> int:
        return ceil(len(self.wrapped.lines) * self.pixels * self.words.style.leading)

    def draw(self, page: Page, area: Area, align: Align, rotation: int = 0, pivot: Point | None = None) -> None:
        """In the middle of the area's height."""
        width, joint = area.width, "\n"
        if (widest := int(self.wrapped.rewraps_at * self.pixels / SLACK) - 1) > self.width * SLACK + 1:
            width, joint = min(width, widest), " "
        top = area.y + (area.height - self.height) / 2
        box, letters = (
            Area(area.x + (area.width - wide) * ANCHORS[align], top, wide, self.height) for wide in (width, self.width)
        )
        pivot = pivot or area.centre
        inked = turned(letters.inset(-0.06 * self.pixels, 0).corners(), pivot, rotation)
        box = Area.around(*turned([box.centre], pivot, rotation)[0], box.width, box.height)
        runs = self._runs(page, joint, page.behind(inked))
        page.text(box, inked, rotation, align, runs=runs, line_height=self.words.style.leading)

    def _runs(self, page: Page, joint: str, grounds: list[str]) -> tuple[Run, ...]:
        words, style, lines = self.words, self.words.style, self.wrapped.lines
        text = joint.join(lines)
        color, accent = (page.readable(tone, grounds, self.pixels) for tone in (words.tone, "accent"))
        run = Run(
            text=text,
            font=style.font,
            size=self.pixels,
            weight=style.weight,
            italic=style.italic,
            color=color,
            letter_spacing=round(style.tracking * self.pixels),
        )
        cut, rest = 0, run
        if words.after and len(lines) == 2:
            cut, rest = len(lines[0]) + 1, run.but(weight=page.pair.body.weight)
        elif words.highlight:
            cut, rest = len(text) - len(lines[-1]) if lines[1:] else text.rfind(" ") + 1, run.but(color=accent)
        return (run.but(text=text[:cut]), rest.but(text=text[cut:])) if cut and rest != run else (run,)


@dataclass(frozen=True)
class Button:
    words: Words
    wide: bool = False
    gap: float = 4

    def __bool__(self) -> bool:
        return bool(self.words)

    @property
    def size(self) -> float:
        return self.words.size

    def fit(self, page: Page, width: float, size: float) -> Fitted | None:
        if (setting := self.words.set(page, width - 2 * size * page.unit, size)) is None:
            return None
        height = round(setting.pixels * 2.6)
        own = width if self.wide else min(width, setting.width * SLACK + 2.6 * setting.pixels)

        def draw(area: Area, align: Align) -> None:
            box = Area(area.x + (area.width - own) * ANCHORS[align], area.y, own, height)
            color, radius = page.striking(box), height * page.roundness / 2
            if page.outlined:
                page.frame(box, color, 0.28 * page.unit, radius)
            else:
                page.rect(box, color, radius)
            setting.draw(page, box.inset(setting.pixels / 2, 0), "center")

        return Fitted(height, size, draw)


@dataclass(frozen=True)
class Rule:
    size: float = 9  # its length
    gap: float = 3

    def fit(self, page: Page, width: float, size: float) -> Fitted:
        length, height = min(width, size * page.unit), round(0.7 * page.unit)

        def draw(area: Area, align: Align) -> None:
            box = Area(area.x + (area.width - length) * ANCHORS[align], area.y, length, height)
            page.rect(box, page.striking(box))

        return Fitted(height, size, draw)


Block = Words | Button | Rule


def scaled(block: Block, scale: float) -> float:
    return block.size * (scale if block.size > _BODY else (1 + scale) / 2)
