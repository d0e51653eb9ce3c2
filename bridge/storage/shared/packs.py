"""Puts a home's task packs, and its copies of single tasks, where nodes can fetch them by digest."""

from __future__ import annotations

import fcntl
import hashlib
import json
import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from bridge.storage.shared.store import SharedStore

NAMES, BY_DIGEST, COPIES = "tasks/names", "tasks/packs", "tasks/copies"


class PublishedPack(BaseModel):
    version: Literal[1] = 1
    digest: str
    splits: dict[str, int]


def digest_of_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _stamp(path: Path) -> str:
    with suppress(FileNotFoundError):
        found = path.stat()
        return f"{found.st_ino}-{found.st_size}-{found.st_mtime_ns}"
    return ""


def _splits(pack: Path) -> dict[str, int]:
    """A pack that cannot be read is published all the same, so that a node names the cause."""
    address = f"{pack.as_uri()}?mode=ro&immutable=1"
    with suppress(sqlite3.Error, ValueError, KeyError, TypeError), closing(sqlite3.connect(address, uri=True)) as file:
        return dict(json.loads(file.execute("SELECT json FROM about").fetchone()[0])["splits"])
    return {}


class PackPublisher:
    """Several gateways may have one home. `place` tells its storage from one that the home had before."""

    def __init__(self, home: Path, store: SharedStore, place: str) -> None:
        self._home, self._store = home, store
        self._notes = home / "cluster" / f"published-{place}.json"

    def state(self) -> str:
        """It changes whenever there is something to publish, and is quick to find."""
        watched = [*sorted(self._home.glob("packs/*.pack")), self._home / "copies/tasks"]
        return hashlib.sha256(repr([(path.name, _stamp(path)) for path in watched]).encode()).hexdigest()[:16]

    def publish(self) -> None:
        with self._notes.with_suffix(".lock").open("a") as turn:
            fcntl.flock(turn, fcntl.LOCK_EX)
            earlier = json.loads(self._notes.read_text()) if self._notes.exists() else {}
            published = set(self._store.names(NAMES))
            now = {path.stem: _stamp(path) for path in self._home.glob("packs/*.pack")}
            for name in earlier.keys() - now.keys():
                self._store.remove(f"{NAMES}/{name}.json")
            for name in now:
                if earlier.get(name) != now[name] or f"{name}.json" not in published:
                    self._publish_pack(self._home / "packs" / f"{name}.pack")
            for kind in ("fonts", "tasks"):
                there, folder = set(self._store.names(f"{COPIES}/{kind}")), self._home / "copies" / kind
                if new := [path for path in folder.glob("[!.]*") if path.name not in there]:
                    self._store.upload({f"{COPIES}/{kind}/{path.name}": path for path in new})
            self._notes.with_suffix(".new").write_text(json.dumps(now))
            self._notes.with_suffix(".new").replace(self._notes)

    def _publish_pack(self, path: Path) -> None:
        pack = PublishedPack(digest=digest_of_file(path), splits=_splits(path))
        if pack.digest not in self._store.names(BY_DIGEST):
            self._store.upload({f"{BY_DIGEST}/{pack.digest}": path})
        self._store.write(f"{NAMES}/{path.stem}.json", pack.model_dump_json().encode())
        self._remove_unnamed()

    def _remove_unnamed(self) -> None:
        named = {pack.digest for pack in published_packs(self._store).values()}
        for digest in set(self._store.names(BY_DIGEST)) - named:
            self._store.remove(f"{BY_DIGEST}/{digest}")


def published_packs(store: SharedStore) -> dict[str, PublishedPack]:
    files = sorted(store.names(NAMES))
    contents = store.each(lambda file: store.read(f"{NAMES}/{file}"), files)
    return {
        file.removesuffix(".json"): PublishedPack.model_validate_json(content)
        for file, content in zip(files, contents, strict=True)
        if content
    }
