"""Fields, their lists, the colour picker, and the dialogs that hold them."""

import pytest

from bridge.actions.types import Click, Drag, Type
from bridge.design import fidelity
from tests.apps.editor.driving import OVAL, PHOTO, RECT, SCENE, WORDS, box, design, hold, shape, text

STOPS = [{"offset": 0, "color": "#ff0000"}, {"offset": 1, "color": "#0000ff"}]
GRADED = RECT | {"fill": {"type": "radial", "stops": STOPS}}
STROKED = RECT | {"stroke": {"color": "#00ff00", "width": 3}}

# The element, what is typed, where to look in its JSON, what must be there, and what the field then shows.
CASES = {
    "x": (RECT, "-12.5", "x", -12.5, "-12.5"),
    "y": (RECT, "7 px", "y", 7, "7"),
    "width": (RECT, "40,5", "width", 40.5, "40.5"),
    "height": (PHOTO, "30", "height", 30, "30"),
    "rotation": (RECT, "270", "rotation", -90, "-90°"),
    "radius": (RECT, "8", "radius", 8, "8"),
    "opacity": (WORDS, "35%", "opacity", 0.35, "35%"),
    "blend": (PHOTO, "color burn", "blend", "color-burn", "Color-burn"),
    "fill": (RECT, "1a2b3c80", "fill", "#1a2b3c80", "#1A2B3C80"),
    "fill-type": (RECT, "lin", "fill.stops.0.color", "#cc3344", "Linear"),
    "from-x": (GRADED, "10", "fill.start", [0.1, 0.5], "10%"),
    "from-y": (GRADED, "20", "fill.start", [0, 0.2], "20%"),
    "to-x": (GRADED, "130", "fill.end", [1.3, 0.5], "130%"),
    "to-y": (GRADED, "-40", "fill.end", [1, -0.4], "-40%"),
    "aspect": (GRADED, "50", "fill.aspect", 0.5, "50%"),
    "stops": (GRADED, "3", "fill.stops.1.offset", 0.5, "3"),
    "stop": (GRADED, "2\t\tteal", "fill.stops.1.color", "#008080", "2"),
    "stop-offset": (GRADED, "25", "fill.stops.0.offset", 0.25, "25%"),
    "stop-color": (GRADED, "#abc", "fill.stops.0.color", "#aabbcc", "#AABBCC"),
    "stroke": (RECT, "rgb(1, 2, 3)", "stroke.color", "#010203", "#010203"),
    "stroke-width": (STROKED, "9", "stroke.width", 9, "9"),
    "dash": (STROKED, "6, 2", "stroke.dash", [6, 2], "6 2"),
    "cap": (STROKED, "round", "stroke.cap", "round", "Round"),
    "join": (STROKED, "Bevel", "stroke.join", "bevel", "Bevel"),
    "font": (WORDS, "noto sans", "runs.0.font", "Noto Sans", "Noto Sans"),
    "weight": (WORDS, "bold", "runs.0.weight", 700, "Bold"),
    "size": (WORDS, "22.5", "runs.0.size", 22.5, "22.5"),
    "color": (WORDS, "navy", "runs.0.color", "#000080", "#000080"),
    "spacing": (WORDS, "-1", "runs.0.letter_spacing", -1, "-1"),
    "rise": (WORDS, "4", "runs.0.rise", 4, "4"),
    "line-height": (WORDS, "60px", "line_height", 1.5, "1.5"),
    "stretch": (WORDS, "80", "stretch", 0.8, "80%"),
    "direction": (WORDS, "right", "direction", "rtl", "Right to left"),
    "crop-left": (PHOTO, "25", "crop", {"x": 0.25, "y": 0, "width": 0.75, "height": 1}, "25%"),
    "crop-top": (PHOTO, "10", "y", 310, "10%"),
    "crop-right": (PHOTO, "50", "width", 100, "50%"),
    "crop-bottom": (PHOTO, "20", "crop.height", 0.8, "20%"),
    "background": (RECT, "fed", "background", "#ffeedd", "#FFEEDD"),
    "zoom": (RECT, "250", "x", 100, "250%"),
}


def test_every_field_has_a_case(studio):
    assert sorted(CASES) == sorted(studio.ask("Object.keys(FIELDS)"))


@pytest.mark.parametrize("name", CASES)
def test_a_field_refuses_nonsense_and_sets_its_property(studio, name):
    element, typed, path, expected, shown = CASES[name]
    studio.load(start := design(element), [0])
    before = studio.value(name)
    studio.enter(name, "<q>?")
    assert "<q>?" in studio.message
    assert (studio.design, studio.value(name)) == (start, before)
    studio.enter(name, typed)
    found = studio.design.model_dump(mode="json")
    found |= found["elements"][0]
    for part in path.split("."):
        found = found[int(part) if part.isdigit() else part]
    assert (found, studio.value(name), studio.message) == (expected, shown, "")


@pytest.mark.parametrize(
    ("element", "name", "typed"),
    [
        (RECT, "width", "-1"), (RECT, "x", "1,000"), (RECT, "radius", "-3"), (RECT, "zoom", "0"),
        (GRADED, "from-x", "9" * 308), (GRADED, "stop", "3"), (GRADED, "to-x", "0"), (WORDS, "size", "0"),
        (WORDS, "color", "none"), (PHOTO, "crop-left", "100"),
    ],
    ids=lambda value: str(value)[:12],
)  # fmt: skip
def test_a_value_out_of_range_is_refused(studio, element, name, typed):
    studio.load(start := design(element), [0]).enter(name, typed)
    assert studio.message
    assert studio.design == start


def test_what_is_typed_counts_after_tab_or_a_click_elsewhere_and_not_after_escape_or_undo(studio):
    studio.load(selected=[0]).act("Right", *studio.keys_for("show-geometry"), Type("5"))
    assert studio.pending
    studio.act("ctrl+z", Type("1\t2"), "Escape", *studio.keys_for("show-geometry"), "Tab", "Tab", Type("3"))
    studio.act(studio.click(700, 50))
    assert (box(studio.elements[0]), studio.pending) == ((1, 100, 3, 100), ())
    studio.act("ctrl+z", "ctrl+z")
    assert studio.elements[0].x == 101


def test_the_arrow_keys_count_a_number_however_small(studio):
    studio.load(selected=[0]).act(*studio.keys_for("show-geometry"), "Up", "shift+Up", "Tab", Type("0.0000001"), "Down")
    assert box(studio.elements[0])[:2] == (111, -1)


def test_fields_show_mixed_values_and_change_all_that_is_selected(studio):
    studio.load(design(RECT, OVAL), [0, 1])
    assert (studio.value("fill"), studio.value("width")) == ("Mixed", "350")
    studio.enter("fill", "black")
    studio.enter("width", 700)
    assert [(one.fill, one.x, one.width) for one in studio.elements] == [("#000000", 100, 400), ("#000000", 600, 200)]


def test_no_width_and_no_dash_add_no_stroke(studio):
    studio.load(selected=[0]).enter("stroke-width", 0)
    studio.enter("dash", "none")
    assert studio.design == SCENE


def test_a_list_opens_at_its_value_and_is_used_by_mouse_or_arrows(studio):
    studio.load(selected=[2]).press(".field-weight")
    assert studio.find('.row[aria-current][aria-label="Regular"]')
    studio.act("Down", "Return")
    assert studio.elements[2].runs[0].weight == 500
    studio.press(".field-weight")
    studio.press('.row[aria-label="Light"]')
    assert studio.elements[2].runs[0].weight == 300
    studio.act(*[Click(studio.find(".field-weight"))] * 2)
    assert studio.count(".popup") == 0


def test_the_picker_mixes_a_colour_in_one_step_and_a_hue_keeps_the_shade(studio):
    studio.load(design(shape(0, 0, 50, 50, fill="#80404080")), [0]).press(".field-fill .swatch")
    x, y = studio.find(".hues")
    studio.act(Drag((x, y), ((x + 50, y), (x - 400, y + 99))))
    assert studio.design.elements[0].fill == "#80404080"
    studio.act(Click((x, y)))
    assert studio.elements[0].fill[:3] + studio.elements[0].fill[7:] == "#4080"
    studio.act(Drag(studio.find(".shades"), ((x, y - 40), (0, 799))))
    assert studio.elements[0].fill == "#00000080"
    studio.act("Escape", "ctrl+z", "ctrl+z")
    assert studio.elements[0].fill == "#80404080"


def test_the_picker_takes_a_code_a_chip_or_no_colour(editors):
    editor = editors["canva"].load(design(STROKED, OVAL), [0])
    editor.act(Click(editor.find(".floating .field-fill")), Type("123456\n"))
    editor.press(".floating .field-stroke")
    editor.press('.picker [aria-label="#2266cc"]')
    assert (editor.elements[0].fill, editor.elements[0].stroke.color) == ("#123456", "#2266cc")
    editor.press(".floating .field-fill")
    editor.press_named(".picker button", "No color")
    assert (editor.elements[0].fill, editor.count(".picker")) == (None, 0)


def test_the_palette_colours_shapes_and_words_in_one_step_or_strokes_or_the_page(editors):
    editor = editors["vector"].load(start := design(RECT, text("Hi", y=300)), [0, 1])
    white = Click(editor.find('.palette [aria-label="#ffffff"]'))
    editor.act(white)
    assert (editor.elements[0].fill, editor.elements[1].runs[0].color) == ("#ffffff", "#ffffff")
    editor.act("ctrl+z")
    assert editor.design == start
    editor.act(hold("shift"), white, hold("shift", False), "Escape", Click(editor.find(".palette button")))
    assert (editor.elements[0].stroke.color, editor.design.background) == ("#ffffff", "#000000")


@pytest.mark.parametrize("ending", ["Cancel", "close", "Escape", "OK"])
def test_a_dialog_is_one_step_and_cancelling_leaves_nothing_to_redo(editors, ending):
    editor = editors["photoshop"].load(selected=[0])
    editor.act("Right", *editor.keys_for("show-appearance"), Type("50\tblue\t"), editor.click(20, 580))
    assert (editor.elements[0].opacity, editor.elements[0].fill, editor.selected) == (0.5, "#0000ff", [0])
    if ending == "Escape":
        editor.act("Escape")
    elif ending == "close":
        editor.press(".dialog .close")
    else:
        editor.press_named(".dialog button", ending)
    assert (editor.count(".dialog"), editor.elements[0].opacity) == (0, 0.5 if ending == "OK" else 1)
    editor.act("ctrl+z" if ending == "OK" else "ctrl+y")
    assert editor.elements[0] == SCENE.elements[0].but(x=101)


@pytest.mark.parametrize("dash", ["0.002 0.002", "0.01", "0.3 0.1"])
def test_dashes_too_fine_to_see_are_drawn_as_the_line_that_they_make(studio, dash):
    ring = shape(100, 100, 600, 400, shape="ellipse", fill=None, stroke={"width": 150, "cap": "round"})
    studio.load(solid := design(ring), [0]).enter("dash", dash)
    assert studio.elements[0].stroke.dash == tuple(map(float, dash.split()))
    assert fidelity.measure(solid, studio.export())[0] > 0.99
