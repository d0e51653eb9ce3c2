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


InterludeKind = Literal["read", "release", "write", "reopen"]
"""The document was read; every key and button was lifted; the target was written; a native file was opened afresh."""


class RecordedInterlude(ReplyModel):
    """What is not a step, and yet may change the app."""

    step: int
    """How many steps came before it."""
    kind: InterludeKind
    document: str | None = None
    """The file that was opened."""


class WholeRecording(Head):
    steps: list[RecordedStep]


class RecordingSummary(Info):
    instructions: str = Field(exclude=True)
    reward: float | None


class RecordingList(ReplyModel):
    recordings: list[RecordingSummary]
