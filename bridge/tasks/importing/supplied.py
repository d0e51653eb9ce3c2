"""Designs that are generated from a user's own pictures, fonts and copy, as a source for a pack."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from bridge.errors import InvalidInput
from bridge.tasks import generated
from bridge.tasks.generated.supplies import design_from, read_supplies
from bridge.tasks.importing.fonts import Typefaces
from bridge.tasks.importing.source import SPLITS, Item, Part, Skip, files_below, stamps
from bridge.tasks.task import Task


class SuppliedDesigns:
    def __init__(
        self, home: Path, pictures: Sequence[Path], fonts: Sequence[Path], copy: Sequence[Path], count: int, seed: int
    ) -> None:
        self._supplies, self._count, self._seed = read_supplies(home, pictures, fonts, copy), count, seed
        self.notes = self._supplies.notes
        self.name, self.origin, self.label = "own", "the pictures, fonts and copy", f"generated@{generated.VERSION}"
        self.passed_over: list[str] = []
        given = [[path.resolve() for path in paths] for paths in (pictures, fonts, copy)]
        files = [stamps(files_below(path) if path.is_dir() else [path]) for paths in given for path in paths]
        self.fingerprint: object = [self.label, count, seed, list(map(len, given)), files]

    def add_fonts(self, typefaces: Typefaces) -> None:
        for file in self._supplies.typefaces.files:
            typefaces.add_file(file)

    def parts(self, typefaces: Typefaces) -> list[Part]:
        return [Part(str(index), SPLITS[0], 1, partial(self._design, index)) for index in range(self._count)]

    def _design(self, index: int) -> Iterator[Item]:
        try:
            design, tags = design_from(self._supplies, index, self._seed)
        except InvalidInput as error:
            yield f"design-{index}", Skip("fits no layout", str(error))
        else:
            yield f"design-{index}", Task("", design, tags=tags)
