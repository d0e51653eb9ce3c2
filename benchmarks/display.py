"""A way into a local desktop's X server from outside its sandbox, to give a baseline the very same screen."""

from __future__ import annotations

import itertools
import mmap
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import PIL.Image
import psutil
from numpy.typing import NDArray
from scipy import ndimage
from Xlib import X, display, error

from bridge.actions.types import Screen

Box = tuple[int, int, int, int]
_SOCKETS = Path("/tmp/.X11-unix")
_CARET_PX = 4


class Display:
    def __init__(self, name: str) -> None:
        self.name = name
        self.connection = display.Display(name)
        self._root = self.connection.screen().root

    def show(self, picture: PIL.Image.Image) -> None:
        """Paints over the whole screen, with the desktop none the wiser."""
        self._root.put_pil_image(self._root.create_gc(subwindow_mode=X.IncludeInferiors), 0, 0, picture)
        self.connection.sync()

    def tooltips(self) -> list[Box]:
        kind, tooltip = map(self.connection.get_atom, ("_NET_WM_WINDOW_TYPE", "_NET_WM_WINDOW_TYPE_TOOLTIP"))
        boxes = []
        for window in self._root.query_tree().children:
            with suppress(error.XError):
                kinds = window.get_full_property(kind, X.AnyPropertyType)
                if kinds and tooltip in kinds.value and window.get_attributes().map_state == X.IsViewable:
                    at = window.get_geometry()
                    boxes.append((max(0, at.x), max(0, at.y), at.x + at.width, at.y + at.height))
        return boxes


@contextmanager
def display_of(server: psutil.Process) -> Iterator[Display]:
    if not _SOCKETS.is_dir():
        _SOCKETS.mkdir()
        _SOCKETS.chmod(0o1777)
    number = next(free for free in itertools.count(600) if not os.path.lexists(_SOCKETS / f"X{free}"))
    link = _SOCKETS / f"X{number}"
    link.symlink_to(next(Path(f"/proc/{server.pid}/root/tmp/.X11-unix").iterdir()))
    try:
        yield Display(f":{number}")
    finally:
        link.unlink()


def pixels_of(server: psutil.Process, screen: Screen) -> NDArray[np.uint32]:
    """The memory that it draws in, which is the end of a file that it holds open."""
    path = next(path for path in Path(f"/proc/{server.pid}/fd").iterdir() if "Xvfb_screen" in os.readlink(path))
    with path.open("rb") as file:
        memory = mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)
    offset = len(memory) - 4 * screen.width * screen.height
    return np.frombuffer(memory, np.uint32, offset=offset).reshape(screen.height, screen.width)


def matters(changed: NDArray[np.bool_], tooltips: list[Box]) -> bool:
    """Whether pixels changed apart from tooltips, and one upright line no wider than a caret."""
    rest = changed.astype(np.uint8)
    for left, top, right, bottom in tooltips:
        rest[top:bottom, left:right] = 0
    return any(columns.stop - columns.start > _CARET_PX for _, columns in ndimage.find_objects(rest))
