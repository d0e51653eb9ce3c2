"""Studies a target once, and adds up what a submission earns."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from bridge.design import Design, render
from bridge.design.assets import Pixels
from bridge.design.fonts import FontSet
from bridge.errors import InvalidDesign
from bridge.protocol.grade import Grade, Wording
from bridge.scoring.canvas import on_target_canvas
from bridge.scoring.look import app_picture, survey
from bridge.scoring.look.background import Background
from bridge.scoring.look.copies import Copies
from bridge.scoring.look.drift import Drift, drifts
from bridge.scoring.look.grid import Grid, ramp
from bridge.scoring.look.originals import Originals
from bridge.scoring.look.pictures import TargetPictures
from bridge.scoring.look.scene import Scene
from bridge.scoring.look.shapes import FoundShapes
from bridge.scoring.look.strays import Strays
from bridge.scoring.look.tally import Findings, tally
from bridge.scoring.look.target_shapes import TargetShapes
from bridge.scoring.look.text import TargetText
from bridge.scoring.look.tolerance import Tolerance
from bridge.scoring.look.verdict import Thing, Verdict
from bridge.scoring.modes import Mode

_PAGE_WEIGHT = 0.04  # of all else, so that setting the background is a first step and little more
_LIKE_BLANK = 0.002
_LETTERED = 0.2  # what a text earns as outlines or as paint


class LookScorer:
    def __init__(self, target: Design, fonts: FontSet, mode: Mode) -> None:
        self._target, self._fonts = target, fonts
        self._grid, self._originals = Grid.of(target), Originals(target)
        self._tolerance = Tolerance(self._grid, mode)
        scene = Scene([target], self._grid, fonts, self._originals)
        self._text = TargetText(scene)
        shares, prominence = survey.shares(scene, ["picture", "paint"]), survey.prominence(scene)
        self._pictures = TargetPictures(scene, shares, prominence)
        self._shapes = TargetShapes(scene, shares, prominence, dict(enumerate(one.type for one in target.elements)))
        self._picture = render.render(target, (self._grid.width, self._grid.height), fonts)
        self._background = Background(self._shapes.paint, self._picture, self._shapes.covered, self._tolerance)
        self._strays = Strays(scene, self._picture, self._shapes, self._tolerance)
        self._copies = Copies(scene, self._picture, [one.points for one in self._pictures.wanted])
        things = [
            *self._text.things,
            *(one.thing for one in self._pictures.wanted),
            *(one.thing for one in self._shapes.wanted),
        ]
        self._weight = sum(thing.weight for thing in things)
        self._say = sum(thing.say for thing in things)
        self._blank = self._background.fit(np.full_like(self._shapes.paint, 255), [Drift()]).wrong
        if not self._weight and self._blank < _LIKE_BLANK:
            raise InvalidDesign("the target looks like a blank canvas, so there is nothing to score")

    def grade(self, submission: Design, export: Pixels | None) -> Grade:
        canvas = self.canvas_fit(submission)
        grades = (
            tally(self.findings(layers), canvas, submission, self._tolerance)
            for layers in self.as_shown(submission, export)
        )
        return max(grades, key=lambda grade: grade.reward)

    def canvas_fit(self, submission: Design) -> dict[str, float]:
        """A sentence, with the share of the reward that the submission's canvas leaves."""
        sizes = submission.width, submission.height, *self._grid.canvas
        sentence = "the canvas is {:g} x {:g} px where it should be {:g} x {:g}".format(*sizes)
        return {sentence: on_target_canvas(submission, self._target)[2]}

    def as_shown(self, submission: Design, export: Pixels | None) -> list[list[Design]]:
        """The submission on the target's canvas, under each way of making it look as the app's export does."""
        fitted, drawn = on_target_canvas(submission, self._target)[0], (submission.width, submission.height)
        ways = [[]] if export is None else app_picture.corrections(fitted, drawn, export, self._target, self._fonts)
        return [[fitted, *over] for over in ways]

    def findings(self, designs: Sequence[Design], *, forgive_drift: bool = True) -> Findings:
        scene, tolerance = Scene(designs, self._grid, self._fonts, self._originals), self._tolerance
        text = self._text.find_in(scene, tolerance)
        self._copies.unmask(scene)
        stray_text = self._strays.sort_letters(text.stray)
        pictures = self._pictures.find_in(scene, tolerance)
        paint = scene.paint()
        shapes = FoundShapes(self._shapes, paint, tolerance)
        sightings = [*text.sightings(), *pictures.sightings(), *shapes.sightings()] if forgive_drift else []
        ways = drifts(sightings, self._say, tolerance)
        judged = [
            [
                one.scaled(drift.credit, drift.sentence)
                for found in (text, pictures, shapes)
                for one in found.verdicts(tolerance, drift)
            ]
            for drift in ways
        ]
        verdicts = [
            self._or_lettered(max(same, key=lambda one: one.credit), scene, paint) for same in zip(*judged, strict=True)
        ]
        fit = self._background.fit(paint, ways)
        if self._blank >= _LIKE_BLANK:
            weight = _PAGE_WEIGHT * self._weight * math.sqrt(self._blank * self._background.area) if self._weight else 1
            page = Thing(-1, "background", "", "the background", (0, 0, *self._grid.canvas), weight)
            credit = 1 - float(ramp(fit.wrong, 0, self._blank))
            verdicts.append(Verdict(page, credit, {fit.sentence: 1 - credit}))
        junk = [
            *stray_text,
            *pictures.junk(scene, self._picture),
            *self._strays.borders(shapes, scene, paint, tolerance, ways),
        ]
        words = [*text.wordings(), *(Wording(target="", submitted=one.label) for one in stray_text)]
        return Findings(verdicts, junk, fit, self._background.area, words, scene, text)

    def _or_lettered(self, verdict: Verdict, scene: Scene, paint: Pixels) -> Verdict:
        thing = verdict.thing
        if thing.type != "text" or verdict.credit >= _LETTERED or not self._copies.painted(thing.index, scene, paint):
            return verdict
        return Verdict(thing, _LETTERED, {f"{thing.name} is drawn as shapes or pixels, not as text": 1 - _LETTERED})
