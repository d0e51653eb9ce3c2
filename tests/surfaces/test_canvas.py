import json

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bridge.canvas import TOOLS, Canvas, recipe, tools
from bridge.design import Design, Line, Raster, Run, Text, assets
from bridge.errors import InvalidAction
from bridge.scoring import score
from bridge.tasks import artwork, get_task, sample_ids
from bridge.tasks.random_designs import random_design

SCHEMAS = {tool.name: tool.input_schema for tool in TOOLS}
FILES = {"hills.png": artwork.hills(200, 100, "#5a4fcf", "#ffc48c", "#2b1b4d")}


def started():
    """e1 is a picture, e2 a rectangle and e3 text."""
    canvas = Canvas(Design(width=400, height=300), FILES)
    canvas.call("add_image", {"file": "hills.png"})
    canvas.call("add_shape", {"x": 50, "y": 120, "width": 100, "height": 40, "fill": "red"})
    canvas.call("add_text", {"text": "Hello there", "x": 20, "y": 200})
    return canvas


def test_calls_within_one_step_are_undone_together():
    canvas = started()
    before = canvas.design
    for joining in (False, True):
        with canvas.one_step(joining):
            canvas.call("duplicate_element", {"id": "e2"})
            canvas.call("update_element", {"id": "e3", "x": 1 + joining})
    assert (len(canvas.design.elements), canvas.history) == (5, (4, 0))
    canvas.call("undo")
    assert canvas.design == before


def test_a_step_that_fails_or_changes_nothing_leaves_the_history_alone():
    canvas = started()
    canvas.call("undo")
    before = canvas.design
    with pytest.raises(InvalidAction), canvas.one_step():
        canvas.call("delete_element", {"id": "e1"})
        canvas.call("delete_element", {"id": "e1"})
    with canvas.one_step():
        canvas.call("update_element", {"id": "e2", "x": 50})
    assert (canvas.design, canvas.history) == (before, (2, 1))


def listed(canvas):
    return {element["id"]: element for element in json.loads(canvas.call("list_elements").text)["elements"]}


def rebuilt(target):
    names = {asset: f"{asset}.png" for asset in target.assets}
    canvas = Canvas(target.blank(), {names[asset]: uri for asset, uri in target.assets.items()})
    for name, arguments in recipe(target, names):
        jsonschema.validate(arguments, SCHEMAS[name])
        canvas.call(name, json.loads(json.dumps(arguments)))
    return canvas.design


@pytest.mark.parametrize("task", sample_ids())
def test_every_sample_can_be_built(task):
    target = get_task(task).design
    assert score(rebuilt(target), target).reward >= 0.999


@pytest.mark.parametrize("seed", range(8))
def test_random_designs_can_be_built(seed):
    target = random_design(seed)
    assert score(rebuilt(target), target).reward >= 0.999


def test_recorded_line_breaks_and_unknown_fonts_can_be_built():
    runs = (Run(text="One two ", font="Nowhere Sans"), Run(text="three four", color="red"))
    text = Text(x=40, y=40, width=60, height=10, rotation=20, align="center", runs=runs, lines=(Line(start=8),))
    target = Design(width=300, height=200, elements=(text,))
    assert score(rebuilt(target), target).reward >= 0.999


def test_a_blended_picture_can_be_built():
    canvas = started()
    canvas.call("update_element", {"id": "e1", "blend": "multiply"})
    canvas.call("reorder_element", {"id": "e1", "to": "front"})
    target = canvas.design
    assert isinstance(target.elements[-1], Raster) and listed(canvas)["e1"]["blend"] == "multiply"
    assert rebuilt(target).elements[-1].blend == "multiply"
    with pytest.raises(InvalidAction, match="cannot have a `crop`"):
        canvas.call("update_element", {"id": "e1", "crop": {"width": 0.5}})
    canvas.call("update_element", {"id": "e1", "blend": "normal"})
    assert canvas.design.elements[-1] == started().design.elements[0]


def test_lists_numbers_and_objects_may_come_as_json_text():
    plain, quoted = started(), started()
    for name, arguments in (
        ("align_elements", {"ids": ["e1", "e2"], "align": "right"}),
        ("update_element", {"id": "e2", "x": 7.5, "flip_x": True, "stroke": {"color": "blue", "width": 2}}),
        ("update_element", {"id": "e3", "runs": [{"text": "[1]", "weight": 700}]}),
        ("add_text", {"text": "[2]", "runs": None}),
        ("reorder_element", {"id": "e3", "to": 0}),
    ):
        plain.call(name, arguments)
        quoted.call(name, {key: one if isinstance(one, str) else json.dumps(one) for key, one in arguments.items()})
    assert quoted.design == plain.design != started().design


def test_schemas_are_valid_and_self_contained():
    assert len(SCHEMAS) == 15
    for tool in TOOLS:
        jsonschema.Draft202012Validator.check_schema(tool.input_schema)
        assert tool.description and tool.input_schema["type"] == "object"
        assert not any(word in json.dumps(tool.input_schema) for word in ("$ref", "prefixItems"))
    jsonschema.validate({"id": "e1", "stroke": None}, SCHEMAS["update_element"])


@pytest.mark.parametrize(
    ("given", "size"),
    [({}, (200, 100)), ({"width": 50}, (50, 25)), ({"height": 50}, (100, 50)), ({"crop": {"width": 0.5}}, (100, 100))],
)
def test_a_picture_keeps_its_proportions(given, size):
    canvas = started()
    canvas.call("add_image", {"file": "hills.png", **given})
    assert (canvas.design.elements[-1].width, canvas.design.elements[-1].height) == size


def test_text_fits_its_words_until_it_is_given_a_width():
    canvas = started()
    canvas.call("update_element", {"id": "e3", "size": 60})
    assert listed(canvas)["e3"]["shown_lines"] == ["Hello there"]
    canvas.call("update_element", {"id": "e3", "width": 200})
    canvas.call("update_element", {"id": "e3", "runs": [{"text": "Hello "}, {"text": "again", "color": "blue"}]})
    text = listed(canvas)["e3"]
    assert (text["shown_lines"], text["height"]) == (["Hello", "again"], 144)
    assert [(run["size"], run["color"]) for run in text["runs"]] == [(60, "#000000"), (60, "#0000ff")]


def test_null_removes_a_paint_and_otherwise_means_left_out():
    canvas = started()
    canvas.call("update_element", {"id": "e2", "fill": None, "stroke": {"width": 3}, "x": None, "crop": None})
    shape = canvas.design.elements[1]
    assert (shape.fill, shape.stroke.width, shape.x) == (None, 3, 50)


def test_duplicating_reordering_and_deleting():
    canvas = started()
    canvas.call("duplicate_element", {"id": "e2", "dx": 10})
    assert list(listed(canvas)) == ["e1", "e2", "e4", "e3"] and listed(canvas)["e4"]["x"] == 60
    for to, order in (("front", "2431"), ("forward", "2431"), ("backward", "2413"), ("back", "1243"), (1, "2143")):
        canvas.call("reorder_element", {"id": "e1", "to": to})
        assert list(listed(canvas)) == [f"e{n}" for n in order]
    canvas.call("delete_element", {"id": "e1"})
    assert list(listed(canvas)) == ["e2", "e4", "e3"] and not canvas.design.assets


def test_aligning_uses_rotated_bounds():
    canvas = started()
    canvas.call("update_element", {"id": "e2", "rotation": 90})
    canvas.call("align_elements", {"ids": ["e2"], "align": "right"})
    assert listed(canvas)["e2"]["bounds"] == [360, 90, 40, 100]
    canvas.call("align_elements", {"ids": ["e1", "e2"], "align": "bottom"})
    assert listed(canvas)["e1"]["bounds"] == [0, 90, 200, 100]
    canvas.call("align_elements", {"ids": ["e1", "e3"], "align": "center", "to": "canvas"})
    x, _, width, _ = listed(canvas)["e3"]["bounds"]
    assert x + width / 2 == pytest.approx(200, abs=0.1)


def test_undo_and_redo_skip_looking_and_never_reuse_an_id():
    canvas = started()
    before = canvas.design
    canvas.call("set_background", {"color": "navy"})
    after = canvas.design
    canvas.call("view_canvas")
    canvas.call("undo")
    assert canvas.design == before
    canvas.call("redo")
    assert canvas.design == after != before
    canvas.call("undo")
    canvas.call("undo")
    canvas.call("add_text", {"text": "New"})
    assert list(listed(canvas)) == ["e1", "e2", "e4"]
    with pytest.raises(InvalidAction, match="nothing to redo"):
        canvas.call("redo")


def test_looking():
    canvas = started()
    pixels = assets.decode(canvas.call("view_canvas").png)
    assert pixels.shape[:2] == (300, 400) and tuple(pixels[140, 100]) == (255, 0, 0, 255)
    sheet = canvas.call("view_assets")
    assert sheet.text == "hills.png (200 x 100)" and assets.decode(sheet.png).std() > 10
    assert "Lato: 300, 400" in canvas.call("list_fonts").text
    huge = Canvas(Design(width=30_000, height=15_000), {})
    assert "shown at 2000 x 1000" in huge.call("view_canvas").text and huge.call("view_assets").png is None


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("paint", {}, "no tool 'paint'"),
        ("add_text", ["Hi"], "JSON object"),
        ("add_image", {"file": "../secret.png"}, "the files are: hills.png"),
        ("add_image", {"file": "hills.png", "x": float("nan")}, "x: "),
        ("add_text", {}, "give the words"),
        ("add_text", {"text": "Hi", "runs": [{"text": "Hi"}]}, "not both"),
        ("add_text", {"text": "Hi", "font": "Comic Sans"}, "no font 'Comic Sans'"),
        ("add_text", {"text": "Hi", "colour": "red"}, "colour"),
        ("add_text", {"text": "\x00"}, "U\\+0000"),
        ("add_text", {"runs": [{"text": "a" * 3000}] * 2}, "6000 characters"),
        ("add_shape", {"width": 5, "height": 5}, "`fill` or a `stroke`"),
        ("add_shape", {"width": 5, "height": 5, "shape": "line", "fill": "red"}, "line needs a `stroke`"),
        ("add_shape", {"width": 5, "height": 5, "fill": "reddish"}, "not a colour"),
        ("add_shape", {"width": 5, "height": 5, "fill": "red", "shape": "path"}, "`path` goes with"),
        ("update_element", {"id": "e9", "x": 1}, "no element 'e9'"),
        ("update_element", {"id": "e1"}, "at least one field"),
        ("update_element", {"id": "e1", "x": 9, "fill": "red"}, "has no `fill`"),
        ("update_element", {"id": "e1", "file": "other.png"}, "no file"),
        ("reorder_element", {"id": "e1", "to": 3}, "0 to 2"),
        ("align_elements", {"ids": ["e2", "e9"], "align": "left"}, "no element"),
    ],
)
def test_a_bad_call_names_its_cause_and_changes_nothing(name, arguments, cause):
    canvas = started()
    before = canvas.design
    with pytest.raises(InvalidAction, match=cause):
        canvas.call(name, arguments)
    assert canvas.design == before
    canvas.call("undo")
    assert len(canvas.design.elements) == 2


def test_the_number_of_elements_is_limited(monkeypatch):
    monkeypatch.setattr(tools, "MOST_ELEMENTS", 3)
    with pytest.raises(InvalidAction, match="at most 3"):
        started().call("duplicate_element", {"id": "e1"})


NUMBERS = st.sampled_from([0, 1e-300, 1e-9, 0.01, 0.5, 1, 37, 100, 30_000, 300_000, -1e-9, -80, -300_000])
OUTLINES = st.sampled_from(["M0,0", "M0,0 L9,0", "M0,0 L1e30,5 L3,1e30 Z", "M0,0 C90,90 -40,90 50,0 Z"])
COMMON = dict.fromkeys(("x", "y", "width", "rotation", "opacity"), NUMBERS) | {"clip": OUTLINES}
ODD_FIELDS = {
    "e1": {"height": NUMBERS, "crop": st.fixed_dictionaries({"width": NUMBERS})},
    "e2": {
        "height": NUMBERS,
        "radius": NUMBERS,
        "path": OUTLINES,
        "stroke": st.fixed_dictionaries({"width": NUMBERS}, optional={"dash": st.lists(NUMBERS, max_size=2)}),
    },
    "e3": dict.fromkeys(("size", "letter_spacing", "rise", "line_height", "stretch"), NUMBERS)
    | {"text": st.sampled_from(["\u200b", "a\u2028b", "\u00a0x\n\n", "\u0301", "אב c", "\t.", "\u202e\ufeff"])},
}
ODD_CHANGES = st.one_of(
    values.map(lambda value, name=name, key=key: {"id": name, key: value})
    for name, fields in ODD_FIELDS.items()
    for key, values in (COMMON | fields).items()
)


@given(st.lists(ODD_CHANGES, min_size=8, max_size=20))
def test_whatever_the_tools_accept_can_be_seen_and_scored(changes):
    canvas = started()
    target = canvas.design
    for change in changes:
        before = canvas.design
        try:
            canvas.call("update_element", change)
        except InvalidAction:
            assert canvas.design == before
    assert canvas.call("view_canvas").png
    for version in (1, 3):
        assert 0 <= score(canvas.design, target, version=version).reward <= 1
