"""The canvas that is Penpot itself, reached through a pin."""

from __future__ import annotations

import asyncio
import base64
import json
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from bridge.crew.canvases.contract import CanvasFailed, CodeFailed, Drawing, DrawnScreen
from bridge.crew.canvases.differences import differences
from bridge.crew.canvases.model_notes import MODEL_NOTES
from bridge.crew.canvases.script import compile_calls
from bridge.crew.canvases.team_fonts import TeamFonts
from bridge.crew.layers import Document
from bridge.design import Design
from bridge.errors import BridgeError, InvalidInput
from bridge.formats.context import ReadContext
from bridge.formats.penpot.file import Json, Page, PenpotFile, from_archive
from bridge.formats.penpot.reader import read_board
from bridge.penpot.api.documents import fetch_archive
from bridge.penpot.editor.browser import find_chromium
from bridge.penpot.pin.replies import McpReply
from bridge.penpot.pin.session import PinSession, pinned
from bridge.penpot.settings import PenpotSettings
from bridge.penpot.stack.places import choose_place
from bridge.sandboxes import make_provider
from bridge.settings import Settings

__all__ = ["MODEL_NOTES", "PenpotCanvas", "penpot_canvas", "why_no_penpot"]

_CLEAR, _SETTLE = (Path(__file__).with_name(name).read_text() for name in ("clear.js", "settle.js"))
_ATTEMPTS = 3
_MOST_BOARDS = 20


async def why_no_penpot(settings: Settings) -> str | None:
    """It starts nothing."""
    penpot = PenpotSettings.load()
    try:
        async with AsyncExitStack() as cleanup:
            provider = make_provider(settings)
            cleanup.push_async_callback(provider.close)
            checks = [*await choose_place(settings, penpot, provider).check(), await find_chromium(penpot)]
    except BridgeError as error:
        return str(error)
    return "; ".join(f"{check.name}: {check.detail}" for check in checks if not check.ok) or None


@asynccontextmanager
async def penpot_canvas(settings: Settings) -> AsyncIterator[PenpotCanvas]:
    """Each round empties the file, so it is always a fresh one and never BRIDGE_PENPOT_FILE."""
    async with pinned(settings, PenpotSettings.load().model_copy(update={"file": None}), confined=True) as session:
        yield PenpotCanvas(session)


class PenpotCanvas:
    name = "Penpot"

    def __init__(self, session: PinSession) -> None:
        self.session, self._fonts = session, TeamFonts(session)
        self._unclean = False  # code that was cut off, or a model's, may still be running in the page

    async def draw(self, document: Document, code: str | None = None) -> Drawing:
        warnings: list[str] = []
        for attempt in range(1, _ATTEMPTS + 1):
            try:
                return await self._draw_once(document, code, warnings)
            except CodeFailed:
                raise
            except BridgeError as error:
                cause = self.session.log.redacted(str(error))
                warnings.append(f"the canvas was drawn afresh, because attempt {attempt} failed: {cause}")
        raise CanvasFailed(f"Penpot did not draw the design in {_ATTEMPTS} attempts: {cause}")

    async def _draw_once(self, document: Document, code: str | None, warnings: list[str]) -> Drawing:
        pin = self.session.pin
        unclean, self._unclean = self._unclean, True
        if await self._fonts.lend(document, warnings) or unclean:
            pin.reload("the crew needs a fresh page")
        await self._tool("execute_code", None, code=_CLEAR)
        repairs = pin.repair_count
        if code is None:
            for part in await asyncio.to_thread(compile_calls, document):
                await self._tool("execute_code", repairs, code=part)
        else:
            await self._run_models_code(code, repairs)
        built = json.loads((await self._tool("execute_code", repairs, code=_SETTLE)).text)["result"]
        await pin.save()
        archive, warning = await fetch_archive(self.session.account, pin.address.file_id)
        self._require_no_repair_since(repairs)
        file = from_archive(archive)
        page = next((page for page in file.pages if page.id == built["page"]), None)
        if not page or set(page.objects) != set(built["shapes"]):
            raise CanvasFailed("Penpot's file holds other shapes than its editor")
        notes = [warning, None if built["calm"] else "Penpot's layout was still moving when it was saved"]
        if code is None:
            boards = {screen.name: board for screen, board in zip(document.screens, page.boards, strict=False)}
            notes += _differences(document, page)
        else:
            boards = _models_boards(page)
        screens = []
        for name, board in boards.items():
            design = await asyncio.to_thread(_read, file, page, board, code is not None)
            screens.append(DrawnScreen(name, await self._export(board, repairs), design))
            notes += design.warnings
        self._unclean = code is not None
        portable = await asyncio.to_thread(self._fonts.portable, archive)
        return Drawing(screens, portable, list(dict.fromkeys(filter(None, [*warnings, *notes]))))

    def _require_no_repair_since(self, repairs: int | None) -> None:
        """A repair empties `storage` and may lose edits, so nothing that was drawn before it is trusted."""
        pin = self.session.pin
        if repairs is not None and pin.repair_count != repairs:
            raise CanvasFailed(f"Penpot's editor had to be repaired ({pin.repairs[-1].cause})")

    async def _tool(self, name: str, repairs: int | None, **arguments: str) -> McpReply:
        reply = await self.session.pin.call({"name": name, "arguments": arguments})
        self._require_no_repair_since(repairs)
        if reply.outcome != "ok":
            raise CanvasFailed(f"{name} failed: {reply.cause}")
        return reply

    async def _run_models_code(self, code: str, repairs: int) -> None:
        # In a function of its own, because a shape that it returned could not be sent back.
        arguments = {"code": f"await (async () => {{ {code}\n}})();\n"}
        reply = await self.session.pin.call({"name": "execute_code", "arguments": arguments})
        if reply.outcome == "unknown" and " timed out" in reply.cause:
            raise CodeFailed(f"the code did not end in time: {reply.cause}")
        self._require_no_repair_since(repairs)
        if reply.outcome == "failed":
            raise CodeFailed(self.session.log.redacted(reply.cause.removeprefix("Error handling task: "))[:2000])
        if reply.outcome != "ok":
            raise CanvasFailed(reply.cause)

    async def _export(self, board: Json, repairs: int) -> bytes:
        reply = await self._tool("export_shape", repairs, shapeId=board["id"], format="png", mode="shape")
        for item in reply.message["result"].get("content") or ():
            if item.get("mimeType") == "image/png":
                return base64.b64decode(item["data"])
        raise CanvasFailed("export_shape gave no picture")


def _differences(document: Document, page: Page) -> list[str]:
    try:
        pairs = zip(document.screens, page.top_level, strict=True)
        return [note for screen, board in pairs for note in differences(screen, page, board)]
    except ValueError:
        raise CanvasFailed("Penpot's file holds other layers than were drawn") from None


def _models_boards(page: Page) -> dict[str, Json]:
    shown = [board for board in page.boards if not board.get("hidden")]
    if not 1 <= len(shown) <= _MOST_BOARDS:
        raise CodeFailed(f"the code made {len(shown)} top-level boards; it must make one for each screen")
    boards: dict[str, Json] = {}
    for number, board in enumerate(shown, 1):
        name = board["name"]
        while name in boards:
            name += f" {number}"
        boards[name] = board
    return boards


def _read(file: PenpotFile, page: Page, board: Json, by_model: bool) -> Design:
    try:
        return read_board(file, ReadContext(page=file.pages.index(page) + 1, board=board["id"]))
    except InvalidInput as error:
        raise (CodeFailed if by_model else CanvasFailed)(f"the board {board['name']!r:.60}: {error}") from None
