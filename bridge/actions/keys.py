"""Key names as models write them, to X keysyms."""

from __future__ import annotations

import re
import string
import unicodedata
from itertools import groupby

from Xlib.keysymdef import latin1, miscellany, xkb

from bridge.actions.types import Action, Chord, Keys, KeyState, Wait
from bridge.errors import InvalidAction

_KEYSYMS: dict[str, int] = {
    name.removeprefix("XK_"): keysym
    for group in (latin1, miscellany, xkb)
    for name, keysym in vars(group).items()
    # Keys such as Terminate_Server and Pointer_EnableKeys act on the display itself.
    if name.startswith("XK_") and (group is not xkb or name == "XK_ISO_Left_Tab")
    if name != "XK_multiply"  # X's name for the times sign is everyone else's for the keypad's star
} | {"numbersign": ord("#"), "grave": ord("`"), "apostrophe": ord("'")}
_OTHER_NAMES = {
    # A Mac's Command shortcuts are Control here.
    "Control_L": "ctrl control ctrlleft controlleft cmd command controlormeta cmdorctrl commandorcontrol mod",
    "Control_R": "ctrlright controlright",
    "Shift_L": "shift shiftleft",
    "Shift_R": "shiftright",
    "Alt_L": "alt altleft opt option optionleft",
    "Alt_R": "altright optionright",
    "Super_L": "super win windows winleft meta metaleft",
    "Super_R": "winright metaright",
    "Return": "enter",
    "Escape": "esc",
    "Delete": "del forwarddelete",
    "BackSpace": "bksp",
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
    "minus": "dash hyphen",
    "slash": "forwardslash",
    "period": "dot",
    "equal": "equals",
    "grave": "backquote backtick",
    "apostrophe": "quote",
    "KP_Add": "add",
    "KP_Subtract": "subtract",
    "KP_Multiply": "multiply",
    "KP_Divide": "divide",
    "KP_Decimal": "decimal",
    "KP_Separator": "separator",
    **{digit: f"digit{digit}" for digit in string.digits},
    **{letter: f"key{letter}" for letter in string.ascii_lowercase},
}
_KEYPAD_PREFIXES = ("kp", "num", "numpad", "keypad")
_KEYPAD_NAMES = {
    "Add": "add plus", "Subtract": "subtract minus", "Multiply": "multiply asterisk star *", "Divide": "divide slash /",
    "Decimal": "decimal period dot .", "Separator": "separator comma", "Enter": "enter return",
    "Equal": "equal equals =", **{digit: digit for digit in string.digits},
}  # fmt: skip
_SYMBOLS = {  # as menus and keycaps show them
    "Control_L": "⌘⌃⎈", "Alt_L": "⌥⎇", "Shift_L": "⇧", "Super_L": "⊞❖", "Caps_Lock": "⇪", "Escape": "⎋␛",
    "Return": "\n\r⏎↵↩⮐↲⮠", "KP_Enter": "⌤⌅", "Tab": "\t⇥↹⭾", "ISO_Left_Tab": "⇤", "space": "␣␠⎵",
    "BackSpace": "\b⌫␈", "Delete": "⌦␡", "Insert": "⎀", "Print": "⎙", "Clear": "⌧",
    "Left": "←⬅⇠⇦◀◄⭠", "Right": "→➡⮕⇢⇨▶►⭢", "Up": "↑⬆⇡▲⭡", "Down": "↓⬇⇣⇩▼⭣",
    "Home": "↖⇱", "End": "↘⇲", "Page_Up": "⇞", "Page_Down": "⇟",
}  # fmt: skip
_BY_SYMBOL = {symbol: _KEYSYMS[name] for name, symbols in _SYMBOLS.items() for symbol in symbols}
_MODIFIERS = {
    _KEYSYMS[f"{name}_{side}"] for name in ("Control", "Shift", "Alt", "Super", "Meta", "Hyper") for side in "LR"
}
_MODIFIER_SYMBOLS = "".join(symbol for symbol, keysym in _BY_SYMBOL.items() if keysym in _MODIFIERS)
_UNJOINED_SYMBOL = re.compile(rf"([{_MODIFIER_SYMBOLS}]) ?(?!\s*\+\s*\S)(?=\S)")  # a Mac writes ⇧⌘Z with no plus
_EMOJI_STYLE = re.compile("[\ufe0e\ufe0f]")


def _loosely(name: str) -> str:
    return re.sub("[-_ ]", "", name.lower())


# Sorting lets "agrave" win over "Agrave".
_LOOSE = {_loosely(name): keysym for name, keysym in sorted(_KEYSYMS.items())} | {
    other: _KEYSYMS[name] for name, others in _OTHER_NAMES.items() for other in others.split()
}
_LOOSE |= {
    prefix + other: _KEYSYMS[f"KP_{name}"]
    for name, others in _KEYPAD_NAMES.items()
    for other in others.split()
    for prefix in _KEYPAD_PREFIXES
}
_LOOSE |= {
    prefix + name: _LOOSE[name + side]
    for name in ("ctrl", "control", "shift", "alt", "option", "win")
    for side in ("left", "right")
    for prefix in (side, side[0])
}
_X_NAMES = {keysym: name for name, keysym in _KEYSYMS.items()} | {
    _KEYSYMS[name]: name for name in ("Page_Up", "Page_Down", "F11", "F12")
}
_SHORT_NAMES = {_LOOSE[name]: name for name in ("ctrl", "shift", "alt", "super")}
_PRINTED = {key for key in range(256) if chr(key).isalnum()}  # a sign could be taken for a separator
_PLAIN_NAMES = {"Return": "enter", "Escape": "esc", "super": "win"}
_COMMAND = ("meta", "metaleft", "metaright")  # a browser's names for a Mac's ⌘
_TYPOGRAPHIC = {"−": "-", "–": "-"}
_KEYPAD_SIGN = re.compile(rf"(?i)\b({'|'.join(_KEYPAD_PREFIXES)})[ _]?([-+])$")
_HYPHEN_AS_PLUS = re.compile(r"(?i)\b(ctrl|control|shift|alt|option|cmd|command|meta|super|win)-(?=.)")
_WRAPPED = re.compile(r"(?i)<(\w{2,})>|\bkeys?\.(\w+)")  # Tk's <Return>, and pynput's Key.enter
_TWO_WORD_NAME = re.compile(
    r"(?i)\b(?:page (?:up|down)|arrow (?:up|down|left|right)|(?:up|down|left|right) arrow\b(?! (?:up|down|left|right))"
    r"|(?:caps|scroll) lock|back space|space bar|print screen|(?:num|numpad|keypad|kp) (?=\S))"
    r"|^(?:left|right) (?:shift|ctrl|control|alt)(?=$|\+)"
)
_MOST_KEYS_TOGETHER = 8
_COMMA_BETWEEN = re.compile(r"(?<=\w), ?(?=\w)")
_CHORD_PART = re.compile(r"(\+|[^+]+)(?:\+(?!$)|$)")


def keysym(name: str) -> int:
    if name in _BY_SYMBOL:
        return _BY_SYMBOL[name]
    if len(name) == 1 and unicodedata.category(name) not in ("Cc", "Cs"):
        return ord(name) if ord(name) < 256 else 0x1000000 + ord(name)
    if found := _KEYSYMS.get(name) or _LOOSE.get(_loosely(name)):
        return found
    raise InvalidAction(f"unknown key {name!r:.40}; use names such as Return, Page_Down, F5, ctrl+a")


def x_name(key: int) -> str:
    """As xdotool names it."""
    if key in _SHORT_NAMES:
        return _SHORT_NAMES[key]
    return chr(key & 0xFFFFFF) if key > 0xFFFFFF or key in _PRINTED else _X_NAMES[key]


def plain_name(key: int) -> str:
    """As pyautogui names it, which the models that act in text have learnt."""
    name = x_name(key)
    return name if len(name) == 1 else _PLAIN_NAMES.get(name, _loosely(name))


def checked(together: Chord) -> Chord:
    if len(together) > _MOST_KEYS_TOGETHER:
        raise InvalidAction(f"{len(together)} keys are held together; the limit is {_MOST_KEYS_TOGETHER}")
    return together


def chord(words: list[str]) -> Chord:
    """Keys pressed together; `+` may join several in a word."""
    names = [name for word in words for name in _names_in(word)]
    together = list(map(_in_chord if len(names) > 1 else keysym, names))
    if sum(key not in _MODIFIERS for key in together) == 1:  # ["a", "ctrl"] is a shortcut too
        together.sort(key=lambda key: key not in _MODIFIERS)
    return checked(tuple(together))


def _in_chord(name: str) -> int:
    """Beside other keys a capital does not mean Shift, Meta is ⌘, and a sign stands for the key that bears it."""
    if len(name) == 1 and len(plain := unicodedata.normalize("NFKC", name)) == 1 and plain.isascii():
        name = plain
    return keysym("cmd" if _loosely(name) in _COMMAND else unshifted(_TYPOGRAPHIC.get(name, name)))


def presses(words: list[str]) -> tuple[Chord, ...]:
    """A list of keys is one chord, unless it names a key twice or holds whole chords: those come in turn."""
    phrases: list[list[str]] = [[]]
    for word in [part for item in words for part in ([item] if _is_one_name(item) else words_in(item))]:
        phrases[-1] += (names := _names_in(word))
        if len(names) > 1 and not _is_modifier(names[-1]):
            phrases.append([])
    return tuple(one for names in phrases if names for one in _in_turn(names))


def _is_one_name(item: str) -> bool:
    """Such as "Context Menu", but not "shift left"."""
    first, _, rest = item.strip().partition(" ")
    is_chord = rest and _LOOSE.get(_loosely(first)) in _MODIFIERS
    return len(item.strip()) <= 1 or (_loosely(item) in _LOOSE and not is_chord)


def _in_turn(names: list[str]) -> list[Chord]:
    plain = list(map(_in_chord, names))
    if len(set(plain)) == len(plain):
        return [chord(names)]
    if len(set(plain)) == 1 or _MODIFIERS.isdisjoint(plain):
        return [chord([name]) for name in names]
    found: list[Chord] = []
    held: Chord = ()
    for are_modifiers, group in groupby(plain, _MODIFIERS.__contains__):
        run = list(group)
        if are_modifiers:
            held = tuple(dict.fromkeys(run))
        elif held and len(set(run)) > 1:
            raise InvalidAction(
                f"{'+'.join(names)!r:.60} names a key twice, and it is unclear how long its modifiers stay down; "
                "send each chord by itself"
            )
        else:
            found += [checked((*held, key)) for key in run]
    return [*found, checked(held)] if plain[-1] in _MODIFIERS else found


def chords(text: str) -> tuple[Chord, ...]:
    """xdotool's notation: `+` joins the keys of a chord, and spaces separate chords. A modifier waits for its key."""
    if len(text) == 1:
        return (chord([text]),)
    phrases: list[list[str]] = []
    for word in words_in(text):
        if phrases and _is_modifier(phrases[-1][-1]):
            phrases[-1] += _names_in(word)
        else:
            phrases.append(_names_in(word))
    return tuple(one for names in phrases for one in _in_turn(names))


def words_in(text: str) -> list[str]:
    text = _COMMA_BETWEEN.sub(" ", text)
    text = _TWO_WORD_NAME.sub(lambda name: name[0].replace(" ", ""), text)
    if not (words := re.sub(r"(?<=[^\s+]) \+ (?=\S)", "+", text).split()):
        raise InvalidAction("no key is named")
    return words


def _is_modifier(name: str) -> bool:
    return keysym(name) in _MODIFIERS


def _names_in(word: str) -> list[str]:
    word = _UNJOINED_SYMBOL.sub(r"\1+", _EMOJI_STYLE.sub("", word))
    word = _KEYPAD_SIGN.sub(lambda sign: "KP_Add" if sign[2] == "+" else "KP_Subtract", word)
    word = _HYPHEN_AS_PLUS.sub(r"\1+", _WRAPPED.sub(r"\1\2", word))
    names: list[str] = _CHORD_PART.findall(word)
    if not names or "+".join(names) != word:
        raise InvalidAction(f"unknown key {word!r:.40}; join keys like ctrl+shift+a")
    return [name.strip(" ") or name for name in names]


def unshifted(name: str) -> str:
    return name.lower() if len(name) == 1 and name.isascii() else name


def with_repeats(actions: list[Action]) -> list[Action]:
    """A key that is put down, waited on and lifted is held, and so repeats."""
    found: list[Action] = []
    for action in actions:
        match found[-2:], action:
            case [KeyState(keys=held, down=True), Wait(duration_s=seconds)], KeyState(keys=lifted, down=False) if (
                held == lifted and not _MODIFIERS.issuperset(held)
            ):
                found[-2:] = [Keys((held,), seconds)]
            case _:
                found.append(action)
    return found


def while_holding(held: Chord, actions: list[Action]) -> list[Action]:
    return [KeyState(held, down=True), *actions, KeyState(held, down=False)] if held else actions
