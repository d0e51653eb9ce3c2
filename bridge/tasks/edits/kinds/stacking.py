"""Repairs the stacking order.

The start has the thing just below its cover, and nothing else over it. So raising it by one step or to the top, and
lowering the cover by one step, all give the goal.
"""

from __future__ import annotations

from collections.abc import Iterator

from bridge.tasks.edits.change import Change, label_note
from bridge.tasks.edits.footprints import share
from bridge.tasks.edits.naming import description
from bridge.tasks.edits.scene import Depth, Patch, Scene
from bridge.tasks.generated.chance import Chance

_FORWARD = (
    "Bring {0} in front of {1}.",
    "{0} has slipped behind {1}. Put it on top again, without moving it.",
    "Change the stacking order so that {0} lies over {1}.",
)
_HIDDEN = (
    "{hidden} is hidden behind {0}. Bring it to the front.",
    "{0} covers {hidden}. Change the stacking order so that it shows, and move nothing.",
    "You cannot see {hidden}, because it lies under {0}. Restack it so that it is on top.",
)


def _sunk(scene: Scene, depth: Depth, members: list[Depth]) -> tuple[Depth, Patch] | None:
    """The cover, and the patch that puts the members just below it."""
    touching = [one for member in members for one in scene.overlapping(member) if one not in members]
    if not touching or (cover := max(touching)) > depth or cover in scene.texts:
        return None
    lowered = {cover - 0.5 + 0.1 * number: scene.elements[one] for number, one in enumerate(members)}
    return cover, {**dict.fromkeys(members), **lowered}


def _restack(scene: Scene, depth: Depth) -> Iterator[Change]:
    if not (sunk := _sunk(scene, depth, scene.members(depth))) or not scene.is_plain_to_see(depth):
        return
    cover, spoilt = sunk
    hidden, note = share(scene.prints[depth].ink, scene.prints[cover].solid), label_note(scene, depth)
    if hidden > 0.97 and (thing := description(scene, depth)):
        yield Change(_HIDDEN, (cover,), {"hidden": thing}, start=spoilt, note=note, needs_words=True)
    elif hidden > 0.1:
        yield Change(_FORWARD, (cover - 0.5, cover), start=spoilt, note=note)


def reorder(scene: Scene, chance: Chance) -> Iterator[Change]:
    things = chance.shuffled([*scene.shapes, *scene.pictures])[:40]
    proposed = [change for depth in things if not scene.has_double(depth) for change in _restack(scene, depth)]
    yield from sorted(proposed, key=lambda change: change.wordings is _HIDDEN)


def raise_text(scene: Scene, chance: Chance) -> Iterator[Change]:
    for depth in chance.shuffled(scene.texts):
        yield from _restack(scene, depth)
