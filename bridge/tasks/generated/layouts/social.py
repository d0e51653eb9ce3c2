"""Posts and stories."""

from __future__ import annotations

from bridge.tasks.generated.layouts.family import POST, SQUARE, STORY, family
from bridge.tasks.generated.layouts.ornaments import ornaments
from bridge.tasks.generated.page import Column, Page
from bridge.tasks.generated.palettes import WHITE, mix
from bridge.tasks.generated.plane import Area, turned


@family("social", POST, quote=1)
def quotation(p: Page) -> None:
    u, (words, author), card = (
        p.unit,
        p.copy.quote,
        p.safe.inset(p.chance.between(0, 4) * p.unit, p.chance.between(0, 12) * p.unit),
    )
    style = p.chance.below(3)
    if style == 0:
        ornaments(p)
        p.rect(card.moved(1.2 * u, 1.2 * u), p.colors.accent, p.radius)
        card = card.moved(-0.8 * u, -0.8 * u)
    elif style == 1:
        across = p.chance.between(0, 1)
        p.disc(Area.around(*p.page.at(across, 0.1), p.chance.between(44, 66) * u), p.colors.second)
        p.disc(Area.around(*p.page.at(1 - across, 0.92), p.chance.between(44, 66) * u), p.colors.accent)
    else:
        p.rect(p.page.cut_y(p.page.height * p.chance.between(0.35, 0.65))[1], p.shaded(p.colors.accent))
    p.rect(card, p.chance.pick((p.colors.panel, p.colors.block)), p.radius)
    blocks: Column = [p.label(p.copy.brand), p.title(words, 7.2, 5, gap=5), p.rule(), p.strong(author, 3.1, gap=3.5)]
    p.stack(card.inset(8 * u), blocks, p.chance.pick(("left", "center")))


@family("social", POST, pictures=1)
def product_spotlight(p: Page) -> None:
    u = p.unit
    head, rest = p.safe.cut_y(p.safe.height * 0.26, 3 * u)
    stage, foot = rest.cut_y(-8 * u, 4 * u)
    stage = stage.square()
    p.stack(head, [p.label(), p.headline(9, 2)], "center")
    if p.has_cut_out():
        p.disc(stage, p.wash)
        p.picture(stage.inset(stage.side * 0.1), cut_out=True, rotation=p.chance.pick((0, 0, -8, 10)))
    else:
        p.picture(stage.inset(-10 * u, 0))
    p.badge(stage.right + 2 * u, stage.y + 12 * u, 19)
    p.stack(foot, [p.button() or p.strong(p.copy.link)], "center")


@family("social", POST, pictures=1)
def instant_photo(p: Page) -> None:
    u, tilt = p.unit, p.chance.pick((-5, -3, 3, 4, 6))
    stage, words = p.safe.cut_y(p.safe.height * 0.68, 4 * u)
    card = Area.around(*stage.centre, stage.height * 0.98, stage.height * 0.93)
    p.rect(card, p.colors.accent, rotation=-tilt * 2)
    p.rect(card, WHITE, rotation=tilt)
    window, caption = (
        Area.around(*turned([part.centre], card.centre, tilt)[0], part.width, part.height)
        for part in card.inset(2.6 * u).cut_y(-6 * u, 1.6 * u)
    )
    p.picture(window, rotation=tilt)
    p.turned(caption, p.plain(p.copy.place or p.copy.label, 3, tone="ink"), tilt)
    if p.chance.odds(0.6):
        p.badge(card.right + u, card.y + 9 * u, 18)
    p.stack(words, [p.headline(8.5, 2), p.label(p.copy.date or p.copy.brand)], "center", 0.7)


@family("social", SQUARE, pictures=2)
def chequerboard(p: Page) -> None:
    u, cut = p.unit, round(p.page.width * p.chance.pick((0.5, 0.56, 0.6)))
    rows = p.page.cut_y(cut)
    (first, upper), (lower, last) = (row.cut_x(cut) for row in rows)
    p.picture(upper)
    p.picture(lower)
    p.rect(last, p.shaded(p.colors.block))
    p.stack(first.inset(5 * u), [p.label(size=2.3), p.headline(8.5, 4)])
    closing = [
        p.title(p.copy.brand, 4.4, 2),
        p.details(2.5) or p.body(2.4, 6),
        p.maybe(p.plain(p.copy.link, 2.3, gap=2)),
    ]
    p.stack(last.inset(4 * u), closing)


@family("social", POST, pictures=1)
def words_on_picture(p: Page) -> None:
    u = p.unit
    p.picture(p.page, scene=True)
    p.rect(p.page, mix(p.palette.dark, p.palette.accent, p.chance.pick((0, 0.3))), opacity=p.chance.pick((0.78, 0.84)))
    if p.chance.odds(0.6):
        p.frame(p.page.inset(4 * u), p.palette.light, 0.35 * u)
    room, foot = p.page.inset(10 * u).cut_y(-5 * u)
    p.stack(room, [p.label(), p.headline(12, 3), p.maybe(p.body(3.2, 3)), p.maybe(p.button())], "center", 0.55)
    p.stack(foot, [p.strong(p.copy.link or p.copy.brand, 2.6)], "center")


@family("social", POST, step=3)
def numbered_tips(p: Page) -> None:
    ornaments(p)
    u, steps = p.unit, p.copy.steps[:3]
    head, room = p.safe.cut_y(p.safe.height * p.chance.between(0.24, 0.38), 4 * u)
    p.stack(head, [p.label(p.copy.brand), p.headline(9, 2)], p.chance.pick(("left", "left", "center")))
    rows, marked = room.rows(3, p.chance.between(1.5, 3.5) * u), p.chance.odds(0.5)
    marks = [Area.around(row.x + 9 * u, row.centre[1], 10.5 * u) for row in rows]
    for row, mark in zip(rows, marks, strict=True):
        p.rect(row, p.colors.panel, p.radius)
        if marked:
            p.disc(mark, p.colors.accent)
    numbers = [[p.strong(str(n), 4.4) if marked else p.title(str(n), 7, tone="accent")] for n in (1, 2, 3)]
    p.stacks([mark.inset(2 * u, 0) for mark in marks], numbers, "center")
    words = [[p.strong(title, 3.9), p.plain(note, 3, gap=0.3)] for title, note in steps]
    p.stacks([row.inset(2 * u, u).cut_x(16 * u)[1] for row in rows], words)


@family("social", POST, pictures=1, figure=1)
def big_number(p: Page) -> None:
    u, (number, what) = p.unit, p.copy.figures[0]
    top, below = p.page.cut_y(p.page.height * 0.58)
    p.picture(below)
    head, room = top.inset(p.margin, 5 * u).cut_y(5 * u, u)
    p.ends(head, p.label(p.copy.brand, 2.3), p.plain(p.copy.link, 2.3))
    blocks = [p.title(number, 20, tone="accent"), p.strong(what, 4.6, gap=0), p.plain(p.copy.headline, 3, gap=1.2)]
    p.stack(room, blocks, p.chance.pick(("left", "center")))


@family("social", STORY, pictures=1)
def story_with_curve(p: Page) -> None:
    u, page = p.unit, p.page
    edge = page.height * p.chance.between(0.46, 0.52)
    p.picture(page.cut_y(edge + 9 * u)[0])
    if p.chance.odds(0.7):
        p.chip(4 * u, 4 * u)
    p.disc(Area(-page.width * 0.3, edge, page.width * 1.6, 64 * u), p.colors.ground)
    room = Area(p.margin, edge + 10 * u, p.safe.width, p.safe.bottom - edge - 10 * u)
    p.stack(room, [p.label(), p.headline(9.5, 3), p.maybe(p.body(2.9)), p.button() or p.details()], "center", 0.3)


@family("social", STORY, pictures=2)
def story_with_two_pictures(p: Page) -> None:
    u = p.unit
    head, rest = p.safe.cut_y(p.safe.height * 0.25, 4 * u)
    stage, foot = rest.cut_y(-9 * u, 5 * u)
    p.stack(head, [p.label(p.copy.brand), p.headline(10, 3)])
    p.rect(Area(0, stage.at(0, 0.22)[1], p.page.width, stage.height * 0.56), p.shaded(p.colors.block))
    tilt = p.chance.pick((0, 0, 4))
    p.picture(stage.part(0, 0, 0.72, 0.52), rotation=-tilt)
    p.picture(stage.part(0.34, 0.48, 1, 1), rotation=tilt)
    if p.chance.odds(0.6):
        p.badge(stage.x + 10 * u, stage.bottom - 9 * u, 18)
    p.ends(foot, p.details(2.8), p.button(2.5))


@family("social", POST, pictured=2)
def two_offers(p: Page) -> None:
    u, items = p.unit, p.some(p.copy.pictured, 2)
    head, room = p.safe.cut_y(p.safe.height * 0.25, 4 * u)
    p.stack(head, [p.label(p.copy.brand), p.headline(8.5, 2)], "center")
    windows, plates = zip(*(card.cut_y(-23 * u) for card in room.columns(2, 3 * u)), strict=True)
    for window, plate, item in zip(windows, plates, items, strict=True):
        p.picture(window, name=item[3])
        p.rect(plate, p.colors.panel)
    words = [
        [p.strong(name, 3.6), p.plain(note, 2.6, gap=0.2), p.title(price, 4.8, tone="accent", gap=1.2)]
        for name, note, price, _ in items
    ]
    p.stacks([plate.inset(2.5 * u, 2 * u) for plate in plates], words, "center")
