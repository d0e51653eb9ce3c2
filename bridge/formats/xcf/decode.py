"""Parses an XCF file of any version into its layers."""

from __future__ import annotations

import io
import math
import struct
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import PIL.Image
from PIL import ImageCms

from bridge import limits
from bridge.design import assets
from bridge.design.assets import Pixels
from bridge.errors import InvalidDesign, TooLarge
from bridge.formats.xcf import tiles
from bridge.formats.xcf.layers import (
    MAGIC,
    NORMAL,
    TEXT_MODIFIED,
    TEXT_PARASITE,
    TILE,
    Layer,
    Picture,
    Plane,
    Property,
)

NEWEST_VERSION = 25
ALL_PIXELS = 10 * limits.PIXELS  # of one file's layers and masks together
DEEPEST_GROUP = 100

_CHANNELS = (3, 4, 1, 2, 1, 2)  # by a layer's type: RGB, grey and indexed, each without and with alpha
_INDEXED, _GREY_IMAGE, _INDEXED_IMAGE = 4, 1, 2
_LINEAR_SPACE, _UNION = 1, 1
_MOST_PROPERTIES = 10_000
_PLAIN_TILES_KEPT = 64
_DAMAGED = "the XCF file is damaged or cut short"


class _Cursor:
    def __init__(self, data: bytes, at: int = 0, pointer: str = "I") -> None:
        self.data, self.at, self._pointer = data, at, pointer

    def take(self, size: int) -> bytes:
        if self.at + size > len(self.data):
            raise InvalidDesign(f"{_DAMAGED}: a record runs past its end")
        self.at += size
        return self.data[self.at - size : self.at]

    def read(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack(f">{layout}", self.take(struct.calcsize(f">{layout}")))

    def number(self) -> int:
        return int(self.read("I")[0])

    def string(self) -> str:
        """Names in old files may be in any encoding, which GIMP accepts too. They only appear in messages."""
        return self.take(self.number()).rstrip(b"\0").decode(errors="replace")

    def pointer(self) -> int:
        (at,) = self.read(self._pointer)
        if at >= len(self.data):
            raise InvalidDesign(f"{_DAMAGED}: it points past its end")
        return int(at)

    def pointers(self) -> Iterator[int]:
        return iter(self.pointer, 0)

    def properties(self) -> dict[int, bytes]:
        found: dict[int, bytes] = {}
        for _ in range(_MOST_PROPERTIES):
            kind, size = self.read("II")
            if kind == Property.END:
                return found
            # Old versions gave the colour map a wrong size.
            found[kind] = self.take(3 * self.number() if kind == Property.COLORMAP else size)
        raise InvalidDesign(f"{_DAMAGED}: a list of properties does not end")


def _value(properties: dict[int, bytes], kind: Property, layout: str, default: Any) -> Any:
    return _Cursor(properties[kind]).read(layout)[0] if kind in properties else default


def _parasites(properties: dict[int, bytes]) -> dict[str, bytes]:
    cursor, found = _Cursor(properties.get(Property.PARASITES, b"")), {}
    while cursor.at < len(cursor.data):
        name, _flags = cursor.string(), cursor.number()
        found[name] = cursor.take(cursor.number())
    return found


def decode(data: bytes) -> Picture:
    return _File(data).picture()


class _File:
    def __init__(self, data: bytes) -> None:
        tag = data[len(MAGIC) : len(MAGIC) + 4]
        if not data.startswith(MAGIC) or not (tag == b"file" or (tag[:1] == b"v" and tag[1:].isdigit())):
            raise InvalidDesign("not an XCF file, or one that is cut short: it lacks GIMP's signature")
        self._data, self._version = data, 0 if tag == b"file" else int(tag[1:])
        if self._version > NEWEST_VERSION:
            raise InvalidDesign(f"the XCF file has version {self._version}; the newest known is {NEWEST_VERSION}")
        self._pixels_left = ALL_PIXELS
        self._last_tile = 0, (0, 0, 0)

    def _at(self, at: int) -> _Cursor:
        return _Cursor(self._data, at, "Q" if self._version >= 11 else "I")

    def picture(self) -> Picture:
        cursor = self._at(len(MAGIC) + 5)
        width, height, colors_are = cursor.read("III")
        assets.check_size(width, height, "the canvas")
        self._sample, self._linear = tiles.sample_format(self._version, cursor.number() if self._version >= 4 else 150)
        properties = cursor.properties()
        self._compression = _value(properties, Property.COMPRESSION, "B", 0)
        colors = properties.get(Property.COLORMAP, b"")[:768]
        self._palette = np.frombuffer(colors.ljust(768, b"\0"), np.uint8).reshape(256, 3)
        self._to_srgb = None if self._linear else _profile_transform(_parasites(properties).get("icc-profile"))
        resolution = _value(properties, Property.RESOLUTION, "4xf", 72)
        starts = []
        for start in cursor.pointers():
            starts.append(start)
            if len(starts) > limits.ELEMENTS:
                raise TooLarge(f"the file has more than the limit of {limits.ELEMENTS} layers")
        if len(set(starts)) < len(starts):
            raise InvalidDesign(f"{_DAMAGED}: it lists a layer twice")
        for channel in cursor.pointers():  # they come last, so this notices a file that is cut among them
            self._channel(channel)
        layers = self._tree(starts)
        if self._last_tile[0]:  # even if it is of a layer that is never drawn
            tiles.unpack(self._data, self._last_tile[0], self._compression, self._last_tile[1])
        resolution = resolution if 0.001 < resolution < 1e7 else 72
        return Picture(
            width, height, layers, resolution, indexed=colors_are == _INDEXED_IMAGE, grey=colors_are == _GREY_IMAGE
        )

    def _tree(self, starts: list[int]) -> list[Layer]:
        top: list[Layer] = []
        homes: dict[int, list[Layer]] = {}
        layers, floating = {}, None
        for number, start in enumerate(starts):
            layer, properties = self._layer(start, number)
            if Property.FLOATING in properties:
                floating = layer, int.from_bytes(properties[Property.FLOATING])
                continue
            path = properties.get(Property.ITEM_PATH, b"")
            if len(path) > 4 * DEEPEST_GROUP:
                raise TooLarge(f"groups nest deeper than the limit of {DEEPEST_GROUP} levels")
            home = top
            for _ in range(len(path) // 4 - 1):  # a group comes just before its members
                if not home or home[-1].members is None:
                    raise InvalidDesign(f"{_DAMAGED}: the layer {layer.name!r:.40} is in a group that does not exist")
                home = home[-1].members
            home.append(layer)
            homes[start], layers[start] = home, layer
        for members in (top, *(layer.members for layer in layers.values() if layer.members)):
            members.reverse()
        if floating and floating[1] in layers:  # a paste shows just above the layer that it will join
            paste, below = floating
            paste.visible &= layers[below].visible
            paste.opacity *= layers[below].opacity
            homes[below].insert(homes[below].index(layers[below]) + 1, paste)
        return top

    def _layer(self, start: int, number: int) -> tuple[Layer, dict[int, bytes]]:
        cursor = self._at(start)
        width, height, kind = cursor.read("III")
        name, properties = cursor.string(), cursor.properties()
        if kind >= len(_CHANNELS):
            raise InvalidDesign(f"{_DAMAGED}: the layer {name!r:.40} has the unknown type {kind}")
        level, mask = cursor.pointer(), cursor.pointer()
        is_group = Property.GROUP in properties
        starts = [] if is_group else self._tile_starts(level, width, height, _CHANNELS[kind])
        x, y = _Cursor(properties.get(Property.OFFSETS, bytes(8))).read("ii")
        opacity = _value(properties, Property.FLOAT_OPACITY, "f", _value(properties, Property.OPACITY, "I", 255) / 255)
        mode = _value(properties, Property.MODE, "I", 0)
        # "Automatic" is stored as the negative of what it stands for.
        space, composite = (
            abs(_value(properties, key, "i", 0)) for key in (Property.COMPOSITE_SPACE, Property.COMPOSITE_MODE)
        )
        layer = Layer(
            name, x, y, width, height,
            pixels=partial(self._rgba, starts, width, height, kind),
            opacity=min(1, max(0, round(opacity, 4))) if math.isfinite(opacity) else 1,
            visible=bool(_value(properties, Property.VISIBLE, "I", 1)),
            mode=mode,
            text=_parasites(properties).get(TEXT_PARASITE),
            text_modified=bool(_value(properties, Property.TEXT_FLAGS, "I", 0) & TEXT_MODIFIED),
            number=number,
            mixes_linearly=mode == NORMAL and space in (0, _LINEAR_SPACE),
            cuts_backdrop=mode == NORMAL and composite not in (0, _UNION),
            filtered=self._version >= 20 and any(map(self._effect_is_on, cursor.pointers())),
            members=[] if is_group else None,
        )  # fmt: skip
        if mask:
            *size, starts = self._channel(mask)
            if size != [width, height]:
                raise InvalidDesign(f"{_DAMAGED}: the layer {name!r:.40} and its mask differ in size")
            if _value(properties, Property.APPLY_MASK, "I", 1):
                layer.mask = partial(self._plane, starts, width, height)
        return layer, properties

    def _effect_is_on(self, start: int) -> bool:
        cursor = self._at(start)
        for _ in range(3 if self._version < 22 else 4):  # its name, icon, operation and that one's version
            cursor.string()
        return bool(_value(cursor.properties(), Property.VISIBLE, "I", 1))

    def _channel(self, start: int) -> tuple[int, int, list[int]]:
        cursor = self._at(start)
        width, height = cursor.read("II")
        cursor.string()
        cursor.properties()
        return width, height, self._tile_starts(cursor.pointer(), width, height, 1)

    def _tile_starts(self, hierarchy: int, width: int, height: int, channels: int) -> list[int]:
        assets.check_size(width, height, "a layer")
        self._pixels_left -= max(width, TILE) * max(height, TILE)
        if self._pixels_left < 0:
            raise TooLarge(f"the layers have more than the limit of {ALL_PIXELS} pixels together")
        cursor = self._at(hierarchy)
        if not width * height or cursor.read("III") != (width, height, channels * self._sample.itemsize):
            raise InvalidDesign(f"{_DAMAGED}: a layer and its pixels differ in size")
        cursor = self._at(cursor.pointer() + 8)
        starts = [cursor.pointer()]
        if not starts[0]:
            return []
        starts += (cursor.pointer() for _ in range(-(-width // TILE) * -(-height // TILE) - 1))
        if len(set(starts)) < len(starts) or 0 in starts:
            raise InvalidDesign(f"{_DAMAGED}: a layer lacks some of its tiles")
        shape = (height - 1) % TILE + 1, (width - 1) % TILE + 1, channels * self._sample.itemsize
        self._last_tile = max(self._last_tile, (starts[-1], shape))
        return starts

    def _samples(self, starts: list[int], width: int, height: int, channels: int, linear_channels: int) -> Pixels:
        samples = np.zeros((height, width, channels), np.uint8)
        plain: dict[tuple[bytes, tuple[int, int, int]], Pixels] = {}  # most tiles of most layers are of one colour
        for start, (y, x) in zip(starts, product(range(0, height, TILE), range(0, width, TILE)), strict=False):
            shape = min(TILE, height - y), min(TILE, width - x), channels * self._sample.itemsize
            runs = tiles.plain_runs(self._data, start, self._compression, shape)
            if (tile := plain.get((runs, shape))) is None:
                unpacked = tiles.unpack(self._data, start, self._compression, shape)
                tile = tiles.to_bytes(unpacked, self._sample, linear_channels)
                if runs and len(plain) < _PLAIN_TILES_KEPT:
                    plain[runs, shape] = np.ascontiguousarray(tile)
            samples[y : y + TILE, x : x + TILE] = tile
        return samples

    def _plane(self, starts: list[int], width: int, height: int) -> Plane:
        return self._samples(starts, width, height, 1, 0)[..., 0]

    def _rgba(self, starts: list[int], width: int, height: int, kind: int) -> Pixels:
        channels, has_alpha = _CHANNELS[kind], kind % 2
        colors = channels - has_alpha
        pixels = samples = self._samples(starts, width, height, channels, colors * self._linear)
        if channels == 3:
            pixels = np.array(PIL.Image.fromarray(samples).convert("RGBA"))
        elif channels < 3:
            pixels = np.empty((height, width, 4), np.uint8)
            pixels[..., :3] = self._palette[samples[..., 0]] if kind >= _INDEXED else samples[..., :colors]
            pixels[..., 3] = samples[..., -1] if has_alpha else 255
        if self._to_srgb:
            return np.array(self._to_srgb.apply(PIL.Image.fromarray(pixels)))
        return pixels


def _profile_transform(profile: bytes | None) -> ImageCms.ImageCmsTransform | None:
    """None for a profile that is sRGB's, grey or unreadable."""
    with suppress(OSError, ImageCms.PyCMSError):
        if profile and "sRGB" not in ImageCms.getProfileDescription(
            own := ImageCms.getOpenProfile(io.BytesIO(profile))
        ):
            return ImageCms.buildTransform(own, ImageCms.createProfile("sRGB"), "RGBA", "RGBA")
    return None
