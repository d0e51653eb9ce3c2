"""The families that only the test split shows."""

from __future__ import annotations

from math import sqrt

from bridge.tasks.generated.layouts.charts import series
from bridge.tasks.generated.layouts.family import BANNER, PHONE, POST, POSTCARD, POSTER, SLIDE, family
from bridge.tasks.generated.layouts.ornaments import ornaments
from bridge.tasks.generated.page import Page
from bridge.tasks.generated.plane import Area


@family("poster", POSTER, pictures=3)
def triptych(p: Page) -> None:
    head, rest = p.safe.cut_y(p.safe.height * 0.27, 3 * p.unit)
    wall, foot = rest.cut_y(rest.height * 0.68, 4 * p.unit)
    p.stack(head, [p.label(), p.headline(10, 2)], "center")
    for n, column in enumerate(wall.columns(3, 1.6 * p.unit)):
        p.picture(column.part(0, 0.12 * (n % 2), 1, 0.88 + 0.12 * (n % 2)))
    p.stack(foot, [p.maybe(p.body(2.9, 2)), p.details()], "center")


@family("poster", POSTER, pictures=1)
def magazine_cover(p: Page) -> None:
    u = p.unit
    masthead, rest = p.page.cut_y(22 * u)
    p.picture(rest)
    p.stack(masthead.inset(5 * u, 3 * u), [p.title(p.copy.brand, 11)], "center")
    plate = Area(0, rest.bottom - 36 * u, rest.width * p.chance.between(0.68, 0.78), 29 * u)
    p.rect(plate, p.colors.block)
    tab = Area(0, plate.y - 7 * u, plate.width * 0.72, 7 * u)
    p.rect(tab, p.colors.accent)
    p.stack(tab.inset(5 * u, u), [p.label(size=2.3, tone="ink")])
    p.stack(plate.inset(5 * u, 3 * u), [p.headline(7.5, 2), p.plain(p.copy.date, 2.7, gap=1.4)])


@family("slide", SLIDE, pictures=2, figure=2)
def bento(p: Page) -> None:
    u, gap = p.unit, 2 * p.unit
    upper, lower = p.page.inset(4 * u).cut_y(p.page.height * 0.5, gap)
    words, first = upper.cut_x(upper.width * p.chance.between(0.56, 0.64), gap)
    second, strip = lower.cut_x(lower.width * p.chance.between(0.36, 0.44), gap)
    p.rect(words, p.shaded(p.colors.block), p.radius)
    p.stack(words.inset(5 * u, 4 * u), [p.label(size=2.2), p.headline(7.5, 2)])
    p.picture(first)
    p.picture(second)
    tiles = strip.columns(2, gap)
    for tile, fill in zip(tiles, (p.colors.panel, p.colors.accent), strict=True):
        p.rect(tile, fill, p.radius)
    figures = [[p.title(number, 7), p.plain(what, 2.4, 2)] for number, what in p.copy.figures[:2]]
    p.stacks([tile.inset(3 * u) for tile in tiles], figures, anchor=1)


@family("slide", SLIDE, step=3)
def staircase(p: Page) -> None:
    ornaments(p)
    u, page = p.unit, p.page
    fills = p.chance.shuffled((p.colors.panel, p.colors.accent, p.colors.block))
    columns = Area(p.margin, 0, p.safe.width, page.height).columns(3, p.chance.pick((0, 1.5)) * u)
    lowest, rise = p.chance.between(0.35, 0.44), p.chance.between(0.09, 0.17)
    stairs = [column.cut_y(-page.height * (lowest + rise * n))[1] for n, column in enumerate(columns)]
    for stair, fill in zip(stairs, fills, strict=True):
        p.rect(stair, fill)
    p.stack(
        Area(p.margin, 5 * u, p.safe.width * 0.62, 23 * u), [p.label(p.copy.brand, 2.2), p.headline(6.5, 2)], anchor=0
    )
    words = [
        [p.title(str(n), 6), p.strong(title, 3.1, gap=1), p.plain(note, 2.4, 2)]
        for n, (title, note) in enumerate(p.copy.steps[:3], 1)
    ]
    p.stacks([stair.inset(3.5 * u, 3 * u) for stair in stairs], words, anchor=0)


@family("card", POSTCARD, pictures=1)
def medallion(p: Page) -> None:
    u = p.unit
    window = p.page.cut_x(p.page.width * p.chance.between(0.34, 0.38))[1]
    p.picture(window)
    plate = Area.around(33 * u, p.page.height / 2, 58 * u)
    p.disc(plate, p.shaded(p.colors.block))
    ring = plate.inset(2 * u)
    p.frame(ring, p.striking(ring.inset(10 * u)), 0.35 * u, oval=True)
    blocks = [p.label(size=2.1), p.headline(6.5, 3), p.maybe(p.rule()), p.plain(p.copy.date, 2.4, gap=2.5)]
    p.stack(plate.inset(plate.side * 0.15, plate.side * 0.22), blocks, "center")
    p.chip(window.right - 4 * u, window.bottom - 10 * u, 1)


@family("social", POST, pictures=1, quote=1)
def speech_bubble(p: Page) -> None:
    ornaments(p)
    u, (words, author) = p.unit, p.copy.quote
    bubble, foot = p.safe.cut_y(-p.chance.between(22, 34) * u, 9 * u)
    p.rect(bubble, p.colors.block, 2 * p.radius)
    x, y = bubble.x + 11 * u, bubble.bottom - 2
    p.polygon([(x, y), (x + 10 * u, y), (x + u, y + 6.5 * u)], p.colors.block)
    p.stack(bubble.inset(7 * u, 6 * u), [p.title(words, 6.8, 5)])
    window, beside = foot.cut_x(foot.height, 4 * u)
    p.picture(window, radius=window.side * (p.roundness == 1))
    p.stack(beside, [p.strong(author, 3.8), p.plain(p.copy.headline, 3), p.label(p.copy.brand, 2.3)])


@family("banner", BANNER, pictures=3)
def film_strip(p: Page) -> None:
    u = p.unit
    strip, words = p.page.cut_y(p.page.height * p.chance.between(0.56, 0.62))
    for window in strip.columns(3, p.chance.pick((0, 1)) * u):
        p.picture(window)
    title, side = words.inset(5 * u, 2.5 * u).cut_x(-42 * u, 3 * u)
    p.stack(title, [p.headline(8, 1), p.maybe(p.plain(p.copy.label, 2.6, gap=0))])
    p.stack(side, [p.button() if p.chance.odds(0.5) else p.details(2.7)], "right")


@family("card", POSTCARD, pictures=1)
def postcard_back(p: Page) -> None:
    u = p.unit
    message, address = p.safe.cut_x(p.safe.width * 0.54, 8 * u)
    p.rect(Area(message.right + 4 * u, message.y, 0.3 * u, message.height), p.colors.accent)
    p.stack(message, [p.label(), p.headline(8, 3), p.body(2.8, 5)])
    stamp, tilt = Area(address.right - 24 * u, address.y, 23 * u, 28 * u), p.chance.pick((0, -4, 5))
    p.rect(stamp, p.colors.block, rotation=tilt)
    p.picture(stamp.inset(1.5 * u), rotation=tilt)
    rows = address.cut_y(-27 * u)[1].rows(3)
    lines = [[p.plain(line, 2.9, tone="ink")] for line in (p.copy.brand, p.copy.place, p.copy.link)]
    p.stacks([row.inset(0, u) for row in rows], lines, anchor=1)
    for row in rows:
        p.hairline(row.moved(0, row.height))


@family("menu", POSTER, pictured=3)
def zigzag_menu(p: Page) -> None:
    u, items, words = p.unit, p.some(p.copy.pictured, 3), []
    head, room = p.safe.cut_y(20 * u, 3 * u)
    p.stack(head, [p.label(p.copy.brand), p.headline(7.5, 2)], "center")
    for n, row in enumerate(room.rows(3, p.chance.pick((0, 2)) * u)):
        window, plate = row.columns(2)[:: -1 if n % 2 else 1]
        p.picture(window, name=items[n][3])
        p.rect(plate, p.colors.panel)
        words.append(plate.inset(2.5 * u, 2 * u))
    lines = [
        [p.strong(name, 3.4), p.plain(note, 2.6, 2), p.title(price, 4.4, tone="accent", gap=1.2)]
        for name, note, price, _ in items
    ]
    p.stacks(words, lines, "center")


@family("chart", SLIDE, chart=1)
def bubble_chart(p: Page) -> None:
    ornaments(p)
    u, data = p.unit, series(p)
    head, room = p.safe.cut_y(14 * u, 3 * u)
    p.stack(head, [p.headline(6.2, 1), p.plain(p.copy.chart[0], 2.8, gap=1)], "center")
    stages, captions = zip(*(cell.cut_y(-11 * u, u) for cell in room.columns(len(data), 2 * u)), strict=True)
    for stage, (_, _, share) in zip(stages, data, strict=True):
        fill = p.colors.accent if share == 1 else p.colors.second
        p.disc(stage.square().inset(stage.side * (1 - sqrt(share)) / 2), fill)
    p.stacks(captions, [[p.strong(number, 3.8), p.plain(label, 2.4, gap=0)] for label, number, _ in data], "center")


@family("app-screen", PHONE, pictures=1, item=3)
def checkout(p: Page) -> None:
    ornaments(p)
    u, items = p.unit, p.some(p.copy.items, 3)
    head, rest = p.page.inset(5 * u, 6 * u).cut_y(p.chance.between(26, 44) * u, 5 * u)
    window, title = p.sides(head, 0.42, 4 * u)
    p.picture(window)
    p.stack(title, [p.headline(5.2, 3), p.plain(p.copy.date, 2.6, gap=1.2)])
    options, foot = rest.cut_y(-18 * u, 4 * u)
    rows, chosen = options.rows(3, 3 * u), p.chance.below(3)
    for n, row in enumerate(rows):
        mark = Area.around(row.x + 5.5 * u, row.centre[1], 4 * u)
        if n == chosen:
            p.rect(row, p.colors.block, p.radius)
            p.disc(mark, p.striking(mark))
        else:
            p.rect(row, p.colors.panel, p.radius)
            p.frame(mark, p.colors.ink, 0.35 * u, oval=True)
    lines = [[p.strong(name, 3.5), p.plain(price, 3.1)] for name, _, price in items]
    p.stacks([row.inset(2 * u).cut_x(9 * u)[1] for row in rows], lines)
    p.stack(foot, [p.button(3.3, wide=True), p.plain(p.copy.link, 2.6, gap=2)], "center", 1)
