"""What makes a service one of several nodes."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from bridge.errors import SandboxLost
from bridge.protocol.errors import NODE_LOST
from bridge.storage.shared.catalog import SharedCatalog
from bridge.storage.shared.claims import Claims
from bridge.storage.shared.recordings import SharedRecorder
from bridge.storage.shared.results import SharedResults
from bridge.storage.shared.store import SharedStore, StorageFailed


class Membership:
    """`check_awake` ends the process if it stood still for so long that a gateway may have given it up."""

    def __init__(
        self, node_id: str, home: Path, store: SharedStore, budget_bytes: int | None, check_awake: Callable[[], None]
    ) -> None:
        self.id, self.check_awake = node_id, check_awake
        self.catalog, self.results, self.claims = SharedCatalog(home, store), SharedResults(store), Claims(store)
        self.recorder = SharedRecorder(home / "recordings", store, budget_bytes)

    async def confirm(self, episode_id: str) -> None:
        """Before a score is given: a gateway that could not reach this node may have called the episode lost."""
        with suppress(StorageFailed):  # then no gateway could mark it either
            if await self.results.is_marked_lost(episode_id):
                raise SandboxLost(NODE_LOST)
        self.check_awake()
