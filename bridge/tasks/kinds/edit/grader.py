"""The reward of an edit: how much of the way from the start to the goal a submission has come."""

from __future__ import annotations

from bridge.design import Design
from bridge.design.fonts import FontSet
from bridge.errors import InvalidInput
from bridge.protocol.grade import Grade
from bridge.scoring import Scorer
from bridge.tasks.edit import Edit


class EditGrader:
    def __init__(self, edit: Edit, goal: Design, fonts: FontSet) -> None:
        self._scorer = Scorer(goal, fonts)
        self._start = self._scorer.grade(edit.start).reward
        if self._start >= 1:
            raise InvalidInput("the start and the goal look the same, so there is nothing to edit")

    def grade(self, submission: Design, export: bytes | None = None) -> Grade:
        grade = self._scorer.grade(submission, export)
        return grade.model_copy(update={"reward": max(0.0, (grade.reward - self._start) / (1 - self._start))})
