"""The expert for GIMP. Each element gets a layer of its own, which is made upright and then turned."""

from __future__ import annotations

from bridge.apps.gimp.expert.changing import LayerChanger, one_colour
from bridge.apps.gimp.expert.editor import GimpEditor
from bridge.apps.gimp.expert.layers import KnownLayer, Layers, whole_pixels
from bridge.apps.gimp.expert.painter import Painter
from bridge.apps.gimp.expert.retyping import Retyper
from bridge.apps.gimp.expert.text_tool import TextTool
from bridge.apps.gimp.expert.window import GimpWindow
from bridge.apps.gui_expert.builder import Expert, ExpertJob
from bridge.apps.gui_expert.changes import change_between
from bridge.apps.gui_expert.editor import Editor
from bridge.design import Design, Element, Image, Shape, Text, assets, geometry, render
from bridge.design.model import Crop


class GimpExpert(Expert):
    def __init__(self, job: ExpertJob) -> None:
        super().__init__(job)
        self._window = window = GimpWindow(job.hands, render.pixel_size(job.target))
        self.layers = layers = Layers(window)
        self._painter, self._text_tool = (
            Painter(self, window, layers),
            TextTool(window, layers, job.fonts, self.leave_out),
        )
        self.changer = LayerChanger(layers, Retyper(window, layers, self._text_tool, job.fonts), job.fonts)
        self._is_editing = False
        self._originals: dict[KnownLayer, Shape] = {}  # that take longer to paint than to copy

    def editor(self, start: Design) -> Editor:
        self._is_editing = True
        return GimpEditor(self.job, start, self)

    async def prepare(self) -> None:
        await self._window.look_around()

    async def set_background(self, fill: str) -> None:
        await self._window.set_colour(fill)
        self._window.press("ctrl+comma")

    async def finish(self) -> None:
        self._window.press(tool="m")

    async def add_image(self, image: Image, file: str) -> None:
        self._window.press("ctrl+alt+o")
        await (self.pick_file(file) if self._window.places.major == 3 else self._pick_file_in_gtk_2(file))
        picture, crop = assets.load(self.target.assets[image.asset]), image.crop or Crop()
        width, height = picture.width(), picture.height()
        self.layers.note(KnownLayer((0, 0, width, height)))  # wherever it lies, it is moved
        await self.layers.crop(whole_pixels(crop.x * width, crop.y * height, crop.width * width, crop.height * height))
        upright = image.but(rotation=0)
        await self.layers.place(upright, always_move=True)
        self._painter.clip(geometry.canvas_clip(upright))
        await self.layers.turn(image.rotation)

    async def _pick_file_in_gtk_2(self, name: str) -> None:
        """Its dialog keeps the field for a name open from one time to the next."""
        hands = self.hands
        heading = await hands.find("Modified")
        if location := await hands.sees("Location:"):
            hands.select_field(location.after(300))
        else:
            hands.press("ctrl+l")
        hands.enter(name)
        await hands.until_gone("Modified", heading.grown(60))

    async def add_shape(self, shape: Shape) -> None:
        if not self._is_editing and await self._copy(shape):
            return
        below = self.layers.active
        await self._painter.add(shape)
        x, y, width, height = self.layers.active.rect
        is_whole = min(x, y, self.target.width - x - width, self.target.height - y - height) >= 0
        is_plain = shape.shape == "rect" and not (shape.radius or shape.stroke or shape.rotation) and one_colour(shape)
        if self.layers.active is not below and is_whole and not is_plain:
            self._originals[self.layers.active] = shape

    async def _copy(self, shape: Shape) -> bool:
        """Whether there was a like shape to copy."""
        changes = {layer: change_between(old, shape, {}, {}) for layer, old in self._originals.items()}
        recolourable = {"fill"} if shape.shape == "path" and one_colour(shape) == shape.fill else set()
        for layer, change in sorted(changes.items(), key=lambda item: len(item[1].fields - {"x", "y"})):
            old = self._originals[layer]
            if change.fields <= {"x", "y", *recolourable} and (old.fill == shape.fill or _is_opaque(old, shape)):
                self.layers.duplicate_on_top(layer)
                if await self.changer.change(change):
                    return True
                self.layers.delete()
        return False

    async def add_text(self, text: Text) -> None:
        await self._text_tool.write(text, exactly=self._is_editing)
        self._painter.clip(geometry.canvas_clip(text))

    def can_recolour(self, element: Element) -> bool:
        if isinstance(element, Text):
            return not (element.rotation or element.flip_x or element.flip_y or element.clip) and element.stretch == 1
        return isinstance(element, Shape) and not element.stroke and _is_opaque(element)

    async def recolour(self, old: Element, new: Element) -> None:
        self._originals.pop(self.layers.active, None)
        if not await self.changer.change(change_between(old, new, {}, {})):
            self.layers.delete()
            await self.add(new)


def _is_opaque(*shapes: Shape) -> bool:
    return all(len(one_colour(shape) or "") == len("#rrggbb") for shape in shapes)
