"""The reward, and the check that a read-back is what the app shows. docs/reward.md gives the formulas."""

from bridge.scoring.elementwise.reward import Scorer, score
from bridge.scoring.elementwise.rubric import DEFAULT_VERSION, MODES, VERSIONS, Mode
from bridge.scoring.grade import Grade, Match, Unmatched

__all__ = ["DEFAULT_VERSION", "MODES", "VERSIONS", "Grade", "Match", "Mode", "Scorer", "Unmatched", "score"]
