"""Sorts the sentences of many grades into kinds of mistake, and adds up what each kind cost."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bridge.compare.runs import Key, Run
from bridge.rollout.results import Outcome

OTHER = "other"
_NO_REASONS = "no reasons were kept"
_QUOTED = re.compile(
    "“.{0,40}?”(?= (?:is|has|lacks|for|does|runs|should|was) |$)", re.DOTALL
)  # the task's own words may say anything
_SUBJECTS = {"the text": "a text", "the picture": "a picture"}
# The first that matches counts. `{}` stands for what the sentence is about.
_KINDS = {
    "^too little of the design": "too little is there to count in full",
    "^smaller differences": "smaller differences",
    "^the canvas is": "the canvas has the wrong size",
    "^most things are": "everything is shifted or scaled",
    "background": "the background is wrong",
    "lie over each other": "the stacking order is wrong",
    "^there is paint": "there is stray paint",
    "^a picture that is not": "a picture is not wanted",
    "not in the target|once too often|should be gone": "{} is not wanted",
    "is missing": "{} is missing",
    "as the instruction asks|as it should$": "{} is not as the instruction asks",
    "was changed": "{} was damaged",
    "drawn as shapes": "a text is not made of text",
    " lacks | has “": "a text has the wrong words",
    "lines broken": "a text has other line breaks",
    " is in ": "a text has the wrong font",
    " is set ": "a text has the wrong spacing",
    "turned .* degrees|mirrored": "{} is turned or mirrored wrongly",
    "px too far|runs off|out of place": "{} is out of place",
    "% too |right area|another outline": "{} has the wrong size or outline",
    "should be #|another colour": "{} has the wrong colour",
    "cropped|replaced": "a picture is the wrong one, or cropped wrongly",
    "covered|hidden|faint": "{} is covered or faint",
}


@dataclass(frozen=True)
class LossTotal:
    """The amounts are means over the paired episodes, so a run's add up to 1 minus its mean reward."""

    kind: str
    baseline: float
    run: float
    baseline_share: float  # of the episodes that have it
    run_share: float
    example: str


def kind_of(sentence: str) -> str:
    plain = _QUOTED.sub("“”", sentence)
    subject = next((noun for start, noun in _SUBJECTS.items() if plain.startswith(start)), "a shape")
    return next((kind.format(subject) for pattern, kind in _KINDS.items() if re.search(pattern, plain)), OTHER)


def _losses(run: Run, outcome: Outcome) -> Iterator[tuple[str, str, float]]:
    """Each kind, sentence and amount."""
    if outcome.ended_by in ("closed", "crashed", "hung", "limit"):
        yield "the app was closed, crashed or overloaded", next(iter(outcome.warnings), outcome.ended_by), 1
        return
    result = (recording.head.result if (recording := run.recording(outcome)) else None) or {}
    listed = result.get("grade", {}).get("losses", [])
    yield from ((kind_of(loss["text"]), loss["text"], loss["amount"]) for loss in listed)
    if not listed and (lacking := 1 - (outcome.reward or 0)):
        yield _NO_REASONS, "the recording is gone, or its reward version gives none", lacking


def commonest_losses(baseline: Run, run: Run, keys: Sequence[Key]) -> list[LossTotal]:
    """The costliest first."""
    amounts, shares = (defaultdict[str, list[float]](lambda: [0, 0]) for _ in range(2))
    examples = defaultdict[str, Counter[str]](Counter)
    for side, one in enumerate((baseline, run)):
        for key in keys:
            weight = 1 / len(keys) / len(one.scored[key])
            for outcome in one.scored[key]:
                losses = list(_losses(one, outcome))
                for kind, sentence, amount in losses:
                    amounts[kind][side] += weight * amount
                    examples[kind][sentence] += 1
                for kind in {kind for kind, _, _ in losses}:
                    shares[kind][side] += weight
    totals = []
    for kind in sorted(amounts, key=lambda kind: -max(amounts[kind])):
        before, after, had, has = (round(number, 6) for number in (*amounts[kind], *shares[kind]))
        totals.append(LossTotal(kind, before, after, had, has, examples[kind].most_common(1)[0][0]))
    return totals
