"""The screen's pixels, read straight from the memory that Xvfb draws in."""

from __future__ import annotations

import ctypes
import mmap
import struct
import threading
from pathlib import Path

import numpy as np

from . import jpeg, png

_libc = ctypes.PyDLL(None)  # the calls are too short to be worth giving up the interpreter's lock
_memcmp = _libc.memcmp
_memcmp.argtypes = (ctypes.c_void_p, ctypes.c_void_p, ctypes.c_size_t)
_XWD_COLOR_BYTES = 12
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_BAND_ROWS = 32  # only the bands that differ are copied, and compressed again


class FrameBuffer:
    def __init__(self, framebuffer: Path) -> None:
        with framebuffer.open("rb") as file:
            memory = mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)
        framebuffer.unlink()  # else saving a file over it would crash the display
        header = struct.unpack_from(">20I", memory)  # the file is an XWD image
        width, height, offset = header[4], header[5], header[0] + header[19] * _XWD_COLOR_BYTES
        self._live = np.frombuffer(memory, np.uint8, width * height * 4, offset).reshape(height, width, 4)
        self._seen = self._live.copy()
        self._live_at, self._seen_at, self._row = self._live.ctypes.data, self._seen.ctypes.data, width * 4
        # The encoders' buffers stay ours between frames: fresh pages cost more than the encoding.
        _libc.mallopt(_M_MMAP_THRESHOLD, self._seen.size + 4096)
        _libc.mallopt(_M_TRIM_THRESHOLD, 4 * self._seen.size)
        self._serial = 0
        self._encoded: dict[str, bytes] = {}
        self._png_bands: dict[int, png.Band] = {}  # by their first rows
        self._lock = threading.RLock()

    def serial(self) -> int:
        """A number that rises whenever the pixels differ from the last look."""
        with self._lock:
            changed, band = False, _BAND_ROWS * self._row
            for start in range(0, self._seen.size, band):
                size = min(band, self._seen.size - start)
                if _memcmp(self._live_at + start, self._seen_at + start, size):
                    ctypes.memmove(self._seen_at + start, self._live_at + start, size)
                    self._png_bands.pop(start // self._row, None)
                    changed = True
            if changed:
                self._serial += 1
                self._encoded.clear()
            return self._serial

    def hold(self) -> None:
        """From now on, every frame is the present one."""
        with self._lock:
            self.serial()
            self._live_at = self._seen_at

    def frame(self, kind: str, known: int) -> tuple[int, bytes | None]:
        """The serial number, and the picture unless that number is `known`."""
        with self._lock:
            if self.serial() == known:
                return known, None
            if kind not in self._encoded:
                self._encoded[kind] = self._png() if kind == "png" else jpeg.encode(self._seen)
            return self._serial, self._encoded[kind]

    def _png(self) -> bytes:
        height, width, _ = self._seen.shape
        tops = range(0, height, _BAND_ROWS)
        for top in tops:
            if top not in self._png_bands:
                self._png_bands[top] = png.encode_band(self._seen[top : top + _BAND_ROWS])
        return png.join([self._png_bands[top] for top in tops], width, height)
