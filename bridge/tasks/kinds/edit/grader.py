"""The reward of an edit: the share of its parts that are done, less for any damage. docs/edits.md explains it."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

from bridge.design import Design, fidelity, paths
from bridge.design.fonts import FontSet
from bridge.errors import InvalidInput
from bridge.protocol.grade import Grade
from bridge.scoring.canvas import on_target_canvas
from bridge.scoring.look.tally import ranked, tally
from bridge.tasks.edit import Edit
from bridge.tasks.kinds.edit.changes import compare
from bridge.tasks.kinds.edit.damage import Damage, damage_in
from bridge.tasks.kinds.edit.fair_goal import FairGoals
from bridge.tasks.kinds.edit.inspection import Inspection
from bridge.tasks.kinds.edit.parts import Progress
from bridge.tasks.kinds.edit.plan import Plan, Start


@dataclass(frozen=True)
class _Account:
    found: Inspection
    progress: list[Progress]
    done: float
    damage: list[Damage]

    @classmethod
    def of(cls, found: Inspection, plan: Plan) -> _Account:
        progress = [part.progress(found) for part in plan.parts]
        shares, weights = [one.share for one in progress], [part.weight for part in plan.parts]
        done = sum(weight * share for weight, share in zip(weights, shares, strict=True)) / (sum(weights) or 1)
        return cls(found, progress, done, damage_in(found, plan, shares))

    @property
    def kept(self) -> float:
        return math.prod(1 - harm.cost for harm in self.damage)


class EditGrader:
    """Grades any number of submissions. Threads may share it."""

    def __init__(self, edit: Edit, goal: Design, fonts: FontSet) -> None:
        self._goal, self._start = goal, Start(edit.start, edit.held or edit.start, fonts)
        self._plan = Plan(self._start, goal, edit.leeway)
        if not (self._plan.parts or edit.held):
            raise InvalidInput("the start and the goal look the same, so there is nothing to edit")
        self._fair = FairGoals(edit, goal, compare(edit.start, goal, fonts).origins, fonts)

    def grade(self, submission: Design, export: bytes | None = None) -> Grade:
        plan = self._plan_for(submission)
        read = _Account.of(plan.inspect(plan.scorer.as_shown(submission, None)[0]), plan)
        if export is not None and read.done:
            ways = plan.scorer.as_shown(submission, fidelity.on_white(export))
            shown = [_Account.of(plan.inspect(layers), plan) if layers[1:] else read for layers in ways]
            # The app's picture decides what was done. That it draws the start in its own way is no damage.
            harmless = max((read, *shown), key=lambda account: account.kept)
            read = replace(max(shown, key=lambda account: account.done), damage=harmless.damage)
        return _as_grade(read, plan, submission)

    def _plan_for(self, submission: Design) -> Plan:
        goal, leeway = self._fair.nearest(on_target_canvas(submission, self._goal)[0])
        plan = self._plan if goal == self._goal else Plan(self._start, goal, leeway)
        # A reading under which a part has vanished, as when a shape takes the colour behind it, is not fair.
        return plan if len(plan.parts) >= len(self._plan.parts) else self._plan


def _as_grade(account: _Account, plan: Plan, submission: Design) -> Grade:
    canvas = plan.scorer.canvas_fit(submission)
    account = replace(account, damage=[*account.damage, *(Damage(text, 1 - fit) for text, fit in canvas.items())])
    losses, total = dict[str, tuple[float, paths.Bounds | None]](), sum(part.weight for part in plan.parts)

    def charge(sentence: str, amount: float, box: paths.Bounds | None) -> None:
        losses[sentence] = losses.get(sentence, (0, box))[0] + amount, box

    for part, progress in zip(plan.parts, account.progress, strict=True):
        charge(progress.sentence, (1 - progress.share) * part.weight / total, part.box)
    blame = [-math.log(max(1 - harm.cost, 1e-12)) for harm in account.damage]
    for harm, share in zip(account.damage, blame, strict=True):
        charge(harm.sentence, account.done * (1 - account.kept) * share / (sum(blame) or 1), harm.box)
    reward = round(account.done * account.kept, 6)
    terms = {"reward": reward, "structure": round(account.done, 6), "visual": round(account.kept, 6), "gate": 1.0}
    whole = tally(account.found.findings, canvas, submission, plan.tolerance)
    return whole.model_copy(update=terms | {"losses": ranked(losses, reward)})
