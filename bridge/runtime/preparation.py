"""From a caller's options to an open canvas, at once or ahead of time."""

from __future__ import annotations

import asyncio
import logging
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import partial

from bridge.apps import get_app
from bridge.episodes.episode import EpisodeParts
from bridge.episodes.judge import Judge
from bridge.episodes.materials import Materials, Supplies, prepare, supplies_for
from bridge.errors import BridgeError, InvalidInput, ReadFailed, SandboxLost
from bridge.protocol.episodes import Appearance
from bridge.protocol.options import APPEARANCE_OPTIONS, EpisodeOptions
from bridge.runtime.ceiling import Ceiling, Ceilings
from bridge.runtime.forecast import Forecast
from bridge.runtime.memo import Memo
from bridge.runtime.pools import Pools
from bridge.runtime.targets import TargetFinder, target_for
from bridge.runtime.workers import Workers
from bridge.sandboxes import Provider
from bridge.settings import Settings
from bridge.surfaces import SURFACES, Opening, Surface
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
    appearance: Appearance | None = None


@dataclass(frozen=True, eq=False)
class _Announced:
    options: EpisodeOptions
    preparing: asyncio.Task[PreparedEpisode]
    since: float


def _appearance(options: EpisodeOptions, target: Target) -> Appearance | None:
    choose = get_app(options.app).appearance if options.app else None
    return choose(options, target.task.id) if choose else None


class Preparer:
    def __init__(
        self, settings: Settings, catalog: Catalog, pools: Pools, workers: Workers, provider: Provider
    ) -> None:
        self._settings, self._pools, self._workers, self._provider = settings, pools, workers, provider
        self._ceilings = Ceilings(workers)
        self._targets = TargetFinder(catalog, self._ceilings, workers)
        self._materials, self._forecast = Memo[Materials](_MATERIALS_KEPT), Forecast()
        self._ahead: asyncio.Task[None] | None = None
        self._announced: list[_Announced] = []

    def _app(self, options: EpisodeOptions) -> str | None:
        if not SURFACES[options.surface].needs_app:
            return None
        app = self._pools[options.app or self._settings.default_app].app
        if not app.appearance and (named := [name for name in APPEARANCE_OPTIONS if getattr(options, name)]):
            raise InvalidInput(f"`{named[0]}` is an option of the app `editor`; {app.title} has one appearance")
        return app.name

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
        drawn, following = (options, None) if task else self._forecast.note(options)
        target = target_for(options, task) if task else await self._targets.find(drawn, options.app)
        if options.app and self._pools[options.app].full:  # a caller that is here comes before one that may come
            self._withdraw([entry for entry in self._announced if entry.options.app == options.app][-1:])
        prepared = await self._prepare(options, target, timeout_s)
        if following:
            self._work_ahead(following)
        return prepared

    def withdraw(self, everything: bool = False) -> None:
        """Frees the desktops of announced episodes that nobody came for."""
        if everything and self._ahead:
            self._ahead.cancel()
        oldest = time.monotonic() - _ANNOUNCED_FOR_S
        self._withdraw([entry for entry in self._announced if everything or entry.since < oldest])

    def _withdraw(self, entries: list[_Announced]) -> None:
        for entry in entries:
            self._announced.remove(entry)
            if not (entry.preparing.cancel() or entry.preparing.exception()):
                entry.preparing.result().parts.close()

    def _work_ahead(self, options: EpisodeOptions) -> None:
        """Makes what the episode will need, but takes no desktop. One at a time, and only beside little else."""

        async def work() -> None:
            with suppress(BridgeError):  # whoever asks for the task will hear of it
                await self._study(await self._targets.find(options, options.app), options)

        if self._workers.spare and (not self._ahead or self._ahead.done()):
            self._ahead = asyncio.create_task(work())

    async def _study(self, target: Target, options: EpisodeOptions) -> tuple[Materials, Ceiling]:
        key = target, options.surface, options.app
        materials = await self._materials.get(key, lambda: self._workers.run(prepare, *key))
        return materials, await self._ceilings.of(target, options.app)

    async def _prepare(self, options: EpisodeOptions, target: Target, timeout_s: float) -> PreparedEpisode:
        app, known = options.app, (target, options.surface, options.app) in self._materials
        with ExitStack() as cleanup:
            # A caller's own design may well be refused, and no desktop is to be spent on that.
            if known or not app or target.task.split is None:
                materials, ceiling = await self._study(target, options)
                surface, judge, first_frame = await self._open(options, target, materials, timeout_s, cleanup)
            else:
                supplies = await self._workers.run(supplies_for, target.task, app)
                try:
                    async with asyncio.TaskGroup() as together:
                        studying = together.create_task(self._study(target, options))
                        opening = together.create_task(self._open(options, target, supplies, timeout_s, cleanup))
                except ExceptionGroup as failures:
                    raise failures.exceptions[0] from None
                (materials, ceiling), (surface, judge, first_frame) = studying.result(), opening.result()
            goal = partial(self._ceilings.reachable_goal, target, app)
            parts = EpisodeParts(surface, judge, materials, goal, cleanup.pop_all().close)
        return PreparedEpisode(app, parts, first_frame, ceiling, _appearance(options, target))

    async def _open(
        self, options: EpisodeOptions, target: Target, supplies: Supplies, timeout_s: float, cleanup: ExitStack
    ) -> tuple[Surface, Judge, bytes]:
        """`cleanup` gets what ends the surface and its app."""
        app, fonts = options.app, target.task.fonts
        opening = Opening(
            supplies.start, supplies.assets, supplies.names, supplies.files, fonts,
            options, self._workers, self._provider, appearance=_appearance(options, target),
        )  # fmt: skip
        for _ in range(_ATTEMPTS):
            with ExitStack() as attempt:
                if app:
                    driver, give_back = await self._pools[app].lease(fonts, timeout_s)
                    attempt.callback(give_back)
                    opening = replace(opening, driver=driver)
                try:
                    surface, first_frame = await SURFACES[options.surface].open(opening)
                    attempt.callback(surface.close)
                    await (judge := Judge(target, surface, self._workers)).note_start(read_now=not app)
                except (SandboxLost, ReadFailed) as error:
                    failure = f"{app or options.surface} did not open the canvas: {error}"
                    log.warning(failure)
                    continue
                cleanup.push(attempt.pop_all())
                return surface, judge, first_frame
        raise SandboxLost(failure)
