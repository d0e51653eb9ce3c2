"""The fast PNG path: the "up" filter in numpy, then ISA-L's deflate. Pillow takes ten times as long.

Bands of rows are compressed apart, so that only those that have changed need it again.
"""

from __future__ import annotations

import ctypes
import struct
import zlib
from collections.abc import Sequence
from ctypes import c_uint8, c_uint16, c_uint32, c_uint64, c_void_p
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .faults import Fault, NotSetUp

_LIBRARY = "libisal.so.2"
_NO_FILTER, _UP_FILTER = 0, 2
_FULL_FLUSH = 2  # ends on a whole byte, and leaves the stream open
_ZLIB_HEADER, _LAST_BLOCK = b"\x78\x01", b"\x03\x00"
_ADLER_BASE = 65521
_LEVEL_1_WORKSPACE = 1 << 19


class Band(NamedTuple):
    deflated: bytes
    size: int  # before it was compressed
    checksum: int


class _Stream(ctypes.Structure):
    """`struct isal_zstream`; its private state is given more room than any release needs."""

    _fields_ = (
        ("next_in", c_void_p), ("avail_in", c_uint32), ("total_in", c_uint32),
        ("next_out", c_void_p), ("avail_out", c_uint32), ("total_out", c_uint32),
        ("hufftables", c_void_p), ("level", c_uint32), ("level_buf_size", c_uint32), ("level_buf", c_void_p),
        ("end_of_stream", c_uint16), ("flush", c_uint16), ("gzip_flag", c_uint16), ("hist_bits", c_uint16),
        ("state", c_uint8 * (1 << 18)),
    )  # fmt: skip


@cache
def load_isal() -> ctypes.CDLL:
    try:
        return ctypes.CDLL(_LIBRARY)
    except OSError as error:
        raise NotSetUp(
            f"screenshots need ISA-L; install the package libisal2, or run scripts/setup ({error})"
        ) from None


def _deflate(rows: NDArray[np.uint8]) -> bytes:
    isal, stream = load_isal(), _Stream()
    out = np.empty(rows.size + rows.size // 1000 + 4096, np.uint8)  # noise grows by a header for each block
    workspace = np.empty(_LEVEL_1_WORKSPACE, np.uint8)
    isal.isal_deflate_stateless_init(ctypes.byref(stream))
    stream.next_in, stream.avail_in = rows.ctypes.data, rows.size
    stream.next_out, stream.avail_out = out.ctypes.data, out.size
    stream.level, stream.level_buf, stream.level_buf_size = 1, workspace.ctypes.data, workspace.size
    stream.flush = _FULL_FLUSH
    if status := isal.isal_deflate_stateless(ctypes.byref(stream)):
        raise Fault(f"ISA-L could not compress the screen (status {status})")
    return out[: stream.total_out].tobytes()


def _chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(data, zlib.crc32(kind)))


def encode_band(bgrx: NDArray[np.uint8]) -> Band:
    height, width, _ = bgrx.shape
    deltas = np.empty_like(bgrx)
    deltas[0] = bgrx[0]
    np.subtract(bgrx[1:], bgrx[:-1], out=deltas[1:])
    rows = np.empty((height, 1 + 3 * width), np.uint8)
    rows[0, 0], rows[1:, 0] = _NO_FILTER, _UP_FILTER
    for channel in range(3):
        rows[:, 1 + channel :: 3] = deltas[..., 2 - channel]
    checksum = load_isal().isal_adler32(1, c_void_p(rows.ctypes.data), c_uint64(rows.size)) % 2**32
    return Band(_deflate(rows), rows.size, checksum)


def join(bands: Sequence[Band], width: int, height: int) -> bytes:
    low, high = 1, 0  # the two sums of Adler-32
    for band in bands:
        high = (high + (band.checksum >> 16) + band.size * (low - 1)) % _ADLER_BASE
        low = (low + (band.checksum & 0xFFFF) - 1) % _ADLER_BASE
    stream = b"".join([_ZLIB_HEADER, *(band.deflated for band in bands), _LAST_BLOCK, struct.pack(">HH", high, low)])
    header = struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + _chunk(b"IHDR", header) + _chunk(b"IDAT", stream) + _chunk(b"IEND", b"")
