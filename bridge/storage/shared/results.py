"""Episodes' results, a file each."""

from __future__ import annotations

import hashlib
import json
import time

from bridge.episodes.result import ScoredResult
from bridge.errors import SandboxLost, SetupError
from bridge.protocol.episodes import Info
from bridge.protocol.errors import NODE_LOST
from bridge.protocol.ids import day_named_in
from bridge.storage.shared.store import SharedStore, StorageFailed, aside

VERSION = 1
_PICTURES_KNOWN = 10_000


class SharedResults:
    """Each day has a folder that holds its pictures too, so that it can be removed whole."""

    def __init__(self, store: SharedStore) -> None:
        self._store = store
        self._pictures: set[str] = set()  # that this process has written

    async def save(self, info: Info, result: ScoredResult | None = None) -> None:
        folder, described = f"results/{day_named_in(info.id)}", info.model_dump_json()

        def work() -> None:
            stored = "null"
            if result:
                digests = {name: self._put_picture(folder, uri) for name, uri in result.design.assets.items()}
                stored = result.model_copy(update={"design": result.design.but(assets=digests)}).model_dump_json()
            document = f'{{"version": {VERSION}, "info": {described}, "result": {stored}}}'
            self._store.write(f"{folder}/{info.id}.json", document.encode())

        await aside(work)

    def _put_picture(self, folder: str, uri: str) -> str:
        digest = hashlib.sha256(content := uri.encode()).hexdigest()
        if (name := f"{folder}/pictures/{digest}") not in self._pictures:
            self._store.write(name, content)
            if len(self._pictures) > _PICTURES_KNOWN:
                self._pictures.clear()
            self._pictures.add(name)
        return digest

    async def load(self, episode_id: str) -> tuple[Info, ScoredResult | None] | None:
        return await aside(self._load, episode_id)

    def _load(self, episode_id: str) -> tuple[Info, ScoredResult | None] | None:
        folder = f"results/{(day := day_named_in(episode_id))}"
        if not (day and (content := self._store.read(f"{folder}/{episode_id}.json"))):
            return None
        if (document := json.loads(content))["version"] > VERSION:
            raise SetupError(f"the result has version {document['version']}, and this release reads {VERSION}; upgrade")
        info = Info.model_validate(document["info"])
        if self._is_marked(episode_id):
            info.state, info.error = "lost", {"code": SandboxLost.code, "message": NODE_LOST}
            return info, None
        if not document["result"]:
            return info, None
        result = ScoredResult.model_validate_json(json.dumps(document["result"]))
        uris = {name: self._store.read(f"{folder}/pictures/{digest}") for name, digest in result.design.assets.items()}
        if None in uris.values():
            raise StorageFailed(f"the shared storage lacks a picture of the result of {episode_id}")
        result.design = result.design.but(assets={name: uri.decode() for name, uri in uris.items() if uri})
        return info, result

    def _is_marked(self, episode_id: str) -> bool:
        return self._store.read(_mark_of(episode_id)) is not None

    async def is_marked_lost(self, episode_id: str) -> bool:
        return await aside(self._is_marked, episode_id)

    async def mark_lost(self, episode_id: str) -> None:
        """Unless it has ended. The mark outranks whatever its node may yet write, so it never gets a score."""
        if (stored := await self.load(episode_id)) and stored[0].state == "running":
            await aside(self._store.write, _mark_of(episode_id), b"")

    async def forget_before(self, moment: float) -> None:
        first_kept = time.strftime("%Y%m%d", time.gmtime(moment))
        for day in await aside(self._store.names, "results"):
            if len(day) == len(first_kept) and day.isdigit() and day < first_kept:
                await aside(self._store.remove, f"results/{day}", True)

    async def close(self) -> None:
        pass


def _mark_of(episode_id: str) -> str:
    return f"results/{day_named_in(episode_id)}/{episode_id}.lost"
