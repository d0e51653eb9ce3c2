"""Asking for forks, and the reply."""

from __future__ import annotations

from typing import Literal

from pydantic import Field

from bridge import limits
from bridge.protocol.base import ReplyModel
from bridge.protocol.episodes import Created
from bridge.protocol.requests import Repeatable

Keep = Literal["all", "document"]


class _Children(Repeatable):
    count: int = Field(1, ge=1, le=limits.FORKS, strict=True)
    """How many children to make."""


class EpisodeFork(_Children):
    keep: Keep = "all"
    """`all` replays the steps, so that a child has the same screen. `document` opens only the native file."""


class RecordingFork(_Children):
    step: int | None = Field(None, ge=0, strict=True)
    """How many of the recorded steps a child has taken. By default, all."""


class Forked(ReplyModel):
    episodes: list[Created]
