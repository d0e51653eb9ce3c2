"""`convert` and `score`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bridge.cli.common import AsJson, Board, Page, RewardVersion, console, make_folder, print_json, print_table, warn
from bridge.errors import InvalidInput

if TYPE_CHECKING:
    from bridge.scoring import Grade
    from bridge.tasks import Task


def convert(
    source: Annotated[
        Path, typer.Argument(help="A design, or a file of Inkscape, Impress, PowerPoint, GIMP or Penpot.")
    ],
    output: Annotated[Path, typer.Argument(help=".json, .svg, .fodp, .odp, .pptx, .xcf, .penpot or .png")],
    page: Page = 1,
    board: Board = None,
    as_json: AsJson = False,
) -> None:
    """Convert a design from one format to another."""
    from bridge import conversion
    from bridge.conversion.formats import writer_for

    writer_for(output)  # refuses an unknown format before the reading, which may be slow
    design = conversion.load(source, page=page, board=board)
    conversion.save(design, output)
    for warning in design.warnings:
        warn(warning)
    if as_json:
        size = {"width": design.width, "height": design.height, "elements": len(design.elements)}
        print_json({"output": str(output), **size, "warnings": design.warnings})
    else:
        console().print(f"{output}: {design.width:g} x {design.height:g} px, {len(design.elements)} elements")


def score(
    submission: Annotated[Path, typer.Argument(help="A file in any readable format.")],
    target: Annotated[Path, typer.Argument(help="Another, or a task's id.")],
    start: Annotated[
        Path | None, typer.Option(help="Makes it an edit from this file, whose goal is the target.")
    ] = None,
    reward: RewardVersion = None,
    mode: Annotated[str, typer.Option(help="reference or description.")] = "reference",
    report: Annotated[Path | None, typer.Option(help="A folder for a page that marks each loss.")] = None,
    page: Page = 1,
    board: Board = None,
    as_json: AsJson = False,
) -> None:
    """Score a design against a target, or an edit against its goal. --page and --board apply to the submission."""
    from bridge import conversion
    from bridge.protocol.options import EpisodeOptions
    from bridge.scoring import DEFAULT_VERSION
    from bridge.scoring.report import write_report
    from bridge.settings import Settings
    from bridge.tasks.kinds import KINDS
    from bridge.tasks.pictures import pictures_of
    from bridge.verify.round_trips import task_from

    if report and reward in (1, 3):
        raise InvalidInput(f"--report shows a grade's losses, and reward {reward} lists none; use version 4")
    task = task_from(str(target), Settings.load())
    if start:
        task = _edit_from(start, task)
    checked_mode = EpisodeOptions.parse({"task": task.id, "mode": mode}).mode
    grader = KINDS[task.kind].grader(task, checked_mode, DEFAULT_VERSION if reward is None else reward)
    design = conversion.load(
        submission,
        page=page,
        board=board,
        fonts=task.fonts,
        assets=pictures_of(task),
        canvas=(task.design.width, task.design.height),
    )
    grade = grader.grade(design)
    warnings = [*design.warnings, *(f"target: {warning}" for warning in task.design.warnings)]
    warnings += (f"start: {warning}" for warning in (task.edit.start.warnings if task.edit else ()))
    for warning in warnings:
        warn(warning)
    written = report and write_report(make_folder(report), grade, design, task.design, task.fonts, warnings)
    if as_json:
        print_json(grade.model_dump() | {"warnings": warnings})
        return
    _show_losses(grade) if grade.version >= 4 else _show_terms(grade)
    if written:
        console().print(f"Report: {written}")


def _edit_from(start: Path, goal: Task) -> Task:
    """An edit task keeps its instruction's leeway. The file is then its start as an app has saved it."""
    from bridge import conversion
    from bridge.tasks.kinds import KINDS
    from bridge.tasks.kinds.edit.pairs import as_edit
    from bridge.tasks.pictures import pictures_of

    design = conversion.load(start, fonts=goal.fonts, assets=pictures_of(goal))
    if goal.edit and (with_held_start := KINDS[goal.kind].with_held_start):
        return with_held_start(goal, design)
    return as_edit(goal, design, None)


def _show_losses(grade: Grade) -> None:
    console().print(f"reward {grade.reward:.4f} (version {grade.version})")
    for loss in grade.losses:
        console().print(f"  {loss.text}: -{loss.amount:.{3 if loss.amount >= 0.001 else 4}f}")
    if grade.words:
        console().print()
        print_table(["target's words", "submitted"], [[one.target, one.submitted] for one in grade.words])


def _show_terms(grade: Grade) -> None:
    values = grade.model_dump(include={"structure", "coverage", "visual", "order", "background"}, exclude_none=True)
    terms = ", ".join(f"{name} {value:.3f}" for name, value in values.items())
    console().print(f"reward {grade.reward:.4f} (version {grade.version}: {terms})")
    for word, elements in (("missing", grade.missing), ("extra", grade.extra)):
        for element in elements:
            console().print(f"  {word}: {element.type} {element.label}")
