"""Copies of single tasks, found by their digests. An exported evaluation set carries them, and a home keeps them."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from bridge.design import Design, assets
from bridge.design.fonts import default_fonts
from bridge.errors import InvalidInput, SetupError, TaskChanged, describe_problems
from bridge.tasks.digest import digest_of
from bridge.tasks.edit import Edit
from bridge.tasks.packs import font_file_name, font_set
from bridge.tasks.task import Task


class _Copy(BaseModel):
    version: Literal[1] = 1
    id: str
    pack: str
    split: str | None = None
    kind: str
    tags: tuple[str, ...]
    fonts: tuple[str, ...]  # files in the folder `fonts`
    design: Design
    edit: Edit | None = None


class TaskCopies:
    """`folder` has `tasks/DIGEST.json` and `fonts/`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder.absolute()

    @classmethod
    def of_home(cls, home: Path) -> TaskCopies:
        return cls(home / "copies")

    def _file(self, digest: str) -> Path:
        return self._folder / "tasks" / f"{digest}.json"

    def has(self, digest: str) -> bool:
        return self._file(digest).is_file()

    def put(self, task: Task) -> None:
        own_fonts = sorted(set(task.fonts.files) - set(default_fonts().files))
        for font in own_fonts:
            if not (file := self._folder / "fonts" / font.name).exists():
                _write(file, font.read_bytes())
        copy = _Copy(
            id=task.id, pack=task.pack, split=task.split, kind=task.kind, tags=task.tags,
            fonts=tuple(font.name for font in own_fonts), design=task.design, edit=task.edit,
        )  # fmt: skip
        _write(self._file(digest_of(task)), copy.model_dump_json(exclude_none=True).encode())

    def get(self, digest: str, task_id: str) -> Task:
        file = self._file(digest)
        try:
            copy = _Copy.model_validate_json(assets.read_file(file))
        except ValidationError as error:
            raise InvalidInput(
                f"the copy of {task_id} in {file} is damaged: {describe_problems(error.errors())}"
            ) from None
        fonts = font_set(self._fonts(copy.fonts))
        task = Task(task_id, copy.design, copy.pack, fonts, copy.kind, copy.split, copy.edit, copy.tags)
        if digest_of(task) != digest:
            raise TaskChanged(f"the copy of {task_id} in {file} has been changed")
        return task

    def _fonts(self, names: Iterable[str]) -> list[Path]:
        files = [self._folder / "fonts" / Path(name).name for name in names]
        for file in files:
            if font_file_name(assets.read_file(file)) != file.name:
                raise TaskChanged(f"the font {file} has been changed")
        return files


def _write(file: Path, content: bytes) -> None:
    """Whole, or not at all."""
    partial = file.with_name(f".{os.getpid()}.partial")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(content)
        partial.replace(file)
    except OSError as error:
        raise SetupError(f"cannot write {file}: {error.strerror}") from None
