"""Finds the files of a folder that make edits: `NAME.start.svg`, `NAME.goal.svg` and perhaps `NAME.txt`."""

from __future__ import annotations

import codecs
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from bridge.conversion.formats import READERS, extension_of
from bridge.design import assets
from bridge.errors import InvalidInput


@dataclass
class Pair:
    """It may lack a side, or have one twice."""

    name: Path
    starts: list[Path] = field(default_factory=list)
    goals: list[Path] = field(default_factory=list)
    instructions: list[Path] = field(default_factory=list)

    @property
    def files(self) -> list[Path]:
        return [*self.starts, *self.goals, *self.instructions]

    @property
    def problem(self) -> str | None:
        for side, files in (("start", self.starts), ("goal", self.goals), ("instruction", self.instructions)):
            if len(files) > 1:
                return f"{' and '.join(file.name for file in files)} are each its {side}; keep one"
            if not files and side != "instruction":
                return f"{self.files[0].name} has no {self.name.name}.{side} file, in a readable format, beside it"
        return None


def without_extension(path: Path) -> Path:
    return path.parent / path.name[: len(path.name) - len(extension_of(path))]


def pairs_among(files: Iterable[Path]) -> list[Pair]:
    """The case of a name's letters does not matter, as on Windows."""
    pairs, texts = dict[tuple[Path, str], Pair](), list[Path]()
    for file in files:
        name, _, side = without_extension(file).name.rpartition(".")
        if extension_of(file) in READERS and name and side.lower() in ("start", "goal"):
            pair = pairs.setdefault((file.parent, name.casefold()), Pair(file.parent / name))
            (pair.starts if side.lower() == "start" else pair.goals).append(file)
        elif extension_of(file) == ".txt":
            texts.append(file)
    for file in texts:
        name = file.stem.casefold().removesuffix(".txt")  # where Windows hides extensions, people save NAME.txt.txt
        if (file.parent, name) in pairs:
            pairs[file.parent, name].instructions.append(file)
    return list(pairs.values())


def read_instruction(file: Path) -> str:
    """In any encoding that Notepad offers: UTF-8, with or without a mark, UTF-16, or Western "ANSI"."""
    data = assets.read_file(file)
    marked = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    for encoding in ("utf-16",) if marked else ("utf-8-sig", "cp1252"):
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return "\n".join(text.splitlines())
    raise InvalidInput(f"{file} is not text in a known encoding; save it as UTF-8")
