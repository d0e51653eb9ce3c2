"""The mouse on the stage."""

import pytest

from bridge.actions.types import MIDDLE, RIGHT, Button, Click, Move
from tests.apps.editor.driving import OVAL, PHOTO, RECT, SCENE, box, design, hold, picture, shape, text, wheel

LINE = shape(100, 100, 200, 100, shape="line", fill=None, stroke={"width": 2})
HALF = picture(300, 200, 100, 100, crop={"x": 0.25, "width": 0.5})
TURNED = RECT | {"rotation": 90}
CLIPPED = RECT | {"clip": "M0,0 L200,0 L0,9 Z"}
WHOLE = (100, 100, 200, 100)

# What is selected, the drag, the keys held, and the first element's box and other fields afterwards.
DRAGS = {
    "move": ([RECT], (150, 150), (187, 171), "", (137, 121, 200, 100), {}),
    "move along an axis": ([RECT], (150, 150), (187, 171), "shift", (137, 100, 200, 100), {}),
    "snap to the page's middle": ([RECT], (150, 150), (347, 302), "", (300, 250, 200, 100), {}),
    "no snap with ctrl": ([RECT], (150, 150), (347, 302), "ctrl", (297, 252, 200, 100), {}),
    "move a speck": ([shape(100, 100, 8, 8)], (104, 104), (134, 124), "", (130, 120, 8, 8), {}),
    "move several by a gap": ([RECT, OVAL], (325, 150), (345, 160), "", (120, 110, 200, 100), {}),
    "corner": ([RECT], (300, 200), (340, 230), "", (100, 100, 240, 130), {}),
    "side": ([RECT], (100, 150), (60, 180), "", (60, 100, 240, 100), {}),
    "in proportion": ([RECT], (300, 200), (340, 205), "shift", (100, 100, 240, 120), {}),
    "about the middle": ([RECT], (300, 150), (320, 150), "alt", (80, 100, 240, 100), {}),
    "past the far side": ([RECT], (300, 150), (20, 150), "", (100, 100, 1, 100), {}),
    "a picture keeps its proportions": ([PHOTO], (550, 300), (510, 295), "", (510, 280, 240, 120), {}),
    "turned": ([TURNED], (200, 250), (200, 290), "", (80, 120, 240, 100), {"rotation": 90}),
    "flipped": ([RECT | {"flip_x": True}], (300, 200), (340, 230), "", (100, 100, 240, 130), {"flip_x": True}),
    "turned and flipped": ([TURNED | {"flip_y": True}], (250, 150), (270, 150), "", (110, 90, 200, 120), {}),
    "several": ([RECT, OVAL], (450, 250), (625, 325), "", (100, 100, 300, 150), {}),
    "with its clip": ([CLIPPED], (300, 150), (350, 150), "", (100, 100, 250, 100), {"clip": "M0,0 L250,0 L0,9 L0,0 Z"}),
    "rotate": ([RECT], (200, 76), (300, 150), "", WHOLE, {"rotation": 90}),
    "rotate in steps": ([RECT], (200, 76), (260, 60), "shift", WHOLE, {"rotation": 30}),
    "rotate flipped": ([RECT | {"flip_y": True}], (200, 76), (100, 150), "", WHOLE, {"rotation": -90}),
    "rotate several": ([RECT, OVAL], (275, 76), (275, 340), "", (250, 150, 200, 100), {"rotation": 180}),
    "a line's end": ([LINE], (300, 200), (250, 40), "", (100, 40, 150, 60), {"flip_y": True}),
    "a level line": ([LINE], (100, 100), (60, 207), "shift", (59.9, 200, 240.1, 0), {}),
}  # fmt: skip


@pytest.mark.parametrize("name", DRAGS)
def test_a_drag_is_exact_and_is_one_step(studio, name):
    elements, start, end, held, expected, others = DRAGS[name]
    studio.load(before := design(*elements), range(len(elements)), actual_size=True)
    studio.act(studio.drag(start, (400, 20), (30, 500), end, held=held))
    after = studio.elements[0]
    assert box(after) == pytest.approx(expected)
    assert {field: getattr(after, field) for field in others} == others
    studio.act("ctrl+z")
    assert (studio.design, studio.ask("state.undos")) == (before, 0)


def test_clicks_select_what_is_drawn_there(studio):
    studio.load(actual_size=True)
    for click, expected in [
        (studio.click(150, 150), [0]),
        (studio.click(400, 200, "shift"), [0, 1]),
        (studio.click(150, 420, "ctrl"), [0, 1, 2]),
        (studio.click(150, 150, "shift"), [1, 2]),
        (studio.click(400, 200), [1]),
        (studio.click(600, 350, button=RIGHT), [3]),
        (studio.click(60, 60), [3]),  # it only closes the menu
        (studio.click(356, 156), []),  # in the oval's box, and outside the oval
    ]:
        studio.act(click)
        assert studio.selected == expected
    assert studio.design == SCENE


def test_a_marquee_selects_what_it_touches_and_shift_adds(studio):
    studio.load().act(studio.drag((60, 60), (700, 550), (370, 180)))
    assert studio.selected == [0, 1]
    studio.act(studio.drag((700, 500), (650, 380), held="shift"))
    assert studio.selected == [0, 1, 3]


def test_alt_drags_a_copy(studio):
    studio.load(start := design(RECT), actual_size=True).act(studio.drag((150, 150), (170, 320), held="alt"))
    assert ([box(one)[:2] for one in studio.elements], studio.selected) == ([(100, 100), (120, 270)], [1])
    studio.act("ctrl+z")
    assert studio.design == start


def test_a_button_held_across_steps_shows_its_drag_and_guides_and_ignores_other_buttons(studio):
    studio.load(actual_size=True).act(Button(studio.on_screen(150, 150), True))
    studio.act(Move(studio.on_screen(203, 163)))
    assert (box(studio.elements[0])[:2], studio.count(".guide")) == ((150, 113), 1)
    studio.act(Click(studio.find(".layer"), RIGHT), Button(studio.on_screen(170, 170), False))
    assert (box(studio.elements[0])[:2], studio.selected, studio.count(".guide, .popup")) == ((120, 120), [0], 0)


def test_escape_cancels_a_drag(studio):
    studio.load().act(Button(studio.on_screen(150, 150), True), Move(studio.on_screen(250, 290)), "Escape")
    studio.act(Button(studio.on_screen(300, 300), False), "ctrl+y")
    assert (studio.design, studio.selected) == (SCENE, [0])


@pytest.mark.parametrize(
    ("tool", "held", "expected"),
    [("r", "", (150, 120, 100, 60)), ("o", "shift", (150, 80, 100, 100)), ("l", "", (150, 120, 100, 60))],
)
def test_a_shape_is_drawn_from_any_corner(studio, tool, held, expected):
    studio.load(design(), actual_size=True).act(tool, studio.drag((250, 180), (500, 500), (150, 120), held=held))
    assert ([box(one) for one in studio.elements], studio.selected) == ([expected], [0])
    studio.act("ctrl+z")
    assert studio.elements == ()


def test_a_corner_scales_letters_and_a_side_wraps_them(studio):
    studio.load(design(text("one two three", width=240)), [0], actual_size=True)
    studio.act(studio.drag((340, 148), (460, 160)))
    assert (box(studio.elements[0])[:3], studio.elements[0].runs[0].size) == ((100, 100, 360), 60)
    studio.act("ctrl+z", studio.drag((340, 124), (260, 124)))
    assert (studio.elements[0].runs[0].size, studio.ask("state.items[0].lines.length")) == (40, 2)


def test_a_crop_is_trimmed_up_to_the_pictures_edge_and_slid(studio):
    studio.load(design(HALF), actual_size=True).act(
        studio.click(350, 250, count=2), studio.drag((400, 300), (600, 260))
    )
    assert (box(studio.elements[0]), box(studio.elements[0].crop)) == ((300, 200, 150, 60), (0.25, 0, 0.75, 0.6))
    studio.act(studio.drag((350, 230), (370, 100)), "Return")
    assert box(studio.elements[0].crop) == pytest.approx((0.15, 0.4, 0.75, 0.6))
    assert (box(studio.elements[0]), studio.count(".knob.crop")) == ((300, 200, 150, 60), 0)


def test_a_flipped_picture_is_cropped_on_the_side_that_is_dragged(studio):
    studio.load(design(PHOTO | {"flip_x": True}), [0], actual_size=True)
    studio.act("Return", studio.drag((550, 350), (600, 350)))
    assert (box(studio.elements[0]), box(studio.elements[0].crop)) == ((600, 300, 150, 100), (0, 0, 0.75, 1))


def test_the_pen_draws_corners_and_curves_and_closes_in_one_step(studio):
    studio.load(design(), actual_size=True)
    studio.act(
        "p", studio.click(100, 100), studio.drag((200, 100), (250, 150)), studio.click(100, 300), studio.click(102, 101)
    )
    (path,) = studio.elements
    assert path.path == "M100,100 C100,100 150,50 200,100 C250,150 100,300 100,300 L100,100 Z"
    assert (path.fill, path.stroke, studio.selected) == ("#b8bcc6", None, [0])
    studio.act("ctrl+z")
    assert studio.elements == ()


def test_undo_and_backspace_take_back_the_pens_last_point(studio):
    studio.load(design(), actual_size=True)
    studio.act("p", studio.click(100, 100), studio.click(200, 100), "ctrl+z")
    assert studio.elements == ()
    studio.act(studio.click(100, 200), studio.click(500, 500), "BackSpace", studio.click(300, 200, count=2))
    assert ([one.path for one in studio.elements], studio.selected) == (["M100,100 L100,200 L300,200"], [0])


def test_the_view_is_panned_and_zoomed_about_the_pointer(studio):
    studio.load(actual_size=True)
    x, y = studio.on_screen(0, 0)
    studio.act(studio.drag((150, 150), (160, 170), button=MIDDLE))
    studio.act(hold("space"), studio.drag((150, 150), (155, 150)), hold("space", False))
    assert studio.on_screen(0, 0) == (x + 15, y + 20)
    at = studio.on_screen(400, 300)
    studio.act(wheel(at, "down", 2), wheel(at, "up", held="shift"), wheel(at, "right", 2))
    assert studio.on_screen(0, 0) == (x - 45, y - 100)
    studio.act(wheel(at := studio.on_screen(400, 300), "up", held="ctrl"))
    assert (studio.on_screen(400, 300), studio.value("zoom"), studio.design) == (at, "125%", SCENE)
