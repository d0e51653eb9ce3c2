"""The GUI expert of the built-in editor. It makes each element in the middle of the stage, then sets its fields."""

from __future__ import annotations

from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from bridge.apps.editor.expert import values
from bridge.apps.editor.expert.editing import EditorEditing
from bridge.apps.editor.expert.outlines import clip_of, simplest
from bridge.apps.editor.expert.texts import Texts
from bridge.apps.editor.expert.window import Window
from bridge.apps.gui_expert import outlines
from bridge.apps.gui_expert.builder import Expert, ExpertJob
from bridge.apps.gui_expert.sight import Area
from bridge.apps.gui_expert.text_changes import caret_stops, restylings
from bridge.canvas.recipe import reframed
from bridge.design import Design, Element, Gradient, Image, Run, Shape, Stroke, Text, paths

# What a new shape has, as in page/operations.js.
_NEW_FILL, _NEW_STROKE = "#b8bcc6", Stroke(width=2)
_STAGE = Area(420, 230, 420 + outlines.SKETCH_PX, 230 + outlines.SKETCH_PX)  # free of panels in every arrangement
_MOST_STOPS = 16


class EditorExpert(Expert):
    def __init__(self, job: ExpertJob) -> None:
        super().__init__(job)
        self.window = Window(job.hands)
        self.texts = Texts(job.hands, self.window)
        self.has_elements = False
        self._others_locked = False

    def editor(self, start: Design) -> EditorEditing:
        return EditorEditing(self.job, start, self)

    async def prepare(self) -> None:
        await self.window.recognise()

    async def finish(self) -> None:
        self.hands.press("Escape")

    async def set_background(self, fill: str) -> None:
        await self.window.fill("page", {}, {"background": values.colour(fill)})

    async def add(self, element: Element) -> bool:
        async with self._alone(bool(element.clip)):
            made = await super().add(element)
            if made and element.clip:
                await self._mask(element)
        self.has_elements |= made
        return made

    @asynccontextmanager
    async def _alone(self, needed: bool) -> AsyncIterator[None]:
        """With all earlier elements locked, selecting everything takes only what is made within."""
        if locks := needed and self.has_elements and not self._others_locked:
            await self.window.run("select-all")
            await self.window.run("lock")
            self._others_locked = True
        yield
        if locks:
            await self.window.run("unlock-all")
            self._others_locked = False

    async def _mask(self, element: Element) -> None:
        mask = simplest(clip_of(element, _NEW_FILL))
        if mask.shape == "path" and len(self._contours(mask)) != 1:
            self.leave_out("its clip, which is not one outline")
            return
        await self.add_shape(mask)
        await self.window.run("select-all")
        await self.window.run("mask")

    async def add_image(self, image: Image, file: str) -> None:
        await self.window.run("picture")
        self.hands.type(f"{file}\n")
        await self.window.fill("crop", values.crop(image.but(crop=None)), values.crop(image))
        await self.place(None, image)

    async def add_shape(self, shape: Shape) -> None:
        shape = simplest(shape)
        if shape.shape == "path":
            is_filled = await self._trace(shape)
        else:
            is_filled = shape.shape != "line"
            await self.window.run(f"tool-{shape.shape}")
            if not self.window.layout["inserts_at_once"]:
                x, y = _STAGE.centre
                self.hands.drag((x - 60, y - 40), (x + 60, y + 40))
        drawn = shape.but(fill=_NEW_FILL, stroke=None) if is_filled else shape.but(fill=None, stroke=_NEW_STROKE)
        await self.paint(drawn, shape)
        await self.place(None, shape)

    def _contours(self, shape: Shape) -> list[outlines.Contour]:
        outline = self.to_trace(shape)
        return outlines.contours(outline, outlines.fitted(paths.bounds(outline), _STAGE))

    async def _trace(self, shape: Shape) -> bool:
        """Returns whether the pen has given it a fill, and not a stroke."""
        contours = self._contours(shape)
        async with self._alone(len(contours) > 1):
            for corners, closed in contours:
                await self.window.run("tool-pen")
                for corner in corners + corners[:1] * closed:
                    self.hands.click(corner)
                if not closed:
                    self.hands.press("Return")
            if len(contours) > 1:
                await self.window.run("select-all")
                await self.window.run("combine")
        return contours[0][1]

    async def add_text(self, text: Text) -> None:
        text, at_once = reframed(text, self.fonts) if text.text.strip() else text, self.window.layout["inserts_at_once"]
        await self.window.run("tool-text")
        if not at_once:  # without Shift, a click on another text would edit that
            self.hands.click(_STAGE.centre, holding="shift" * self.has_elements)
        self.hands.write(text.text)
        self.hands.press("Escape")
        usual = Counter(style for _, style in caret_stops(text)).most_common(1)[0][0]
        await self.texts.restyle([Run(text="").but(size=0)], usual)  # a new text's size follows the page's
        fresh = Text(
            x=0, y=0, width=0, height=0, runs=(usual.but(text=text.text),), align="center" if at_once else "left"
        )
        await self.texts.set_paragraph(fresh, text)
        await self.texts.restyle_ranges(text, restylings(fresh, text, None))
        await self.place(None, text)

    async def paint(self, old: Shape, new: Shape) -> None:
        """A shape must have a fill or a stroke at every moment."""
        if fills_first := new.fill is not None and new.shape != "line":
            await self._fill(old, new)
        stroke = new.stroke and new.stroke.but(color=self.flat(new.stroke.color))
        shown = {**values.stroke(old.stroke or _NEW_STROKE), "stroke": values.stroke(old.stroke)["stroke"]}
        await self.window.fill("stroke", shown, values.stroke(stroke))
        if not fills_first and new.shape != "line":
            await self._fill(old, new)

    async def _fill(self, old: Shape, new: Shape) -> None:
        paint = (
            self.flat(new.fill) if isinstance(new.fill, Gradient) and len(new.fill.stops) > _MOST_STOPS else new.fill
        )
        if paint == old.fill:
            return
        if not isinstance(paint, Gradient):
            await self.window.fill("fill", {}, {"fill": values.colour(paint) if paint else "None"})
            return
        await self.window.fill("fill", {}, values.gradient(paint, old.fill), end="")
        for index, stop in enumerate(paint.stops[1:], 1):
            self.hands.press("shift+Tab", "shift+Tab")
            self.hands.enter(*values.stop(index, stop).values(), end="\n" * (index == len(paint.stops) - 1))

    async def place(self, old: Element | None, new: Element, moved: bool = False) -> None:
        """`old` is None for a new element. If it is new or has `moved`, its place and size are not known."""
        was = old or new.but(rotation=0, opacity=1, flip_x=False, flip_y=False)
        shown = dict(values.box(was)) | ({} if old else {"radius": 0})
        for axis in "xy":
            if getattr(was, f"flip_{axis}") != getattr(new, f"flip_{axis}"):
                await self.window.run(f"flip-{axis}")
                shown["rotation"] = -float(shown["rotation"])
        unknown = ("x", "y", "width", "height") if moved or not old else ()
        await self.window.fill("geometry", {name: shown[name] for name in shown.keys() - unknown}, values.box(new))
        await self.window.fill("appearance", values.appearance(was), values.appearance(new))

    def can_recolour(self, element: Element) -> bool:
        return True

    async def recolour(self, old: Element, new: Element) -> None:
        if isinstance(old, Shape) and isinstance(new, Shape):
            await self._fill(old, new)
        elif isinstance(old, Text) and isinstance(new, Text):
            await self.window.fill("type", values.letters(old.runs[0]), values.letters(new.runs[0]))
