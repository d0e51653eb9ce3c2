"""Reward version 1."""

from __future__ import annotations

import math
from typing import Literal, get_args

import numpy as np
from scipy.optimize import linear_sum_assignment

from bridge.design import Design, render
from bridge.design.fonts import FontSet, default_fonts
from bridge.errors import InvalidDesign, InvalidInput
from bridge.scoring import visual
from bridge.scoring.features import Subject, subjects_of
from bridge.scoring.grade import Grade, Match, Unmatched
from bridge.scoring.similarity import color_closeness, compare

Mode = Literal["reference", "description"]

VERSIONS = (1, 3)
DEFAULT_VERSION = 1
MODES = get_args(Mode)
WEIGHTS = {"structure": 0.60, "visual": 0.30, "order": 0.05, "background": 0.05}

_WEAKEST_MATCH = 0.1
_COST_OF_EXTRA = 0.5  # of a missing element
_SAME_ASPECT = 0.005
_WHITE = "#ffffff"


def score(
    submission: Design,
    target: Design,
    fonts: FontSet | None = None,
    version: int = DEFAULT_VERSION,
    mode: Mode = "reference",
) -> Grade:
    return Scorer(target, fonts, version, mode).grade(submission)


class Scorer:
    """Grades any number of submissions against one target, which it studies once."""

    def __init__(
        self, target: Design, fonts: FontSet | None = None, version: int = DEFAULT_VERSION, mode: Mode = "reference"
    ) -> None:
        if version not in VERSIONS:
            raise InvalidInput(f"there is no reward version {version}; choose from {', '.join(map(str, VERSIONS))}")
        if mode not in MODES:
            raise InvalidInput(f"there is no mode {mode!r:.40}; choose from {', '.join(MODES)}")
        self.version, self.mode = version, mode
        self.target, self._fonts = target, fonts or default_fonts()
        self._background, self._subjects = subjects_of(target, self._fonts)
        if not self._subjects and self._background == _WHITE:
            raise InvalidDesign("the target is a blank canvas, so there is nothing to score")
        self._size = visual.working_size(target)
        self._look = visual.Look(target, self._size, self._fonts)
        self._blank_likeness = self._look.likeness(visual.Look(target.blank(), self._size, self._fonts))

    def grade(self, submission: Design) -> Grade:
        submission, zoom = self._on_target_canvas(submission)
        background, subjects = subjects_of(submission, self._fonts, zoom)
        matches = self._match(subjects)
        matched_targets, matched_subjects = {m.target for m in matches}, {m.submitted for m in matches}
        missing = [_unmatched(subject) for subject in self._subjects if subject.index not in matched_targets]
        extra = [_unmatched(subject) for subject in subjects if subject.index not in matched_subjects]

        terms = {"background": self._background_term(background, bool(matches))}
        earned, wanted = sum(match.score for match in matches), len(self._subjects)
        if not wanted:  # the background is all there is to build
            earned, wanted = terms["background"], 1
        terms["structure"] = earned / (wanted + _COST_OF_EXTRA * len(extra))
        terms["order"] = self._order(matches) if self._subjects else terms["structure"]
        likeness = self._look.likeness(visual.Look(submission, self._size, self._fonts))
        terms["visual"] = _above_blank(likeness, self._blank_likeness, tie=terms["structure"])
        reward = sum(WEIGHTS[name] * term for name, term in terms.items())
        return Grade(
            reward=round(reward, 6),
            **{name: round(term, 6) for name, term in terms.items()},
            matches=matches,
            missing=missing,
            extra=extra,
        )

    def _on_target_canvas(self, submission: Design) -> tuple[Design, float]:
        """A canvas of the target's aspect ratio is rescaled; any other is cut or extended at its right and bottom."""
        across, down = self.target.width / submission.width, self.target.height / submission.height
        if abs(across / down - 1) <= _SAME_ASPECT:
            return submission, math.sqrt(across * down)
        return submission.but(width=self.target.width, height=self.target.height), 1

    def _match(self, subjects: list[Subject]) -> list[Match]:
        diagonal = math.hypot(self.target.width, self.target.height)
        table = [[compare(wanted, given, diagonal) for given in subjects] for wanted in self._subjects]
        scores = np.array([[likeness.score if likeness else 0 for likeness in row] for row in table])
        if not scores.size:
            return []
        scores[scores < _WEAKEST_MATCH] = 0
        # Between identical twins, prefer the pairing that keeps their order.
        rows, columns = np.indices(scores.shape)
        chosen = zip(
            *linear_sum_assignment(scores - 1e-9 * ((rows - columns) / max(scores.shape)) ** 2, maximize=True),
            strict=True,
        )
        return [
            Match(
                target=self._subjects[row].index,
                submitted=subjects[column].index,
                type=self._subjects[row].element.type,
                label=self._subjects[row].label,
                score=round(likeness.score, 6),
                terms={name: round(term, 6) for name, term in likeness.terms.items()},
            )
            for row, column in chosen
            if scores[row, column] and (likeness := table[row][column])
        ]

    def _order(self, matches: list[Match]) -> float:
        """Among matched elements that overlap, the share of pairs stacked rightly; scaled by the share matched."""
        if not matches:
            return 0
        boxes = np.array([render.canvas_ink(self.target.elements[match.target], self._fonts) for match in matches])
        low, high = boxes[:, :2], boxes[:, :2] + boxes[:, 2:]
        overlapping = np.triu(((low[:, None] < high[None]) & (low[None] < high[:, None])).all(axis=-1), 1)
        places = np.array([match.submitted for match in matches])
        right = (places[:, None] < places[None])[overlapping]
        return float(right.mean() if right.size else 1) * len(matches) / len(self._subjects)

    def _background_term(self, background: str, anything_matched: bool) -> float:
        """Leaving a white canvas white counts only once something has been built on it."""
        closeness, blank = (color_closeness(self._background, other) for other in (background, _WHITE))
        if blank > 0.5 and self._subjects:
            return closeness * anything_matched
        return _above_blank(closeness, blank, tie=0)


def _above_blank(likeness: float, blank: float, tie: float) -> float:
    """0 for what the untouched canvas gets, 1 for a perfect copy. `tie` is for a target that looks blank."""
    return tie if blank > 1 - 1e-6 else min(1, max(0, (likeness - blank) / (1 - blank)))


def _unmatched(subject: Subject) -> Unmatched:
    return Unmatched(index=subject.index, type=subject.element.type, label=subject.label)
