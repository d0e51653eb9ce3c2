"""The files in `BRIDGE_HOME/cluster`, by which the processes of one home tell each other what they know."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from bridge.protocol.base import ReplyModel

M = TypeVar("M", bound=ReplyModel)


class Member(ReplyModel):
    id: str
    url: str
    pid: int | None = None
    spare: int = 0
    """Above 0 for a node that leaves when it is idle. The higher, the later it is given work."""


class Members(ReplyModel):
    nodes: list[Member] = []
    ready: bool = False
    warm: int = 0
    error: str | None = None
    """Why a node does not start."""
    round: int | None = None
    """Counts the looks at Ray's list. Without Ray there is no other list that this one could lag behind."""


class GatewayNote(ReplyModel):
    """Written several times a second."""

    pid: int
    beat: int
    warm: int
    """How many nodes it knows to be so."""
    waiting: dict[str, int]


def folder(home: Path) -> Path:
    return home / "cluster"


def members_file(home: Path) -> Path:
    return folder(home) / "members.json"


def gateway_file(home: Path, number: int) -> Path:
    return folder(home) / f"gateway-{number}.json"


def node_homes(home: Path) -> Path:
    return home / "nodes"


def write(path: Path, note: ReplyModel) -> bool:
    """False if the disk is full, which must not end the episodes that run."""
    with suppress(OSError):
        (partial := path.with_name(f".{os.getpid()}")).write_text(note.model_dump_json())
        partial.replace(path)
        return True
    return False


def read(path: Path, model: type[M]) -> M | None:
    try:
        return model.model_validate_json(path.read_bytes())
    except FileNotFoundError:
        return None


def gateway_notes(home: Path) -> list[GatewayNote]:
    return [note for path in sorted(folder(home).glob("gateway-*.json")) if (note := read(path, GatewayNote))]
