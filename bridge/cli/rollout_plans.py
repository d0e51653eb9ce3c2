"""From the options of `bridge rollout` to the episodes that it plays."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from bridge.apps import get_app
from bridge.client import AsyncClient
from bridge.errors import InvalidInput
from bridge.rollout.results import Job
from bridge.settings import Settings
from bridge.surfaces import SURFACES


@dataclass(frozen=True)
class Choice:
    apps: list[str]
    tasks: list[str]
    split: str | None
    limit: int | None
    kind: str | None
    difficulty: str | None
    tags: list[str]
    attempts: int


@dataclass(frozen=True)
class Plan:
    jobs: list[Job]
    versions: list[Mapping[str, str]]  # which the run must keep to
    drawn: Collection[str] = ()  # the tasks that came from a split
    options: dict[str, Any] = field(default_factory=dict)  # of the setup, where a set fixes them


def frozen_plan(source: str | None, quick: bool, choice: Choice, options: Mapping[str, Any]) -> Plan | None:
    """None without a set. `options` are those of the episodes that the user gave."""
    if not source:
        if quick:
            raise InvalidInput("--quick goes with --evalset")
        return None
    from bridge.evalsets.checking import FrozenTasks

    if choice.tasks or choice.split or choice.tags:
        raise InvalidInput("--evalset fixes the tasks, so it does not go with --task, --split or --tag")
    frozen = FrozenTasks(source, Settings.load().make_home())
    episodes = [
        episode
        for episode in frozen.episodes(quick, choice.apps)
        if choice.kind in (None, episode.kind) and choice.difficulty in (None, episode.difficulty)
    ][: choice.limit]
    if not episodes:
        raise InvalidInput(f"{frozen.evalset.label} has no such episode")
    for name, given in options.items():
        if given is not None and any(getattr(episode, name) != given for episode in episodes):
            raise InvalidInput(f"--evalset fixes the {name.replace('_', ' ')}, so it cannot be {given}")
    frozen.install()
    jobs = [Job(one.app, one.task, number + 1, one.split, one) for number in range(choice.attempts) for one in episodes]
    fixed = episodes[0].model_dump(include={"surface", "mode", "reward_version"})
    return Plan(jobs, [frozen.evalset.renderer], options=fixed | {"evalset": frozen.evalset.label})


async def listed_plan(client: AsyncClient, choice: Choice, surface: str) -> Plan:
    if choice.tasks and not choice.split and (choice.kind or choice.difficulty or choice.tags):
        raise InvalidInput("--kind, --difficulty and --tag choose among the tasks of --split")
    apps, listed = await _apps(client, choice.apps) if SURFACES[surface].needs_app else [surface], []
    if choice.split or not choice.tasks:
        split = choice.split or "samples"
        listed = await client.tasks(
            split, limit=choice.limit, kind=choice.kind, difficulty=choice.difficulty, tags=choice.tags
        )
        if not (listed or choice.tasks):
            raise InvalidInput(f"{split} has no such task; `bridge tasks` lists them")
    splits = {summary["id"]: choice.split for summary in listed}
    tasks = list(dict.fromkeys([*choice.tasks, *splits]))
    jobs = [
        Job(app, task, number + 1, splits.get(task))
        for number in range(choice.attempts)
        for task in tasks
        for app in apps
    ]
    return Plan(jobs, [{"pack": pack} for pack in {one["pack"] for one in listed}], set(tasks) - set(choice.tasks))


async def _apps(client: AsyncClient, given: list[str]) -> list[str]:
    names = given or [entry["app"] for entry in (await client.status())["apps"]] or Settings.load().apps
    return list(dict.fromkeys(get_app(name).name for name in names))
