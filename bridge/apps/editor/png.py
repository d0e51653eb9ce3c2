"""Encodes a screen as a PNG, in bands of rows, and compresses only those that changed since the last one."""

from __future__ import annotations

import struct
from typing import NamedTuple

import numpy as np
from isal import isal_zlib
from numpy.typing import NDArray

_BAND_ROWS = 16
_UP_FILTER = 2
_ADLER_BASE = 65521


class _Band(NamedTuple):
    fingerprint: tuple[int, int]
    deflated: bytes
    length: int  # of what was deflated
    adler: int


def _compressed(bgrx: NDArray[np.uint8], fingerprint: tuple[int, int]) -> _Band:
    changes = bgrx.copy()
    changes[1:] -= bgrx[:-1]
    rows = np.zeros((len(bgrx), 1 + 3 * bgrx.shape[1]), np.uint8)
    rows[1:, 0] = _UP_FILTER  # the first has none, so that the band does not depend on the one above
    for place, channel in enumerate((2, 1, 0), 1):
        rows[:, place::3] = changes[..., channel]
    stream = isal_zlib.compressobj(1, isal_zlib.DEFLATED, -isal_zlib.MAX_WBITS)
    deflated = stream.compress(rows.data) + stream.flush(isal_zlib.Z_FULL_FLUSH)
    return _Band(fingerprint, deflated, rows.size, isal_zlib.adler32(rows.data))


def _chunk(named_data: bytes) -> bytes:
    return struct.pack(">I", len(named_data) - 4) + named_data + struct.pack(">I", isal_zlib.crc32(named_data))


class ScreenEncoder:
    def __init__(self) -> None:
        self._bands: dict[int, _Band] = {}

    def encode(self, bgrx: NDArray[np.uint8]) -> bytes:
        height, width, _ = bgrx.shape
        parts, total, weighted = [b"IDAT\x78\x01"], 1, 0  # Adler-32's two sums, over all bands
        for top in range(0, height, _BAND_ROWS):
            pixels, band = bgrx[top : top + _BAND_ROWS], self._bands.get(top)
            fingerprint = isal_zlib.crc32(pixels.data), isal_zlib.adler32(pixels.data)
            if not band or band.fingerprint != fingerprint:
                band = self._bands[top] = _compressed(pixels, fingerprint)
            parts.append(band.deflated)
            weighted += (band.adler >> 16) + band.length * (total - 1)
            total += (band.adler & 0xFFFF) - 1
        parts += [b"\x03\x00", struct.pack(">HH", weighted % _ADLER_BASE, total % _ADLER_BASE)]
        header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
        return b"\x89PNG\r\n\x1a\n" + b"".join(map(_chunk, (header, b"".join(parts), b"IEND")))
