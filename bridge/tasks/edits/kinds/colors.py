"""Changes colours. A shape has one colour alone, so that GIMP can fill its layer."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

import numpy as np

from bridge.design import Element, Shape, Text, color
from bridge.design.color_names import fairly_called, name_of
from bridge.tasks.edit import BACKGROUND, READABLE
from bridge.tasks.edits.change import Change, leeway
from bridge.tasks.edits.checks import blockers
from bridge.tasks.edits.footprints import share
from bridge.tasks.edits.kinds.resetting import is_live, live_texts
from bridge.tasks.edits.scene import Depth, Scene, flat_color, levels, paints_of
from bridge.tasks.generated.chance import Chance

STRONG = (
    "#c62828", "#e53935", "#ef6c00", "#fb8c00", "#fdd835", "#ffd60a", "#2e7d32", "#43a047", "#00796b", "#14b8a6",
    "#1565c0", "#1e3a8a", "#42a5f5", "#6a1b9a", "#9b5de5", "#d81b7a", "#ff8fc7", "#6d4c41", "#111111", "#ffffff",
)  # fmt: skip
_GROUNDS = (
    "#ffe08a", "#ffc9de", "#b9e6c3", "#b8dcff", "#d9c7ff", "#a8e6e0", "#ffffff", "#14285a", "#0f4023", "#5c1018",
    "#3b1660", "#0b4549", "#111111", "#1d4ed8", "#b71c1c",
)  # fmt: skip
_PLAIN_NAMES = ("red", "orange", "yellow", "green", "blue", "purple", "pink", "black", "white")
_EXACT = ("Change the colour of {0} to {color}.", "Colour {0} {color}.", "Give {0} the colour {color}.")
_LOOSE = ("Make {0} {color}.", "Turn {0} {color}.", "Change the colour of {0} to {color}.")
_BACKGROUND = (
    "Change the {old} background of the page to {color}.",
    "The page's background is {old}. Make it {color}.",
    "The background colour of the page should be {color}, not {old}.",
)
_THEME = (
    "Recolour the theme: all text and shapes in {name} ({old}) become {new}.",
    "Wherever text or a shape is {name} ({old}), use {new} instead.",
    "The brand colour has changed from {name} ({old}) to {new}. Update all text and shapes that use it.",
)
_OPACITY = (
    "Set the opacity of {0} to {percent}%, that is, {rest}% transparent.",
    "Fade {0} to {percent}% opacity ({rest}% transparency).",
)
_READABLE = (
    "{0} is too faint. Give it a colour that is easy to read there.",
    "Make {0} readable by changing its colour.",
    "{0} fails the WCAG contrast check. Recolour it so that it passes level AA.",
)
_EXACT_CONTRAST = (
    "{0} is hard to read. Change its colour to {color}.",
    "Fix the weak contrast of {0}: make it {color}.",
)


def distance(first: str, second: str) -> int:
    return int(np.abs(levels(first) - levels(second)).max())


def contrast(first: str, second: str) -> float:
    """WCAG's ratio."""
    lightness = color.to_lab([color.to_rgba(first)[:3], color.to_rgba(second)[:3]])[:, 0]
    darker, lighter = sorted(((one + 16) / 116) ** 3 if one > 8 else one / 903.3 for one in lightness)
    return round(float((lighter + 0.05) / (darker + 0.05)), 3)


def swapped(element: Element, old: str, new: str) -> Element:
    if isinstance(element, Text):
        return element.but(runs=tuple(run.but(color=new) if run.color == old else run for run in element.runs))
    assert isinstance(element, Shape)
    return element.but(fill=element.fill and new, stroke=element.stroke and element.stroke.but(color=new))


def _can_recolor(element: Element) -> bool:
    if isinstance(element, Text):
        return is_live(element) and element.opacity == 1
    return isinstance(element, Shape) and bool(flat_color(element)) and not element.clip


def _suits(scene: Scene, depth: Depth, old: str, new: str) -> bool:
    """It is plainly another colour, and merges with nothing that it touches."""
    ground = scene.flat_ground(depth)
    touched = [one for one in scene.visible if one != depth and scene.prints[one].room & scene.prints[depth].near]
    beside = [shade for one in touched for shade in paints_of(scene.elements[one]) if shade != old]
    if ground and contrast(new, ground) < (3 if depth in scene.texts else 1.5):
        return False
    if any(
        contrast(new, shade) < 3
        for one in scene.riders(depth)
        if one in scene.texts
        for shade in paints_of(scene.texts[one])
    ):
        return False
    beside += [scene.canvas.background] if scene.prints[depth].near & scene.bare else []
    return all(distance(new, shade) > 70 for shade in (old, *beside)) and name_of(new) != name_of(old)


def _loose_name(old: str, new: str, chance: Chance) -> str | None:
    name = name_of(new)
    return name if name in _PLAIN_NAMES and not fairly_called(old, name) and chance.odds(0.5) else None


def recolor(scene: Scene, chance: Chance) -> Iterator[Change]:
    for depth in chance.shuffled([*scene.texts, *scene.shapes]):
        element = scene.elements[depth]
        if not (old := flat_color(element)) or not _can_recolor(element) or not scene.is_plain_to_see(depth):
            continue
        if new := next((one for one in chance.shuffled(STRONG) if _suits(scene, depth, old, one)), None):
            name = _loose_name(old, new, chance)
            yield Change(
                _LOOSE if name else _EXACT,
                (depth,),
                {"color": name or new},
                goal={depth: swapped(element, old, new)},
                note="Its label keeps its colour." if depth in scene.labels else "",
                leeway={depth: leeway(color=name)} if name else {},
            )


def set_background(scene: Scene, chance: Chance) -> Iterator[Change]:
    old = color.over(scene.canvas.background)
    shades = [shade for shape in scene.shapes.values() for shade in paints_of(shape)]
    large = [paints_of(scene.shapes[depth]) for depth in scene.shapes if scene.coverage(depth) > 0.15]
    if (
        share(scene.grid.whole, scene.bare) < 0.35
        or any(fairly_called(shade, name_of(old)) for paints in large for shade in paints)
        or scene.painted_like(old, scene.rasters).bit_count() > 0.05 * scene.bare.bit_count()
    ):
        return
    on_it = [one for depth, text in scene.texts.items() if scene.flat_ground(depth) == old for one in paints_of(text)]
    for new in chance.shuffled(_GROUNDS):
        if all(distance(new, shade) > 45 for shade in (old, *shades)) and all(contrast(new, one) > 3 for one in on_it):
            name = _loose_name(old, new, chance)
            yield Change(
                _BACKGROUND,
                values={"old": name_of(old), "color": name or new},
                background=new,
                leeway={BACKGROUND: leeway(color=name)} if name else {},
            )


def change_theme(scene: Scene, chance: Chance) -> Iterator[Change]:
    users: dict[str, list[Depth]] = {}
    for depth in scene.visible:
        for shade in dict.fromkeys(paints_of(scene.elements[depth])):
            users.setdefault(shade, []).append(depth)
    for old, depths in chance.shuffled(users.items()):
        name = name_of(old)
        others = [shade for shade in (*users, scene.canvas.background) if shade != old]
        if (
            not 2 <= len(depths) <= 6
            or len(old) > 7
            or name in ("black", "white", "grey", "beige")
            or any(distance(old, shade) < (90 if fairly_called(shade, name) else 40) for shade in others)
            or not all(_can_recolor(scene.elements[depth]) and scene.is_plain_to_see(depth) for depth in depths)
            or scene.painted_like(old, scene.rasters).bit_count() > 20
        ):
            continue
        alike = sorted(chance.shuffled(STRONG[:-2]), key=lambda new: contrast(new, old) // 0.5)  # in lightness
        suited = (new for new in alike if all(_suits(scene, at, old, new) for at in depths))
        for new in islice(suited, 2):
            yield Change(
                _THEME,
                values={"name": name, "old": old, "new": new},
                goal={depth: swapped(scene.elements[depth], old, new) for depth in depths},
                note="Pictures stay as they are." if scene.pictures else "",
            )


def set_opacity(scene: Scene, chance: Chance) -> Iterator[Change]:
    for depth in chance.shuffled([*scene.shapes, *scene.pictures]):
        element = scene.elements[depth]
        is_plain = not isinstance(element, Shape) or (flat_color(element) and not element.stroke)
        if is_plain and element.opacity == 1 and not element.clip and not scene.riders(depth):
            percent = chance.pick((30, 40, 50, 60))
            values = {"percent": percent, "rest": 100 - percent}
            yield Change(_OPACITY, (depth,), values, goal={depth: element.but(opacity=percent / 100)})


def fix_contrast(scene: Scene, chance: Chance) -> Iterator[Change]:
    for depth, text in live_texts(scene, chance):
        if not (old := flat_color(text)) or not (ground := scene.flat_ground(depth)):
            continue
        fainter = (color.over(color.faded(old, step / 20), ground) for step in range(2, 12))
        if not (faint := next((one for one in fainter if contrast(one, ground) >= 1.5), None)):
            continue
        spoilt = {depth: swapped(text, old, faint)}
        if (depth, "contrast") not in blockers(scene.patched(spoilt), [depth]) or blockers(scene, [depth]):
            continue
        if chance.odds(0.75):
            yield Change(_READABLE, (depth,), start=spoilt, leeway={depth: leeway(color=READABLE)})
        else:
            yield Change(_EXACT_CONTRAST, (depth,), {"color": old}, start=spoilt)
