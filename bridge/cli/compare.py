"""`bridge compare`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from bridge.cli import common
from bridge.cli.common import FELL_SHORT, AsJson

_LOSSES_SHOWN, _LOST_SHOWN = 5, 10


def compare(
    folders: Annotated[list[Path], typer.Argument(metavar="RUN RUN...", help="Rollouts. The first is the baseline.")],
    report: Annotated[Path | None, typer.Option(help="A folder, or a .html file, for a report with pictures.")] = None,
    fail_if_lower: Annotated[
        bool, typer.Option("--fail-if-lower", help="Exit with 1 if a run is clearly lower than the baseline.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Give the paired difference of rollouts, with a 95% interval over tasks."""
    from bridge.compare import differences, wording
    from bridge.compare.report import write_report
    from bridge.compare.runs import open_runs

    runs = open_runs(folders)
    comparisons = [differences.compare(runs[0], run) for run in runs[1:]]
    page = report and (report if report.suffix.lower() == ".html" else report / "index.html")
    if page:
        common.make_folder(page.parent)
        write_report(page, runs, comparisons)
    told = differences.as_json(runs, comparisons)
    if as_json:
        common.print_json(told | {"report": page and str(page)})
    else:
        for run in told["runs"]:
            for lost in run["lost"][:_LOST_SHOWN]:
                common.warn("{name} lost {task} in {app}: {error}".format(name=run["name"], **lost))
        common.print_table(wording.RUN_HEADINGS, list(map(wording.run_row, told["runs"])))
        for found in comparisons:
            for headings, rows in (wording.difference_table(found), wording.loss_table(found, _LOSSES_SHOWN)):
                if rows:
                    print()
                    common.print_table(headings, rows)
            common.console().print("", *wording.remarks(found), wording.conclusion(found), sep="\n")
        if page:
            common.console().print(f"Report: {page}")
    if fail_if_lower and any(found.overall.verdict == "lower" for found in comparisons):
        raise typer.Exit(FELL_SHORT)
