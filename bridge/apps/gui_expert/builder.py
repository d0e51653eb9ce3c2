"""What the experts of all apps share: the order of work, and the list of what was left out."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import skia

from bridge.apps.gui_expert import outlines
from bridge.apps.gui_expert.hands import Hands
from bridge.design import Design, Element, Gradient, Image, Raster, Shape, Text, color, geometry, render
from bridge.design.fonts import FontSet
from bridge.design.model import Paint
from bridge.errors import InvalidInput

if TYPE_CHECKING:
    from bridge.apps.gui_expert.editor import Editor


@dataclass
class ExpertJob:
    """One design to rebuild, and the means."""

    target: Design
    files: Mapping[str, str]
    fonts: FontSet
    hands: Hands


class Expert(ABC):
    def __init__(self, job: ExpertJob) -> None:
        self.job, self.target, self.fonts, self.hands = job, job.target, job.fonts, job.hands
        self._left_out: list[str] = []
        self._working_on = ""

    async def build(self) -> list[str]:
        await self.prepare()
        if (background := color.over(self.target.background)) != "#ffffff":
            await self.set_background(background)
        for index in self.hands.variation.building_order(self.target.elements, self.fonts):
            self.work_on(index)
            await self._add_and_correct(self.target.elements[index])
        await self.finish()
        await self.hands.send()
        return self.left_out

    @property
    def left_out(self) -> list[str]:
        return list(dict.fromkeys(self._left_out))

    def work_on(self, index: int) -> None:
        """Names the target's element that `leave_out` speaks of."""
        self._working_on = f"elements.{index} ({self.target.elements[index].type})"

    def _shows(self, element: Element) -> bool:
        _, _, width, height = ink = render.own_ink(element, self.fonts)
        if isinstance(element, Shape):
            filled = element.fill and element.shape != "line" and element.width and element.height
            if not (filled or (element.stroke and element.stroke.width and (element.width or element.height))):
                return False
        unclipped = not element.clip or geometry.clipped(element.but(clip=None), geometry.canvas_clip(element), ink)
        return bool(width and height and element.opacity and unclipped)

    async def add(self, element: Element) -> bool:
        """Whether anything was made."""
        if not self._shows(element):
            return False
        if isinstance(element, Text):
            await self.add_text(element)
        elif isinstance(element, Shape):
            if element.shape == "path" and not outlines.can_trace(element):
                self.leave_out("all of it, as its parts are too small to trace")
                return False
            await self.add_shape(element)
        elif element.asset in self.job.files:
            await self.add_image(self._as_image(element), self.job.files[element.asset])
        else:
            self.leave_out("all of it, as its picture is not in the assets folder")
            return False
        await self.hands.send()
        return True

    async def _add_and_correct(self, element: Element) -> None:
        """With a seed, it is now and then made in a wrong colour first."""
        miscoloured = self.hands.variation.miscoloured(element)
        if not (miscoloured and self.can_recolour(element) and self._can_make(element)):
            await self.add(element)
            return
        wrong, wrong_colour = miscoloured
        with self.hands.mistake(typing=wrong_colour[1:7]):
            await self.add(wrong)
        await self.recolour(wrong, element)

    def _can_make(self, element: Element) -> bool:
        untraceable = isinstance(element, Shape) and element.shape == "path" and not outlines.can_trace(element)
        return self._shows(element) and not untraceable

    def can_recolour(self, element: Element) -> bool:
        """An expert that says yes has its own `recolour`."""
        return False

    async def recolour(self, old: Element, new: Element) -> None:
        """`old` has just been made. `new` differs only in its flat fill, or in the one colour of all its letters."""
        raise NotImplementedError

    def _as_image(self, picture: Image | Raster) -> Image:
        if isinstance(picture, Image):
            return picture
        if picture.blend != "normal":
            self.leave_out("the blend mode")
        return Image(**picture.model_dump(exclude={"type", "reason", "text", "blend"}))

    async def pick_file(self, name: str) -> None:
        """In the file dialog that is opening, which starts in the assets folder."""
        heading = await self.hands.find("Modified")
        self.hands.press("ctrl+l", "ctrl+a")
        self.hands.enter(name)
        await self.hands.until_gone("Modified", heading.grown(60))

    def leave_out(self, what: str) -> None:
        self._left_out.append(f"{self._working_on}: {what}")

    def to_trace(self, shape: Shape) -> skia.Path:
        if shape.fill and shape.stroke and outlines.runs_inside_its_fill(shape):
            self.leave_out("the stroke where it runs inside the fill")
        return outlines.to_trace(shape)

    def flat(self, paint: Paint) -> str:
        """One colour for a paint, where the app's expert cannot make a gradient."""
        if not isinstance(paint, Gradient):
            return paint
        self.leave_out("the gradient, for which its mean colour stands")
        stops = [color.to_rgba(stop.color) for stop in paint.stops]
        return color.to_hex(*(sum(channel) / len(stops) for channel in zip(*stops, strict=True)))

    def editor(self, start: Design) -> Editor:
        """The expert that changes `start` into the target, and has this one make what is new."""
        raise InvalidInput("this app's GUI expert can rebuild a design, but not edit one")

    @abstractmethod
    async def prepare(self) -> None:
        """Opens the panels that the work needs."""

    async def set_background(self, fill: str) -> None:
        await self.add_shape(Shape(x=0, y=0, width=self.target.width, height=self.target.height, fill=fill))

    @abstractmethod
    async def add_image(self, image: Image, file: str) -> None: ...

    @abstractmethod
    async def add_shape(self, shape: Shape) -> None: ...

    @abstractmethod
    async def add_text(self, text: Text) -> None: ...

    @abstractmethod
    async def finish(self) -> None:
        """Leaves the finished page in view."""
