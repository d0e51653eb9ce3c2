"""A user's own design files. Each page, slide or board makes a task, and each pair of files an edit."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from bridge.conversion import run_blocking
from bridge.conversion.formats import READERS, extension_of, reader_for
from bridge.conversion.headless import read_with_apps
from bridge.design import Design, Image, Raster, assets
from bridge.errors import InvalidInput
from bridge.formats.context import ReadContext
from bridge.formats.penpot.file import from_archive, well_formed
from bridge.sandboxes import make_provider
from bridge.settings import Settings
from bridge.tasks.importing.captions import Captions
from bridge.tasks.importing.fonts import FONT_SUFFIXES, Typefaces
from bridge.tasks.importing.pairs import Pair, pairs_among, read_instruction, without_extension
from bridge.tasks.importing.picture_names import readable_names
from bridge.tasks.importing.source import Item, Part, Skip, files_below, split_of, stamps, unused_below
from bridge.tasks.kinds.edit.pairs import as_edit
from bridge.tasks.pictures import pictures_of, with_names
from bridge.tasks.task import Task

_ACCEPTED = re.compile(rb'"status":\s*"accepted"')
_Pages = dict[str, Design | Skip]  # by what is added to the file's name for each


@dataclass(frozen=True)
class _CountingContext(ReadContext):
    """Learns from the reader how many pages its file has."""

    page_counts: list[int] = field(default_factory=list)

    def page_index(self, count: int) -> int:
        self.page_counts.append(count)
        return super().page_index(count)


def _without_drafts(files: list[Path], top: Path) -> list[Path]:
    """Of a crew's folder, only a design that was accepted is a task."""
    runs = {file.parent: _ACCEPTED.search(file.read_bytes()) for file in files if _is_crews_summary(file)}
    if top in runs and not runs[top]:
        raise InvalidInput(f"the crew did not accept the design in {top}; to import it all the same, name its file")
    accepted = {folder / "design.penpot" for folder, is_accepted in runs.items() if is_accepted}
    return [file for file in files if file in accepted or not runs.keys() & set(file.parents)]


def _is_crews_summary(file: Path) -> bool:
    return file.name == "crew.json" and file.with_name("round-01").is_dir()


class Folder:
    def __init__(self, path: Path, settings: Settings) -> None:
        self._settings = settings
        self._folder = path if path.is_dir() else path.parent
        self._files = _without_drafts(files_below(path), path) if path.is_dir() else [path]
        self._pairs = pairs_among(self._files) if path.is_dir() else []
        self.name, self.origin, self.label = without_extension(path).name, str(path), path.name
        used = [file for file in self._files if extension_of(file) in (*READERS, *FONT_SUFFIXES)]
        used += (file for pair in self._pairs for file in pair.instructions)
        self.passed_over = unused_below(path, used) if path.is_dir() else []
        self.fingerprint: object = stamps(self._files)

    def add_fonts(self, typefaces: Typefaces) -> None:
        for file in self._files:
            if file.suffix.lower() in FONT_SUFFIXES:
                typefaces.add_file(file)

    def parts(self, typefaces: Typefaces) -> list[Part]:
        paired = {file for pair in self._pairs for file in pair.files}
        reads = {
            file: partial(self._rebuilds, file, typefaces)
            for file in self._files
            if extension_of(file) in READERS and file not in paired
        } | {pair.files[0]: partial(self._edits, pair, typefaces) for pair in self._pairs}
        if not reads:
            raise InvalidInput(f"{self.origin} holds no design file ({', '.join(READERS)}) and no Parquet file")
        names = {file: file.relative_to(self._folder) for file in sorted(reads)}
        return [Part(ascii(str(name)), split_of(name), 1, reads[file]) for file, name in names.items()]

    def _rebuilds(self, file: Path, typefaces: Typefaces) -> Iterator[Item]:
        name, captions = without_extension(file).relative_to(self._folder), Captions(file)
        for page, design in self._pages(file, typefaces, {}):
            if isinstance(design, Skip):
                yield f"{name}{page}", design
            else:
                yield f"{name}{page}", with_names(Task("", design), readable_names(design.assets, captions.of(design)))

    def _edits(self, pair: Pair, typefaces: Typefaces) -> Iterator[Item]:
        """The pages of the two files go together in their order."""
        name = str(pair.name.relative_to(self._folder))
        if pair.problem:
            yield name, Skip("not a pair", pair.problem)
            return
        try:
            instruction = "".join(map(read_instruction, pair.instructions))
        except InvalidInput as error:
            yield name, Skip("unreadable file", self._relative(str(error)))
            return
        files = pair.starts[0], pair.goals[0]
        (starts, goals), captions = self._both(files, typefaces), tuple(map(Captions, files))
        if len(starts) != len(goals):
            unread = (page for page in (*starts.values(), *goals.values()) if isinstance(page, Skip))
            counts = f"{files[0].name} has {len(starts)} pages, and {files[1].name} has {len(goals)}"
            yield name, next(unread, Skip("not a pair", counts))
            return
        for (page, start), goal in zip(starts.items(), goals.values(), strict=True):
            if isinstance(start, Skip) or isinstance(goal, Skip):
                yield f"{name}{page}", next(side for side in (start, goal) if isinstance(side, Skip))
            else:
                yield f"{name}{page}", _edit((start, goal), captions, instruction)

    def _both(self, files: tuple[Path, Path], typefaces: Typefaces) -> tuple[_Pages, _Pages]:
        """GIMP's file has a picture only as it is shown, so its reader is given those of a file of another format."""
        flat = [extension_of(file).startswith(".xcf") for file in files]
        pages, known = dict[Path, _Pages](), dict[str, str]()
        for file in reversed(files) if flat[0] else files:
            read = dict(self._pages(file, typefaces, known))
            pages[file] = {
                page: Skip(design.reason, f"{file.name}: {design.detail}") if isinstance(design, Skip) else design
                for page, design in read.items()
            }
            if flat[0] != flat[1]:
                designs = (design for design in read.values() if isinstance(design, Design))
                known = {
                    one.asset: design.assets[one.asset]
                    for design in designs
                    for one in design.elements
                    if isinstance(one, Image)
                }
        return pages[files[0]], pages[files[1]]

    def _pages(self, file: Path, typefaces: Typefaces, known: Mapping[str, str]) -> Iterator[tuple[str, Design | Skip]]:
        page, pages = 0, 1
        while (page := page + 1) <= pages:
            for board in _boards(file, page):
                context = _CountingContext(typefaces.fonts, known, folder=file.parent, page=page, board=board)
                try:
                    design = run_blocking(self._read(file, context))
                    result: Design | Skip = design.but(warnings=tuple(map(self._relative, design.warnings)))
                except InvalidInput as error:
                    result = Skip("unreadable file", self._relative(str(error)))
                pages = max([pages, *context.page_counts])
                yield f"{f'-p{page}' if pages > 1 else ''}{f'-b{board}' if board else ''}", result

    def _relative(self, message: str) -> str:
        return message.replace(f"{self._folder}/", "")

    async def _read(self, file: Path, context: ReadContext) -> Design:
        provider = make_provider(self._settings)
        try:
            return await read_with_apps(partial(reader_for(file), assets.read_file(file)), context, provider)
        finally:
            await provider.close()


def _edit(sides: tuple[Design, Design], captions: tuple[Captions, ...], instruction: str) -> Task | Skip:
    try:
        task = as_edit(Task("", sides[1]), sides[0], instruction)
    except InvalidInput as error:
        return Skip("not a pair", str(error))
    assert task.edit
    said = {asset: list[str]() for asset in pictures_of(task)}
    for before, after, of_file in zip(sides, (task.edit.start, task.design), captions, strict=True):
        found = of_file.of(before)
        for old, new in zip(before.elements, after.elements, strict=True):  # `as_edit` changes the pictures' ids
            if isinstance(old, Image | Raster) and isinstance(new, Image | Raster):
                said[new.asset] += found.get(old.asset, ())
    return with_names(task, readable_names(pictures_of(task), said, instruction))


def _boards(file: Path, page: int) -> list[str | None]:
    """The numbers of a Penpot page's visible boards, where it has several."""
    if file.suffix.lower() != ".penpot":
        return [None]
    try:
        with well_formed("the file"):
            boards = from_archive(assets.read_file(file)).pages[page - 1].boards
    except InvalidInput:  # the reader will name the cause
        return [None]
    visible: list[str | None] = [str(number) for number, board in enumerate(boards, 1) if not board.get("hidden")]
    return visible if len(boards) > 1 and visible else [None]
