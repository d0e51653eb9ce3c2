"""The expert for Inkscape. An object is a changed copy of one like it, or else is made upright and then turned."""

from __future__ import annotations

from bridge.apps.gui_expert import outlines
from bridge.apps.gui_expert.builder import Expert, ExpertJob
from bridge.apps.gui_expert.changes import change_between
from bridge.apps.gui_expert.editor import Editor
from bridge.apps.inkscape.expert import boxes, gradient_tool, text_plan
from bridge.apps.inkscape.expert.drawing import radius_of
from bridge.apps.inkscape.expert.editor import InkscapeEditor
from bridge.apps.inkscape.expert.objects import InkscapeObjects, stroke_of
from bridge.apps.inkscape.expert.window import FILL, SELECTOR
from bridge.design import Design, Element, Gradient, Image, Shape, Text

_LOOKED_BACK = 40  # elements, for one to copy


class InkscapeExpert(Expert):
    def __init__(self, job: ExpertJob) -> None:
        super().__init__(job)
        self._objects = InkscapeObjects(self)
        self._window, self._drawing = self._objects.window, self._objects.drawing
        self._made: list[Element] | None = None  # in a rebuild; the last is on top, and selected

    def editor(self, start: Design) -> Editor:
        return InkscapeEditor(start, self, self._objects)

    async def prepare(self) -> None:
        await self._objects.view.open()
        self._made = []

    async def set_background(self, fill: str) -> None:
        await self.add(Shape(x=0, y=0, width=self.target.width, height=self.target.height, fill=fill))

    async def finish(self) -> None:
        await self._objects.view.fit()
        self._window.deselect()
        self._window.press_keys()

    async def add(self, element: Element) -> bool:
        made = self._made
        if made is None:
            return await super().add(element)
        if self._shows(element) and (index := self._best_source(element, made)) is not None:
            if index < len(made) - 1:
                await self._objects.view.select(self.target.but(elements=tuple(made)), index, made[-1])
            await self._window.command("ctrl+d")
            await self._objects.change(made[index], element)
        elif not await super().add(element):
            return False
        made.append(element)
        return True

    async def recolour(self, old: Element, new: Element) -> None:
        await self._objects.change(old, new)
        if self._made:
            self._made[-1] = new

    def can_recolour(self, element: Element) -> bool:
        return not (isinstance(element, Text) and element.align == "justify")

    def _best_source(self, element: Element, made: list[Element]) -> int | None:
        """The element whose copy saves most steps, if any does."""
        savings = {}
        for index in range(max(0, len(made) - _LOOKED_BACK), len(made)):
            source = made[index]
            if (saved := self._saving(source, element) - (index < len(made) - 1)) > 0:
                fields = change_between(source, element, self.target.assets, self.target.assets).fields
                if self._objects.can_change(source, element, fields):
                    savings[index] = saved - 2 * ("opacity" in fields and element.opacity == 1), index
        return max(savings, key=savings.__getitem__, default=None)

    def _saving(self, source: Element, element: Element) -> int:
        """In steps, roughly, where the source is selected."""
        if source.clip or element.clip or source.rotation or source.flip_x or source.flip_y:
            return 0
        if isinstance(source, Text) and isinstance(element, Text):
            copied, anew = self._objects.plan(source, element), text_plan.plan_new(element, self.fonts)
            is_plain = len(source.runs) == 1 and not (source.runs[0].underline or source.runs[0].strike)
            return anew.steps + 1 - copied.steps if copied and is_plain and not copied.result.frame else 0
        if isinstance(source, Shape) and isinstance(element, Shape):
            if (source.shape, source.path, source.stroke) != (element.shape, element.path, element.stroke):
                return 0
            same_size = (source.width, source.height) == (element.width, element.height)
            if source.fill != element.fill and isinstance(element.fill, Gradient):
                return 0
            alike = 2 * (source.fill == element.fill) + same_size + 6 * bool(source.stroke) + 6 * bool(source.path)
            return alike and alike + 2
        return 0

    async def add_image(self, image: Image, file: str) -> None:
        self._window.use(SELECTOR)
        self._window.keys("ctrl+i")
        self._window.press_keys()
        await self.pick_file(file)
        upright = self._objects.upright(image)
        await self._set_opacity(image)
        await self._window.place(boxes.on_page(upright, outlines.whole_picture(image)))
        await self._clip_and_turn(image, upright)

    async def add_shape(self, shape: Shape) -> None:
        window = self._window
        if shape.shape == "line":
            shape = outlines.levelled(shape)
        if shape.shape in ("rect", "ellipse"):
            self._drawing.drag_out(shape.shape)
            if not shape.fill:
                await window.set_paint_kind(FILL, flat=False)
        else:
            await self._drawing.trace(self.to_trace(shape), filled=bool(shape.fill))
        if isinstance(shape.fill, Gradient) and gradient_tool.can_draw(shape.fill):
            await gradient_tool.draw(window, shape.fill)
        elif shape.fill:
            await window.set_colour(self.flat(shape.fill))
        await self._set_opacity(shape)
        upright = self._objects.upright(shape)
        await window.place((upright.x, upright.y, shape.width, shape.height))
        if shape.shape == "rect":
            await self._drawing.round_new_corners(radius_of(shape))
        if stroke := stroke_of(shape):
            await self._objects.set_stroke(None, stroke)
        await self._clip_and_turn(shape, upright)

    async def add_text(self, text: Text) -> None:
        held, plan = text_plan.as_first_typed(text, self.fonts), text_plan.plan_new(text, self.fonts)
        await self._objects.text_tool.type_new(held)
        await self._objects.write(held, plan, text)
        await self._set_opacity(text)
        upright, letters = self._objects.upright(text), outlines.letter_bounds(text, self.fonts)
        await self._window.place(boxes.on_page(upright, letters), resize=text.stretch != 1)
        await self._clip_and_turn(text, upright)

    async def _set_opacity(self, element: Element) -> None:
        if element.opacity < 1:
            await self._window.set_opacity(element.opacity)

    async def _clip_and_turn(self, element: Element, upright: Element) -> None:
        if clip := boxes.clip_of(element):
            await self._drawing.clip(upright, clip)
        await self._objects.turn(element)
