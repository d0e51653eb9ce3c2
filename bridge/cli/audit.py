"""`bridge audit`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from bridge.cli.common import FELL_SHORT, AsJson, Board, Page, console, print_json, warn


def audit(
    file: Annotated[Path, typer.Argument(help="A design in any readable format.")],
    page: Page = 1,
    board: Board = None,
    as_json: AsJson = False,
) -> None:
    """Check that a design's text can be read: contrast, and text off the canvas or covered. Exits 1 on a blocker."""
    from bridge import conversion
    from bridge.scoring import audit as auditing

    report = auditing.audit(conversion.load(file, page=page, board=board))
    if as_json:
        print_json(report.model_dump(mode="json"))
    else:
        for warning in report.warnings:
            warn(warning)
        out = console()
        for finding in report.findings:
            line = f"{finding.severity}: element {finding.element}, {finding.text!r}: {finding.message}"
            out.print(line, style="red" if finding.severity == "blocker" else "yellow")
        out.print(f"Runs of text measured: {len(report.runs)}. Blockers: {len(report.blockers)}.")
    if report.blockers:
        raise typer.Exit(FELL_SHORT)
