"""Tasks: a target design, and the words that ask for it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from typing import Any

from bridge.design import Design
from bridge.errors import NotFound
from bridge.tasks.samples import SAMPLES


@dataclass(frozen=True, eq=False)
class Task:
    id: str
    design: Design


def sample_ids() -> list[str]:
    return list(SAMPLES)


@cache
def get_task(task_id: str) -> Task:
    if task_id not in SAMPLES:
        raise NotFound(f"there is no task {task_id!r:.60}; `bridge tasks` lists them")
    return Task(task_id, SAMPLES[task_id]())


def summary(task: Task) -> dict[str, Any]:
    """Without the answer."""
    design = task.design
    return {"id": task.id, "width": design.width, "height": design.height, "elements": len(design.elements)}
