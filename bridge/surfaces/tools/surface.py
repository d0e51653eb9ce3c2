"""The surface `tools`."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from typing import Any, cast

from bridge.actions.types import Screen
from bridge.apps import Native
from bridge.apps.driver import FrameKind
from bridge.canvas import TOOLS, Canvas, recipe
from bridge.design import Design
from bridge.design.fidelity import export_size
from bridge.errors import InvalidAction
from bridge.surfaces.contract import Opening, Surface, SurfaceKind, SurfaceReply
from bridge.surfaces.pictures import picture_of, redrawn
from bridge.tasks.kinds import Workplace
from bridge.tasks.pictures import renamed

_BLANKS_KEPT = 256
_blank_pictures: dict[tuple[float, float, str], bytes] = {}  # by size and background, the latest used last


class ToolSurface(Surface):
    def __init__(self, opening: Opening) -> None:
        self._names, self._fonts, self._jobs = opening.names, opening.fonts, opening.jobs
        self._pictures = {name: opening.assets[asset] for asset, name in opening.names.items()}
        self._canvas = Canvas(renamed(opening.start, self._names), self._pictures, self._fonts)
        self._has_start = bool(opening.start.elements)
        self.size = Screen(*export_size(opening.start))

    @classmethod
    async def open(cls, opening: Opening) -> tuple[Surface, bytes]:
        surface, start = cls(opening), opening.start
        if start.elements:
            return surface, await surface.look("png")
        page = start.width, start.height, start.background
        picture = _blank_pictures[page] = _blank_pictures.pop(page, b"") or await surface.look("png")
        if len(_blank_pictures) > _BLANKS_KEPT:
            del _blank_pictures[next(iter(_blank_pictures))]
        return surface, picture

    async def perform(self, batch: Sequence[object], dialect: str) -> SurfaceReply:
        match batch:
            case [{"action": str(name), **arguments}]:
                canvas, given = self._canvas, cast(dict[str, Any], arguments)
                quick = canvas.is_quick(name, given)
                result = canvas.call(name, given) if quick else await asyncio.to_thread(canvas.call, name, given)
                return SurfaceReply(result.png or b"", text=result.text)
        raise InvalidAction('a step on the tools surface is one call, such as {"action": "list_elements"}')

    async def look(self, kind: FrameKind) -> bytes:
        png = await self._jobs.run(picture_of, self._canvas.design, self._fonts)
        return png if kind == "png" else await asyncio.to_thread(redrawn, png, kind, self.size)

    async def write(self, design: Design) -> SurfaceReply:
        def build() -> Canvas:
            if self._has_start:  # what the tools cannot make, such as a raster, may have been there from the start
                return Canvas(renamed(design, self._names), self._pictures, self._fonts)
            canvas = Canvas(design.blank(), self._pictures, self._fonts)
            for name, arguments in recipe(design, self._names, self._fonts):
                canvas.call(name, arguments)
            return canvas

        self._canvas = await asyncio.to_thread(build)
        return SurfaceReply(await self.look("png"))

    async def native(self) -> Native:
        return Native(self._canvas.design.model_dump_json(indent=1, exclude_none=True).encode() + b"\n")

    async def read(self, native: bytes) -> Design:
        return self._canvas.design


SURFACE = SurfaceKind(
    name="tools",
    open=ToolSurface.open,
    tools=[{"name": tool.name, "description": tool.description, "inputSchema": tool.input_schema} for tool in TOOLS],
    workplace=lambda _: Workplace("with the tools", "at hand"),
)
