"""Which recordings an export takes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from bridge.export.rows import outcome_of
from bridge.export.splits import TRAIN, Skipped, Splits, hub_split
from bridge.storage.recording import Recording


@dataclass(frozen=True)
class Selection:
    min_reward: float = 0
    splits: Sequence[str] = ()  # each whole, or only what follows its colon
    apps: Sequence[str] = ()
    kind: str | None = None
    expert: bool | None = None

    def split_if_taken(self, recording: Recording, splits: Splits) -> str | None:
        """Otherwise it raises `Skipped`. A test or validation task is taken only if its split is asked for."""
        if reason := self._reason_against(recording):
            raise Skipped(reason)
        outcome = outcome_of(recording)
        split = splits.of(recording.head.episode, outcome.split if outcome else None)
        if self.splits and not (split and {split, split.rpartition(":")[2]} & set(self.splits)):
            raise Skipped(f"of the split {split or 'of no pack'}")
        if not self.splits and hub_split(split) != TRAIN:
            raise Skipped(f"a {hub_split(split)} task")
        return split

    def _reason_against(self, recording: Recording) -> str | None:
        info, result = recording.head.episode, recording.head.result
        if not result:
            return "not scored"
        reasons = {
            f"played in {info.app}": bool(self.apps) and info.app not in map(str.lower, self.apps),
            f"of the kind {info.kind}": self.kind not in (None, info.kind),
            "the expert's" if info.expert else "not the expert's": self.expert not in (None, info.expert),
            "the target was written into the app": info.target_written,
            "no steps": not info.step,
            "the reward is not trusted": result["trusted"] is False,
            "below the least reward": result["reward"] < self.min_reward,
        }
        return next((reason for reason, holds in reasons.items() if holds), None)
