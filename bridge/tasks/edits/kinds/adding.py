"""Deletes, copies and adds things."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from random import Random

from bridge.design import Element, Image, Run, Shape, Text, layout
from bridge.tasks.edits.change import Change, label_note, leeway, moved, one_of, round_length, shuffled
from bridge.tasks.edits.checks import is_free, keeps_margin
from bridge.tasks.edits.footprints import Rect
from bridge.tasks.edits.kinds import phrases
from bridge.tasks.edits.kinds.colors import STRONG, contrast
from bridge.tasks.edits.kinds.new_pictures import new_pictures
from bridge.tasks.edits.kinds.placing import corner_spot, free_things, shift_in_words
from bridge.tasks.edits.naming import is_only_text_with, quoted
from bridge.tasks.edits.places import CORNERS
from bridge.tasks.edits.scene import Depth, Scene, flat_color, type_size

_DELETE = ("Delete {0}.", "Remove {0}.", "Take {0} out of the design.", "{0} is no longer needed. Get rid of it.")
_DUPLICATE = (
    "Duplicate {0}, and move the copy {by} from the original.",
    "Make a copy of {0}, and place it {further} than the original.",
    "Repeat {0} once, with the copy shifted {by}.",
)
_ADD = ("Add {what}, {where}.", "Put {what} on the page, {where}.", "The design needs {what}. Place it {where}.")
_FAMILIES = ("Lato", "Poppins", "Arimo", "PT Serif", "Space Mono")


def delete(scene: Scene, random: Random) -> Iterator[Change]:
    largest = max(scene.texts, key=lambda depth: type_size(scene.texts[depth]), default=None)
    for depth in free_things(scene, random):
        if depth != largest and len(scene.visible) > len(scene.members(depth)) + 1:
            yield Change(_DELETE, (depth,), goal=dict.fromkeys(scene.members(depth)), note=label_note(scene, depth))


def duplicate(scene: Scene, random: Random) -> Iterator[Change]:
    for depth in sorted(islice(free_things(scene, random), 12), key=lambda depth: depth in scene.texts):
        bounds, members = scene.bounds(depth), scene.members(depth)
        if depth in scene.texts and len(scene.texts[depth].text) > 30:
            continue
        for axis, sign in shuffled(((0, 1), (0, -1), (1, 1), (1, -1)), random):
            by = sign * round_length(bounds.extent[axis] + scene.side * (0.025 + 0.02 * random.random()))
            dx, dy = (0, by) if axis else (by, 0)
            copies = [one for one in moved(scene, depth, dx, dy).values() if one]
            landing = scene.grid.footprint(copies[0])
            # On the same ground, it looks the same just above the original and on top of everything.
            above = any(at >= depth and other.room & landing.near for at, other in scene.prints.items())
            if keeps_margin(scene, landing.bounds) and not above and is_free(scene, landing.near):
                yield Change(
                    _DUPLICATE,
                    (depth,),
                    {"by": shift_in_words(dx, dy), "further": shift_in_words(dx, dy, "further ")},
                    goal={members[-1] + 0.1 * number: one for number, one in enumerate(copies, 1)},
                    note="Copy its label with it." if depth in scene.labels else "",
                    reserves=scene.prints[depth].near,
                )
                break


def add(scene: Scene, random: Random) -> Iterator[Change]:
    top = len(scene.elements)
    for make in shuffled((_text, _text, _shape, _shape, _picture), random):
        if not (made := make(scene, random)):
            continue
        element, what, files = made
        scene.grid.uris.update(files)
        bounds = scene.grid.footprint(element).bounds
        for corner in shuffled(CORNERS, random):
            if not (spot := corner_spot(scene, bounds.extent, corner)):
                break
            x, y = (round_length(spot[axis] - bounds.middle[axis]) for axis in (0, 1))
            placed = element.but(x=float(x), y=float(y))
            landing = scene.grid.footprint(placed)
            if not (keeps_margin(scene, landing.bounds) and is_free(scene, landing.near)):
                continue
            if not (shade := _standing_out(scene, placed, top, random)):
                continue
            if isinstance(placed, Text):
                placed = placed.but(runs=(placed.runs[0].but(color=shade),))
            elif isinstance(placed, Shape):
                placed = placed.but(fill=shade)
            centres: Rect | None = corner.centres(bounds.extent, scene.page)
            where = corner.words
            if not isinstance(placed, Text) and random.random() < 0.6:
                centres, where = None, f"with its left edge at x = {x} px and its top edge at y = {y} px"
            yield Change(
                _ADD,
                values={"what": what.replace("COLOR", shade), "where": where},
                goal={top: placed},
                assets=files,
                leeway={top: leeway(centre=centres)} if centres else {},
            )
            break


def _standing_out(scene: Scene, element: Element, depth: Depth, random: Random) -> str | None:
    """One of the design's own colours, if one shows well there."""
    ground = scene.patched({depth: element}).flat_ground(depth)
    own = dict.fromkeys(filter(None, (flat_color(scene.elements[one]) for one in scene.visible)))
    least = 4.5 if isinstance(element, Text) else 2
    options = [*shuffled(own, random), *shuffled(STRONG, random)]
    if not ground:
        return one_of(("#ffffff", "#111111"), random)
    return next((shade for shade in options if contrast(shade, ground) >= least), None)


_Made = tuple[Element, str, dict[str, str]]  # at the origin; its description; its files


def _text(scene: Scene, random: Random) -> _Made | None:
    offered = [family for family in _FAMILIES if family in scene.fonts.families]
    used = {run.font for text in scene.texts.values() for run in text.runs}
    words = one_of(phrases.STAMPS, random)
    if not offered or not is_only_text_with(scene, -1, words):
        return None
    family = one_of([family for family in offered if family in used] or offered, random)
    size, weight = max(8, 2 * round(scene.side * (0.015 + 0.005 * random.random()))), one_of((400, 700), random)
    run = Run(text=words, font=family, size=size, weight=weight)
    text = Text(x=0, y=0, width=len(words) * size, height=round(1.2 * size, 2), runs=(run,))
    text = text.but(width=round(layout.lay_out(text, scene.fonts)[0].shaped.width + 1))
    style = f"{family} {'Bold' if weight == 700 else 'Regular'}"
    return text, f"the text {quoted(words)} ({style}, font size {size} px, colour COLOR)", {}


def _shape(scene: Scene, random: Random) -> _Made:
    side = max(4, round_length(scene.side * (0.045 + 0.035 * random.random())))
    form, width, height, what = one_of(
        (
            ("ellipse", side, side, f"a circle {side} px across"),
            ("rect", side, side, f"a square with sides of {side} px"),
            ("rect", 2 * side, side // 3, f"a rectangle {2 * side} px wide and {side // 3} px high"),
        ),
        random,
    )
    shape = Shape.model_validate({"shape": form, "x": 0, "y": 0, "width": width, "height": height, "fill": "#000000"})
    return shape, f"{what} (filled with COLOR, no outline)", {}


def _picture(scene: Scene, random: Random) -> _Made | None:
    height = max(4, round_length(0.09 * scene.side))
    width = round(height * one_of((1, 1.5), random))
    if not (files := new_pictures(scene, width, height, random)):
        return None
    file = next(iter(files))
    image = Image(asset=file, x=0, y=0, width=width, height=height)
    return image, f"the picture file “{file}” at a size of {width} x {height} px", files
