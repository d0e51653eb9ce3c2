"""The work on any kind of object, by the kind of its element."""

from __future__ import annotations

from bridge.apps.gui_expert.builder import Expert
from bridge.apps.impress.expert import pictures, shapes, text_boxes, text_layout
from bridge.apps.impress.expert.pictures import HeldPicture
from bridge.apps.impress.expert.placing import Placing
from bridge.apps.impress.expert.shapes import HeldShape
from bridge.apps.impress.expert.slide import Held, Slide
from bridge.apps.impress.expert.text_layout import HeldText
from bridge.design import Design, Element, Image, Raster, Shape, Text
from bridge.formats.slides.writer import object_counts


def _as_image(picture: Image | Raster) -> Image:
    if isinstance(picture, Image):
        return picture
    return Image(**picture.model_dump(exclude={"type", "reason", "text", "blend"}))


class Objects:
    def __init__(self, expert: Expert) -> None:
        self._job, self.slide = expert.job, Slide(expert.job)
        self.placing = Placing(expert.job, self.slide)
        self.shapes = shapes.Shapes(expert, self.slide, self.placing)
        self.pictures = pictures.Pictures(expert, self.slide, self.placing, self.shapes)
        self.text_boxes = text_boxes.TextBoxes(expert, self.slide, self.placing)

    def open(self, start: Design) -> None:
        """Takes note of a document that bridge has written."""
        self.slide.assets |= start.assets
        for element, count in zip(start.elements, object_counts(start, self._job.fonts), strict=True):
            held: Held | None
            if isinstance(element, Text):
                held = text_layout.as_written(element, self._job.fonts)
            elif isinstance(element, Shape):
                held = None if element.clip else shapes.as_written(element)
            else:
                held = pictures.as_written(_as_image(element), start.assets[element.asset])
            box = element.x, element.y, element.width, element.height
            self.slide.held.append(held if held and count == 1 else Held(element, box, count=count))

    def can_change(self, held: Held, new: Element, same_picture: bool = True) -> bool:
        if isinstance(held, HeldText) and isinstance(new, Text):
            return text_boxes.can_change(held, new)
        if isinstance(held, HeldShape) and isinstance(new, Shape):
            return shapes.can_change(held, new)
        if isinstance(held, HeldPicture) and isinstance(new, Image | Raster):
            at_hand = same_picture or new.asset in self._job.files
            return at_hand and pictures.can_change(held, _as_image(new), same_picture)
        return False

    async def change(self, held: Held, new: Element, same_picture: bool = True) -> None:
        """For the selected object, if `can_change`."""
        if isinstance(held, HeldText) and isinstance(new, Text):
            await self.text_boxes.change(held, new)
        elif isinstance(held, HeldShape) and isinstance(new, Shape):
            await self.shapes.change(held, new)
        elif isinstance(held, HeldPicture) and isinstance(new, Image | Raster):
            await self.pictures.change(held, _as_image(new), None if same_picture else self._job.files[new.asset])
