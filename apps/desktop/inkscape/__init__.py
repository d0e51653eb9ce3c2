"""Inkscape, controlled through its actions on D-Bus."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from jeepney import DBusAddress, MessageType, new_method_call
from jeepney.io.blocking import open_dbus_connection

from .. import caches, processes
from ..app import GuestApp, scratch_file, take
from ..faults import Fault, Lost
from .headless import draw_objects
from .trim import build_data_folder

_DOCUMENT = processes.HOME / "design.svg"
_APP = "/org/inkscape/Inkscape"
_CALL_TIMEOUT_S = 60
_SIGNATURES = {str: "s", bool: "b", int: "i", float: "d"}


class Inkscape(GuestApp):
    name = "Inkscape"
    quiet_s = 0.08
    keys_s = 0.025  # its canvas keeps keys until the next frame, and a later shortcut can overtake them
    shows_timers = True
    tick_s = 0.033  # the palette of 1.2 looks for new swatches

    def start(self, blank: bytes) -> str:
        build_data_folder(processes.RUN / "share")
        _DOCUMENT.write_bytes(blank)
        self.launch(["inkscape", str(_DOCUMENT)], {"INKSCAPE_DATADIR": str(processes.RUN / "share")})
        self._bus = open_dbus_connection()
        self.desktop.window = self.first_window(self._document_windows)
        self.desktop.settle(deadline_s=60)
        self._window_number = self._newest_window_number()
        return caches.output_of("inkscape", "--version").split()[1]

    def _call(self, path: str, interface: str, method: str, signature: str | None = None, *body: object) -> Any:
        message = new_method_call(DBusAddress(path, "org.inkscape.Inkscape", interface), method, signature, body)
        try:
            reply = self._bus.send_and_get_reply(message, timeout=_CALL_TIMEOUT_S)
        except TimeoutError:
            raise Lost(f"Inkscape did not answer in {_CALL_TIMEOUT_S} s") from None
        if reply.header.message_type == MessageType.error:
            raise self.fault_once_dead(Fault(f"Inkscape refused {body[:1]}: {reply.body}"))
        return reply.body

    def _activate(self, action: str, *arguments: str | bool | int | float, path: str = _APP) -> None:
        variants = [(_SIGNATURES[type(argument)], argument) for argument in arguments]
        self._call(path, "org.gtk.Actions", "Activate", "sava{sv}", action, variants, {})

    def _newest_window_number(self) -> int:
        (tree,) = self._call(f"{_APP}/window", "org.freedesktop.DBus.Introspectable", "Introspect")
        return max(map(int, re.findall(r'<node name="(\d+)"', tree)))

    def _document_windows(self) -> list[int]:
        return [w.id for w in self.desktop.windows.all() if not w.is_dialog and w.title.endswith(b"Inkscape")]

    def _focus(self, window: int) -> None:
        self.desktop.windows.activate(window)
        self.desktop.settle()

    def load(self, document: bytes, untouched: bool) -> None:
        _DOCUMENT.write_bytes(document)
        if untouched:  # reverting reuses the window, which is much faster, but asks first if there are changes
            self._activate("document-revert", path=f"{_APP}/window/{self._window_number}")
        else:
            self._replace_window()
        self._activate("canvas-zoom-page", path=f"{_APP}/window/{self._window_number}")

    def _replace_window(self) -> None:
        self.desktop.dismiss_dialogs()
        old = self._document_windows()
        self._activate("file-open-window", str(_DOCUMENT))
        self.desktop.window = self.wait_for(
            lambda: [w for w in self._document_windows() if w not in old], "a new window"
        )[0]
        self.desktop.settle()
        self._window_number = self._newest_window_number()
        for window in old:
            self._focus(window)
            if self.desktop.windows.active() != window:
                raise Fault("a dialog keeps Inkscape's old window from closing")
            self._activate("window-close")
        self._focus(self.desktop.window)

    @contextmanager
    def _on_our_document(self) -> Iterator[None]:
        """Actions apply to the document whose window had the focus last."""
        if len(self._document_windows()) == 1:
            yield
            return
        focused = self.desktop.windows.active()
        self._focus(self.desktop.window)
        try:
            yield
        finally:
            self._focus(focused)

    def _export(self, kind: str) -> bytes:
        path = scratch_file(f".{kind}")
        with self._on_our_document():
            self._activate("export-type", kind)
            self._activate("export-filename", str(path))
            self._activate("export-do")
        return take(path)

    def read(self) -> tuple[dict[str, Any], bytes]:
        others = len(self._document_windows()) > 1
        return {"warnings": ["another document is open; only the episode's own is read"] * others}, self._export("svg")

    def export(self, width: int, height: int) -> bytes:
        self._activate("export-width", width)
        self._activate("export-height", height)
        return self._export("png")

    def convert(self, document: bytes, job: dict[str, Any]) -> list[bytes]:
        return draw_objects(document, job["ids"], (job["width"], job["height"]), job["page"])


def create() -> GuestApp:
    return Inkscape()
