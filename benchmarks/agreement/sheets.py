"""What a labeller sees: the target and two rebuilds in one picture."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal

import numpy as np

from benchmarks.agreement.pairs import Pair, pair
from bridge.design import Design, Run, Text, assets
from bridge.design.render import render

Order = Literal["ab", "ba"]  # which rebuild is shown as "1", and which as "2"
ORDERS: tuple[Order, ...] = ("ab", "ba")

LONGEST_SIDE = 1560
MOST_PIXELS = 1_200_000
_GAP = 14
_CAPTION = 34
_GREY = 150  # unlike any page, so that a canvas's edges show


def _scale(design: Design, columns: int, rows: int) -> float:
    """The largest at which this grid fits a sheet."""
    scale = 3.0
    while True:
        width = _GAP + columns * (math.ceil(design.width * scale) + _GAP)
        height = rows * (_CAPTION + math.ceil(design.height * scale) + _GAP)
        if max(width, height) <= LONGEST_SIDE and width * height <= MOST_PIXELS:
            return scale
        scale *= 0.99


def sheet(shown: Pair, order: Order) -> bytes:
    """A PNG."""
    target = shown.target
    columns, rows = (1, 3) if target.width > 1.2 * target.height else (3, 1)
    scale = _scale(target, columns, rows)
    width, height = round(target.width * scale), round(target.height * scale)
    pixels = np.full((rows * (_CAPTION + height + _GAP), _GAP + columns * (width + _GAP), 3), _GREY, np.uint8)
    first, second = (shown.a, shown.b) if order == "ab" else (shown.b, shown.a)
    for place, (name, design) in enumerate((("Target", target), ("1", first.design), ("2", second.design))):
        left, top = _GAP + place % columns * (width + _GAP), place // columns * (_CAPTION + height + _GAP)
        panel = np.vstack([render(_caption(name, width)), render(design, (width, height))])
        pixels[top : top + len(panel), left : left + width] = panel[..., :3]
    return assets.encode_png(pixels)


def _caption(name: str, width: int) -> Design:
    text = Text(x=0, y=3, width=width, height=_CAPTION, runs=(Run(text=name, size=24, weight=700),))
    return Design(width=width, height=_CAPTION, background="#" + f"{_GREY:02x}" * 3, elements=(text,))


def write_sheets(folder: Path, numbers: Iterable[int], orders: Sequence[Order] = ORDERS) -> None:
    for order in orders:
        (folder / order).mkdir(parents=True, exist_ok=True)
    for number in numbers:
        for order in orders:
            (folder / order / f"{number:03}.png").write_bytes(sheet(pair(number), order))
