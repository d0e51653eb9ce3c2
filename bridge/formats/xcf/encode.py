"""Packs layers as an XCF file of version 11, which GIMP 2.10 and 3 both open."""

from __future__ import annotations

import struct
import zlib
from itertools import accumulate

from bridge.design.assets import Pixels
from bridge.formats.xcf.layers import MAGIC, TEXT_MODIFIED, TEXT_PARASITE, TILE, Layer, Picture, Property

_RGB, _RGBA, _SRGB_BYTES, _ZLIB, _PERSISTENT = 0, 1, 150, 2, 1


def _string(text: str) -> bytes:
    data = text.encode() + b"\0"
    return struct.pack(">I", len(data)) + data


def _properties(values: dict[Property, bytes]) -> bytes:
    return b"".join(struct.pack(">II", kind, len(data)) + data for kind, data in values.items()) + bytes(8)


def _point_here(out: bytearray, slot: int) -> None:
    struct.pack_into(">Q", out, slot, len(out))


def encode(picture: Picture) -> bytes:
    out = bytearray(MAGIC + b"v011\0" + struct.pack(">IIII", picture.width, picture.height, _RGB, _SRGB_BYTES))
    resolution = struct.pack(">ff", picture.resolution, picture.resolution)
    out += _properties({Property.COMPRESSION: bytes([_ZLIB]), Property.RESOLUTION: resolution})
    slots = len(out)
    out += bytes(8 * (len(picture.layers) + 2))
    for index, layer in enumerate(reversed(picture.layers)):
        _point_here(out, slots + 8 * index)
        _add_layer(out, layer, active=index == 0)
    return bytes(out)


def _add_layer(out: bytearray, layer: Layer, active: bool) -> None:
    properties = {Property.ACTIVE_LAYER: b""} if active else {}
    properties |= {
        Property.OPACITY: struct.pack(">I", round(255 * layer.opacity)),
        Property.FLOAT_OPACITY: struct.pack(">f", layer.opacity),
        Property.VISIBLE: struct.pack(">I", layer.visible),
        Property.MODE: struct.pack(">I", layer.mode),
        Property.OFFSETS: struct.pack(">ii", layer.x, layer.y),
        Property.APPLY_MASK: struct.pack(">I", layer.mask is not None),
    }
    if layer.text is not None:
        head = _string(TEXT_PARASITE) + struct.pack(">II", _PERSISTENT, len(layer.text) + 1)
        properties[Property.PARASITES] = head + layer.text + b"\0"
        properties[Property.TEXT_FLAGS] = struct.pack(">I", TEXT_MODIFIED * layer.text_modified)
    pixels = layer.pixels()
    kind = _RGBA if pixels.shape[2] == 4 else _RGB
    out += struct.pack(">III", layer.width, layer.height, kind) + _string(layer.name) + _properties(properties)
    slots = len(out)
    out += bytes(16)
    _point_here(out, slots)
    _add_tiles(out, pixels)
    if layer.mask:
        _point_here(out, slots + 8)
        out += struct.pack(">II", layer.width, layer.height) + _string(f"{layer.name} mask") + _properties({})
        out += struct.pack(">Q", len(out) + 8)
        _add_tiles(out, layer.mask()[..., None])


def _add_tiles(out: bytearray, samples: Pixels) -> None:
    height, width, depth = samples.shape
    packed = [
        zlib.compress(samples[y : y + TILE, x : x + TILE].tobytes(), 1)
        for y in range(0, height, TILE)
        for x in range(0, width, TILE)
    ]
    out += struct.pack(">IIIQQII", width, height, depth, len(out) + 28, 0, width, height)
    starts = accumulate(map(len, packed[:-1]), initial=len(out) + 8 * (len(packed) + 1))
    out += struct.pack(f">{len(packed) + 1}Q", *starts, 0) + b"".join(packed)
