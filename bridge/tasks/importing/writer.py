"""Builds a pack beside its final place. What was committed survives a kill."""

from __future__ import annotations

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from bridge.design import Design, assets
from bridge.tasks.importing.source import storable
from bridge.tasks.packs import FORMAT_VERSION
from bridge.tasks.task import Task, summary

_SCHEMA = f"""
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE about (json TEXT);
CREATE TABLE tasks (
    id TEXT PRIMARY KEY, split TEXT, position INTEGER, width REAL, height REAL, elements INTEGER,
    kind TEXT, difficulty TEXT, tags TEXT, UNIQUE (split, position)
);
CREATE TABLE designs (id TEXT PRIMARY KEY, json TEXT);
CREATE TABLE edits (id TEXT PRIMARY KEY, json TEXT);
CREATE TABLE pictures (digest TEXT PRIMARY KEY, data BLOB);
CREATE TABLE fonts (file TEXT PRIMARY KEY, data BLOB);
CREATE TABLE notes (kind TEXT, subject TEXT, item TEXT, detail TEXT);
CREATE TABLE progress (job TEXT, part TEXT);
"""
_TABLES = ("about", "tasks", "designs", "edits", "pictures", "fonts", "notes", "progress")
_LISTED_SKIPS = 100


class PackWriter:
    """`job` identifies the source and the options. Work of another job, or in another format, is thrown away."""

    def __init__(self, path: Path, job: str) -> None:
        self._job, self._database = job, sqlite3.connect(path, timeout=0)
        self._run = self._database.execute
        try:
            self._database.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT;")
            is_ours = self._run("PRAGMA user_version").fetchone()[0] == FORMAT_VERSION
            if not is_ours or self._run("SELECT 1 FROM progress WHERE job != ?", (job,)).fetchone():
                dropped = "".join(f"DROP TABLE IF EXISTS {table};" for table in _TABLES)
                self._database.executescript(f"BEGIN; {dropped} {_SCHEMA} COMMIT;")
            self.done = {part for (part,) in self._run("SELECT part FROM progress")}
        except sqlite3.Error:
            self.close()
            raise

    def count(self, split: str) -> int:
        return int(
            self._run("SELECT coalesce(max(position) + 1, 0) FROM tasks WHERE split = ?", (split,)).fetchone()[0]
        )

    def add(self, name: str, split: str, task: Task) -> None:
        task_id, twins = name, 1
        while self._run("SELECT 1 FROM tasks WHERE id = ?", (task_id,)).fetchone():
            task_id = f"{name}-{(twins := twins + 1)}"
        told = summary(task)
        columns = (told[column] for column in ("width", "height", "elements", "kind", "difficulty"))
        row = task_id, split, self.count(split), *columns, json.dumps(told["tags"])
        self._run("INSERT INTO tasks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
        document = self._storing_pictures(task.design).model_dump_json(exclude_none=True)
        self._run("INSERT INTO designs VALUES (?, ?)", (task_id, document))
        if task.edit:
            edit = task.edit.but(start=self._storing_pictures(task.edit.start))
            self._run("INSERT INTO edits VALUES (?, ?)", (task_id, edit.model_dump_json(exclude_none=True)))

    def _storing_pictures(self, design: Design) -> Design:
        """The design with its pictures' digests in their place."""
        digests = {}
        for asset, uri in sorted(design.assets.items()):
            data = assets.from_uri(uri)
            digests[asset] = hashlib.sha256(data).hexdigest()
            self._run("INSERT OR IGNORE INTO pictures VALUES (?, ?)", (digests[asset], data))
        return design.but(assets=digests)

    def note(self, kind: str, subjects: Iterable[str], item: str, detail: str = "") -> None:
        for subject in sorted(set(subjects)):
            row = [storable(text) for text in (kind, subject, item, detail)]
            self._run("INSERT INTO notes VALUES (?, ?, ?, ?)", row)

    def commit(self, part: str) -> None:
        self._run("INSERT INTO progress VALUES (?, ?)", (self._job, part))
        self._database.commit()

    def _counted(self, kind: str) -> dict[str, int]:
        return dict(
            self._run("SELECT subject, count(*) FROM notes WHERE kind = ? GROUP BY 1 ORDER BY 2 DESC, 1", (kind,))
        )

    def finish(self, fonts: Mapping[Path, list[str]], every_skip: bool = False, **more: Any) -> dict[str, Any]:
        """Takes in the font files whose families are used, and returns what the pack says of itself."""
        used = self._counted("font").keys()
        fonts = {file: families for file, families in sorted(fonts.items()) if used & set(families)}
        content = hashlib.sha256(" ".join(file.name for file in fonts).encode())
        for file in fonts:
            self._run("INSERT OR IGNORE INTO fonts VALUES (?, ?)", (file.name, file.read_bytes()))
        for row in self._run(
            "SELECT id, split, designs.json, edits.json FROM tasks JOIN designs USING (id) LEFT JOIN edits USING (id) "
            "ORDER BY split, position"
        ):
            content.update(json.dumps(row).encode())
        most = -1 if every_skip else _LISTED_SKIPS
        skips = self._run("SELECT item, subject, detail FROM notes WHERE kind = 'skip' LIMIT ?", (most,))
        about = {
            "version": content.hexdigest()[:12],
            **more,
            "job": self._job,
            "splits": dict(self._run("SELECT split, count(*) FROM tasks GROUP BY 1 ORDER BY 1")),
            "kinds": dict(self._run("SELECT kind, count(*) FROM tasks GROUP BY 1 ORDER BY 1")),
            "tags": sorted(
                {tag for (tags,) in self._run("SELECT DISTINCT tags FROM tasks") for tag in json.loads(tags)}
            ),
            "fonts": sorted({family for families in fonts.values() for family in families}),
            "missing_fonts": self._counted("missing font"),
            "warnings": self._counted("warning"),
            "skipped": self._counted("skip"),
            "first_skipped": [dict(zip(("item", "reason", "detail"), row, strict=True)) for row in skips],
        }
        self._run("DELETE FROM about")
        self._run("INSERT INTO about VALUES (?)", (json.dumps(about),))
        self._database.commit()
        return about

    def close(self) -> None:
        self._database.close()
