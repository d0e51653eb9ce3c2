"""From findings to one reward, and to losses that add up to what it lacks."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from bridge.design import Design, paths
from bridge.protocol.grade import Grade, Loss, Match, Unmatched, Wording
from bridge.scoring.look.background import Fit
from bridge.scoring.look.elements import Painters
from bridge.scoring.look.scene import Scene
from bridge.scoring.look.text import FoundText
from bridge.scoring.look.tolerance import Tolerance
from bridge.scoring.look.verdict import Junk, Verdict

BACKGROUND_COST = 0.65  # of a whole canvas in the wrong colour
_GROUND_COST = 0.9  # of a picture or shape that fills it and is missing
JUNK_COST = 0.88  # by the root of its share of the canvas
GATE = 0.6, 1.8  # below this sum the reward falls faster, by this power
_SPECK = 6e-4  # a share of the canvas: junk this small costs by its area, not by its root
_LEAST_LOSS = 0.0005

_Losses = dict[str, tuple[float, paths.Bounds | None]]


@dataclass(frozen=True)
class Findings:
    verdicts: Sequence[Verdict]
    junk: Sequence[Junk]
    background: Fit
    background_area: float
    words: list[Wording]
    scene: Scene
    text: FoundText


def tally(findings: Findings, factors: Mapping[str, float], submission: Design, tolerance: Tolerance) -> Grade:
    """`factors` are further sentences, each with the share of the reward that it leaves."""
    verdicts, losses = findings.verdicts, _Losses()

    def charge(sentence: str, amount: float, box: paths.Bounds | None = None, into: _Losses = losses) -> None:
        if amount > 0:
            before, first_box = into.get(sentence, (0, box))
            into[sentence] = before + amount, box if box == first_box else None

    total = sum(one.thing.weight for one in verdicts)
    earned = sum(one.thing.weight * one.credit for one in verdicts) / total
    # These scale all that was earned. Each is held as minus the log of its factor, so that they add.
    scaling = _Losses()
    for one in verdicts:
        for sentence, lost in one.faults.items():
            box = one.thing.box if one.thing.index >= 0 else None
            charge(sentence, lost * one.thing.weight / total, box)
            charge(sentence, lost * one.thing.ground * _GROUND_COST, box, scaling)
    charge(
        findings.background.sentence,
        findings.background.wrong * findings.background_area * BACKGROUND_COST,
        None,
        scaling,
    )
    area = sum(one.area for one in findings.junk)
    for junk in findings.junk:
        charge(junk.sentence, JUNK_COST * junk.area / math.sqrt(area + _SPECK), junk.box, scaling)
    for sentence, factor in factors.items():
        charge(sentence, -math.log(max(factor, 1e-12)), None, scaling)
    exponent = sum(amount for amount, _ in scaling.values())
    kept = earned * math.exp(-exponent)
    for sentence, (amount, box) in scaling.items():
        charge(sentence, (earned - kept) * amount / exponent, box)
    gate = min(1, kept / GATE[0]) ** GATE[1]
    charge("too little of the design is there for it to count in full", kept * (1 - gate))
    reward = round(kept * gate, 6)

    things = [one for one in verdicts if one.thing.index >= 0]
    named = [one for one in things if one.thing.type != "shape"]
    matches, missing, extra = _elements(things, findings, submission)
    return Grade(
        version=4,
        mode=tolerance.mode,
        reward=reward,
        structure=round(earned, 6),
        visual=round(math.exp(-exponent), 6),
        order=_mean(
            things, [one.terms.get("visibility", one.terms.get("presence", one.credit)) for one in things], earned
        ),
        background=round(1 - findings.background.wrong, 6),
        coverage=_mean(named, [one.terms.get("visibility", 0) for one in named], earned)
        if tolerance.described
        else None,
        gate=round(gate, 6),
        losses=ranked(losses, reward),
        words=findings.words,
        matches=matches,
        missing=missing,
        extra=extra,
    )


def _mean(verdicts: Sequence[Verdict], values: Sequence[float], otherwise: float) -> float:
    total = sum(one.thing.weight for one in verdicts)
    weighted = sum(one.thing.weight * value for one, value in zip(verdicts, values, strict=True))
    return round(weighted / total if total else otherwise, 6)


def ranked(losses: _Losses, reward: float) -> list[Loss]:
    listed = [
        Loss(text=text, amount=round(amount, 6), box=box)
        for text, (amount, box) in losses.items()
        if amount >= _LEAST_LOSS
    ]
    listed.sort(key=lambda loss: -loss.amount)
    rest = round(1 - reward - sum(loss.amount for loss in listed), 6)
    if rest >= _LEAST_LOSS or (rest > 0 and not listed):
        listed.append(Loss(text="smaller differences", amount=rest))
    elif listed:  # too little to show
        listed[0].amount = round(listed[0].amount + rest, 6)
    return sorted(listed, key=lambda loss: -loss.amount)


def _elements(
    verdicts: Sequence[Verdict], findings: Findings, submission: Design
) -> tuple[list[Match], list[Unmatched], list[Unmatched]]:
    """Names elements for people to look at. The reward does not depend on it."""
    painters, count = Painters(findings.scene), len(submission.elements)
    matches, missing, extra = dict[int, Match](), dict[int, Unmatched](), dict[int, Unmatched]()
    for one in verdicts:
        thing = one.thing
        if thing.index in matches or thing.index in missing:  # an underline, after its text
            continue
        if not one.terms:
            missing[thing.index] = Unmatched(index=thing.index, type=thing.type, label=thing.label)
        elif (
            index := painters.likeliest(thing.box) if one.submitted is None else one.submitted
        ) is not None and index < count:
            terms = {name: round(term, 6) for name, term in one.terms.items()}
            matches[thing.index] = Match(
                target=thing.index,
                submitted=index,
                type=thing.type,
                label=thing.label,
                score=round(one.credit, 6),
                terms=terms,
            )
    for junk in findings.junk:
        index = painters.likeliest(junk.box) if junk.index is None else junk.index
        if junk.area > _SPECK / 20 and index is not None and index < count:
            element = submission.elements[index]
            extra[index] = Unmatched(
                index=index, type=element.type, label=junk.label[:60] or getattr(element, "shape", "")
            )
    return (
        [matches[key] for key in sorted(matches)],
        [missing[key] for key in sorted(missing)],
        [extra[key] for key in sorted(extra)],
    )
