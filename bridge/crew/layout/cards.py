"""Cards, and the grid that holds them."""

from __future__ import annotations

import math

from bridge.crew.layers import Board, Layer
from bridge.crew.layout import controls
from bridge.crew.layout.icons import icon
from bridge.crew.layout.pictures import Supply
from bridge.crew.layout.theme import Theme, around, column, row
from bridge.crew.spec import Card

_NARROWEST, _NARROWEST_OF_FIGURES = 240, 150


def panel(theme: Theme, name: str, *children: Layer | None, gap: float = 16, padding: float = 24) -> Board:
    """Its children are to be made with `theme.on("surface")`."""
    fill, edge = theme.ink("surface"), theme.on("surface").line
    radius = theme.spec.radius
    return column(name, *children, gap=gap, padding=around(padding, padding), fill=fill, stroke=edge, radius=radius)


def _is_figure(card: Card) -> bool:
    return bool(card.figure and not (card.text or card.points or card.button or card.picture))


def grid(theme: Theme, supply: Supply, cards: list[Card], columns: int | None, width: float) -> Board:
    gap = 24 if width > 600 and not all(map(_is_figure, cards)) else 16 if width > 600 else 12
    narrowest = _NARROWEST_OF_FIGURES if all(map(_is_figure, cards)) else _NARROWEST
    most = max(1, min(columns or 4, int((width + gap) // (narrowest + gap))))
    across = most if columns else math.ceil(len(cards) / math.ceil(len(cards) / most))
    each, rows = (width - gap * (across - 1)) / across, list[Layer]()
    for first in range(0, len(cards), across):
        own: list[Layer] = [_card(theme, supply, card, each) for card in cards[first : first + across]]
        own += [column("Space") for _ in range(across - len(own))]
        rows.append(row(f"Row {len(rows) + 1}", *own, gap=gap, align="start"))
    return column("Cards", *rows, gap=gap)


def _card(outer: Theme, supply: Supply, card: Card, width: float) -> Board:
    theme = outer.on(card.background or "surface", card.color)
    padding = 28 if width > 350 and not _is_figure(card) else 20 if width > 200 else 16
    tile = controls.icon_tile(theme, card.icon, 36 if _is_figure(card) else 44) if card.icon else None
    title = None
    if card.title:
        title = theme.words(card.title, "small", theme.muted) if _is_figure(card) else theme.words(card.title, "title")
    badge = controls.badge(theme, card.badge) if card.badge else None
    text = theme.words(card.text, ink=theme.muted) if card.text else None
    picture = None
    if card.picture:
        room = width - 2 * padding
        picture = supply.picture(card.picture, theme.palette, room, room * 0.62, theme.spec.radius * 0.6)
    if _is_figure(card):
        top = [row("Title", title, tile, gap=8), _figure(theme, card), badge]
    else:
        heading = row("Title", title, badge, gap=8) if title and badge else title or badge
        top = [picture, tile, heading, _figure(theme, card), text, _points(theme, card.points)]
    content = column("Content", *top, gap=8 if _is_figure(card) else 12)
    action = controls.button(theme, card.button, "fill") if card.button else None
    made = panel(
        outer, f"Card: {card.title or card.figure or 'untitled':.40}", content, action, gap=24, padding=padding
    )
    made.down, made.justify = "fill", "space-between"
    if card.background:
        made.fill, made.stroke = outer.ink(card.background), None
    if card.highlight:
        made.stroke, made.stroke_width = outer.ink("primary"), 2
    return made


def _figure(theme: Theme, card: Card) -> Layer | None:
    note = theme.words(card.note, "small", theme.muted) if card.note else None
    if not card.figure:
        return note
    if _is_figure(card):
        return column("Figure", theme.words(card.figure, "heading"), note, gap=2)
    figure = theme.words(card.figure, "heading", across="auto")
    beside = column("Note", note, padding=(0, 0, 5, 0)) if note else None
    return row("Figure", figure, beside, gap=8, align="end")


def _points(theme: Theme, points: list[str]) -> Board | None:
    size = round(theme.spec.type.body * 1.5)
    rows = []
    for point in points:
        tick = row("Tick", icon("check", 18, theme.accent), across="fix", down="fix", width=18, height=size)
        rows.append(row("Point", tick, theme.words(point), gap=10, align="start"))
    return column("Points", *rows, gap=8, padding=(8, 0, 0, 0)) if rows else None
