"""What must hold in each layout, whatever its data says."""

import json
from contextlib import closing

import pytest

from bridge.actions.types import Screen
from bridge.apps.editor.appearance import SKINS
from tests.apps.editor.driving import OVAL, PHOTO, RECT, WORDS, design, key, routes

pytestmark = pytest.mark.parametrize("skin", SKINS)

SPACERS = {"-", "|", "~", "/", "page-size", "hint"}
OWN_SECTIONS = {"layers", "swatches", "slides", "pictures", "shapes", "texts"}
GRADED = RECT | {
    "fill": {"stops": [{"offset": 0, "color": "red"}, {"offset": 1, "color": "blue"}]},
    "stroke": {"width": 12.25, "cap": "square", "dash": [12, 4]},
    "x": -1234.56,
    "rotation": -179.5,
}
EVERYTHING = design(GRADED, OVAL, WORDS | {"runs": [{"text": "Hello", "weight": 800, "size": 120.5}]}, PHOTO)
# Controls that leave their bar or panel or the screen, and labels or values that do not fit their control.
CUT_OFF = """[...document.querySelectorAll("button, .field, .field input, .hint, .group, h2")]
  .filter((node) => node.checkVisibility()).filter((node) => {
    const own = node.getBoundingClientRect();
    const { left, right, top, bottom } = node.closest(".bar, section, .tabs, .dialog, body").getBoundingClientRect();
    const outside = own.left < left || own.right > right || own.top < top || own.bottom > bottom;
    const offScreen = own.left < 0 || own.right > innerWidth || (own.bottom > innerHeight && !node.closest(".scrolls"));
    return outside || offScreen || node.scrollWidth > node.clientWidth + 1;
  }).map((node) => `${node.ariaLabel ?? node.textContent} ${node.value ?? ""}`)"""


@pytest.fixture
def fresh(editors, skin):
    with closing(editors.new(skin)) as editor:
        yield editor


def tabs_of(layout):
    return [*(tab for dock in layout["docks"] for tab in dock["tabs"]), *layout["dialogs"]]


def test_every_name_in_the_data_exists(editors, skin):
    editor = editors[skin]
    layout, (commands, fields) = editor.layout, map(set, editor.ask("[COMMANDS, FIELDS].map(Object.keys)"))
    sections = layout["sections"].keys() | OWN_SECTIONS
    entries = {entry for entry, _ in routes(layout)} | set(layout["context"]) | set(layout["keys"].values())
    entries |= {button for section in layout["sections"].values() for button in section["buttons"]}
    assert entries <= commands | SPACERS | {f"field:{name}" for name in fields}
    assert {name for section in layout["sections"].values() for name in section["fields"]} == fields - {"zoom"}
    assert set(layout["wide_fields"]) <= fields
    assert {name for tab in tabs_of(layout) for name in tab["sections"]} <= sections
    named = commands | {f"field-{name}" for name in fields} | {f"section-{name}" for name in sections}
    assert layout["labels"].keys() == named
    assert editor.ask("document.querySelectorAll('.icon > path:not([d])').length") == 0


def test_every_command_has_a_place_and_a_name_of_its_own(editors, skin):
    editor = editors[skin]
    commands = editor.ask("Object.keys(COMMANDS)")
    assert set(commands) <= {entry for entry, _ in routes(editor.layout)}
    assert len({editor.layout["labels"][name].lower().rstrip("…") for name in commands}) == len(commands)


def test_every_menu_opens_whole_on_the_screen(editors, skin):
    editor = editors[skin].load()
    for tab, *menus in dict.fromkeys(route for _, route in routes(editor.layout) if len(route) > 1):
        if tab:
            editor.press_named(".ribbon-tabs .tab", tab)
        editor.press(f'[data-menu][aria-label="{menus[0]}"]')
        for name in menus[1:]:
            editor.press(f'.row[aria-label="{name}"]')
        assert editor.count(".popup") == len(menus)
        assert editor.reachable(".popup:last-of-type .row") == editor.count(".popup:last-of-type .row") > 0
        editor.act(key(*["Escape"] * len(menus)))


def test_every_shortcut_runs_its_command(fresh):
    fresh.ask("window.ran = []; for (const name in COMMANDS) COMMANDS[name] = { run: () => ran.push(name) }")
    fresh.act(key(*fresh.layout["keys"]))
    assert fresh.ask("ran") == list(fresh.layout["keys"].values())


def test_every_section_can_be_shown_and_nothing_is_cut_off(fresh):
    editor = fresh.load(EVERYTHING)
    for selecting in ("Escape", "Tab", "Tab", "Tab", "Tab", "ctrl+a"):
        editor.act(selecting)
        assert editor.ask(CUT_OFF) == [], selecting
    for tab in editor.layout["ribbon"]:
        editor.press_named(".ribbon-tabs .tab", tab["name"])
        assert editor.ask(CUT_OFF) == [], tab["name"]
    for place, sections in {0: "geometry appearance fill stroke page", 2: "type paragraph", 3: "crop"}.items():
        editor.load(EVERYTHING, [place])
        for name in sections.split():
            editor.act(*editor.keys_for(f"show-{name}"))
            assert editor.find(f"[data-section={name}] input:focus"), name
            assert editor.ask(CUT_OFF) == [], name
            editor.act("Escape")
    for tab in (tab for dock in editor.layout["docks"] for tab in dock["tabs"] if tab["name"]):
        editor.act("ctrl+a")
        editor.press_named(".dock .tab", tab["name"])
        shown = f"{json.dumps(tab['sections'])}.filter((name) => name !== 'crop').every((name) =>"
        assert editor.ask(f"{shown} document.querySelector(`.dock [data-section=${{name}}]`).checkVisibility())")
        assert editor.ask(CUT_OFF) == [], tab["name"]


def test_a_small_screen_in_another_arrangement_keeps_the_menus_and_the_whole_page(editors, skin):
    with closing(editors.new(skin, Screen(1024, 768), arrangement=4, theme="dark")) as editor:
        editor.act("ctrl+a", *editor.keys_for("show-layers"))
        for menus in (".menu-title", ".ribbon button", ".strip button", ".dock .tab", ".status .field"):
            assert editor.reachable(menus) == editor.count(menus), menus
        for corner in ((1, 1), (799, 599)):
            assert editor.ask(f"document.elementFromPoint{editor.on_screen(*corner)}.matches('.picture')")
