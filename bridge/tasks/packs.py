"""Reads a task pack: one SQLite file of designs, edits, pictures and fonts. docs/tasks.md describes the format."""

from __future__ import annotations

import hashlib
import json
import os
import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from bridge.design import Design, assets
from bridge.design.fonts import FontSet, default_fonts
from bridge.errors import SetupError
from bridge.tasks.edit import Edit
from bridge.tasks.labels import MEASURED_TAGS
from bridge.tasks.task import Summary, Task, summary

FORMAT_VERSION = 2
SUFFIX = ".pack"

_font_sets: dict[frozenset[Path], FontSet] = {}
_font_lock = threading.Lock()
_measured: dict[tuple[str, str], Summary] = {}  # of tasks in format 1, by their pack's label and their id


def packs_folder(home: Path) -> Path:
    return home / "packs"


def font_file_name(data: bytes) -> str:
    """Fonts are named by their content, so packs share the files."""
    return hashlib.sha256(data).hexdigest()[:24] + {b"OTTO": ".otf", b"ttcf": ".ttc"}.get(data[:4], ".ttf")


def unpack_font(home: Path, name: str, read: Callable[[], bytes]) -> Path:
    file = home.absolute() / "fonts" / Path(name).name
    with _font_lock:
        if not file.exists():
            file.parent.mkdir(exist_ok=True)
            partial_file = file.with_name(f".{os.getpid()}.partial")
            partial_file.write_bytes(read())
            partial_file.replace(file)
    return file


def font_set(files: Iterable[Path]) -> FontSet:
    """The default fonts and these. The same files always give the same object."""
    key = frozenset(files)
    with _font_lock:
        if key not in _font_sets:
            _font_sets[key] = FontSet([*default_fonts().files, *sorted(key)]) if key else default_fonts()
        return _font_sets[key]


class Pack:
    """An open pack. Its ids and splits are named `PACK:NAME` outside it."""

    def __init__(self, name: str, database: sqlite3.Connection, home: Path) -> None:
        self.name, self._database, self._home = name, database, home
        if (found := database.execute("PRAGMA user_version").fetchone()[0]) > FORMAT_VERSION:
            raise SetupError(f"the pack {name} has format {found}, and this release reads {FORMAT_VERSION}; upgrade")
        self._has_labels = found >= 2  # and edits
        self.about: dict[str, Any] = json.loads(database.execute("SELECT json FROM about").fetchone()[0])
        self.splits: dict[str, int] = self.about["splits"]
        self.label = f"{name}@{self.about['version']}"
        self.tags = frozenset((*MEASURED_TAGS, *self.about.get("tags", ())))

    @classmethod
    @contextmanager
    def open(cls, home: Path, name: str, file: Path | None = None) -> Iterator[Pack]:
        path = (file or packs_folder(home) / f"{name}{SUFFIX}").absolute()
        try:
            with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro&immutable=1", uri=True)) as database:
                yield cls(name, database, home)
        except (sqlite3.DatabaseError, ValidationError, OSError) as error:
            raise SetupError(f"the pack {path} cannot be read ({error!s:.200}); import it again") from None

    def _rows(self, columns: str, split: str, start: int, stop: int) -> sqlite3.Cursor:
        return self._database.execute(
            f"SELECT {columns} FROM tasks WHERE split = ? AND position >= ? AND position < ? ORDER BY position",
            (split, start, stop),
        )

    def ids(self, split: str, start: int, stop: int) -> list[str]:
        return [f"{self.name}:{own_id}" for (own_id,) in self._rows("id", split, start, stop)]

    def summaries(self, split: str, start: int, stop: int) -> list[Summary]:
        if not self._has_labels:
            return [self._measure(own_id) for (own_id,) in self._rows("id", split, start, stop).fetchall()]
        plain = ("width", "height", "elements", "kind", "difficulty")
        return [
            {"id": f"{self.name}:{own_id}", "pack": self.label}
            | dict(zip(plain, values, strict=True))
            | {"tags": json.loads(tags)}
            for own_id, *values, tags in self._rows(", ".join(("id", *plain, "tags")), split, start, stop)
        ]

    def _measure(self, own_id: str) -> Summary:
        if (key := (self.label, own_id)) not in _measured:
            _measured[key] = summary(Task(f"{self.name}:{own_id}", self._design(own_id), self.label))
        return _measured[key]

    def has(self, own_id: str) -> bool:
        return self._database.execute("SELECT 1 FROM tasks WHERE id = ?", (own_id,)).fetchone() is not None

    def task(self, own_id: str) -> Task:
        query = self._database.execute
        names = [name for (name,) in query("SELECT file FROM fonts ORDER BY file")]
        fonts = font_set([unpack_font(self._home, name, partial(self._font, name)) for name in names])
        (split,) = query("SELECT split FROM tasks WHERE id = ?", (own_id,)).fetchone()
        design = self._with_pictures(self._design(own_id))
        task = Task(f"{self.name}:{own_id}", design, self.label, fonts, split=f"{self.name}:{split}")
        if not self._has_labels:
            return task
        kind, tags, stored = query(
            "SELECT kind, tags, json FROM tasks LEFT JOIN edits USING (id) WHERE id = ?", (own_id,)
        ).fetchone()
        edit = Edit.model_validate_json(stored) if stored else None
        edit = edit and edit.but(start=self._with_pictures(edit.start))
        return replace(
            task, kind=kind, edit=edit, tags=tuple(tag for tag in json.loads(tags) if tag not in MEASURED_TAGS)
        )

    def _design(self, own_id: str) -> Design:
        """Its assets are digests."""
        (stored,) = self._database.execute("SELECT json FROM designs WHERE id = ?", (own_id,)).fetchone()
        return Design.model_validate_json(stored)

    def _with_pictures(self, design: Design) -> Design:
        query = partial(self._database.execute, "SELECT data FROM pictures WHERE digest = ?")
        return design.but(
            assets={name: assets.to_uri(query((digest,)).fetchone()[0]) for name, digest in design.assets.items()}
        )

    def _font(self, name: str) -> bytes:
        return bytes(self._database.execute("SELECT data FROM fonts WHERE file = ?", (name,)).fetchone()[0])
