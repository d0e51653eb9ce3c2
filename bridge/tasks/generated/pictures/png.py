"""A PNG encoder whose bytes depend on the pixels alone. Builds of zlib compress the same data differently."""

from __future__ import annotations

import struct
import zlib
from bisect import bisect_right

import numpy as np
from numpy.typing import NDArray

from bridge.design.assets import Pixels

_LONGEST = 258
_LENGTHS = (3, 4, 5, 6, *(3 + (step << bits) for bits in range(6) for step in range(4, 8)), _LONGEST)


def _code(symbol: int) -> tuple[int, int]:
    """Deflate's fixed Huffman code, lowest bit first, and its number of bits."""
    first, base, bits = next(row for row in ((280, 192, 8), (256, 0, 7), (144, 400, 9), (0, 48, 8)) if symbol >= row[0])
    return int(f"{base + symbol - first:0{bits}b}"[::-1], 2), bits


def _repeat(length: int) -> tuple[int, int]:
    """The code that repeats the last byte."""
    group = bisect_right(_LENGTHS, length) - 1
    code, bits = _code(257 + group)
    extra = 0 if length == _LONGEST else max(0, group // 4 - 1)
    return code | (length - _LENGTHS[group]) << bits, bits + extra + 5


# A token below 256 is that byte, and 253 + n repeats the last byte n times.
_CODES, _BITS = np.array([*map(_code, range(256)), *map(_repeat, range(3, _LONGEST + 1))], np.int64).T


def _deflated(data: NDArray[np.uint8]) -> bytes:
    """One block of run lengths, which suits flat illustrations."""
    starts = np.concatenate([[0], np.flatnonzero(data[1:] != data[:-1]) + 1])
    whole, rest = np.divmod(np.diff(starts, append=len(data)) - 1, _LONGEST)
    counts = 1 + whole + np.where(rest >= 3, 1, rest)
    run = np.repeat(np.arange(len(starts)), counts)
    place = np.arange(len(run)) - (np.cumsum(counts) - counts)[run]
    length = np.where(place <= whole[run], _LONGEST, rest[run])
    tokens = np.where((place == 0) | (length < 3), data[starts][run], 253 + length)
    ends = 3 + np.cumsum(_BITS[tokens])
    offsets = ends - _BITS[tokens]
    words = np.zeros(int(ends[-1]) // 32 + 3, np.int64)
    np.add.at(words, offsets >> 5, _CODES[tokens] << (offsets & 31))
    words[1:] += words[:-1] >> 32
    words[0] += 0b011  # the last block, with fixed codes; seven zero bits end it
    return (words & 0xFFFFFFFF).astype("<u4").tobytes()[: (int(ends[-1]) + 14) // 8]


def _chunk(name: bytes, body: bytes) -> bytes:
    return struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body))


def encode(pixels: Pixels) -> bytes:
    height, width, _ = pixels.shape
    flat = pixels.reshape(height, -1)
    rows = np.ones((height, 1 + 4 * width), np.uint8)  # filter 1: the difference from the pixel before
    rows[:, 1:5] = flat[:, :4]
    np.subtract(flat[:, 4:], flat[:, :-4], out=rows[:, 5:])
    stream = b"\x78\x01" + _deflated(rows.ravel()) + struct.pack(">I", zlib.adler32(rows.data))
    header = struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + _chunk(b"IHDR", header) + _chunk(b"IDAT", stream) + _chunk(b"IEND", b"")
