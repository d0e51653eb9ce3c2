"""A picture as a model is shown it."""

from __future__ import annotations

import math
from collections.abc import Mapping

import numpy as np

from bridge.design import assets
from bridge.design.assets import Pixels
from bridge.rollout.conversation import Part
from bridge.rollout.pictures import fitted

_STRIP_PX, _MOST_STRIPS = 1500, 4
_ROW_PX, _GAP_PX, _GAP_GREY = 1750, 32, 128


def in_rows(screens: Mapping[str, Pixels]) -> list[Part]:
    """Narrow screens go side by side, since many servers take only a few pictures."""
    rows, used = list[list[str]](), math.inf
    for name, pixels in screens.items():
        if (used := used + _GAP_PX + pixels.shape[1]) > _ROW_PX:
            rows.append([])
            used = pixels.shape[1]
        rows[-1].append(name)
    parts: list[Part] = []
    for names in rows:
        height = max(len(screens[name]) for name in names)
        padding = [((0, height - len(screens[name])), (0, _GAP_PX), (0, 0)) for name in names]
        padded = [
            np.pad(screens[name], pad, constant_values=_GAP_GREY) for name, pad in zip(names, padding, strict=True)
        ]
        what = f"The screen {names[0]!r}" if len(names) == 1 else f"From left to right, the screens {names}"
        parts += in_strips(what, np.hstack(padded)[:, :-_GAP_PX])
    return parts


def in_strips(what: str, pixels: Pixels) -> list[Part]:
    """A tall one is cut up, since a server would shrink it until its words could not be read."""
    height = len(pixels)
    each, parts = math.ceil(height / min(_MOST_STRIPS, math.ceil(height / _STRIP_PX))), list[Part]()
    for top in range(0, height, each):
        rows = f", from y = {top} to {min(height, top + each)}" if each < height else ""
        parts += [f"{what}{rows}:", fitted(assets.encode_png(pixels[top : top + each, :, :3]))]
    return parts
