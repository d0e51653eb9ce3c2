"""Which node has an idempotency key, and which episode has a name that an OpenEnv client chose."""

from __future__ import annotations

import hashlib
import time

from bridge.storage.shared.store import SharedStore, aside

_KEPT_S = 86_400


def _file(name: str) -> str:
    return f"claims/{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:40]}"


class Claims:
    def __init__(self, store: SharedStore) -> None:
        self._store = store

    async def holder(self, name: str) -> str | None:
        return (await aside(self._store.read, _file(name)) or b"").decode() or None

    async def take(self, name: str, holder: str) -> str | None:
        """Gives whoever holds it now. Of several that ask at once, one wins, where the storage can create a file
        only if it is new. Elsewhere, looking first still finds an earlier claim."""

        def work() -> bytes | None:
            if not (earlier := self._store.read(file := _file(name))) and self._store.write(file, own, True):
                return own
            return earlier or self._store.read(file)

        own = holder.encode()
        return (await aside(work) or b"").decode() or None

    async def replace(self, name: str, holder: str) -> None:
        await aside(self._store.write, _file(name), holder.encode())

    async def release(self, name: str, holder: str) -> None:
        if await self.holder(name) == holder:
            await aside(self._store.remove, _file(name))

    async def remove_old(self) -> None:
        """Those that dead nodes left."""
        for file in await aside(self._store.names, "claims"):
            if (modified := await aside(self._store.modified, f"claims/{file}")) and modified < time.time() - _KEPT_S:
                await aside(self._store.remove, f"claims/{file}")
