"""Decides whether to go on. `decide` is a pure function of the history; a model may only word its reason."""

from __future__ import annotations

import logging
from collections.abc import Sequence

from bridge.crew.history import Critique, Verdict
from bridge.crew.roles.model import RoleModel
from bridge.rollout.conversation import ModelFailed

log = logging.getLogger(__name__)

ROUNDS_WITHOUT_GAIN, SHARP_FALL = 3, 3
_SYSTEM = "A design review has ended, and its decision is final. Explain it to the client in two plain sentences."


def _standing(critique: Critique) -> tuple[bool, bool, float, int]:
    """A round with no blocker beats any that has one, whatever the critic gave it."""
    return critique.score is not None, not critique.blockers, critique.score or 0, -critique.blockers


def decide(history: Sequence[Critique], pass_score: float, most_rounds: int) -> Verdict:
    count, last = len(history), history[-1]
    best = max(range(count), key=lambda index: _standing(history[index]))  # the first of equals

    def verdict(action: str, rule: str, reason: str) -> Verdict:
        return Verdict.model_validate({"action": action, "rule": rule, "reason": reason, "best": best + 1})

    if last.score is None:
        return verdict("halt", "unparsed", f"the critique of round {count} could not be parsed")
    if last.score >= pass_score and not last.blockers:
        return verdict("accept", "passed", f"round {count} scored {last.score:g}, and has no blocker")
    lacks = [f"scored {last.score:g} of the {pass_score:g} needed"] * (last.score < pass_score)
    lacks += [f"has {last.blockers} blocker{'s' * (last.blockers > 1)}"] * bool(last.blockers)
    why = f"round {count} {' and '.join(lacks)}"
    if count >= most_rounds:
        return verdict("halt", "rounds_spent", f"{why}, and it was the last")
    if count - 1 - best >= ROUNDS_WITHOUT_GAIN:
        return verdict("halt", "no_gain", f"{ROUNDS_WITHOUT_GAIN} rounds did not improve on round {best + 1}")
    if (fall := (history[best].score or 0) - last.score) >= SHARP_FALL:
        return verdict("halt", "sharp_fall", f"round {count} fell {fall:g} points below round {best + 1}")
    return verdict("revise", "not_yet", why)


async def worded(model: RoleModel, verdict: Verdict, best: Critique) -> str | None:
    try:
        return (await model.ask(_SYSTEM, [verdict.model_dump_json(), best.model_dump_json()])).text
    except ModelFailed as error:
        log.warning("the reason was not worded: %s", error)
        return None
