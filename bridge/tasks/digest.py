"""Names a task by its content: all that an agent is given or is judged by, and nothing of where it is kept."""

from __future__ import annotations

import hashlib
import json
from pathlib import Path

from bridge.design import Design, Text
from bridge.design.fonts import default_fonts
from bridge.tasks.task import Task


def digest_of(task: Task) -> str:
    """Defaults are left out, so that a new field of a design changes no digest."""
    designs = _designs(task)
    models = [task.design, *([task.edit.but(kinds=())] if task.edit else [])]
    content = [
        task.kind,
        [json.loads(model.model_dump_json(exclude_defaults=True), parse_int=float) for model in models],
        [[element.type for element in design.elements] for design in designs],
        sorted(file.name for file in _own_fonts_in_use(task)),  # a pack's font files are named by their content
    ]
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:32]


def _designs(task: Task) -> list[Design]:
    return [task.design, *([task.edit.start] if task.edit else [])]


def _own_fonts_in_use(task: Task) -> set[Path]:
    if task.fonts is default_fonts():
        return set()
    texts = [element for design in _designs(task) for element in design.elements if isinstance(element, Text)]
    used = {task.fonts.face(run.font, run.weight, run.italic).path for text in texts for run in text.runs}
    return used - set(default_fonts().files)
