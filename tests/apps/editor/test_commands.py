"""Every command, by mouse and by keyboard. The layouts take turns."""

from collections.abc import Callable
from dataclasses import dataclass

import pytest

from bridge.actions.types import Type
from bridge.apps.editor.appearance import SKINS
from bridge.design import Design
from tests.apps.editor.driving import OVAL, PHOTO, RECT, SCENE, WORDS, box, design, picture, shape, text


@dataclass
class Case:
    """`before` has chords, and `after` gives what a user does next to see the effect."""

    observe: Callable
    expected: object
    selected: tuple = ()
    start: Design = SCENE
    before: tuple = ()
    after: Callable = lambda editor: ()


def fields(place, *names):
    return lambda editor: [getattr(editor.elements[place], name) for name in names]


def each(name):
    return lambda editor: [getattr(one, name) for one in editor.elements]


def style(name):
    return lambda editor: getattr(editor.elements[0].runs[0], name)


def page(expression):
    return lambda editor: editor.ask(expression)


def selection(editor):
    return editor.selected


def zoom_against_fit(editor):
    zoom = editor.ask("view.zoom")
    editor.act(*editor.keys_for("zoom-fit"))
    return round(zoom / editor.ask("view.zoom"), 6)


def shape_tool(kind, corners=None, radius=0):
    """Template adds one in the middle at once. Elsewhere a click places one of the same size."""

    def observe(editor):
        (new,) = editor.elements
        return new.shape, new.width, new.radius, new.path and new.path.count("L") + 1, editor.ask("state.tool")

    def click(editor):
        return () if editor.layout["inserts_at_once"] else [editor.click(200, 200)]

    return Case(observe, (kind, 120, radius, corners, "select"), start=design(), after=click)


def shows(field, selected):
    return Case(page("document.activeElement.dataset.field"), field, selected)


def of_words(observe, expected, **more):
    return Case(observe, expected, (0,), design(text("Words", **more)))


def pen_points(editor):
    return [editor.click(100, 100), editor.click(300, 100), editor.click(300, 200), "Return"]


def typing(editor):
    return [*([] if editor.layout["inserts_at_once"] else [editor.click(200, 200)]), Type("New"), "Escape"]


def naming_file(editor):
    return [Type("lake.png\n")]


def hand_moves(editor):
    before = editor.on_screen(0, 0)
    editor.act(editor.drag((150, 150), (250, 150)))
    after = editor.on_screen(0, 0)
    return after[0] > before[0] + 50, after[1] == before[1], editor.design == SCENE


STACK = design(*(shape(100 * place, 100, 50, 50) for place in range(1, 5)))
SPREAD = design(shape(100, 100, 50, 50), shape(170, 160, 100, 100), shape(500, 400, 50, 50))
CROPPED = design(picture(300, 200, 100, 100, crop={"x": 0.5, "width": 0.5}))
MASKED = design(RECT | {"clip": "M0,0 L50,0 L0,50 Z"})
NUDGED = ("Tab", "Right")

CASES = {
    "undo": Case(fields(0, "x"), [101], before=(*NUDGED, "Right")),
    "redo": Case(fields(0, "x"), [101], before=(*NUDGED, "ctrl+z")),
    "copy": Case(each("x"), [100, 350, 100, 550, 350], (1,), after=lambda _: ["ctrl+v"]),
    "cut": Case(each("x"), [100, 100, 550, 350], (1,), after=lambda _: ["ctrl+v"]),
    "paste": Case(each("x"), [101, 200, 300, 400, 100, 200], (0, 1), STACK, ("ctrl+c", "Escape", *NUDGED)),
    "duplicate": Case(lambda e: (box(e.elements[1]), e.selected), ((110, 110, 200, 100), [1]), (0,)),
    "delete": Case(each("type"), ["shape", "shape", "image"], (2,)),
    "select-all": Case(selection, [0, 1, 2, 3]),
    "deselect": Case(selection, [], (0,)),
    "tool-select": Case(page("state.tool"), "select", before=("tool-hand",)),
    "tool-hand": Case(hand_moves, (True, True, True)),
    "tool-text": Case(each("text"), ["New"], start=design(), after=typing),
    "tool-pen": Case(lambda e: [round(n, -1) for n in box(e.elements[4])], [100, 100, 200, 100], after=pen_points),
    "tool-rect": shape_tool("rect"),
    "tool-rounded": shape_tool("rect", radius=16),
    "tool-ellipse": shape_tool("ellipse"),
    "tool-line": shape_tool("line"),
    "tool-triangle": shape_tool("path", 3),
    "tool-diamond": shape_tool("path", 4),
    "tool-hexagon": shape_tool("path", 6),
    "tool-star": shape_tool("path", 10),
    "tool-arrow": shape_tool("path", 7),
    "picture": Case(fields(4, "asset", "x", "y", "width"), ["lake.png", 350, 250, 100], after=naming_file),
    "replace-picture": Case(
        lambda e: (e.elements[3].asset, box(e.elements[3]), box(e.elements[3].crop)),
        ("lake.png", (550, 300, 200, 100), (0, 0.25, 1, 0.5)), (3,), after=naming_file,
    ),
    "crop": Case(lambda e: e.count(".knob.crop"), 8, (3,)),
    "reset-crop": Case(fields(0, "x", "width", "crop"), [200, 200, None], (0,), CROPPED),
    "edit-text": Case(fields(2, "text"), ["New"], (2,), after=lambda _: [Type("New")]),
    "to-front": Case(each("x"), [300, 400, 100, 200], (0, 1), STACK),
    "forward": Case(each("x"), [200, 100, 300, 400], (0, 3), STACK),
    "backward": Case(each("x"), [100, 300, 400, 200], (2, 3), STACK),
    "to-back": Case(each("x"), [200, 400, 100, 300], (1, 3), STACK),
    "align-left": Case(each("x"), [100, 100, 500], (0, 1), SPREAD),
    "align-center": Case(each("x"), [375, 170, 500], (0,), SPREAD),
    "align-right": Case(each("x"), [220, 170, 500], (0, 1), SPREAD),
    "align-top": Case(each("y"), [100, 0, 400], (1,), SPREAD),
    "align-middle": Case(each("y"), [155, 130, 400], (0, 1), SPREAD),
    "align-bottom": Case(each("y"), [400, 160, 400], (0, 2), SPREAD),
    "distribute-x": Case(each("x"), [100, 275, 500], (0, 1, 2), SPREAD),
    "distribute-y": Case(each("y"), [100, 225, 400], (0, 1, 2), SPREAD),
    "flip-x": Case(fields(0, "x", "flip_x", "flip_y"), [220, True, False], (0, 1), SPREAD),
    "flip-y": Case(fields(0, "y", "rotation", "flip_y"), [100, -30, True], (0,), design(RECT | {"rotation": 30})),
    "rotate-right": Case(fields(0, "x", "y", "rotation"), [100, 100, 90], (0,)),
    "rotate-left": Case(fields(0, "x", "y", "rotation"), [105, 215, -90], (0, 1), SPREAD),
    "lock": Case(lambda e: (e.design, e.count(".overlay .locked")), (SCENE, 1), (0,), after=lambda _: ["Delete"]),
    "unlock-all": Case(fields(0, "x"), [101], (0,), before=("lock",), after=lambda _: ["Right"]),
    "mask": Case(
        lambda e: [one.clip.replace(" ", "") for one in e.elements], ["M150,10L250,10L250,60L150,60Z"], (0, 1),
        design(PHOTO, shape(700, 310, 100, 50)),
    ),
    "unmask": Case(fields(0, "clip"), [None], (0,), MASKED),
    "combine": Case(
        lambda e: [(one.shape, one.fill, one.fill_rule, box(one)) for one in e.elements],
        [("path", "#cc3344", "evenodd", (100, 100, 350, 150))], (0, 1), design(RECT, OVAL),
    ),
    "bold": of_words(style("weight"), 700),
    "italic": of_words(style("italic"), True),
    "underline": of_words(style("underline"), False, style={"underline": True}),
    "strike": of_words(style("strike"), True),
    "larger": of_words(style("size"), 44),
    "smaller": of_words(style("size"), 36),
    "text-left": of_words(each("align"), ["left"], align="right"),
    "text-center": of_words(each("align"), ["center"]),
    "text-right": of_words(each("align"), ["right"]),
    "text-justify": of_words(each("align"), ["justify"]),
    "zoom-in": Case(zoom_against_fit, 1.25),
    "zoom-out": Case(zoom_against_fit, 0.8),
    "zoom-100": Case(page("view.zoom"), 1),
    "zoom-fit": Case(page("[view.fitted, view.x > 0, view.y > 0]"), [True] * 3, before=("ctrl+=",) * 3),
    "snap": Case(page("state.snaps"), False),
    "search": Case(fields(0, "flip_x"), [True], (0,), after=lambda _: [Type("flip hor\n")]),
    "show-geometry": shows("x", (0,)),
    "show-appearance": shows("opacity", (0,)),
    "show-fill": shows("fill", (0,)),
    "show-stroke": shows("stroke", (0,)),
    "show-type": shows("font", (2,)),
    "show-paragraph": shows("line-height", (2,)),
    "show-crop": shows("crop-left", (3,)),
    "show-page": shows("background", ()),
    "show-layers": Case(lambda e: e.count(".layer"), 2, start=design(RECT, WORDS)),
}  # fmt: skip


def test_every_command_has_a_case(studio):
    assert sorted(CASES) == sorted(studio.ask("Object.keys(COMMANDS)"))


@pytest.mark.parametrize("device", ["mouse", "keyboard"])
@pytest.mark.parametrize("command", CASES)
def test_command(editors, command, device):
    case, turn = CASES[command], list(CASES).index(command) + 3 * (device == "keyboard")
    editor = editors[SKINS[turn % len(SKINS)]].load(case.start, case.selected)
    if case.before:
        editor.act(*(action for one in case.before for action in (editor.keys_for(one) if one in CASES else [one])))
    if device == "mouse":
        editor.by_mouse(command)
    else:
        editor.act(*editor.keys_for(command))
    if after := case.after(editor):
        editor.act(*after)
    assert case.observe(editor) == case.expected
    assert editor.message == ""
