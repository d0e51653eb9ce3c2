"""Buttons, links, badges and form fields."""

from __future__ import annotations

from bridge.crew.layers import Board, Ink, Layer, Sizing
from bridge.crew.layout.icons import icon
from bridge.crew.layout.theme import Theme, around, column, row
from bridge.crew.spec import Button, FormField, Link

_CONTROL_RADIUS = 0.8  # of a card's


def button(theme: Theme, given: Button, across: Sizing = "auto", small: bool = False) -> Board:
    background = given.background
    if given.style == "primary" and not background:
        background = "primary" if theme.stands_out("primary") else theme.text.name or theme.text.color
    inner = theme.on(background, given.color)
    ink = theme.accent if given.style == "link" and not (given.color or background) else inner.text
    if given.style == "primary" and not (given.background or given.color) and background != "primary":
        ink = inner.accent
    return row(
        f"Button: {given.label:.40}",
        theme.words(given.label, "small" if small else "body", ink, weight=700, across="auto", align="center"),
        across=across,
        justify="center",
        padding=around(9 if small else 12, 0 if given.style == "link" and not background else 18 if small else 24),
        fill=theme.ink(background) if background else None,
        stroke=theme.tint(theme.text, 0.3) if given.style == "secondary" else None,
        radius=theme.spec.radius * _CONTROL_RADIUS,
        link=given.to,
    )


def link(theme: Theme, given: Link) -> Layer:
    ink = theme.text if given.current else theme.muted
    words = theme.words(given.label, ink=ink, across="auto", weight=700 if given.current else 400)
    mark = icon(given.icon, 20, ink) if given.icon else None
    return row(f"Link: {given.label:.40}", mark, words, across="auto", gap=6, link=given.to)


def badge(theme: Theme, text: str) -> Board:
    fill = theme.tint(theme.accent)
    words = theme.words(text, "small", theme.on(fill.color).accent, weight=700, across="auto")
    return row("Badge", words, across="auto", padding=around(3, 10), fill=fill, radius=12)


def icon_tile(theme: Theme, name: str, size: float, ink: Ink | None = None) -> Board:
    ink = ink or (theme.legible("danger") if name == "alert" else theme.accent)
    return row(
        "Icon", icon(name, round(size * 0.52), ink), across="fix", down="fix", width=size, height=size,
        justify="center", fill=theme.tint(ink), radius=size / 2 if size > 60 else theme.spec.radius,
    )  # fmt: skip


def form_field(theme: Theme, given: FormField) -> Board:
    danger = theme.legible("danger")
    below = [(given.error, danger), (given.hint, theme.muted)]
    notes = [theme.words(text, "small", ink) for text, ink in below if text]
    edge = danger if given.error else theme.tint(theme.text, 0.3)
    if given.kind == "checkbox":
        tick = icon("check", 16, theme.ink("on_primary")) if given.value else None
        box = row(
            "Box", tick, across="fix", down="fix", width=20, height=20, justify="center", radius=5,
            fill=theme.ink("primary" if tick else "surface"), stroke=None if tick else edge,
        )  # fmt: skip
        line = row("Checkbox", box, theme.words(given.label, "small", theme.muted), gap=10, align="start")
        return column(f"Field: {given.label:.40}", line, *notes, gap=6)
    inner, shown = theme.on("surface"), given.value or given.placeholder
    typed = inner.words(shown, ink=inner.text if given.value else inner.muted) if shown else None
    box = row(
        "Input", typed, padding=around(12, 14), down="auto" if typed else "fix", height=24 + 1.5 * theme.spec.type.body,
        fill=theme.ink("surface"), stroke=edge, radius=theme.spec.radius * _CONTROL_RADIUS,
    )  # fmt: skip
    return column(f"Field: {given.label:.40}", theme.words(given.label, "small", weight=700), box, *notes, gap=6)
