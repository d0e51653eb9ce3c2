"""Deletes, copies and adds things."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, product

from bridge.design import Element, Image, Run, Shape, Text, layout
from bridge.tasks.edits.change import Change, label_note, leeway, moved, round_length
from bridge.tasks.edits.checks import is_free, keeps_margin
from bridge.tasks.edits.kinds import phrases
from bridge.tasks.edits.kinds.colors import STRONG, contrast, swapped
from bridge.tasks.edits.kinds.pictures import new_pictures
from bridge.tasks.edits.kinds.placing import corner_spot, free_things, shift_in_words
from bridge.tasks.edits.kinds.restoring import ADD, DUPLICATE, described, missing_thing, missing_twin, top_left_in_words
from bridge.tasks.edits.naming import is_only_text_with
from bridge.tasks.edits.places import CORNERS, Place
from bridge.tasks.edits.scene import Depth, Scene, flat_color, type_size
from bridge.tasks.generated.chance import Chance

_DELETE = ("Delete {0}.", "Remove {0}.", "Take {0} out of the design.", "{0} is no longer needed. Get rid of it.")
_INK = "#000000"  # until a colour is chosen
_FAMILIES = ("Lato", "Poppins", "Arimo", "PT Serif", "Space Mono")


def delete(scene: Scene, chance: Chance) -> Iterator[Change]:
    largest = max(scene.texts, key=lambda depth: type_size(scene.texts[depth]), default=None)
    # What was drawn last is the easiest guess, so it comes last.
    for depth in sorted(islice(free_things(scene, chance), 8), key=lambda one: scene.visible[-1] in scene.members(one)):
        if depth != largest and len(scene.visible) > len(scene.members(depth)) + 1:
            yield Change(_DELETE, (depth,), goal=dict.fromkeys(scene.members(depth)), note=label_note(scene, depth))


def duplicate(scene: Scene, chance: Chance) -> Iterator[Change]:
    yield from islice(missing_twin(scene, chance), 5)
    for depth in sorted(islice(free_things(scene, chance), 12), key=lambda depth: depth in scene.texts):
        bounds, members = scene.bounds(depth), scene.members(depth)
        if depth in scene.texts and len(scene.texts[depth].text) > 30:
            continue
        for axis, sign in chance.shuffled(((0, 1), (0, -1), (1, 1), (1, -1))):
            by = sign * round_length(bounds.extent[axis] + scene.side * (chance.between(0.025, 0.045)))
            dx, dy = (0, by) if axis else (by, 0)
            copies = [one for one in moved(scene, depth, dx, dy).values() if one]
            landing = scene.grid.footprint(copies[0])
            # On the same ground, it looks the same just above the original and on top of everything.
            above = any(at >= depth and other.room & landing.near for at, other in scene.prints.items())
            if keeps_margin(scene, landing.bounds) and not above and is_free(scene, landing.near):
                yield Change(
                    DUPLICATE,
                    (depth,),
                    {"by": shift_in_words(dx, dy), "further": shift_in_words(dx, dy, "further ")},
                    goal={members[-1] + 0.1 * number: one for number, one in enumerate(copies, 1)},
                    note="Copy its label with it." if depth in scene.labels else "",
                    reserves=scene.prints[depth].near,
                )
                break


def add(scene: Scene, chance: Chance) -> Iterator[Change]:
    if chance.odds(0.7):
        yield from islice(missing_thing(scene, chance), 3)
    top = len(scene.elements)
    for sort in chance.shuffled((_text, _text, _shape, _frame)):
        if not (element := sort(scene, chance)) or not (found := _in_a_free_place(scene, element, chance)):
            continue
        element, corner = found
        files = new_pictures(scene, element.width / element.height, chance) if sort is _frame else {}
        if files:
            element = Image(
                asset=next(iter(files)), x=element.x, y=element.y, width=element.width, height=element.height
            )
        elif shade := _standing_out(scene, element, top, chance):
            element = swapped(element, _INK, shade)
        else:
            continue
        if not (what := described(scene, element)):
            continue
        if corner and (isinstance(element, Text) or chance.odds(0.5)):
            centres = corner.centres(scene.grid.footprint(found[0]).bounds.extent, scene.page)
            where, loose = corner.words, {float(top): leeway(centre=centres)}
        else:
            where, loose = top_left_in_words(element), {}
        yield Change(ADD, (), {"what": what, "where": where}, {top: element}, assets=files, leeway=loose)


def _in_a_free_place(scene: Scene, element: Element, chance: Chance) -> tuple[Element, Place | None] | None:
    """A corner, if one is free. Only what has exact edges can be told to go anywhere else."""
    bounds = scene.grid.footprint(element).bounds
    spots: list[tuple[Place | None, tuple[float, float] | None]]
    spots = [(corner, corner_spot(scene, bounds.extent, corner)) for corner in chance.shuffled(CORNERS)]
    if not (scene.texts or isinstance(element, Text)):  # a design with text has better edits to offer
        steps = chance.shuffled(product(range(1, 8), repeat=2))
        spots += [(None, (across * scene.page.right / 8, down * scene.page.bottom / 8)) for across, down in steps]
    for corner, spot in spots:
        if spot:
            x, y = (float(round_length(spot[axis] - bounds.middle[axis])) for axis in (0, 1))
            landing = scene.grid.footprint(placed := element.but(x=x, y=y))
            if keeps_margin(scene, landing.bounds) and is_free(scene, landing.near):
                return placed, corner
    return None


def _standing_out(scene: Scene, element: Element, depth: Depth, chance: Chance) -> str | None:
    """One of the design's own colours, if one shows well there."""
    if not (ground := scene.patched({depth: element}).flat_ground(depth)):
        return chance.pick(("#ffffff", "#111111"))
    own = dict.fromkeys(filter(None, (flat_color(scene.elements[one]) for one in scene.visible)))
    least = 4.5 if isinstance(element, Text) else 2
    options = [*chance.shuffled(own), *chance.shuffled(STRONG)]
    return next((shade for shade in options if contrast(shade, ground) >= least), None)


def _text(scene: Scene, chance: Chance) -> Element | None:
    offered = [family for family in _FAMILIES if family in scene.fonts.families]
    used = {run.font for text in scene.texts.values() for run in text.runs}
    words = chance.pick(phrases.STAMPS)
    if not offered or not is_only_text_with(scene, -1, words):
        return None
    family = chance.pick([family for family in offered if family in used] or offered)
    size = max(8, 2 * round(scene.side * chance.between(0.015, 0.02)))
    run = Run(text=words, font=family, size=size, weight=chance.pick((400, 700)), color=_INK)
    text = Text(x=0, y=0, width=len(words) * size, height=round(1.2 * size, 2), runs=(run,))
    return text.but(width=float(round(layout.lay_out(text, scene.fonts)[0].shaped.width + 1)))


def _shape(scene: Scene, chance: Chance) -> Element | None:
    side = max(8, round_length(scene.side * chance.between(0.045, 0.08)))
    shape = Shape(x=0, y=0, width=side, height=side, fill=_INK)
    return chance.pick((shape, shape.but(shape="ellipse")))


def _frame(scene: Scene, chance: Chance) -> Element | None:
    """Stands for a picture, which is painted only once it has a place."""
    height = max(4, round_length(0.1 * scene.side))
    return Shape(x=0, y=0, width=round(height * chance.pick((1, 1.5))), height=height, fill=_INK)
