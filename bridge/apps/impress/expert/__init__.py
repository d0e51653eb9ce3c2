"""The expert for Impress. Each object is made anywhere, and then given its looks and its place in dialogs."""

from __future__ import annotations

from bridge.apps.gui_expert.builder import Expert, ExpertJob
from bridge.apps.gui_expert.editor import Editor
from bridge.apps.impress.expert.dialogs import SIDEBAR, pick_colour
from bridge.apps.impress.expert.editor import ImpressEditor
from bridge.apps.impress.expert.objects import Objects
from bridge.design import Design, Element, Image, Shape, Text


class ImpressExpert(Expert):
    def __init__(self, job: ExpertJob) -> None:
        super().__init__(job)
        self._objects = Objects(self)
        self._slide = self._objects.slide

    def editor(self, start: Design) -> Editor:
        return ImpressEditor(start, self, self._objects)

    async def prepare(self) -> None:
        await self._slide.find()

    async def set_background(self, fill: str) -> None:
        self._slide.deselect()
        label = await self.hands.find("Background:", SIDEBAR)
        await pick_colour(self.hands, (label.right + 100, label.bottom + 30), fill)

    async def add_image(self, image: Image, file: str) -> None:
        await self._objects.pictures.add(image, file)

    async def add_shape(self, shape: Shape) -> None:
        await self._objects.shapes.add(shape)

    async def add_text(self, text: Text) -> None:
        await self._objects.text_boxes.add(text)

    def can_recolour(self, element: Element) -> bool:
        return not (element.clip or element.flip_x or element.flip_y)

    async def recolour(self, old: Element, new: Element) -> None:
        await self._objects.change(self._slide.held[-1], new)

    async def finish(self) -> None:
        self._slide.deselect()
        await self._slide.bring_into_view()
