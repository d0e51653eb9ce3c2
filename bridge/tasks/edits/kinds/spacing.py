"""Aligns and distributes. Apps measure a text by its letters or by its box, and both count."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

from bridge.design import Element, Text, layout
from bridge.tasks.edits.change import Change, along, label_note, may_shift, moved, round_length
from bridge.tasks.edits.checks import fits
from bridge.tasks.edits.footprints import Rect
from bridge.tasks.edits.kinds.placing import free_things
from bridge.tasks.edits.naming import group_names, names
from bridge.tasks.edits.scene import Depth, Patch, Scene
from bridge.tasks.generated.chance import Chance

_EDGES = (
    (0, 0.0, "left edge"),
    (0, 0.5, "centre"),
    (0, 1.0, "right edge"),
    (1, 0.0, "top edge"),
    (1, 1.0, "bottom edge"),
)
_ALIGN = (
    "Move {0} {way} so that its {edge} lines up with that of {1}.",
    "Align the {edge} of {0} with the {edge} of {1}. Move only the first, and only {way}.",
    "{0} is out of line. Shift it {way} until its {edge} is in line with the {edge} of {1}.",
)
_CENTRE = (
    "Centre {0} horizontally on the page, at the same height.",
    "Move {0} sideways so that it is midway between the page's left and right edges.",
)
_BETWEEN = (
    "Move {0} {way} so that it has equal gaps to {1} and to {2}.",
    "Even out the spacing: shift {0} {way} until the gap between it and {1} equals the gap between it and {2}.",
)
_ROW = (
    "Space {0} evenly {way}. The first and the last stay where they are.",
    "Distribute {0} {way} with equal gaps, without moving the outer two.",
)
_WAYS = ("horizontally", "vertically")


def _edge(bounds: Rect, axis: int, at: float) -> float:
    return bounds.low[axis] + at * bounds.extent[axis]


def _readings(scene: Scene, depth: Depth) -> list[Rect]:
    """Its ink; for a text, also the box around its lines."""
    text = scene.elements[depth]
    if not isinstance(text, Text):
        return [scene.bounds(depth)]
    lines = layout.lay_out(text, scene.fonts)
    left, right = min(line.x for line in lines), max(line.x + line.shaped.width for line in lines)
    top = lines[0].baseline - layout.line_box(lines[0].tallest, text.line_height, scene.fonts)[0]
    bottom = lines[-1].baseline + layout.line_box(lines[-1].tallest, text.line_height, scene.fonts)[1]
    box = Rect(text.x + left * text.stretch, text.y + top, text.x + right * text.stretch, text.y + bottom)
    return [scene.bounds(depth), box]


def _has_edge(scene: Scene, depth: Depth, axis: int, at: float) -> bool:
    """A text has only the edge that it is set to, since its box may be wider than its words."""
    element = scene.elements[depth]
    if isinstance(element, Text):
        return not element.rotation and axis == 0 and layout.ANCHORS[element.align] == at
    return not element.rotation and scene.is_on_page(depth)


def _shift(scene: Scene, depth: Depth, axis: int, by: float) -> Patch:
    return moved(scene, depth, 0, by) if axis else moved(scene, depth, by, 0)


def _displaced(scene: Scene, depth: Depth, axis: int, least: float, chance: Chance) -> Patch | None:
    for factor in chance.shuffled((-2, -1.4, -1, 1, 1.4, 2)):
        if (by := round_length(factor * least)) and fits(scene, patch := _shift(scene, depth, axis, by)):
            return patch
    return None


def align(scene: Scene, chance: Chance) -> Iterator[Change]:
    for depth in free_things(scene, chance):
        for axis, at, edge in chance.shuffled(_EDGES):
            if not _has_edge(scene, depth, axis, at):
                continue
            anchors: list[Depth | None] = [None] if (axis, at) == (0, 0.5) else []
            anchors += [
                one
                for one in chance.shuffled(scene.visible)[:40]
                if one not in scene.members(depth)
                and one not in scene.labels.values()
                and _has_edge(scene, one, axis, at)
            ]
            for anchor in anchors:
                marks = [scene.page] if anchor is None else _readings(scene, anchor)
                shifts = [0, *(_edge(a, axis, at) - _edge(b, axis, at) for a in marks for b in _readings(scene, depth))]
                if max(map(abs, shifts)) > 0.008 * scene.side or not (anchor is None or names(scene, anchor)):
                    continue
                if spoilt := _displaced(scene, depth, axis, 0.04 * scene.side, chance):
                    yield Change(
                        _CENTRE if anchor is None else _ALIGN,
                        (depth,) if anchor is None else (depth, anchor),
                        {"edge": edge, "way": _WAYS[axis]},
                        start=spoilt,
                        note=label_note(scene, depth),
                        leeway=may_shift(scene, scene.members(depth), along(axis, min(shifts), max(shifts))),
                    )
                break


def distribute(scene: Scene, chance: Chance) -> Iterator[Change]:
    yield from _rows(scene, chance)
    for depth in free_things(scene, chance):
        for axis in chance.shuffled((0, 1)):
            if change := _between(scene, depth, axis, chance):
                yield change


def _rows(scene: Scene, chance: Chance) -> Iterator[Change]:
    """Things of one size that are evenly spaced already."""
    rows: dict[tuple[int, ...], list[Depth]] = {}
    for depth in (*scene.shapes, *scene.pictures):
        bounds = scene.bounds(depth)
        for axis in (0, 1):
            key = axis, depth in scene.shapes, round(bounds.low[1 - axis]), *map(round, bounds.extent)
            rows.setdefault(key, []).append(depth)
    for key, row in chance.shuffled(rows.items()):
        axis = key[0]
        row.sort(key=lambda depth: scene.bounds(depth).low[axis])
        gaps = _gaps([scene.bounds(depth) for depth in row], axis)
        if not group_names(scene, row) or max(gaps) - min(gaps) > 1 or not all(map(scene.stands_alone, row)):
            continue
        inner = chance.shuffled(row[1:-1])[:2]
        spoilt: dict[Depth, Element | None] = {}
        for depth in inner:
            least = min(0.3 * gaps[0], 0.04 * scene.side)
            if least > 0.012 * scene.side:
                spoilt |= _displaced(scene.patched(spoilt), depth, axis, least, chance) or {}
        if spoilt:
            yield Change(_ROW, (tuple(row),), {"way": _WAYS[axis]}, start=spoilt, note=label_note(scene, *row))


def _gaps(row: Sequence[Rect], axis: int) -> list[float]:
    return [b.low[axis] - a.high[axis] for a, b in pairwise(row)]


def _between(scene: Scene, depth: Depth, axis: int, chance: Chance) -> Change | None:
    """For what is about midway between its two nearest neighbours already."""
    own = scene.bounds(depth)
    in_line = [
        one
        for one in scene.visible
        if one not in scene.labels.values() and own.cut(scene.bounds(one)).extent[1 - axis] > 0
    ]
    before = [one for one in in_line if scene.bounds(one).high[axis] < own.low[axis]]
    after = [one for one in in_line if scene.bounds(one).low[axis] > own.high[axis]]
    if not (before and after):
        return None
    trio = (
        max(before, key=lambda one: scene.bounds(one).high[axis]),
        depth,
        min(after, key=lambda one: scene.bounds(one).low[axis]),
    )
    if any(scene.elements[one].rotation or (axis == 0 and one in scene.texts) for one in trio):
        return None
    grounds = {tuple(at for at in scene.overlapping(one) if at < one) for one in trio}
    if len(grounds) > 1 or not all(names(scene, one) for one in trio):
        return None
    evening = []  # the shift that evens the gaps, by ink and by boxes
    for reading in (0, -1):
        first, second = _gaps([_readings(scene, one)[reading] for one in trio], axis)
        evening.append((second - first) / 2)
    by = round(evening[0], 1)
    if abs(by) > 0.012 * scene.side or not fits(scene, goal := _shift(scene, depth, axis, by)):
        return None
    even, least = scene.patched(goal), 0.015 * scene.side + 2 * abs(evening[1] - by)
    start = _displaced(even, depth, axis, least, chance)
    if start is None:
        return None
    spread = along(axis, min(0, evening[1] - by), max(0, evening[1] - by))
    return Change(
        _BETWEEN,
        (depth, trio[0], trio[2]),
        {"way": _WAYS[axis]},
        goal,
        start,
        note=label_note(scene, depth),
        leeway=may_shift(even, scene.members(depth), spread),
    )
