"""What an episode tells those who record, count and store it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from bridge.episodes.result import ScoredResult
from bridge.protocol.episodes import Step
from bridge.protocol.recordings import InterludeKind


@dataclass(frozen=True)
class StepTaken:
    step: Step
    actions: Sequence[object]  # as they were sent
    dialect: str
    at_s: float  # since the episode began
    took_s: float
    mistake: bool = False  # which the GUI expert made on purpose
    person: bool = False  # took it, and not the agent


@dataclass(frozen=True)
class NativeFile:
    extension: str
    content: bytes
    picture: bytes = b""  # the app's own export of it


@dataclass(frozen=True)
class Interlude:
    """What is not a step, and yet may change the app. Even a read can: in Penpot it commits the typing so far."""

    step: int  # how many came before it
    kind: InterludeKind
    document: NativeFile | None = None  # to reopen
    screen: bytes = b""  # after the target was written


class Listener:
    """Of one episode. Listeners hear of each event in the order in which they were given."""

    keeps_native = False
    """Whether to fetch the document for it when the episode is cut short."""

    def stepped(self, taken: StepTaken) -> None:
        """It must not block."""

    def interposed(self, interlude: Interlude) -> None:
        """It must not block."""

    def judged(self, took_s: float) -> None:
        """The document was read and graded for the last time."""

    async def ended(self, result: ScoredResult | None, native: NativeFile | None) -> None:
        """The caller gets the result afterwards, so a listener can note in it what could not be kept."""
