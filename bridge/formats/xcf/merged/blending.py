"""Undoes the drawing of one picture: how opaque it was, what lay under it, and what was put over it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from bridge.design.assets import Pixels
from bridge.formats.xcf.differences import differing, distance, smooth_in, without_specks
from bridge.formats.xcf.merged.pyramid import filled_in, resized, softened
from bridge.formats.xcf.outlines import grown
from bridge.formats.xcf.registration import Flags, Floats

# All pixels here are premultiplied. A `sprite` is the picture alone, in its place.
_PAIRS = 40_000
_SEE_THROUGH = 0.06  # less than this of what is under a picture cannot be worked out
_FRINGE = 60  # 8-bit levels
_COARSE = 100_000  # pixels


def _expected(first: Floats, second: Floats, seen_first: Floats, seen_second: Floats) -> Floats:
    """How the layer changes between two pixels of a picture at full opacity, if the same colour is under both."""
    change = second - first
    return np.asarray(change - change[..., 3:] / 255 * np.where(change[..., 3:] > 0, seen_first, seen_second))


def opacity_of(sprite: Pixels, layer: Pixels) -> float | None:
    """From pairs of pixels off the edges, since resampling changes an edge's contrast. None if too few agree."""
    usable, dice = smooth_in(sprite) & smooth_in(layer), np.random.default_rng(0)
    if not (inked := np.argwhere(usable & (sprite[..., 3] > 0))).size:
        return None
    starts = inked[dice.integers(len(inked), size=_PAIRS)]
    ends = starts + dice.normal(size=(_PAIRS, 2)) * dice.choice((4, 12, 40), (_PAIRS, 1))
    ends = ends.astype(int).clip(0, np.subtract(usable.shape, 1))
    kept = usable[*ends.T]
    own, other, seen, seen_other = (
        pixels[*at[kept].T].astype(np.float32) for pixels in (sprite, layer) for at in (starts, ends)
    )
    expected, change = _expected(own, other, seen, seen_other), seen_other - seen
    sizes = np.linalg.norm(expected, axis=1)
    gains = (expected * change).sum(axis=1) / np.maximum(sizes, 1) ** 2
    off = np.linalg.norm(change - gains[:, None] * expected, axis=1)
    gains = gains[(sizes > 20) & (off < 1.5 + 0.02 * sizes) & (gains > 0.1) & (gains < 1.1)]
    if len(gains) < 30:
        return None
    if np.mean(np.abs(gains - 1) < 0.02) > 0.25:  # the rest is under something translucent
        return 1
    counts, bins = np.histogram(gains, 50, (0.1, 1.1))
    commonest = bins[np.convolve(counts, [1, 1, 1], "same").argmax()] + 0.01
    return min(1, round(float(np.median(gains[np.abs(gains - commonest) < 0.05])), 2))


def _contrast_left(sprite: Pixels, layer: Pixels, among: Flags) -> Floats:
    """How much of the picture's contrast the layer has around each pixel, judged by the pixels `among`."""
    height, width = among.shape
    factor = max(1, round((among.size / _COARSE) ** 0.5))
    size = -(-width // factor), -(-height // factor)
    ours, theirs = (softened(resized(pixels, *size)) for pixels in (sprite, layer))
    products, squares, seen = np.zeros((3, *ours.shape[:2]), np.float32)
    for ahead, back, middle in ((np.s_[2:], np.s_[:-2], np.s_[1:-1]), (np.s_[:, 2:], np.s_[:, :-2], np.s_[:, 1:-1])):
        expected = _expected(ours[back], ours[ahead], theirs[back], theirs[ahead])
        change = theirs[ahead] - theirs[back]
        products[middle] += np.einsum("ijk,ijk->ij", expected, change)
        seen[middle] += np.einsum("ijk,ijk->ij", change, change)
        squares[middle] += np.einsum("ijk,ijk->ij", expected, expected)
    counted = ~grown(grown(~among[::factor, ::factor])) & (squares > 6)
    counted &= seen < 2 * squares + 6  # or the edge is something else's
    gains = np.clip(products / np.maximum(squares, 1), 0, 1)
    gains = filled_in(gains[..., None], counted * np.minimum(squares / 400, np.float32(0.3)))[..., 0]
    return np.asarray((gains * counted.any()).repeat(factor, axis=0).repeat(factor, axis=1)[:height, :width])


def _bytes(values: Floats) -> Pixels:
    return np.asarray(np.clip(values + 0.5, 0, 255), np.uint8)


def _spread(values: Floats, known: Flags) -> Floats:
    """Filled in on a coarse grid, which is quicker, with each known value kept."""
    step = max(1, round((known.size / _COARSE) ** 0.5))
    coarse = filled_in(values[::step, ::step], known[::step, ::step].astype(np.float32))
    coarse = coarse.repeat(step, axis=0).repeat(step, axis=1)[: known.shape[0], : known.shape[1]]
    return np.where(known[..., None], values, coarse)


@dataclass(frozen=True)
class Unblended:
    under: Pixels
    guessed: Flags  # of `under`
    drawn: Pixels  # the picture on `under`
    covered: Flags  # where the layer shows something else


def unblend(sprite: Pixels, opacity: float, layer: Pixels, unknown: Flags) -> Unblended:
    """The `unknown` pixels of the layer are guesses themselves."""
    own = sprite * np.float32(opacity)
    through, inked = 1 - own[..., 3:] / 255, grown(sprite[..., 3] > 0)
    under, known, smooth = layer.astype(np.float32), ~inked, smooth_in(sprite)
    if (clear := inked & (through[..., 0] > _SEE_THROUGH) & smooth).any():
        rest, room = under - own, 255 * through
        clear &= ((rest > -4) & (rest < room + 4)).all(axis=-1)
        if opacity < 1:
            clear &= _contrast_left(sprite, layer, inked) > opacity / 2
        under, known = np.where(clear[..., None], rest / np.maximum(through, _SEE_THROUGH), under), known | clear
    under = _spread(under, known & ~unknown) if (known & ~unknown).any() else under * 0
    below = np.where(inked[..., None], _bytes(under), layer)
    # Just beside the picture a guess spares its fringe, but it must not move the edge of something else.
    beside = ~known & (sprite[..., 3] == 0) & (distance(below, layer) > _FRINGE)
    below[beside], known = layer[beside], known | beside
    np.minimum(below, below[..., 3:], out=below)
    drawn = _bytes(own + below * through)
    covered = differing(np.where(unknown[..., None], layer, drawn), layer) & inked & ~unknown
    return Unblended(below, unknown | ~known, drawn, without_specks(covered, smooth))


def cover(sprite: Pixels, opacity: float, layer: Pixels, parts: Unblended) -> Pixels:
    """What turns the drawn picture into the layer, with straight alpha. It is opaque unless the picture shows in it."""
    out, at = np.zeros_like(layer), parts.covered
    if not at.any():
        return out
    seen, below = layer[at].astype(np.float32), parts.drawn[at].astype(np.float32)
    least = np.where(seen > below, (seen - below) / np.maximum(255 - below, 1), 1 - (seen + 1e-3) / (below + 1e-3))
    left = _contrast_left(sprite, layer, at)[at] / opacity
    alpha = np.maximum(least.max(axis=1), np.where(left < 0.2, 1, 1 - left)).clip(0.05, 1)[:, None]
    alpha = np.ceil(np.where(seen[:, 3:] < 255, np.maximum(least[:, 3:], 0.05), alpha) * 255) / 255
    out[at] = _bytes(np.hstack([(seen - below * (1 - alpha))[:, :3] / alpha, alpha * 255]))
    return out
