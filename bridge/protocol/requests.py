"""The bodies and queries of requests."""

from __future__ import annotations

from typing import Any, Literal

from pydantic import ConfigDict, Field, field_validator

from bridge import limits
from bridge.protocol.base import RequestModel
from bridge.protocol.episodes import State
from bridge.protocol.options import Difficulty, Digest, EpisodeOptions, Mode


class Repeatable(RequestModel):
    idempotency_key: str | None = Field(None, max_length=limits.IDEMPOTENCY_KEY_CHARS)
    """A repeat with the same key gets the first reply. The header `Idempotency-Key` outranks it."""


class NewEpisode(Repeatable, EpisodeOptions):
    """Give one of `task`, `design` and `split`."""

    @property
    def options(self) -> EpisodeOptions:
        return EpisodeOptions.model_construct(**{name: getattr(self, name) for name in EpisodeOptions.model_fields})


class Actions(Repeatable):
    actions: list[Any]
    """One step's actions, as objects or as a model's text."""
    dialect: str = "anthropic"
    person: bool = False
    """A person took this step, and not the agent. The recording and the result say so."""


class Submission(RequestModel):
    fidelity: bool | None = None
    """Outranks the episode's option. Only an operator can turn the check off."""


class Announcement(RequestModel):
    episodes: list[EpisodeOptions] = Field(max_length=1000)

    @field_validator("episodes", mode="before")
    @classmethod
    def _none_takes_the_default(cls, given: object) -> object:
        return list(map(EpisodeOptions.parse, given)) if isinstance(given, list) else given


class WarmUp(RequestModel):
    warm: int | None = Field(None, ge=0)
    """How many desktops wait ready. By default, as the settings say."""


class CeilingQuery(RequestModel):
    app: str
    tasks: list[str] = Field(max_length=1000)
    digests: dict[str, Digest] = {}
    """By task. A task that has another is refused."""
    surface: str = "gui"
    mode: Mode = "reference"
    reward_version: int | None = None


class Drain(RequestModel):
    timeout_s: float = Field(ge=0)


class Query(RequestModel):
    """Unknown parameters are passed over, as browsers and proxies add their own."""

    model_config = ConfigDict(extra="ignore")


class AppsQuery(Query):
    check: bool = False
    """Also find out whether each app can run."""


class TasksQuery(Query):
    split: str = "samples"
    start: int = Field(0, ge=0)
    """The first index to look at."""
    stop: int | None = Field(None, ge=0)
    """The index to stop before."""
    limit: int | None = Field(None, ge=0)
    """The most tasks to list."""
    kind: str | None = None
    difficulty: Difficulty | None = None
    tags: str = ""
    """With commas between. A task must have them all."""


class ThumbnailQuery(Query):
    task: str


class RecordingsSource(Query):
    rollout: str | None = Field(None, max_length=4096)
    """A rollout's folder on the service's machine. By default, the home's recordings are meant."""


class RecordingsQuery(RecordingsSource):
    sort: Literal["newest", "oldest", "worst", "best", "longest"] = "newest"
    start: int = Field(0, ge=0)
    """How many to pass over."""
    limit: int = Field(50, ge=1, le=10_000)
    app: str | None = None
    kind: str | None = None
    state: State | None = None
    task: str = ""
    """A part of the task's id."""
