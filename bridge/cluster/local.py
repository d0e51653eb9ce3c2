"""Nodes on this machine, each with a home of its own."""

from __future__ import annotations

import asyncio
from pathlib import Path

from bridge.cluster import children, members, storage
from bridge.cluster.keeper import NodeKeeper
from bridge.cluster.link import http_session
from bridge.cluster.members import Members
from bridge.cluster.messages import settings_digest
from bridge.settings import Settings


def node_settings(settings: Settings) -> Settings:
    """With all that a node would otherwise look for in its own home."""
    given = {"token": settings.operator_token(), "signing_key": settings.key_for_signing()}
    return settings.model_copy(update=given | {"storage": storage.url_of(settings)})


class LocalNodes:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._http, self._written = settings, http_session(settings), Members()
        own = node_settings(settings)
        env = children.environment(own.environment())

        def keeper(home: Path) -> NodeKeeper:
            return NodeKeeper(home, env, "127.0.0.1", self._http, self._write, adopts=settings_digest(own))

        homes = members.node_homes(settings.home)
        self._keepers = [keeper(homes / str(number)) for number in range(settings.nodes or 1)]

    def _write(self) -> None:
        now = Members(
            nodes=[member for keeper in self._keepers if (member := keeper.member)],
            ready=all(keeper.warm for keeper in self._keepers),
            warm=sum(keeper.warm for keeper in self._keepers),
            error=next(filter(None, (keeper.error for keeper in self._keepers)), None),
        )
        if now != self._written and members.write(members.members_file(self._settings.home), now):
            self._written = now

    async def stop(self, drain: bool) -> None:
        await asyncio.gather(*(keeper.stop(self._settings.drain_timeout_s * drain) for keeper in self._keepers))
        await self._http.close()
