"""A rollout's folder: its setup, an outcome for each episode, and their recordings."""

from __future__ import annotations

import fcntl
import hashlib
import json
import statistics
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from bridge.errors import InvalidInput, SetupError, describe_problems
from bridge.protocol.evalsets import FrozenEpisode
from bridge.rollout.intervals import estimate
from bridge.rollout.setup import Setup
from bridge.rollout.versions import RunVersions

VERSION = 1
RECORDINGS = "recordings"
SETUP, SUMMARY = "rollout.json", "summary.json"
OUTCOME = "outcome.json"  # a copy in each recording, for the export
_TOKENS = ("input_tokens", "cached_tokens", "output_tokens")

Problem = Literal["empty", "truncated", "unparsable"]


@dataclass(frozen=True)
class Job:
    app: str
    task: str
    attempt: int = 1
    split: str | None = field(default=None, compare=False)  # which it was drawn from
    frozen: FrozenEpisode | None = field(default=None, compare=False)  # in an evaluation set


class Said(BaseModel):
    """One reply of the model."""

    step: int  # those used before it
    text: str
    calls: list[dict[str, Any]]
    max_tokens: int
    problem: Problem | None = None
    detail: str | None = None


class Outcome(BaseModel):
    app: str
    task: str
    attempt: int
    split: str | None = None
    kind: str | None = None
    difficulty: str | None = None
    max_steps: int | None = None
    state: Literal["running", "scored", "lost"] = "running"
    episode: str | None = None
    reward: float | None = None
    ceiling: float | None = None
    trusted: bool | None = None
    warnings: list[str] = []
    ended_by: str | None = None
    error: str | None = None  # why it was lost
    steps: int = 0
    input_tokens: int = 0
    cached_tokens: int = 0  # those of the input that were read from a cache
    output_tokens: int = 0
    waited_s: float = 0  # for rate limits and the server's errors
    versions: dict[str, Any] = {}
    system_prompt: str = ""
    replies: list[Said] = []

    @property
    def job(self) -> Job:
        return Job(self.app, self.task, self.attempt)


class Results:
    setup: Setup  # with what was left to the folder filled in

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.earlier = {one.job: one for one in outcomes_in(folder)}
        self.versions = RunVersions(folder)

    @classmethod
    @contextmanager
    def open(cls, folder: Path, setup: Setup) -> Iterator[Results]:
        """One rollout at a time has the folder."""
        try:
            (folder / "outcomes").mkdir(parents=True, exist_ok=True)
            lock = (folder / ".lock").open("w")
        except OSError as error:
            raise InvalidInput(f"cannot write in {folder}: {error.strerror}") from None
        with lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise SetupError(f"another rollout is writing in {folder}") from None
            results = cls(folder)
            results._keep_to(setup)
            yield results

    def _keep_to(self, setup: Setup) -> None:
        scored = [outcome for outcome in self.earlier.values() if outcome.state == "scored"]
        self.versions.by_digest = bool(setup.evalset)
        for outcome in scored:
            self.versions.admit(outcome.versions)
        # The default reward changes between releases, so the scores say which one a folder has.
        self.versions.admit({"reward": setup.reward_version})
        stored = stored_setup(self.folder)
        batch = setup.screenshot_batch or (stored["screenshot_batch"] if stored and scored else setup.window.batch)
        max_steps = stored.get("max_steps") if scored and setup.max_steps is None else setup.max_steps
        left_to_folder = {"reward_version": self.versions.reward, "screenshot_batch": batch, "max_steps": max_steps}
        self.setup = setup.model_copy(update=left_to_folder)
        wanted = {"version": VERSION, **self.setup.model_dump(mode="json")}
        changed = [name for name in wanted if name != "reward_version" and stored.get(name) != wanted[name]]
        if stored and changed and scored:
            raise InvalidInput(f"{self.folder} holds a rollout with another {', '.join(changed)}; choose another --out")
        self.write(SETUP, wanted)

    def passed_over(self) -> list[dict[str, Any]]:
        """By earlier runs."""
        return list(_read(self.folder / SUMMARY).get("passed_over", ()))

    def write(self, name: str, document: object) -> None:
        """Whole, or not at all."""
        partial = self.folder / ".partial"
        try:
            partial.write_text(json.dumps(document, indent=1))
            partial.replace(self.folder / name)
        except OSError as error:
            raise SetupError(f"cannot write {self.folder / name}: {error.strerror}") from None

    def put(self, outcome: Outcome) -> None:
        self.write(_file_name(outcome.job), outcome.model_dump())


def _file_name(job: Job) -> str:
    return f"outcomes/{job.app}-{hashlib.sha256(ascii(job.task).encode()).hexdigest()[:16]}-{job.attempt}.json"


def outcomes_in(folder: Path) -> list[Outcome]:
    return [_outcome_in(path) for path in sorted(folder.glob("outcomes/*.json"))]


def stored_setup(folder: Path) -> dict[str, Any]:
    """Empty if the folder holds no rollout."""
    stored = _read(folder / SETUP)
    if isinstance(found := stored.get("version"), int) and found > VERSION:
        raise InvalidInput(f"{folder} has format {found}, and this release reads {VERSION}; upgrade bridge")
    return stored and {"screenshot_batch": 1} | stored  # how it was played, if it does not say


def _outcome_in(path: Path) -> Outcome:
    try:
        return Outcome.model_validate(_read(path))
    except ValidationError as error:
        raise InvalidInput(f"{path}: {describe_problems(error.errors())}; remove it to do that part again") from None


def _read(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, TypeError) as error:
        raise InvalidInput(f"{path} cannot be read ({error}); remove it to do that part again") from None


def summarize(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    apps = dict.fromkeys(outcome.app for outcome in outcomes)
    return {
        **_mean_reward(outcomes),
        "apps": [_totals(app, [outcome for outcome in outcomes if outcome.app == app]) for app in apps],
        "results": [outcome.model_dump(exclude={"replies", "system_prompt"}) for outcome in outcomes],
    }


def _mean_reward(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    found = estimate((outcome.task, outcome.reward) for outcome in outcomes if outcome.reward is not None)
    return {"mean_reward": found.mean, "interval": found.interval}


def _totals(app: str, outcomes: list[Outcome]) -> dict[str, Any]:
    scored = [outcome for outcome in outcomes if outcome.reward is not None]
    return {
        "app": app,
        "scored": len(scored),
        "lost": len(outcomes) - len(scored),
        "untrusted": sum(outcome.trusted is False for outcome in scored),
        **_mean_reward(scored),
        "mean_steps": round(statistics.fmean(outcome.steps for outcome in scored), 1) if scored else None,
        "ended_by": dict(Counter(outcome.ended_by for outcome in scored)),
        "warnings": dict(Counter(warning for outcome in scored for warning in outcome.warnings)),
        "bad_replies": dict(Counter(said.problem for one in outcomes for said in one.replies if said.problem)),
        **{name: sum(getattr(outcome, name) for outcome in outcomes) for name in _TOKENS},
    }
