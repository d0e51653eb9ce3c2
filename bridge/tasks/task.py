"""One task, and the sample tasks."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cache
from typing import Any

from bridge.design import Design
from bridge.design.fonts import FontSet, default_fonts
from bridge.errors import NotFound
from bridge.tasks import labels
from bridge.tasks.edit import Edit
from bridge.tasks.samples import SAMPLES

SAMPLES_SPLIT = "samples"
SAMPLES_PACK = "samples@1"  # raised whenever a sample changes

Summary = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Task:
    id: str
    design: Design
    pack: str = "inline"  # name@version
    fonts: FontSet = field(default_factory=default_fonts)  # equal sets are one object, since pools are keyed by it
    kind: str = "rebuild"
    split: str | None = None
    edit: Edit | None = None  # for the kind `edit`, whose goal is `design`
    tags: tuple[str, ...] = ()  # beyond those that are measured from the design


def sample_ids() -> list[str]:
    return list(SAMPLES)


@cache
def get_task(task_id: str) -> Task:
    """A sample. `Catalog.get` also finds imported tasks."""
    if task_id not in SAMPLES:
        raise NotFound(f"there is no task {task_id!r:.60}; `bridge tasks` lists them")
    return Task(task_id, SAMPLES[task_id](), SAMPLES_PACK, split=SAMPLES_SPLIT)


def summary(task: Task) -> Summary:
    """Without the answer. It is for an operator all the same, as an edit's tags say what is to be changed."""
    design, edit = task.design, task.edit
    tags, difficulty = labels.tags_of(design) | set(task.tags), labels.difficulty_of(design)
    if edit:
        tags |= labels.tags_of(edit.start) | set(edit.kinds)
        difficulty = labels.difficulty_of_edit(edit.start, design, len(edit.kinds))
    sizes = {"width": design.width, "height": design.height, "elements": len(design.elements)}
    return {
        "id": task.id,
        "pack": task.pack,
        **sizes,
        "kind": task.kind,
        "difficulty": difficulty,
        "tags": sorted(tags),
    }
