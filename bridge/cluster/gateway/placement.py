"""Chooses the node for a new episode. While all are full, callers queue here and take the first place to come free."""

from __future__ import annotations

import asyncio
import random
from collections import defaultdict, deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

from bridge.cluster.gateway.nodes import Nodes
from bridge.cluster.link import NodeLink, NodeLost
from bridge.cluster.messages import Load, Start
from bridge.errors import AtCapacity, ServiceUnavailable
from bridge.settings import Settings

T = TypeVar("T")
Attempt = Callable[[NodeLink, Start], Awaitable[T]]

_ROOMY = 0.5  # up to this share of their places, the nodes that stay are used first, so that spare ones can leave


class Refused(Exception):
    """The node did nothing. It is full, or `holder` has the idempotency key."""

    def __init__(self, holder: str | None) -> None:
        self.holder = holder


@dataclass(frozen=True, eq=False)
class _Waiter:
    prefers: Callable[[Load], bool]
    turn: asyncio.Future[NodeLink]


class Placer:
    def __init__(self, settings: Settings, nodes: Nodes) -> None:
        self._settings, self._nodes = settings, nodes
        self._queues = defaultdict[str | None, deque[_Waiter]](deque)

    @property
    def waiting(self) -> dict[str, int]:
        return {app: len(queue) for app, queue in self._queues.items() if app and queue}

    async def start(
        self, start: Start, attempt: Attempt[T], timeout_s: float, prefers: Callable[[Load], bool] = lambda _: False
    ) -> T:
        """`attempt` raises `Refused` or `NodeLost` to get another node. A lost node's episodes are lost with it."""
        deadline, first = asyncio.get_running_loop().time() + timeout_s, True
        while True:
            must_queue = bool(self._queues.get(start.app)) or not self.best(start.app, prefers)
            try:
                if first and start.key and must_queue and (links := await self._nodes.answering()):
                    # A repeat must not wait for the place that its first attempt holds.
                    asked = start.model_copy(update={"only_if_known": True})
                    with suppress(Refused):
                        return await self._attempt(random.choice(links), asked, attempt)
                link = await self._turn(start.app, prefers, deadline, first_in_line=not first)
                try:
                    return await self._attempt(link, start, attempt)
                except Refused:
                    link.sent[start.app] += self._most(start.app)  # until its next heartbeat
                finally:
                    link.ask_soon()
            except NodeLost:
                pass
            first = False

    async def _attempt(self, link: NodeLink, start: Start, attempt: Attempt[T]) -> T:
        while True:
            try:
                return await attempt(link, start)
            except Refused as refusal:
                if not refusal.holder or refusal.holder == start.gone:
                    raise
                holder = await self._nodes.find(refusal.holder)
                link, start = holder or link, start if holder else start.model_copy(update={"gone": refusal.holder})

    async def _turn(
        self, app: str | None, prefers: Callable[[Load], bool], deadline: float, first_in_line: bool
    ) -> NodeLink:
        most_waiting = self._settings.max_waiting * max(1, len(self._nodes.links))
        waiter, queue = _Waiter(prefers, asyncio.get_running_loop().create_future()), self._queues[app]
        queue.insert(0 if first_in_line else len(queue), waiter)
        try:
            self.hand_out()
            if not waiter.turn.done() and len(queue) > most_waiting and not first_in_line:
                raise self._refusal(app, f"the queue is full at {most_waiting}")
            async with asyncio.timeout_at(deadline):
                return await waiter.turn
        except TimeoutError:
            raise self._refusal(app, "no place came free in time") from None
        finally:
            if not waiter.turn.done() or waiter.turn.cancelled():
                with suppress(ValueError):
                    queue.remove(waiter)

    def _refusal(self, app: str | None, cause: str) -> AtCapacity | ServiceUnavailable:
        if not (count := len(self._nodes.loads())):
            return ServiceUnavailable("no node is up; `bridge status` and the service's log say more")
        use = f"{app or 'episodes'} on {count} nodes, with --max {self._most(app)} each"
        return AtCapacity(f"{cause} ({use}); submit or delete episodes, or raise --max or --nodes")

    def hand_out(self) -> None:
        """Called whenever a node's load is news."""
        for app, queue in list(self._queues.items()):
            loads = self._nodes.loads()
            while queue and loads and all(load.draining for _, load in loads):
                if not (turn := queue.popleft().turn).done():
                    turn.set_exception(ServiceUnavailable("the service is shutting down"))
            while queue and (link := self.best(app, queue[0].prefers)):
                if not (turn := queue.popleft().turn).done():
                    link.sent[app] += 1
                    turn.set_result(link)
            for link, _ in loads if queue else ():
                link.ask_soon()
            if not queue:
                del self._queues[app]

    def _most(self, app: str | None) -> int:
        return self._settings.pool_sizes(app or "")[1]

    def best(self, app: str | None, prefers: Callable[[Load], bool] = lambda _: False) -> NodeLink | None:
        """The node that can start it soonest, if any has room."""
        most = self._most(app)

        def rank(link: NodeLink, load: Load) -> tuple[float, ...]:
            pool = next((one for one in load.apps if one.app == app), None)
            failing, ready = bool(pool and pool.error), bool(pool and pool.ready > link.sent[app])
            share = (max(load.episodes, load.sockets) + len(load.announced) + link.sent.total()) / most
            first = failing, not prefers(load), not (ready or (load.warm and not app))
            return *first, max(share, _ROOMY), link.member.spare, share, random.random()

        with_room = [
            (link, load)
            for link, load in self._nodes.loads()
            if not load.draining and (not app or load.taken.get(app, 0) + link.sent[app] < most)
        ]
        return min(with_room, key=lambda pair: rank(*pair))[0] if with_room else None
