"""Moves that repair what the audit finds. Each says where to go, so that no blind rule solves it."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from bridge.design import Element
from bridge.tasks.edits.change import Change, along, label_note, may_shift, moved, round_length
from bridge.tasks.edits.checks import blockers, keeps_margin
from bridge.tasks.edits.footprints import Rect, share
from bridge.tasks.edits.kinds.placing import free_things, shift_in_words
from bridge.tasks.edits.kinds.stacking import raise_text
from bridge.tasks.edits.scene import Depth, Scene
from bridge.tasks.generated.chance import Chance

_BACK = (
    "{0} runs off the page. Move it straight {way} until it is at least {margin} px inside that edge, but not off the"
    " other edge or onto anything else.",
    "{0} is cut off. Slide it straight {way}, so that {margin} px or more are free between it and the page's {edge}"
    " edge. It must show in full, clear of other things.",
)
_BACK_BY = ("{0} runs off the page. Move it {by}.", "Bring {0} back onto the page by moving it {by}.")
_ASIDE = ("{0} covers some text. Move it {by}.", "Uncover the words under {0} by moving it {by}.")


def bring_back(scene: Scene, chance: Chance) -> Iterator[Change]:
    for depth in free_things(scene, chance):
        bounds = scene.bounds(depth)
        if depth not in scene.texts or not keeps_margin(scene, bounds):
            continue
        lane = _lane(scene, depth)
        edges = [(bounds.left, "left", "right")] if lane.left == 0 else []
        edges += [(scene.page.right - bounds.right, "right", "left")] if lane.right == scene.page.right else []
        if not edges or (farthest := max(edges))[0] < 0.1 * scene.side:
            continue
        gap, edge, way = farthest
        by = round_length(gap + bounds.extent[0] * chance.between(0.12, 0.2)) * (-1 if edge == "left" else 1)
        spoilt = moved(scene, depth, by, 0)
        if (depth, "off_canvas") not in blockers(scene.patched(spoilt), [depth]):
            continue
        if chance.odds(0.5):
            yield Change(_BACK_BY, (depth,), {"by": shift_in_words(-by, 0)}, start=spoilt)
            continue
        margin = round_length(0.75 * gap)
        free = lane.cut(Rect(margin * (edge == "left"), 0, scene.page.right - margin * (edge == "right"), lane.bottom))
        yield Change(
            _BACK,
            (depth,),
            {"way": way, "edge": edge, "margin": margin},
            start=spoilt,
            leeway=may_shift(scene, [depth], along(0, free.left - bounds.left, free.right - bounds.right)),
            reserves=scene.grid.block(lane),
        )


def _lane(scene: Scene, depth: Depth) -> Rect:
    """How far it can slide to each side before it meets something, or leaves what it lies on."""
    own, touching = scene.bounds(depth), scene.overlapping(depth)
    lane = Rect(0, own.top, scene.page.right, own.bottom)
    for one in scene.visible:
        other = scene.bounds(one)
        if one == depth or other.cut(own).extent[1] <= 0:
            continue
        if one in touching:
            lane = lane._replace(left=max(lane.left, other.left), right=min(lane.right, other.right))
        elif other.middle[0] < own.middle[0]:
            lane = lane._replace(left=max(lane.left, other.right))
        else:
            lane = lane._replace(right=min(lane.right, other.left))
    return lane._replace(left=min(lane.left, own.left), right=max(lane.right, own.right))


def uncover(scene: Scene, chance: Chance) -> Iterator[Change]:
    ways = [_move_the_cover, raise_text]
    for way in ways if chance.odds(0.85) else reversed(ways):
        yield from islice(way(scene, chance), 5)


def _move_the_cover(scene: Scene, chance: Chance) -> Iterator[Change]:
    for depth in free_things(scene, chance):
        members = scene.members(depth)
        if depth in scene.texts or any(one > depth and one not in members for one in scene.overlapping(depth)):
            continue
        own = scene.bounds(depth)
        # On top it looks the same where it belongs, and hides any text that it is put on.
        raised: dict[Depth, Element | None]
        raised = {len(scene.elements) + 1 + number: scene.elements[one] for number, one in enumerate(members)}
        goal = {**dict.fromkeys(members), **raised}
        for text in chance.shuffled(one for one in scene.texts if one not in members)[:4]:
            dx, dy = (round_length(step) for step in _way_onto(own, scene.bounds(text)))
            start = {**goal, **dict(zip(raised, moved(scene, depth, dx, dy).values(), strict=True))}
            spoilt, cover = scene.patched(start), min(raised)
            if spoilt.is_on_page(cover) and share(scene.prints[text].ink, spoilt.prints[cover].solid) > 0.2:
                values = {"by": shift_in_words(-dx, -dy)}
                yield Change(_ASIDE, (cover,), values, goal, start, label_note(scene, depth))
                break


def _way_onto(own: Rect, words: Rect) -> tuple[float, float]:
    """The shortest move after which one of the two spans the other, on each axis."""
    dx, dy = (sorted((0, words.low[axis] - own.low[axis], words.high[axis] - own.high[axis]))[1] for axis in (0, 1))
    return dx, dy
