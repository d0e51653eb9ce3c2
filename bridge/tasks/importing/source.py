"""What the importer needs from a place that holds designs."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Protocol

from bridge.errors import InvalidInput
from bridge.tasks.importing.fonts import CRELLO_FONTS, FONT_SUFFIXES, Typefaces
from bridge.tasks.task import Task

SPLITS = ("train", "validation", "test")


@dataclass(frozen=True)
class Skip:
    """Why an item makes no task. Skips are counted by `reason`."""

    reason: str
    detail: str = ""


Item = tuple[str, Task | Skip]  # with its name in the source, from which the pack makes its id


@dataclass(frozen=True)
class Part:
    """What is imported in one transaction, and not again after an interruption: a row group, a file or a pair."""

    key: str
    split: str
    size: int  # for the progress bar
    read: Callable[[], Iterator[Item]]


class Source(Protocol):
    name: str  # the pack's, unless the user gives one
    origin: str  # for messages
    label: str  # for the pack, which is shared, and so holds no path of this machine
    passed_over: list[str]  # files that are neither designs nor fonts
    fingerprint: object  # JSON that changes when the content does

    def add_fonts(self, typefaces: Typefaces) -> None: ...

    def parts(self, typefaces: Typefaces) -> list[Part]: ...


def split_of(path: PurePath) -> str:
    """From a folder's name, or from a shard's such as `test-00000-of-00003.parquet`."""
    shard = re.split("[-_.]", path.name)[:1] if path.suffix == ".parquet" else []
    return next((name for name in (*shard, *path.parts[:-1]) if name in SPLITS), SPLITS[0])


def files_below(folder: Path) -> list[Path]:
    """In a fixed order, without hidden files and the lock files of office programs."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.is_file() and not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
    )


def font_files(paths: Iterable[Path]) -> list[Path]:
    """Each path is a font, a folder of them, or Crello's file of fonts."""
    found = []
    for path in paths:
        below = files_below(path.resolve())
        fonts = [file for file in below if file.suffix.lower() in FONT_SUFFIXES or file.name == CRELLO_FONTS]
        if not (fonts or path.is_file()):
            raise InvalidInput(f"{path} is neither a font nor a folder of fonts")
        found += fonts or [path.resolve()]
    return found


def unused_below(folder: Path, used: Iterable[Path]) -> list[str]:
    """The names of all other files. A hidden folder is named as one."""
    names = set()
    for path in set(folder.rglob("*")) - set(used):
        parts = path.relative_to(folder).parts
        hidden = [index for index, part in enumerate(parts[:-1]) if part.startswith(".")]
        if hidden or not path.is_dir() or path.is_symlink():
            names.add("/".join([*parts[: hidden[0] + 1], ""] if hidden else parts))
    return sorted(map(storable, names))


def slug(text: str) -> str:
    return re.sub(r"[^\w.-]+", "-", text).strip("-.")[-120:] or "design"


def storable(text: str) -> str:
    """A file's name may hold bytes that are not Unicode, which SQLite and JSON refuse. They are written as escapes."""
    return text.encode(errors="backslashreplace").decode()


def stamps(files: Iterable[Path]) -> list[tuple[str, int, int]]:
    return [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
