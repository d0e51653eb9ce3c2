"""The moment of an episode that its forks begin from."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass

from bridge.episodes.episode import ServedEpisode
from bridge.episodes.history import Event
from bridge.episodes.judge import Reading
from bridge.episodes.listener import Interlude, NativeFile
from bridge.errors import BridgeError, EpisodeOver, ForkFailed
from bridge.protocol.episodes import Info
from bridge.protocol.forks import Keep
from bridge.protocol.options import EpisodeOptions
from bridge.sandboxes.channel import DocumentClosed
from bridge.tasks import Task


@dataclass(frozen=True)
class ForkPoint:
    parent: Info  # as it was at that moment
    options: EpisodeOptions
    task: Task | None  # None if the options hold it
    events: tuple[Event, ...]  # which a child goes through
    rewarded: float  # the sum of the dense rewards so far
    screens: tuple[bytes, ...]  # a child must come to show one of these, if there are any
    reading: Reading | None = None  # of a running parent
    screen_now: Callable[[], Awaitable[bytes | None]] | None = None  # None once that parent has moved on
    reopened: bool = False  # the last event opens the parent's file

    @property
    def inherited(self) -> tuple[Event, ...]:
        """With the read that checks a child."""
        return (*self.events, Interlude(self.parent.step, "read")) if self.reading else self.events


async def fork_point_of(episode: ServedEpisode, keep: Keep) -> ForkPoint:
    """It holds the episode up for one read."""
    if episode.info.state == "submitted":
        raise EpisodeOver("the episode was submitted, so only its recording can be forked")
    async with episode.alone() as surface:
        assert episode.options
        parent, events, changes = episode.info.model_copy(), tuple(episode.history.events), episode.history.changes
        screens = [] if surface.resized else [episode.picture]
        with suppress(DocumentClosed):  # the read says why
            screens.append(await surface.screen())
        episode.note("read")
        reading = await episode.parts.judge.read(grade_only=True)
        rewarded = episode.history.rewarded
    if reading.ending:
        raise ForkFailed(f"the episode has no document to fork: {reading.warnings[0]}")
    if reopened := keep == "document" and surface.reopens:
        events = (*events, Interlude(parent.step, "reopen", NativeFile(surface.extension, reading.native)))

    async def screen_now() -> bytes | None:
        with suppress(BridgeError, DocumentClosed):
            picture = await surface.screen() if episode.running else None
            if episode.running and not episode.busy and episode.history.changes == changes:
                return picture
        return None

    task = episode.parts.judge.target.task
    wanted = tuple(dict.fromkeys(screens)) if keep == "all" else ()
    return ForkPoint(parent, episode.options, task, events, rewarded, wanted, reading, screen_now, reopened)
