"""What a submission has spoilt that was right at the start."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from bridge.design import paths
from bridge.scoring.look.grid import length, ramp
from bridge.tasks.kinds.edit.inspection import Inspection
from bridge.tasks.kinds.edit.parts import ThingPart, is_same_junk
from bridge.tasks.kinds.edit.plan import Plan

_SMALLEST, _LARGEST = 0.45, 0.75  # what it costs to lose a thing altogether
_LARGE = 0.25  # of the weight of all things
_UNNOTICED = 0.003  # of a thing's credit, or of the background
_SPECK, _MUCH_JUNK = 5e-5, 0.04  # shares of the canvas
_SAME_COLOR = 1.0
_CLEARED = 0.8, 1  # the progress of a part over which what it hid comes to count
_UNCOVERED = 0.9  # of its credit: the start does not show how well the app holds a hidden thing
_NO_LONGER_LIVE = 0.5  # a loss of credit that equal pixels do not excuse, as of text that was turned into outlines


@dataclass(frozen=True)
class Damage:
    sentence: str
    cost: float  # the share that it takes of the reward
    box: paths.Bounds | None = None


def _felt(loss: float) -> float:
    """A small harm to what nobody asked to have touched is noticed more than its size says."""
    return math.sqrt(float(ramp(loss, _UNNOTICED, 1)))


def damage_in(found: Inspection, plan: Plan, shares: Sequence[float]) -> list[Damage]:
    """`shares` are the progress with each of the plan's parts."""
    harms = [*_things(found, plan, shares), *_junk(found, plan)]
    now, before = (one.findings.background.wrong for one in (found, plan.held))
    harms.append(Damage(found.findings.background.sentence, _LARGEST * _felt(now - before)))
    return [harm for harm in harms if harm.cost > 0]


def _things(found: Inspection, plan: Plan, shares: Sequence[float]) -> Iterator[Damage]:
    done = {part.key: share for part, share in zip(plan.parts, shares, strict=True) if isinstance(part, ThingPart)}
    grid, total = plan.grid, sum(one.thing.weight for one in found.verdicts.values())
    strange = np.minimum(length(found.colors - plan.colors), length(found.colors - plan.held.colors)) > _SAME_COLOR
    for key, verdict in found.verdicts.items():
        marks, held, best = found.marks[key], plan.held.marks[key], plan.best(key)
        before = math.prod(min(held.get(name, 1), mark) for name, mark in best.items())
        if key not in done and before < (due := _UNCOVERED * math.prod(best.values())):
            # The start hid it, and it must show once what hid it is out of the way.
            cleared = min((shares[place] for place in plan.parts_over(verdict.thing.box)), default=0)
            before += (due - before) * float(ramp(cleared, *_CLEARED))
        loss = 1 - math.prod(marks.values()) / before if before > 0 and not plan.follows_its_text(key) else 0
        x, y, width, height = grid.scale * np.array(verdict.thing.box)
        is_live = verdict.thing.type != "shape" and loss >= _NO_LONGER_LIVE
        if loss > 0 and (is_live or strange[grid.window((x, y, width, height), 1)].any()):
            most = _SMALLEST + (_LARGEST - _SMALLEST) * float(ramp(verdict.thing.weight / total, 0, _LARGE))
            known = plan.held.verdicts[key].faults
            sentence = max(verdict.faults, key=lambda one: verdict.faults[one] - known.get(one, 0), default="")
            cost = most * _felt(loss) * (1 - done.get(key, 0))
            yield Damage(sentence or f"{verdict.thing.name} was changed", cost, verdict.thing.box)


def _junk(found: Inspection, plan: Plan) -> Iterator[Damage]:
    for junk in found.findings.junk:
        excused = sum(old.area for old in plan.held.findings.junk if is_same_junk(junk, old))
        cost = _LARGEST * math.sqrt(float(ramp(junk.area - 1.5 * excused, _SPECK, _MUCH_JUNK)))
        yield Damage(junk.sentence, cost, junk.box)
