"""Unpacks XCF's tiles, and turns samples of any depth into 8-bit sRGB."""

from __future__ import annotations

import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bridge.errors import InvalidDesign

_RAW, _RUN_LENGTH, _ZLIB = 0, 1, 2
_BYTES = [bytes([value]) for value in range(256)]


def unpack(data: bytes, at: int, compression: int, shape: tuple[int, int, int]) -> NDArray[np.uint8]:
    """One tile, as rows, columns and the bytes of a pixel."""
    height, width, depth = shape
    size = height * width * depth
    packed = data[at : at + 2 * size + 64]
    try:
        if compression == _RUN_LENGTH:
            planes = np.frombuffer(_expand_runs(packed, size), np.uint8).reshape(depth, height, width)
            return planes.transpose(1, 2, 0)
        if compression not in (_RAW, _ZLIB):
            raise InvalidDesign(f"the XCF file uses the unknown compression {compression}")
        raw = packed[:size]
        if compression == _ZLIB:
            stream = zlib.decompressobj()
            raw = stream.decompress(packed, size + 1) * stream.eof
        return np.frombuffer(raw, np.uint8).reshape(shape)
    except InvalidDesign:
        raise
    except (IndexError, ValueError, zlib.error):
        raise InvalidDesign("the XCF file is damaged or cut short: a layer's pixels are incomplete") from None


def plain_runs(data: bytes, at: int, compression: int, shape: tuple[int, int, int]) -> bytes:
    """The tile as it is stored, if that is one long run for each byte of a pixel; else nothing."""
    height, width, depth = shape
    runs, head = data[at : at + 4 * depth], bytes([127, *divmod(height * width, 256)])
    is_plain = compression == _RUN_LENGTH and all(runs[start : start + 3] == head for start in range(0, 4 * depth, 4))
    return runs if is_plain else b""


def _expand_runs(packed: bytes, size: int) -> bytearray:
    out, at = bytearray(), 0
    while len(out) < size:
        code = packed[at]
        if code < 127:
            out += _BYTES[packed[at + 1]] * (code + 1)
            at += 2
        elif code > 128:
            start, at = at + 1, at + 257 - code
            out += packed[start:at]
        elif code == 127:
            out += _BYTES[packed[at + 3]] * (packed[at + 1] << 8 | packed[at + 2])
            at += 4
        else:
            start = at + 3
            at = start + (packed[at + 1] << 8 | packed[at + 2])
            out += packed[start:at]
    return out


def sample_format(version: int, precision: int) -> tuple[np.dtype[Any], bool]:
    """The type of one sample, and whether it is linear in light."""
    if version == 4:
        precision = {0: 150, 1: 250, 2: 300, 3: 500, 4: 600}.get(precision, 0)
    elif version in (5, 6) and precision >= 400:
        precision += 100
    kind = {1: "u1", 2: "u2", 3: "u4", 5: "f2", 6: "f4", 7: "f8"}.get(precision // 100)
    if kind is None:
        raise InvalidDesign(f"the XCF file has the unknown precision {precision}")
    return np.dtype((">" if version >= 12 else "<") + kind), precision % 100 == 0


def to_bytes(tile: NDArray[np.uint8], kind: np.dtype[Any], linear_channels: int) -> NDArray[np.uint8]:
    if kind.itemsize == 1 and not linear_channels:
        return tile
    samples = np.ascontiguousarray(tile).view(kind)
    values = np.clip(np.nan_to_num(samples / np.iinfo(kind).max if kind.kind == "u" else samples), 0, 1).astype(float)
    values[..., :linear_channels] = from_linear(values[..., :linear_channels])
    return np.asarray(np.rint(values * 255), np.uint8)


def from_linear(light: NDArray[np.floating]) -> NDArray[np.floating]:
    return np.where(light > 0.0031308, 1.055 * light ** (1 / 2.4) - 0.055, 12.92 * light)


def to_linear(srgb: NDArray[np.floating]) -> NDArray[np.floating]:
    return np.where(srgb > 0.04045, ((srgb + 0.055) / 1.055) ** 2.4, srgb / 12.92)
