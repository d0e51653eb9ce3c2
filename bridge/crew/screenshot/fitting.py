"""Moves a model's boxes onto the screenshot's own edges. Models read words well, and place them only roughly."""

from __future__ import annotations

import numpy as np
from fontTools.misc.transform import Transform
from numpy.typing import NDArray
from scipy import signal

from bridge.crew.layout.flex import natural_width
from bridge.crew.layout.free import region, words_of
from bridge.crew.layout.text import as_text
from bridge.crew.layout.theme import Theme
from bridge.crew.spec import Item, Section, Spec, parts_of
from bridge.design import color, render
from bridge.design.assets import Pixels
from bridge.design.fonts import default_fonts

Box = tuple[float, float, float, float]

_REACH_PX = 12
_PLAIN_EDGE = 4  # levels of difference across it, along most of its length
_NEAR_COLOR = 25  # in CIELAB
_SIZES = np.arange(0.8, 1.26, 0.02)
_LEAST_MATCH = 0.45


def fitted(spec: Spec, screenshot: Pixels, earlier: Spec | None) -> Spec:
    """Items that were in the `earlier` specification stay. After the first, so do the colours: they may be repairs."""
    theme, kept = Theme.of(spec), [part for part in parts_of(earlier) if isinstance(part, Item)] if earlier else []
    first = spec.screens[0].sections[0]
    if first.kind != "free":
        return spec

    def fit(item: Item) -> Item:
        if item in kept or item.type == "icon":
            return item
        if item.type == "text":
            return _fitted_text(theme, item, screenshot)
        item = item.model_copy(update={"box": _on_edges(item.box, screenshot, item.type == "ellipse")})
        return item if earlier else _with_true_fill(theme, item, screenshot)

    sections: list[Section] = [first.model_copy(update={"items": list(map(fit, first.items))})]
    screen = spec.screens[0].model_copy(update={"sections": [*sections, *spec.screens[0].sections[1:]]})
    return spec.model_copy(update={"screens": [screen, *spec.screens[1:]]})


def _nearest_edge(strip: Pixels, at: float) -> float:
    """`strip` has the box's rows, and every column."""
    low, high = max(1, round(at) - _REACH_PX), min(strip.shape[1] - 1, round(at) + _REACH_PX)
    if not len(strip) or high < low:
        return at
    steps = np.abs(np.diff(strip[:, low - 1 : high + 1, :3].astype(int), axis=1)).max(axis=2)
    edges = low + np.flatnonzero(np.quantile(steps, 0.25, axis=0) >= _PLAIN_EDGE)
    return float(edges[np.abs(edges - at).argmin()]) if edges.size else at


def _on_edges(box: Box, screenshot: Pixels, is_round: bool) -> Box:
    x, y, width, height = box
    share = 0.1 if is_round else 0.6  # of a side, away from the corners
    inner = x + width * (1 - share) / 2, y + height * (1 - share) / 2, max(1, width * share), max(1, height * share)
    rows, columns = region(screenshot, inner)
    left, right = (_nearest_edge(screenshot[rows], at) for at in (x, x + width))
    top, bottom = (_nearest_edge(screenshot[:, columns].swapaxes(0, 1), at) for at in (y, y + height))
    across = (left, right - left) if right > left else (x, width)
    down = (top, bottom - top) if bottom > top else (y, height)
    return across[0], down[0], across[1], down[1]


def _with_true_fill(theme: Theme, item: Item, screenshot: Pixels) -> Item:
    """Of the colours that are common in its box, the one nearest to the model's, if it is near."""
    if not item.fill or not (part := screenshot[region(screenshot, item.box)][..., :3].reshape(-1, 3)).size:
        return item
    colors, counts = np.unique(part[:: max(1, len(part) // 5000)], axis=0, return_counts=True)
    *given, alpha = color.to_rgba(theme.ink(item.fill).color)
    if alpha < 1 or not len(common := colors[counts >= 0.15 * counts.sum()] / 255):
        return item
    distances = np.linalg.norm(color.to_lab(common) - color.to_lab(given), axis=1)
    if not 1 < distances.min() < _NEAR_COLOR:
        return item
    return item.model_copy(update={"fill": color.to_hex(*common[distances.argmin()])})


def _best_place(letters: NDArray[np.float64], grey: NDArray[np.float64]) -> tuple[float, int, int]:
    """The strongest correlation, of either sign, and its row and column."""
    letters = letters - letters.mean()

    def sums(values: NDArray[np.float64], weights: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.asarray(signal.fftconvolve(values, weights[::-1, ::-1], "valid"))

    ones = np.ones_like(letters)
    spread = sums(grey**2, ones) - sums(grey, ones) ** 2 / letters.size
    match = np.abs(sums(grey, letters)) / np.sqrt(np.maximum(spread, letters.size) * max(1, (letters**2).sum()))
    row, column = np.unravel_index(match.argmax(), match.shape)
    return float(match.max()), int(row), int(column)


def _fitted_text(theme: Theme, item: Item, screenshot: Pixels) -> Item:
    best, found = _LEAST_MATCH, item
    on_one_line = "\n" not in (item.text or "") and item.box[3] < 1.8 * item.size * item.line_height
    for size in sorted({min(200, max(6, round(2 * item.size * factor) / 2)) for factor in _SIZES}):
        x, y, width, height = item.box
        trial = item.model_copy(update={"size": size})
        wanted = natural_width(words_of(theme, trial)) + 2 if on_one_line else width
        x += (width - wanted) * {"left": 0, "center": 0.5, "right": 1}[item.align]
        trial = trial.model_copy(update={"box": (x, y, wanted, height)})
        text = as_text(words_of(theme, trial))
        left, top, ink_width, ink_height = (round(side) for side in render.canvas_ink(text, default_fonts()))
        reach = _REACH_PX + round(abs(width - wanted) / 2 if on_one_line and item.align != "left" else 0)
        rows, columns = region(
            screenshot, (left - reach, top - _REACH_PX, ink_width + 2 * reach, ink_height + 2 * _REACH_PX)
        )
        grey = screenshot[rows, columns, :3].mean(axis=2)
        if not (0 < ink_height <= grey.shape[0] and 0 < ink_width <= grey.shape[1]):
            continue
        view = Transform().translate(-left, -top)
        letters = render.sprite(text, {}, default_fonts(), view, (ink_width, ink_height))[..., 3].astype(float)
        match, row, column = _best_place(letters, grey)
        if match > best:
            box = round(x + columns.start + column - left, 1), round(y + rows.start + row - top, 1), wanted, height
            best, found = match, trial.model_copy(update={"box": box})
    return found
