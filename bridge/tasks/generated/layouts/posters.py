"""Posters and flyers."""

from __future__ import annotations

from bridge.tasks.generated.blocks import Align
from bridge.tasks.generated.layouts.family import POSTER, family
from bridge.tasks.generated.page import Page
from bridge.tasks.generated.plane import Area


def footer(p: Page, area: Area) -> Area:
    """Sets the date and a button or link along the area's foot, and returns the room above."""
    rest, foot = area.cut_y(-9 * p.unit, 4 * p.unit)
    last = p.button() if p.chance.odds(0.6) else p.plain(p.copy.link)
    p.ends(foot, p.details(), last)
    return rest if p.details() or last else area


@family("poster", POSTER, pictures=1)
def picture_above(p: Page) -> None:
    top, below = p.page.cut_y(p.page.height * p.chance.between(0.46, 0.54))
    if p.chance.odds(0.4):
        top = Area(p.margin, p.margin, p.safe.width, top.height - p.margin)
    p.picture(top)
    if p.chance.odds(0.6):
        p.chip(max(p.margin, top.x + 3 * p.unit), top.y + 3 * p.unit + p.unit * (not top.y))
    room = footer(p, Area(p.margin, below.y + 5 * p.unit, p.safe.width, p.safe.bottom - below.y - 5 * p.unit))
    p.stack(room, [p.label(), p.headline(11, 2), p.maybe(p.body(3, 3), 0.8)], anchor=0.3)
    if p.chance.odds(0.4):
        p.badge(p.safe.right - 13 * p.unit, below.y - 8 * p.unit)


@family("poster", POSTER, pictures=1)
def arch_window(p: Page) -> None:
    head, rest = p.safe.cut_y(5 * p.unit, 3 * p.unit)
    window, words = rest.cut_y(rest.height * p.chance.between(0.52, 0.58), 4 * p.unit)
    window = window.inset(window.width * p.chance.between(0.16, 0.22), 0)
    if p.chance.odds(0.6):
        p.disc(Area.around(*window.at(p.chance.pick((0, 1)), 0.68), 24 * p.unit), p.colors.second)
    p.picture(window, arch=p.chance.odds(0.7))
    p.stack(head, [p.label(p.copy.brand or p.copy.label)], "center")
    p.stack(words, [p.headline(9.5, 2), p.maybe(p.body(2.9, 2)), p.details()], "center")


@family("poster", POSTER, pictures=1)
def panel_on_picture(p: Page) -> None:
    p.picture(p.page, scene=True)
    panel, _ = p.safe.cut_y(p.safe.height * p.chance.between(0.33, 0.38))
    p.rect(panel, p.colors.ground, p.radius, opacity=p.chance.pick((1, 0.9, 0.94)))
    align: Align = p.chance.pick(("left", "center"))
    p.stack(panel.inset(5 * p.unit, 4 * p.unit), [p.label(), p.headline(9, 2), p.details()], align)
    if p.chance.odds(0.6):
        p.badge(p.safe.right - 9 * p.unit, p.safe.bottom - 9 * p.unit)
    if p.chance.odds(0.7):
        p.chip(p.margin, p.safe.bottom - 6 * p.unit)


@family("poster", POSTER)
def big_type(p: Page) -> None:
    u, (x, y) = p.unit, p.page.at(p.chance.between(0.72, 0.9), p.chance.between(0.12, 0.2))
    size = p.chance.between(52, 62) * u
    p.disc(Area.around(x, y, size), p.shaded(p.colors.accent))
    other = Area.around(x - size * 0.48, y + size * 0.2, size * 0.55)
    if p.chance.odds(0.5):
        p.disc(other, p.colors.second, opacity=0.8)
    else:
        p.frame(other, p.colors.ink, 0.5 * u, oval=True)
    p.stack(Area(p.margin, p.margin, x - size / 2 - p.margin - u, 7 * u), [p.strong(p.copy.brand, 2.8, 2)], anchor=0)
    room = footer(p, p.safe.cut_y(y + size / 2 - p.margin + u)[1])
    p.hairline(room.moved(0, room.height + 1.5 * u))
    p.stack(room.inset(0, 2 * u), [p.headline(14, 3), p.maybe(p.body(3.2, 3), 0.7)], anchor=1)


@family("poster", POSTER, pictures=1)
def headline_above(p: Page) -> None:
    room = footer(p, p.safe)
    taken = p.stack(room.part(0, 0, 1, 0.42), [p.label(), p.headline(12.5, 3)], anchor=0)
    window = room.cut_y(taken.height + 4 * p.unit)[1]
    if p.chance.odds(0.4):
        window = Area(0, window.y, p.page.width, window.height)
    p.picture(window)
    if p.chance.odds(0.5):
        p.badge(p.safe.right - 12 * p.unit, window.y + 12 * p.unit, 18)
    if p.chance.odds(0.6):
        p.chip(p.margin + 3 * p.unit * (window.x > 0), window.bottom - 9 * p.unit)


@family("poster", POSTER, pictures=1, step=3)
def programme(p: Page) -> None:
    u = p.unit
    top, rest = p.page.cut_y(p.page.height * 0.3)
    p.picture(top)
    head, rest = rest.inset(p.margin, 5 * u).cut_y(22 * u, 3 * u)
    p.stack(head, [p.label(p.copy.date or p.copy.label), p.headline(8, 2)])
    steps = p.copy.steps[:4]
    table, foot = rest.cut_y(-4 * u, u)
    rows = table.rows(len(steps))
    if p.chance.odds(0.7):
        for row in rows:
            p.hairline(row)
    numbers, words = zip(*(row.inset(0, u).cut_x(11 * u) for row in rows), strict=True)
    p.stacks(numbers, [[p.title(f"0{n + 1}", 5, tone="accent")] for n in range(len(steps))])
    p.stacks(words, [[p.strong(title, 3.3), p.plain(note)] for title, note in steps])
    p.stack(foot, [p.strong(p.copy.link, 2.6, tone="accent")])


@family("poster", POSTER, pictures=3)
def collage(p: Page) -> None:
    gap = p.chance.pick((1.2, 2)) * p.unit
    wall, words = p.safe.cut_y(p.safe.height * 0.56, 5 * p.unit)
    if p.chance.odds(0.5):
        large, small = wall.cut_x(wall.width * 0.6, gap)
        cells = [large, *small.rows(2, gap)]
    else:
        large, small = wall.cut_y(wall.height * 0.56, gap)
        cells = [large, *small.columns(2, gap)]
    for cell in cells:
        p.picture(cell)
    if p.chance.odds(0.5):
        p.chip(wall.x + 2.5 * p.unit, wall.y + 2.5 * p.unit)
    p.stack(footer(p, words), [p.label(), p.headline(9.5, 2)], anchor=0.3)


@family("poster", POSTER, pictures=1)
def slanted_band(p: Page) -> None:
    u, page, tilt = p.unit, p.page, p.chance.pick((-6, -4, 4, 6))
    edge = page.height * p.chance.between(0.46, 0.5)
    p.picture(page.cut_y(edge)[0])
    if p.copy.label and p.chance.odds(0.7):
        p.chip(4 * u, 4 * u)
    band = Area.around(page.width / 2, edge, page.width * 1.15, 11 * u)
    p.rect(band, p.colors.accent, rotation=tilt)
    p.turned(Area.around(*band.centre, p.safe.width, 8 * u), p.label(p.copy.label or p.copy.brand, 3.8, "ink"), tilt)
    words = p.safe.cut_y(edge + 12 * u - p.margin)[1]
    p.stack(words, [p.headline(11, 2), p.details(3.1), p.maybe(p.button(), 0.7)], "center")


@family("poster", POSTER, pictures=1, brand=1)
def side_strip(p: Page) -> None:
    u = p.unit
    strip, rest = p.page.cut_x(15 * u)
    p.rect(strip, p.shaded(p.colors.block))
    p.turned(Area.around(*strip.centre, p.safe.height, 11 * u), p.title(p.copy.brand, 6), -90, "right")
    top, words = rest.cut_y(rest.height * p.chance.between(0.44, 0.52))
    p.picture(top)
    p.stack(words.inset(6 * u), [p.label(), p.headline(9.5, 3), p.maybe(p.body(2.9, 3), 0.7), p.details()])


@family("poster", POSTER, pictures=1, figure=3)
def fact_sheet(p: Page) -> None:
    u = p.unit
    upper, band = p.page.cut_y(-27 * u)
    words, window = upper.cut_y(upper.height * 0.46)
    p.stack(words.inset(p.margin, 5 * u), [p.label(p.copy.brand), p.headline(9.5, 2), p.body(2.9, 3)])
    p.picture(window)
    p.rect(band, p.shaded(p.colors.block))
    figures = [[p.title(number, 7, tone="accent"), p.plain(what, 2.5, 2)] for number, what in p.copy.figures[:3]]
    p.stacks(band.inset(4 * u, 3 * u).columns(3, 3 * u), figures, "center")
