"""The mouse and keyboard of a browser tab."""

from __future__ import annotations

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any, Literal, Protocol

from Xlib.keysymdef import miscellany, xkb

from bridge.actions import types
from bridge.actions.types import Chord, Input, Point, Screen

MouseButton = Literal["left", "middle", "right"]

# Back and Forward are left out: they would leave the editor.
_BUTTONS: dict[int, MouseButton] = {types.LEFT: "left", types.MIDDLE: "middle", types.RIGHT: "right"}
_WHEEL = {
    types.WHEEL[name]: way for name, way in {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}.items()
}
_WHEEL_PX = 120
_KEY_NAMES = {
    "BackSpace": "Backspace", "Tab": "Tab", "Return": "Enter", "Escape": "Escape", "Delete": "Delete",
    "Insert": "Insert", "Home": "Home", "End": "End", "Page_Up": "PageUp", "Page_Down": "PageDown", "Pause": "Pause",
    "Print": "PrintScreen", "Menu": "ContextMenu", "Caps_Lock": "CapsLock", "Num_Lock": "NumLock",
    "Scroll_Lock": "ScrollLock", "KP_Enter": "NumpadEnter", "KP_Add": "NumpadAdd", "KP_Subtract": "NumpadSubtract",
    "KP_Multiply": "NumpadMultiply", "KP_Divide": "NumpadDivide", "KP_Decimal": ".",
    "KP_Separator": ",", "KP_Equal": "=",
    **{way: f"Arrow{way}" for way in ("Left", "Right", "Up", "Down")},
    **{f"F{number}": f"F{number}" for number in range(1, 13)},
    **{f"KP_{digit}": str(digit) for digit in range(10)},
    **{
        f"{name}_{side[0]}": f"{key}{side}"
        for name, key in {"Shift": "Shift", "Control": "Control", "Alt": "Alt", "Super": "Meta", "Meta": "Meta"}.items()
        for side in ("Left", "Right")
    },
}  # fmt: skip
_KEYS = {getattr(miscellany, f"XK_{name}"): key for name, key in _KEY_NAMES.items()} | {xkb.XK_ISO_Left_Tab: "Tab"}
_NEVER_REPEATED = ("Shift", "Control", "Alt", "Meta", "CapsLock", "NumLock", "ScrollLock")
_REPEAT_DELAY_MS, _REPEAT_INTERVAL_MS = 500, 40
UNSHIFTED = dict(zip('~!@#$%^&*()_+{}|:"<>?', "`1234567890-=[]\\;',./", strict=True))
KEY_CODES = dict(
    zip(
        "`-=[]\\;',./ ",
        "Backquote Minus Equal BracketLeft BracketRight Backslash Semicolon Quote Comma Period Slash Space".split(),  # noqa: SIM905
        strict=True,
    )
)
_UNICODE_KEYSYMS = 0x1000000


def keys_for(keysym: int) -> list[str]:
    """The keys of a US keyboard that give a keysym. Any other character is given as itself."""
    if keysym in _KEYS:
        return [_KEYS[keysym]]
    if 256 <= keysym < _UNICODE_KEYSYMS:
        return []
    char = chr(keysym % _UNICODE_KEYSYMS)
    if not char.isascii():
        return [char]
    base = UNSHIFTED.get(char, char.lower())
    code = KEY_CODES.get(base) or (f"Digit{base}" if base.isdigit() else f"Key{base.upper()}")
    return [code] if base == char else ["ShiftLeft", code]


class Mouse(Protocol):
    """As Playwright's, like `Keyboard`."""

    async def move(self, x: float, y: float) -> None: ...
    async def down(self, *, button: MouseButton, click_count: int) -> None: ...
    async def up(self, *, button: MouseButton, click_count: int) -> None: ...
    async def wheel(self, delta_x: float, delta_y: float) -> None: ...


class Keyboard(Protocol):
    async def down(self, key: str) -> None: ...
    async def up(self, key: str) -> None: ...
    async def insert_text(self, text: str) -> None: ...


class Devices:
    """`send` gives the tab a DevTools command. `catch_up` returns once the page has handled the input so far."""

    drag_steps = 6  # Penpot starts a drag on one motion and follows it on the next

    def __init__(
        self, mouse: Mouse, keyboard: Keyboard, send: Callable[[str, dict[str, Any]], Awaitable[object]],
        screen: Screen, catch_up: Callable[[], Awaitable[object]],
    ) -> None:  # fmt: skip
        self._mouse, self._keyboard, self._send, self._screen, self._catch_up = mouse, keyboard, send, screen, catch_up
        self.position: Point = (screen.width // 2, screen.height // 2)
        self._buttons: set[MouseButton] = set()
        self._keys: list[str] = []
        self.ctrl_as_command = False  # for a browser on macOS, where Penpot's shortcuts and the fields' own use Command

    async def perform(self, action: Input) -> None:
        match action:
            case types.Type(text):
                await self._type(text)
            case types.Keys(chords, hold_s):
                for chord in chords:
                    await self._hold(chord, hold_s)
                    await self._catch_up()
            case types.KeyState(keys, True):
                # A key that was never lifted is pressed anew.
                await self._lift([key for key in self._keys_of(keys) if not key.startswith(_NEVER_REPEATED)])
                await self._press(keys)
            case types.KeyState(keys, False):
                await self._lift(self._keys_of(keys))
            case types.Wait(duration_s):
                await asyncio.sleep(duration_s)
            case types.Move(at):
                await self._move(at)
            case types.Nudge((dx, dy)):
                x, y = self.position
                await self._move(
                    (min(max(x + dx, 0), self._screen.width - 1), min(max(y + dy, 0), self._screen.height - 1))
                )
            case types.Button(at, down, button):
                await self._move(at)
                await self._button(button, down)
            case types.Click() | types.Drag() | types.Scroll():
                await self._move(action.at)
                async with self._holding(action.held):
                    await self._use_buttons(action)

    async def _use_buttons(self, action: types.Click | types.Drag | types.Scroll) -> None:
        if isinstance(action, types.Scroll):
            across, down = _WHEEL[action.button]
            for _ in range(action.wheel_clicks):
                await self._mouse.wheel(across * _WHEEL_PX, down * _WHEEL_PX)
            return
        for count in range(1, 1 + (action.count if isinstance(action, types.Click) else 1)):
            await self._button(action.button, True, count)
            for point in action.path if isinstance(action, types.Drag) else ():
                await self._move(point)
            await self._button(action.button, False, count)

    async def _move(self, to: Point | None) -> None:
        (x0, y0), (x1, y1) = self.position, to or self.position
        steps = self.drag_steps if self._buttons and to else 1
        for step in range(1, steps + 1):
            await self._mouse.move(round(x0 + (x1 - x0) * step / steps), round(y0 + (y1 - y0) * step / steps))
        self.position = x1, y1
        await self._catch_up()

    async def _button(self, number: int, down: bool, count: int = 1) -> None:
        button = _BUTTONS.get(number)
        if button is None or down == (button in self._buttons):
            return
        self._buttons ^= {button}
        await (self._mouse.down if down else self._mouse.up)(button=button, click_count=count)

    def _keys_of(self, chord: Chord) -> list[str]:
        keys = [key for keysym in chord for key in keys_for(keysym)]
        return [key.replace("Control", "Meta") for key in keys] if self.ctrl_as_command else keys

    async def _press(self, chord: Chord) -> list[str]:
        """Returns the keys that were not down before."""
        pressed = []
        for key in self._keys_of(chord):
            if not key.isascii():
                await self._send("Input.dispatchKeyEvent", {"type": "keyDown", "key": key, "text": key})
                await self._send("Input.dispatchKeyEvent", {"type": "keyUp", "key": key})
            elif key not in self._keys:
                self._keys.append(key)
                pressed.append(key)
                await self._keyboard.down(key)
        return pressed

    async def _lift(self, keys: list[str]) -> None:
        for key in reversed(keys):
            if key in self._keys:
                self._keys.remove(key)
                await self._keyboard.up(key)

    @asynccontextmanager
    async def _holding(self, chord: Chord) -> AsyncIterator[None]:
        pressed = await self._press(chord)
        yield
        await self._lift(pressed)

    async def _hold(self, chord: Chord, duration_s: float) -> None:
        """The last key repeats, as on a desktop. Repeats are counted, so a busy machine gives as many."""
        began = time.monotonic()
        async with self._holding(chord):
            if self._keys and not self._keys[-1].startswith(_NEVER_REPEATED):
                for due_ms in range(_REPEAT_DELAY_MS, round(duration_s * 1000), _REPEAT_INTERVAL_MS):
                    await asyncio.sleep(began + due_ms / 1000 - time.monotonic())
                    await self._keyboard.down(self._keys[-1])
            await asyncio.sleep(began + duration_s - time.monotonic())

    async def _type(self, text: str) -> None:
        for char in text.replace("\r\n", "\n"):
            if special := {"\n": "Enter", "\r": "Enter", "\t": "Tab"}.get(char):
                await self._keyboard.down(special)
                await self._keyboard.up(special)
                await self._catch_up()
            elif ord(char) > 0xFFFF:  # no key event can hold it
                await self._keyboard.insert_text(char)
            elif char >= " " and char != "\x7f":
                async with self._holding((ord(char) + _UNICODE_KEYSYMS,)):
                    pass

    async def release(self) -> bool:
        """Lifts every key and button. Returns whether any was down."""
        any_down = bool(self._buttons or self._keys)
        for number in _BUTTONS:
            await self._button(number, False)
        await self._lift(list(self._keys))
        return any_down
