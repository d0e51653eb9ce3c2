"""A node's tasks. A pack, with its fonts, is fetched from the shared storage when it is first needed."""

from __future__ import annotations

import fcntl
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bridge.errors import NotFound, TaskChanged
from bridge.storage.shared import packs
from bridge.storage.shared.store import SharedStore, StorageFailed
from bridge.tasks import Catalog, Task
from bridge.tasks.packs import Pack, packs_folder


class SharedCatalog(Catalog):
    """Scoring processes get a copy with each job, so they know the same packs as their node."""

    def __init__(self, home: Path, store: SharedStore) -> None:
        super().__init__(home)
        self._store = store
        self._published: dict[str, packs.PublishedPack] = {}

    def refresh(self) -> None:
        self._published = packs.published_packs(self._store)

    def _names(self) -> list[str]:
        return sorted(self._published)

    def _splits_of(self, name: str) -> dict[str, int]:
        return self._published[name].splits

    @contextmanager
    def _open(self, name: str) -> Iterator[Pack]:
        if not (file := packs_folder(self.home) / self._published[name].digest).exists():
            self._fetch(name, file)
        with Pack.open(self.home, name, file) as pack:
            yield pack

    def _fetch(self, name: str, file: Path) -> None:
        file.parent.mkdir(exist_ok=True)
        with (self.home / "packs.lock").open("a") as turn:
            fcntl.flock(turn, fcntl.LOCK_EX)
            if file.exists():
                return
            wanted = {pack.digest for pack in self._published.values()}
            for other in file.parent.iterdir():
                if other.name not in wanted:
                    other.unlink()
            self._store.download({f"{packs.BY_DIGEST}/{file.name}": (unchecked := file.with_suffix(".new"))})
            if packs.digest_of_file(unchecked) != file.name:
                raise StorageFailed(f"the pack {name} in the shared storage does not have its digest; import it again")
            unchecked.replace(file)

    def exactly(self, task_id: str, digest: str, kind: str | None = None) -> Task:
        try:
            return super().exactly(task_id, digest, kind)
        except (NotFound, TaskChanged):
            if not (copy := self._store.read(f"{packs.COPIES}/tasks/{digest}.json")):
                raise
        for names in ([f"fonts/{Path(font).name}" for font in json.loads(copy)["fonts"]], [f"tasks/{digest}.json"]):
            self._store.download({f"{packs.COPIES}/{name}": self.home / "copies" / name for name in names})
        return super().exactly(task_id, digest, kind)
