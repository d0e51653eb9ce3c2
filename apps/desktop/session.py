"""The requests that a desktop answers, over its one life."""

from __future__ import annotations

import importlib
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from .app import App
from .desktop import Desktop, Pace
from .faults import Closed, Fault, Lost
from .processes import ASSETS, HOME, RUN

Reply = tuple[dict[str, Any], list[bytes]]

_PACKAGE = Path(__file__).parent
_ENVIRONMENT = {
    "LANG": "C.UTF-8",
    "NO_AT_BRIDGE": "1",
    "GIO_USE_VFS": "local",
    "GSETTINGS_BACKEND": "keyfile",
    "GTK_OVERLAY_SCROLLING": "0",
    "GTK_IM_MODULE": "gtk-im-context-simple",
    "XDG_RUNTIME_DIR": str(RUN),
    "FONTCONFIG_FILE": f"{HOME}/.config/fontconfig/fonts.conf",
}


def _copy_profile(folder: Path, values: dict[str, str]) -> None:
    for source in folder.rglob("*"):
        if source.is_file():
            text = source.read_text()
            for name, value in values.items():
                text = text.replace(name, value)
            target = HOME / source.relative_to(folder)
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_text(text)


class Session:
    app: App
    desktop: Desktop

    def handle(self, op: str, params: dict[str, Any], blobs: list[bytes]) -> Reply:
        frame = params.pop("frame", None)
        try:
            reply: Reply = getattr(self, f"op_{op}")(*blobs, **params)
        except Closed:
            self.desktop.check_services()  # apps also quit in good order when the display or the bus goes
            if op in ("start", "load"):
                raise Lost(f"{self.app.name} quit while opening its document") from None
            raise
        if frame:
            serial, picture = self.desktop.screen.frame(**frame)
            return reply[0] | {"serial": serial}, [picture] if picture else []
        return reply

    def op_prepare(self, app: str, font_rules: str) -> Reply:
        for folder in (RUN, ASSETS, Path("/tmp/.X11-unix")):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        os.environ.update(_ENVIRONMENT)
        values = {"@ASSETS@": str(ASSETS), "@RUN@": str(RUN), "@FONT_RULES@": font_rules}
        _copy_profile(_PACKAGE / "profile", values)
        _copy_profile(_PACKAGE / app / "profile", values)
        self.app = importlib.import_module(f".{app}", __package__).create()
        return {}, []

    def op_start(self, blank: bytes, width: int, height: int) -> Reply:
        self.desktop = self.app.desktop = Desktop(width, height, Pace(self.app.quiet_s, self.app.timers_s))
        self.desktop.check_app = self.app.check
        return {"version": self.app.start(blank)}, []

    def op_put_assets(self, *files: bytes, names: list[str]) -> Reply:
        for name, content in zip(names, files, strict=True):
            (ASSETS / Path(name).name).write_bytes(content)
        return {}, []

    def op_load(self, document: bytes, untouched: bool) -> Reply:
        self.desktop.release_all()
        self.app.load(document, untouched)
        return {"settled": self.desktop.settle()}, []

    def op_act(self, actions: list[dict[str, Any]]) -> Reply:
        desktop, settled = self.desktop, True
        desktop.check()
        try:
            for action in actions:
                desktop.perform(action)
                settled = desktop.settle_after(action)
        except Exception:
            with suppress(Exception):
                desktop.release_all()
            raise
        self.app.check_document()
        return {"settled": settled, "cursor": desktop.pointer.position()}, []

    def op_release(self) -> Reply:
        self.desktop.release_all()
        return {}, []

    def op_frame(self) -> Reply:
        return self.op_health()

    def op_health(self) -> Reply:
        with suppress(Closed):
            self.desktop.check()
        return {}, []

    def op_read(self) -> Reply:
        # Keys that the app has not yet taken would be missing from the document.
        if not self.desktop.settle(quiet_s=0.03, deadline_s=50) and not self.desktop.windows.answered():
            raise Fault(f"{self.app.name} is too busy to be read")
        self.app.check_document()
        notes, document = self.app.read()
        return notes, [document]

    def op_pending(self) -> Reply:
        return {"warnings": self.app.pending()}, []

    def op_export(self, width: int, height: int) -> Reply:
        self.app.check_document()
        return {}, [self.app.export(width, height)]

    def op_convert(self, document: bytes, job: dict[str, Any]) -> Reply:
        return {}, self.app.convert(document, job)
