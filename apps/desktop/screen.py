"""The screen's pixels, read straight from the memory that Xvfb draws in."""

from __future__ import annotations

import ctypes
import io
import mmap
import struct
import threading
from pathlib import Path

import numpy as np

from . import png

_memcmp = ctypes.CDLL(None).memcmp
_memcmp.argtypes = (ctypes.c_void_p, ctypes.c_void_p, ctypes.c_size_t)
_XWD_COLOR_BYTES = 12


class Screen:
    def __init__(self, framebuffer: Path) -> None:
        with framebuffer.open("rb") as file:
            memory = mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)
        framebuffer.unlink()  # else saving a file over it would crash the display
        header = struct.unpack_from(">20I", memory)  # the file is an XWD image
        width, height, offset = header[4], header[5], header[0] + header[19] * _XWD_COLOR_BYTES
        self._live = np.frombuffer(memory, np.uint8, width * height * 4, offset).reshape(height, width, 4)
        self._seen = self._live.copy()
        self._serial = 0
        self._encoded: dict[str, bytes] = {}
        self._lock = threading.RLock()

    def serial(self) -> int:
        """A number that rises whenever the pixels differ from the last look."""
        with self._lock:
            if _memcmp(self._live.ctypes.data, self._seen.ctypes.data, self._seen.size):
                np.copyto(self._seen, self._live)
                self._serial += 1
                self._encoded.clear()
            return self._serial

    def frame(self, kind: str, known: int) -> tuple[int, bytes | None]:
        """The serial number, and the picture unless that number is `known`."""
        with self._lock:
            if self.serial() == known:
                return known, None
            if kind not in self._encoded:
                self._encoded[kind] = png.encode(self._seen) if kind == "png" else self._jpeg()
            return self._serial, self._encoded[kind]

    def _jpeg(self) -> bytes:
        from PIL import Image  # most desktops never need it

        height, width, _ = self._seen.shape
        buffer = io.BytesIO()
        Image.frombytes("RGB", (width, height), self._seen.tobytes(), "raw", "BGRX").save(buffer, "JPEG", quality=85)
        return buffer.getvalue()
