"""The surface `tools`."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from typing import Any, cast

from bridge.actions.types import Screen
from bridge.apps import Native
from bridge.apps.driver import FrameKind
from bridge.design import Design, files
from bridge.design.fidelity import export_size
from bridge.errors import InvalidAction
from bridge.surfaces.contract import Opening, Surface, SurfaceKind, SurfaceReply
from bridge.surfaces.pictures import picture_of, redrawn
from bridge.surfaces.tools import TOOLS, Canvas, recipe
from bridge.tasks.kinds import Workplace
from bridge.tasks.pictures import renamed


class ToolSurface(Surface):
    def __init__(self, opening: Opening) -> None:
        self._names, self._fonts, self._jobs = opening.names, opening.fonts, opening.jobs
        self._pictures = {name: opening.assets[asset] for asset, name in opening.names.items()}
        self._canvas = Canvas(renamed(opening.start, self._names), self._pictures, self._fonts)
        self._has_start = bool(opening.start.elements)
        self.size = Screen(*export_size(opening.start))

    @classmethod
    async def open(cls, opening: Opening) -> tuple[Surface, bytes]:
        surface = cls(opening)
        return surface, await surface.look("png")

    async def perform(self, batch: Sequence[object], dialect: str) -> SurfaceReply:
        match batch:
            case [{"action": str(name), **arguments}]:
                result = await asyncio.to_thread(self._canvas.call, name, cast(dict[str, Any], arguments))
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
        return Native(await asyncio.to_thread(files.write_json, self._canvas.design))

    async def read(self, native: bytes) -> Design:
        return self._canvas.design


SURFACE = SurfaceKind(
    name="tools",
    open=ToolSurface.open,
    tools=[{"name": tool.name, "description": tool.description, "inputSchema": tool.input_schema} for tool in TOOLS],
    workplace=lambda _: Workplace("with the tools", "at hand"),
)
