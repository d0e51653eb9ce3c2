"""The mouse and keyboard of the editor's tab, as DevTools input."""

from __future__ import annotations

import re

from bridge.actions.types import Screen
from bridge.apps.browser_devices import KEY_CODES, UNSHIFTED, Devices, MouseButton
from bridge.apps.editor.tab import Tab

_MODIFIERS = {"Alt": 1, "Control": 2, "Meta": 4, "Shift": 8}
_SHIFT, _COMMANDS = 8, 7
_BUTTON_BITS: dict[MouseButton, int] = {"left": 1, "right": 2, "middle": 4}
_SHIFTED = {plain: shifted for shifted, plain in UNSHIFTED.items()}
_CHARACTERS = (
    {code: char for char, code in KEY_CODES.items()}
    | {f"Key{letter.upper()}": letter for letter in "abcdefghijklmnopqrstuvwxyz"}
    | {f"Digit{digit}": digit for digit in "0123456789"}
)
_KEYPAD = {"NumpadAdd": "+", "NumpadSubtract": "-", "NumpadMultiply": "*", "NumpadDivide": "/", "NumpadEnter": "Enter"}
# A field's own editing keys go by Windows' key codes.
_EDITING_KEYS = {
    "Backspace": 8, "End": 35, "Home": 36, "ArrowLeft": 37, "ArrowRight": 39, "Delete": 46, "a": 65, "z": 90,
}  # fmt: skip
_STRETCHES = re.compile(r"[^\x00-\x1f\x7f]+|\r\n|.", re.DOTALL)


class _Keyboard:
    def __init__(self, tab: Tab) -> None:
        self._tab = tab
        self._held: set[str] = set()

    @property
    def modifiers(self) -> int:
        return sum(bit for name, bit in _MODIFIERS.items() if any(code.startswith(name) for code in self._held))

    async def down(self, key: str) -> None:
        self._held.add(key)
        await self._send(key, True)

    async def up(self, key: str) -> None:
        self._held.discard(key)
        await self._send(key, False)

    async def insert_text(self, text: str) -> None:
        await self._tab.catch_up()  # text takes another way into the page than keys do, and could overtake them
        await self._tab.give_input("Input.insertText", {"text": text})
        await self._tab.catch_up()

    async def _send(self, code: str, down: bool) -> None:
        modifiers = self.modifiers
        key = _CHARACTERS.get(code) or _KEYPAD.get(code) or next(filter(code.startswith, _MODIFIERS), code)
        event = {"code": code, "modifiers": modifiers, "windowsVirtualKeyCode": _EDITING_KEYS.get(key, 0)}
        if modifiers & _SHIFT and code in _CHARACTERS:
            key = _SHIFTED.get(key, key.upper())
        if down and len(key) == 1 and not modifiers & _COMMANDS:
            event |= {"type": "keyDown", "text": key}
        await self._tab.give_input(
            "Input.dispatchKeyEvent", {"type": "rawKeyDown" if down else "keyUp", "key": key} | event
        )


class _Mouse:
    def __init__(self, tab: Tab, keyboard: _Keyboard) -> None:
        self._tab, self._keyboard = tab, keyboard
        self._at: tuple[float, float] = (-1, -1)
        self._held: list[MouseButton] = []

    async def move(self, x: float, y: float) -> None:
        if (x, y) != self._at:
            self._at = x, y
            await self._send("mouseMoved", self._held[0] if self._held else "none", 0)
            if self._held:  # or Chromium would merge a drag's moves, more or fewer with the machine's load
                await self._tab.catch_up()

    async def down(self, *, button: MouseButton, click_count: int) -> None:
        self._held.append(button)
        await self._send("mousePressed", button, click_count)

    async def up(self, *, button: MouseButton, click_count: int) -> None:
        self._held.remove(button)
        await self._send("mouseReleased", button, click_count)

    async def wheel(self, delta_x: float, delta_y: float) -> None:
        """The page scrolls by itself, at once, where Chromium would take some frames."""
        held = {name.lower(): bool(self._keyboard.modifiers & bit) for name, bit in _MODIFIERS.items()}
        await self._tab.call("turnWheel", self._at, (delta_x, delta_y), held)

    async def _send(self, kind: str, button: str, clicks: int) -> None:
        event = {"type": kind, "x": self._at[0], "y": self._at[1], "button": button, "clickCount": clicks}
        held = {"buttons": sum(_BUTTON_BITS[name] for name in self._held), "modifiers": self._keyboard.modifiers}
        await self._tab.give_input("Input.dispatchMouseEvent", event | held)


async def _in_order() -> None:
    """The page handles each event whole, edits included, before the next."""


class EditorDevices(Devices):
    drag_steps = 1

    def __init__(self, tab: Tab, screen: Screen) -> None:
        self._tab, keyboard = tab, _Keyboard(tab)
        super().__init__(_Mouse(tab, keyboard), keyboard, tab.give_input, screen, _in_order)

    async def _type(self, text: str) -> None:
        """Where a caret stands, a stretch of words goes in at once. Elsewhere each letter may be a shortcut."""
        for stretch in _STRETCHES.findall(text):
            while stretch:
                if stretch[0] >= " " and stretch[0] != "\x7f" and await self._tab.call("takesText"):
                    await self._keyboard.insert_text(stretch)
                    break
                first = stretch if stretch == "\r\n" else stretch[0]
                await super()._type(first)
                stretch = stretch[len(first) :]
