"""Menus and price lists."""

from __future__ import annotations

from bridge.tasks.generated.layouts.family import POSTER, SLIDE, STORY, family
from bridge.tasks.generated.page import Page
from bridge.tasks.generated.plane import Area


def price_list(p: Page, area: Area, size: float) -> None:
    items = p.some(p.copy.items, p.chance.pick((3, 4)))
    rows = area.rows(len(items))
    if p.chance.odds(0.65):
        for row in rows[1:]:
            p.hairline(row)
    names, prices = zip(*(row.inset(0, 0.8 * p.unit).cut_x(row.width * 0.68, p.unit) for row in rows), strict=True)
    p.stacks(names, [[p.strong(name, size), p.plain(note, size * 0.76, gap=0.3)] for name, note, _ in items])
    p.stacks(prices, [[p.strong(price, size, tone="accent")] for _, _, price in items], "right")


@family("menu", POSTER + STORY, pictures=1, item=3)
def menu_below_picture(p: Page) -> None:
    u = p.unit
    top, rest = p.page.cut_y(p.page.height * p.chance.between(0.28, 0.34))
    p.picture(top)
    head, room = rest.inset(p.margin + u, 5 * u).cut_y(18 * u, 2 * u)
    p.stack(head, [p.label(p.copy.brand), p.headline(7.5, 2)], p.chance.pick(("left", "center")))
    price_list(p, room, 3.5)


@family("menu", POSTER, item=3)
def centred_menu(p: Page) -> None:
    u, items = p.unit, p.some(p.copy.items, p.chance.pick((3, 4)))
    if p.chance.odds(0.5):
        p.frame(p.page.inset(4 * u), p.colors.accent, 0.4 * u, p.radius)
    else:
        for band in (p.page.cut_y(4 * u)[0], p.page.cut_y(-4 * u)[1]):
            p.rect(band, p.colors.accent)
    head, room = p.page.inset(10 * u).cut_y(29 * u, 3 * u)
    p.stack(head, [p.label(p.copy.brand), p.headline(9, 2), p.rule()], "center")
    dishes = [
        [p.strong(name, 3.8), p.plain(note, 2.8, gap=0.3), p.strong(price, 3, tone="accent", gap=0.5)]
        for name, note, price in items
    ]
    p.stacks(room.rows(len(items), 2 * u), dishes, "center")


@family("menu", SLIDE, pictures=1, item=3)
def menu_board(p: Page) -> None:
    u = p.unit
    side, room = p.sides(p.page, p.chance.between(0.38, 0.46))
    plate, window = side.cut_y(side.height * 0.42)
    p.rect(plate, p.shaded(p.colors.block))
    p.picture(window)
    p.stack(plate.inset(5 * u, 3.5 * u), [p.label(p.copy.brand, 2.2), p.headline(6.2, 2)])
    price_list(p, room.inset(7 * u), 3.4)
