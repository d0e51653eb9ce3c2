"""Layers, tiles, menus, tooltips and the file dialogs."""

from contextlib import closing

import pytest

from bridge.actions.types import RIGHT, Button, Click, Drag, Move, Type, Wait
from tests.apps.editor.driving import RECT, SCENE, WORDS, box, chord, design, key, shape, wheel

STACK = design(*(shape(100 * place, 100, 50, 50) for place in range(1, 5)))


def row(editor, number):
    return editor.find(f".layer[data-id=e{number}]")


def order(editor):
    return [one.x // 100 for one in editor.elements]


def test_rows_select_one_a_range_or_several(studio):
    studio.load(STACK).act(Click(row(studio, 1)), Click(row(studio, 3), held=chord("shift")))
    assert studio.selected == [0, 1, 2]
    studio.act(Click(row(studio, 2), held=chord("ctrl")))
    assert studio.selected == [0, 2]
    studio.act(Click(row(studio, 3)))
    assert studio.selected == [2]


def test_rows_are_dragged_alone_or_together_in_one_step(studio):
    studio.load(STACK).act(Button(row(studio, 1), True), Move(row(studio, 3)))
    assert studio.find(".layer[data-id=e3][data-landing=above]")
    studio.act(Button(None, False))
    assert order(studio) == [2, 3, 1, 4]
    x, y = row(studio, 4)
    studio.act(Click((x, y), held=chord("ctrl")), Drag((x, y), ((x, 700),)))
    assert order(studio) == [1, 4, 2, 3]
    studio.act("ctrl+z", Drag(row(studio, 1), (studio.on_screen(400, 300),)))
    assert order(studio) == [2, 3, 1, 4]


def test_what_is_chosen_in_the_layers_is_dragged_from_under_its_cover(studio):
    studio.load(design(RECT, RECT), actual_size=True).act(Click(row(studio, 1)), studio.drag((150, 150), (180, 150)))
    assert [one.x for one in studio.elements] == [130, 100]


def test_a_padlock_keeps_the_mouse_and_the_keys_off(studio):
    padlock = Click(studio.load(STACK).find(".layer[data-id=e1] .padlock"))
    studio.act(
        padlock, studio.drag((125, 125), (130, 300)), Drag(row(studio, 1), (row(studio, 4),)), "Delete", "ctrl+a"
    )
    assert (studio.design, studio.selected) == (STACK, [1, 2, 3])
    studio.act(padlock, studio.click(125, 125))
    assert studio.selected == [0]


def test_a_long_list_follows_the_selection_and_the_wheel(studio):
    studio.load(design(*[RECT] * 60), [0])
    assert (bool(row(studio, 1)), bool(row(studio, 60))) == (True, False)
    studio.act(wheel(row(studio, 1), "up", 30), "Right")
    assert (bool(row(studio, 1)), bool(row(studio, 60))) == (False, True)


@pytest.mark.parametrize(
    ("tab", "tile", "kind"),
    [("Elements", ".tiles button", "shape"), ("Text", ".sample", "text"), ("Uploads", ".gallery button", "image")],
)
def test_a_tile_adds_in_the_middle_or_where_it_is_dragged(editors, tab, tile, kind):
    editor = editors["canva"].load(design(), actual_size=True)
    editor.press_named(".dock .tab", tab)
    editor.act(Click(editor.find(tile)), Drag(editor.find(tile), (editor.on_screen(300, 150),)))
    middles = [(x + width / 2, y + height / 2) for x, y, width, height in map(box, editor.elements)]
    assert [one.type for one in editor.elements] == [kind] * 2
    assert middles == [pytest.approx((400, 300), abs=7), pytest.approx((300, 150), abs=0.5)]
    editor.act("ctrl+z")
    assert len(editor.elements) == 1


def test_menus_follow_the_pointer_and_close_at_their_title(studio):
    edit, view = (studio.load().find(f'.menu-title[aria-label="{name}"]') for name in ("Edit", "View"))
    studio.act(Click(edit), Move(view))
    assert studio.find('.row[aria-label="Zoom in"]')
    studio.act(Click(edit))
    studio.press('.row[aria-disabled][aria-label="Delete"]')
    assert (studio.count(".popup"), studio.design) == (1, SCENE)
    studio.act(Click(edit))
    assert studio.count(".popup") == 0


def test_menus_are_walked_with_the_keys(editors):
    editor = editors["photoshop"].load(selected=[0])
    editor.act(key("F10", "Right", "t", "Right", "Down", "Return"))
    assert editor.elements[0].rotation == -90
    editor.act(key("Menu", "d", "Return"))
    assert len(editor.elements) == 5


def test_the_context_menu_is_about_what_is_under_the_pointer(studio):
    studio.load(selected=[0]).act(studio.click(400, 200, button=RIGHT))
    studio.press('.row[aria-label="Delete"]')
    assert studio.elements == SCENE.elements[:1] + SCENE.elements[2:]


def test_a_tooltip_names_a_button_and_its_keys(studio):
    studio.load().act(Move(studio.find("[data-command=tool-pen]")))
    assert studio.ask("document.querySelector('.tooltip:not([hidden])').textContent") == "Pen  P"
    studio.act(Move(studio.on_screen(5, 5)))
    assert studio.count(".tooltip") == 0


@pytest.mark.parametrize(("skin", "system"), [("figma", "mac"), ("photoshop", "windows"), ("vector", "linux")])
def test_a_file_is_opened_by_mouse_by_name_or_by_arrows(editors, skin, system):
    editor = editors[skin].load(design())
    opening = editor.keys_for("picture")
    editor.act(*opening, Type("la\n"))
    assert editor.find(f".file-dialog.{system}")
    assert "“la”" in editor.ask("document.querySelector('.problem').textContent")
    editor.press_named(".dialog nav button", "Desktop")
    assert editor.count(".file") == 0
    editor.act(Type("/home/me/assets/\n"))
    editor.press('.file[aria-label="lake.png"]')
    editor.press_named(".dialog button", "Open")
    editor.act(*opening)
    editor.press('.file[aria-label="dunes.png"]', count=2)
    editor.act(*opening, Type("C:\\assets\\Lake at night\n"), *opening, key("Down", "Right", "Return"))
    editor.act(*opening, Type("dunes"), "Escape", *opening, Type("dunes"))
    editor.press_named(".dialog button", "Cancel")
    assert [one.asset for one in editor.elements] == ["lake.png", "dunes.png", "lake at night.png", "lake.png"]
    assert (box(editor.elements[2]), editor.count(".dialog")) == ((0, 150, 800, 300), 0)


def test_two_episodes_share_no_clipboard(editors, studio):
    with closing(editors.new("figma")) as other:
        in_field = [*studio.keys_for("show-geometry"), "ctrl+a"]
        for copying in (["ctrl+c"], ["Return", "ctrl+c"], [*in_field, "ctrl+c"]):
            studio.load(selected=[2]).act(*copying)
            other.load(selected=[2]).act("ctrl+v", "Return", "End", "ctrl+v", "shift+Insert", "Escape")
            other.act("Tab", *in_field, "ctrl+v", "shift+Insert", other.click(20, 20))
            assert other.design == SCENE


def test_a_fields_caret_does_not_blink(studio):
    typed = studio.load(selected=[0]).act(*studio.keys_for("show-geometry"), Type("1"))
    assert [studio.act(Wait(0.3)) == typed for _ in range(3)] == [True] * 3


def test_a_dialog_is_dragged_by_its_header_and_stays_on_the_screen(editors):
    editor = editors["powerpoint"].load(selected=[2])
    editor.act(*editor.keys_for("show-type"))
    x, y = editor.find(".dialog header")
    editor.act(Drag((x, y), ((x - 200, y + 50),)))
    assert editor.find(".dialog header") == (x - 200, y + 50)
    editor.act(Drag((x - 200, y + 50), ((1279, 799),)))
    assert editor.reachable(".dialog footer button") == 2


def test_lists_are_scrolled_by_their_bars(studio):
    def drag_bar(selector):
        node = f"document.querySelector('{selector}')"
        bounds = studio.ask(f"{node}.getBoundingClientRect().toJSON()")
        x, y = round(bounds["right"]) - 4, round(bounds["top"]) + 60
        studio.act(Drag((x, y), ((x, y + 80),)))
        return studio.ask(f"{node}.scrollTop")

    studio.load(design(*[RECT] * 60, WORDS)).act("shift+Tab")
    assert drag_bar(".scrolls:has(.layers)") > 100
    studio.press(".field-font")
    assert drag_bar(".choices") > 100
    assert (studio.selected, studio.value("font")) == ([60], "Lato")
