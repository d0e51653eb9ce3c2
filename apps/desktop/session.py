"""The requests that a desktop answers, over its one life."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from itertools import zip_longest
from pathlib import Path
from typing import Any, TypeVar

from . import caches, deaths, png, processes
from .app import GuestApp
from .desktop import Desktop
from .faults import AppFault, Closed, ConverterCrashed, Crashed, Fault, Lost, NotSetUp, OverLimit, Unreadable
from .housekeeping import check_nothing_is_frozen
from .loading import load_app
from .processes import ASSETS, HOME, RUN
from .settling import Pace
from .watchdog import Watchdog

T = TypeVar("T")
Reply = tuple[dict[str, Any], list[bytes]]

_TIMED = ("act", "read", "pending", "export", "convert")
_DYING_S = 5
_ASSETS_DATE = 1_577_880_000  # file dialogs show it, and every episode of a task should have the same screens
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


class Session:
    app: GuestApp
    desktop: Desktop
    _watchdog: Watchdog
    _reply_bytes: int

    def __init__(self) -> None:
        self._has_desktop = False
        self._had_input = False  # from here on, a failure of the app is the agent's doing
        self._settled = True
        self._failure: Fault | None = None
        self._failing = threading.Lock()

    def handle(self, op: str, params: dict[str, Any], blobs: list[bytes]) -> Reply:
        frame = params.pop("frame", None)
        self._had_input |= params.pop("agents_work", False)  # a document that was made in another desktop
        try:
            reply = self._run(op, params, blobs)
        except Exception as error:
            if not self._failure and (failure := self._failure_behind(op, error)):
                self._fail(failure)
            if not self._failure:
                raise
        if self._failure:
            if op != "frame" or not isinstance(self._failure, AppFault):
                raise self._failure.with_traceback(None)
            reply = {}, []
        if frame:
            serial, picture = self.desktop.screen.frame(**frame)
            return reply[0] | {"serial": serial}, [picture] if picture else []
        return reply

    def _run(self, op: str, params: dict[str, Any], blobs: list[bytes]) -> Reply:
        if self._failure:
            return {}, []
        timed = op == "act" or (op in _TIMED and self._had_input)
        with self._watchdog.timing() if timed else nullcontext():
            try:
                reply: Reply = getattr(self, f"op_{op}")(*blobs, **params)
            except Lost:
                if timed:  # a control channel gives up by the wall clock, when the watchdog may be about to decide
                    with suppress(Exception):
                        self.desktop.wait_out(quiet_s=0.03)
                raise
        if op in _TIMED and self._settled:
            self._watchdog.renew()
        if op in _TIMED and sum(map(len, reply[1])) > self._reply_bytes:
            raise OverLimit(f"{self.app.name} wrote more than {self._reply_bytes >> 20} MiB for one document")
        return reply

    def _failure_behind(self, op: str, error: Exception) -> Fault | None:
        """A request often fails in some other way first when its app dies or has no room."""
        if op == "prepare" or not hasattr(self, "_watchdog"):
            return None
        try:
            self._watchdog.check_space()
            if self._has_desktop:
                self._check_services_once_quiet()
                with suppress(Closed):
                    self._check_app()
        except Fault as fault:
            return fault
        if isinstance(error, Closed) and op in ("start", "load"):
            return Lost(f"{self.app.name} quit while opening its document")
        return error if isinstance(error, AppFault) else None

    def _check_services_once_quiet(self) -> None:
        """Apps quit or crash when the display or the bus goes, and may be quicker about it."""
        deadline = time.monotonic() + _DYING_S
        while time.monotonic() < deadline and any(
            fields[0] in (b"R", b"D") for pid in self.desktop.service_pids for fields in processes.threads(pid)
        ):
            time.sleep(0.02)
        self.desktop.check_services()

    def _check_app(self) -> None:
        self.desktop.check()
        if self.app.process:
            deaths.check_not_crashing(self.app.name, self.app.process.pid)

    def _fail(self, failure: Fault) -> None:
        """The first failure is the answer to every later request."""
        with self._failing:
            if isinstance(failure, AppFault) and not self._had_input:
                failure = Lost(str(failure)) if self._has_desktop else Fault(str(failure))
            self._failure = self._failure or failure
            if self._has_desktop:
                self.desktop.screen.hold()
            processes.end_all_but(self.desktop.service_pids if self._has_desktop else ())

    def _ask(self, call: Callable[[], T]) -> T:
        """Calls on the app. If it fails twice by itself on the agent's document, a retry by the host would too."""
        if not self._had_input:
            return call()
        for _ in range(2):
            try:
                with self._watchdog.asking():
                    return call()
            except (Lost, NotSetUp, Closed, AppFault, OSError, MemoryError):
                raise
            except Exception as error:
                if self._failure:
                    raise
                cause = str(error) if isinstance(error, Fault) else f"{type(error).__name__}: {error}"
                kind = Crashed if isinstance(error, ConverterCrashed) else Unreadable
            check_nothing_is_frozen()
            if self._has_desktop:
                self.desktop.wait_out(quiet_s=0.03)
        raise kind(cause)

    def op_prepare(
        self,
        *files: bytes,
        app: str,
        font_rules: str,
        memory_mib: int,
        busy_s: float,
        reply_bytes: int,
        names: Sequence[str] = (),
    ) -> Reply:
        for folder in (RUN, ASSETS, Path("/tmp/.X11-unix")):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        os.environ.update(_ENVIRONMENT)
        self.app = load_app(app, dict(zip(names, files, strict=True)), font_rules)
        self._watchdog, self._reply_bytes = Watchdog(self.app.name, memory_mib, busy_s, self._fail), reply_bytes
        return {}, []

    def op_start(
        self, blank: bytes, kept: bytes | None = None, *, width: int, height: int, programs: list[str]
    ) -> Reply:
        """A host that keeps caches sends those that it has `kept`, and gets new ones if they are of no use."""
        png.load_isal()
        pace = Pace(self.app.quiet_s, self.app.timers_s, self.app.keys_s, self.app.shows_timers, self.app.tick_s)
        if renew := kept is not None and not caches.unpack(kept, programs):
            self.app.make_caches()
        self.desktop = self.app.desktop = Desktop(width, height, pace, self._watchdog)
        self.desktop.check_app, self._has_desktop = self.app.check, True
        return {"version": self.app.start(blank)}, [caches.pack(self.app.caches, programs)] if renew else []

    def op_put_assets(self, *files: bytes, names: list[str]) -> Reply:
        for name, content in zip(names, files, strict=True):
            (path := ASSETS / Path(name).name).write_bytes(content)
            os.utime(path, (_ASSETS_DATE, _ASSETS_DATE))
        return {}, []

    def op_load(self, document: bytes, untouched: bool) -> Reply:
        self._had_input = False  # the document is now ours
        self.desktop.release_all()
        self.app.load(document, untouched)
        self._settled = self.desktop.settle()
        return {"settled": self._settled}, []

    def op_act(self, actions: list[dict[str, Any]]) -> Reply:
        desktop = self.desktop
        desktop.check()
        self._watchdog.note_input()
        try:
            for action, following in zip_longest(actions, actions[1:]):
                if not self._settled and action["kind"] != "wait":
                    desktop.wait_out_last_action()
                self._had_input |= action["kind"] != "wait"
                desktop.perform(action)
                self._watchdog.note_input()  # a long text or many keys are many inputs
                self._settled = desktop.settle_after(action)
                # It would close itself after 5 s, so the next key's effect would depend on when that key came.
                if not (following and following["kind"] in ("type", "keys")) and desktop.windows.close_search_box():
                    self._settled = desktop.settle()
        except Exception:
            with suppress(Exception):
                desktop.release_all()
            raise
        self._check_app()
        with suppress(Unreadable):  # the step has been taken, and reading will meet this again
            self._ask(self.app.check_document)
        return {"settled": self._settled or not actions, "cursor": desktop.pointer.position()}, []

    def op_release(self) -> Reply:
        self.desktop.release_all()
        return {}, []

    def op_frame(self) -> Reply:
        return self.op_health()

    def op_health(self) -> Reply:
        with suppress(Closed):
            self._check_app()
        return {}, []

    def op_read(self) -> Reply:
        self._watchdog.note_reading()
        # Keys that the app has not yet taken would be missing from the document.
        self.desktop.wait_out(quiet_s=0.03)
        self._settled = True
        self._check_app()
        self._ask(self.app.check_document)
        notes, document = self._ask(self.app.read)
        return notes, [document]

    def op_pending(self) -> Reply:
        return {"warnings": self._ask(self.app.pending)}, []

    def op_export(self, width: int, height: int) -> Reply:
        self._ask(self.app.check_document)
        return {}, [self._ask(lambda: self.app.export(width, height))]

    def op_convert(self, document: bytes, job: dict[str, Any]) -> Reply:
        return {}, self._ask(lambda: self.app.convert(document, job))
