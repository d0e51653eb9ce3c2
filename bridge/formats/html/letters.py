"""Finds a text's letters in Chromium's pictures of the page, and gives each the colour that it has there."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from fontTools.misc.transform import Transform
from numpy.typing import NDArray
from scipy import ndimage

from bridge.design import Run, Text, color, geometry, layout, render
from bridge.design.assets import Pixels
from bridge.design.fonts import FontSet
from bridge.design.itemize import runs_of, styles_of

Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]
Floats = NDArray[np.float64]

_CLEAR = "#00000000"
_ENOUGH = 4  # pixels, to tell a colour by
# Differences in 8-bit levels that count as none. No pixel of a thin stroke has the whole of its colour.
_UNSEEN, _SAME, _SAME_IF_THIN = 2, 4, 20


@dataclass(frozen=True)
class Pictures:
    """Chromium's, of the whole canvas."""

    whole: Pixels
    wordless: Pixels


@dataclass(frozen=True)
class Ink:
    """The pixels that a text's letters mostly fill, whatever their colour."""

    rows: Indices
    columns: Indices
    is_full: Mask
    is_core: Mask  # well inside a stroke


def ink_of(text: Text, fonts: FontSet, size: tuple[int, int]) -> Ink:
    x, y, width, height = render.canvas_ink(text, fonts)
    left, top = max(0, math.floor(x)), max(0, math.floor(y))
    across, down = min(size[0], math.ceil(x + width)) - left, min(size[1], math.ceil(y + height)) - top
    cover = np.zeros((1, 1), np.uint8)
    if min(across, down) > 0:
        runs = tuple(run.but(color=run.color[:7]) for run in text.runs)
        view = Transform().translate(-left, -top)
        cover = render.sprite(text.but(runs=runs, opacity=1), {}, fonts, view, (across, down))[..., 3]
    rows, columns = np.nonzero(cover > 100)
    full = cover > 240
    return Ink(rows + top, columns + left, full[rows, columns], ndimage.binary_erosion(full)[rows, columns])


def as_shown(text: Text, ink: Ink, pictures: Pictures, fonts: FontSet) -> Text | None:
    """The text as it must be to lie on top. A letter that Chromium does not show is clear, so it earns nothing."""
    shown, behind = (one[ink.rows, ink.columns, :3].astype(float) for one in (pictures.whole, pictures.wordless))
    change = abs(shown - behind).max(axis=1, initial=0)
    if not (is_seen := change > _UNSEEN).any():
        return None

    def strongest(pixels: Indices, share: float) -> Indices:
        return pixels[change[pixels] >= np.quantile(change[pixels], 1 - share)] if pixels.size else pixels

    of_letters, colors = _grouped(_offsets(text, ink, fonts), len(text.text)), list[str]()
    for run in (one for one in text.runs if one.text):
        own = of_letters[len(colors) : len(colors) + len(run.text)]
        in_run, styled = np.concatenate(own), color.faded(run.color, text.opacity)
        # Thin letters have too few pixels to speak for themselves.
        fullest = strongest(in_run[is_seen[in_run]], 0.1)
        last = of_run = _closest([styled], shown[fullest], behind[fullest], _SAME_IF_THIN) if fullest.size else _CLEAR
        for pixels in own:
            seen = pixels[is_seen[pixels]]
            if (core := seen[ink.is_core[seen]]).size >= _ENOUGH:
                last = _closest([styled, last], shown[core], behind[core], _SAME)
            elif (full := seen[ink.is_full[seen]]).size >= _ENOUGH:
                full = strongest(full, 0.3)
                last = _closest([last], shown[full], behind[full], _SAME_IF_THIN)
            elif seen.size:
                last = of_run
            colors.append(last if seen.size or not pixels.size else _CLEAR)
    old = styles_of(text.runs)
    if colors == [color.faded(style.color, text.opacity) for style in old]:
        return text
    return _recolored(text, [style.but(color=one) for style, one in zip(old, colors, strict=True)], fonts)


def _grouped(labels: Indices, count: int) -> list[Indices]:
    """The places that have each label."""
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.searchsorted(labels[order], np.arange(1, count)))


def _closest(known: list[str], shown: Floats, behind: Floats, slack: int) -> str:
    """A known colour, if it looks right over what is behind. Otherwise the one that is shown."""
    wanted = shown.mean(axis=0)
    for one in known:
        *rgb, alpha = color.to_rgba(one)
        if alpha and abs(255 * alpha * np.array(rgb) + (1 - alpha) * behind.mean(axis=0) - wanted).max() <= slack:
            return one
    return color.to_hex(*(wanted / 255))


def _clusters(text: Text, fonts: FontSet) -> Iterator[tuple[layout.PlacedLine, list[tuple[int, float]]]]:
    """Each line with its glyphs from left to right: the offset in the text, and the advance."""
    for line in layout.lay_out(text, fonts):
        found = [(line.paragraph_start + at, step) for piece in line.shaped.pieces for at, step in piece.clusters]
        if found:
            yield line, found


def _offsets(text: Text, ink: Ink, fonts: FontSet) -> Indices:
    """For each pixel, the offset of the letter that it belongs to."""
    back = geometry.placement(text).scale(text.stretch, 1).inverse()
    across, down = ink.columns + 0.5, ink.rows + 0.5
    x, y = back.xx * across + back.yx * down + back.dx, back.xy * across + back.yy * down + back.dy
    lines = sorted(_clusters(text, fonts), key=lambda pair: pair[0].baseline)
    middles = np.array([line.baseline - 0.3 * line.tallest.size for line, _ in lines])
    of_lines = _grouped(np.searchsorted((middles[1:] + middles[:-1]) / 2, y), len(lines))
    offsets = np.zeros(len(x), np.intp)
    for (line, clusters), own in zip(lines, of_lines, strict=True):
        starts = [line.x + line.shaped.chars[at - line.paragraph_start][0] for at, _ in clusters]
        offsets[own] = np.array([at for at, _ in clusters])[np.searchsorted(starts[1:], x[own])]
    return offsets


def _recolored(text: Text, styles: list[Run], fonts: FontSet) -> Text:
    """Letters of two colours are not kerned, so spacing keeps them in their places."""
    plain = text.but(runs=runs_of(text.text, styles), opacity=1)
    old, new = ({at: step for _, line in _clusters(one, fonts) for at, step in line} for one in (text, plain))
    both = old.keys() & new.keys()
    spaced = [
        style.but(letter_spacing=round(style.letter_spacing + old[at] - new[at], 3))
        if {at, at + 1} <= both and abs(old[at] - new[at]) > 0.01
        else style
        for at, style in enumerate(styles)
    ]
    return plain.but(runs=runs_of(text.text, spaced))
