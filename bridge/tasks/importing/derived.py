"""Edits of another pack's designs, as a source for a pack."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from bridge.design.fonts import default_fonts
from bridge.errors import InvalidInput, NotFound
from bridge.tasks import edits
from bridge.tasks.catalog import Catalog
from bridge.tasks.importing.fonts import Typefaces
from bridge.tasks.importing.source import Item, Part, Skip
from bridge.tasks.task import Task


class DerivedEdits:
    """`pack` is a pack's name, or one of its splits. Each edit goes to the split of the task that it is made from."""

    def __init__(
        self, catalog: Catalog, pack: str, *, seed: int, kinds: Sequence[str], per_task: int, most: int | None
    ) -> None:
        if unknown := [kind for kind in kinds if kind not in edits.KINDS]:
            raise InvalidInput(f"there is no kind of edit {unknown[0]!r:.40}; choose from {', '.join(edits.KINDS)}")
        known = catalog.splits()
        if not (splits := [split for split in known if pack in (split, split.rpartition(":")[0] or split)]):
            names = dict.fromkeys(split.rpartition(":")[0] or split for split in known)
            raise NotFound(f"there is no pack {pack!r:.60}; choose from {', '.join(names)}")
        if most is None and catalog.is_made(splits[0]):
            raise InvalidInput(f"{pack} has thousands of tasks; give --count")
        self._catalog, self._seed, self._kinds, self._per_task = catalog, seed, tuple(kinds), per_task
        self._ids = {split: catalog.ids(split, 0, most if catalog.is_made(split) else None) for split in splits}
        self._first = catalog.at(splits[0], 0)
        self.name, self.origin, self.label = f"{pack.partition(':')[0]}-edits", pack, f"edits of {self._first.pack}"
        self.passed_over: list[str] = []
        self.fingerprint: object = [self._first.pack, edits.VERSION, seed, sorted(kinds), per_task]

    def add_fonts(self, typefaces: Typefaces) -> None:
        for file in self._first.fonts.files:
            if file not in default_fonts().files:
                typefaces.add_file(file)

    def parts(self, typefaces: Typefaces) -> list[Part]:
        return [
            Part(task_id, split.rpartition(":")[2], self._per_task, partial(self._edits, task_id))
            for split, ids in self._ids.items()
            for task_id in ids
        ]

    def _edits(self, task_id: str) -> Iterator[Item]:
        source, made = self._catalog.get(task_id), list[Task]()
        for number in range(self._per_task):
            name = f"{task_id.rpartition(':')[2]}-edit-{number + 1}"
            try:
                task = edits.derive(source, self._seed * self._per_task + number, self._kinds)
            except InvalidInput as error:
                yield name, Skip("allows no edit", str(error))
                return
            if any(_is_same(task, earlier) for earlier in made):
                yield name, Skip("repeats an edit", f"{task_id} allows few edits")
            else:
                made.append(task)
                yield name, task


def _is_same(one: Task, other: Task) -> bool:
    return one.design == other.design and (one.edit and one.edit.start) == (other.edit and other.edit.start)
