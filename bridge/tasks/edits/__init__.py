"""Derives edit tasks from any design. docs/edit-kinds.md lists the kinds."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from bridge.errors import InvalidInput
from bridge.tasks.edits.compose import Composer
from bridge.tasks.edits.kinds import MATCH, READ_FROM_A_PICTURE, WEIGHTS
from bridge.tasks.edits.scene import Scene
from bridge.tasks.generated import generated_task
from bridge.tasks.generated.chance import Chance
from bridge.tasks.task import Task

__all__ = ["KINDS", "VERSION", "derive", "edit_task"]

VERSION = 1  # raised whenever any task of the splits changes, so also with the generator's version
KINDS = tuple(WEIGHTS)
MOST_ELEMENTS = 2000

_COUNTS = (1, 1, 1, 1, 1, 1, 2, 2, 3, 4)


def derive(task: Task, seed: int, kinds: Sequence[str] = ()) -> Task:
    """An edit of the task's design, with one to four changes. They are chosen among `kinds`, if any are given."""
    if unknown := [kind for kind in kinds if kind not in KINDS]:
        raise InvalidInput(f"{unknown[0]!r:.40} is not a kind of edit; the kinds are {', '.join(KINDS)}")
    if (size := len(task.design.elements)) > MOST_ELEMENTS:
        raise InvalidInput(f"{task.id} has {size} elements; edits are derived from at most {MOST_ELEMENTS}")
    chance = Chance("edit", task.id, seed)
    source = Scene.of(task.design, task.fonts, "test" if task.split == "generated:test" else "train")
    composer = _compose(source, _by_weight(kinds or KINDS, chance), chance)
    if not composer.kinds:
        which = f" of the kind {' or '.join(kinds)}" if kinds else ""
        raise InvalidInput(
            f"{task.id} allows no edit{which}: it has nothing that can be both named and clearly changed"
        )
    goal, edit = composer.finish()
    own_tags = [tag for tag in task.tags if not (task.edit and tag in task.edit.kinds)]
    tags = tuple(dict.fromkeys((*own_tags, *edit.kinds)))
    name = "-".join((task.id, "edit", str(seed), *(kind for kind in KINDS if kind in kinds)))  # graders are kept by id
    return replace(task, id=name, design=goal, kind="edit", edit=edit, tags=tags)


def edit_task(split: str, index: int) -> Task:
    """`split` is train, validation or test."""
    task = derive(generated_task(split, index), 0)
    return replace(task, id=f"edits:{split}-{index}", pack=f"edits@{VERSION}", split=f"edits:{split}")


def _compose(source: Scene, order: Sequence[str], chance: Chance) -> Composer:
    """Matching a picture goes with no other kind, so it is used where no kind before it can be."""
    count, at = chance.pick(_COUNTS), order.index(MATCH) if MATCH in order else len(order)
    composer = Composer(source, chance)
    composer.gather(order[:at], count)
    if MATCH in order and not composer.kinds:
        matching = Composer(source, chance, by_picture=True)
        matching.gather(_by_weight(READ_FROM_A_PICTURE, chance), count)
        if matching.kinds:
            return matching
    composer.gather(order[at + 1 :], count)
    return composer


def _by_weight(kinds: Sequence[str], chance: Chance) -> list[str]:
    """A random order in which heavier kinds tend to come first."""
    left, order = [kind for kind in KINDS if kind in kinds], []
    while left:
        order.append(chance.pick([kind for kind in left for _ in range(WEIGHTS[kind])]))
        left.remove(order[-1])
    return order
