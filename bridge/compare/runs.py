"""Opens rollouts' folders, and refuses those whose scores do not compare."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from statistics import fmean
from typing import Any

from bridge.errors import InvalidInput, NotFound
from bridge.rollout.results import RECORDINGS, SETUP, SUMMARY, Outcome, outcomes_in, stored_setup
from bridge.storage.recording import Recording

Key = tuple[str, str]  # an app and a task
_REASONS_SHOWN = 5


class NotComparable(InvalidInput):
    """A difference between the runs would not be the model's."""

    code = "not_comparable"


@dataclass(frozen=True)
class Run:
    name: str
    folder: Path
    setup: dict[str, Any]
    scored: dict[Key, list[Outcome]]  # the attempts
    lost: list[Outcome]  # or never finished

    def reward(self, key: Key) -> float:
        return fmean(one.reward for one in self.scored[key] if one.reward is not None)

    def recording(self, outcome: Outcome) -> Recording | None:
        """People delete recordings to save room, and the scores stand without them."""
        try:
            return Recording.named(self.folder / RECORDINGS, outcome.episode or "")
        except (NotFound, InvalidInput):
            return None


def open_runs(paths: Sequence[Path]) -> list[Run]:
    folders = [(path.parent if path.name in (SETUP, SUMMARY) else path).resolve() for path in paths]
    if len(folders) < 2 or len(set(folders)) < len(folders):
        raise InvalidInput("name two or more different rollouts' folders; the first is the baseline")
    shared = os.path.commonpath([folder.parent for folder in folders])
    runs = [_open(folder, str(folder.relative_to(shared))) for folder in folders]
    for first, second in combinations(runs, 2):
        if reasons := list(dict.fromkeys(_reasons_against(first, second))):
            more = f"; and {len(reasons) - _REASONS_SHOWN} more" * (len(reasons) > _REASONS_SHOWN)
            said = "; ".join(reasons[:_REASONS_SHOWN]) + more
            raise NotComparable(f"{first.name} and {second.name} cannot be compared: {said}")
    for run in runs[1:]:
        if not runs[0].scored.keys() & run.scored.keys():
            raise NotComparable(
                f"{runs[0].name} and {run.name} cannot be compared: no task has a score in both, in one app"
            )
    return runs


def _open(folder: Path, name: str) -> Run:
    if not (folder.is_dir() and (setup := stored_setup(folder))):
        raise NotFound(f"{folder} is not a rollout's folder: it has no {SETUP}")
    run, scored = Run(name, folder, setup, {}, []), defaultdict[Key, list[Outcome]](list)
    for outcome in outcomes_in(folder):
        outcome.replies, outcome.system_prompt = [], ""  # most of its memory
        outcome.max_steps = outcome.max_steps or setup.get("max_steps")
        if not outcome.kind and (recording := run.recording(outcome)):
            outcome.kind, outcome.max_steps = recording.head.episode.kind, recording.head.episode.max_steps
        has_score = outcome.state == "scored" and outcome.reward is not None
        (scored[outcome.app, outcome.task] if has_score else run.lost).append(outcome)
    run.scored.update(sorted(scored.items()))
    return run


def _reasons_against(first: Run, second: Run) -> Iterator[str]:
    for name in ("surface", "mode"):
        if first.setup.get(name) != second.setup.get(name):
            yield f"the {name} is {first.setup.get(name)} in one and {second.setup.get(name)} in the other"
    for key in sorted(first.scored.keys() & second.scored.keys()):
        for ours in first.scored[key]:
            for theirs in second.scored[key]:
                yield from _differences(ours, theirs)


def _differences(ours: Outcome, theirs: Outcome) -> Iterator[str]:
    """A version that one of them did not store cannot be held against it."""
    both = {name: (ours.versions[name], theirs.versions[name]) for name in ours.versions.keys() & theirs.versions}
    named = {"reward": "the reward's version", "skia": "skia", "harfbuzz": "HarfBuzz", "app": f"{ours.app}'s version"}
    if "task" not in both:
        named["pack"] = "the pack"
    elif both["task"][0] != both["task"][1]:
        yield f"the task {ours.task} was changed between them"
    for name, words in named.items():
        if name in both and both[name][0] != both[name][1]:
            yield "{} is {} in one and {} in the other".format(words, *both[name])
    if ours.max_steps and theirs.max_steps and ours.max_steps != theirs.max_steps:
        yield f"{ours.task} has {ours.max_steps} steps in one and {theirs.max_steps} in the other"
