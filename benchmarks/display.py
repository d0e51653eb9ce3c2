"""A way into a local desktop's X server from outside its sandbox, to give a baseline the very same screen."""

from __future__ import annotations

import itertools
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import PIL.Image
import psutil
from Xlib import X, display, error

Box = tuple[int, int, int, int]
_SOCKETS = Path("/tmp/.X11-unix")


class Display:
    def __init__(self, name: str) -> None:
        self.name = name
        self._connection = display.Display(name)
        self._root = self._connection.screen().root

    def show(self, picture: PIL.Image.Image) -> None:
        """Paints over the whole screen, with the desktop none the wiser."""
        self._root.put_pil_image(self._root.create_gc(subwindow_mode=X.IncludeInferiors), 0, 0, picture)
        self._connection.sync()

    def tooltips(self) -> list[Box]:
        kind, tooltip = map(self._connection.get_atom, ("_NET_WM_WINDOW_TYPE", "_NET_WM_WINDOW_TYPE_TOOLTIP"))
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
