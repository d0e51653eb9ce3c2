"""The contract between the service and a place where desktops run."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from bridge.errors import SetupError
from bridge.sandboxes.channel import Channel


@dataclass(frozen=True)
class Check:
    """One prerequisite. When it is not met, `detail` names the cause and `fix` the remedy."""

    name: str
    ok: bool
    detail: str = ""
    fix: str = ""


def require(checks: Sequence[Check], what: str) -> None:
    if failed := [check for check in checks if not check.ok]:
        causes = "; ".join(f"{check.name}: {check.detail}" for check in failed)
        raise SetupError(f"{what} cannot run here ({causes}). Fix: {'; '.join(dict.fromkeys(c.fix for c in failed))}")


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

    async def close(self) -> None:
        """Frees connections, once the sandboxes have been destroyed."""

    async def remove_all(self) -> int:
        """Removes this home's sandboxes that outlived their service, and counts them."""
