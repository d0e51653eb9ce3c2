"""Banners and web headers."""

from __future__ import annotations

from bridge.tasks.generated.layouts.family import BANNER, SLIDE, family
from bridge.tasks.generated.layouts.ornaments import ornaments
from bridge.tasks.generated.page import Page
from bridge.tasks.generated.plane import Area


@family("banner", BANNER, pictures=1)
def slanted_banner(p: Page) -> None:
    u, page = p.unit, p.page
    edge, lean = page.width * p.chance.between(0.52, 0.58), p.chance.pick((0, 8, 12)) * u
    p.picture(page.cut_x(edge - lean)[1])
    if lean:
        for right, fill in ((edge + 2 * u, p.colors.accent), (edge, p.colors.ground)):
            p.polygon([(0, 0), (right, 0), (right - lean, page.height), (0, page.height)], fill)
    words = Area(p.margin + 2 * u, 5 * u, edge - lean - p.margin - 6 * u, page.height - 10 * u)
    p.stack(words, [p.label(), p.headline(9, 2), p.maybe(p.body(2.7, 2), 0.4), p.button()])
    if p.chance.odds(0.4):
        p.badge(page.right - 14 * u, 14 * u, 19)


@family("banner", BANNER, pictures=2)
def between_pictures(p: Page) -> None:
    u, side = p.unit, p.page.width * p.chance.between(0.22, 0.26)
    left, rest = p.page.cut_x(side)
    words, right = rest.cut_x(-side)
    inset = p.chance.pick((0, 3 * u))
    for window in (left, right):
        p.picture(window.inset(inset))
    closing = p.button() if p.chance.odds(0.5) else p.details(2.7)
    p.stack(words.inset(5 * u), [p.label(), p.headline(8.5, 2), closing], "center")


@family("banner", BANNER, pictures=1, button=1)
def call_to_action(p: Page) -> None:
    u = p.unit
    p.rect(p.page.cut_x(p.page.height * 0.45)[0], p.shaded(p.colors.accent))
    stage, rest = p.safe.cut_x(p.safe.height, 6 * u)
    if p.has_cut_out():
        p.disc(stage, p.wash)
        p.picture(stage.inset(stage.side * 0.12), cut_out=True)
    else:
        p.picture(stage)
    words, action = rest.cut_x(-30 * u, 3 * u)
    p.stack(words, [p.headline(8.5, 3), p.body(2.7, 3)])
    p.stack(action, [p.button(2.8, wide=True), p.plain(p.copy.link, 2.3, gap=1.6)], "center")


@family("banner", BANNER)
def confetti_banner(p: Page) -> None:
    u, page, colors = p.unit, p.page, p.chance.shuffled((p.colors.accent, p.colors.second, p.colors.panel))
    for across, inward in ((0, 1), (1, -1)):
        x, flip = page.at(across, 0)[0], p.chance.odds(0.5)
        p.disc(Area.around(x + inward * 3 * u, page.height * (0.85 - 0.7 * flip), 44 * u), colors[across])
        square = Area.around(x + inward * 15 * u, page.height * (0.27 + 0.46 * flip), 15 * u)
        if p.roundness == 1:
            p.frame(square, colors[1 - across], 1.2 * u, oval=True)
        else:
            p.rect(square, colors[1 - across], p.radius, rotation=p.chance.pick((15, 30, 45)))
    blocks = [p.label(), p.headline(11, 2), p.plain(p.copy.date or p.copy.link, 3.1, gap=2)]
    p.stack(page.inset(31 * u, 6 * u), blocks, "center")


@family("banner", SLIDE, pictures=1, brand=1, button=1)
def landing_page(p: Page) -> None:
    u = p.unit
    bar, rest = p.page.cut_y(11 * u)
    if p.chance.odds(0.5):
        p.rect(bar, p.colors.panel)
    else:
        p.hairline(rest)
    p.ends(bar.inset(p.margin, u), p.title(p.copy.brand, 3.2), p.plain(p.copy.link, 2.2))
    room = rest.inset(p.margin, 5 * u)
    if len(p.copy.figures) >= 3 and p.chance.odds(0.5):
        words, window = room.cut_x(room.width * 0.55, 5 * u)
        words, strip = words.cut_y(-11 * u, 2 * u)
        figures = [
            [p.title(number, 4, tone="accent"), p.plain(what, 2, 2, gap=0)] for number, what in p.copy.figures[:3]
        ]
        p.stacks(strip.columns(3, 2 * u), figures, anchor=1)
    else:
        words, window = room.cut_x(room.width * 0.5, 5 * u)
    p.picture(window, p.radius if p.chance.odds(0.5) else 0)
    p.stack(words, [p.headline(7.5, 3), p.body(2.5), p.button(2.4)])


@family("banner", BANNER, figure=3)
def figures_banner(p: Page) -> None:
    u = p.unit
    side, rest = p.sides(p.page, p.chance.between(0.33, 0.45))
    ornaments(p, rest)
    p.rect(side, p.shaded(p.colors.block))
    p.stack(side.inset(6 * u), [p.label(p.copy.brand, 2.3), p.headline(7.5, 3)])
    cells = rest.inset(3 * u, rest.height * 0.24).columns(3)
    for cell in cells[1:]:
        p.rect(Area(cell.x, cell.y, 0.3 * u, cell.height), p.colors.second)
    figures = [[p.title(number, 7.5, tone="accent"), p.plain(what, 2.5, 2)] for number, what in p.copy.figures[:3]]
    p.stacks([cell.inset(2.5 * u, 0) for cell in cells], figures, "center")
