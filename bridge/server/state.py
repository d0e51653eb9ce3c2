"""The service's side of `bridge.protocol.discovery`: it claims its home, and says where it listens."""

from __future__ import annotations

import hashlib
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from bridge.errors import SetupError
from bridge.protocol.discovery import LOCK_FILE, RunningService, try_lock
from bridge.settings import Settings

FIXED = ("provider", "max", "sizes", "host", "port", "no_auth", "nodes", "gateways", "ray", "storage")
"""Settings that a running service cannot change."""

_CLAIM_TIMEOUT_S = 1  # a mere look holds the lock for an instant


@contextmanager
def claim(home: Path) -> Iterator[TextIO]:
    """The file stays afterwards, empty: removing it would let two services lock two files of one name."""
    with (home / LOCK_FILE).open("a+") as file:
        deadline = time.monotonic() + _CLAIM_TIMEOUT_S
        while not try_lock(file, exclusive=True):
            if time.monotonic() > deadline:
                raise SetupError(f"a service already runs for {home}; stop it with `bridge down`, or set BRIDGE_HOME")
            time.sleep(0.02)
        file.truncate(0)
        try:
            yield file
        finally:
            file.truncate(0)


def fixed(settings: Settings) -> dict[str, Any]:
    """With a digest for the storage, whose URL may hold a password."""
    storage = settings.storage and hashlib.sha256(settings.storage.encode()).hexdigest()
    return settings.model_dump(mode="json", include=set(FIXED)) | {"storage": storage}


def publish(claimed: TextIO, url: str, settings: Settings) -> None:
    (settings.home / "provider").write_text(settings.provider)
    claimed.write(RunningService(pid=os.getpid(), url=url, settings=fixed(settings)).model_dump_json())
    claimed.flush()


def last_provider(home: Path) -> str | None:
    """Where to look for sandboxes that a dead service left."""
    path = home / "provider"
    return path.read_text().strip() or None if path.is_file() else None
