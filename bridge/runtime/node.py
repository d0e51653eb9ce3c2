"""One node: a home's episodes, with the pools, scoring processes and storage behind them."""

from __future__ import annotations

import asyncio
import logging
import time
from collections import OrderedDict
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Self

from bridge.design.fonts import default_fonts
from bridge.episodes.episode import ServedEpisode
from bridge.episodes.fork_point import ForkPoint, fork_point_of
from bridge.episodes.history import History
from bridge.episodes.idempotency import IdempotentCalls
from bridge.episodes.listener import Listener, NativeFile
from bridge.episodes.result import ScoredResult
from bridge.errors import BridgeError, InvalidInput, NotFound, SandboxLost, ServiceUnavailable
from bridge.protocol.episodes import Info
from bridge.protocol.forks import Keep
from bridge.protocol.ids import node_named_in
from bridge.protocol.options import EpisodeOptions
from bridge.runtime.episode_info import info_for
from bridge.runtime.forks import Forker, task_of
from bridge.runtime.listing import TaskLister
from bridge.runtime.membership import Membership
from bridge.runtime.metrics import EpisodeCounter, Metrics
from bridge.runtime.pools import Pools
from bridge.runtime.preparation import PreparedEpisode, Preparer
from bridge.runtime.recorded_pictures import RecordedPictures
from bridge.runtime.workers import Workers
from bridge.sandboxes import Provider, make_provider
from bridge.settings import Settings
from bridge.storage.fork_points import fork_point_in
from bridge.storage.recorder import Recorder
from bridge.storage.results import Results, ResultStore
from bridge.storage.shared.results import SharedResults
from bridge.storage.shared.store import SharedStore
from bridge.tasks import Catalog, Task
from bridge.tasks.kinds import KINDS

log = logging.getLogger(__name__)

_CHECK_EVERY_S = 5
_ENDED_KEPT = 32  # in memory, with their last frame and native file, for retries
_DAY_S = 86_400


def _load_libraries() -> None:
    """A first job, so that a scoring process has imported everything and read the fonts before an episode needs it."""
    default_fonts()
    KINDS["rebuild"]


class _AtEnd(Listener):
    def __init__(self, work: Callable[[ScoredResult | None], Awaitable[None]]) -> None:
        self._work = work

    async def ended(self, result: ScoredResult | None, native: NativeFile | None) -> None:
        await self._work(result)


class Node:
    """An async context manager. Leaving it ends every desktop."""

    def __init__(self, settings: Settings, provider: Provider | None = None, member: Membership | None = None) -> None:
        self.id, self._member = member.id if member else "", member
        self.settings, self.provider = settings, provider or make_provider(settings)
        self.pools, self.workers = Pools(settings, self.provider), Workers(settings.workers, settings.worker_memory_mib)
        self.catalog = member.catalog if member else Catalog(settings.home)
        self.preparer = Preparer(settings, self.catalog, self.pools, self.workers, self.provider)
        self._tasks = TaskLister(self.catalog, self.workers)
        self._forker = Forker(self.preparer, self.pools, settings.lease_timeout_s)
        self.metrics = Metrics(self.pools)
        self._store: Results = member.results if member else ResultStore(settings.make_home() / "results.sqlite")
        self.recorder = member.recorder if member else Recorder(settings.home / "recordings", settings.recordings_bytes)
        self.pictures = RecordedPictures(self._tasks, self.preparer, self.workers, self._store)
        self.running: dict[str, ServedEpisode] = {}
        self.draining = False
        self._ended: OrderedDict[str, ServedEpisode] = OrderedDict()
        self._creates, self._keys = IdempotentCalls[list[ServedEpisode]](), dict[str, str]()
        self._checks: dict[str, asyncio.Task[None]] = {}

    async def __aenter__(self) -> Self:
        self._background = [asyncio.create_task(self._watch()), asyncio.create_task(self._forget_old_results())]
        self.workers_ready = asyncio.create_task(self.workers.run(_load_libraries))
        return self

    async def __aexit__(self, *_: object) -> None:
        self.draining = True
        self.preparer.withdraw(everything=True)
        tasks = [*self._background, self.workers_ready, *self._checks.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        await self.end_all()
        await self.pools.close()
        await asyncio.gather(self.workers.close(), self.provider.close(), self.recorder.close(), self._store.close())

    async def end_all(self) -> None:
        reason = SandboxLost("the service was stopped during the episode")
        await asyncio.gather(*(episode.interrupt("lost", reason) for episode in list(self.running.values())))

    async def drain(self, timeout_s: float) -> int:
        """Refuses new episodes and waits for the running ones. Returns how many are left."""
        self.draining = True
        self.preparer.withdraw(everything=True)
        deadline = time.monotonic() + timeout_s
        while self.running and time.monotonic() < deadline:
            await asyncio.sleep(0.1)
        return len(self.running)

    def _refuse_if_draining(self) -> None:
        if self.draining:
            raise ServiceUnavailable("the service is shutting down")

    async def announce(self, options: EpisodeOptions) -> bool:
        self._refuse_if_draining()
        return await self.preparer.announce(options)

    async def create(
        self,
        options: EpisodeOptions,
        *,
        key: str | None = None,
        timeout_s: float | None = None,
        task: Task | None = None,
    ) -> ServedEpisode:
        """With a `key`, the episode is made even if the caller hangs up, and a retry gets the same one."""

        async def create() -> list[ServedEpisode]:
            began = time.monotonic()
            prepared = await self.preparer.take(options, timeout_s or self.settings.lease_timeout_s, task)
            return await self._begin([prepared], options, began)

        return (await self._once(key, options.model_dump() if key else None, create))[0]

    async def fork(self, name: str, count: int, keep: Keep = "all", *, key: str | None = None) -> list[ServedEpisode]:
        async def point() -> ForkPoint:
            parent = await self.get(name)
            self._forker.refuse_too_many(parent.info, count, beside_parent=parent.running)
            return await fork_point_of(parent, keep)

        return await self._once(key, ["episode", name, count, keep], partial(self._fork, name, point, count))

    async def fork_recording(
        self, name: str, step: int | None, count: int, *, key: str | None = None
    ) -> list[ServedEpisode]:
        async def point() -> ForkPoint:
            recording = await self.recorder.open(name)
            self._forker.refuse_too_many(recording.head.episode, count, beside_parent=False)
            return await asyncio.to_thread(fork_point_in, recording, step, await task_of(recording.head, self._tasks))

        return await self._once(key, ["recording", name, count, step], partial(self._fork, name, point, count))

    async def _fork(self, name: str, find: Callable[[], Awaitable[ForkPoint]], count: int) -> list[ServedEpisode]:
        began = time.monotonic()
        with self.recorder.keeping(name):
            point = await find()
            return await self._begin(await self._forker.children(point, count), point.options, began, point, name)

    def knows_key(self, key: str) -> bool:
        return self._creates.knows(key)

    async def _once(
        self, key: str | None, request: object, work: Callable[[], Awaitable[list[ServedEpisode]]]
    ) -> list[ServedEpisode]:
        async def keyed() -> list[ServedEpisode]:
            self._refuse_if_draining()
            episodes = await work()
            self._keys |= {episode.info.id: key for episode in episodes if key}
            return episodes

        return await (self._creates.run(key, request, keyed) if key else keyed())

    async def _begin(
        self,
        canvases: list[PreparedEpisode],
        options: EpisodeOptions,
        began: float,
        point: ForkPoint | None = None,
        source: str = "",
    ) -> list[ServedEpisode]:
        """All of them or none. Forks have a `point`, and the name of their parent's recording as `source`."""
        try:
            infos = [info_for(prepared, options, self.id, point.parent if point else None) for prepared in canvases]
            for info in infos:
                await self._save(info)
            self._refuse_if_draining()
        except BaseException:
            for prepared in canvases:
                prepared.parts.close()
            raise
        for prepared, info in zip(canvases, infos, strict=True):
            picture, reference = prepared.first_frame, prepared.parts.materials.brief.reference
            listeners = [EpisodeCounter(self.metrics, info), _AtEnd(partial(self._retire, info))]
            if options.record and self.settings.recordings_mb != 0:
                begin = (
                    partial(self.recorder.begin_fork, point=point, source=source)
                    if point
                    else partial(self.recorder.begin, options=options)
                )
                listeners.insert(0, begin(info, picture, reference))
            history = History(point.inherited, point.rewarded) if point else None
            self.running[info.id] = ServedEpisode(
                info, prepared.parts, picture=picture, listeners=listeners, options=options, history=history,
                confirm=self._member.confirm if self._member else None,
            )  # fmt: skip
            self.metrics.seconds.labels(info.app, "fork" if point else "reset").observe(time.monotonic() - began)
            log.info("episode started", extra={"episode": info.id, "app": info.app, "task": info.task})
        return [self.running[info.id] for info in infos]

    async def _retire(self, info: Info, result: ScoredResult | None) -> None:
        outcome = {"reward": result.reward} if result else {"error": info.error}
        log.info(f"episode {info.state}", extra={"episode": info.id, "app": info.app, "steps": info.step, **outcome})
        await self._save(info, result)
        self._ended[info.id] = self.running.pop(info.id)
        if len(self._ended) > _ENDED_KEPT:
            key = self._keys.pop(self._ended.popitem(last=False)[0], None)
            if key not in self._keys.values():  # a fork's children share one
                self._creates.forget(key)

    async def _save(self, info: Info, result: ScoredResult | None = None) -> None:
        """A full disk must not cost the caller its episode or its reward."""
        try:
            await self._store.save(info, result)
        except Exception as error:
            log.error("the episode was not stored: %s", error, extra={"episode": info.id})
            if result:
                result.stored = False
                result.warnings.append(f"the result was not stored, so `submit` will not repeat it for long: {error}")

    async def get(self, episode_id: str) -> ServedEpisode:
        if episode := self.running.get(episode_id) or self._ended.get(episode_id):
            return episode
        node, store = node_named_in(episode_id), self._store
        if node and not self._member:  # this home has run with nodes before
            store = SharedResults(SharedStore(str(self.settings.home)))
        if not (stored := await store.load(episode_id)):
            raise NotFound(f"there is no episode {episode_id!r:.60}")
        info, result = stored
        if info.state == "running":
            if self._member and node not in (None, self.id):
                raise InvalidInput(f"episode {info.id} runs on another node than this session; open a new session")
            info.state, info.error = (
                "lost",
                {"code": SandboxLost.code, "message": "the service died during the episode"},
            )
        return ServedEpisode(info, result=result)

    async def _watch(self) -> None:
        idle_s = self.settings.idle_timeout_s
        while True:
            await asyncio.sleep(min(_CHECK_EVERY_S, idle_s / 2))
            self.preparer.withdraw()
            self._checks = {name: check for name, check in self._checks.items() if not check.done()}
            for name, episode in list(self.running.items()):
                if name not in self._checks:
                    idle = not episode.busy and time.monotonic() - episode.last_used > idle_s
                    self._checks[name] = asyncio.create_task(self._score_idle(episode) if idle else episode.check())

    async def _score_idle(self, episode: ServedEpisode) -> None:
        try:
            await episode.submit(ending="idle")
        except BridgeError as error:
            await episode.end_unscored("lost", SandboxLost(f"the episode went idle and could not be scored: {error}"))

    async def _forget_old_results(self) -> None:
        while True:
            with suppress(Exception):
                await self._store.forget_before(time.time() - self.settings.results_days * _DAY_S)
            await asyncio.sleep(_DAY_S / 24)
