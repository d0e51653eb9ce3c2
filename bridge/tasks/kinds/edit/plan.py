"""Studies the way from a start to one goal: the parts of the edit, and what must stay as it is."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage

from bridge.design import Design, Element, Shape, Text, color, paths, render
from bridge.design.fonts import FontSet
from bridge.errors import InvalidDesign
from bridge.scoring.look.grid import Floats, Grid, Mask, length
from bridge.scoring.look.letters import Letter, read_letters
from bridge.scoring.look.originals import Originals
from bridge.scoring.look.reward import LookScorer
from bridge.scoring.look.scene import Scene
from bridge.scoring.look.tolerance import Tolerance
from bridge.scoring.look.verdict import Junk, quoted
from bridge.tasks.edit import Leeway
from bridge.tasks.kinds.edit.changes import Change, compare, overlap
from bridge.tasks.kinds.edit.inspection import Inspection, Key, colors_of
from bridge.tasks.kinds.edit.parts import Part, PixelPart, ThingPart
from bridge.tasks.kinds.edit.text_marks import TEXT_ASPECTS, ChangedText, Marks, is_reset

_LEAST_GAP, _FULL_GAP = 0.002, 0.02  # in a mark: no change at all, and one that counts as a whole part
_LEAST_WORDING = 1e-5  # apps do not round words
_FOLLOWS_LETTERS = {"position", "lines", "spacing"}
_SAME_COLOR, _EDGE_SLACK = 1.5, 0.35  # a colour difference, and a share of the contrast of an edge that is near
_LEAST_DIFFERENCE = 1.5  # beyond that slack
_LEAST_PIXELS, _FULL_PIXELS = 4, 16


def _letters(design: Design, grid: Grid, fonts: FontSet) -> dict[int, list[Letter]]:
    by_element = defaultdict[int, list[Letter]](list)
    for letter in read_letters(Scene([design], grid, fonts, Originals(design)))[0]:
        by_element[letter.layer.index].append(letter)
    return by_element


@dataclass(frozen=True)
class Start:
    design: Design
    held: Design  # as it was read back from the app
    fonts: FontSet

    @cached_property
    def letters(self) -> dict[int, list[Letter]]:
        return _letters(self.design, Grid.of(self.design), self.fonts)

    @cached_property
    def held_marks(self) -> dict[Key, Marks]:
        """How well the app holds each thing of the start."""
        if self.held is self.design:
            return {}
        try:
            scorer = LookScorer(self.design, self.fonts, "reference")
        except InvalidDesign:  # it is blank
            return {}
        return Inspection.of(scorer, scorer.as_shown(self.held, None)[0], {}).marks


class Plan:
    def __init__(self, start: Start, goal: Design, leeway: Sequence[Leeway]) -> None:
        self._start, self._goal, self._fonts, self.grid = start, goal, start.fonts, Grid.of(goal)
        self.scorer, self.tolerance = LookScorer(goal, start.fonts, "reference"), Tolerance(self.grid, "reference")
        comparison = compare(start.design, goal, start.fonts)
        self._changes, self._origins = comparison.changes, comparison.origins
        self._texts = dict(self._changed_texts({one.element: one for one in leeway}))
        self._written = self.inspect([start.design])
        self.held = (
            self._written if start.held is start.design else self.inspect(self.scorer.as_shown(start.held, None)[0])
        )
        self.colors = colors_of([goal], self.grid, start.fonts)
        found = self._parts()
        self.parts, self._changes_of_parts = [part for part, _ in found], [change for _, change in found]

    def inspect(self, designs: Sequence[Design]) -> Inspection:
        return Inspection.of(self.scorer, designs, self._texts)

    def best(self, key: Key) -> Marks:
        """The marks of a thing that is as right as the app can hold it."""
        held = self._start.held_marks.get((self._origins.get(key[0], -1), key[1]), {})
        return {name: held.get(name, 1) for name in (TEXT_ASPECTS if "wording" in self.held.marks[key] else ["look"])}

    def parts_over(self, box: paths.Bounds) -> list[int]:
        """The places in `parts` of those that could uncover a thing there: what lay over it, or else the order."""
        changes = dict(enumerate(self._changes_of_parts))
        over = [
            place
            for place, change in changes.items()
            if change and change.old is not None and _meet(self._boxes(change)[0], box)
        ]
        return over or [place for place, change in changes.items() if not change]

    def follows_its_text(self, key: Key) -> bool:
        """An underline goes wherever its letters may."""
        return key[1] > 0 and key[0] in self._texts and self._texts[key[0]].reset

    def _changed_texts(self, leeway: dict[int, Leeway]) -> Iterator[tuple[int, ChangedText]]:
        elements = self._goal.elements
        changes = [one for one in self._changes if one.new is not None and isinstance(elements[one.new], Text)]
        letters = _letters(self._goal, self.grid, self._fonts) if changes else {}
        for change in changes:
            if change.new is not None and change.new in letters and isinstance(new := elements[change.new], Text):
                old = None if change.old is None else self._start.design.elements[change.old]
                before = [] if change.old is None else self._start.letters.get(change.old, [])
                reset = is_reset(old, new) if isinstance(old, Text) else change.new not in self._origins
                own = leeway.get(change.new, Leeway(element=change.new))
                yield change.new, ChangedText(new, letters[change.new], before, reset, own, self.tolerance, self._fonts)

    def _parts(self) -> list[tuple[Part, Change | None]]:
        things = {change: list(self._thing_parts(change)) for change in self._changes}
        parts: list[tuple[Part | None, Change | None]] = [(part, one) for one, own in things.items() for part in own]
        areas = {change: self._area(change) for change in self._changes}
        nothing = np.zeros((self.grid.height, self.grid.width), bool)
        touched = sum(areas.values(), nothing.astype(int))
        for change, area in areas.items():
            if not things[change]:  # what other changes do there is left out, if anything else is left
                unseen = self._unseen_part(change, area & (touched == 1)) or self._unseen_part(change, area)
                parts.append((unseen, change))
        page = nothing
        if color.over(self._goal.background) != color.over(old := self._start.design.background):
            page = length(colors_of([self._goal.but(background=old)], self.grid, self._fonts) - self.colors) > 0
            recoloured = self._pixel_part("the background does not have its new colour", None, page & (touched == 0))
            parts.append((recoloured, None))
        rest = ~page & (touched == 0)
        parts.append((self._pixel_part("things do not lie over each other in the right order", None, rest), None))
        return [(part, change) for part, change in parts if part]

    def _thing_parts(self, change: Change) -> Iterator[ThingPart]:
        for key, written in self._written.marks.items():
            if key[0] != change.new or self.follows_its_text(key):
                continue
            best, held, ways, weight = self.best(key), self.held.marks[key], {}, 0.0
            for name, gap in self._gaps(key, written).items():
                if (first := held.get(name, 0)) < 1 - gap / 4:  # or else the app does not show the difference
                    ways[name] = first, min(1, max(best[name], first + gap / 2))
                    weight = max(weight, 1 if name == "wording" else min(1, gap / _FULL_GAP))
            if ways:
                kept = {name: mark for name, mark in best.items() if name not in ways}
                yield ThingPart(key, self.held.verdicts[key].thing.box, weight, ways, kept, self._junk_of(change))

    def _gaps(self, key: Key, written: Marks) -> Marks:
        text, incidental = self._texts.get(key[0]), set[str]()
        if text and text.reset:
            incidental = _FOLLOWS_LETTERS - ({"position"} if text.is_moved else set())
        gaps = {
            name: 1 - mark
            for name, mark in written.items()
            if 1 - mark >= (_LEAST_WORDING if name == "wording" else _LEAST_GAP)
        }
        return {name: gap for name, gap in gaps.items() if name not in incidental} or gaps

    def _junk_of(self, change: Change) -> list[Junk]:
        if change.old is None:
            return []
        old = self._start.design.elements[change.old]

        def is_paint(junk: Junk) -> bool:
            return not isinstance(old, Text) and overlap(junk.box, render.canvas_ink(old, self._fonts)) > 0.5

        return [
            junk
            for junk in self._written.findings.junk
            if junk.area > 0 and (junk.index == change.old or (junk.index is None and is_paint(junk)))
        ]

    def _boxes(self, change: Change) -> list[paths.Bounds]:
        sides = (self._start.design, change.old), (self._goal, change.new)
        return [render.canvas_ink(design.elements[index], self._fonts) for design, index in sides if index is not None]

    def _area(self, change: Change) -> Mask:
        area = np.zeros((self.grid.height, self.grid.width), bool)
        for x, y, width, height in self.grid.scale * np.array(self._boxes(change)):
            area[self.grid.window((x, y, width, height), 2)] = True
        return area

    def _unseen_part(self, change: Change, area: Mask) -> PixelPart | None:
        if change.new is not None:
            sentence = f"{_name(self._goal.elements[change.new])} does not look as it should"
            return self._pixel_part(sentence, self._boxes(change)[-1], area)
        assert change.old is not None
        named = [junk for junk in self._junk_of(change) if junk.index is not None]
        sentence = f"{_name(self._start.design.elements[change.old])} should be gone"
        return self._pixel_part(sentence, self._boxes(change)[0], area, named)

    def _pixel_part(
        self, sentence: str, box: paths.Bounds | None, area: Mask, old: Sequence[Junk] = ()
    ) -> PixelPart | None:
        slack, (written, held) = self._slack, self._ways
        where = area & (np.minimum(written, held) > _LEAST_DIFFERENCE)
        if (count := int(where.sum())) < _LEAST_PIXELS:
            return None
        weight = min(1, count / _FULL_PIXELS)
        return PixelPart(sentence, box, weight, where, self.colors[where], slack[where], held[where], old)

    @cached_property
    def _slack(self) -> Floats:
        spread = ndimage.maximum_filter(self.colors, (3, 3, 1)) - ndimage.minimum_filter(self.colors, (3, 3, 1))
        return _SAME_COLOR + _EDGE_SLACK * length(spread)

    @cached_property
    def _ways(self) -> list[Floats]:
        return [length(start.colors - self.colors) - self._slack for start in (self._written, self.held)]


def _meet(one: paths.Bounds, other: paths.Bounds) -> bool:
    return all(one[at] < other[at] + other[at + 2] and other[at] < one[at] + one[at + 2] for at in (0, 1))


def _name(element: Element) -> str:
    if isinstance(element, Shape):
        return f"the shape at {element.x:.0f}, {element.y:.0f}"
    return f"the text {quoted(element.text)}" if isinstance(element, Text) else f"the picture {quoted(element.asset)}"
