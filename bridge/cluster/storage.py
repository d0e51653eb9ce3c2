"""The shared storage, as a cluster's processes open it."""

from __future__ import annotations

import logging
from pathlib import Path

from bridge.cluster import members
from bridge.cluster.messages import secret_for
from bridge.errors import BridgeError, SetupError
from bridge.settings import Settings
from bridge.storage.shared.store import SharedStore, StorageFailed

log = logging.getLogger(__name__)


def url_of(settings: Settings) -> str:
    given = settings.storage or str(settings.home)
    return given if "://" in given else str(Path(given).expanduser().absolute())


def place_of(settings: Settings) -> str:
    """Tells one storage from another, without its URL."""
    return secret_for(url_of(settings), settings)[:12]


def _sign_of(settings: Settings) -> str:
    return f"services/{secret_for('storage', settings)[:16]}"


def prepare(settings: Settings) -> None:
    """Leaves a file by which each node can tell that it sees the same storage."""
    try:
        SharedStore(url_of(settings)).write(_sign_of(settings), b"1")
    except StorageFailed as error:
        raise SetupError(f"cannot write to BRIDGE_STORAGE: {error}") from None


def open_on_node(settings: Settings) -> SharedStore:
    if not (store := SharedStore(url_of(settings))).read(_sign_of(settings)):
        raise SetupError(
            "a node does not see the gateway's storage; set BRIDGE_STORAGE to a URL that every machine reaches, "
            "such as s3://BUCKET/bridge"
        )
    return store


async def share_earlier_results(settings: Settings) -> None:
    """Those that this home stored as a single service."""
    if not (path := settings.home / "results.sqlite").exists():
        return
    from bridge.storage.results import ResultStore  # loads the renderer
    from bridge.storage.shared.results import SharedResults

    note = members.folder(settings.home) / f"results-shared-{place_of(settings)}"
    earlier, shared = ResultStore(path), SharedResults(SharedStore(url_of(settings)))
    try:
        found = await earlier.saved_since(float(note.read_text() or 0) if note.exists() else 0)
        for episode_id, _ in reversed(found):
            if stored := await earlier.load(episode_id):
                await shared.save(*stored)
        if found:
            note.write_text(str(found[-1][1]))
    except BridgeError as error:
        log.error("earlier results were not copied to the shared storage: %s", error)
    finally:
        await earlier.close()
