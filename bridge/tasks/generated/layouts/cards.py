"""Business cards, invitations, postcards, tickets and vouchers."""

from __future__ import annotations

from bridge.tasks.generated.layouts.family import BANNER, CARD, POSTCARD, POSTER, family
from bridge.tasks.generated.layouts.ornaments import ornaments
from bridge.tasks.generated.page import Column, Page
from bridge.tasks.generated.palettes import distance
from bridge.tasks.generated.plane import Area


@family("card", CARD, pictures=1, brand=1)
def business_card(p: Page) -> None:
    u = p.unit
    words, side = p.page.cut_x(-p.page.width * p.chance.between(0.32, 0.4))
    if p.has_cut_out() and p.chance.odds(0.6):
        p.rect(side, p.wash)
        p.picture(side.inset(4 * u).square(), cut_out=True)
    else:
        p.picture(side)
    top, foot = words.inset(8 * u).cut_y(-17 * u, 2 * u)
    p.stack(top, [p.title(p.copy.brand, 8, 2), p.plain(p.copy.headline, 3.5, 2, "accent", 1.4)], anchor=0)
    p.stack(foot, [p.maybe(p.rule(), 0.7), p.strong(p.copy.place, 3.1, gap=3), p.plain(p.copy.link, 3.1)], anchor=1)


@family("card", POSTER, pictures=1)
def invitation(p: Page) -> None:
    u = p.unit
    if p.chance.odds(0.5):
        p.picture(p.page, scene=True)
        card = p.page.inset(11 * u, 20 * u)
        p.rect(card, p.colors.ground, p.radius)
        p.frame(card.inset(2.2 * u), p.colors.accent, 0.25 * u, p.radius / 2)
        room = card.inset(7 * u)
    else:
        p.frame(p.page.inset(4 * u), p.colors.accent, 0.45 * u)
        stage, room = p.page.inset(11 * u).cut_y(32 * u, 3 * u)
        p.picture(stage.square(), radius=stage.side)
    blocks: Column = [
        p.label(),
        p.headline(9, 3),
        p.rule(),
        p.body(2.8),
        p.details(),
        p.maybe(p.plain(p.copy.link, 2.4, gap=3)),
    ]
    p.stack(room, blocks, "center")


@family("card", POSTCARD, pictures=1)
def postcard(p: Page) -> None:
    u, border = p.unit, p.chance.pick((0, 3, 4)) * p.unit
    window, strip = p.page.cut_y(-21 * u)
    p.picture(Area(border, border, window.width - 2 * border, window.height - border), scene=True)
    words, side = strip.inset(max(border, 5 * u), 3 * u).cut_x(-34 * u, 3 * u)
    p.stack(words, [p.headline(8, 1), p.plain(p.copy.label, 2.7)])
    p.stack(side, [p.strong(p.copy.brand, 2.7, tone="accent"), p.plain(p.copy.link, 2.4)], "right")
    if p.chance.odds(0.4):
        p.badge(window.right - border - 13 * u, border + 13 * u, 18)


@family("card", BANNER, pictures=1, date=1)
def ticket(p: Page) -> None:
    u, paper = p.unit, p.page.inset(4 * p.unit)
    p.rect(paper, p.colors.block)
    window, rest = paper.cut_x(paper.height * 0.8)
    words, stub = rest.cut_x(-27 * u)
    p.picture(window)
    taken = (p.colors.ground, p.colors.block)
    options = (p.palette.accent, p.palette.second, p.palette.dark)
    p.rect(stub, max(options, key=lambda color: min(distance(color, other) for other in taken)))
    for y in (paper.y, paper.bottom):
        p.disc(Area.around(stub.x, y, 6 * u), p.colors.ground)
    p.stack(words.inset(6 * u, 4 * u), [p.label(), p.headline(8, 2), p.details(2.7)])
    along = Area.around(*stub.centre, stub.height - 8 * u, 7 * u)
    p.turned(along.moved(-3 * u, 0), p.strong(p.copy.brand, 3.4), -90)
    p.turned(along.moved(4.5 * u, 0), p.plain(f"{p.chance.below(1_000_000):06}", 3.4, tone="ink"), -90)


@family("card", CARD, badge=1)
def voucher(p: Page) -> None:
    u = p.unit
    side, words = p.sides(p.page, p.chance.between(0.33, 0.46))
    ornaments(p, words)
    p.rect(side, p.shaded(p.colors.block))
    ring = side.inset(4 * u).square()
    p.frame(ring, p.striking(ring), 0.6 * u, oval=True)
    p.turned(ring.inset(ring.side * 0.16, ring.side * 0.2), p.title(p.copy.badge, 7.5, 2), p.chance.pick((0, -8)))
    room, foot = words.inset(7 * u).cut_y(-5 * u, 3 * u)
    p.stack(room, [p.label(p.copy.brand, 2.8), p.headline(8.5, 3), p.maybe(p.body(2.9), 0.7)])
    p.hairline(foot.moved(0, -1.5 * u))
    p.stack(foot, [p.strong(p.copy.link or p.copy.date, 2.8)])


@family("card", POSTER, pictures=1, step=3)
def how_to_card(p: Page) -> None:
    u, steps = p.unit, p.copy.steps[:3]
    top, room = p.page.cut_y(p.page.height * 0.5)
    p.picture(top)
    plate = Area(p.margin, top.bottom - 10 * u, p.safe.width, 26 * u)
    p.rect(plate, p.colors.block, p.radius)
    p.stack(plate.inset(4 * u, 2.5 * u), [p.label(p.copy.brand, 2.3), p.headline(7, 2)], "center")
    cells = Area(p.margin, plate.bottom + 4 * u, p.safe.width, room.bottom - plate.bottom - 10 * u).columns(3, 3 * u)
    words = [
        [p.title(str(n), 7, tone="accent"), p.strong(title, 3.1, 2, gap=1), p.plain(note, 2.6, 3)]
        for n, (title, note) in enumerate(steps, 1)
    ]
    p.stacks(cells, words, "center")


@family("card", CARD, brand=1)
def loyalty_card(p: Page) -> None:
    u, count = p.unit, p.chance.pick((5, 6))
    head, rest = p.page.cut_y(p.page.height * p.chance.between(0.34, 0.52))
    ornaments(p)
    if p.chance.odds(0.6):
        head = Area(6 * u, 5 * u, head.width - 12 * u, head.height - 4 * u).inset(p.chance.between(0, 12) * u, 0)
        p.rect(head, p.shaded(p.colors.block), p.radius)
    p.stack(head.inset(5 * u, 2 * u), [p.title(p.copy.brand, 8), p.plain(p.copy.headline, 3.1)], "center")
    strip, foot = rest.inset(7 * u, 5 * u).cut_y(-5 * u, 3 * u)
    stamped = 1 + p.chance.below(count - 1)
    for n, cell in enumerate(strip.columns(count, 3 * u)):
        if n < stamped:
            p.disc(cell.square(), p.colors.accent)
        else:
            p.frame(cell.square(), p.colors.accent, 0.4 * u, oval=True)
    p.ends(foot, p.strong(p.copy.place, 2.6), p.plain(p.copy.link, 2.6))
