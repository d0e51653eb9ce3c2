"""What a pinned session leaves in its folder."""

from __future__ import annotations

import asyncio
import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from playwright.async_api import Error as BrowserError

from bridge.chromium import first_line
from bridge.design import Design, files, render
from bridge.design.fidelity import export_size
from bridge.errors import BridgeError, InvalidInput
from bridge.formats.context import ReadContext
from bridge.formats.penpot.file import Page, PenpotFile, from_archive
from bridge.formats.penpot.reader import read_board
from bridge.penpot.api.documents import fetch_archive
from bridge.penpot.editor.export import export_board
from bridge.penpot.pin import copies
from bridge.penpot.pin.session import PinSession
from bridge.settings import Settings

CALL_LOG, REPORT, BOARDS = "calls.jsonl", "report.json", "boards"
VERSION = 1


@dataclass
class PinReport:
    """`problems` make a run fail, and `warnings` do not."""

    boards: list[dict[str, Any]] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    designs: list[Design] = field(default_factory=list)


def prepare(folder: Path) -> None:
    try:
        (folder / BOARDS).mkdir(parents=True, exist_ok=True)
        (folder / CALL_LOG).touch()
    except OSError as error:
        raise InvalidInput(f"cannot write to {folder}: {error.strerror}") from None


async def collect(session: PinSession, folder: Path, settings: Settings) -> PinReport:
    """Waits for the save, then keeps as much as can be had."""
    report = PinReport()
    try:
        await session.pin.save()
    except BridgeError as error:
        report.problems.append(str(error))
    for repair in session.pin.unsaved:
        if repair.edits == "lost":
            report.problems.append(f"edits made before {repair.at} were lost: {repair.cause}")
        else:
            report.problems.append(f"edits made in the seconds before {repair.at} may be lost: {repair.cause}")
    try:
        archive, warning = await fetch_archive(session.account, session.pin.address.file_id)
        copies.write_archive(folder, archive)
    except (BridgeError, OSError) as error:
        report.problems.append(
            f"the file was not saved to {folder} ({error}); {copies.leave_in_penpot(session, settings)}"
        )
        return report
    copies.stop_keeping(session, settings)
    report.warnings += [warning] if warning else []
    for stale in (folder / BOARDS).glob("page*-board*"):
        if stale.suffix in (".json", ".png"):
            stale.unlink()
    try:
        file = from_archive(archive)
        for number, page in enumerate(file.pages, 1):
            for index in range(len(page.boards) or bool(page.top_level)):
                await _board(session, file, number, index, folder, report)
    except (BridgeError, OSError) as error:
        report.problems.append(f"the boards were not written: {error}")
    return report


async def _board(
    session: PinSession, file: PenpotFile, number: int, index: int, folder: Path, report: PinReport
) -> None:
    """A page that has shapes but no board counts as one."""
    page = file.pages[number - 1]
    board = page.boards[index] if page.boards else {"id": None, "name": page.name}
    words = re.sub(r"\W+", "-", str(board.get("name", "")).lower())[:40].strip("-")
    stem = f"{BOARDS}/page{number}-board{index + 1}-{words}".rstrip("-")
    try:
        design = await asyncio.to_thread(read_board, file, ReadContext(page=number, board=board["id"]))
    except InvalidInput as error:
        report.problems.append(f"{stem} was not written: {error}")
        return
    (folder / f"{stem}.json").write_bytes(files.write_json(design))
    png = await _drawn_by_penpot(session, page, board["id"], design, report) if board["id"] else None
    (folder / f"{stem}.png").write_bytes(png or await asyncio.to_thread(render.render_png, design, export_size(design)))
    report.designs.append(design)
    report.boards.append(
        {"page": number, "id": board["id"], "name": board.get("name"), "design": f"{stem}.json", "png": f"{stem}.png"}
        | {"drawn_by": "penpot" if png else "bridge"}
    )


async def _drawn_by_penpot(
    session: PinSession, page: Page, board_id: str, design: Design, report: PinReport
) -> bytes | None:
    pin = session.pin
    if not pin.chromium or any(board["id"] and board["drawn_by"] == "bridge" for board in report.boards):
        return None  # one failure is enough to wait for
    try:
        return await export_board(pin.chromium, pin.address, page, board_id, export_size(design))
    except (BrowserError, TimeoutError) as error:
        report.warnings.append(f"Penpot did not draw a board, so bridge's renderer did: {first_line(error)}")
        return None


def write_report(session: PinSession, folder: Path, report: PinReport, **more: Any) -> dict[str, Any]:
    summary = {
        "version": VERSION,
        **more,
        "folder": str(folder),
        "calls": dict(session.log.outcomes),
        "repairs": session.pin.describe()["repairs"],
        "boards": report.boards,
        "problems": report.problems,
        "warnings": report.warnings,
    }
    text = session.log.redacted(json.dumps(summary, indent=2))
    (folder / REPORT).write_text(text + "\n")
    return dict(json.loads(text))
