"""The content of a hero, a banner, a message or an ordinary section."""

from __future__ import annotations

from dataclasses import dataclass

from bridge.crew.layers import Board, Layer, Words
from bridge.crew.layout import cards, controls, data
from bridge.crew.layout.flex import natural_width
from bridge.crew.layout.navigation import in_rows
from bridge.crew.layout.pictures import Supply
from bridge.crew.layout.text import balance
from bridge.crew.layout.theme import Theme, around, column, row
from bridge.crew.spec import Section

WIDE = 720
_MEASURE, _FORM_WIDTH = 720, 420  # the longest line of copy; a form


@dataclass(frozen=True)
class Content:
    theme: Theme
    supply: Supply
    section: Section
    width: float
    dense: bool  # beside a sidebar

    @property
    def _centred(self) -> bool:
        section = self.section
        if section.align:
            return section.align == "center"
        on_a_page = self.width >= WIDE and not self.dense and not section.picture
        return (
            section.kind == "message"
            or (on_a_page and section.kind in ("hero", "banner"))
            or (on_a_page and bool(section.cards or section.fields))
        )

    def layers(self) -> list[Layer | None]:
        if self.section.kind != "banner":
            return self._stack()
        background, padding = self.section.background or "primary", 56 if self.width >= WIDE and not self.dense else 20
        theme = self.theme.on(background, self.section.color)
        inner = Content(theme, self.supply, self.section, self.width - 2 * padding, self.dense)
        style = {"padding": around(padding, padding), "fill": theme.ink(background), "radius": theme.spec.radius * 1.5}
        return [column("Banner", *inner._stack(), gap=24, align=inner._alignment, **style)]

    @property
    def _alignment(self) -> str:
        return "center" if self._centred else "start"

    def board(self, name: str, padding: tuple[float, float, float, float]) -> Board:
        gap = 40 if self.width >= WIDE and not self.dense and self.section.kind == "content" else 24
        return column(name, *self.layers(), padding=padding, gap=16 if self.dense else gap, align=self._alignment)

    def _stack(self) -> list[Layer | None]:
        section, width = self.section, self.width
        if section.picture and width >= WIDE and section.kind != "message" and not self._centred:
            half = (width - 64) / 2
            text = column("Text", self._heading(half), self._form(half), *self._ending(half), gap=28)
            return [row("Split", text, self._picture(half, half * 0.82), gap=64), *self._blocks()]
        if self.dense and section.buttons and section.kind == "content" and section.heading and not section.fields:
            buttons, note = self._ending(width / 2)
            return [row("Header", self._heading(width / 2), buttons, gap=24), *self._blocks(), note]
        if section.kind == "message":
            side = min(width, 360)
            return [
                self._picture(side, side * 0.86),
                self._heading(width),
                *self._blocks(),
                self._form(width),
                *self._ending(width),
            ]
        picture = self._picture(width, width * (0.42 if width >= WIDE else 0.66))
        if section.kind == "hero":
            return [self._heading(width), self._form(width), *self._ending(width), picture, *self._blocks()]
        return [self._heading(width), picture, *self._blocks(), self._form(width), *self._ending(width)]

    def _picture(self, width: float, height: float) -> Layer | None:
        theme, art = self.theme, self.section.picture
        return self.supply.picture(art, theme.palette, width, height, theme.spec.radius * 1.5) if art else None

    def _heading(self, width: float) -> Board | None:
        theme, section, align = self.theme, self.section, "center" if self._centred else "left"
        is_hero, parts = section.kind == "hero", list[Layer]()
        if section.icon:
            parts.append(controls.icon_tile(theme, section.icon, 88 if section.kind == "message" else 48))
        if section.eyebrow:
            parts.append(theme.words(section.eyebrow, "small", theme.accent, weight=700, align=align))
        if section.heading:
            small = section.kind == "banner" and self.width < _FORM_WIDTH
            heading = theme.words(
                section.heading, "display" if is_hero else "title" if small else "heading", align=align
            )
            for word in section.heading.split():  # a word that is broken in two looks worse than a smaller heading
                needs = natural_width(theme.words(word, "heading", size=heading.size))
                heading.size = max(
                    min(heading.size, theme.spec.type.title),
                    min(heading.size, heading.size * width // max(1, needs + 2)),
                )
            parts.append(heading)
        if section.text:
            larger = 1.2 if is_hero and self.width >= WIDE else 1.1 if self.width >= WIDE and not self.dense else 1
            parts.append(
                theme.words(section.text, ink=theme.muted, align=align, size=round(theme.spec.type.body * larger))
            )
        if not parts:
            return None
        gap, most = 20 if is_hero else 4 if self.dense else 12, _MEASURE * (1.15 if is_hero else 1)
        for part in parts if self._centred else ():
            if isinstance(part, Words):
                balance(part, min(width, most))
        narrower = {"across": "fix", "width": most} if width > most else {}
        return column("Heading", *parts, gap=gap, align=self._alignment, **narrower)

    def _blocks(self) -> list[Layer]:
        theme, section, width = self.theme, self.section, self.width
        blocks: list[Layer] = []
        if section.cards:
            blocks.append(cards.grid(theme, self.supply, section.cards, section.columns, width))
        beside = bool(section.chart and section.table and width >= 1000 and len(section.table.columns) <= 4)
        each = (width - 16) / 2 if beside else width
        panels = [data.chart(theme, section.chart, each)] if section.chart else []
        panels += [data.table(theme, section.table, each)] if section.table else []
        for panel in panels if beside else ():
            panel.down = "fill"
        return [*blocks, *([row("Data", *panels, gap=16, align="start")] if beside else panels)]

    def _form(self, width: float) -> Board | None:
        fields = [controls.form_field(self.theme, one) for one in self.section.fields]
        return column("Form", *fields, gap=16, across="fix", width=min(width, _FORM_WIDTH)) if fields else None

    def _ending(self, width: float) -> tuple[Layer | None, Layer | None]:
        """The buttons and links, and the small print."""
        theme, section = self.theme, self.section
        links = [controls.link(theme, one) for one in section.links]
        actions: Layer | None = None
        if (section.fields or self.width < _FORM_WIDTH) and (section.buttons or links):
            buttons = [controls.button(theme, one, "fill") for one in section.buttons]
            own_width = {"across": "fix", "width": _FORM_WIDTH} if width > _FORM_WIDTH else {}
            actions = column("Actions", *buttons, *links, gap=10, align="center", **own_width)
        elif section.buttons or links:
            buttons = [controls.button(theme, one, small=self.dense) for one in section.buttons]
            actions = in_rows("Actions", [*buttons, *links], width, 14, self._centred)
        centred = self._centred or (bool(section.fields) and self.width < _FORM_WIDTH)
        note = (
            theme.words(section.note, "small", theme.muted, align="center" if centred else "left")
            if section.note
            else None
        )
        return actions, note
