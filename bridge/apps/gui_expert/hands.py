"""The mouse and keyboard. Actions queue up until the expert next looks. Each is one step, as in a rollout."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from bridge import limits
from bridge.apps.gui_expert import sight
from bridge.apps.gui_expert.sight import SCREEN, Area, Pixels, Point
from bridge.apps.gui_expert.variation import Variation
from bridge.design.paths import number
from bridge.errors import BridgeError

Act = Callable[[list[dict[str, Any]]], Awaitable[bytes]]
Seen = TypeVar("Seen")

_ARROW_THEN_MODIFIER = re.compile(r"^(Left|Right) (?=ctrl|shift|alt)")  # "Left ctrl" would name one key
_MENU_BAR = Area(0, 0, 900, 26)
_WAITS_S = (0.3, 0.5, 1, 2, 4, 8, 15)


class ExpertStuck(BridgeError):
    """The screen did not show what the GUI expert needed next."""

    code = "expert_stuck"


class Hands:
    def __init__(
        self, first_frame: bytes, act: Act, variation: Variation | None = None, act_wrongly: Act | None = None
    ) -> None:
        """Deliberate mistakes go to `act_wrongly`, where it is given."""
        self._act, self._act_wrongly, self._frame = act, act_wrongly or act, first_frame
        self.variation = variation or Variation()
        self._is_wrong: Callable[[dict[str, Any]], bool] | None = None  # while a mistake is being made
        self._wrong_actions = 0
        self._pixels: Pixels | None = None
        self._queue: list[tuple[Act, dict[str, Any]]] = []
        self._places: dict[tuple[str, Area, bool], Area] = {}
        self._menu_entries: dict[tuple[str, ...], Area] = {}

    def _add(self, action: str, **fields: object) -> None:
        item = {"action": action, **fields}
        wrong = bool(self._is_wrong and self._is_wrong(item))
        self._wrong_actions += wrong
        self._queue.append((self._act_wrongly if wrong else self._act, item))

    @contextmanager
    def mistake(self, typing: str = "") -> Iterator[None]:
        """Marks the actions within as wrong: all of them, or only those that type this."""
        self._is_wrong, before = lambda item: typing in item.get("text", ""), self._wrong_actions
        yield
        self._is_wrong = None
        if typing and self._wrong_actions == before:  # an unmarked mistake would be trained on
            raise ExpertStuck(f"the GUI expert cannot tell which of its steps entered the wrong {typing!r}")

    def press(self, *chords: str) -> None:
        """One step, in which the app does not come to rest between the chords."""
        for start in range(0, len(chords), limits.KEY_PRESSES):
            text = " ".join(chords[start : start + limits.KEY_PRESSES])
            self._add("key", text=_ARROW_THEN_MODIFIER.sub(r"Arrow\g<0>", text))

    def repeat(self, chord: str, times: int) -> None:
        for done in range(0, times, limits.KEY_PRESSES):
            self._add("key", text=chord, repeat=min(times - done, limits.KEY_PRESSES))

    def type(self, text: str) -> None:
        for start in range(0, len(text), limits.TYPED_CHARS):
            self._add("type", text=text[start : start + limits.TYPED_CHARS])

    def write(self, words: str) -> None:
        """Types a text's own words, where BackSpace takes back one letter."""
        if not self._is_wrong and (typo := self.variation.typo(words)):
            right, wrong = typo
            with self.mistake():
                self.type(words[:right] + wrong)
            self.press("BackSpace")
            words = words[right:]
        self.type(words)

    def _point(self, at: Point | Area) -> list[int]:
        """An area stands for any point in it."""
        return list(self.variation.point_in(at) if isinstance(at, Area) else at)

    def click(self, at: Point | Area, holding: str = "") -> None:
        self._add("left_click", coordinate=self._point(at), **({"text": holding} if holding else {}))

    def right_click(self, at: Point | Area) -> None:
        self._add("right_click", coordinate=self._point(at))

    def double_click(self, at: Point | Area) -> None:
        self._add("double_click", coordinate=self._point(at))

    def triple_click(self, at: Point | Area) -> None:
        self._add("triple_click", coordinate=self._point(at))

    def drag(self, start: Point, end: Point) -> None:
        self._add("left_click_drag", start_coordinate=list(start), coordinate=list(end))

    def enter(self, *values: str | float, end: str = "\n") -> None:
        """Types into the field that has the focus, and into those that Tab leads to."""
        texts = [value if isinstance(value, str) else number(value, 3) for value in values]
        if texts and not self._is_wrong and (wrong := self.variation.wrong_value(texts[0])):
            with self.mistake():
                self.type(wrong)
            self.press("ctrl+a")
        self.type("\t".join(texts) + end)

    def select_field(self, field: Point | Area) -> None:
        self.triple_click(field)

    def fill(self, field: Point | Area, *values: str | float, end: str = "\n") -> None:
        self.select_field(field)
        self.enter(*values, end=end)

    async def send(self) -> None:
        """Sends what is queued. The app has come to rest when this returns."""
        while self._queue:
            act, item = self._queue.pop(0)
            self._frame, self._pixels = await act([item]), None

    async def look(self, see: Callable[[Pixels], Seen]) -> Seen:
        await self.send()
        if self._pixels is None:
            self._pixels = await asyncio.to_thread(sight.decode, self._frame)
        return await asyncio.to_thread(see, self._pixels)

    async def until(self, see: Callable[[Pixels], Seen | None], what: str) -> Seen:
        for wait_s in _WAITS_S:
            if seen := await self.look(see):
                return seen
            self._add("wait", duration=wait_s)
        raise ExpertStuck(f"the GUI expert waited in vain for {what}")

    def _locate(self, pixels: Pixels, label: str, within: Area, bold: bool) -> Area | None:
        """Looks first where the label was the last time."""
        key = label, within, bold
        found = sight.find_label(pixels, label, self._places[key].grown(6), bold) if key in self._places else None
        if found := found or sight.find_label(pixels, label, within, bold):
            self._places[key] = found
        return found

    async def sees(self, label: str, within: Area = SCREEN, bold: bool = False) -> Area | None:
        return await self.look(lambda pixels: self._locate(pixels, label, within, bold))

    async def find(self, label: str, within: Area = SCREEN, bold: bool = False) -> Area:
        return await self.until(lambda pixels: self._locate(pixels, label, within, bold), f"the label {label!r}")

    async def choose(self, label: str, within: Area = SCREEN) -> None:
        self.click(await self.find(label, within))

    async def until_gone(self, label: str, place: Area) -> None:
        await self.until(lambda pixels: not sight.find_label(pixels, label, place), f"{label!r} to go away")

    async def menu(self, *path: str) -> None:
        """Picks from the menu bar. Entries are looked for only the first time."""
        within = _MENU_BAR
        for depth, label in enumerate(path, 1):
            if path[:depth] not in self._menu_entries:
                self._menu_entries[path[:depth]] = await self.find(label, within)
            entry = self._menu_entries[path[:depth]]
            self.click(entry)
            left = max(0, entry.left - 20) if depth == 1 else entry.right + 20
            within = Area(left, _MENU_BAR.bottom, left + (260 if depth == 1 else 480), SCREEN.bottom)
        await self.send()
