"""`verify`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import fmean, median
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bridge.cli import common
from bridge.cli.common import FELL_SHORT, AsJson, EvalsetName, ProviderName, Quick, RewardVersion
from bridge.errors import InvalidInput
from bridge.limits import STEPS

if TYPE_CHECKING:
    from bridge.protocol.evalsets import FrozenEpisode
    from bridge.runtime.node import Node
    from bridge.settings import Settings
    from bridge.tasks import Task


@dataclass(frozen=True)
class _Chosen:
    load: Callable[[], Task]
    frozen: FrozenEpisode | None = None


@dataclass(frozen=True)
class _Plan:
    gui: bool
    reward: int | None
    threshold: float | None
    report: Path | None
    jobs: int
    seed: int | None = None
    max_steps: int | None = None
    skin: str | None = None

    def threshold_for(self, app: str) -> float:
        from bridge.apps import get_app
        from bridge.apps.gui_expert import expert_of

        own = expert_of(app).least_mean if self.gui else get_app(app).round_trip
        return own if self.threshold is None else self.threshold


def verify(
    apps: Annotated[list[str] | None, typer.Option("--app", help="Default: every desktop app that can run.")] = None,
    tasks: Annotated[list[str] | None, typer.Option("--task", help="An id or a file. Default: the samples.")] = None,
    split: Annotated[str | None, typer.Option(help="The tasks of this split.")] = None,
    start: Annotated[int, typer.Option(min=0, help="The index in the split to begin at.")] = 0,
    limit: Annotated[int | None, typer.Option(min=1, help="The most tasks to take from the split.")] = None,
    evalset: EvalsetName = None,
    quick: Quick = False,
    random: Annotated[int, typer.Option(min=0, help="This many seeded random designs.")] = 0,
    gui: Annotated[bool, typer.Option("--gui", help="Build by mouse and keyboard, and record it.")] = False,
    seed: Annotated[int | None, typer.Option(help="With --gui: vary the work, and make and repair mistakes.")] = None,
    max_steps: Annotated[
        int | None, typer.Option(min=1, max=STEPS, help="With --gui: the budget. By default, each task's own.")
    ] = None,
    skin: Annotated[str | None, typer.Option(help="A layout of the built-in editor, which is then the app.")] = None,
    threshold: Annotated[
        float | None, typer.Option(min=0, help="The least share of the ceiling; with --gui, on average.")
    ] = None,
    report: Annotated[Path | None, typer.Option(help="A folder for an HTML report.")] = None,
    jobs: Annotated[int, typer.Option(min=1, help="Episodes at once.")] = 1,
    reward: RewardVersion = None,
    provider: ProviderName = None,
    as_json: AsJson = False,
) -> None:
    """Put each target into a real app, read it back and score it."""
    import asyncio

    from bridge.settings import Settings

    if not gui and (seed is not None or max_steps):
        raise InvalidInput("--seed and --max-steps go with --gui")
    if evalset and (tasks or split or random or max_steps or reward is not None):
        raise InvalidInput("--evalset fixes the tasks, their budgets and the reward")
    if quick and not evalset:
        raise InvalidInput("--quick goes with --evalset")
    split = split or (None if tasks or random or evalset else "samples")
    if not (split or evalset) and (start or limit):
        raise InvalidInput("--start and --limit go with --split or --evalset")
    apps = apps or (["editor"] if skin else None)
    common.show_log()
    settings = Settings.load(provider=provider, warm=0, max=jobs + 1, sizes=())
    part = slice(start, limit and start + limit)
    if evalset:
        chosen = _frozen(settings, evalset, quick, part, apps)
        apps = sorted({one.frozen.app for one in chosen if one.frozen})
    else:
        chosen = list(map(_Chosen, _chosen(settings, tasks or [], split, part, random)))
    plan = _Plan(gui, reward, threshold, report and common.make_folder(report), jobs, seed, max_steps, skin)
    results = asyncio.run(_run(settings, apps, chosen, plan))
    summaries = [_summary(app, results, plan) for app in dict.fromkeys(result["app"] for result in results)]
    passed = all(summary["passed"] for summary in summaries)
    if as_json:
        common.print_json({"passed": passed, "apps": summaries, "results": results})
    else:
        _show(results, summaries, plan)
    if not passed:
        raise typer.Exit(FELL_SHORT)


def _chosen(
    settings: Settings, names: list[str], split: str | None, part: slice, random: int
) -> list[Callable[[], Task]]:
    """A split's tasks are loaded as their turn comes, since it may hold too many for the memory."""
    from bridge.tasks import Catalog, Task
    from bridge.tasks.random_designs import random_design
    from bridge.verify.round_trips import task_from

    def loaded(task: Task) -> Callable[[], Task]:
        return lambda: task

    chosen = [loaded(task_from(name, settings)) for name in names]
    if split:
        count = (catalog := Catalog(settings.home)).count(split)
        if not (indices := range(count)[part]):
            raise InvalidInput(f"there is no index {part.start} in {split}, whose {count} tasks are numbered from 0")
        chosen += [partial(catalog.at, split, index) for index in indices]
    return chosen + [loaded(Task(f"random-{seed}", random_design(seed))) for seed in range(random)]


def _frozen(settings: Settings, source: str, quick: bool, part: slice, apps: list[str] | None) -> list[_Chosen]:
    from bridge.evalsets.checking import FrozenTasks

    frozen = FrozenTasks(source, settings.home)
    if frozen.evalset.episodes[0].surface != "gui":
        raise InvalidInput(f"{frozen.evalset.label} is not played in an app, so it has no round trip")
    if not (episodes := frozen.episodes(quick, apps)[part]):
        raise InvalidInput(f"--start: {frozen.evalset.label} has no episode at {part.start}")
    return [_Chosen(partial(frozen.task, episode), episode) for episode in episodes]


async def _usable_apps(node: Node) -> list[str]:
    from bridge.apps import desktop_apps

    usable = []
    for app in desktop_apps():
        if problem := (await node.pools[app].checked_status()).error:
            common.warn(f"{app} is left out: {problem}")
        else:
            usable.append(app)
    return usable or ["inkscape"]  # whose start then names the fix


async def _run(settings: Settings, apps: list[str] | None, chosen: list[_Chosen], plan: _Plan) -> list[dict[str, Any]]:
    import asyncio

    from bridge.runtime.node import Node
    from bridge.verify.report import TripReport, pictures_of
    from bridge.verify.round_trips import round_trip

    report, turns = plan.report and TripReport(plan.report), asyncio.Semaphore(plan.jobs)
    results: list[dict[str, Any]] = []

    async def one(app: str, chosen: _Chosen) -> dict[str, Any]:
        options: dict[str, Any] = {"reward_version": plan.reward, "max_steps": plan.max_steps}
        if chosen.frozen:
            options = chosen.frozen.model_dump(include={"reward_version", "max_steps", "mode"})
        async with turns:
            task = await asyncio.to_thread(chosen.load)
            trip = await round_trip(node, app, task, gui=plan.gui, seed=plan.seed, skin=plan.skin, **options)
            if report:
                report.add(trip, trip.passes(thresholds[app]), await node.workers.run(pictures_of, trip))
            progress.advance(bar)
            return trip.summary() | {"passed": trip.passes(thresholds[app])}

    async with Node(settings) as node:
        names = [node.pools[app].app.name for app in apps or await _usable_apps(node)]
        thresholds = {app: plan.threshold_for(app) for app in names}
        with common.progress_bar() as progress:
            for app in thresholds:
                tasks = [task for task in chosen if not task.frozen or task.frozen.app == app]
                bar = progress.add_task(app, total=len(tasks))
                await node.pools.warm_up(app, int(len(tasks) > 1))
                results += await asyncio.gather(*(one(app, task) for task in tasks))
                await node.pools.warm_up(app, 0)
    return results


def _summary(app: str, results: list[dict[str, Any]], plan: _Plan) -> dict[str, Any]:
    own = [result for result in results if result["app"] == app]
    rewards = [result["reward"] for result in own if result["reward"] is not None]
    mean, threshold = round(fmean(rewards), 6) if rewards else None, plan.threshold_for(app)
    ceiling = round(fmean(result["ceiling"] for result in own), 6)
    faults = {"errors": len(own) - len(rewards), "untrusted": sum(result["trusted"] is False for result in own)}
    enough = (mean or 0) >= threshold * ceiling if plan.gui else all(result["passed"] for result in own)
    figures = {"mean": mean, "least": min(rewards, default=None), "mean_ceiling": ceiling, **faults}
    if plan.gui:
        steps = [result["steps"] for result in own if result["reward"] is not None]
        figures["median_steps"] = median(steps) if steps else None
        figures["out_of_steps"] = sum(result["ended_by"] == "max_steps" for result in own)
    passed = enough and not any(faults.values())
    return {"app": app, "trips": len(own), **figures, "threshold": threshold, "passed": passed}


def _show(results: list[dict[str, Any]], summaries: list[dict[str, Any]], plan: _Plan) -> None:
    def figure(number: float | None) -> str:
        return "-" if number is None else f"{number:.4f}"

    def note(result: dict[str, Any]) -> str:
        causes = [result["error"], "untrusted" * (result["trusted"] is False)]
        causes += ["out of steps" * (result["ended_by"] == "max_steps"), *result["drift"], *result["warnings"]]
        fault = None if result["passed"] else next(filter(None, causes), "below the threshold")
        return "; ".join(filter(None, [fault, result["ceiling_cause"]]))

    def steps(result: dict[str, Any]) -> list[str]:
        return ["-" if result["error"] else "{steps} of {max_steps}".format(**result)] if plan.gui else []

    figures = ["reward", "ceiling", "fidelity"]
    rows = [
        [one["app"], one["task"], *(figure(one[name]) for name in figures), *steps(one), note(one)] for one in results
    ]
    common.print_table(["app", "task", *figures, *["steps"] * plan.gui, ""], rows)
    for one in summaries:
        common.console().print(
            f"{one['app']}: {'passed' if one['passed'] else 'fell short'} (mean {figure(one['mean'])}, "
            f"least {figure(one['least'])}, mean ceiling {figure(one['mean_ceiling'])}, {one['errors']} errors, "
            f"{one['untrusted']} untrusted, threshold {one['threshold']:g})",
            style="green" if one["passed"] else "red",
        )
    if plan.report:
        common.console().print(f"Report: {plan.report / 'index.html'}")
