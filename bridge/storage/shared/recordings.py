"""A node's recordings. Each is written in the node's home, and goes to the shared storage as its episode ends."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from bridge.errors import BridgeError, NotFound
from bridge.limits import MIB
from bridge.storage.index import RecordingIndex
from bridge.storage.recorder import Recorder
from bridge.storage.recording import HEAD_FILE, Recording, folders
from bridge.storage.shared.store import SharedStore, StorageFailed, aside

T = TypeVar("T")

_KEPT_ON_THE_NODE = 256 * MIB  # of ended and fetched ones


class _SharedIndex(RecordingIndex):
    def __init__(self, root: Path, store: SharedStore) -> None:
        super().__init__(root)
        self._store = store

    def _names(self) -> list[str]:
        return self._store.names("recordings")

    def _head(self, name: str) -> bytes:
        return self._store.read(f"recordings/{name}/{HEAD_FILE}") or b""

    def _each(self, work: Callable[[str], T], names: list[str]) -> list[T]:
        return self._store.each(work, names)


class SharedRecorder(Recorder):
    def __init__(self, root: Path, store: SharedStore, budget_bytes: int | None) -> None:
        self._store, self._shared_budget = store, budget_bytes
        self._left = list(folders(root))
        super().__init__(root, _KEPT_ON_THE_NODE)
        self.index = _SharedIndex(root, store)

    def _publish(self, folder: Path) -> None:
        """The head goes last, since a folder without one is no recording yet."""
        files = {f"recordings/{path.relative_to(self.root)}": path for path in folder.rglob("[!.]*") if path.is_file()}
        head = f"recordings/{folder.name}/{HEAD_FILE}"
        self._store.upload({name: path for name, path in files.items() if name != head})
        self._store.upload({head: folder / HEAD_FILE})

    async def finish(self, folder: Path) -> str | None:
        try:
            if not (failure := await self.failure(folder)):
                await aside(self._publish, folder)
            return failure
        except StorageFailed as error:
            return str(error)
        finally:
            self.let_go(folder)

    async def open(self, name: str) -> Recording:
        with suppress(NotFound):
            return await super().open(name)
        if Recording.is_name(name) and HEAD_FILE in (sizes := await aside(self._store.sizes, f"recordings/{name}")):
            files = {file: self.root / name / file for file in sizes if ".." not in file.split("/")}
            for batch in (files.keys() - {HEAD_FILE}, [HEAD_FILE]):
                await aside(self._store.download, {f"recordings/{name}/{file}": files[file] for file in batch})
            self.count(self.root / name, sum(sizes.values()))
        return await super().open(name)

    async def tidy(self) -> None:
        """Publishes what this home's last node was recording when it died, and keeps all within the budget."""
        while self._left:
            with suppress(BridgeError):
                recording = await aside(Recording.open, self._left.pop())
                if recording.head.episode.state == "running":
                    await aside(self._publish, recording.folder)
        if self._shared_budget:
            sizes = Counter[str]()
            for path, size in (await aside(self._store.sizes, "recordings")).items():
                sizes[path.partition("/")[0]] += size
            over = sizes.total() - self._shared_budget
            for name in sorted(sizes):  # an episode's id begins with its time
                if over > 0:
                    await aside(self._store.remove, f"recordings/{name}", True)
                    over -= sizes[name]
