"""Text that is edited in place."""

import pytest

from bridge.actions.types import Type
from bridge.design import geometry, render
from bridge.design.fonts import default_fonts
from tests.apps.editor.driving import RECT, box, design, key, text

WRAPPED = text("one two three four", width=170)  # "one two" and "three four" do not fit one line
FAMILY = "👩‍👩‍👧"

# The words, which begin all selected, the keys, and the words after a bar is typed.
KEYS = [
    ("one two", "Left Right", "o|ne two"),
    ("one two", "Right ctrl+Left", "one |two"),
    ("one two", "Home ctrl+shift+Right", "| two"),
    ("one two", "End BackSpace Home Delete", "|ne tw"),
    ("one two", "End ctrl+BackSpace Return", "one \n|"),
    ("one\ntwo", "End Up", "one|\ntwo"),
    ("one\ntwo", "ctrl+Home Down shift+End", "one\n|"),
    ("one two", "Home ctrl+shift+Right ctrl+x End ctrl+v", " twoone|"),
    ("one two", "End BackSpace ctrl+z", "one two|"),
    ("one two", "Home Delete End BackSpace ctrl+z ctrl+z ctrl+y", "|ne two"),
    ("aaaa bbbb cccc dddd eeee ffff", "ctrl+Home End", "aaaa bbbb cccc dddd| eeee ffff"),
    ("aaaa bbbb cccc dddd eeee ffff", "End Home", "aaaa bbbb cccc dddd |eeee ffff"),
    (f"a{FAMILY}b", "End Left BackSpace", "a|b"),
    ("ae\u0301b", "Home Right Right", "ae\u0301|b"),
    ("שלום", "Home Left", "ש|לום"),
    ("שלום", "Right", "|שלום"),
]


def runs(editor, name):
    return [(run.text, getattr(run, name)) for run in editor.elements[0].runs]


@pytest.mark.parametrize(("words", "keys", "expected"), KEYS)
def test_keys_move_the_caret_and_edit(studio, words, keys, expected):
    studio.load(design(text(words))).act(key("Tab", "Return", *keys.split()), Type("|"))
    assert studio.elements[0].text == expected


@pytest.mark.parametrize(
    ("element", "x", "y", "clicks", "expected"),
    [
        (WRAPPED, 102, 120, 1, "|one two three four"),
        (WRAPPED, 102, 170, 1, "one two |three four"),
        (WRAPPED, 200, 120, 2, "one | three four"),
        (text("one two\nthree"), 120, 120, 3, "|\nthree"),
        (text("one two", rotation=180), 497, 110, 1, "|one two"),
        (text("שלום עולם", align="right"), 489, 110, 1, "|שלום עולם"),
        (text("שלום עולם", align="right"), 470, 120, 2, "| עולם"),
    ],
)
def test_clicks_place_the_caret_or_select(studio, element, x, y, clicks, expected):
    studio.load(design(element), actual_size=True)
    studio.act(key("Tab", "Return"), studio.click(x, y, count=clicks), Type("|"))
    assert studio.elements[0].text == expected


def test_a_dragged_range_is_marked_and_styled_by_keys_and_fields(studio):
    studio.load(design(WRAPPED), actual_size=True)
    studio.act(studio.click(150, 120, count=2), studio.drag((174, 120), (192, 170)), "ctrl+b")
    assert (runs(studio, "weight"), studio.count(".range")) == ([("one ", 400), ("two three", 700), (" four", 400)], 1)
    studio.enter("color", "red")
    studio.act("Right", "ctrl+i", Type("!"), "Escape")
    assert runs(studio, "color")[1:3] == [("two three", "#ff0000"), ("!", "#ff0000")]
    assert [italic for _, italic in runs(studio, "italic")] == [False, False, True, False]
    assert (studio.value("color"), studio.selected) == ("Mixed", [0])


def test_a_click_begins_a_text_that_grows_and_a_drag_one_that_wraps(studio):
    words = f"rect <b>&amp; {FAMILY} 日本語 text"
    studio.load(design(), actual_size=True).act("t", studio.click(100, 100), Type(words), "Escape")
    studio.act("t", studio.drag((120, 200), (270, 260)), Type(words), "Escape")
    grown, wrapped = studio.elements
    assert (grown.text, grown.x, grown.y, grown.height) == (words, 100, 100, 36)
    assert (wrapped.text, box(wrapped)[:3], wrapped.height > 70) == (words, (120, 200, 150), True)
    studio.act("ctrl+z")
    assert studio.elements == (grown,)


def test_a_turned_text_stays_where_it_is_while_it_grows(studio):
    studio.load(design()).act("t", studio.click(300, 200), Type("Hi"), "Escape")
    studio.enter("rotation", 90)
    before = geometry.canvas_bounds(studio.elements[0])
    studio.act("Return", "End", Type(" there, and further"))
    assert geometry.canvas_bounds(studio.elements[0])[:3] == pytest.approx(before[:3], abs=0.01)


def test_a_blank_text_is_never_in_the_document_and_undo_passes_over_it(studio):
    studio.load(start := design(RECT), [0]).act("Right", "t", studio.click(400, 400), Type("  "))
    assert (len(studio.elements), studio.count(".caret")) == (1, 1)
    studio.act("ctrl+z")
    assert (studio.elements[0].x, studio.count(".layer")) == (101, 1)
    studio.act("t", studio.click(400, 400))
    studio.enter("size", 50)
    studio.act(Type("Big"), "Escape", "ctrl+z")
    assert studio.count(".layer") == 1
    studio.act("ctrl+y")
    assert [(run.text, run.size) for run in studio.elements[1].runs] == [("Big", 50)]
    studio.load(start := design(WRAPPED)).act(key("Tab", "Return", "Delete", "Left", "Escape"))
    assert studio.count(".layer") == 0
    studio.act("ctrl+z")
    assert studio.design == start


def test_where_letters_are_no_shortcuts_they_replace_a_selected_text_and_ctrl_enter_ends(editors):
    editor = editors["powerpoint"].load(design(WRAPPED), [0])
    editor.act(Type("New words"), "ctrl+Return", "Right")
    assert (editor.elements[0].text, editor.elements[0].x) == ("New words", 101)


def test_a_text_that_overruns_its_box_is_pasted_unbroken_in_its_place(studio):
    studio.load(start := design(text("one two three", width=100, align="center", lines=[])), [0])
    studio.act("ctrl+x", "ctrl+v")
    ink = [render.canvas_ink(one.elements[0], default_fonts()) for one in (start, studio.design)]
    assert ink[1] == pytest.approx(ink[0], abs=0.01)
