"""The reward, and the check that a read-back is what the app shows. docs/reward.md gives the formulas."""

from bridge.scoring.grade import Grade, Match, Unmatched
from bridge.scoring.reward import Scorer, score

__all__ = ["Grade", "Match", "Scorer", "Unmatched", "score"]
