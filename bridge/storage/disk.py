"""The folder of recordings: its writes, its failures and its budget."""

from __future__ import annotations

import logging
import os
import shutil
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from bridge.errors import BridgeError
from bridge.storage.batches import Batches
from bridge.storage.recording import folders

log = logging.getLogger(__name__)


def _write_file(path: str, content: bytes, append: bool) -> None:
    """In the fewest system calls, since after each this thread takes Python's lock from the steps again."""
    file, left = (
        os.open(path, os.O_WRONLY | os.O_CREAT | (os.O_APPEND if append else os.O_TRUNC), 0o666),
        memoryview(content),
    )
    try:
        while left:
            left = left[os.write(file, left) :]
    finally:
        os.close(file)


class RecordingsDisk:
    """Writes on its own thread, so that no step waits for the disk. A recording is kept whole or not at all.

    Only where there is a budget is any removed: the oldest that is not held, once all together pass it.
    """

    def __init__(self, root: Path, budget_bytes: int | None = None) -> None:
        self.root, self._budget = root, budget_bytes
        self._thread = Batches("recorder")
        self._sizes: dict[Path, int] = {}
        self._total = 0
        self._held = Counter[Path]()
        self._failures: dict[Path, str] = {}
        if budget_bytes is not None:
            self._thread.submit(self._measure)

    def _measure(self) -> None:
        for folder in folders(self.root):
            with suppress(OSError):
                self._sizes[folder] = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
        self._total = sum(self._sizes.values())

    def hold(self, folder: Path) -> None:
        self._thread.submit(lambda: self._held.update([folder]))

    def let_go(self, folder: Path) -> None:
        def let_go() -> None:
            self._held -= Counter([folder])

        with suppress(RuntimeError):  # it was closed meanwhile
            self._thread.submit(let_go)

    def put(self, folder: Path, name: str, content: bytes, append: bool = False) -> None:
        self.work(folder, lambda: self.write(folder, name, content, append))

    def work(self, folder: Path, work: Callable[[], None]) -> None:
        """Runs it on the thread, where it may call `write` and `share`. If it fails, the recording is dropped."""

        def guarded() -> None:
            if folder in self._failures:
                return
            try:
                work()
            except (OSError, BridgeError) as error:
                log.warning("the recording %s was dropped: %s", folder.name, error)
                self._failures[folder] = getattr(error, "strerror", None) or str(error)
                self._remove(folder)

        self._thread.submit(guarded)

    def write(self, folder: Path, name: str, content: bytes, append: bool = False) -> None:
        parent, own_name = os.path.split(path := f"{folder}/{name}")
        written = path if append else f"{parent}/.{own_name}"
        try:
            _write_file(written, content, append)
        except FileNotFoundError:
            os.makedirs(parent, exist_ok=True)
            _write_file(written, content, append)
        if not append:
            os.replace(written, path)
        self._count(folder, len(content))

    def share(self, folder: Path, name: str, source: Path) -> None:
        """Of another recording, by a hard link where the file system has them."""
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        try:
            path.hardlink_to(source)
        except OSError:
            shutil.copyfile(source, path)
        self._count(folder, path.stat().st_size)

    def count(self, folder: Path, size: int) -> None:
        """For a recording that was put here by other means."""
        self._thread.submit(lambda: self._count(folder, size))

    def _count(self, folder: Path, size: int) -> None:
        if self._budget is not None:
            self._sizes[folder] = self._sizes.get(folder, 0) + size
            self._total += size
            while self._total > self._budget and (
                oldest := next((one for one in self._sizes if one not in self._held), None)
            ):
                self._remove(oldest)

    def _remove(self, folder: Path) -> None:
        self._total -= self._sizes.pop(folder, 0)
        shutil.rmtree(folder, ignore_errors=True)

    async def failure(self, folder: Path) -> str | None:
        """Once all so far is written: why this recording was dropped, if it was."""
        return await self._thread.run(lambda: self._failures.get(folder))

    async def finish(self, folder: Path) -> str | None:
        """Lets go of a recording that is whole, and gives its `failure`."""
        self.let_go(folder)
        return await self.failure(folder)

    async def flush(self) -> None:
        await self._thread.run(lambda: None)

    async def close(self) -> None:
        await self._thread.close()
