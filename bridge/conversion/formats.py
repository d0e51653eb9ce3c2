"""Which reader and writer go with which file extension."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from bridge.design import Design, files, render
from bridge.design.fonts import FontSet
from bridge.errors import InvalidInput
from bridge.formats.context import ReadContext
from bridge.formats.svg import read_svg, write_svg

T = TypeVar("T")


def _read_json(data: bytes, context: ReadContext) -> Design:
    context.page_index(1)
    return files.read_json(data, context.folder)


READERS: dict[str, Callable[[bytes, ReadContext], Design]] = {
    ".json": _read_json,
    ".svg": read_svg,
}
WRITERS: dict[str, Callable[[Design, FontSet], bytes]] = {
    ".json": lambda design, _: files.write_json(design),
    ".png": lambda design, fonts: render.render_png(design, fonts=fonts),
    ".svg": write_svg,
}


def by_extension(path: Path, table: dict[str, T], verb: str) -> T:
    if (extension := path.suffix.lower()) not in table:
        found = f"{extension} files" if extension else "a file without an extension"
        raise InvalidInput(f"{path}: cannot {verb} {found}; choose from {', '.join(table)}")
    return table[extension]
