"""The reward, and the check that a read-back is what the app shows. docs/reward.md gives the formulas."""

from bridge.scoring.grade import Grade, Match, Unmatched
from bridge.scoring.reward import Scorer, score
from bridge.scoring.rubric import DEFAULT_VERSION, MODES, VERSIONS, Mode

__all__ = ["DEFAULT_VERSION", "MODES", "VERSIONS", "Grade", "Match", "Mode", "Scorer", "Unmatched", "score"]
