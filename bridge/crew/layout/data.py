"""Charts and tables."""

from __future__ import annotations

import math
import re

from bridge.crew.layers import Board, Figure, Layer
from bridge.crew.layout.cards import panel
from bridge.crew.layout.flex import natural_width
from bridge.crew.layout.icons import figure
from bridge.crew.layout.theme import Theme, around, column, row
from bridge.crew.spec import BadSpec, Chart, Table

_PLOT_HEIGHT, _TICKS = 220, 4
_NUMBER = re.compile(r"[^\w\s]{0,2}\s?[\d.,\s]+[%kKM€]?")
_CELL_GAP, _NARROWEST_CELL = 16, 48


def _padding(width: float) -> int:
    return 24 if width > 400 else 16


def _tick(most: float) -> float:
    power = 10.0 ** math.floor(math.log10(max(most, 1e-9) / _TICKS)) if most else 1
    return next(step * power for step in (1, 2, 2.5, 5, 10, 20) if step * power * _TICKS >= most)


def _short(value: float) -> str:
    size, unit = next((pair for pair in ((1e9, "B"), (1e6, "M"), (1e3, "k")) if value >= pair[0]), (1, ""))
    return f"{value / size:g}{unit}"


def chart(outer: Theme, given: Chart, width: float) -> Board:
    theme, tick = outer.on("surface"), _tick(max(given.values))
    inner, line_px = width - 2 * _padding(width), math.ceil(theme.spec.type.small * 1.45)
    marks = [
        theme.words(_short(tick * n), "small", theme.muted, across="fix", align="right") for n in range(_TICKS + 1)
    ]
    left = max(map(natural_width, marks)) + 14
    step, base = (inner - left) / len(given.values), line_px / 2 + _PLOT_HEIGHT
    layers: list[Layer] = []
    for number, mark in enumerate(marks):
        y = base - _PLOT_HEIGHT * number / _TICKS
        mark.y, mark.width = y - line_px / 2, left - 10
        layers += [Figure(name="Grid line", x=left, y=y, width=inner - left, height=1, fill=theme.line), mark]
    points = [(left + step * (n + 0.5), base - _PLOT_HEIGHT * v / tick / _TICKS) for n, v in enumerate(given.values)]
    layers += _bars(theme, given, points, step, base) if given.kind == "bar" else _curve(theme, points, base)
    labels = [theme.words(label, "small", theme.muted, across="fix", align="center") for label in given.labels]
    widest = max(map(natural_width, labels)) + 4
    if widest > inner / 2:
        raise BadSpec(f"a label of the chart {given.title or ''!r:.40} is too long for its axis")
    for label, (x, _) in list(zip(labels, points, strict=True))[:: math.ceil((widest + 4) / step)]:
        label.x, label.y, label.width = min(max(0, x - widest / 2), inner + 12 - widest), base + 8, widest
        layers.append(label)
    lines = max(label.count("\n") + 1 for label in given.labels)
    plot = Board(name="Plot", width=inner, height=math.ceil(base + 8 + lines * line_px), children=layers)
    title = theme.words(given.title, "title") if given.title else None
    return panel(outer, f"Chart: {given.title or given.kind:.40}", title, plot, padding=_padding(width))


def _bars(theme: Theme, given: Chart, points: list[tuple[float, float]], step: float, base: float) -> list[Layer]:
    width, fill = min(44, step * 0.62), theme.ink("primary")
    return [
        Figure(name=f"Bar: {label:.40}", x=x - width / 2, y=y, width=width, height=base - y, fill=fill, radius=4)
        for label, (x, y) in zip(given.labels, points, strict=True)
        if y < base
    ]


def _curve(theme: Theme, points: list[tuple[float, float]], base: float) -> list[Layer]:
    through, ink = "M" + "L".join(f"{x} {y}" for x, y in points), theme.ink("primary")
    area = figure("Area", f"{through}L{points[-1][0]} {base + 0.5}L{points[0][0]} {base + 0.5}Z")
    area.fill = theme.ink(f"{ink.color[:7]}1f")
    if len({y for _, y in points}) == 1:  # a level path has no box
        line = Figure(name="Line", x=points[0][0], y=points[0][1] - 1, width=area.width, height=2.5, fill=ink)
    else:
        line = figure("Line", through)
        line.stroke, line.stroke_width = ink, 2.5
    dots = [Figure(name="Point", kind="ellipse", x=x - 4, y=y - 4, width=8, height=8, fill=ink) for x, y in points]
    return [area, line, *dots]


def table(outer: Theme, given: Table, width: float) -> Board:
    """Columns share the width by what their cells need. The first takes what is left, so that it can be resized."""
    theme, count = outer.on("surface"), len(given.columns)
    room = width - 2 * _padding(width) - _CELL_GAP * (count - 1)
    if room < count * _NARROWEST_CELL:
        raise BadSpec(f"a table of {count} columns does not fit in {width:.0f} px; use fewer, or cards")
    lines = [[theme.words(cell, "small", theme.muted, weight=700) for cell in given.columns]]
    lines += [[theme.words(cell.strip() or "–", "small") for cell in cells] for cells in given.rows]
    needs = [max(_NARROWEST_CELL, *(natural_width(cells[at]) + 2 for cells in lines)) for at in range(count)]
    while sum(needs) > room:  # the widest gives way first
        needs[needs.index(max(needs))] -= 1
    rows: list[Layer] = []
    for number, cells in enumerate(lines):
        for at, cell in enumerate(cells):
            if at:
                cell.across, cell.width = "fix", math.floor(needs[at] * room / sum(needs))
                cell.align = "right" if all(_NUMBER.fullmatch(one[at]) for one in given.rows) else "left"
        rows += [Figure(name="Rule", across="fill", height=1, fill=theme.line)] * bool(number)
        rows.append(row(f"Row {number}" if number else "Head", *cells, gap=_CELL_GAP, padding=around(12, 0)))
    title = theme.words(given.title, "title") if given.title else None
    return panel(
        outer, f"Table: {given.title or 'untitled':.40}", title, column("Rows", *rows), gap=8, padding=_padding(width)
    )
