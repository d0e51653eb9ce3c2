"""A recording, on disk and on the wire. docs/recordings.md describes its folder."""

from __future__ import annotations

from typing import Any, Literal

from pydantic import Field

from bridge.protocol.base import ReplyModel
from bridge.protocol.episodes import Info


class Head(ReplyModel):
    """File names are relative to the recording's folder."""

    version: Literal[1] = 1
    episode: Info
    first_frame: str
    reference: str | None = None
    native: str | None = None
    picture: str | None = None
    """Of the document at the end."""
    target: str | None = None
    """A picture of the target, in a rollout's recording that has no reference."""
    options: dict[str, Any] | None = None
    """As they were asked for, less the designs."""
    inline: str | None = None
    """The file with the `design` and `start` of the options, if they had any."""
    result: dict[str, Any] | None = None
    """As `submit` gave it to an operator, less the design."""


class RecordedStep(ReplyModel):
    step: int
    at_s: float
    """Since the episode began."""
    took_s: float
    dialect: str
    actions: list[Any]
    """As they were sent."""
    frame: str | None
    """The picture in the reply."""
    settled: bool
    reward: float | None
    text: str | None = None
    mistake: bool = False
    """The GUI expert went wrong here on purpose, so the step is not to be imitated."""
    person: bool = False
    """A person took it, in the console."""


InterludeKind = Literal["read", "release", "write", "reopen", "control"]
"""The document was read; all keys were lifted; the target was written; a native file was opened; a person took over."""


class RecordedInterlude(ReplyModel):
    """What is not a step, and yet may change the app."""

    step: int
    """How many steps came before it."""
    kind: InterludeKind
    document: str | None = None
    """The file that was opened."""
    frame: str | None = None
    """The screen after the target was written."""


class Mark(ReplyModel):
    """Where the pointer acted, in pixels of the screenshot."""

    kind: str
    """`click`, `button`, `drag`, `move`, `scroll` or `zoom`."""
    points: list[tuple[int, int]]


class MarkedStep(RecordedStep):
    marks: list[Mark] = []


class WholeRecording(Head):
    steps: list[MarkedStep]
    interludes: list[RecordedInterlude] = []
    files: list[str] = []
    """The names of those at the top of its folder."""


class RecordingSummary(Info):
    instructions: str = Field(exclude=True)
    reward: float | None
    ended_by: str | None = None
    trusted: bool | None = None


class RecordingList(ReplyModel):
    recordings: list[RecordingSummary]
    count: int
    """Of all that the filters take."""
    apps: list[str]
    """Those that have any recording."""
