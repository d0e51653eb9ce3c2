"""Makes and changes shapes."""

from __future__ import annotations

from dataclasses import dataclass

from bridge.apps.gui_expert import outlines
from bridge.apps.gui_expert.builder import Expert
from bridge.apps.gui_expert.sight import Area
from bridge.apps.impress.expert import paints
from bridge.apps.impress.expert.placing import Placing, same_frame
from bridge.apps.impress.expert.slide import Held, Slide
from bridge.design import Gradient, Shape, Stroke, color, geometry, paths
from bridge.design.paths import Bounds

_SKETCHPAD = Area(190, 210, 190 + outlines.SKETCH_PX, 210 + outlines.SKETCH_PX)
_SHAPES = ("Insert", "Shape")
_TOOLS = {"line": (181, 83), "rect": (223, 83), "ellipse": (257, 83)}  # on the drawing toolbar
_NEW_FILL = "#729fcf"
_NEW_ROUNDING = 1 / 6
_DRAWN_PX = 60
_SAME_RADIUS = 0.3


@dataclass
class HeldShape(Held):
    """A path, a line or a dashed shape is known by its outline: its `frame` is the bounds of that, however it lies."""

    element: Shape
    radius: float | None = 0  # None if its corners cannot be rounded
    by_handle: bool = False  # then the radius is a share of the shorter side, and not a length


def as_written(shape: Shape) -> HeldShape:
    return HeldShape(shape, _frame(shape), 0 if _is_outline(shape) else shape.rotation, radius=_radius(shape))


def _as_new(shape: Shape) -> Shape:
    return shape.but(fill=None if shape.shape == "path" else _NEW_FILL, stroke=None, opacity=1)


def _is_outline(shape: Shape) -> bool:
    return shape.shape in ("path", "line") or bool(shape.stroke and shape.stroke.dash) or not shape.width * shape.height


def _frame(shape: Shape) -> Bounds:
    if _is_outline(shape):
        return paths.bounds(paths.transformed(geometry.outline(shape), geometry.placement(shape)))
    return shape.x, shape.y, shape.width, shape.height


def _radius(shape: Shape) -> float:
    return min(shape.radius, shape.width / 2, shape.height / 2) if shape.shape == "rect" else 0


def can_change(held: HeldShape, new: Shape) -> bool:
    old = held.element
    if new.clip != old.clip or (old.shape, old.path, old.fill_rule) != (new.shape, new.path, new.fill_rule):
        return False
    if _is_outline(old) != _is_outline(new) or (old.stroke and new.stroke and old.stroke.dash != new.stroke.dash):
        return False
    same_size, turns = (old.width, old.height) == (new.width, new.height), old.rotation != new.rotation
    flips = (old.flip_x, old.flip_y) != (new.flip_x, new.flip_y)
    if isinstance(old.fill, Gradient) and (old.fill != new.fill or turns or flips or old.opacity != new.opacity):
        return False
    if not _is_outline(old):
        return held.radius is not None or not _radius(new)
    if flips or _radius(old) != _radius(new):
        return False
    if turns:
        return same_size and old.shape != "line" and not (old.flip_x or old.flip_y)
    return same_size or (not old.rotation % 90 and (not old.width, not old.height) == (not new.width, not new.height))


class Shapes:
    def __init__(self, expert: Expert, slide: Slide, placing: Placing) -> None:
        self._expert, self._hands, self._slide, self._placing = expert, expert.hands, slide, placing
        self._have_no_line = False

    async def add(self, shape: Shape) -> None:
        """As a copy of a like one, where that takes fewer steps."""
        shape = outlines.levelled(shape) if shape.shape == "line" else shape
        sources = [
            held for held in reversed(self._slide.held) if isinstance(held, HeldShape) and can_change(held, shape)
        ]
        if source := min(sources, key=lambda held: self._effort(held, shape), default=None):
            fresh = HeldShape(_as_new(shape), _frame(shape), radius=_radius(shape))
            drawing = 5 + 6 * bool(_radius(shape)) + 10 * (shape.shape == "path")
            if self._effort(source, shape) + 3 <= drawing + self._effort(fresh, shape):
                made = await self._placing.duplicate(source, _frame(shape))
                made.radius = self._radius_at(source, made.frame)
                await self.change(made, shape)
                return
        held = await self.draw(shape)
        await self._paint(held, shape)
        await self._flip_and_turn(held, shape)

    def _effort(self, held: HeldShape, new: Shape) -> int:
        """About how many steps it takes to make a copy into `new`."""
        old = held.element
        return (
            (3 if old.fill and new.fill else 7) * (old.fill != new.fill)
            + 8 * (self._line(old) != self._line(new)) + 7 * (old.opacity != new.opacity)
            + 4 * (abs((self._radius_at(held, _frame(new)) or 0) - _radius(new)) > _SAME_RADIUS) + 9 * bool(held.angle)
            + 30 * (isinstance(old.fill, Gradient) != isinstance(new.fill, Gradient))
        )  # fmt: skip

    async def draw(self, shape: Shape) -> HeldShape:
        """Upright and in its place, with the fill of a new shape and no line."""
        hands, slide = self._hands, self._slide
        slide.deselect()
        if not self._have_no_line:
            await paints.no_line(hands)
            self._have_no_line = True
        await slide.bring_into_view()
        if shape.shape == "path":
            await self._trace(shape)
        else:
            if _radius(shape):
                await hands.menu(*_SHAPES, "Basic Shapes", "Rectangle, Rounded")
            else:
                hands.click(_TOOLS[shape.shape])
            (x, y), reach = slide.area.centre, _DRAWN_PX // 2
            rise = reach * bool(shape.height)
            hands.drag((x - reach, y - rise), (x + reach, y + rise))
        side, design = (outlines.SKETCH_PX if shape.shape == "path" else _DRAWN_PX) / slide.zoom, self._expert.target
        drawn = (design.width - side) / 2, (design.height - side) / 2, side, side
        held = HeldShape(_as_new(shape), drawn, radius=None)
        slide.add(held)
        await self._placing.place(held, (shape.x, shape.y, shape.width, shape.height), sure=False)
        if _radius(shape):
            held.radius, held.by_handle = _NEW_ROUNDING * min(shape.width, shape.height), True
            await self._round(held, _radius(shape))
        return held

    async def _trace(self, shape: Shape) -> None:
        outline = self._expert.to_trace(shape)
        corners = outlines.joined(outlines.contours(outline, outlines.fitted(paths.bounds(outline), _SKETCHPAD)))
        await self._hands.menu(*_SHAPES, "Line", "Polygon")
        self._hands.drag(corners[0], corners[1])
        for corner in corners[2:-1]:
            self._hands.click(corner)
        self._hands.double_click(corners[-1])

    async def _flip_and_turn(self, held: HeldShape, shape: Shape) -> None:
        if shape.shape == "path" or isinstance(shape.fill, Gradient):
            for wanted, way in ((shape.flip_x, "Horizontally"), (shape.flip_y, "Vertically")):
                if wanted:
                    await self._hands.menu("Format", "Flip", way)
        await self._placing.turn(held, shape.rotation)
        held.frame = _frame(shape)
        if shape.clip:
            self._expert.leave_out("the clip")

    async def change(self, held: HeldShape, new: Shape) -> None:
        old, frame = held.element, _frame(new)
        if not _is_outline(new):
            held.radius = self._radius_at(held, frame)
            await self._placing.place_turned(held, frame, new.rotation)
            await self._round(held, _radius(new))
        elif new.rotation != old.rotation:
            await self._placing.turn(held, held.angle + new.rotation - old.rotation)
            await self._placing.place(held, frame, sure=False)
        elif not same_frame(held.frame, frame):
            await self._placing.place(held, frame)
        await self._paint(held, new)

    @staticmethod
    def _radius_at(held: HeldShape, frame: Bounds) -> float | None:
        return held.radius and held.radius * (min(frame[2:]) / min(held.frame[2:]) if held.by_handle else 1)

    async def _round(self, held: HeldShape, radius: float) -> None:
        if held.radius is not None and abs(min(held.radius, min(held.frame[2:]) / 2) - radius) > _SAME_RADIUS:
            dialog = await self._placing.dialog("Slant & Corner Radius", "Control Point 1", bold=True)
            # A handle's field comes after the slant. It opens at 100 at most, and would take that for no change.
            await dialog.enter("", *[""] * held.by_handle, round(radius, 1) + 0.1 * (round(radius, 1) == 100))
            held.radius = radius

    def _line(self, shape: Shape) -> Stroke | None:
        stroke = paints.stroke_of(shape)
        if stroke and isinstance(stroke.color, str):
            return stroke.but(color=color.faded(stroke.color, shape.opacity))
        return stroke

    async def _paint(self, held: HeldShape, new: Shape) -> None:
        if new.shape != "line":
            await paints.fill(self._hands, held.element, new, self._expert.leave_out)
        was, wanted = self._line(held.element), self._line(new)
        if was != wanted:
            if wanted and any(wanted.dash) and not (was and was.dash == wanted.dash):
                self._expert.leave_out("the lengths of the dashes")
            if wanted and isinstance(wanted.color, Gradient):
                wanted = wanted.but(color=color.faded(self._expert.flat(wanted.color), new.opacity))
            await paints.line(self._hands, was, wanted)
        held.element = new
