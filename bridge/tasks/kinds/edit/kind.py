"""The kind `edit`."""

from __future__ import annotations

from dataclasses import replace

from bridge.design import Design, fidelity, render
from bridge.errors import InvalidInput
from bridge.protocol.options import Mode
from bridge.scoring.scorer import check_version
from bridge.tasks.edit import Edit
from bridge.tasks.kinds.contract import Brief, BriefContext, Grader, TaskKind
from bridge.tasks.kinds.edit.grader import EditGrader
from bridge.tasks.task import Task

_FIRST_VERSION = 4


def _edit_of(task: Task) -> Edit:
    if not task.edit:
        raise InvalidInput(f"{task.id} has no start document and no instruction, so it cannot be played as an edit")
    return task.edit


def _brief(task: Task, context: BriefContext) -> Brief:
    edit, design, place = _edit_of(task), task.design, context.workplace
    listed = ", ".join(f"{name} ({width} x {height})" for name, (width, height) in context.sizes.items())
    lines = [
        f"Edit the {design.width:g} x {design.height:g} px design that is open {place.where}.",
        "",
        edit.instruction,
        "",
        "Leave all else as it is. The result is scored on how it looks.",
        f"Words must stay live text, and pictures the task's own. {place.advice}".strip(),
        *([f"Its pictures are {place.pictures}: {listed}. {place.hint}".strip()] if listed else []),
        f"Fonts: {', '.join(task.fonts.families)}.",
    ]
    goal = render.render_png(design, fidelity.export_size(design), task.fonts) if edit.shows_goal else None
    return Brief("\n".join(lines), goal)


def _grader(task: Task, mode: Mode, version: int) -> Grader:
    if version < _FIRST_VERSION:
        raise InvalidInput(f"an edit needs reward version {_FIRST_VERSION}, not {version}")
    check_version(version)
    return EditGrader(_edit_of(task), task.design, task.fonts)


def _with_held_start(task: Task, held: Design) -> Task:
    return replace(task, edit=_edit_of(task).but(held=held.but(warnings=())))


KIND = TaskKind("edit", lambda task: _edit_of(task).start, _brief, _grader, _with_held_start)
