"""The contract between the service and a place where desktops run."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from bridge.sandboxes.channel import Channel


@dataclass(frozen=True)
class Check:
    """One prerequisite. When it is not met, `detail` names the cause and `fix` the remedy."""

    name: str
    ok: bool
    detail: str = ""
    fix: str = ""


class Sandbox(Protocol):
    """A running copy of `apps/desktop`, reachable only through its channel."""

    channel: Channel

    async def destroy(self) -> None:
        """Ends everything in the sandbox and leaves nothing behind. It never fails, and may be called twice."""


class Provider(Protocol):
    name: str

    async def check(self, programs: Sequence[str]) -> list[Check]:
        """Whether sandboxes can start here and would have these programs."""

    async def start(self, fonts: Sequence[Path]) -> Sandbox:
        """A new sandbox that has these font files and no others. It ends by itself if this process dies.

        Raises `SetupError` when trying again cannot help, and `SandboxLost` when it can.
        """
