"""Slides of a talk."""

from __future__ import annotations

from bridge.tasks.generated.layouts.family import SLIDE, family
from bridge.tasks.generated.layouts.ornaments import ornaments
from bridge.tasks.generated.page import Column, Page
from bridge.tasks.generated.plane import Area


def running_foot(p: Page, area: Area) -> None:
    """The link and the slide's number, in the margin below the area."""
    if p.chance.odds(0.75):
        strip = Area(area.x, p.safe.bottom + 0.6 * p.unit, area.width, 4.2 * p.unit)
        p.ends(strip, p.plain(p.copy.link, 1.8), p.strong(str(2 + p.chance.below(23)), 1.8), 0.8)


def heading(p: Page, text: str = "") -> Area:
    """Sets the slide's title, and returns the room below it."""
    head, rest = p.safe.cut_y(13 * p.unit, 4 * p.unit)
    title = p.title(text, 6) if text else p.headline(6.2, 1)
    p.stack(head, [p.maybe(p.label(p.copy.brand if text else None, 2.2), 0.7), title])
    return rest


@family("slide", SLIDE, pictures=1)
def title_beside_picture(p: Page) -> None:
    share = p.chance.between(0.4, 0.48)
    if p.chance.odds(0.6):
        words, window = p.page.cut_x(-p.page.width * share)
    else:
        window, words = p.page.cut_x(p.page.width * share)
    p.picture(window.inset(p.margin / 2) if p.chance.odds(0.35) else window)
    words, foot = words.inset(p.margin).cut_y(-4 * p.unit, 2 * p.unit)
    p.stack(words, [p.label(), p.headline(8.5, 3), p.maybe(p.rule(), 0.4), p.body(2.7)])
    p.ends(foot, p.strong(p.copy.brand, 2.2), p.maybe(p.plain(p.copy.date, 2.2)), 0.45)


@family("slide", SLIDE)
def section_title(p: Page) -> None:
    u, page = p.unit, p.page
    edge, lean = page.width * p.chance.between(0.7, 0.76), p.chance.pick((-12, 12, 16)) * u
    for left, fill in ((edge - 5 * u, p.colors.second), (edge, p.shaded(p.colors.accent))):
        p.polygon([(left + lean / 2, 0), page.at(1, 0), page.at(1, 1), (left - lean / 2, page.height)], fill)
    if p.chance.odds(0.6):
        number = p.title(f"0{1 + p.chance.below(6)}", 12)
        p.stack(Area(edge + 8 * u, p.margin, page.width - edge - 12 * u, p.safe.height), [number], "right", lean > 0)
    words = Area(p.margin, p.margin, edge - 15 * u - p.margin, p.safe.height)
    p.stack(
        words, [p.label(p.copy.brand), p.headline(10, 3), p.maybe(p.rule()), p.maybe(p.body(2.8, 3)), p.details(2.5)]
    )


@family("slide", SLIDE, pictured=3)
def three_pictures(p: Page) -> None:
    cells, items = heading(p).columns(3, 3 * p.unit), p.some(p.copy.pictured, 3)
    windows, captions = zip(*(cell.cut_y(-10 * p.unit, 2 * p.unit) for cell in cells), strict=True)
    for window, item in zip(windows, items, strict=True):
        p.picture(window, name=item[3])
    p.stacks(captions, [[p.strong(name, 2.9), p.plain(note, 2.3, 2)] for name, note, *_ in items], anchor=0)
    running_foot(p, p.safe)


@family("slide", SLIDE, figure=3)
def key_figures(p: Page) -> None:
    ornaments(p)
    u, room = p.unit, heading(p)
    if p.copy.body and p.chance.odds(0.6):
        room, foot = room.cut_y(-8 * u, 3 * u)
        p.stack(foot.part(0, 0, 0.75, 1), [p.body(2.6, 2)])
    cells, boxed = room.columns(3, 3 * u), p.chance.odds(0.7)
    strongest = p.chance.below(5)
    for n, cell in enumerate(cells):
        if boxed:
            p.rect(cell, p.colors.block if n == strongest else p.colors.panel, p.radius)
        else:
            p.rect(cell.cut_y(0.6 * u)[0], p.colors.accent)
    columns = [[p.title(number, 9, tone="accent"), p.plain(what, 2.7, 2, gap=1)] for number, what in p.copy.figures[:3]]
    p.stacks([cell.inset(3 * u * boxed, 2 * u) for cell in cells], columns, "center" if boxed else "left")


@family("slide", SLIDE, step=3)
def timeline(p: Page) -> None:
    ornaments(p)
    u, steps, room = p.unit, p.copy.steps[:4], heading(p)
    band = Area(0, room.y, p.page.width, p.page.height - room.y)
    if p.chance.odds(0.5):
        p.rect(band.inset(p.margin / 2, 0).part(0, 0.05, 1, p.chance.between(0.84, 0.92)), p.colors.panel, p.radius)
    cells = band.inset(p.margin, 0).part(0, 0.2, 1, 0.9).columns(len(steps), 3 * u)
    marks = [Area.around(cell.centre[0], cell.y + 5 * u, 10 * u) for cell in cells]
    p.rect(Area(*marks[0].centre, marks[-1].x - marks[0].x, 0.5 * u).moved(0, -0.25 * u), p.colors.accent)
    for mark in marks:
        p.disc(mark, p.colors.accent)
    p.stacks(
        [mark.inset(1.8 * u, u) for mark in marks], [[p.strong(str(n + 1), 4)] for n in range(len(steps))], "center"
    )
    words = [[p.strong(title, 3.3), p.plain(note, 2.5, 2, gap=1)] for title, note in steps]
    p.stacks([cell.cut_y(13 * u)[1] for cell in cells], words, "center", 0)


@family("slide", SLIDE, pictures=1, step=3)
def bullet_points(p: Page) -> None:
    u, steps = p.unit, p.copy.steps[:4]
    words, window = p.safe.cut_x(p.safe.width * 0.54, 5 * u)
    if p.chance.odds(0.35):
        p.picture(window.square(), radius=window.side)
    else:
        p.picture(window)
    head, room = words.cut_y(17 * u, 2 * u)
    p.stack(head, [p.headline(6.2, 2)])
    rows = [row.cut_x(4.5 * u)[1] for row in room.rows(len(steps))]
    taken = p.stacks(rows, [[p.strong(title, 3), p.plain(note, 2.4, gap=0.3)] for title, note in steps])
    for row in taken:
        mark = Area(room.x, row.y + 1.1 * u, 1.9 * u, 1.9 * u)
        p.rect(mark, p.colors.accent, mark.side * p.roundness / 2)


@family("slide", SLIDE, pictures=1, quote=1)
def testimonial(p: Page) -> None:
    u, (words, author) = p.unit, p.copy.quote
    p.rect(p.page.cut_x(p.page.width * 0.24)[0], p.shaded(p.colors.block))
    window = Area(p.margin, p.margin + 3 * u, p.page.width * 0.33, p.safe.height - 6 * u)
    p.picture(window)
    room = p.safe.cut_x(window.width + 7 * u)[1]
    quoted: Column = [p.label(p.copy.brand, 2.2), p.title(words, 5.2, 5, gap=3), p.rule(), p.strong(author, 2.6, gap=3)]
    p.stack(room, quoted)
    running_foot(p, room)


@family("slide", SLIDE, item=3)
def price_plans(p: Page) -> None:
    ornaments(p)
    u, items = p.unit, p.some(p.copy.items, 3)
    head, room = p.safe.cut_y(9 * u, 4 * u)
    p.stack(head, [p.headline(6, 1)], "center")
    cells = room.inset(p.chance.between(0, 7) * u, 0).columns(3, 3 * u)
    best = p.chance.pick((0, 1, 1, 2))
    for n, cell in enumerate(cells):
        if n == best:
            p.rect(cell, p.shaded(p.colors.block), p.radius)
        elif p.outlined:
            p.frame(cell, p.colors.ink, 0.25 * u, p.radius)
        else:
            p.rect(cell, p.colors.panel, p.radius)
    button = p.maybe(p.button(2.2), 0.5)
    plans = [
        [p.strong(name, 3), p.title(price, 7.5, tone="accent"), p.plain(note, 2.4, 2, gap=1.5), button]
        for name, note, price in items
    ]
    p.stacks([cell.inset(2.5 * u, 3 * u) for cell in cells], plans, "center")


@family("slide", SLIDE, step=3)
def agenda(p: Page) -> None:
    u, steps = p.unit, p.copy.steps[:4]
    side, rest = p.sides(p.page, p.chance.between(0.36, 0.52))
    ornaments(p, rest)
    p.rect(side, p.shaded(p.colors.block))
    p.stack(side.inset(p.margin), [p.label(p.copy.date or p.copy.brand, 2.1), p.headline(7.5, 4)])
    rows = rest.inset(p.margin).rows(len(steps))
    for row in rows[1:]:
        p.hairline(row)
    numbers, words = zip(*(row.inset(0, u).cut_x(12 * u) for row in rows), strict=True)
    p.stacks(numbers, [[p.title(f"0{n + 1}", 5.5, tone="accent")] for n in range(len(steps))])
    p.stacks(words, [[p.strong(title, 3.3), p.plain(note, 2.5, gap=0.3)] for title, note in steps])
