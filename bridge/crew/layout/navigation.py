"""The bars around a screen: at its top, its foot and its side."""

from __future__ import annotations

from bridge.crew.layers import Board, Layer
from bridge.crew.layout import controls
from bridge.crew.layout.flex import natural_width
from bridge.crew.layout.icons import icon
from bridge.crew.layout.theme import Theme, around, column, row
from bridge.crew.spec import Section, Sidebar

SIDEBAR_WIDTH = 248


def _brand(theme: Theme, name: str | None, mark: str | None) -> Board | None:
    words = theme.words(name, "title", across="auto") if name else None
    drawn = icon(mark, 26, theme.text if mark in ("back", "close", "menu") else theme.accent) if mark else None
    return row("Brand", drawn, words, across="auto", gap=10) if words or drawn else None


def in_rows(name: str, layers: list[Layer], width: float, gap: float, centred: bool = False) -> Board | None:
    """As many to a row as fit."""
    rows, used = list[list[Layer]](), width
    for layer in layers:
        if (used := used + gap + natural_width(layer)) > width:
            rows.append([])
            used = natural_width(layer)
        rows[-1].append(layer)
    made = [row(name, *own, gap=gap, across="auto") for own in rows]
    if len(made) < 2:
        return made[0] if made else None
    return column(name, *made, gap=10, align="center" if centred else "start")


def bar(theme: Theme, section: Section, width: float) -> list[Layer | None]:
    """On one line if all fits, and otherwise with the links below."""
    brand = _brand(theme, section.heading, section.icon)
    links = in_rows("Links", [controls.link(theme, one) for one in section.links], width, 28 if width > 600 else 18)
    buttons = in_rows("Buttons", [controls.button(theme, one, small=True) for one in section.buttons], width, 12)
    small_print = [theme.words(text, "small", theme.muted) for text in (section.text, section.note) if text]

    def fit(*layers: Layer | None) -> bool:
        return sum(natural_width(one) + 32 for one in layers if one) - 32 <= width

    if fit(brand, links, buttons):
        return [row("Bar", brand, links, buttons, gap=32, justify="space-between"), *small_print]
    if fit(brand, buttons):
        return [row("Bar", brand, buttons, gap=32, justify="space-between"), links, *small_print]
    return [brand, links, buttons, *small_print]


def sidebar(outer: Theme, given: Sidebar) -> Board:
    background = given.background or "surface"
    theme, entries = outer.on(background, given.color), []
    for link in given.links:
        fill = theme.tint(theme.accent, 0.14) if link.current else None
        ink = theme.on(fill.color, theme.text.name).accent if fill else theme.muted
        mark = icon(link.icon, 20, ink) if link.icon else None
        words = theme.words(link.label, ink=ink, weight=700 if link.current else 400)
        style = {"gap": 12, "padding": around(10, 12), "radius": theme.spec.radius * 0.8}
        entries.append(row(f"Link: {link.label:.40}", mark, words, fill=fill, link=link.to, **style))
    title = row("Title", _brand(theme, given.title, given.icon), padding=(8, 12, 24, 12))
    return column(
        "Sidebar", title, *entries, across="fix", down="fill", width=SIDEBAR_WIDTH, gap=4, padding=around(24, 16),
        fill=outer.ink(background),
    )  # fmt: skip
