"""The plots of docs/performance.md, as designs drawn by our own renderer."""

from __future__ import annotations

import math
from itertools import pairwise
from pathlib import Path

from bridge import conversion
from bridge.design import Design, Element, Run, Shape, Stroke, Text
from bridge.design.model import Align

_WIDTH, _HEIGHT, _TOP, _INK, _LINE = 360, 230, 50, "#333a4d", "#6553f0"


def _label(text: str, x: float, y: float, align: Align, size: float = 14) -> Text:
    left = x - {"left": 0, "center": 200, "right": 400}[align]
    return Text(x=left, y=y, width=400, height=20, align=align, runs=(Run(text=text, size=size, color=_INK),))


def _panel(left: float, title: str, across: str, points: list[tuple[int, float]]) -> list[Element]:
    most, tick = max(count for count, _ in points), math.ceil(max(value for _, value in points) / 4)
    places = [(left + _WIDTH * count / most, _TOP + _HEIGHT * (1 - value / (4 * tick))) for count, value in points]
    drawn: list[Element] = [_label(title, left, 12, "left", 17)]
    for step in range(5):
        y = _TOP + _HEIGHT * (1 - step / 4)
        drawn += [
            Shape(x=left, y=y, width=_WIDTH, height=1, fill="#dfe2ec"),
            _label(str(step * tick), left - 8, y - 8, "right"),
        ]
    for (x0, y0), (x1, y1) in pairwise(places):
        line = Shape(shape="line", x=x0, y=min(y0, y1), width=x1 - x0, height=abs(y1 - y0), flip_y=y1 < y0)
        drawn.append(line.but(stroke=Stroke(color=_LINE, width=2.5)))
    for (count, _), (x, y) in zip(points, places, strict=True):
        drawn.append(Shape(shape="ellipse", x=x - 4, y=y - 4, width=8, height=8, fill=_LINE))
        drawn.append(_label(str(count), x, _TOP + _HEIGHT + 8, "center"))
    return [*drawn, _label(across, left + _WIDTH / 2, _TOP + _HEIGHT + 30, "center")]


def save(curve: list[tuple[int, float, float]], across: str, titles: tuple[str, str], path: Path) -> None:
    left = _panel(50, titles[0], across, [(count, value) for count, value, _ in curve])
    right = _panel(500, titles[1], across, [(count, value) for count, _, value in curve])
    conversion.save(Design(width=900, height=345, elements=(*left, *right)), path)
