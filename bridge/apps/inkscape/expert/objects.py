"""Changes the selected object from one element into another. Sizes and clips are set while it is upright."""

from __future__ import annotations

import math

import numpy as np
from fontTools.misc.transform import Transform

from bridge.apps.gui_expert import outlines
from bridge.apps.gui_expert.builder import Expert
from bridge.apps.gui_expert.changes import BOX_FIELDS
from bridge.apps.inkscape.expert import boxes, gradient_tool, text_plan
from bridge.apps.inkscape.expert.drawing import InkscapeDrawing, radius_of
from bridge.apps.inkscape.expert.text_plan import HeldText, TextPlan
from bridge.apps.inkscape.expert.text_tool import InkscapeTextTool
from bridge.apps.inkscape.expert.view import InkscapeView
from bridge.apps.inkscape.expert.window import ELLIPSE, FILL, STROKE, InkscapeWindow
from bridge.design import Element, Gradient, Image, Shape, Stroke, Text, geometry, layout, paths
from bridge.design.model import Box, Crop

_PLACING = BOX_FIELDS | {"rotation", "flip_x", "flip_y", "opacity"}
_UPRIGHT = 0, False, False


def stroke_of(shape: Shape) -> Stroke | None:
    return shape.stroke if shape.stroke and shape.stroke.width else None


def _same_size(old: Box, new: Box) -> bool:
    return math.dist((old.width, old.height), (new.width, new.height)) < 1e-3


def _clip_follows(old: Element, new: Element) -> bool:
    """Whether resizing the old one gives it the new one's clip."""
    if not (old.clip and new.clip):
        return old.clip == new.clip
    stretch = geometry.unit_frame(new).transform(geometry.unit_frame(old).inverse())
    ours, theirs = (
        [point for _, points in paths.segments(path) for point in points]
        for path in (paths.transformed(paths.parse(old.clip), stretch), paths.parse(new.clip))
    )
    return len(ours) == len(theirs) and np.allclose(ours, theirs, atol=0.1)


def _recrops(old: Element, new: Element) -> bool:
    if not (isinstance(old, Image) and isinstance(new, Image)):
        return False
    return (old.crop or Crop()) != (new.crop or Crop()) or not _clip_follows(old, new)


class InkscapeObjects:
    def __init__(self, expert: Expert) -> None:
        self._expert, self._fonts = expert, expert.fonts
        self.window = InkscapeWindow(expert.hands)
        self.view = InkscapeView(expert.job, self.window)
        self.drawing = InkscapeDrawing(self.window)
        self.text_tool = InkscapeTextTool(self.window, self.view, expert.leave_out)
        self._texts: dict[Text, HeldText] = {}  # those that the expert has made or changed

    def plan(self, old: Text, new: Text) -> TextPlan | None:
        return text_plan.plan_change(self._held(old), new, self._fonts)

    def _held(self, text: Text) -> HeldText:
        return self._texts.get(text) or text_plan.as_written(text, self._fonts)

    async def write(self, held: HeldText, plan: TextPlan, text: Text) -> None:
        await self.text_tool.follow(plan, held)
        self._texts[text] = plan.result
        self.view.page.take(text)

    def can_change(self, old: Element, new: Element, fields: frozenset[str]) -> bool:
        if isinstance(old, Text) and isinstance(new, Text):
            if fields & {"stretch", "clip"} or (plan := self.plan(old, new)) is None:
                return False
            scaled = any(each.fields & {"size", "letter_spacing"} for each in plan.settings)
            return not (new.stretch != 1 and scaled) and not (new.clip and plan.moves_letters)
        if isinstance(old, Shape) and isinstance(new, Shape):
            if new.shape == "line" and (bool(old.width), bool(old.height)) != (bool(new.width), bool(new.height)):
                return False
            return _clip_follows(old, new) and "fill_rule" not in fields and self._can_repaint(old, new)
        if isinstance(new, Image):
            return "picture" not in fields
        return fields - {"clip"} <= _PLACING and _clip_follows(old, new)

    def _can_repaint(self, old: Shape, new: Shape) -> bool:
        if old.fill == new.fill or not isinstance(new.fill, Gradient):
            return True
        return isinstance(old.fill, Gradient) and gradient_tool.can_recolour(
            old.fill, new.fill, self._unit_to_screen(old), self.view.page.area
        )

    def _unit_to_screen(self, shape: Shape) -> Transform:
        return self.view.to_screen.transform(geometry.placement(shape)).transform(geometry.unit_frame(shape))

    async def change(self, old: Element, new: Element) -> None:
        shift: paths.Point | None = new.x - old.x, new.y - old.y  # None where only the fields can tell
        if isinstance(old, Text) and isinstance(new, Text):
            shift = await self._change_text(old, new)
        elif not _same_size(old, new) or _recrops(old, new):
            shift = None
        if isinstance(old, Shape) and isinstance(new, Shape):
            await self._repaint(old, new)
        if old.opacity != new.opacity:
            await self.window.set_opacity(new.opacity)

        turn, upright = boxes.turn_of(old), self.upright(new)
        is_plain = turn == _UPRIGHT and not (isinstance(new, Text) or getattr(new, "stroke", None))
        if shift and turn == boxes.turn_of(new) and not (is_plain and any(shift)):
            await self.window.nudge(*shift)
            return
        await self.window.rotate(-old.rotation)
        await self._flip(old)
        if not shift or turn != _UPRIGHT or math.dist(shift, (new.x - upright.x, new.y - upright.y)) > 0.005:
            await self._reshape(old, upright)
        await self.turn(new)

    def upright(self, element: Element) -> Element:
        return boxes.before_turning(element, boxes.drawn(element, self._fonts))

    async def _flip(self, box: Box) -> None:
        await self.window.command(*["h"] * box.flip_x, *["v"] * box.flip_y)

    async def turn(self, box: Box) -> None:
        """From where `upright` has it."""
        await self._flip(box)
        await self.window.rotate(box.rotation)

    async def _change_text(self, old: Text, new: Text) -> paths.Point | None:
        """Returns how far it then is from its place, going by its anchor: the point that the letters grow from."""
        held, plan = self._held(old), self.plan(old, new)
        assert plan
        await self.write(held, plan, new)
        if plan.aligns or (plan.moves_letters and held.right_to_left and held.typed.align == "justify"):
            return None
        ends = []
        for text in (old, new):
            first = layout.lay_out(text, self._fonts)[0]
            along = first.x + first.shaped.width * layout.ANCHORS[held.typed.align]
            frame = geometry.placement(text.but(rotation=old.rotation, flip_x=old.flip_x, flip_y=old.flip_y))
            ends.append(frame.transformPoint((along * text.stretch, first.baseline)))
        dx, dy = ends[1][0] - ends[0][0], ends[1][1] - ends[0][1]
        moves = math.hypot(dx, dy) > 0.005
        return None if plan.moves_letters and moves and boxes.turn_of(old) == _UPRIGHT else (dx, dy)

    async def _repaint(self, old: Shape, new: Shape) -> None:
        window = self.window
        if old.fill != new.fill and new.shape != "line":
            if isinstance(old.fill, Gradient) and isinstance(new.fill, Gradient):
                await self.view.fit()
                await gradient_tool.recolour(window, old.fill, new.fill, self._unit_to_screen(old))
            elif not (isinstance(old.fill, str) and new.fill):
                await window.set_paint_kind(FILL, flat=bool(new.fill))
            if isinstance(new.fill, str):
                await window.set_colour(new.fill)
        if stroke_of(old) != stroke_of(new):
            await self.set_stroke(stroke_of(old), stroke_of(new))
        if new.shape == "rect" and _same_size(old, new) and radius_of(old) != radius_of(new):
            await self.drawing.set_corners(radius_of(new))

    async def set_stroke(self, old: Stroke | None, new: Stroke | None) -> None:
        if new is None:
            await self.window.set_paint_kind(STROKE, flat=False)
            return
        await self.window.set_stroke(old, new, self._expert.flat(new.color))
        if new.dash != (old.dash if old else ()):
            self._expert.leave_out("the dashes")

    async def _reshape(self, old: Element, new: Element) -> None:
        """Both are upright by now."""
        box = boxes.on_page(new, boxes.drawn(new, self._fonts))
        if isinstance(old, Image) and isinstance(new, Image) and _recrops(old, new):
            await self._recrop(old, new)
        elif isinstance(new, Text) or _same_size(old, new):
            await self.window.place(box, resize=False)
        elif isinstance(old, Shape) and isinstance(new, Shape):
            await self._resize(old, new, box)
        else:
            await self.window.place(box)

    async def _resize(self, old: Shape, new: Shape, box: paths.Bounds) -> None:
        """The selector scales the stroke and the corners along with the shape. The shape tools leave them."""
        window, stroke = self.window, stroke_of(new)
        if stroke and not new.clip and new.shape in ("rect", "ellipse"):
            if new.shape == "rect":
                await self.drawing.set_corners(radius_of(new), new.width, new.height)
            else:
                await window.set_options(ELLIPSE, new.width / 2, new.height / 2)
            await window.place(box, resize=False)
            return
        if stroke:
            await self.set_stroke(stroke, None)
        await window.place(boxes.on_page(new, boxes.drawn(new.but(stroke=None), self._fonts)))
        if new.shape == "rect" and (radius_of(old) or radius_of(new)):
            await self.drawing.set_corners(radius_of(new))
        if stroke:
            await self.set_stroke(None, stroke)

    async def _recrop(self, old: Image, new: Image) -> None:
        """Puts the whole picture where it belongs, by way of the part that shows, and then clips it anew."""
        x, y, width, height = boxes.drawn(old, self._fonts)
        was, whole = outlines.whole_picture(old), boxes.on_page(new, outlines.whole_picture(new))
        across, down = whole[2] / was[2], whole[3] / was[3]
        shown = whole[0] + (x - was[0]) * across, whole[1] + (y - was[1]) * down, width * across, height * down
        if boxes.turn_of(old) != _UPRIGHT or math.dist(shown, boxes.on_page(old, (x, y, width, height))) > 0.01:
            await self.window.place(shown)
        await self.drawing.clip(new, boxes.clip_of(new) or paths.rect(0, 0, new.width, new.height))
