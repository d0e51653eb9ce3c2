"""Edits a document in Inkscape."""

from __future__ import annotations

from bridge.apps.gui_expert.builder import Expert
from bridge.apps.gui_expert.changes import Change
from bridge.apps.gui_expert.editor import Editor
from bridge.apps.inkscape.expert import boxes
from bridge.apps.inkscape.expert.objects import InkscapeObjects
from bridge.design import Design, Element, Text


class InkscapeEditor(Editor):
    def __init__(self, start: Design, maker: Expert, objects: InkscapeObjects) -> None:
        super().__init__(maker.job, start, maker)
        self._objects, self._window, self._view = objects, objects.window, objects.view
        self._with_handles: Element | None = None

    async def prepare(self) -> None:
        await self._view.open()
        for element in self.start.elements:
            if isinstance(element, Text):
                self._view.page.take(element)

    async def set_background(self, fill: str) -> None:
        await self._window.set_page_colour(fill)

    async def select(self, index: int) -> None:
        await self._view.select(self.now, index, self._with_handles)
        self._with_handles = self.now.elements[index]

    def can_change(self, change: Change) -> bool:
        return self._objects.can_change(change.old, change.new, change.fields)

    async def change(self, index: int, change: Change) -> None:
        await self._objects.change(change.old, change.new)
        self._with_handles = change.new

    async def add(self, element: Element) -> int | None:
        if (index := await super().add(element)) is not None:
            self._with_handles = element
        return index

    async def delete(self, index: int) -> None:
        await self._window.command("Delete")
        self._with_handles = None

    async def duplicate(self, index: int) -> int:
        await self._window.command("ctrl+d")
        return len(self.now.elements)

    async def restack(self, index: int, to: int) -> int:
        keys, end = boxes.restacking(self.now.elements, index, to, self.fonts)
        await self._window.command(*keys)
        return end
