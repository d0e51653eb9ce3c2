"""GIMP 2.10 and 3, controlled through Script-Fu."""

from __future__ import annotations

import re
import shutil
import subprocess
from typing import Any

from Xlib import XK

from .. import caches, processes
from ..app import HOME, GuestApp, scratch_file, take
from ..faults import Closed, NotSetUp
from .script import Script
from .settings import PROFILE, disable_scripting, write_settings

_FIT_IN_WINDOW = [XK.XK_Control_L, XK.XK_Shift_L, XK.XK_j]
_MOVE_TOOL = [XK.XK_m]
_UNCONFIRMED = "a transform or filter on the canvas was not confirmed; the document is read without it"
_OPTIONS = ("--new-instance", "--no-splash", "--stack-trace-mode=never")
_CONSOLE_OPTIONS = (*_OPTIONS, "--console-messages", "--no-data")
_MAKING_CACHES_S = 30
_BABL_CACHE = HOME / ".cache/babl/babl-fishes"


def _installed_version() -> str:
    if not (found := re.search(r"\b(2\.10|3\.\d+)\.\d+", said := caches.output_of("gimp", "--version"))):
        raise NotSetUp(f"GIMP 2.10 or 3 is needed, but `gimp --version` says: {said[-200:]}")
    return found[0]


class Gimp(GuestApp):
    name = "GIMP"
    quiet_s = 0.1
    shows_timers = True
    caches = (_BABL_CACHE, PROFILE / "pluginrc")

    _image = 0
    _open_images = 0

    def _launch(self, screen: tuple[int, int] | None) -> str:
        installed, self._script = _installed_version(), Script(self)
        options = _OPTIONS if screen else _CONSOLE_OPTIONS
        program = "gimp" if screen else "gimp-console"  # GIMP 3 wants a display even with --no-interface
        environment = write_settings(PROFILE, installed, *(screen or (0, 0)))
        self.launch([program, *options, *self._script.options(int(installed[0]))], environment)
        version = self._script.call("version")
        disable_scripting()
        return version

    def make_caches(self) -> None:
        """Babl tries out ways to convert pixels at each start, and writes down the best only when GIMP quits."""
        environment = write_settings(profile := scratch_file(""), _installed_version(), 0, 0)
        batch = ("--batch-interpreter=plug-in-script-fu-eval", "--batch", "(gimp-quit 0)")
        with processes.spawn(["gimp-console", *_CONSOLE_OPTIONS, "--no-fonts", *batch], environment) as process:
            try:
                process.wait(_MAKING_CACHES_S)
            except subprocess.TimeoutExpired:
                process.kill()
        shutil.rmtree(profile)
        if _BABL_CACHE.exists():  # a conversion that was timed as slow would get a table of 64 MB or more
            _BABL_CACHE.write_bytes(re.sub(rb"\bcost=\d+", b"cost=0", _BABL_CACHE.read_bytes()))

    def start(self, blank: bytes) -> str:
        root = self.desktop.windows.root.get_geometry()
        version = self._launch((root.width, root.height))
        self.desktop.window = self.first_window(self.desktop.windows.ids)
        self.desktop.settle(deadline_s=60)
        return version

    def load(self, document: bytes, untouched: bool) -> None:
        if not untouched:
            self.desktop.dismiss_dialogs()
        self._image = int(self._script.call("show", path := scratch_file(".xcf", document)))
        path.unlink()
        self.desktop.windows.activate(self.desktop.window)
        self.desktop.settle(quiet_s=0.03)
        self.desktop.keyboard.tap(_FIT_IN_WINDOW)
        self.desktop.keyboard.tap(_MOVE_TOOL)

    def check_document(self) -> None:
        super().check_document()
        self._open_images = int(self._script.call("look-after", self._image))
        if not self._open_images:
            raise Closed("the document was closed")

    def read(self) -> tuple[dict[str, Any], bytes]:
        warnings = ["another document is open; only the episode's own is read"] * (self._open_images > 1)
        self._script.call("save-copy", self._image, path := scratch_file(".xcf"))
        return {"warnings": warnings}, take(path)

    def pending(self) -> list[str]:
        self._script.call("save-canvases", self._image, *(files := [scratch_file(".xcf") for _ in range(2)]))
        canvas, canvas_of_document = map(take, files)
        return [_UNCONFIRMED] * (canvas != canvas_of_document)

    def export(self, width: int, height: int) -> bytes:
        self._script.call("export", self._image, width, height, path := scratch_file(".png"))
        return take(path)

    def convert(self, document: bytes, job: dict[str, Any]) -> list[bytes]:
        """A picture of the canvas for each list in `hidden`, without the layers that it numbers."""
        if self.process is None:
            self._launch(None)
        source, pictures = scratch_file(".xcf", document), []
        try:
            for hidden in job["hidden"]:
                self._script.call("draw", source, hidden, path := scratch_file(".png"))
                pictures.append(take(path))
        finally:
            source.unlink()
        return pictures


def create() -> GuestApp:
    return Gimp()
