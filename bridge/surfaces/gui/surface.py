"""The surface `gui`."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence

from bridge.actions import parse_batch
from bridge.actions.types import Action, Finish, Screen, Zoom
from bridge.apps import App, Native
from bridge.apps.driver import FrameKind, Reopening, Restylable
from bridge.design import Design
from bridge.design.fidelity import export_size
from bridge.surfaces.contract import Opening, Surface, SurfaceKind, SurfaceReply
from bridge.surfaces.gui.pacing import Pacer
from bridge.surfaces.gui.reading import read_native
from bridge.surfaces.gui.tool_specs import SCREEN_TOOLS
from bridge.surfaces.pictures import redrawn
from bridge.tasks.kinds import Workplace


class AppSurface(Surface):
    def __init__(self, opening: Opening) -> None:
        assert opening.driver
        self._opening, self._driver, options = opening, opening.driver, opening.options
        self.size = Screen(*options.screenshot_size) if options.screenshot_size else self._driver.screen
        self.extension, self.media_type = self._driver.app.extension, self._driver.app.media_type
        self.reopens = isinstance(self._driver, Reopening)
        self.resized = self.size != self._driver.screen
        self._resized = b"", b""
        self._zoom: Zoom | None = None  # of the last step
        self._pacer = Pacer(self._driver.app.undo_merges_s)

    @classmethod
    async def open(cls, opening: Opening) -> tuple[Surface, bytes]:
        surface = cls(opening)
        if opening.appearance and isinstance(opening.driver, Restylable):
            opening.driver.restyle(opening.appearance)
        frame = await surface._driver.open(opening.start, opening.files)
        return surface, await surface._seen(frame.png)

    @property
    def version(self) -> str:
        return self._driver.version  # Penpot's is known only once a canvas is open

    async def _seen(self, png: bytes) -> bytes:
        """A frame at the agent's size."""
        if not self.resized:
            return png
        if png != self._resized[0]:
            self._resized = png, await asyncio.to_thread(redrawn, png, "png", self.size)
        return self._resized[1]

    async def _shown(self, png: bytes) -> bytes:
        """A frame as the last step shows it."""
        zoom = self._zoom
        return await (asyncio.to_thread(redrawn, png, "png", self.size, zoom.region) if zoom else self._seen(png))

    def _parsed(self, batch: Sequence[object], dialect: str) -> list[Action]:
        return parse_batch(batch, dialect, self._driver.screen, self._opening.options.coordinates, seen=self.size)

    async def perform(self, batch: Sequence[object], dialect: str) -> SurfaceReply:
        return await self._act(self._pacer.resumed(self._parsed(batch, dialect)))

    async def repeat(self, batch: Sequence[object], dialect: str, idle_s: float, patient: bool) -> SurfaceReply:
        reply = await self._act(self._pacer.paced(self._parsed(batch, dialect), idle_s, patient))
        self._pacer.note_taken()
        return reply

    async def _act(self, actions: Sequence[Action]) -> SurfaceReply:
        screen, coordinates = self._driver.screen, self._opening.options.coordinates
        frame = await self._driver.act([action for action in actions if not isinstance(action, Zoom | Finish)])
        self._zoom = next((action for action in actions if isinstance(action, Zoom)), None)
        picture = await self._shown(frame.png)
        grid = Screen(1000, 1000) if coordinates == "normalized" else self.size
        cursor = frame.cursor and (
            round(frame.cursor[0] * grid.width / screen.width),
            round(frame.cursor[1] * grid.height / screen.height),
        )
        finished = any(isinstance(action, Finish) for action in actions)
        return SurfaceReply(picture, frame.settled, cursor, finished=finished)

    async def release(self) -> None:
        await self._driver.release()

    async def look(self, kind: FrameKind) -> bytes:
        if not self.resized:
            return await self._driver.screenshot(kind)
        png = await self._driver.screenshot("png")
        return await (self._seen(png) if kind == "png" else asyncio.to_thread(redrawn, png, kind, self.size))

    async def screen(self) -> bytes:
        return await self._driver.screenshot("png")

    async def look_again(self) -> bytes:
        return await self._shown(await self._driver.screenshot("png"))

    async def reopen(self, native: bytes) -> None:
        assert isinstance(self._driver, Reopening)
        await self._driver.reopen(native)

    async def write(self, design: Design) -> SurfaceReply:
        frame = await self._driver.write(design)
        return SurfaceReply(await self._seen(frame.png), frame.settled)

    async def native(self) -> Native:
        return await self._driver.read()

    async def pending(self) -> tuple[str, ...]:
        return await self._driver.pending()

    async def read(self, native: bytes) -> Design:
        return await read_native(native, self._driver, self._opening)

    async def export(self, design: Design) -> bytes:
        return await self._driver.export(*export_size(design))

    async def check(self) -> None:
        await self._driver.check()


def _workplace(app: App | None) -> Workplace:
    assert app
    return Workplace(f"in {app.title}", "in the assets folder", app.hint, app.advice)


SURFACE = SurfaceKind("gui", AppSurface.open, SCREEN_TOOLS, _workplace, needs_app=True, live_interval_s=0.08)
