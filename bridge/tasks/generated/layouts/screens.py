"""Screens of phone apps."""

from __future__ import annotations

from bridge.tasks.generated.layouts.charts import columns
from bridge.tasks.generated.layouts.family import PHONE, family
from bridge.tasks.generated.layouts.ornaments import ornaments
from bridge.tasks.generated.page import Page
from bridge.tasks.generated.plane import Area


def above_button(p: Page, area: Area) -> Area:
    """Sets the screen's main button at the area's foot, and returns the room above."""
    if not p.copy.button:
        return area
    room, foot = area.cut_y(-10 * p.unit, 3 * p.unit)
    p.stack(foot, [p.button(3.3, wide=True)], anchor=1)
    return room


@family("app-screen", PHONE, pictures=1, button=1)
def onboarding(p: Page) -> None:
    u, screen = p.unit, p.page.inset(6 * p.unit)
    window, room = above_button(p, screen).cut_y(screen.height * 0.5, 4 * u)
    if p.chance.odds(0.6):
        p.picture(Area(0, 0, p.page.width, window.bottom))
    else:
        p.picture(window, p.radius * 1.5)
    if p.chance.odds(0.6):
        p.chip(9 * u, 9 * u)
    words, dots = room.cut_y(-5 * u, u)
    p.stack(words, [p.headline(7.2, 3), p.body(3.1)], "center")
    current = p.chance.below(3)
    for n in range(3):
        dot = Area.around(dots.centre[0] + (n - 1) * 4 * u, dots.y + 2 * u, 2.1 * u)
        p.disc(dot, p.colors.accent, opacity=1 if n == current else 0.35)


@family("app-screen", PHONE, pictured=3)
def list_screen(p: Page) -> None:
    u, items = p.unit, p.some(p.copy.pictured, 3)
    bar, rest = p.page.cut_y(36 * u)
    if p.chance.odds(0.6):
        p.rect(bar, p.shaded(p.colors.block))
    p.stack(bar.inset(5 * u), [p.strong(p.copy.brand, 3, tone="accent"), p.headline(7, 2)], anchor=0.8)
    rows, words = above_button(p, rest.inset(5 * u)).rows(3, 3 * u), []
    for row, item in zip(rows, items, strict=True):
        p.rect(row, p.colors.panel, p.radius)
        window, beside = row.inset(2 * u).cut_x(min(row.height - 4 * u, 21 * u), 3 * u)
        p.picture(window, name=item[3])
        words.append(beside)
    lines = [
        [p.strong(name, 3.4), p.plain(note, 2.7, 2, gap=0.3), p.strong(price, 3.1, tone="accent", gap=1)]
        for name, note, price, _ in items
    ]
    p.stacks(words, lines)


@family("app-screen", PHONE, pictures=1, figure=2)
def detail_screen(p: Page) -> None:
    u = p.unit
    window, sheet = p.page.cut_y(p.page.height * 0.43)
    p.picture(window)
    if p.radius:
        p.rect(Area(0, sheet.y - 5 * u, sheet.width, 14 * u), p.colors.ground, 5 * u)
    words, strip = above_button(p, sheet.inset(6 * u, 3 * u).moved(0, -2 * u)).cut_y(-17 * u, 3 * u)
    p.stack(words, [p.label(), p.headline(7, 2), p.body(3)], anchor=0.4)
    tiles = strip.columns(2, 2.5 * u)
    for tile in tiles:
        p.rect(tile, p.colors.panel, p.radius)
    figures = [[p.strong(number, 4.6), p.plain(what, 2.5, 2, gap=0)] for number, what in p.copy.figures[:2]]
    p.stacks([tile.inset(1.6 * u, u) for tile in tiles], figures, "center")


@family("app-screen", PHONE, figure=1, chart=1)
def dashboard(p: Page) -> None:
    ornaments(p)
    u, (number, what) = p.unit, p.copy.figures[0]
    head, rest = above_button(p, p.page.inset(5 * u, 6 * u)).cut_y(22 * u, 3 * u)
    card, chart = rest.cut_y(27 * u, 5 * u) if p.chance.odds(0.6) else rest.cut_y(-27 * u, 5 * u)[::-1]
    p.stack(head, [p.plain(p.copy.brand, 3), p.headline(6.4, 2)])
    p.rect(card, p.shaded(p.colors.block), p.radius)
    p.stack(card.inset(5 * u, 3 * u), [p.title(number, 10), p.plain(what, 3.2, gap=0)])
    title, plot = chart.cut_y(6 * u, 2 * u)
    p.stack(title, [p.strong(p.copy.chart[0], 3.4)])
    columns(p, plot, 2.5)


@family("app-screen", PHONE, pictures=1, step=3)
def checklist(p: Page) -> None:
    u, steps, done = p.unit, p.copy.steps[:3], 1 + p.chance.below(2)
    window, rest = p.page.cut_y(p.page.height * 0.27)
    p.picture(window)
    head, room = above_button(p, rest.inset(6 * u, 5 * u)).cut_y(17 * u, 2 * u)
    p.stack(head, [p.headline(6.4, 2)])
    track, room = room.cut_y(1.8 * u, 3 * u)
    p.rect(track, p.colors.panel, p.radius)
    p.rect(track.cut_x(track.width * done / 3)[0], p.colors.accent, p.radius)
    rows = room.rows(3)
    for n, row in enumerate(rows):
        mark = Area.around(row.x + 3 * u, row.centre[1], 5.4 * u)
        if n < done:
            p.disc(mark, p.colors.accent)
        else:
            p.frame(mark, p.colors.accent, 0.4 * u, oval=True)
    words = [[p.strong(title, 3.5), p.plain(note, 2.8, gap=0.2)] for title, note in steps]
    p.stacks([row.cut_x(9.5 * u)[1] for row in rows], words)
