"""Which reader and writer go with which file extension. Each is imported when it is first needed."""

from __future__ import annotations

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import cast

from bridge.design import Design, Run, Text, files, render
from bridge.design.fonts import FontSet
from bridge.errors import InvalidInput
from bridge.formats import archive
from bridge.formats.context import ReadContext

Reader = Callable[[bytes, ReadContext], Design]
Writer = Callable[[Design, FontSet], bytes]

READERS = {
    ".json": f"{__name__}:_read_json",
    ".svg": "bridge.formats.svg.browser:import_svg",
    ".svgz": "bridge.formats.svg.browser:import_svg",
    ".fodp": "bridge.formats.slides:read_odf",
    ".odp": "bridge.formats.slides:read_odf",
    ".otp": "bridge.formats.slides:read_odf",
    **dict.fromkeys((".pptx", ".potx", ".ppsx", ".ppt"), "bridge.formats.slides:read_pptx"),
    **dict.fromkeys((".xcf", ".xcf.gz", ".xcf.bz2", ".xcf.xz"), "bridge.formats.xcf:read_xcf"),
    ".penpot": "bridge.formats.penpot:read_archive",
    **dict.fromkeys((".html", ".htm"), "bridge.formats.html:read_html"),
}
WRITERS = {
    ".json": f"{__name__}:_write_json",
    ".png": f"{__name__}:_write_png",
    ".svg": "bridge.formats.svg:write_svg",
    ".fodp": "bridge.formats.slides:write_fodp",
    ".odp": "bridge.formats.slides:write_odp",
    ".pptx": "bridge.formats.slides:write_pptx",
    ".xcf": "bridge.formats.xcf:write_xcf",
    ".penpot": "bridge.formats.penpot:write_archive",
    ".html": "bridge.formats.html:write_html",
}


def _read_json(data: bytes, context: ReadContext) -> Design:
    """A design of ours, or a reply of Penpot's `get-file`."""
    document = None
    with suppress(ValueError, RecursionError):  # `read_json` names the problem
        document = json.loads(data)
    if not (isinstance(document, dict) and "elements" in document):
        from bridge.formats import penpot

        if penpot.is_file_reply(document):
            return penpot.read_file_reply(data, context)
    context.page_index(1)
    return files.read_json(data, context.folder)


def _write_json(design: Design, _: FontSet) -> bytes:
    return files.write_json(design)


def _write_png(design: Design, fonts: FontSet) -> bytes:
    return render.render_png(design, fonts=fonts)


def reader_for(path: Path) -> Reader:
    return partial(_read_file, cast(Reader, _by_extension(path, READERS, "read")))


def _read_file(read: Reader, data: bytes, context: ReadContext) -> Design:
    """Unlike a running app's document, a file may be compressed, and may call its fonts by their PostScript names."""
    design = read(archive.decompressed(data), replace(context, fonts=context.fonts.with_postscript_names))

    def named_by_family(run: Run) -> Run:
        family, weight, italic = context.fonts.by_postscript_name(run.font, run.weight, run.italic)
        return run.but(font=family, weight=weight, italic=italic)

    return design.but(
        elements=tuple(
            one.but(runs=tuple(map(named_by_family, one.runs))) if isinstance(one, Text) else one
            for one in design.elements
        )
    )


def extension_of(path: Path) -> str:
    """In lower case. That of a compressed file has two parts."""
    both = "".join(path.suffixes[-2:]).lower()
    return both if both in READERS else path.suffix.lower()


def writer_for(path: Path) -> Writer:
    return cast(Writer, _by_extension(path, WRITERS, "write"))


def _by_extension(path: Path, table: dict[str, str], verb: str) -> object:
    if (extension := extension_of(path)) not in table:
        found = f"{extension} files" if extension else "a file without an extension"
        raise InvalidInput(f"{path}: cannot {verb} {found}; choose from {', '.join(table)}")
    return resolve_name(table[extension])
