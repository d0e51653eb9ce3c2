"""Changes the ids of a task's pictures."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from bridge.design import Design, Image, Raster
from bridge.tasks.task import Task


def renamed(design: Design, names: Mapping[str, str]) -> Design:
    """`names` has a new id for each asset. They come out in alphabetical order, which says nothing of the stack."""
    return design.but(
        assets=dict(sorted((names[asset], uri) for asset, uri in design.assets.items())),
        elements=tuple(
            one.but(asset=names[one.asset]) if isinstance(one, Image | Raster) else one for one in design.elements
        ),
    )


def pictures_of(task: Task) -> dict[str, str]:
    return (task.edit.start.assets if task.edit else {}) | task.design.assets


def with_names(task: Task, names: Mapping[str, str]) -> Task:
    edit = task.edit and task.edit.but(start=renamed(task.edit.start, names))
    return replace(task, design=renamed(task.design, names), edit=edit)
