"""The tools on a document that they did not make."""

import json

import pytest

from bridge.canvas import Canvas, tools
from bridge.design import Design, Line, Raster, Run, Shape, Text, layout
from bridge.design.fonts import default_fonts
from bridge.tasks import Catalog
from bridge.tasks.grading import Target, grade
from bridge.tasks.pictures import pictures_of
from bridge.tasks.random_designs import random_design
from tests.support.edits import BLUE, calls_for

WORDS = "One two three four five"
RASTER = Raster(x=0, y=0, width=60, height=40, asset="blur", reason="a filter", text="Hi")


def text(words=WORDS, **fields):
    return Text(**{"x": 20, "y": 20, "width": 300, "height": 200, "runs": (Run(text=words, size=20),), **fields})


def changed(element, **fields):
    canvas = Canvas(Design(width=400, height=300, assets={"blur": BLUE}, elements=(element,)), {})
    canvas.call("update_element", {"id": "e1", **fields})
    return canvas.design.elements[0]


def lines_of(element):
    return [(line.text, round(line.x, 2), round(line.baseline, 2)) for line in layout.lay_out(element, default_fonts())]


@pytest.mark.parametrize("seed", range(5))
def test_a_start_opens_as_it_is_and_survives_looking_and_undoing(seed):
    start = random_design(seed)
    canvas = Canvas(start, {})
    listed = json.loads(canvas.call("list_elements").text)["elements"]
    canvas.call("delete_element", {"id": listed[0]["id"]})
    canvas.call("undo")
    assert (canvas.design.elements, canvas.design.background) == (start.elements, start.background)


@pytest.mark.parametrize(
    "element",
    [
        RASTER,
        Shape(x=0, y=0, width=9, height=9),
        text(" "),
        text(rotation=30, lines=(Line(start=0, x=7, baseline=30), Line(start=8, x=40, baseline=75))),
        text(runs=(Run(text="x" * 6000, font="Unheard Of"),)),
    ],
    ids=["raster", "unpainted", "blank", "recorded lines", "what no tool could type"],
)
def test_a_move_changes_nothing_but_the_place(element):
    assert changed(element, x=55) == element.but(x=55)


def test_a_start_larger_than_the_limit_opens_and_takes_more():
    dot = Shape(x=0, y=0, width=1, height=1, fill="red")
    canvas = Canvas(Design(width=9, height=9, elements=(dot,) * (tools.MOST_ELEMENTS + 1)), {})
    assert '"e502"' in canvas.call("duplicate_element", {"id": "e501"}).text


def test_new_words_keep_the_recorded_breaks_and_places():
    placed = text(lines=(Line(start=0, x=7, baseline=30), Line(start=8, x=40, baseline=75)))
    assert lines_of(changed(placed, text="Only two three four six")) == [
        ("Only two", 7, 30),
        ("three four six", 40, 75),
    ]
    assert changed(placed, color="red").lines == placed.lines
    assert [line[0] for line in lines_of(changed(placed, width=300))] == [WORDS]
    assert [line[0] for line in lines_of(changed(placed, text="Quite another thing"))] == ["Quite another thing"]


def test_text_that_was_wrapped_wraps_anew_and_a_single_line_does_not():
    wrapped = text(width=135, lines=(Line(start=0), Line(start=14)))
    assert [line[0] for line in lines_of(changed(wrapped, size=30))] == ["One two", "three four", "five"]
    single = text("Hi", width=20, align="center", lines=(Line(start=0),))
    ((words, left, _),) = lines_of(longer := changed(single, text=WORDS))
    assert words == WORDS
    assert left + layout.lay_out(longer, default_fonts())[0].shaped.width / 2 == pytest.approx(10, abs=0.01)


def test_listed_runs_can_be_given_back():
    mixed = text(runs=(Run(text="Bold ", weight=700, italic=True), Run(text="plain")))
    listed = json.loads(Canvas(Design(width=400, height=300, elements=(mixed,)), {}).call("list_elements").text)
    assert changed(mixed, runs=listed["elements"][0]["runs"]) == mixed


@pytest.mark.parametrize("index", range(8))
def test_the_tools_make_a_generated_edit(index, tmp_path):
    task = Catalog(tmp_path).at("edits:validation", index)
    target, files = Target.of(task, "reference", 4), pictures_of(task)
    canvas = Canvas(task.edit.start, files)
    assert grade(target, canvas.design).reward == 0
    for call in calls_for(task.edit.start, task.design, {name: name for name in files}):
        canvas.call(*call)
    assert grade(target, canvas.design).reward >= 0.99


def test_an_upright_texts_box_grows_with_its_lines_and_a_turned_ones_stays():
    assert changed(text(), text="One\nTwo\nThree").height == 200 + 2 * 20 * 1.2
    assert changed(text(height=24), size=10).height == 12
    assert changed(text(), color="red").height == changed(text(rotation=30), text="One\nTwo").height == 200
