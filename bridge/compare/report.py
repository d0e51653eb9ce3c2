"""The HTML report of a comparison. It is one file, with its pictures in it, so that it can be sent on."""

from __future__ import annotations

import base64
import io
from collections.abc import Sequence
from contextlib import suppress
from html import escape
from pathlib import Path

import PIL.Image

from bridge.compare import plots, wording
from bridge.compare.differences import Comparison, Pair, described
from bridge.compare.runs import Run
from bridge.errors import BridgeError, InvalidInput
from bridge.storage.recording import Recording

_LOSSES_SHOWN, _CHANGES_SHOWN, _REASONS_SHOWN, _LOST_SHOWN = 12, 6, 3, 200
_PICTURE_PX = 760
_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; margin: 0 auto; padding: 24px; max-width: 1200px; color: #1c2030 }
h1 { font-size: 22px } h2 { font-size: 19px; margin-top: 40px } h3 { font-size: 16px; margin-top: 32px }
h4 { margin: 24px 0 8px } table { border-collapse: collapse; margin: 12px 0 }
th, td { text-align: left; padding: 4px 22px 4px 0; border-bottom: 1px solid #e4e6ee }
th, .dim, figcaption li { color: #5c6478; font-weight: normal } td { font-variant-numeric: tabular-nums }
figure { margin: 0 } ul { margin: 4px 0; padding-left: 18px }
.plots { display: flex; flex-wrap: wrap; gap: 12px 56px; align-items: center; margin-top: 20px }
svg { max-width: 100%; height: auto; font-size: 13px } .grid { stroke: #e4e6ee } .axis { stroke: #8b92a6 }
.up { color: #0b7a48 } .down { color: #c22838 } .level { color: #5c6478 } circle { fill: currentcolor }
.bar { stroke: currentcolor; stroke-width: 3 } .dot { opacity: .55 } figcaption { font-size: 13px }
.pictures { display: grid; grid-template-columns: repeat(3, 1fr); gap: 16px }
img { display: block; max-width: 100%; max-height: 340px; outline: 1px solid #ccd; margin-bottom: 6px }
"""


def write_report(page: Path, runs: Sequence[Run], comparisons: Sequence[Comparison]) -> None:
    told = list(map(described, runs))
    parts = [
        f"<h1>{escape(', '.join(run.name for run in runs[1:]))} against {escape(runs[0].name)}</h1>",
        _table(
            [*wording.RUN_HEADINGS, "ended by"], [[*wording.run_row(one), _counts(one["ended_by"])] for one in told]
        ),
        *(_section(runs[0], run, found) for run, found in zip(runs[1:], comparisons, strict=True)),
    ]
    if lost := [[one["name"], gone["app"], gone["task"], gone["error"]] for one in told for gone in one["lost"]]:
        parts += [
            f"<h2>Lost episodes: {len(lost)}</h2><p>They have no reward, and are in none of these figures.</p>",
            _table(["run", "app", "task", "why"], lost[:_LOST_SHOWN]),
        ]
    head = f'<!doctype html><html lang="en"><meta charset="utf-8"><title>bridge compare</title><style>{_STYLE}</style>'
    try:
        page.write_text(f"{head}{''.join(parts)}</html>", encoding="utf-8", errors="replace")
    except OSError as error:
        raise InvalidInput(f"cannot write {page}: {error.strerror}") from None


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{count} {name}" for name, count in counts.items())


def _table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    def row(tag: str, cells: Sequence[str]) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"

    return f"<table>{row('th', headings)}{''.join(row('td', cells) for cells in rows)}</table>"


def _section(baseline: Run, run: Run, found: Comparison) -> str:
    headings, losses = wording.loss_table(found, _LOSSES_SHOWN)
    losses = [[*row, one.example] for row, one in zip(losses, found.losses, strict=False)]
    parts = [
        f"<h2>{escape(wording.conclusion(found))}</h2>",
        f'<p class="dim">{escape(" ".join(wording.remarks(found)))}</p>',
        _table(*wording.difference_table(found)),
        f'<div class="plots">{plots.intervals(wording.groups(found))}',
        f"{plots.scatter(found.pairs, found.baseline, found.run)}</div>",
        f"<h3>The commonest losses</h3>{_table([*headings, 'for example'], losses)}" * bool(losses),
    ]
    for title, way in (("Fell most", "down"), ("Rose most", "up")):
        if changed := [pair for pair in found.pairs if plots.tone(pair.run - pair.baseline) == way]:
            parts += [f"<h3>{title}</h3>", *(_side_by_side(baseline, run, pair) for pair in changed[:_CHANGES_SHOWN])]
    return "".join(parts)


def _side_by_side(baseline: Run, run: Run, pair: Pair) -> str:
    """Of several attempts, it shows the one nearest to their mean."""
    figures, target = [], ""
    for one, mean in ((baseline, pair.baseline), (run, pair.run)):
        _, _, shown = min((abs((own.reward or 0) - mean), own.attempt, own) for own in one.scored[pair.app, pair.task])
        caption = escape(f"{one.name}: {shown.reward:.3f} in {shown.steps} steps, ended by {shown.ended_by}")
        picture, reasons = "", []
        if recording := one.recording(shown):
            target = target or _image(recording, recording.head.target or recording.head.reference)
            picture = _image(recording, recording.head.picture or _last_frame(recording))
            reasons = (recording.head.result or {}).get("grade", {}).get("losses", [])[:_REASONS_SHOWN]
        listed = "".join(f"<li>{escape(loss['text'])} (-{loss['amount']:.3f})</li>" for loss in reasons)
        figures.append(_figure(picture, f"{caption}<ul>{listed}</ul>"))
    change = pair.run - pair.baseline
    heading = f'{escape(pair.task)} in {escape(pair.app)} <span class="{plots.tone(change)}">{change:+.3f}</span>'
    return f'<h4>{heading}</h4><div class="pictures">{_figure(target, "Target")}{"".join(figures)}</div>'


def _figure(image: str, caption: str) -> str:
    return f"<figure>{image or '<p class=dim>No picture was kept.</p>'}<figcaption>{caption}</figcaption></figure>"


def _last_frame(recording: Recording) -> str | None:
    """Only an app's screen is sure to show the document as it ended."""
    with suppress(BridgeError):
        if recording.head.episode.surface == "gui":
            return next((step.frame for step in reversed(recording.steps()) if step.frame), recording.head.first_frame)
    return None


def _image(recording: Recording, name: str | None) -> str:
    try:
        picture, buffer = PIL.Image.open(recording.path(name or "")), io.BytesIO()
        picture.thumbnail((_PICTURE_PX, _PICTURE_PX))
        picture.save(buffer, "WEBP", quality=85)
    except (BridgeError, OSError):
        return ""
    return f'<img src="data:image/webp;base64,{base64.b64encode(buffer.getvalue()).decode()}" alt="">'
