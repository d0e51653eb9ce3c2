"""Whether a change leaves a sensible design, and whether it can be seen."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np

from bridge.design import Text
from bridge.scoring.audit import audit
from bridge.tasks.edits.footprints import Cells, Rect, share
from bridge.tasks.edits.scene import INSIDE, Depth, Patch, Scene

_LEAST_LEVELS = 40
_MARGIN = 0.025  # of the page's shorter side


def fits(scene: Scene, patch: Patch, *, on_page: bool = True) -> bool:
    """Whether the patched elements stay on what they lay on, and come no closer to anything else than is decent."""
    changed = {depth: element for depth, element in patch.items() if element is not None}
    for depth, element in changed.items():
        old, new = scene.prints[depth], scene.grid.footprint(element)
        if on_page and not keeps_margin(scene, new.bounds, old.bounds):
            return False
        for at, other in scene.prints.items():
            if at == depth or not (old.near | new.near) & other.room:
                continue
            then = scene.grid.footprint(changed[at]) if at in changed else other
            if at < depth and share(old.room, other.room) > INSIDE:
                if share(new.near, then.room) < share(old.near, other.room) - 0.005 and on_page:
                    return False
            elif at > depth and share(other.room, old.room) > INSIDE:
                if share(then.near, new.room) < share(other.near, old.room) - 0.005:
                    return False
            elif (new.room & then.room).bit_count() > 1.1 * (old.room & other.room).bit_count() or (
                new.near & then.room and not old.near & other.room
            ):
                return False
    return True


def keeps_margin(scene: Scene, new: Rect, old: Rect | None = None) -> bool:
    """It is clear of each edge of the page, or no nearer to it than before."""

    def gaps(bounds: Rect) -> tuple[float, ...]:
        return bounds.left, bounds.top, scene.page.right - bounds.right, scene.page.bottom - bounds.bottom

    margin = _MARGIN * min(scene.extent)
    before = gaps(old) if old else (margin,) * 4
    return all(gap >= min(margin, was - 0.5) for gap, was in zip(gaps(new), before, strict=True))


def is_free(scene: Scene, near: Cells, but: Collection[Depth] = ()) -> bool:
    """Whether these cells lie wholly on one calm ground: the page, a large shape or an even part of a picture."""
    for depth, other in scene.prints.items():
        if depth not in but and near & other.room:
            is_ground = depth not in scene.texts and scene.coverage(depth) > 0.2
            if not is_ground or share(near, other.room) < 0.999:
                return False
    own = 0
    for depth in but:
        own |= scene.prints[depth].near
    behind = scene.pixels[scene.grid.flags(near & ~own)]
    return not behind.size or bool(np.ptp(behind, axis=0).max() < 48)


def changed_cells(start: Scene, goal: Scene) -> int:
    """Those whose colour is plainly another."""
    return int((np.abs(start.pixels - goal.pixels).max(axis=2) > _LEAST_LEVELS).sum())


def blockers(scene: Scene, texts: Collection[Depth]) -> set[tuple[Depth, str]]:
    """The kinds of fault that the audit finds in these texts."""
    return {(depth, kind) for depth, kind, _ in _findings(scene, texts)}


def _findings(scene: Scene, texts: Collection[Depth]) -> set[tuple[Depth, str, str]]:
    """Texts that do not touch these are left out, to save the audit's time."""
    if not texts:
        return set()
    kept = {*texts, *(one for depth in texts for one in scene.overlapping(depth))}
    depths = [depth for depth, one in scene.elements.items() if depth in kept or not isinstance(one, Text)]
    found = audit(scene.design(depths), scene.fonts).blockers
    return {(depths[one.element], one.kind, one.text) for one in found if depths[one.element] in texts}


def stays_readable(source: Scene, goal: Scene, area: Cells) -> bool:
    """Whether the audit finds nothing new in the texts that lie in the area."""
    texts = [at for at, one in goal.elements.items() if isinstance(one, Text) and goal.prints[at].room & area]
    found = _findings(goal, texts)
    if any(goal.elements[depth] != source.elements.get(depth) for depth, _, _ in found):
        return False
    return found <= _findings(source, {depth for depth, _, _ in found})
