"""Edits a slide that is open, by selecting an object and changing it."""

from __future__ import annotations

from bridge.apps.gui_expert.builder import Expert
from bridge.apps.gui_expert.changes import Change
from bridge.apps.gui_expert.editor import Editor
from bridge.apps.impress.expert.objects import Objects
from bridge.apps.impress.expert.slide import Held
from bridge.design import Design

_TO_FRONT, _TO_BACK = "ctrl+shift+plus", "ctrl+shift+minus"


class ImpressEditor(Editor):
    def __init__(self, start: Design, maker: Expert, objects: Objects) -> None:
        super().__init__(maker.job, start, maker)
        self._objects, self._slide = objects, objects.slide
        objects.open(start)

    async def prepare(self) -> None:
        await self._slide.find()

    async def set_background(self, fill: str) -> None:
        await self.maker.set_background(fill)

    async def select(self, index: int) -> None:
        if (held := self._slide.held[index]).count:
            await self._slide.select(held)

    def can_change(self, change: Change) -> bool:
        """A change that follows another one is of the same object, and as possible."""
        same = "picture" not in change.fields
        helds = [held for held, one in zip(self._slide.held, self.now.elements, strict=True) if one == change.old]
        return all(self._objects.can_change(held, change.new, same) for held in helds)

    async def change(self, index: int, change: Change) -> None:
        await self._objects.change(self._slide.held[index], change.new, "picture" not in change.fields)

    async def delete(self, index: int) -> None:
        held = self._slide.held[index]
        while held.count:
            self._slide.step_to(held, "Delete")
            self._slide.selected, held.count = None, held.count - 1
        del self._slide.held[index]

    async def duplicate(self, index: int) -> int:
        await self._objects.placing.duplicate(self._slide.held[index])
        return len(self._slide.held) - 1

    async def restack(self, index: int, to: int) -> None:
        slide, held = self._slide, self._slide.held[index]
        others = [other for other in slide.held if other is not held]
        if held.count == 1 and to in (0, len(others)):
            slide.press_on_object(_TO_FRONT if to else _TO_BACK)
        elif held.count > 1 or not await self._put_beside(others[to - 1], others[to]):
            for raised in (held, *others[to:]):
                self._raise(raised)
            await self.select(to)
        slide.held = [*others[:to], held, *others[to:]]

    async def _put_beside(self, below: Held, above: Held) -> bool:
        """Bring Forward and Send Backward pass over as many objects as they like, so it is put by one that shows."""
        for other, entry in ((above, "Behind Object"), (below, "In Front of Object")):
            if other.count == 1 and (point := self._slide.point_on(other)):
                self._slide.press_on_object()
                await self._slide.bring_into_view()
                await self.hands.menu("Format", "Arrange", entry)
                self.hands.click(point)
                return True
        return False

    def _raise(self, held: Held) -> None:
        """Its objects one by one, from the lowest."""
        slide = self._slide
        for _ in range(held.count):
            slide.deselect()
            slide.step_to(held, _TO_FRONT)
        slide.deselect()
        slide.held.append(slide.held.pop(slide.index_of(held)))
