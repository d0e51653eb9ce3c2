"""From a caller's options to an open canvas, at once or ahead of time."""

from __future__ import annotations

import asyncio
import logging
import time
from collections import OrderedDict
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import partial

from bridge.episodes.episode import EpisodeParts
from bridge.episodes.judge import Judge
from bridge.episodes.materials import Materials, prepare
from bridge.errors import BridgeError, ReadFailed, SandboxLost
from bridge.protocol.options import EpisodeOptions
from bridge.runtime.ceiling import Ceiling, Ceilings
from bridge.runtime.pools import Pools
from bridge.runtime.targets import TargetFinder, target_for
from bridge.runtime.workers import Workers
from bridge.sandboxes import Provider
from bridge.settings import Settings
from bridge.surfaces import SURFACES, Opening
from bridge.tasks import Catalog, Task
from bridge.tasks.grading import Target

log = logging.getLogger(__name__)

_MATERIALS_KEPT = 32
_ATTEMPTS = 3  # a desktop can die between its last check and its first document
_ANNOUNCED_FOR_S = 600


@dataclass(frozen=True)
class PreparedEpisode:
    """An episode that has not begun."""

    app: str | None
    parts: EpisodeParts
    first_frame: bytes
    ceiling: Ceiling


@dataclass(frozen=True, eq=False)
class _Announced:
    options: EpisodeOptions
    preparing: asyncio.Task[PreparedEpisode]
    since: float


class Preparer:
    def __init__(
        self, settings: Settings, catalog: Catalog, pools: Pools, workers: Workers, provider: Provider
    ) -> None:
        self._settings, self._pools, self._workers, self._provider = settings, pools, workers, provider
        self._ceilings = Ceilings(workers)
        self._targets = TargetFinder(catalog, self._ceilings, workers)
        self._materials: OrderedDict[tuple[Target, str, str | None], Materials] = OrderedDict()
        self._announced: list[_Announced] = []

    def _app(self, options: EpisodeOptions) -> str | None:
        if not SURFACES[options.surface].needs_app:
            return None
        return self._pools[options.app or self._settings.default_app].app.name

    def _canvas_options(self, options: EpisodeOptions) -> EpisodeOptions:
        """With the app named, and without the options that matter only once the episode has begun."""
        later = {"max_steps": 1, "reward_mode": "sparse", "fidelity": True, "record": True}
        return options.model_copy(update={"app": self._app(options), **later})

    async def target(self, options: EpisodeOptions) -> Target:
        return await self._targets.find(options, self._app(options))

    async def ceiling(self, options: EpisodeOptions) -> Ceiling:
        """What an episode with these options would be told."""
        return await self._ceilings.of(await self.target(options), self._app(options))

    async def announce(self, options: EpisodeOptions) -> bool:
        """Prepares an episode ahead of time, if the app has room for it."""
        options = self._canvas_options(options)
        target = await self._targets.find(options, options.app)
        if not options.app or self._pools[options.app].full:
            return False
        preparing = asyncio.create_task(self._prepare(options, target, self._settings.lease_timeout_s))
        preparing.add_done_callback(lambda done: done.cancelled() or done.exception())
        self._announced.append(_Announced(options, preparing, time.monotonic()))
        return True

    @property
    def announced(self) -> dict[str, int]:
        ready = sum(entry.preparing.done() for entry in self._announced)
        return {"ready": ready, "starting": len(self._announced) - ready}

    @property
    def announced_options(self) -> list[EpisodeOptions]:
        return [entry.options for entry in self._announced]

    async def take(self, options: EpisodeOptions, timeout_s: float, task: Task | None = None) -> PreparedEpisode:
        """`task` replaces the one that the options name."""
        options = self._canvas_options(options)
        if not task and (entry := next((entry for entry in self._announced if entry.options == options), None)):
            self._announced.remove(entry)
            with suppress(BridgeError):  # then it is prepared afresh
                prepared = await entry.preparing
                try:
                    await prepared.parts.surface.check()
                except BaseException:
                    prepared.parts.close()
                    raise
                return prepared
        target = target_for(options, task) if task else await self._targets.find(options, options.app)
        if options.app and self._pools[options.app].full:  # a caller that is here comes before one that may come
            self._withdraw([entry for entry in self._announced if entry.options.app == options.app][-1:])
        return await self._prepare(options, target, timeout_s)

    def withdraw(self, everything: bool = False) -> None:
        """Frees the desktops of announced episodes that nobody came for."""
        oldest = time.monotonic() - _ANNOUNCED_FOR_S
        self._withdraw([entry for entry in self._announced if everything or entry.since < oldest])

    def _withdraw(self, entries: list[_Announced]) -> None:
        for entry in entries:
            self._announced.remove(entry)
            if not (entry.preparing.cancel() or entry.preparing.exception()):
                entry.preparing.result().parts.close()

    async def _prepare(self, options: EpisodeOptions, target: Target, timeout_s: float) -> PreparedEpisode:
        app, fonts = options.app, target.task.fonts
        materials = await self._materials_for(target, options.surface, app)
        ceiling = await self._ceilings.of(target, app)
        opening = Opening(
            materials.start, materials.assets, materials.names, materials.files, fonts,
            options, self._workers, self._provider,
        )  # fmt: skip
        for _ in range(_ATTEMPTS):
            with ExitStack() as cleanup:
                if app:
                    driver, give_back = await self._pools[app].lease(fonts, timeout_s)
                    cleanup.callback(give_back)
                    opening = replace(opening, driver=driver)
                try:
                    surface, first_frame = await SURFACES[options.surface].open(opening)
                    cleanup.callback(surface.close)
                    await (judge := Judge(target, surface, self._workers)).note_start(read_now=not app)
                except (SandboxLost, ReadFailed) as error:
                    failure = f"{app or options.surface} did not open the canvas: {error}"
                    log.warning(failure)
                    continue
                goal = partial(self._ceilings.reachable_goal, target, app)
                parts = EpisodeParts(surface, judge, materials, goal, cleanup.pop_all().close)
                return PreparedEpisode(app, parts, first_frame, ceiling)
        raise SandboxLost(failure)

    async def _materials_for(self, target: Target, surface: str, app: str | None) -> Materials:
        key = target, surface, app
        materials = self._materials[key] = self._materials.get(key) or await self._workers.run(prepare, *key)
        self._materials.move_to_end(key)
        if len(self._materials) > _MATERIALS_KEPT:
            self._materials.popitem(last=False)
        return materials
