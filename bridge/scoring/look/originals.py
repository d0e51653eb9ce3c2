"""Tells the task's own pictures from other pixels, by what they show and never by their names."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import PIL.Image
from fontTools.misc.transform import Transform

from bridge.design import Design, Image, Raster, assets
from bridge.scoring.look.grid import Floats

_SIDE = 32
# In levels. Scaling a picture or saving it as a JPEG stays below both; a line of text on it passes the second.
_MEAN_DIFFERENCE, _WORST_DIFFERENCE = 3.0, 24.0
_FLAT = 3


@dataclass(frozen=True, eq=False)
class Thumbnail:
    pixels: Floats  # premultiplied
    opaque: bool
    flat: bool  # of one colour, whatever its outline


@dataclass(frozen=True)
class Original:
    """One of the task's assets. Each of `views` maps its unit square to the same spot in a copy's."""

    asset: str
    views: tuple[Transform, ...]


@lru_cache(maxsize=256)
def thumbnail(uri: str) -> Thumbnail:
    pixels = assets.decode(assets.from_uri(uri))
    small = PIL.Image.fromarray(pixels).convert("RGBa").resize((_SIDE, _SIDE), PIL.Image.Resampling.BILINEAR)
    stride = max(1, min(pixels.shape[:2]) // 256)
    some = pixels[::stride, ::stride]
    inked = some[some[..., 3] > some[..., 3].max() // 2][:, :3]
    flat = not inked.size or int(np.ptp(inked, axis=0).max()) <= _FLAT
    return Thumbnail(np.asarray(small, np.float32), bool(pixels[..., 3].min() == 255), flat)


def _orientations(pixels: Floats) -> list[tuple[Transform, Floats]]:
    """The picture flipped and turned in all eight ways, each with the map from that back to the picture."""
    found, back = [], Transform()
    for _ in range(4):
        found += [(back, pixels), (back.transform((-1, 0, 0, 1, 1, 0)), pixels[:, ::-1])]
        back, pixels = back.transform((0, 1, -1, 0, 1, 0)), np.rot90(pixels)
    return found


class Originals:
    def __init__(self, target: Design) -> None:
        images = {element.asset for element in target.elements if isinstance(element, Image)}
        rasters = {element.asset for element in target.elements if isinstance(element, Raster)}
        self._names = sorted(images) + sorted(rasters - images)
        self._thumbnails = [thumbnail(target.assets[name]) for name in self._names]
        self._means = np.array([one.pixels.mean(axis=(0, 1)) for one in self._thumbnails]).reshape(-1, 4)
        self.drawn = rasters - images
        """Assets that stand for something which the target's own app drew."""

    def find(self, uri: str) -> Original | None:
        """The first asset that looks the same, so that equal assets under two names are one."""
        copy = thumbnail(uri).pixels
        for index in np.flatnonzero(abs(self._means - copy.mean(axis=(0, 1))).mean(axis=1) <= _MEAN_DIFFERENCE):
            views = []
            for view, turned in _orientations(copy):
                difference = abs(turned - self._thumbnails[index].pixels)
                if difference.mean() <= _MEAN_DIFFERENCE and difference.max() <= _WORST_DIFFERENCE:
                    views.append(view)
            if views:
                return Original(self._names[index], tuple(views))
        return None
