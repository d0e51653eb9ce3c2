"""What a desktop needs from an app: a profile, a command, and a control channel for its document.

An app of another package imports this as `desktop.app`. docs/guides/add-an-app.md has an example.
"""

from __future__ import annotations

import itertools
import select
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from . import deaths, processes
from .desktop import Desktop
from .faults import Closed, Fault
from .processes import ASSETS, HOME

__all__ = ["ASSETS", "HOME", "Closed", "Fault", "GuestApp", "scratch_file", "take"]

T = TypeVar("T")
_LONGEST_NAP_S = 0.1
_scratch_numbers = itertools.count()


def scratch_file(suffix: str, content: bytes | None = None) -> Path:
    """A name never used before, so that a failed export cannot be mistaken for an old one."""
    path = processes.RUN / f"{next(_scratch_numbers)}{suffix}"
    if content is not None:
        path.write_bytes(content)
    return path


def take(path: Path) -> bytes:
    """Reads and removes a file that the app was asked to write."""
    if path.is_symlink() or not path.is_file():
        raise Fault(f"the app wrote no {path.suffix} file; last output: {processes.last_output()}")
    content = path.read_bytes()
    path.unlink()
    return content


class GuestApp(ABC):
    """An app's package has a function `create`, which returns one. Its folder `profile` is copied into `HOME` first.

    A method raises `Fault` when the app refuses it, and `Closed` when the agent has closed the document. Crashes, hangs
    and limits are found by the desktop, which watches `process`.
    """

    name: ClassVar[str]
    quiet_s: ClassVar[float]
    """How long the app must be idle to count as settled: just over its longest timer before a repaint."""
    timers_s: ClassVar[float] = 0
    """If set, timers up to this long are watched instead, where the system shows them. Not for an app that ticks."""
    keys_s: ClassVar[float] = 0
    """How long the app may hold a key back while it already answers pings."""
    shows_timers: ClassVar[bool] = False
    """Whether each of its timers is the timeout of a system call, as in GTK. The quiet time can then be foreseen."""
    tick_s: ClassVar[float] = 0
    """The interval of a GLib timer that repeats for ever and draws nothing. It would hide the later ones."""
    caches: ClassVar[Sequence[Path]] = ()
    """Files and folders that make a start quicker. Later desktops get them as they were when one's `start` ended."""

    desktop: Desktop
    process: subprocess.Popen[bytes] | None = None

    def launch(self, command: Sequence[str], env: Mapping[str, str] | None = None) -> None:
        """Starts the app, which must stay in the foreground. Its working folder is `ASSETS`."""
        self.process = processes.spawn(command, env)

    def adopt_window(self) -> None:
        """Takes the app's first window for the document's, makes it fill the screen, and waits until it is drawn."""
        self.desktop.window = self.first_window(self.desktop.windows.ids)
        self.desktop.windows.maximize(self.desktop.window)
        self.desktop.settle(deadline_s=60)

    def first_window(self, listed: Callable[[], list[int]]) -> int:
        """Waits for one, and meanwhile looks mostly when the display has news."""

        def look() -> list[int]:
            if not (found := listed()):
                select.select([self.desktop.windows.display], [], [], _LONGEST_NAP_S)
            return found

        return self.wait_for(look, f"{self.name}'s window")[0]

    def check(self) -> None:
        """Raises `Closed` if the app quit in good order, `Crashed` if it died by itself, and otherwise `Lost`."""
        status = self.process.poll() if self.process else None
        if status == 0:
            raise Closed(f"{self.name} was closed")
        if status is not None:
            raise deaths.explain(self.name, status)

    def wait_for(self, condition: Callable[[], T | None], what: str, timeout_s: float = 90) -> T:
        """Polls until `condition` gives something, or the app has died."""
        return processes.wait_for(condition, what, self.desktop.check, timeout_s)

    def fault_once_dead(self, otherwise: Fault) -> Fault:
        """A control channel breaks a moment before its app's exit status is known."""
        try:
            if self.process:
                self.process.wait(5)
            self.desktop.check()
        except subprocess.TimeoutExpired:
            pass
        except Fault as fault:
            return fault
        return otherwise

    def make_caches(self) -> None:
        """For those that `start` does not make. It is called before it, with no display, if they will be handed on."""
        return

    @abstractmethod
    def start(self, blank: bytes) -> str:
        """Brings the app up, ready for `load`, and returns its version. `blank` is for an app that needs a document."""

    @abstractmethod
    def load(self, document: bytes, untouched: bool) -> None:
        """Shows a native document, fitted to the window, in place of the current one.

        `untouched` is True for an episode's first document. Later, the agent may have left menus or dialogs open.
        """

    @abstractmethod
    def read(self) -> tuple[dict[str, Any], bytes]:
        """The live document in the native format, and anything seen on the way (`warnings`). The UI is not touched."""

    def pending(self) -> list[str]:
        """Warnings about work that is on the screen, but not yet in the document."""
        return []

    @abstractmethod
    def export(self, width: int, height: int) -> bytes:
        """The app's own PNG of the live document. It is an episode's last request, so it may disturb the UI."""

    def convert(self, document: bytes, job: dict[str, Any]) -> list[bytes]:
        """Works on a file without a window, for a reader that needs this app. `start` need not have been called."""
        raise Fault(f"{self.name} converts no files")

    def check_document(self) -> None:
        """Raises `Closed` if the episode's document is gone."""
        self.desktop.check()
        if self.desktop.window not in self.desktop.windows.ids():
            # A dying app's windows go first.
            raise self.fault_once_dead(Closed("the document was closed"))
