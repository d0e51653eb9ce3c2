"""Plays many episodes at once, and goes on where an earlier run stopped."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from typing import Any

from bridge.client import AsyncClient, AsyncEpisode
from bridge.errors import AtCapacity, BridgeError, EpisodeOver, InvalidInput, NotFound, SetupError
from bridge.protocol.episodes import LEAST_CEILING
from bridge.rollout import models
from bridge.rollout.conversation import ModelFailed
from bridge.rollout.models.failures import ModelUnusable
from bridge.rollout.player import Player
from bridge.rollout.results import RECORDINGS, SUMMARY, Job, Outcome, Results, summarize
from bridge.rollout.setup import Setup
from bridge.rollout.versions import OtherVersion
from bridge.storage.recorder import Recorder

_MODEL_FAILURES_IN_A_ROW = 5
_CEILINGS_AT_ONCE = 100


async def roll_out(
    client: AsyncClient,
    setup: Setup,
    jobs: Sequence[Job],
    folder: Path,
    *,
    drawn: Collection[str] = (),
    versions: Iterable[Mapping[str, str]] = (),
    base_url: str | None = None,
    key_variable: str | None = None,
    concurrency: int = 4,
    progress: Callable[[Outcome], None] = lambda outcome: None,
) -> dict[str, Any]:
    """Returns the summary. Jobs that the folder holds a score for are not played again; lost ones are.

    `drawn` are the tasks that came from a split. Each is passed over in an app where its ceiling is low. The run
    must keep to `versions`. The summary also has the folder's results for other jobs.
    """
    jobs = list(dict.fromkeys(jobs))
    async with AsyncExitStack() as stack:
        results = stack.enter_context(Results.open(folder, setup))
        for expected in versions:
            results.versions.admit(expected)
        setup = results.setup
        model = models.connect(setup, base_url, key_variable)
        stack.push_async_callback(model.close)
        recorder = Recorder(folder / RECORDINGS)
        stack.push_async_callback(recorder.close)
        run = _Run(client, setup, model, results, recorder, progress)
        await run.free_desktops()
        unplayed = [job for job in jobs if run.is_open(job)]
        await _refuse_changed(client, setup, unplayed)
        low = await _low_ceilings(client, setup, unplayed, set(drawn))
        if low and not run.outcomes and all((job.app, job.task) in low for job in jobs):
            raise InvalidInput(
                f"no task has a ceiling of {LEAST_CEILING} or more ({next(iter(low.values()))['ceiling_cause']}); "
                "choose another app, or name tasks with --task"
            )
        waiting = iter([job for job in unplayed if (job.app, job.task) not in low])
        try:
            async with asyncio.TaskGroup() as group:
                for _ in range(min(concurrency, len(jobs))):
                    group.create_task(run.work(waiting))
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
        finally:
            summary = {"model": setup.model, **_summary(results, jobs, run.outcomes, low)}
            results.write(SUMMARY, summary)
        return summary


def _summary(
    results: Results, jobs: Sequence[Job], played: dict[Job, Outcome], low: dict[tuple[str, str], dict[str, Any]]
) -> dict[str, Any]:
    earlier = {job: one for job, one in results.earlier.items() if one.episode and one.state != "running"}
    outcomes = {job: played[job] for job in jobs if job in played}
    outcomes |= {job: one for job, one in earlier.items() if job not in played and (job.app, job.task) not in low}
    outcomes |= {job: one for job, one in earlier.items() if one.state == "scored"}
    asked = {(job.app, job.task) for job in jobs}
    passed_over = [told for told in results.passed_over() if (told["app"], told["task"]) not in asked]
    return {**summarize(list(outcomes.values())), "passed_over": [*low.values(), *passed_over]}


async def _refuse_changed(client: AsyncClient, setup: Setup, jobs: Sequence[Job]) -> None:
    """Before a token is spent on a set that cannot be played to its end."""
    options = setup.model_dump(include={"surface", "mode", "reward_version"})
    for app in dict.fromkeys(job.app for job in jobs):
        frozen = list({job.task: job.frozen.digest for job in jobs if job.app == app and job.frozen}.items())
        for start in range(0, len(frozen), _CEILINGS_AT_ONCE):
            digests = dict(frozen[start : start + _CEILINGS_AT_ONCE])
            await client.ceilings(app, list(digests), digests=digests, **options)


async def _low_ceilings(
    client: AsyncClient, setup: Setup, jobs: Sequence[Job], drawn: set[str]
) -> dict[tuple[str, str], dict[str, Any]]:
    options = setup.model_dump(include={"mode", "reward_version"})
    low: dict[tuple[str, str], dict[str, Any]] = {}
    for app in dict.fromkeys(job.app for job in jobs if job.app != setup.surface):
        tasks = list(dict.fromkeys(job.task for job in jobs if job.app == app and job.task in drawn))
        for start in range(0, len(tasks), _CEILINGS_AT_ONCE):
            told = await client.ceilings(app, tasks[start : start + _CEILINGS_AT_ONCE], **options)
            low |= {(app, one["task"]): one for one in told if one["ceiling"] < LEAST_CEILING}
    return low


class _Run:
    def __init__(
        self,
        client: AsyncClient,
        setup: Setup,
        model: models.ModelClient,
        results: Results,
        recorder: Recorder,
        progress: Callable[[Outcome], None],
    ) -> None:
        self._client, self._setup, self._model = client, setup, model
        self._results, self._recorder, self._progress = results, recorder, progress
        self.outcomes: dict[Job, Outcome] = {}
        self._model_failures = 0
        self._playing: list[Outcome] = []

    def _settle(self, job: Job, outcome: Outcome) -> None:
        self.outcomes[job] = outcome
        self._progress(outcome)

    async def free_desktops(self) -> None:
        """Those that a killed run left leased."""
        for earlier in self._results.earlier.values():
            if earlier.state == "running" and earlier.episode:
                with suppress(NotFound, EpisodeOver):
                    await (await self._client.attach(earlier.episode)).close()

    def is_open(self, job: Job) -> bool:
        if (earlier := self._results.earlier.get(job)) and earlier.state == "scored":
            self._settle(job, earlier)
        return job not in self.outcomes

    async def work(self, waiting: Iterator[Job]) -> None:
        for job in waiting:
            outcome = Outcome(app=job.app, task=job.task, attempt=job.attempt, split=job.split)
            self._playing.append(outcome)
            try:
                await self._play(job, outcome)
                self._model_failures = 0
            except OtherVersion:
                raise
            except BridgeError as error:
                outcome.state, outcome.error = "lost", f"{error.code}: {error}"
                self._results.put(outcome)
                self._stop_if_hopeless(error, outcome)
            await self._recorder.flush()  # so that no score is stored without its recording
            self._results.put(outcome)
            self._settle(job, outcome)

    def _stop_if_hopeless(self, error: BridgeError, outcome: Outcome) -> None:
        if isinstance(error, ModelFailed):
            self._model_failures += 1
            lasting = isinstance(error, ModelUnusable) or self._model_failures >= _MODEL_FAILURES_IN_A_ROW
            if lasting or not any(one.replies for one in self._playing):
                raise SetupError(f"{error}. Scores so far are kept; run this again to go on") from None
        elif not error.retryable and (not outcome.episode or (isinstance(error, InvalidInput) and not outcome.replies)):
            raise error

    async def _play(self, job: Job, outcome: Outcome) -> None:
        async with await self._start(job) as episode:
            self._results.versions.admit(episode.versions)
            outcome.episode, outcome.versions, outcome.ceiling = episode.id, dict(episode.versions), episode.ceiling
            info = episode.info
            outcome.kind, outcome.difficulty, outcome.max_steps = info.kind, info.difficulty, info.max_steps
            self._results.put(outcome)
            await Player(self._setup, self._model, episode, outcome).play(self._recorder)

    async def _start(self, job: Job) -> AsyncEpisode:
        app = None if job.app == self._setup.surface else job.app
        options = {"app": app, "task": job.task, **self._setup.episode_options()}
        while True:
            try:
                return await self._client.episode(**options | (job.frozen.options() if job.frozen else {}))
            except AtCapacity as error:
                await asyncio.sleep(error.retry_after_s)
