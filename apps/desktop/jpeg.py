"""The fast JPEG path: bands of rows between restart markers, so that only those that changed are encoded again."""

from __future__ import annotations

import ctypes
import io
import struct
import threading
from collections.abc import Sequence
from ctypes import byref, c_ulong, c_void_p

import numpy as np
from numpy.typing import NDArray

BAND_ROWS = 32

_QUALITY = 85
_BLOCK = 16  # pixels each way, with halved chroma
_BGRX, _HALVED_CHROMA, _OUR_BUFFER = 3, 2, 1024
_FRAME, _SCAN, _FIRST_RESTART = 0xC0, 0xDA, 0xD0
_END = b"\xff\xd9"

try:
    _turbo: ctypes.CDLL | None = ctypes.CDLL("libturbojpeg.so.0")
except OSError:
    _turbo = None


class _Compressor(threading.local):
    """One for each thread, kept because making it costs a tenth of a band's encoding."""

    handle: c_void_p | None = None


_compressor = _Compressor()


def _by_turbo(turbo: ctypes.CDLL, bgrx: NDArray[np.uint8]) -> bytes | None:
    height, width, _ = bgrx.shape
    if not _compressor.handle:
        turbo.tjInitCompress.restype, turbo.tjBufSize.restype = c_void_p, c_ulong
        _compressor.handle = c_void_p(turbo.tjInitCompress())
    size = c_ulong(turbo.tjBufSize(width, height, _HALVED_CHROMA))
    out = np.empty(size.value, np.uint8)
    failed = turbo.tjCompress2(
        _compressor.handle, c_void_p(bgrx.ctypes.data), width, 0, height, _BGRX,
        byref(c_void_p(out.ctypes.data)), byref(size), _HALVED_CHROMA, _QUALITY, _OUR_BUFFER,
    )  # fmt: skip
    return None if failed else out[: size.value].tobytes()


def encode(bgrx: NDArray[np.uint8]) -> bytes:
    """TurboJPEG takes the pixels as they are. Pillow stands in where it is missing."""
    if _turbo and (picture := _by_turbo(_turbo, bgrx)):
        return picture
    from PIL import Image  # most desktops never need it

    height, width, _ = bgrx.shape
    buffer = io.BytesIO()
    Image.frombytes("RGB", (width, height), bgrx.tobytes(), "raw", "BGRX").save(buffer, "JPEG", quality=_QUALITY)
    return buffer.getvalue()


def _segment(picture: bytes, marker: int) -> tuple[int, int]:
    start = 2
    while True:
        end = start + 2 + int.from_bytes(picture[start + 2 : start + 4])
        if picture[start + 1] == marker:
            return start, end
        start = end


def stack(bands: Sequence[bytes], width: int, height: int) -> bytes:
    """One picture from those of its bands, which all have the same standard tables, and so the same header size."""
    scan, data = _segment(bands[0], _SCAN)
    header = bytearray(bands[0][:scan])
    struct.pack_into(">H", header, _segment(bands[0], _FRAME)[0] + 5, height)
    interval = struct.pack(">BBHH", 0xFF, 0xDD, 4, -(-width // _BLOCK) * (BAND_ROWS // _BLOCK))
    parts = [bytes(header), interval, bands[0][scan:data]]
    for index, band in enumerate(bands):
        parts += [band[data : -len(_END)], bytes([0xFF, _FIRST_RESTART + index % 8])]
    return b"".join([*parts[:-1], _END])
