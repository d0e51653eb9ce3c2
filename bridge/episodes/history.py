"""All that was done to an episode's surface, in order, so that a fork can do it again."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from bridge.episodes.listener import Interlude, Listener, StepTaken


@dataclass(frozen=True)
class PastStep:
    actions: Sequence[object]
    dialect: str
    at_s: float
    took_s: float
    text: str | None  # what a tool answered


Event = PastStep | Interlude


class History(Listener):
    """A fork's begins with its parent's events, and its clock goes on from theirs."""

    def __init__(self, inherited: Sequence[Event] = (), rewarded: float = 0) -> None:
        self.rewarded = rewarded  # the sum of the dense rewards given
        self.events = list(inherited)
        self.inherited_s = max((past.at_s + past.took_s for past in inherited if isinstance(past, PastStep)), default=0)
        self.changes = 0  # events of its own that may have changed the screen

    def gain(self, score: float) -> float:
        """The dense reward that is due for this score."""
        gain, self.rewarded = round(score - self.rewarded, 6), score
        return gain

    def stepped(self, taken: StepTaken) -> None:
        self.events.append(PastStep(taken.actions, taken.dialect, taken.at_s, taken.took_s, taken.step.text))
        self.changes += 1

    def interposed(self, interlude: Interlude) -> None:
        self.events.append(interlude)
        self.changes += interlude.kind not in ("read", "control")
