"""Drives the editor as a user does. Only to find a control, or to see what is selected, does it ask the page."""

import asyncio
import json

import numpy as np

from bridge.actions import keys, types
from bridge.actions.types import Button, Click, Drag, Keys, KeyState, Move, Screen, Scroll, Type, Wait
from bridge.apps import get_app
from bridge.apps.editor.appearance import arranged, layout_of
from bridge.apps.editor.launcher import EditorLauncher
from bridge.design import Design, assets
from bridge.design.files import read_json
from bridge.design.fonts import default_fonts
from bridge.protocol.episodes import Appearance
from bridge.settings import Settings
from tests.support.needs import missing

SCREEN = Screen(1280, 800)
_ACTIONS = (Button, Click, Drag, Keys, KeyState, Move, Scroll, Type, Wait)
_MODULES = """Promise.all(["state", "view", "commands", "fields"].map((name) => import(`/${name}.js`)))
  .then((modules) => void Object.assign(window, ...modules))"""
_MIDDLES = """[...document.querySelectorAll(%s)].filter((node) => node.checkVisibility()).map((node) => {
  const { x, y, width, height } = node.getBoundingClientRect();
  const at = [Math.floor(x + width / 2), Math.floor(y + height / 2)];
  return node.contains(document.elementFromPoint(...at)) ? at : null;
})"""


def _picture(width, height, left, right):
    pixels = np.zeros((height, width, 4), np.uint8)
    pixels[:, : width // 2], pixels[:, width // 2 :] = (*left, 255), (*right, 255)
    return assets.encode_png(pixels)


FILES = {
    "dunes.png": _picture(200, 100, (230, 170, 60), (150, 80, 30)),
    "lake.png": _picture(100, 100, (40, 120, 200), (20, 60, 110)),
    "lake at night.png": _picture(1600, 600, (10, 20, 60), (60, 40, 110)),
}


def shape(x, y, width, height, **more):
    return {"type": "shape", "x": x, "y": y, "width": width, "height": height, "fill": "#cc3344"} | more


def text(words, x=100, y=100, width=400, style=None, **more):
    runs = [{"text": words, "size": 40} | (style or {})]
    return {"type": "text", "x": x, "y": y, "width": width, "height": 48, "runs": runs} | more


def picture(x, y, width, height, **more):
    return {"type": "image", "asset": "dunes.png", "x": x, "y": y, "width": width, "height": height} | more


def design(*elements):
    used = {one["asset"]: assets.to_uri(FILES[one["asset"]]) for one in elements if "asset" in one}
    return Design.model_validate({"width": 800, "height": 600, "assets": used, "elements": elements})


RECT = shape(100, 100, 200, 100)
OVAL = shape(350, 150, 100, 100, shape="ellipse", fill="#2266cc")
WORDS = text("Hello wide world", y=400)
PHOTO = picture(550, 300, 200, 100)
SCENE = design(RECT, OVAL, WORDS, PHOTO)


def chord(names):
    return keys.chord([names]) if names else ()


def key(*chords):
    return Keys(tuple(map(chord, chords)))


def hold(names, down=True):
    return KeyState(chord(names), down)


def wheel(at, way, clicks=1, held=""):
    return Scroll(at, types.WHEEL[way], clicks, chord(held))


def box(element):
    return element.x, element.y, element.width, element.height


class Editor:
    """One tab. `click` and `drag` take points of the design; at 100%, where `load` leaves it, they are exact."""

    def __init__(self, run, driver, layout):
        self._run, self.driver, self.layout = run, driver, layout
        self.ask(_MODULES)

    def ask(self, expression):
        async def asking():
            options = {"expression": expression, "returnByValue": True, "awaitPromise": True}
            return await self.driver.tab.send("Runtime.evaluate", options)

        reply = self._run(asking())
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def act(self, *actions):
        """A string is a chord. Returns the screenshot."""
        return self._run(self.driver.act([one if isinstance(one, _ACTIONS) else key(one) for one in actions])).png

    def load(self, start=SCENE, selected=(), actual_size=False):
        """`selected` has places in the stack."""
        self._run(self.driver.write(start))
        if actual_size:
            self.act(*self.keys_for("zoom-100"))
        if len(selected) == 1:
            self.act(key(*["Tab"] * (1 + selected[0])))
        elif selected:
            middles = [(x + width / 2, y + height / 2) for x, y, width, height in map(box, start.elements)]
            self.act(*(self.click(*middles[place], held="shift") for place in selected))
        assert self.selected == sorted(selected)
        return self

    def close(self):
        self._run(self.driver.destroy())

    @property
    def design(self):
        return read_json(self._run(self.driver.read()).data)

    @property
    def elements(self):
        return self.design.elements

    @property
    def pending(self):
        return self._run(self.driver.pending())

    def export(self):
        return self._run(self.driver.export(800, 600))

    @property
    def selected(self):
        return self.ask("state.items.flatMap((item, place) => (state.selection.includes(item.id) ? [place] : []))")

    @property
    def message(self):
        return self.ask("document.querySelector('.message:not([hidden])')?.textContent ?? ''")

    def on_screen(self, x, y):
        left, top, zoom = self.ask("(({x, y}) => [x + view.x, y + view.y, view.zoom])(stage.getBoundingClientRect())")
        return round(left + x * zoom), round(top + y * zoom)

    def click(self, x, y, held="", **more):
        return Click(self.on_screen(x, y), held=chord(held), **more)

    def drag(self, start, *path, held="", **more):
        return Drag(self.on_screen(*start), tuple(self.on_screen(*to) for to in path), held=chord(held), **more)

    def count(self, selector):
        return len(self.ask(_MIDDLES % json.dumps(selector)))

    def reachable(self, selector):
        return sum(map(bool, self.ask(_MIDDLES % json.dumps(selector))))

    def find(self, selector):
        """The middle of the first such control that a click would reach, if any."""
        return next((tuple(at) for at in self.ask(_MIDDLES % json.dumps(selector)) if at), None)

    def press(self, selector, **more):
        at = self.find(selector)
        assert at, f"nothing on the screen is {selector}"
        return self.act(Click(at, **more))

    def press_named(self, selector, name):
        """For controls that have only their text to go by."""
        nodes = f"[...document.querySelectorAll({json.dumps(selector)})].filter((node) => node.checkVisibility())"
        place = self.ask(f"{nodes}.findIndex((node) => node.textContent === {json.dumps(name)})")
        assert place >= 0, f"no {selector} says {name}"
        return self.act(Click(tuple(self.ask(_MIDDLES % json.dumps(selector))[place])))

    def value(self, field):
        shown = f"[...document.querySelectorAll('[data-field={field}]')].findLast((node) => node.checkVisibility())"
        return self.ask(f"{shown}.value")

    def scroll_to(self, selector):
        """Turns the wheel over the panel that holds the control, until it is in view."""
        panel = f".scrolls:has({selector})"
        for way in ["down"] * 4 + ["up"] * 8:
            if at := self.find(selector):
                return at
            self.act(wheel(self.find(panel), way, 4))
        raise AssertionError(f"{selector} cannot be brought into view")

    def enter(self, field, value):
        """Types into a field whose panel is open."""
        at = self.scroll_to(f"[data-field={field}]")
        return self.act(Click(at, count=3), Type(f"{value}\n"))

    def keys_for(self, command):
        """Its shortcut, or else the search for it."""
        chords = {name: keys for keys, name in reversed(self.layout["keys"].items())}
        if command in chords:
            return [key(chords[command])]
        return [key(chords["search"]), Type(self.layout["labels"][command].rstrip("…") + "\n")]

    def by_mouse(self, command):
        tab, *menus = route_to(self.layout, command)
        if tab:
            self.press_named(".ribbon-tabs .tab", tab)
        if not menus:
            return self.press(f"[data-command={command}]")
        self.press(f'[data-menu][aria-label="{menus[0]}"]')
        for name in [*menus[1:], self.layout["labels"][command]]:
            png = self.press(f'.popup:last-of-type .row[aria-label="{name}"]')
        return png


def _routes(entries, route):
    for entry in entries:
        if isinstance(entry, dict):
            yield from _routes(entry["items"], (*route, entry["name"]))
        else:
            yield entry.lstrip("?+!"), route


def routes(layout):
    """Each entry of the bars and menus, with its ribbon's tab and the menus that lead to it."""
    for entries in (
        layout["menus"],
        *layout["bars"],
        *(layout[bar] for bar in ("title_bar", "strip", "floating", "status")),
    ):
        yield from _routes(entries, ("",))
    for tab in layout["ribbon"]:
        for group in tab["groups"]:
            yield from _routes(group["items"], (tab["name"],))


def route_to(layout, command):
    return next(route for entry, route in routes(layout) if entry == command)


class Editors:
    """One Chromium, on a loop of its own so that tests are plain functions."""

    def __init__(self, home):
        self._loop = asyncio.new_event_loop()
        self._launcher = EditorLauncher(get_app("editor"), Settings.load(home=home))
        self._shared = {}
        if not all(check.ok for check in self._run(self._launcher.check())):
            missing("Chromium is not installed")
        self._run(self._launcher.open())

    def _run(self, work):
        return self._loop.run_until_complete(work)

    def new(self, skin, screen=SCREEN, files=FILES, **looks):
        usual = layout_of(skin)
        appearance = Appearance(**{"skin": skin, "theme": usual["theme"], "file_dialog": usual["file_dialog"]} | looks)
        driver = self._run(self._launcher.start(default_fonts(), screen))
        driver.restyle(appearance)
        self._run(driver.open(SCENE, files))
        return Editor(self._run, driver, arranged(appearance))

    def __getitem__(self, skin):
        """A tab that tests share. Its panels are as the last test left them."""
        if skin not in self._shared:
            self._shared[skin] = self.new(skin)
        return self._shared[skin]

    def close(self):
        for editor in self._shared.values():
            editor.close()
        self._run(self._launcher.close())
        self._run(self._loop.shutdown_default_executor())
        self._loop.close()
