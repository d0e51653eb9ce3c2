"""The Ray actor that keeps a node on its machine. Ray starts it again elsewhere if that machine dies."""

from __future__ import annotations

import asyncio
import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

import ray

from bridge.cluster import children, members
from bridge.cluster.keeper import NodeKeeper
from bridge.cluster.link import ConnectionBroke, NodeLost, http_session
from bridge.cluster.members import Member
from bridge.protocol import discovery
from bridge.protocol.base import ReplyModel
from bridge.settings import Settings


class Report(ReplyModel):
    machine: str
    holds_resource: bool
    is_second: bool = False
    """Its machine already has a node."""
    member: Member | None = None
    warm: bool = False
    waiting: int = 0
    error: str | None = None


class NodeActor:
    """`spare` is as in `Member`. Any node leaves once it is idle and no launcher has asked after it for as long."""

    def __init__(self, variables: dict[str, str], service: str, spare: int, holds_resource: bool) -> None:
        machine = ray.get_runtime_context().get_node_id()
        self._report, self._spare = Report(machine=machine, holds_resource=holds_resource), spare
        base = Path(os.environ.get("BRIDGE_HOME") or discovery.default_home()).expanduser()
        self._home = members.node_homes(base) / f"{service}-{machine[:12]}"
        self._env = children.environment(variables)
        os.environ.update(variables)
        self._settings = Settings.load(home=self._home)
        self._lock = (self._settings.make_home() / "actor.lock").open("a")
        self._keeper: NodeKeeper | None = None
        self._asked = time.monotonic()

    async def report(self) -> Report:
        """The first call starts the node."""
        self._asked = time.monotonic()
        if not self._keeper:
            if not discovery.try_lock(self._lock, exclusive=True):
                return self._report.model_copy(update={"is_second": True})
            host = ray.util.get_node_ip_address()  # type: ignore[no-untyped-call]
            self._keeper = NodeKeeper(self._home, self._env, host, http_session(self._settings))
            self._leaving = asyncio.create_task(self._leave_when_idle(self._keeper))
        keeper = self._keeper
        load = keeper.link and keeper.link.load
        return self._report.model_copy(
            update={
                "member": keeper.member and keeper.member.model_copy(update={"pid": None, "spare": self._spare}),
                "warm": keeper.warm,
                "waiting": sum(app.waiting for app in load.apps) if load else 0,
                "error": keeper.error,
            }
        )

    async def _leave_when_idle(self, keeper: NodeKeeper) -> None:
        """The node itself decides, so that no episode can begin between the look and the drain."""
        while True:
            await asyncio.sleep(1)
            forgotten = time.monotonic() - self._asked > self._settings.node_idle_s
            with suppress(NodeLost, ConnectionBroke):
                if (self._spare or forgotten) and keeper.link and await keeper.link.ask("leave") == b"true":
                    await self.stop()
                    ray.kill(ray.get_runtime_context().current_actor, no_restart=True)

    async def stop(self) -> None:
        if self._keeper:
            await self._keeper.stop()
            shutil.rmtree(self._home, ignore_errors=True)
