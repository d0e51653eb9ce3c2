"""The canvas that needs no Penpot. Its pictures are of the file that it wrote, as bridge reads that back."""

from __future__ import annotations

import asyncio

from bridge.crew.canvases.archive import write_archive
from bridge.crew.canvases.contract import Drawing, DrawnScreen
from bridge.crew.layers import Document
from bridge.design import render
from bridge.errors import InvalidInput
from bridge.formats.context import ReadContext
from bridge.formats.penpot.file import from_archive
from bridge.formats.penpot.reader import read_board


class BuiltinCanvas:
    name = "built-in"

    async def draw(self, document: Document, code: str | None = None) -> Drawing:
        if code is not None:
            raise InvalidInput("a model's code runs only inside Penpot, and this is the built-in canvas")
        return await asyncio.to_thread(_draw, document)


def _draw(document: Document) -> Drawing:
    archive = write_archive(document)
    file, screens = from_archive(archive), []
    for screen, board in zip(document.screens, file.pages[0].boards, strict=True):
        design = read_board(file, ReadContext(board=board["id"]))
        png = render.render_png(design, (round(design.width), round(design.height)))
        screens.append(DrawnScreen(screen.name, png, design))
    return Drawing(screens, archive, [warning for screen in screens for warning in screen.design.warnings])
