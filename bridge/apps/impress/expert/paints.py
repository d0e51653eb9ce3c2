"""The fill and the line of the selected shape."""

from __future__ import annotations

import math
from collections.abc import Callable

from bridge.apps.gui_expert.hands import Hands
from bridge.apps.gui_expert.sight import Area
from bridge.apps.impress.expert.dialogs import Dialog, apply_colour, fill_field, pick_colour, transparency
from bridge.design import Gradient, Shape, Stroke, color

OBJECT_MENU = ("Format", "Text Box and Shape")

_LINE_COLOUR, _FILL_COLOUR = (93, 83), (137, 83)  # on the drawing toolbar
_JOINS, _CAPS = ("round", "none", "miter", "bevel"), ("butt", "round", "square")
NEW_LINE = Stroke(color="#3465a4", width=0, join="round")


def stroke_of(shape: Shape) -> Stroke | None:
    return shape.stroke if shape.stroke and shape.stroke.width else None


def _fill_transparency(shape: Shape) -> int:
    colours = (
        [stop.color for stop in shape.fill.stops] if isinstance(shape.fill, Gradient) else [shape.fill or "#000000"]
    )
    return transparency(shape.opacity * sum(map(color.alpha_of, colours)) / len(colours))


async def area_choices(dialog: Dialog) -> Area:
    """The row of buttons for the kinds of fill."""
    pattern = await dialog.tab("Area", "Pattern")
    return Area(dialog.area.left, pattern.top - 6, dialog.area.right, pattern.bottom + 6)


async def fill(hands: Hands, old: Shape, new: Shape, leave_out: Callable[[str], None]) -> None:
    paint, faded = new.fill, _fill_transparency(new)
    fades = bool(paint) and faded != _fill_transparency(old)
    other_kind = paint != old.fill
    if isinstance(paint, str) and isinstance(old.fill, str):  # the toolbar does not change the kind of fill
        other_kind = False
        if old.fill[:7] != paint[:7]:
            await apply_colour(hands, _FILL_COLOUR, paint)
    if not (other_kind or fades):
        return
    dialog = await Dialog.opening(hands, *OBJECT_MENU, "Area...")
    if other_kind and isinstance(paint, str):
        row = await area_choices(dialog)
        if not await hands.sees("Pick", dialog.area):
            await hands.choose("Color", row)
        fill_field(hands, (await dialog.find("Pick")).below(-53), paint[1:7], end="\t")
    elif other_kind:
        await hands.choose("Gradient" if paint else "None", await area_choices(dialog))
        if isinstance(paint, Gradient):
            if [stop.offset for stop in paint.stops] != [0, 1]:
                leave_out("all of the gradient but its first and last colours")
            await _gradient(hands, dialog, paint, new)
    await accept_area(hands, dialog, faded if fades else None)


async def accept_area(hands: Hands, dialog: Dialog, new_transparency: int | None) -> None:
    if new_transparency is None:
        await dialog.accept()
        return
    await dialog.tab("Transparency", "Area Transparency Mode", bold=True)
    hands.click(label := await dialog.find("Transparency:"))
    await dialog.fill(label.after(60), new_transparency)


async def _gradient(hands: Hands, dialog: Dialog, gradient: Gradient, shape: Shape) -> None:
    ends, angle = (gradient.stops[0], gradient.stops[-1]), 0.0
    kind, field = await dialog.find("Type:"), await dialog.find("Angle:")
    if gradient.type == "radial":
        ends = ends[::-1]  # Impress starts at the rim
        dialog.choose(kind.below(20), 3)
        fill_field(
            hands, (kind.left + 30, kind.bottom + 140), *(round(100 * part) for part in gradient.start), end="\t"
        )
    else:
        (x0, y0), (x1, y1) = gradient.start, gradient.end
        angle = math.degrees(math.atan2((x1 - x0) / shape.width, (y1 - y0) / shape.height))
    fill_field(hands, (field.left + 415, field.bottom + 20), round(angle) % 360, end="\t")
    for label, stop in zip(("From Color:", "To Color:"), ends, strict=True):
        await pick_colour(hands, (await dialog.find(label)).below(20), stop.color)


async def no_line(hands: Hands) -> None:
    """With nothing selected, this is for the shapes to come."""
    dialog = await Dialog.opening(hands, *OBJECT_MENU, "Line...")
    dialog.choose((await dialog.find("Corner style:")).before(310), 0)
    await dialog.accept()


async def line(hands: Hands, old: Stroke | None, new: Stroke | None) -> None:
    """Each has one colour, which holds the shape's opacity too."""
    if not new:
        if old:
            await no_line(hands)
        return
    was, hex_color = old or NEW_LINE, str(new.color)
    if not old or was.but(color=str(was.color)[7:]) != new.but(color=hex_color[7:]):
        dialog = await Dialog.opening(hands, *OBJECT_MENU, "Line...")
        corners = await dialog.find("Corner style:")
        left, top = corners.before(310)
        if not old or any(old.dash) != any(new.dash):
            dialog.choose((left, top), 1 + any(new.dash) * 4)
        if was.join != new.join:
            dialog.choose(corners.after(100), _JOINS.index(new.join))
        if was.cap != new.cap:
            dialog.choose((corners.right + 100, top + 37), _CAPS.index(new.cap))
        fill_field(hands, (left, top + 74), new.width, transparency(color.alpha_of(hex_color)), end="\t")
        await dialog.accept()
    if not old or str(was.color)[:7] != hex_color[:7]:
        await apply_colour(hands, _LINE_COLOUR, hex_color)
