"""Decides whether a task may enter a pack, and notes its fonts and warnings there."""

from __future__ import annotations

import re
from dataclasses import replace

from bridge.design import Design, Text
from bridge.design.fonts import FontSet
from bridge.errors import InvalidInput
from bridge.scoring import DEFAULT_VERSION
from bridge.tasks.importing.source import Skip, slug
from bridge.tasks.importing.writer import PackWriter
from bridge.tasks.kinds import KINDS
from bridge.tasks.task import Task

_DEALT_WITH = re.compile(r"the font .* is not available|only (page|slide|board) \d+ of")  # readers' warnings


def admit(writer: PackWriter, name: str, split: str, task: Task, fonts: FontSet) -> Skip | None:
    designs = [task.design, *([task.edit.start] if task.edit else [])]
    named = {run.font for design in designs for one in design.elements if isinstance(one, Text) for run in one.runs}
    offered = {family for leeway in (task.edit.leeway if task.edit else ()) for family in leeway.fonts}
    goal, *start = designs = [_settled(design, fonts) for design in designs]
    task = replace(task, design=goal, fonts=fonts, edit=task.edit and task.edit.but(start=start[0]))
    try:
        if (reward := KINDS[task.kind].grader(task, "reference", DEFAULT_VERSION).grade(goal).reward) != 1:
            return Skip("not scored 1 against itself", f"it got {reward}")
    except InvalidInput as error:
        return Skip("cannot be scored", str(error))
    writer.add(slug(name), split, task)
    writer.note("font", (fonts.face(family).family for family in named | offered), name)
    writer.note("missing font", (family for family in named if not fonts.has(family)), name)
    writer.note("warning", (text.partition(" (")[0] for design in designs for text in design.warnings), name)
    return None


def _settled(design: Design, fonts: FontSet) -> Design:
    """A task must not ask for a font that the agent cannot choose."""

    def with_fonts_at_hand(text: Text) -> Text:
        runs = (run if fonts.has(run.font) else run.but(font=fonts.face(run.font).family) for run in text.runs)
        return text.but(runs=tuple(runs))

    return design.but(
        elements=tuple(with_fonts_at_hand(one) if isinstance(one, Text) else one for one in design.elements),
        warnings=tuple(text for text in design.warnings if not _DEALT_WITH.match(text)),
    )
