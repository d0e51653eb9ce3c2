"""Whether a home's service runs. It holds a lock for as long as it lives, so a stale file can never mislead."""

from __future__ import annotations

import fcntl
import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, TextIO

from bridge.errors import SetupError
from bridge.settings import Settings

FIXED = ("provider", "max", "sizes", "host", "port", "no_auth")
"""Settings that a running service cannot change."""

_LOCK = "service.lock"
_CLAIM_TIMEOUT_S = 1  # a mere look holds the lock for an instant


@dataclass(frozen=True)
class Service:
    pid: int
    url: str
    settings: dict[str, Any]  # those in FIXED


def _try_lock(file: TextIO, kind: int) -> bool:
    try:
        fcntl.flock(file, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def find(home: Path) -> Service | None:
    """None also while a service is still choosing its port."""
    try:
        with (home / _LOCK).open() as file:
            return None if _try_lock(file, fcntl.LOCK_SH) else Service(**json.load(file))
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return None


@contextmanager
def claim(home: Path) -> Iterator[TextIO]:
    """The file stays afterwards, empty: removing it would let two services lock two files of one name."""
    with (home / _LOCK).open("a+") as file:
        deadline = time.monotonic() + _CLAIM_TIMEOUT_S
        while not _try_lock(file, fcntl.LOCK_EX):
            if time.monotonic() > deadline:
                raise SetupError(f"a service already runs for {home}; stop it with `bridge down`, or set BRIDGE_HOME")
            time.sleep(0.02)
        file.truncate(0)
        try:
            yield file
        finally:
            file.truncate(0)


def publish(claimed: TextIO, url: str, settings: Settings) -> None:
    (settings.home / "provider").write_text(settings.provider)
    json.dump(asdict(Service(os.getpid(), url, settings.model_dump(mode="json", include=set(FIXED)))), claimed)
    claimed.flush()


def last_provider(home: Path) -> str | None:
    """Where to look for sandboxes that a dead service left."""
    path = home / "provider"
    return path.read_text().strip() or None if path.is_file() else None
