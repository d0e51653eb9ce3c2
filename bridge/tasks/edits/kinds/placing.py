"""Moves, resizes and turns things."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product
from random import Random

from fontTools.misc.transform import Transform

from bridge.design import Element, Image, Shape, Text, paths
from bridge.tasks.edits.change import (
    Change,
    along,
    label_note,
    leeway,
    may_shift,
    moved,
    one_of,
    round_length,
    shuffled,
)
from bridge.tasks.edits.checks import blockers, fits, is_free, keeps_margin
from bridge.tasks.edits.footprints import Rect
from bridge.tasks.edits.kinds.resetting import is_live
from bridge.tasks.edits.naming import names
from bridge.tasks.edits.places import CORNERS, Place
from bridge.tasks.edits.scene import Depth, Scene

_MOVE = ("Move {0} {by}.", "Shift {0} {by}.", "{0} should sit {further}. Move it there.")
_CORNER = ("Put {0} {place} of the page.", "Move {0} so that it sits {place} of the page.")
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
_BACK = (
    "{0} runs off the page. Move it straight {way} until all of it is on the page, clear of other things.",
    "Part of {0} is cut off by the page's edge. Slide it straight {way} so that it shows in full.",
)
_BACK_BY = ("{0} runs off the page. Move it {by}.", "Bring {0} back onto the page by moving it {by}.")
_WAYS = (("left", "right"), ("up", "down"))


def free_things(scene: Scene, random: Random) -> Iterator[Depth]:
    """Those that can be named, and moved by themselves."""
    for depth in shuffled(scene.visible, random)[:40]:
        if scene.stands_alone(depth) and scene.is_plain_to_see(depth) and names(scene, depth):
            yield depth


def shift_in_words(dx: float, dy: float, further: str = "") -> str:
    parts = [f"{abs(by):g} px {further}{_WAYS[axis][by > 0]}" for axis, by in enumerate((dx, dy)) if by]
    return " and ".join(parts)


def move(scene: Scene, random: Random) -> Iterator[Change]:
    loose = random.random() < 0.45
    for depth in free_things(scene, random) if loose else ():
        if depth not in scene.labels:
            yield from _to_a_corner(scene, depth, random)
    directions = [(1, 0), (-1, 0), (0, 1), (0, -1), one_of(product((1, -1), repeat=2), random)]
    for depth in free_things(scene, random):
        for across, down in shuffled(directions, random):
            dx, dy = (sign * round_length(scene.side * (0.04 + 0.07 * random.random())) for sign in (across, down))
            if (dx or dy) and fits(scene, patch := moved(scene, depth, dx, dy)):
                back = random.random() < 0.6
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


def _to_a_corner(scene: Scene, depth: Depth, random: Random) -> Iterator[Change]:
    bounds = scene.bounds(depth)
    for corner in shuffled(CORNERS, random):
        if corner.might_hold(bounds, scene.page) or not (spot := corner_spot(scene, bounds.extent, corner)):
            continue
        patch = moved(scene, depth, round(spot[0] - bounds.middle[0]), round(spot[1] - bounds.middle[1]))
        if is_free(scene, scene.patched(patch).prints[depth].near, [depth]):
            centres = corner.centres(bounds.extent, scene.page)
            yield Change(_CORNER, (depth,), {"place": corner.words}, patch, leeway={depth: leeway(centre=centres)})
            return


def _scaled(element: Element, factor: float, anchor: float) -> Element:
    width, height = element.width * factor, element.height * factor
    clip = element.clip and paths.to_data(paths.transformed(paths.parse(element.clip), Transform().scale(factor)))
    x, y = element.x + (element.width - width) * anchor, element.y + (element.height - height) * anchor
    return element.but(x=round(x, 3), y=round(y, 3), width=round(width, 3), height=round(height, 3), clip=clip)


def resize(scene: Scene, random: Random) -> Iterator[Change]:
    for depth in free_things(scene, random):
        element = scene.elements[depth]
        # Apps differ on whether an outline and round corners are scaled too.
        is_plain = isinstance(element, Image) or (
            isinstance(element, Shape) and not element.stroke and not element.radius
        )
        if not is_plain or element.rotation or depth in scene.labels or not scene.is_on_page(depth):
            continue
        if min(element.width, element.height) * scene.grid.scale < 8:
            continue
        for percent in shuffled((60, 70, 75, 125, 140, 150), random):
            loose = random.random() < 0.4
            anchors = (("centre", 0.5), ("top left corner", 0.0), ("bottom right corner", 1.0))
            anchor, at = anchors[0] if loose else one_of(anchors, random)
            if not fits(scene, {depth: (new := _scaled(element, percent / 100, at))}):
                continue
            if loose:
                least, most = (110, 250) if percent > 100 else (35, 91)
                scale = round(least / percent, 3), round(most / percent, 3)
                way = {"way": "larger" if percent > 100 else "smaller"}
                yield Change(_LOOSE_RESIZE, (depth,), way, {depth: new}, leeway={depth: leeway(scale=scale)})
            else:
                values = {"percent": percent, "anchor": anchor, "width": new.width, "height": new.height}
                yield Change(_RESIZE, (depth,), values, {depth: new})
            break


def rotate(scene: Scene, random: Random) -> Iterator[Change]:
    for depth in free_things(scene, random):
        element, middle = scene.elements[depth], scene.bounds(depth).middle
        # Apps turn a thing about the middle of its box, its ink or its layer, so those must agree.
        off_centre = abs(element.x + element.width / 2 - middle[0]) + abs(element.y + element.height / 2 - middle[1])
        if element.rotation or element.clip or depth in scene.labels or off_centre > 0.012 * scene.side:
            continue
        if (isinstance(element, Text) and not is_live(element)) or (isinstance(element, Image) and element.crop):
            continue
        for degrees in shuffled((-20, -15, -10, -6, 6, 10, 15, 20), random)[:4]:
            if fits(scene, {depth: (new := element.but(rotation=float(degrees)))}):
                values = {"degrees": abs(degrees), "way": "clockwise" if degrees > 0 else "anticlockwise"}
                yield Change(_ROTATE, (depth,), values, {depth: new})
                break


def bring_back(scene: Scene, random: Random) -> Iterator[Change]:
    for depth in free_things(scene, random):
        bounds = scene.bounds(depth)
        if depth not in scene.texts or not keeps_margin(scene, bounds):
            continue
        to_edge = [(bounds.left, 0, -1), (scene.page.right - bounds.right, 0, 1)]
        gap, axis, sign = min(to_edge)
        by = sign * round_length(gap + bounds.extent[axis] * (0.2 + 0.15 * random.random()))
        spoilt = moved(scene, depth, by, 0)
        if not fits(scene, spoilt, on_page=False) or (depth, "off_canvas") not in blockers(
            scene.patched(spoilt), [depth]
        ):
            continue
        values = {"way": _WAYS[axis][sign < 0], "by": shift_in_words(-by, 0)}
        if random.random() < 0.3:
            yield Change(_BACK_BY, (depth,), values, start=spoilt)
            continue
        least, most = -bounds.left, scene.page.right - bounds.right
        lane = scene.grid.block(Rect(0, bounds.top, scene.page.right, bounds.bottom))
        shifts = may_shift(scene, [depth], along(axis, least, most))
        yield Change(_BACK, (depth,), values, start=spoilt, leeway=shifts, reserves=lane)
