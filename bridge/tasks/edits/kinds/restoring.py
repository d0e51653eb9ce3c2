"""Takes something out of the start and asks for it back, so that the goal is the designer's own."""

from __future__ import annotations

from collections.abc import Iterator

from bridge.design import Element, Image, Shape, Text, layout
from bridge.tasks.edits.change import Change, may_shift
from bridge.tasks.edits.footprints import Rect
from bridge.tasks.edits.kinds.placing import shift_in_words
from bridge.tasks.edits.kinds.resetting import has_glyphs, is_live
from bridge.tasks.edits.naming import quoted
from bridge.tasks.edits.scene import Depth, Scene, flat_color
from bridge.tasks.generated.chance import Chance

ADD = ("Add {what}, {where}.", "Put {what} on the page, {where}.", "The design needs {what}. Place it {where}.")
DUPLICATE = (
    "Duplicate {0}, and move the copy {by}.",
    "Make a copy of {0}, and place it {further} than the original.",
    "Repeat {0} once, with the copy shifted {by}.",
)
_WEIGHTS = {400: "Regular", 700: "Bold"}


def _uncovered(scene: Scene, chance: Chance) -> Iterator[Depth]:
    """Those that look the same wherever in the stack they are put back, as long as it is above their ground."""
    for depth in chance.shuffled(scene.visible)[:40]:
        is_top = all(one < depth for one in scene.overlapping(depth))
        if is_top and scene.coverage(depth) < 0.25 and scene.is_on_page(depth) and scene.is_plain_to_see(depth):
            yield depth


def missing_twin(scene: Scene, chance: Chance) -> Iterator[Change]:
    for depth in _uncovered(scene, chance):
        copy = scene.elements[depth]
        for at in chance.shuffled(one for one in scene.visible if one != depth)[:40]:
            original = scene.elements[at]
            if original.but(x=copy.x, y=copy.y) != copy or scene.riders(at):
                continue
            dx, dy = round(copy.x - original.x), round(copy.y - original.y)
            if all(one < at for one in scene.overlapping(depth)) and (dx or dy):
                values = {"by": shift_in_words(dx, dy), "further": shift_in_words(dx, dy, "further ")}
                placed = copy.but(x=original.x + dx, y=original.y + dy)
                yield Change(DUPLICATE, (at,), values, goal={depth: placed}, start={depth: None})
                break


def missing_thing(scene: Scene, chance: Chance) -> Iterator[Change]:
    for depth in _uncovered(scene, chance):
        element, bounds = scene.elements[depth], scene.bounds(depth)
        if not isinstance(element, Text):
            sides = {side: float(round(getattr(element, side))) for side in ("x", "y", "width", "height")}
            element = element.but(**sides)
        if not (what := described(scene, element)):
            continue
        if isinstance(element, Text):
            # Apps give the middle of a text's letters or of its box.
            x, y = map(round, bounds.middle)
            size = element.runs[0].size
            loose = may_shift(scene, [depth], Rect(-0.06 * size, -0.25 * size, 0.06 * size, 0.25 * size))
            where = f"on one line, with the middle of its letters at x = {x} px, y = {y} px"
        else:
            loose, where = {}, top_left_in_words(element)
        yield Change(ADD, (), {"what": what, "where": where}, {depth: element}, {depth: None}, leeway=loose)


def top_left_in_words(element: Element) -> str:
    return f"with its left edge at x = {element.x:g} px and its top edge at y = {element.y:g} px"


def described(scene: Scene, element: Element) -> str | None:
    """All that is needed to make it; None if that takes more than a few words."""
    if element.rotation or element.clip or element.flip_x or element.flip_y or element.opacity < 1:
        return None
    size, shade = f"{element.width:g} px wide and {element.height:g} px high", flat_color(element)
    if isinstance(element, Text):
        return _described_text(scene, element) if shade else None
    if isinstance(element, Image):
        is_file_name = element.asset.isascii() and element.asset.replace("-", "").isalnum() and len(element.asset) < 60
        return f"the picture file “{element.asset}”, {size}" if is_file_name and not element.crop else None
    if not isinstance(element, Shape) or not shade or element.stroke or element.radius:
        return None
    if min(element.width, element.height) * scene.grid.scale < 2:
        return None
    is_even = element.width == element.height
    form = {
        "rect": f"a square with sides of {element.width:g} px" if is_even else f"a rectangle {size}",
        "ellipse": f"a circle {element.width:g} px across" if is_even else f"an ellipse {size}",
    }.get(element.shape)
    return form and f"{form} (filled with {shade}, no outline)"


def _described_text(scene: Scene, text: Text) -> str | None:
    run = text.runs[0]
    face = scene.fonts.face(run.font, run.weight, run.italic)
    if (
        len(text.runs) > 1
        or not is_live(text)
        or text.stretch != 1
        or any((run.letter_spacing, run.underline, run.strike, run.rise, face.italic, run.size % 1))
        or face.weight not in _WEIGHTS
        or " ".join(run.text.split()) != run.text
        or len(run.text) > 40
        or len(layout.lay_out(text, scene.fonts)) > 1
        or not (run.text.isascii() and has_glyphs(scene, run, run.text))
    ):
        return None
    style = f"{face.family} {_WEIGHTS[face.weight]}, font size {run.size:g} px, colour {run.color}"
    return f"the text {quoted(run.text)} ({style})"
