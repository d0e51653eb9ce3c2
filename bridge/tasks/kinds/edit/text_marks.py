"""Marks a text aspect by aspect, so that one mended letter shows beside all else that could be wrong with it."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from bridge.design import Text, color, render
from bridge.design.color_names import fairly_called
from bridge.design.fonts import FontSet
from bridge.scoring.audit import Contrast
from bridge.scoring.look.grid import apart
from bridge.scoring.look.letters import Letter
from bridge.scoring.look.tolerance import Tolerance
from bridge.scoring.look.verdict import Verdict
from bridge.tasks.edit import READABLE, Leeway

Marks = dict[str, float]
"""From 0 to 1 for each aspect. One that could not be judged is left out."""

Pairs = Sequence[tuple[Letter, Letter]]  # the goal's letter, and the one that stands for it
TEXT_ASPECTS = "wording", "position", "lines", "size", "spacing", "angle", "font", "color", "visibility"
_ABOVE, _BELOW = 1.3, 0.5  # ems from the baseline: as far as an app's text box may reach
_ASCENT = 0.3  # ems
_NEARLY_READABLE = 0.9  # the most that text earns while it fails the audit


def plain_marks(verdict: Verdict) -> Marks:
    if not (terms := verdict.terms):
        return {"wording": verdict.credit}
    return {"wording": terms["words"] * terms["content"]} | {name: terms[name] for name in TEXT_ASPECTS[1:]}


def is_reset(old: Text, new: Text) -> bool:
    """Whether its letters take up other room, so that apps may place and wrap them in different ways."""

    def letters(text: Text) -> list[object]:
        styles = [(run, (run.font, run.size, run.weight, run.italic, run.letter_spacing)) for run in text.runs]
        return [(char, style) for run, style in styles for char in run.text]

    return letters(old) != letters(new)


@dataclass(frozen=True)
class _Block:
    """The box around some letters, turned so that their lines run across."""

    low: complex
    high: complex
    lines: int

    @classmethod
    def of(cls, letters: Sequence[Letter], turn: complex) -> _Block:
        points = np.array([(one.start - _ABOVE * one.down, one.end + _BELOW * one.down) for one in letters]) / turn
        low, high = (complex(pick(points.real), pick(points.imag)) for pick in (np.min, np.max))
        return cls(low, high, len({(one.layer, one.line) for one in letters}))

    @property
    def centre(self) -> complex:
        return (self.low + self.high) / 2

    @property
    def extent(self) -> complex:
        return self.high - self.low

    def grown_from(self, extent: complex) -> tuple[complex, complex]:
        """The centres of a block of that extent which shares this one's first corner, and its last."""
        return self.low + extent / 2, self.high - extent / 2


def beyond(value: float, *allowed: float) -> float:
    """How far it lies outside the range of the allowed values."""
    return value - min(max(value, min(allowed)), max(allowed))


@dataclass(frozen=True)
class ChangedText:
    """A text that the edit changes or adds, with all that is fair in it."""

    goal: Text
    wanted: Sequence[Letter]
    before: Sequence[Letter]  # in the start
    reset: bool
    leeway: Leeway
    tolerance: Tolerance
    fonts: FontSet

    @property
    def _turn(self) -> complex:
        return self.wanted[0].along / abs(self.wanted[0].along)

    @property
    def is_moved(self) -> bool:
        """By more than the change in its extent explains."""
        if not self.before:
            return False
        old, new = (_Block.of(letters, self._turn) for letters in (self.before, self.wanted))
        offset = self._less_ascent(_outside(new.centre, *old.grown_from(new.extent)))
        return bool(self.tolerance.distance(np.array([offset]))[0] > 0)

    def _less_ascent(self, offset: complex) -> complex:
        """Each app has its own rule for how far a face's first baseline lies below the top of its box."""
        is_refaced = bool(self.before) and {one.face for one in self.before} != {one.face for one in self.wanted}
        free = _ASCENT * self.wanted[0].em * (is_refaced or bool(self.leeway.fonts))
        return complex(offset.real, beyond(offset.imag, -free, free))

    def marks(
        self, verdict: Verdict, pairs: Pairs, typed: Sequence[Letter], contrasts: Callable[[], Sequence[Contrast]]
    ) -> Marks:
        marks, leeway = plain_marks(verdict), self.leeway
        if not verdict.terms:
            return marks
        fair = Marks()
        if leeway.scale:
            logs = np.log([b.em / a.em for a, b in pairs])
            chosen = np.clip(np.median(logs), *np.log(leeway.scale))
            fair |= {"size": float(self.tolerance.size(logs - chosen).mean()), "spacing": 1}
        if leeway.fonts or leeway.weights:
            share = float(np.mean([self._has_fair_face(a, b) for a, b in pairs]))
            fair |= {name: marks[name] + share * (1 - marks[name]) for name in ("font", "spacing")}
            if _as_typed(typed) == _as_typed(self.wanted):  # a fair face may draw only capitals
                fair["wording"] = 1
        if leeway.color == READABLE:
            fair["color"] = _readability(typed, contrasts())
            marks["color"] = 0  # the goal's colour is no better than another
        elif leeway.color:
            fair["color"] = self._named_color(pairs, leeway.color)
        if self.reset or leeway.centre or leeway.scale or leeway.fonts or leeway.weights:
            fair |= self._place(typed)
        return marks | {name: max(marks[name], mark) for name, mark in fair.items()}

    def _has_fair_face(self, wanted: Letter, typed: Letter) -> bool:
        face, weights = typed.face, self.leeway.weights
        nearest = self.fonts.face(face.family, wanted.face.weight, wanted.face.italic)  # the family may lack the goal's
        if face.family not in (wanted.face.family, *self.leeway.fonts) or face.italic != nearest.italic:
            return False
        return weights[0] <= face.weight <= weights[1] if weights else face.weight == nearest.weight

    def _named_color(self, pairs: Pairs, name: str) -> float:
        def fair(letter: Letter) -> bool:
            assert letter.rgb is not None
            return fairly_called(color.to_hex(*letter.rgb[:3].clip(0, 255) / 255), name)

        wanted, typed = (np.array([pair[side].rgb for pair in pairs]) for side in (0, 1))
        named = [fairly_called(a.color, name) and (fair(b) or _same_paint(a, b, name)) for a, b in pairs]
        return float(np.maximum(self.tolerance.color(apart(wanted, typed)), named).mean())

    def _place(self, typed: Sequence[Letter]) -> Marks:
        turn, grid = self._turn, self.tolerance.grid
        found, wanted = _Block.of(typed, turn), _Block.of(self.wanted, turn)
        if self.leeway.centre:
            x, y, width, height = render.canvas_ink(self.goal, self.fonts)
            ink, region = complex(x + width / 2, y + height / 2), self.leeway.centre
            moves = (grid.scale * (complex(*corner) - ink) for corner in (region[:2], region[2:]))
            offset = _outside((found.centre - wanted.centre) * turn, 0, *moves)
        else:
            blocks = [wanted, *([_Block.of(self.before, turn)] if self.before and not self.is_moved else [])]
            anchors = [centre for block in blocks for centre in block.grown_from(found.extent)]
            offset = self._less_ascent(_outside(found.centre, *anchors))
            if not self._is_resized:  # then it keeps its alignment, or is centred again where it was
                aligned = {"right": anchors[1], "center": wanted.centre}.get(self.goal.align, anchors[0])
                across = min((found.centre.real - one.real for one in (aligned, blocks[-1].centre)), key=abs)
                offset = complex(across, offset.imag)
        marks = {"position": float(self.tolerance.near(np.array([offset]))[0])}
        zoom = max(1, max(one.em for one in typed) / max(one.em for one in self.wanted))
        wraps_fairly = found.lines <= wanted.lines * zoom + 1 and len({one.layer for one in typed}) == 1
        return marks | ({"lines": 1} if wraps_fairly else {})

    @property
    def _is_resized(self) -> bool:
        sizes = [max(one.em for one in letters) for letters in (self.before or self.wanted, self.wanted)]
        return bool(self.leeway.scale) or not math.isclose(*sizes, rel_tol=1e-3)


def _as_typed(letters: Sequence[Letter]) -> list[str]:
    texts = ((letter.layer.element, letter.offset) for letter in letters)
    return [text.text[offset : offset + 1] for text, offset in texts if isinstance(text, Text)]


def _same_paint(wanted: Letter, typed: Letter, name: str) -> bool:
    """Translucent text is of the colour that was chosen for it, whatever it looks like."""
    alphas = [color.alpha_of(one.color) * one.layer.element.opacity for one in (wanted, typed)]
    return fairly_called(typed.color, name) and abs(alphas[0] - alphas[1]) < 0.02


def _outside(point: complex, *corners: complex) -> complex:
    return complex(
        beyond(point.real, *(one.real for one in corners)), beyond(point.imag, *(one.imag for one in corners))
    )


def _readability(typed: Sequence[Letter], contrasts: Sequence[Contrast]) -> float:
    elements = {letter.layer.index for letter in typed}
    shares = [math.log(run.ratio) / math.log(run.threshold) for run in contrasts if run.element in elements]
    return 1 if (least := min(shares, default=0)) >= 1 else _NEARLY_READABLE * max(0, least)
