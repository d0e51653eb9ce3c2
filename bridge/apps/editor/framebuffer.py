"""Reads a tab's frames where Chromium has drawn them, in its own memory. Linux only.

Its screenshots copy a frame four times before they encode it, which takes longer than all the rest of a step.
"""

from __future__ import annotations

import ctypes
import secrets
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from bridge.actions.types import Screen
from bridge.apps.editor.png import ScreenEncoder

_MOST_AROUND = 1 << 21  # what an allocator may map beside a buffer of this size


def new_mark() -> bytes:
    """An opaque colour that no other frame is likely to have, as its bytes lie in memory."""
    return secrets.token_bytes(3) + b"\xff"


def css(mark: bytes) -> str:
    return f"#{mark[2::-1].hex()}"


def _read(pid: int, address: int, length: int) -> NDArray[np.uint8] | None:
    """None if it is not mapped, or if the kernel does not let us."""
    data = np.empty(length, np.uint8)
    ours, theirs = ((ctypes.c_size_t * 2)(start, length) for start in (data.ctypes.data, address))
    one, no_flags = ctypes.c_ulong(1), ctypes.c_ulong(0)
    return data if ctypes.CDLL(None).process_vm_readv(pid, ours, one, theirs, one, no_flags) == length else None


class Framebuffer:
    def __init__(self, pid: int, address: int, screen: Screen) -> None:
        self._pid, self._address, self._screen = pid, address, screen
        self._encoder = ScreenEncoder()

    @classmethod
    def find(cls, pid: int, screen: Screen, mark: bytes) -> Framebuffer | None:
        """The tab must have just drawn a frame that is all of this colour."""
        frame = mark * (screen.width * screen.height)
        try:
            mappings = [line.split() for line in Path(f"/proc/{pid}/maps").read_text().splitlines()]
        except OSError:
            return None
        for span, access, *_ in mappings:
            start, end = (int(edge, 16) for edge in span.split("-"))
            if access != "rw-p" or not 0 <= end - start - len(frame) <= _MOST_AROUND:
                continue
            middle = _read(pid, (start + end) // 2, 2 * len(mark))
            if middle is None or mark not in middle.tobytes() or (whole := _read(pid, start, end - start)) is None:
                continue
            data = whole.tobytes()
            if (offset := data.find(mark * screen.width)) >= 0 and data.startswith(frame, offset):
                return cls(pid, start + offset, screen)
        return None

    def png(self, mark: bytes) -> bytes | None:
        """Only if its first pixel is the mark, which shows that it is this tab's frame, and the newest."""
        width, height = self._screen.width, self._screen.height
        data = _read(self._pid, self._address, 4 * width * height)
        if data is None or data[:4].tobytes() != mark:
            return None
        pixels = data.reshape(height, width, 4)
        pixels[0, 0] = pixels[1, 0]  # the mark lies on the title bar, which is one colour from top to bottom
        return self._encoder.encode(pixels)
