"""Key names as models write them, to X keysyms."""

from __future__ import annotations

import re
import string
import unicodedata

from Xlib.keysymdef import latin1, miscellany, xkb

from bridge.actions.types import Action, Chord, KeyState
from bridge.errors import InvalidAction

_KEYSYMS: dict[str, int] = {
    name.removeprefix("XK_"): keysym
    for group in (latin1, miscellany, xkb)
    for name, keysym in vars(group).items()
    # Keys such as Terminate_Server and Pointer_EnableKeys act on the display itself.
    if name.startswith("XK_") and (group is not xkb or name == "XK_ISO_Left_Tab")
} | {"numbersign": ord("#"), "grave": ord("`"), "apostrophe": ord("'")}
_OTHER_NAMES = {
    # A Mac's Command shortcuts are Control here.
    "Control_L": "ctrl control ctrlleft controlleft cmd command controlormeta",
    "Control_R": "ctrlright controlright",
    "Shift_L": "shift shiftleft",
    "Shift_R": "shiftright",
    "Alt_L": "alt altleft option optionleft",
    "Alt_R": "altright optionright",
    "Super_L": "super win windows winleft meta",
    "Super_R": "winright",
    "Return": "enter",
    "Escape": "esc",
    "Delete": "del",
    "Insert": "ins",
    "Page_Up": "pgup",
    "Page_Down": "pgdn pgdown",
    "Left": "arrowleft leftarrow",
    "Right": "arrowright rightarrow",
    "Up": "arrowup uparrow",
    "Down": "arrowdown downarrow",
    "Print": "printscreen prtscr prtsc prntscrn",
    "Menu": "contextmenu apps",
    "space": "spacebar",
    "minus": "dash",
    "period": "dot",
    "equal": "equals",
    "grave": "backquote backtick",
    "apostrophe": "quote",
    "KP_Add": "add",
    "KP_Subtract": "subtract",
    "KP_Divide": "divide",
    **{digit: f"num{digit} digit{digit}" for digit in string.digits},
    **{letter: f"key{letter}" for letter in string.ascii_lowercase},
}


def _loosely(name: str) -> str:
    return re.sub("[-_ ]", "", name.lower())


# Sorting lets "agrave" win over "Agrave".
_LOOSE = {_loosely(name): keysym for name, keysym in sorted(_KEYSYMS.items())} | {
    other: _KEYSYMS[name] for name, others in _OTHER_NAMES.items() for other in others.split()
}
_MOST_KEYS_TOGETHER = 8
_CHORD_PART = re.compile(r"(\+|[^+]+)(?:\+(?!$)|$)")


def keysym(name: str) -> int:
    name = {"\n": "Return", "\t": "Tab"}.get(name, name)
    if len(name) == 1 and unicodedata.category(name) not in ("Cc", "Cs"):
        return ord(name) if ord(name) < 256 else 0x1000000 + ord(name)
    if found := _KEYSYMS.get(name) or _LOOSE.get(_loosely(name)):
        return found
    raise InvalidAction(f"unknown key {name!r:.40}; use names such as Return, Page_Down, F5, ctrl+a")


def checked(together: Chord) -> Chord:
    if len(together) > _MOST_KEYS_TOGETHER:
        raise InvalidAction(f"{len(together)} keys are held together; the limit is {_MOST_KEYS_TOGETHER}")
    return together


def chord(words: list[str]) -> Chord:
    """Keys pressed together; `+` may join several in a word. Beside other keys, a capital does not mean Shift."""
    names = [name for word in words for name in _names_in(word)]
    if len(names) > 1:
        names = list(map(unshifted, names))
    return checked(tuple(map(keysym, names)))


def chords(text: str) -> tuple[Chord, ...]:
    """xdotool's notation: `+` joins the keys of a chord, and spaces separate chords."""
    if len(text) == 1:
        return (chord([text]),)
    words = re.sub(r"(?<=[^\s+]) \+ (?=\S)", "+", text).split()
    if not words:
        raise InvalidAction("no key is named")
    return tuple(chord([word]) for word in words)


def _names_in(word: str) -> list[str]:
    names: list[str] = _CHORD_PART.findall(word)
    if not names or "+".join(names) != word:
        raise InvalidAction(f"unknown key {word!r:.40}; join keys like ctrl+shift+a")
    return [name.strip(" ") or name for name in names]


def unshifted(name: str) -> str:
    return name.lower() if len(name) == 1 and name.isascii() else name


def while_holding(held: Chord, actions: list[Action]) -> list[Action]:
    return [KeyState(held, down=True), *actions, KeyState(held, down=False)] if held else actions
