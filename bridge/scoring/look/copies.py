"""Pixels and shapes that look like the target's text or pictures without being them."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from bridge.design import Raster
from bridge.design.assets import Pixels
from bridge.design.model import PAINT
from bridge.scoring.look import survey
from bridge.scoring.look.grid import Floats, Points, apart, at, centres, corner, lab, length, thinned
from bridge.scoring.look.scene import Scene

_PROBES = 600
_INK = 8  # the colour difference that a letter makes
_LETTERED = 0.6  # of the difference that leaving the text out would make
_SAME_COLOR, _SAME_PICTURE = 6, 0.8


def _error(pixels: Pixels, points: Points, colors: Floats) -> float:
    return float(length(lab(at(pixels, points)) - colors).mean())


class Copies:
    def __init__(self, scene: Scene, picture: Pixels, pictures: Sequence[Points]) -> None:
        """`picture` is the whole target, and `pictures` has points at which each of its pictures shows."""
        self._picture, self._pictures = picture, pictures
        self._texts: dict[int, tuple[Points, Floats, float]] = {}  # points on and between the letters, with colours
        for layer in scene.layers:
            if layer.kind == "text":
                ink = apart(picture[layer.window], scene.backdrop[layer.window]) > _INK
                if ink.any():
                    on, off = (centres(mask, corner(layer.window)) for mask in (ink, ~ink))
                    points = np.concatenate(
                        [on[thinned(len(on), _PROBES)], off[thinned(len(off), min(len(on), _PROBES))]]
                    )
                    colors = lab(at(picture, points))
                    self._texts[layer.index] = points, colors, _error(scene.backdrop, points, colors)

    def _letters(self, index: int, pixels: Pixels) -> bool:
        """Whether the pixels show the target's text of this index."""
        if index not in self._texts:
            return False
        points, colors, without = self._texts[index]
        return _error(pixels, points, colors) < _LETTERED * without

    def painted(self, index: int, scene: Scene, paint: Pixels) -> bool:
        """Whether it is paint that shows that text, and no pasted picture."""
        return self._letters(index, scene.backdrop) and bool(at(paint, self._texts[index][0])[:, 3].mean() > 30)

    def unmask(self, scene: Scene) -> None:
        """A raster that shows the target's text or pictures was pasted, so it is no paint. In a pixel editor it is."""
        suspects = [
            layer
            for layer in scene.layers
            if layer.kind == "paint"
            and not layer.original
            and isinstance(layer.element, Raster)
            and layer.element.reason != PAINT
        ]
        if not suspects:
            return
        copied = [points for index, (points, *_) in self._texts.items() if self._letters(index, scene.backdrop)]
        for points in self._pictures:
            if (apart(at(scene.backdrop, points), at(self._picture, points)) < _SAME_COLOR).mean() > _SAME_PICTURE:
                copied.append(points)
        shares = survey.shares(scene, ["paint"]) if copied else {}
        depicted = np.zeros(self._picture.shape[:2], bool)
        for points in copied:
            depicted[points.imag.astype(int), points.real.astype(int)] = True
        for layer in suspects:
            if layer in shares and (shares[layer][depicted[layer.window]] > 200).sum() > _PROBES / 10:
                layer.kind = "picture"
