"""Moves, resizes and turns things."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import product

from fontTools.misc.transform import Transform

from bridge.design import Element, Image, Shape, Text, paths
from bridge.tasks.edits.change import (
    Change,
    label_note,
    leeway,
    moved,
    round_length,
)
from bridge.tasks.edits.checks import blockers, fits, is_free, keeps_margin
from bridge.tasks.edits.kinds.resetting import is_live
from bridge.tasks.edits.naming import names
from bridge.tasks.edits.places import CORNERS, Place
from bridge.tasks.edits.scene import Depth, Patch, Scene, type_size
from bridge.tasks.generated.chance import Chance

_MOVE = ("Move {0} {by}.", "Shift {0} {by}.", "{0} should sit {further}. Move it there.")
_CORNER = ("{0} belongs {place} of the page. Put it there.", "Move {0} so that it sits {place} of the page.")
_RESIZE = (
    "Scale {0} to {percent}% of its size, and keep its {anchor} where it is.",
    "Resize {0} to {width:.0f} x {height:.0f} px. Its {anchor} stays in place.",
    "Make {0} {width:.0f} px wide, with the same proportions and without moving its {anchor}.",
)
_LOOSE_RESIZE = (
    "Make {0} noticeably {way}, in proportion and where it is.",
    "Scale {0} so that it is clearly {way}, with the same proportions.",
)
_ROTATE = (
    "Rotate {0} by {degrees}° {way} about its centre.",
    "Tilt {0} {degrees} degrees {way}, and keep its centre in place.",
)
_STRAIGHTEN = (
    "{0} is tilted by {degrees}°. Rotate it {way} about its centre, so that it is straight.",
    "Straighten {0}: turn it {degrees} degrees {way}, and keep its centre in place.",
)
_WAYS = (("left", "right"), ("up", "down"))


def free_things(scene: Scene, chance: Chance) -> Iterator[Depth]:
    """Those that can be named, and moved by themselves."""
    for depth in chance.shuffled(scene.visible)[:40]:
        if scene.stands_alone(depth) and scene.is_plain_to_see(depth) and names(scene, depth):
            yield depth


def shift_in_words(dx: float, dy: float, further: str = "") -> str:
    parts = [f"{abs(by):g} px {further}{_WAYS[axis][by > 0]}" for axis, by in enumerate((dx, dy)) if by]
    return " and ".join(parts)


def move(scene: Scene, chance: Chance) -> Iterator[Change]:
    loose = chance.odds(0.45)
    for depth in free_things(scene, chance) if loose else ():
        if depth not in scene.labels:
            yield from _to_a_corner(scene, depth, chance)
    directions = [(1, 0), (-1, 0), (0, 1), (0, -1), chance.pick(list(product((1, -1), repeat=2)))]
    for depth in free_things(scene, chance):
        for across, down in chance.shuffled(directions):
            dx, dy = (sign * round_length(scene.side * (chance.between(0.04, 0.11))) for sign in (across, down))
            if (dx or dy) and fits(scene, patch := moved(scene, depth, dx, dy)):
                back = depth in scene.texts or chance.odds(0.6)
                dx, dy = (-dx, -dy) if back else (dx, dy)
                values = {"by": shift_in_words(dx, dy), "further": shift_in_words(dx, dy, "further ")}
                goal, start = ({}, patch) if back else (patch, {})
                yield Change(_MOVE, (depth,), values, goal, start, note=label_note(scene, depth))
                break


def corner_spot(scene: Scene, extent: tuple[float, float], corner: Place) -> tuple[float, float] | None:
    """The middle of something of this size in the corner; None if it is too large to be in any one corner."""
    if any(extent[axis] > 0.4 * scene.extent[axis] for axis in (0, 1)):
        return None
    inset = 0.05 * min(scene.extent)
    x, y = (
        scene.extent[axis] / 2 + side * ((scene.extent[axis] - extent[axis]) / 2 - inset)
        for axis, side in enumerate(corner.sides)
    )
    return x, y


def _to_a_corner(scene: Scene, depth: Depth, chance: Chance) -> Iterator[Change]:
    """What is in a corner already starts in another one. Text that is not belongs with its neighbours, and stays."""
    bounds = scene.bounds(depth)
    home = next((one for one in CORNERS if one.centres(bounds.extent, scene.page).holds(bounds.middle)), None)
    for corner in chance.shuffled(CORNERS) if home or depth not in scene.texts else ():
        if corner.might_hold(bounds, scene.page) or not (spot := corner_spot(scene, bounds.extent, corner)):
            continue
        patch = moved(scene, depth, round(spot[0] - bounds.middle[0]), round(spot[1] - bounds.middle[1]))
        there = scene.patched(patch)
        if is_free(scene, there.prints[depth].near, [depth]) and not blockers(there, {depth} & set(scene.texts)):
            goal, start = ({}, patch) if home else (patch, {})
            place = home or corner
            loose = {depth: leeway(centre=place.centres(bounds.extent, scene.page))}
            yield Change(_CORNER, (depth,), {"place": place.words}, goal, start, leeway=loose)
            return


def _scaled(element: Element, factor: float, anchor: float) -> Element:
    width, height = element.width * factor, element.height * factor
    clip = element.clip and paths.to_data(paths.transformed(paths.parse(element.clip), Transform().scale(factor)))
    x, y = element.x + (element.width - width) * anchor, element.y + (element.height - height) * anchor
    return element.but(x=round(x, 3), y=round(y, 3), width=round(width, 3), height=round(height, 3), clip=clip)


def resize(scene: Scene, chance: Chance) -> Iterator[Change]:
    for depth in free_things(scene, chance):
        element = scene.elements[depth]
        # Apps differ on whether an outline and round corners are scaled too.
        is_plain = isinstance(element, Image) or (
            isinstance(element, Shape) and not element.stroke and not element.radius
        )
        if not is_plain or element.rotation or depth in scene.labels or not keeps_margin(scene, scene.bounds(depth)):
            continue
        if min(element.width, element.height) * scene.grid.scale < 8:
            continue
        for percent in chance.shuffled((60, 70, 75, 125, 140, 150)):
            loose = chance.odds(0.4)
            anchors = (("centre", 0.5), ("top left corner", 0.0), ("bottom right corner", 1.0))
            anchor, at = anchors[0] if loose else chance.pick(anchors)
            back = chance.odds(0.7)
            other = _scaled(element, 100 / percent if back else percent / 100, at)
            if not fits(scene, patch := {depth: other}):
                continue
            new, goal, start = (element, {}, patch) if back else (other, patch, {})
            if loose:
                least, most = (110, 250) if percent > 100 else (35, 91)
                scale = round(least / percent, 3), round(most / percent, 3)
                way = {"way": "larger" if percent > 100 else "smaller"}
                yield Change(_LOOSE_RESIZE, (depth,), way, goal, start, leeway={depth: leeway(scale=scale)})
            else:
                values = {"percent": percent, "anchor": anchor, "width": new.width, "height": new.height}
                yield Change(_RESIZE, (depth,), values, goal, start)
            break


def rotate(scene: Scene, chance: Chance) -> Iterator[Change]:
    for depth in free_things(scene, chance):
        if not _can_turn(scene, depth):
            continue
        # In GIMP a text that starts turned is pixels.
        back = depth not in scene.texts and depth not in scene.labels
        for degrees in chance.shuffled((-15, -10, -6, 6, 10, 15) if back else (-10, -8, -5, 5, 8, 10))[:4]:
            if fits(scene, patch := _turned(scene, depth, degrees)):
                values = {"degrees": abs(degrees), "way": "clockwise" if (degrees > 0) != back else "anticlockwise"}
                goal, start = ({}, patch) if back else (patch, {})
                yield Change(_STRAIGHTEN if back else _ROTATE, (depth,), values, goal, start, label_note(scene, depth))
                break


def _can_turn(scene: Scene, depth: Depth) -> bool:
    element, middle = scene.elements[depth], scene.bounds(depth).middle
    # Apps turn a thing about the middle of its box, its ink or its layer, so those must agree.
    off_centre = abs(element.x + element.width / 2 - middle[0]) + abs(element.y + element.height / 2 - middle[1])
    if (
        off_centre > 0.012 * scene.side
        or element.clip
        or any(scene.elements[at].rotation for at in scene.members(depth))
    ):
        return False
    if isinstance(element, Text):
        return is_live(element) and type_size(element) * scene.grid.scale > 16 and len(element.text) < 25
    return not (isinstance(element, Image) and element.crop)


def _turned(scene: Scene, depth: Depth, degrees: int) -> Patch:
    pivot, turn, patch = scene.bounds(depth).middle, Transform().rotate(math.radians(degrees)), {}
    for at in scene.members(depth):
        one = scene.elements[at]
        arm = one.x + one.width / 2 - pivot[0], one.y + one.height / 2 - pivot[1]
        x, y = turn.transformPoint(arm)
        patch[at] = one.but(x=round(one.x + x - arm[0], 2), y=round(one.y + y - arm[1], 2), rotation=float(degrees))
    return patch
