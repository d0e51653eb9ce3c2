"""Scores wrong answers to derived edits. Each must earn clearly less than the right one, and no blind policy may pay.

python -m benchmarks.edit_rewards [--split test] [--first 0] [--count 200]
"""

from __future__ import annotations

import argparse
import json
import random
import statistics
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from bridge.design import Design, Element, Image, Run, Text, geometry
from bridge.design.fonts import default_fonts
from bridge.tasks.edits import edit_task
from bridge.tasks.grading import Target, grader_of
from bridge.tasks.kinds.edit.changes import compare
from bridge.tasks.showing import shown_elements

CLEARLY_LESS = 0.75
BLIND_MEAN = 0.05

Rework = Callable[[Element], Element | None]


def _reworked(design: Design, rework: Rework, only: Element | None = None) -> Design:
    elements = (rework(one) if only is None or one is only else one for one in design.elements)
    return design.but(elements=tuple(one for one in elements if one))


def _styled(element: Element, **style: object) -> Element:
    return element.but(runs=tuple(run.but(**style) for run in element.runs)) if isinstance(element, Text) else element


def _zoomed(element: Element, zoom: float) -> Element:
    if isinstance(element, Text):
        return element.but(runs=tuple(run.but(size=run.size * zoom) for run in element.runs))
    return element.but(width=element.width * zoom, height=element.height * zoom)


def _on_headline(rework: Rework) -> Callable[[Design], Design]:
    def policy(design: Design) -> Design:
        texts = [one for one in design.elements if isinstance(one, Text)]
        return _reworked(design, rework, max(texts, key=lambda text: text.runs[0].size)) if texts else design

    return policy


def _spare_picture(design: Design) -> Design:
    pictures = [one for one in design.elements if isinstance(one, Image)]
    spare = sorted(set(design.assets) - {one.asset for one in pictures})
    if not (pictures and spare):
        return design
    largest = max(pictures, key=lambda one: one.width * one.height)
    return _reworked(design, lambda one: one.but(asset=spare[0], crop=None), largest)


def _on_canvas(design: Design) -> Design:
    def pulled_in(one: Element) -> Element:
        x, y, width, height = geometry.canvas_bounds(one)
        across, down = min(max(x, 0), design.width - width) - x, min(max(y, 0), design.height - height) - y
        return one.but(x=one.x + across, y=one.y + down) if isinstance(one, Text) else one

    return _reworked(design, pulled_in)


def _text_on_top(design: Design) -> Design:
    return design.but(elements=tuple(sorted(design.elements, key=lambda one: isinstance(one, Text))))


BLIND: dict[str, Callable[[Design], Design]] = {
    "delete the top element": lambda design: design.but(elements=design.elements[:-1]),
    "delete all text": lambda design: _reworked(design, lambda one: None if isinstance(one, Text) else one),
    "duplicate the top element": lambda design: design.but(
        elements=(*design.elements, design.elements[-1].but(y=design.elements[-1].y + design.height / 10))
    ),
    "raise all text": _text_on_top,
    "pull text onto the canvas": _on_canvas,
    "make all text bold": lambda design: _reworked(design, lambda one: _styled(one, weight=700)),
    "make all text black": lambda design: _reworked(design, lambda one: _styled(one, color="#000000")),
    "enlarge the headline": _on_headline(lambda one: _zoomed(one, 1.25)),
    "make the headline red": _on_headline(lambda one: _styled(one, color="#d62828")),
    "make the page grey": lambda design: design.but(background="#808080"),
    "put in the spare picture": _spare_picture,
    "raise, pull in and replace at once": lambda design: _spare_picture(_on_canvas(_text_on_top(design))),
    "raise and pull in at once": lambda design: _on_canvas(_text_on_top(design)),
}


def _like(other: Element, old: Element, new: Element) -> Element:
    """With the same things changed."""
    shifts = {name: getattr(other, name) + getattr(new, name) - getattr(old, name) for name in ("x", "y", "rotation")}
    sizes = {
        name: getattr(other, name) * getattr(new, name) / (getattr(old, name) or 1) for name in ("width", "height")
    }
    names = type(new).model_fields.keys() - {"runs", "lines", "clip", "path", "shape", *shifts, *sizes}
    fields = {name: getattr(new, name) for name in names if getattr(new, name) != getattr(old, name, None)}
    if isinstance(other, Text) and isinstance(old, Text) and isinstance(new, Text):
        before, after = old.runs[0], new.runs[0]
        style = {name: value for name in Run.model_fields if (value := getattr(after, name)) != getattr(before, name)}
        other = other.but(runs=(other.runs[0].but(text=new.text),), lines=None) if old.text != new.text else other
        other, sizes = _styled(other, **{name: value for name, value in style.items() if name != "text"}), {}
    return other.but(**shifts, **sizes, **fields)


@dataclass(frozen=True)
class _Answers:
    start: Design
    goal: Design
    dice: random.Random

    def wrong(self) -> Iterator[tuple[str, Design]]:
        changes = compare(self.start, self.goal, default_fonts()).changes
        touched = [self.goal.elements[one.new] for one in changes if one.new is not None]
        others = [one for one in shown_elements(self.goal, default_fonts()) if one not in touched]
        yield "a blank page", self.start.blank()
        yield "only the edit, on a blank page", self.goal.but(elements=tuple(touched), background="#ffffff")
        if pictures := [one for one in others if isinstance(one, Image)]:
            yield "the edit, and a picture deleted", _reworked(self.goal, lambda _: None, self.dice.choice(pictures))
        if others:
            yield "the edit, and anything deleted", _reworked(self.goal, lambda _: None, self.dice.choice(others))
        misplaced = self.start
        for change in changes:
            old = None if change.old is None else self.start.elements[change.old]
            new = None if change.new is None else self.goal.elements[change.new]
            alike = [one for one in misplaced.elements if one in others and type(one) is type(old or new)]
            if alike:
                misplaced = self._misplaced(misplaced, self.dice.choice(alike), old, new)
        if misplaced != self.start and set(misplaced.elements) != set(self.goal.elements):  # it may be the right one
            yield "the edit on the wrong element", misplaced

    @staticmethod
    def _misplaced(design: Design, other: Element, old: Element | None, new: Element | None) -> Design:
        if old:
            return _reworked(design, lambda one: new and _like(one, old, new), other)
        assert new
        return design.but(elements=(*design.elements, other.but(x=new.x, y=new.y)))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", default="test")
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--count", type=int, default=200)
    options = parser.parse_args()
    rewards = defaultdict[str, dict[str, float]](dict)
    for index in range(options.first, options.first + options.count):
        task = edit_task(options.split, index)
        assert task.edit
        start = task.edit.start.but(assets=task.edit.start.assets | task.design.assets)
        grader = grader_of(Target.of(task, "reference", 4))
        answers = [("the goal", task.design), ("the start", start)]
        answers += _Answers(start, task.design, random.Random(index)).wrong()
        for name, answer in [*answers, *((name, policy(start)) for name, policy in BLIND.items())]:
            known = rewards["the start"].get(task.id) if answer == start else None
            rewards[name][task.id] = grader.grade(answer).reward if known is None else known
    report = {name: _summary(name, found) for name, found in rewards.items()}
    print(json.dumps(report, indent=2))
    return 0 if all(row["passed"] for row in report.values()) else 1


def _summary(name: str, rewards: dict[str, float]) -> dict[str, object]:
    mean, most = statistics.fmean(rewards.values()), {"the start": 0, "the goal": 1}.get(name, CLEARLY_LESS)
    least = 1 if name == "the goal" else 0
    misses = {} if name in BLIND else {task: one for task, one in rewards.items() if not least <= one <= most}
    passed = mean <= BLIND_MEAN if name in BLIND else not misses
    figures = {"edits": len(rewards), "mean": round(mean, 4), "most": max(rewards.values())}
    return figures | {"misses": misses, "passed": passed}


if __name__ == "__main__":
    sys.exit(main())
