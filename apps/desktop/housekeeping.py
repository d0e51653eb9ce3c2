"""Requests about the sandbox itself, which need no app."""

from __future__ import annotations

import ctypes
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from .faults import Lost

INSTALLED = Path("/opt/bridge")
_PR_SET_DUMPABLE = 4
_STOPPED_FOR_S = 5


class Process(NamedTuple):
    pid: int
    name: str
    state: str
    parent: int


def hide_from_apps() -> None:
    """Keeps the apps, which run as the same user, out of this process's memory, variables and descriptors."""
    ctypes.CDLL(None).prctl(_PR_SET_DUMPABLE, 0)


def all_processes() -> Iterator[Process]:
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError, ValueError), open(f"/proc/{pid}/stat", errors="replace") as stat:
            name, _, rest = stat.read().partition(" (")[2].rpartition(") ")
            state, parent, _ = rest.split(maxsplit=2)
            yield Process(int(pid), name, state, int(parent))


def frozen() -> list[str]:
    """The names of the processes that a signal or a debugger has stopped."""
    return [process.name for process in all_processes() if process.state in ("T", "t")]


def check_nothing_is_frozen() -> None:
    """A stopped process has no exit status, so it would pass for a live one."""
    deadline = time.monotonic() + _STOPPED_FOR_S
    while stopped := frozen():
        if time.monotonic() > deadline:
            raise Lost(f"{stopped[0]} has been frozen for {_STOPPED_FOR_S} s")
        time.sleep(0.1)


def version() -> str:
    """The digest of this program, written when its image was built."""
    return (INSTALLED / "version").read_text()


def install_fonts(files: list[bytes], sent: list[str], names: list[str]) -> list[str]:
    """Fills the font folder from the files `sent` and the image's store. Returns the names that neither has."""
    folder, store = (INSTALLED / "fonts").resolve(), INSTALLED / "font-store"
    folder.mkdir(exist_ok=True)
    given, missing = dict(zip(sent, files, strict=True)), []
    for index, name in enumerate(names):
        target = folder / f"{index}{Path(name).suffix}"
        if name in given:
            target.write_bytes(given[name])
        elif not (store / name).is_file():
            missing.append(name)
        elif not target.is_symlink():
            target.symlink_to(store / name)
    return missing
