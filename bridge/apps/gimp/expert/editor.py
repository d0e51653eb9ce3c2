"""The expert for edits in GIMP. It picks an element's layer, and changes that."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bridge.apps.gimp.expert.layers import KnownLayer
from bridge.apps.gui_expert.builder import ExpertJob
from bridge.apps.gui_expert.changes import Change
from bridge.apps.gui_expert.editor import Editor
from bridge.design import Design, Element
from bridge.formats.xcf import parasite
from bridge.formats.xcf.layers import Layer
from bridge.formats.xcf.writer import element_layers

if TYPE_CHECKING:
    from bridge.apps.gimp.expert import GimpExpert


def _known(layer: Layer) -> KnownLayer:
    text = parasite.parse(layer.text, 72) if layer.text and not layer.text_modified else None
    return KnownLayer((layer.x, layer.y, layer.width, layer.height), layer.opacity, layer.text is not None, text)


class GimpEditor(Editor):
    def __init__(self, job: ExpertJob, start: Design, maker: GimpExpert) -> None:
        super().__init__(job, start, maker)
        self._maker, self._layers = maker, maker.layers
        # One for each element of `now`. An element that leaves no pixel has no layer.
        self._own = [_known(layer) if layer else None for layer in element_layers(start, job.fonts)]
        self._layers.stack += filter(None, self._own)
        self._layers.active = self._layers.stack[-1]

    def _highest_below(self, index: int) -> KnownLayer:
        return next(filter(None, reversed(self._own[:index])), self._layers.stack[0])

    async def prepare(self) -> None:
        await self._maker.prepare()

    async def set_background(self, fill: str) -> None:
        self._layers.activate(self._layers.stack[0])
        await self._maker.set_background(fill)

    async def select(self, index: int) -> None:
        if layer := self._own[index]:
            self._layers.activate(layer)

    def can_change(self, change: Change) -> bool:
        """A layer that cannot be changed is replaced by `change`, which keeps its place in the stack."""
        return True

    async def change(self, index: int, change: Change) -> None:
        if not (self._own[index] and await self._maker.changer.change(change)):
            await self.delete(index)
            self._own.insert(index, await self._make(change.new, index))

    async def _make(self, element: Element, index: int) -> KnownLayer | None:
        self._layers.activate(below := self._highest_below(index))
        await self._maker.add(element)
        return self._layers.active if self._layers.active is not below else None

    async def add(self, element: Element) -> int:
        self._own.append(await self._make(element, len(self._own)))
        return len(self._own) - 1

    async def delete(self, index: int) -> None:
        if self._own.pop(index):
            self._layers.delete()

    async def duplicate(self, index: int) -> int:
        if self._own[index]:
            self._layers.duplicate()
        self._own.insert(index + 1, self._own[index] and self._layers.active)
        return index + 1

    async def restack(self, index: int, to: int) -> None:
        self._own.insert(to, layer := self._own.pop(index))
        if layer:
            self._layers.restack(1 + sum(map(bool, self._own[:to])))
