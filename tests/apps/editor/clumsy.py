"""A random agent that does what no careful user would."""

from random import Random

from bridge.actions.types import LEFT, MIDDLE, RIGHT, Button, Click, Drag, Move, Type
from tests.apps.editor.driving import chord, hold, key, wheel

_TYPED = (
    "12", "-40", "0", "0.0000001", "999999", "9" * 320, "50%", "1,5", "1e9", "NaN", "red", "#0f08", "none", "Linear",
    "Radial", "Multiply", "4 2", "Bold", "lake", "dunes.png", "two words", " ", "\u200b", "👩‍👩‍👧 🇳🇴", "שלום abc 12",
    "مرحبا بالعالم", "e\u0301fi\u00ad\u2028x", "日本語のテキスト", "<b>&amp;", "\ufffe", "a\tb", "al", "pen", "rtp",
)  # fmt: skip
_KEYS = (
    "Escape", "Escape", "Return", "Return", "Tab", "Tab", "shift+Tab", "BackSpace", "Left", "Right", "Up", "Down",
    "Down", "shift+Left", "shift+Up", "ctrl+Right", "Home", "End", "ctrl+z", "ctrl+z", "ctrl+y", "ctrl+a", "F2", "F10",
    "Menu", "space", "alt+e",
)  # fmt: skip
_HELD = ("", "", "", "", "", "shift", "ctrl", "alt")
_TARGETS = """[".popup :is(.row, button, input, .shades, .hues)", ".dialog :is(button, .field, .file, input)", ".knob",
  "#design > g > g", "button:not(.chips *), .field, .swatch, .layer, .padlock, .chips"].map((selector) =>
  [...document.querySelectorAll(selector)].filter((node) => node.checkVisibility()).map((node) => {
    const { x, y, width, height } = node.getBoundingClientRect();
    return [Math.floor(x + width / 2), Math.floor(y + height / 2)];
  }).filter(([x, y]) => x >= 0 && y >= 0 && x < innerWidth && y < innerHeight))"""


def clumsy_steps(editor, seed):
    """Batches of actions, without end. They aim at what is on the screen, so each is to be done before the next."""
    chance, screen = Random(seed), editor.driver.screen
    pick, shortcuts = chance.choice, list(editor.layout["keys"])
    commands = editor.ask("Object.keys(COMMANDS)")

    def anywhere():
        return chance.randrange(screen.width), chance.randrange(screen.height)

    def somewhere():
        in_popup, in_dialog, *rest = targets
        places = (in_popup or in_dialog) if (in_popup or in_dialog) and chance.random() < 0.7 else pick([*rest, []])
        return tuple(pick(places)) if places else anywhere()

    def button():
        return pick([LEFT] * 8 + [RIGHT, MIDDLE])

    moves = {
        lambda: [Click(somewhere(), button(), pick([1, 1, 1, 2, 3]), chord(pick(_HELD)))]: 30,
        lambda: [Drag(somewhere(), (anywhere(), pick([anywhere, somewhere])()), button(), chord(pick(_HELD)))]: 14,
        lambda: [Button(somewhere(), True, held := button()), Move(anywhere()), *pick(lifts)(held)]: 6,
        lambda: [Button(somewhere(), False, one) for one in (LEFT, RIGHT, MIDDLE)]: 5,
        lambda: [Move(somewhere())]: 2,
        lambda: [key(pick(_KEYS))]: 16,
        lambda: [key(pick(shortcuts))]: 8,
        lambda: editor.keys_for(pick(commands)): 10,
        lambda: [Type(pick(_TYPED) + pick(["", "\n", "\t"]))]: 14,
        lambda: [wheel(somewhere(), pick(["up", "down", "left"]), pick([1, 5]), pick(_HELD))]: 3,
        lambda: [hold(pick(["shift", "ctrl", "alt", "space"]))]: 1,
        lambda: [hold("shift+ctrl+alt+space", down=False)]: 5,
    }
    lifts = (lambda held: [], lambda held: [key(pick(_KEYS + tuple(shortcuts))), Button(anywhere(), False, held)])
    while True:
        targets = editor.ask(_TARGETS)
        yield [action for move in chance.choices(list(moves), list(moves.values()), k=2) for action in move()]
