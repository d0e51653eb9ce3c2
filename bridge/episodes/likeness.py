"""Whether a fork is the same as its parent. Each function gives the first difference in words, or None."""

from __future__ import annotations

import io
import math
import re
from typing import Any

import numpy as np
import PIL.Image
from numpy.typing import NDArray

from bridge.design import Design, assets

_PATHS = ("path", "clip")
_NUMBER = re.compile(r"(-?\d*\.?\d+(?:[eE][-+]?\d+)?)")
_FRACTIONS = ("opacity", "crop", "offset", "line_height", "stretch", "aspect", "start", "end")
_FRACTION_PER_PX = 0.02
_ANTS_PERIOD_PX = 8


def design_difference(parent: Design, child: Design, within_px: float = 0) -> str | None:
    """Pictures are compared by their pixels, since an app may name them anew."""

    def differing(place: str, one: Any, other: Any, within: float) -> str | None:
        name = place.rpartition(".")[2]
        within = within_px * _FRACTION_PER_PX if name in _FRACTIONS else within
        if name == "asset":
            return None if _same_picture(parent.assets[one], child.assets[other]) else f"{place} is another picture"
        if name in _PATHS and isinstance(one, str) and isinstance(other, str):
            one, other = _path_parts(one), _path_parts(other)
        if isinstance(one, list) and isinstance(other, list):
            if len(one) != len(other):
                return f"{place} has {len(other)} items, not {len(one)}"
            one, other = dict(enumerate(one)), dict(enumerate(other))
        if isinstance(one, dict) and isinstance(other, dict) and one.keys() == other.keys():
            return next(filter(None, (differing(f"{place}.{key}", one[key], other[key], within) for key in one)), None)
        numbers = isinstance(one, float) and isinstance(other, float)
        if one == other or (numbers and math.isclose(one, other, abs_tol=within)):
            return None
        return f"{place} is {other!r:.60}, not {one!r:.60}"

    plain = (design.model_dump(mode="json", exclude={"assets", "warnings"}) for design in (parent, child))
    return differing("design", next(plain), next(plain), within_px)


def _path_parts(data: str) -> list[str | float]:
    return [float(part) if index % 2 else part.strip(" ,") for index, part in enumerate(_NUMBER.split(data))]


def _same_picture(one: str, other: str) -> bool:
    def pixels(uri: str) -> assets.Pixels:
        return assets.decode(assets.read_linked(uri, None))

    return one == other or np.array_equal(pixels(one), pixels(other))


def screen_difference(parent: bytes, child: bytes) -> str | None:
    """Every pixel counts, but for how far the dashes around a selection have moved along it."""
    if parent == child:
        return None
    one, other = _pixels(parent), _pixels(child)
    if one.shape != other.shape:
        return f"the screen is {other.shape[1]} x {other.shape[0]}, not {one.shape[1]} x {one.shape[0]}"
    rows, columns = np.nonzero((one != other).any(axis=2))
    if not len(rows) or _only_ants_marched(one[rows, columns], other[rows, columns], rows + columns):
        return None
    return (
        f"{len(rows)} pixels of the screen differ, "
        f"from ({columns.min()}, {rows.min()}) to ({columns.max()}, {rows.max()})"
    )


def _only_ants_marched(before: NDArray[np.uint8], after: NDArray[np.uint8], diagonals: NDArray[np.intp]) -> bool:
    """The dashes are cut from black and white diagonal stripes. As these move, the same diagonals swap everywhere."""
    whitened = (before == 0).all(axis=1) & (after == 255).all(axis=1)
    blackened = (before == 255).all(axis=1) & (after == 0).all(axis=1)
    to_white, to_black = (set((diagonals[turned] % _ANTS_PERIOD_PX).tolist()) for turned in (whitened, blackened))
    opposite = {(diagonal + _ANTS_PERIOD_PX // 2) % _ANTS_PERIOD_PX for diagonal in to_black}
    return bool((whitened | blackened).all()) and to_white == opposite and to_white.isdisjoint(to_black)


def _pixels(png: bytes) -> NDArray[np.uint8]:
    return np.asarray(PIL.Image.open(io.BytesIO(png)).convert("RGB"))
