"""Runs commands and fills fields in the layout that the screen shows. It knows each one as a practised user does."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from bridge.apps.editor.appearance import SKINS, Layout, layout_of
from bridge.apps.gui_expert import sight
from bridge.apps.gui_expert.hands import Hands
from bridge.apps.gui_expert.sight import SCREEN, Area, Pixels

Values = Mapping[str, str | float]
"""By field, in the order of Tab."""

_TITLE = Area(30, 0, 130, 50)
_RIBBON_TABS, _RIBBON = Area(0, 38, 700, 70), Area(0, 70, SCREEN.right, 150)
_ROW_INDENT, _ROW_WIDTH = 10, 230  # from a menu's title to the labels of its rows
_FIELD_HEIGHT, _RING = 26, 2
_HEADING_ABOVE, _HEADING_HEIGHT, _HEADING_WIDTH = 26, 20, 200
_LEAST_RING_PX, _LEAST_CHROMA = 90, 60


@dataclass(frozen=True)
class _Heading:
    """A section's heading as it was once seen. Its column stays, but other sections push it up and down."""

    left: int
    pixels: Pixels

    def first_field(self, screen: Pixels) -> Area | None:
        column = screen[:, self.left : self.left + _HEADING_WIDTH]
        for top in range(len(column) - _HEADING_ABOVE - _FIELD_HEIGHT):
            if np.array_equal(column[top : top + _HEADING_HEIGHT], self.pixels):
                field = top + _HEADING_ABOVE
                return Area(self.left + 70, field, self.left + 95, field + _FIELD_HEIGHT)
        return None


def _focused_field(screen: Pixels) -> Area | None:
    """By its coloured ring."""
    colours = screen.astype(np.int32) @ np.array([1 << 16, 1 << 8, 1], np.int32)

    def row(below: int) -> Any:
        return colours[1 + below : len(colours) - _FIELD_HEIGHT + below]

    ring = (np.ptp(screen, axis=2) > _LEAST_CHROMA)[1:-_FIELD_HEIGHT]
    for below in (1, _FIELD_HEIGHT - _RING, _FIELD_HEIGHT - 1):
        ring &= row(below) == row(0)
    for below in (-1, _RING, _FIELD_HEIGHT):
        ring &= row(below) != row(0)
    for top in np.flatnonzero(ring.sum(axis=1) >= _LEAST_RING_PX).tolist():
        if (left := ring[top].tobytes().find(b"\x01" * _LEAST_RING_PX)) >= 0:  # the design may have stray matches
            return Area(left, top + 1, left + _LEAST_RING_PX, top + 1 + _FIELD_HEIGHT)
    return None


def _recognise(screen: Pixels) -> tuple[Layout, Area] | None:
    for layout in map(layout_of, SKINS):
        if title := sight.find_label(screen, layout["title"], _TITLE, bold=True):
            return layout, title
    return None


class Window:
    layout: Layout

    def __init__(self, hands: Hands) -> None:
        self._hands = hands
        self._menu_bar, self._ribbon_tab = SCREEN, ""
        self._headings: dict[str, _Heading] = {}

    async def recognise(self) -> None:
        self.layout, title = await self._hands.until(_recognise, "the name of one of the editor's layouts")
        self._menu_bar = Area(title.right, max(0, title.top - 4), 700, title.bottom + 4)
        self._ribbon_tab = next((tab["name"] for tab in self.layout["ribbon"]), "")

    def _label(self, command: str) -> str:
        return str(self.layout["labels"][command]).removesuffix("…")

    def _shortcut(self, command: str, in_text: bool) -> str | None:
        """In a text, a chord without Ctrl or Alt would be typed."""
        chords = (chord for chord, name in reversed(self.layout["keys"].items()) if name == command)
        return next((chord for chord in chords if not in_text or chord.startswith(("ctrl", "alt"))), None)

    def _menus_with(self, command: str) -> Iterator[str]:
        """Those where no other row begins with its label."""
        for menu in self.layout["menus"]:
            rows = [self._label(one) if isinstance(one, str) else one["name"] for one in menu["items"] if one != "-"]
            if command in menu["items"] and sum(row.startswith(self._label(command)) for row in rows) == 1:
                yield menu["name"]

    def _ribbon_tabs_with(self, command: str) -> list[str]:
        return [
            tab["name"]
            for tab in self.layout["ribbon"]
            if any(item in (f"+{command}", f"!{command}") for group in tab["groups"] for item in group["items"])
        ]

    async def run(self, command: str, times: int = 1, in_text: bool = False) -> None:
        """By its shortcut, by two clicks, or else by the search."""
        if chord := self._shortcut(command, in_text):
            self._hands.press(*[chord] * times)
            return
        for _ in range(times):
            await self._run_without_shortcut(command)

    async def _run_without_shortcut(self, command: str) -> None:
        hands, label = self._hands, self._label(command)
        if menu := next(self._menus_with(command), None):
            hands.click(title := await hands.find(menu, self._menu_bar))
            left = title.left + _ROW_INDENT
            await hands.choose(label, Area(left, title.bottom, left + _ROW_WIDTH, SCREEN.bottom))
        elif tabs := self._ribbon_tabs_with(command):
            if self._ribbon_tab not in tabs:
                self._ribbon_tab = tabs[0]
                await hands.choose(tabs[0], _RIBBON_TABS)
            await hands.choose(label, _RIBBON)
        else:
            await self.run("search", in_text=True)
            hands.type(f"{label}\n")

    async def _focus(self, section: str, in_text: bool) -> None:
        """On its first field: by a click if it is in view, and otherwise by the command that shows it."""
        hands, heading = self._hands, self._headings.get(section)
        if heading and (field := await hands.look(heading.first_field)):
            hands.click(field)
            if await hands.look(_focused_field):
                return
        await self.run(f"show-{section}", in_text=in_text)
        field = await hands.until(_focused_field, f"the fields of the section {section}")
        top = field.top - _HEADING_ABOVE
        strip = Area(field.left, top, field.left + _HEADING_WIDTH, top + _HEADING_HEIGHT)
        self._headings[section] = _Heading(field.left, await hands.look(strip.of))

    async def fill(self, section: str, old: Values, new: Values, in_text: bool = False, end: str = "\n") -> None:
        """Types the values that differ, and passes over the others."""
        typed = ["" if old.get(name) == value else value for name, value in new.items()]
        while typed and typed[-1] == "":
            typed.pop()
        if typed:
            await self._focus(section, in_text)
            self._hands.enter(*typed, end=end)
