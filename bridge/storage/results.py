"""Episodes' results in SQLite, so that they outlive the service."""

from __future__ import annotations

import asyncio
import hashlib
import sqlite3
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Protocol, TypeVar

from bridge.episodes.result import ScoredResult
from bridge.errors import SetupError
from bridge.protocol.episodes import Info

T = TypeVar("T")

VERSION = 1
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS episodes (id TEXT PRIMARY KEY, saved REAL NOT NULL, info TEXT NOT NULL, result TEXT);
CREATE INDEX IF NOT EXISTS episodes_by_age ON episodes (saved);
CREATE TABLE IF NOT EXISTS pictures (digest TEXT PRIMARY KEY, uri TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS picture_uses (digest TEXT PRIMARY KEY, saved REAL NOT NULL);
PRAGMA user_version = {VERSION};
"""


class Results(Protocol):
    async def save(self, info: Info, result: ScoredResult | None = None) -> None: ...

    async def load(self, episode_id: str) -> tuple[Info, ScoredResult | None] | None: ...

    async def forget_before(self, moment: float) -> None: ...

    async def close(self) -> None: ...


class ResultStore:
    """Pictures are kept once each, since thousands of results share a task's assets."""

    def __init__(self, path: Path) -> None:
        self._thread = ThreadPoolExecutor(1, "store")
        try:
            self._db = sqlite3.connect(path, timeout=30, check_same_thread=False)
            if (found := self._db.execute("PRAGMA user_version").fetchone()[0]) > VERSION:
                raise SetupError(f"{path} has version {found}, and this release reads {VERSION}; upgrade bridge")
            self._db.executescript(f"PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; {_SCHEMA}")
        except sqlite3.Error as error:
            raise SetupError(f"cannot open {path}: {error}; move it away to start afresh") from None

    async def _run(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, work)

    async def save(self, info: Info, result: ScoredResult | None = None) -> None:
        described, now = info.model_dump_json(), time.time()

        def work() -> None:
            with self._db:
                stored = None
                if result:
                    digests = {name: self._keep(uri, now) for name, uri in result.design.assets.items()}
                    stored = result.model_copy(update={"design": result.design.but(assets=digests)}).model_dump_json()
                self._db.execute("REPLACE INTO episodes VALUES (?, ?, ?, ?)", (info.id, now, described, stored))

        await self._run(work)

    def _keep(self, uri: str, now: float) -> str:
        digest = hashlib.sha256(uri.encode()).hexdigest()
        self._db.execute("INSERT OR IGNORE INTO pictures VALUES (?, ?)", (digest, uri))
        self._db.execute("REPLACE INTO picture_uses VALUES (?, ?)", (digest, now))
        return digest

    async def load(self, episode_id: str) -> tuple[Info, ScoredResult | None] | None:
        def work() -> tuple[Info, ScoredResult | None] | None:
            row = self._db.execute("SELECT info, result FROM episodes WHERE id = ?", (episode_id,)).fetchone()
            if row is None:
                return None
            result = row[1] and ScoredResult.model_validate_json(row[1])
            if result:
                uris = {
                    name: self._db.execute("SELECT uri FROM pictures WHERE digest = ?", (digest,)).fetchone()[0]
                    for name, digest in result.design.assets.items()
                }
                result.design = result.design.but(assets=uris)
            return Info.model_validate_json(row[0]), result

        return await self._run(work)

    async def saved_since(self, moment: float) -> list[tuple[str, float]]:
        """Episodes' ids, each with when it was saved, oldest first."""
        query = "SELECT id, saved FROM episodes WHERE saved > ? ORDER BY saved"
        return await self._run(lambda: self._db.execute(query, (moment,)).fetchall())

    async def forget_before(self, moment: float) -> None:
        def work() -> None:
            with self._db:
                self._db.execute(
                    "DELETE FROM pictures WHERE digest IN (SELECT digest FROM picture_uses WHERE saved < ?)", (moment,)
                )
                self._db.execute("DELETE FROM picture_uses WHERE saved < ?", (moment,))
                self._db.execute("DELETE FROM episodes WHERE saved < ?", (moment,))

        await self._run(work)

    async def close(self) -> None:
        await self._run(self._db.close)
        self._thread.shutdown()
