"""Each run against the first, on the episodes that both have a score for."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from statistics import fmean
from typing import Any, Literal

from bridge.compare.losses import LossTotal, commonest_losses
from bridge.compare.runs import Key, Run
from bridge.rollout.intervals import estimate

Verdict = Literal["higher", "lower", "no clear difference", "too few tasks"]
GROUPINGS = ("app", "kind", "difficulty")
_VERDICT_LEVEL = 0.99  # at 0.95, about one report in three would have a row that is wrong
_LEVELS = ("easy", "medium", "hard")
_NOT_THE_MODELS = ("version", "evalset", "max_steps", "reward_version")


@dataclass(frozen=True)
class Difference:
    tasks: int
    pairs: int  # of an app and a task
    baseline: float
    run: float
    difference: float
    interval: list[float] | None
    verdict: Verdict


@dataclass(frozen=True)
class Pair:
    app: str
    task: str
    baseline: float
    run: float


@dataclass(frozen=True)
class Comparison:
    baseline: str
    run: str
    differs_in: list[str]  # of the options
    overall: Difference
    by: dict[str, dict[str, Difference]]
    only_in_baseline: int
    only_in_run: int
    losses: list[LossTotal]
    pairs: list[Pair]  # the greatest change first


def pairs_of(baseline: Run, run: Run) -> list[Pair]:
    keys = [key for key in baseline.scored if key in run.scored]
    return [Pair(*key, round(baseline.reward(key), 6), round(run.reward(key), 6)) for key in keys]


def compare(baseline: Run, run: Run) -> Comparison:
    pairs = pairs_of(baseline, run)
    keys = [(pair.app, pair.task) for pair in pairs]
    options = sorted((baseline.setup.keys() | run.setup.keys()) - set(_NOT_THE_MODELS))
    return Comparison(
        baseline.name,
        run.name,
        [name for name in options if baseline.setup.get(name) != run.setup.get(name)],
        difference_of(pairs),
        {grouping: _grouped(grouping, pairs, (baseline, run)) for grouping in GROUPINGS},
        len(baseline.scored) - len(keys),
        len(run.scored) - len(keys),
        commonest_losses(baseline, run, keys),
        sorted(pairs, key=lambda pair: -abs(pair.run - pair.baseline)),
    )


def difference_of(pairs: Sequence[Pair]) -> Difference:
    gains = [(pair.task, pair.run - pair.baseline) for pair in pairs]
    found = estimate(gains, within=(-1, 1))
    verdict: Verdict = "too few tasks"
    if wider := estimate(gains, within=(-1, 1), level=_VERDICT_LEVEL).interval:
        verdict = "higher" if wider[0] > 0 else "lower" if wider[1] < 0 else "no clear difference"
    means = round(fmean(pair.baseline for pair in pairs), 6), round(fmean(pair.run for pair in pairs), 6)
    return Difference(found.tasks, len(pairs), *means, found.mean or 0.0, found.interval, verdict)


def _grouped(grouping: str, pairs: Sequence[Pair], runs: Sequence[Run]) -> dict[str, Difference]:
    def name_of(key: Key) -> str:
        return next(filter(None, (getattr(one, grouping) for run in runs for one in run.scored[key])), "unknown")

    groups = defaultdict[str, list[Pair]](list)
    for pair in pairs:
        groups[name_of((pair.app, pair.task))].append(pair)
    names = sorted(groups, key=lambda name: (_LEVELS.index(name) if name in _LEVELS else len(_LEVELS), name))
    return {name: difference_of(groups[name]) for name in names}


def described(run: Run) -> dict[str, Any]:
    """Over all of its own episodes, paired or not."""
    scored = [one for attempts in run.scored.values() for one in attempts]
    found = estimate((one.task, one.reward) for one in scored if one.reward is not None)
    return {
        "name": run.name,
        "folder": str(run.folder),
        "model": run.setup.get("model"),
        "evalset": run.setup.get("evalset"),
        "scored": len(scored),
        "untrusted": sum(one.trusted is False for one in scored),
        "mean_reward": found.mean,
        "interval": found.interval,
        "ended_by": dict(Counter(one.ended_by for one in scored).most_common()),
        "lost": [
            {"app": one.app, "task": one.task, "attempt": one.attempt, "error": one.error or "it was not finished"}
            for one in run.lost
        ],
    }


def as_json(runs: Sequence[Run], comparisons: Sequence[Comparison]) -> dict[str, Any]:
    return {"version": 1, "runs": list(map(described, runs)), "comparisons": list(map(asdict, comparisons))}
