"""Simple charts, whose marks are true to their numbers."""

from __future__ import annotations

import re

from bridge.tasks.generated.layouts.family import POST, SLIDE, family
from bridge.tasks.generated.layouts.ornaments import ornaments
from bridge.tasks.generated.layouts.slides import heading
from bridge.tasks.generated.page import Page
from bridge.tasks.generated.palettes import mix
from bridge.tasks.generated.plane import Area

_THOUSANDS = re.compile(r"[.,](?=\d{3}(?!\d))")


def series(p: Page) -> list[tuple[str, str, float]]:
    """Each label, its number as written, and that number's share of the largest."""
    labels, numbers = p.copy.chart[1::2], p.copy.chart[2::2]
    values = [_value(number) for number in numbers]
    return [
        (label, number, value / (max(values) or 1))
        for label, number, value in zip(labels, numbers, values, strict=True)
    ]


def _value(number: str) -> float:
    digits = re.sub(r"[^\d.,]", "", number).strip(".,")
    whole, _, fraction = (digits if digits[0] == "0" else _THOUSANDS.sub("", digits)).replace(",", ".").partition(".")
    suffix = {"k": 1e3, "K": 1e3, "M": 1e6}.get(number[-1], 1)
    return float(f"{whole}.{fraction.replace('.', '')}") * suffix


def _fill(p: Page, mark: Area, strong: bool) -> str:
    return p.striking(mark) if strong else mix(p.striking(mark), p.behind(mark.corners())[0], 0.45)


def columns(p: Page, area: Area, size: float) -> None:
    u, data = p.unit, series(p)
    plot, axis = area.cut_y(-2 * size * u, u)
    cells, numbers, highlight = plot.columns(len(data), u), [], p.chance.odds(0.6)
    for cell, (_, _, share) in zip(cells, data, strict=True):
        above, bar = cell.cut_y(-round(share * (cell.height - 2.2 * size * u)))
        if bar.height >= 1:
            p.rect(bar.inset(bar.width * 0.16, 0), _fill(p, bar, share == 1 or not highlight))
        numbers.append(above.cut_y(-2.2 * size * u)[1])
    p.hairline(Area(plot.x, plot.bottom + 1, plot.width, 0))
    p.stacks(numbers, [[p.strong(number, size * 1.1)] for _, number, _ in data], "center")
    p.stacks(axis.columns(len(data), u), [[p.plain(label, size)] for label, _, _ in data], "center")


@family("chart", SLIDE, chart=1)
def column_chart(p: Page) -> None:
    u = p.unit
    if p.chance.odds(0.5):
        words, plot = p.safe.cut_x(p.safe.width * 0.36, 6 * u)
        p.stack(words, [p.label(p.copy.brand, 2.2), p.headline(6.5, 3), p.body(2.4, 6)])
        head, plot = plot.cut_y(5 * u, 2 * u)
        p.stack(head, [p.strong(p.copy.chart[0], 2.8)], "center")
    else:
        plot = heading(p, p.copy.chart[0])
        if p.copy.figures:
            plot, card = plot.cut_x(-30 * u, 5 * u)
            p.rect(card, p.colors.panel, p.radius)
            number, what = p.copy.figures[0]
            p.stack(card.inset(2.5 * u), [p.title(number, 8, tone="accent"), p.plain(what, 2.6, 2)], "center")
    columns(p, plot, 2.3)


@family("chart", POST, chart=1)
def bar_chart(p: Page) -> None:
    u, data = p.unit, series(p)
    head, rest = p.page.cut_y(p.page.height * p.chance.between(0.28, 0.36))
    if p.chance.odds(0.3):
        p.rect(head, p.shaded(p.colors.block))
    else:
        ornaments(p)
        p.rect(rest.inset(p.margin / 2, 0).cut_y(-2.5 * u)[0], p.colors.panel, p.radius)
    p.stack(head.inset(p.margin, 5 * u), [p.headline(8, 2), p.plain(p.copy.chart[0], 3.3, gap=1.6)])
    plot, foot = rest.inset(p.margin, 5 * u).cut_y(-4 * u, 3 * u)
    labels, tracks = zip(*(row.cut_x(19 * u, u) for row in plot.rows(len(data))), strict=True)
    numbers = []
    for track, (_, _, share) in zip(tracks, data, strict=True):
        bar, after = track.inset(0, track.height * 0.2).cut_x(share * (track.width - 14 * u), 1.6 * u)
        if bar.width >= 1:
            p.rect(bar, _fill(p, bar, share == 1), p.radius / 2)
        numbers.append(Area(after.x, track.y, 12 * u, track.height))
    p.stacks(labels, [[p.plain(label, 3, tone="ink")] for label, _, _ in data])
    p.stacks(numbers, [[p.strong(number, 3.4)] for _, number, _ in data])
    p.stack(foot, [p.label(p.copy.brand, 2.3)])


@family("chart", SLIDE, chart=1)
def area_chart(p: Page) -> None:
    ornaments(p)
    u, data = p.unit, series(p)
    card = heading(p, p.copy.chart[0])
    p.rect(card, p.chance.pick((p.colors.panel, p.colors.block)), p.radius)
    plot, axis = card.inset(0, 1.5 * u).cut_y(-4.6 * u, u)
    strong, faint = (_fill(p, plot.inset(5 * u), strong) for strong in (True, False))
    cells = plot.columns(len(data))
    points = [
        (cell.centre[0], plot.bottom - share * (plot.height - 8 * u))
        for cell, (*_, share) in zip(cells, data, strict=True)
    ]
    p.polygon([*points, (points[-1][0], plot.bottom), (points[0][0], plot.bottom)], faint)
    for point in points:
        p.disc(Area.around(*point, 2.4 * u), strong)
    above = [Area.around(x, y - 5.4 * u, 12 * u, 5 * u) for x, y in points]
    p.stacks(above, [[p.strong(number, 2.6)] for _, number, _ in data], "center")
    p.stacks(axis.columns(len(data)), [[p.plain(label, 2.3)] for label, _, _ in data], "center")
