"""The parts of editing that need no app: comparing, pointing, and the order of work."""

import asyncio
import random
from itertools import combinations

import pytest

from bridge.apps.gui_expert import changes, outlines
from bridge.apps.gui_expert.builder import Expert, ExpertJob
from bridge.apps.gui_expert.editor import Editor
from bridge.apps.gui_expert.hands import Hands
from bridge.apps.gui_expert.pointing import hit_point
from bridge.apps.gui_expert.sight import Area
from bridge.apps.gui_expert.text_changes import Retyping, retyping
from bridge.design import Design, Image, Run, Shape, Text, geometry
from bridge.design.fonts import default_fonts


def page(*elements, **fields):
    return Design(width=400, height=200, elements=elements, **fields)


def text(words, x=10, **style):
    return Text(x=x, y=10, width=300, height=40, runs=(Run(text=words, **style),))


def box(x, y=0, side=50, **fields):
    return Shape(x=x, y=y, width=side, height=side, **{"fill": "#ff0000"} | fields)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("Sumer sale", "Summer sale", Retyping(3, 0, 7, "m")),
        ("Big big sale", "Big sale", Retyping(4, 4, 4, "")),
        ("e\u0301te\u0301 1", "e\u0301te\u0301 2", Retyping(4, 1, 0, "2")),
        ("aa", "aaa", Retyping(2, 0, 0, "a")),
        ("same", "same", None),
    ],
)
def test_the_shortest_span_is_retyped(old, new, expected):
    assert retyping(text(old), text(new)) == expected


def test_a_span_can_be_widened_to_whole_words():
    assert retyping(text("A sumer sale"), text("A summer sale"), whole_words=True) == Retyping(2, 5, 5, "summer")


def test_each_kind_of_difference_is_named():
    ball, photo = box(300, shape="ellipse"), Image(x=0, y=0, width=9, height=9, asset="a")
    start = page(photo, box(0), box(100, fill="#00ff00"), ball, text("Hello"), assets={"a": "one"})
    goal = page(
        text("Hello", size=50), photo, box(0), box(120, fill="#00ff00"), box(200), box(0, shape="line"),
        background="#000000", assets={"a": "two"},
    )  # fmt: skip
    found = changes.compare(start, goal)
    assert {index: change.fields for index, change in found.changed.items()} == {0: {"size"}, 1: {"picture"}, 3: {"x"}}
    assert (found.background, found.removed, found.added, found.restacked) == ("#000000", (3,), (5,), (0,))
    assert found.duplicated == {4: 2}


def test_only_the_restyled_span_is_named():
    old = text("Big sale")
    new = old.but(runs=(Run(text="Big "), Run(text="sale", weight=700)))
    change = changes.change_between(old, new, {}, {})
    assert change.fields == {"weight"}
    assert [(span.start, span.length, span.new.weight) for span in change.restylings] == [(4, 4, 700)]


def test_a_click_avoids_what_lies_above():
    screen, fonts = Area(100, 100, 900, 500), default_fonts()
    x, y = hit_point(page(box(0, side=100), box(0, side=90), box(0, side=99, fill=None)), 0, fonts, screen)
    assert 285 <= max(x, y) < 300
    assert hit_point(page(box(10), box(0, side=100)), 0, fonts, screen) is None
    assert hit_point(page(box(500)), 0, fonts, screen) is None


class ListMaker(Expert):
    async def add_shape(self, shape):
        self.shapes.append(shape)

    prepare = add_image = add_text = finish = None


class ListEditor(Editor):
    """Its app is a list, which cannot change an opacity."""

    async def prepare(self):
        self.shapes = self.maker.shapes = list(self.start.elements)

    async def select(self, index):
        assert self.shapes[index] == self.now.elements[index]

    def can_change(self, change):
        return "opacity" not in change.fields

    async def change(self, index, change):
        assert self.shapes[index] == change.old
        self.shapes[index] = change.new

    async def delete(self, index):
        del self.shapes[index]

    async def duplicate(self, index):
        self.shapes.insert(index + 1, self.shapes[index])
        return index + 1

    async def restack(self, index, to):
        self.shapes.insert(to, self.shapes.pop(index))

    async def finish(self):
        pass

    set_background = None


@pytest.mark.parametrize("seed", range(25))
def test_the_work_ends_with_the_goals_elements_in_an_order_that_looks_the_same(seed):
    dice = random.Random(seed)

    def any_box():
        return box(dice.uniform(0, 150), dice.uniform(0, 100), shape=dice.choice(["rect", "ellipse"]))

    start = [any_box() for _ in range(8)]
    goal = [each.but(**dice.choice([{}, {}, {"fill": "#0000ff"}, {"opacity": 0.5}])) for each in start[1:]]
    for extra in (goal.pop(dice.randrange(7)), goal.pop(dice.randrange(6)), any_box(), any_box()):
        goal.insert(dice.randint(0, len(goal)), extra)
    job = ExpertJob(page(*goal), {}, default_fonts(), Hands(b"", None))
    editor = ListEditor(job, page(*start), ListMaker(job))
    asyncio.run(editor.edit())
    assert sorted(map(goal.index, editor.shapes)) == list(range(len(goal)))
    for lower, upper in combinations(editor.shapes, 2):
        if all(outlines.overlap(geometry.canvas_bounds(lower), geometry.canvas_bounds(upper))[2:]):
            assert goal.index(lower) < goal.index(upper)
