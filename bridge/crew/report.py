"""report.html: the rounds side by side, with their scores plotted."""

from __future__ import annotations

import json
from html import escape

from bridge.crew.folder import DESIGN, PROTOTYPE, SCREENSHOT, Round, RunFolder, Summary
from bridge.crew.history import Finding

_CHANGES_SHOWN = 12
_FILES = ("spec.json", "spec-diff.json", "code.js", "audit.json", "critique.json", DESIGN)
_HEADLINES = {"running": "Not finished", "accepted": "Accepted", "halted": "Not accepted", "failed": "Failed"}
_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; margin: 0; padding: 24px 32px; color: #1c2030 }
h1 { font-size: 24px; margin: 0 0 4px } h2 { font-size: 18px; margin: 0 0 8px }
h3 { font-size: 15px; margin: 16px 0 4px }
header { display: flex; flex-wrap: wrap; gap: 16px 48px; margin-bottom: 24px } header > div { flex: 0 1 640px }
blockquote { margin: 12px 0; padding-left: 12px; border-left: 3px solid #ccd; white-space: pre-wrap; max-height: 12em;
  overflow: auto } p, li, blockquote { overflow-wrap: anywhere }
main { display: flex; gap: 20px; overflow-x: auto; align-items: start; padding: 2px }
article { flex: 0 0 400px; min-width: 0; padding: 16px; border: 1px solid #d8dbe6; border-radius: 10px }
article.best { outline: 2px solid #6553f0 } .screens { display: flex; flex-wrap: wrap; gap: 8px }
.screens a { flex: 1 1 110px; max-width: max-content } ul { margin: 4px 0; padding-left: 18px; font-size: 14px }
img { display: block; max-width: 100%; max-height: 520px; outline: 1px solid #ccd }
.dim, .minor { color: #5c6478 } .blocker, .failed, .halted { color: #c22838 } .major { color: #9a5b00 }
.accepted { color: #0b7a48 } svg { font-size: 12px } code { font-size: 12px } a { color: #4a3bd0 }
"""


def _plot(summary: Summary) -> str:
    """A round with a blocker is a red ring, and one with no score has no point."""
    width, rounds = 60 + 64 * max(3, len(summary.rounds)), summary.rounds

    def y_of(score: float) -> float:
        return 14 + (10 - score) * 15

    parts = [
        f'<path d="M28 {y_of(score)}H{width}" stroke="#e4e6ee"/>'
        f'<text x="20" y="{y_of(score) + 4}" text-anchor="end">{score}</text>'
        for score in (1, 4, 7, 10)
    ]
    level = y_of(summary.pass_score)
    parts.append(f'<path d="M28 {level}H{width}" stroke="#0b7a48" stroke-dasharray="4 4"/>')
    parts.append(f'<text x="{width + 6}" y="{level + 4}" fill="#0b7a48">pass</text>')
    points = [(one.number * 64, y_of(one.score), one.blockers) for one in rounds if one.score is not None]
    parts.append(f'<polyline points="{" ".join(f"{x},{y}" for x, y, _ in points)}" fill="none" stroke="#6553f0"/>')
    for x, y, blockers in points:
        paint = 'fill="#fff" stroke="#c22838" stroke-width="2.5"' if blockers else 'fill="#6553f0"'
        parts.append(f'<circle cx="{x}" cy="{y}" r="5" {paint}/>')
    parts += [f'<text x="{one.number * 64}" y="172" text-anchor="middle">Round {one.number}</text>' for one in rounds]
    parts.append('<text x="28" y="194" fill="#5c6478">The critic\'s score. A red ring has a blocker.</text>')
    return (
        f'<svg width="{width + 50}" height="200" role="img" aria-label="The score of each round">{"".join(parts)}</svg>'
    )


def _finding(one: Finding) -> str:
    place = ", ".join(filter(None, (one.screen, one.where)))
    told = f"{place}: {one.problem}" if place else one.problem
    fix = f' <span class="dim">{escape(one.fix)}</span>' if one.fix else ""
    return f'<li><b class="{one.severity}">{one.severity}</b> ({one.source}) {escape(told)}{fix}</li>'


def _change(change: dict[str, object]) -> str:
    sides = (
        json.dumps(change[side], ensure_ascii=False)[:80] if side in change else "nothing"
        for side in ("before", "after")
    )
    return f"<li><code>{escape(str(change['path']))}</code>: {escape(' → '.join(sides))}</li>"


def _picture(address: str, name: str) -> str:
    return f'<a href="{escape(address)}"><img src="{escape(address)}" alt="{escape(name)}"></a>'


def _round(folder: RunFolder, one: Round, is_best: bool) -> str:
    here, critique = folder.of_round(one.number).name, folder.critique(one.number)
    score = "no score" if one.score is None else f"{one.score:g} of 10"
    facts = [f"Canvas: {one.canvas}.", *([] if one.likeness is None else [f"Likeness: {one.likeness}."]), *one.warnings]
    pictures = {**one.pictures, **({} if one.likeness is None else {"What differs": "difference.png"})}
    changes = folder.changes(one.number) if one.number > 1 else []
    more = f"<li>and {len(changes) - _CHANGES_SHOWN} more</li>" * (len(changes) > _CHANGES_SHOWN)
    said = f"The critique could not be parsed: {critique.unparsed}" if critique.unparsed else critique.summary
    parts = [
        f"<h2>Round {one.number}: {score}{', the best' * is_best}</h2>",
        f'<div class="screens">{"".join(_picture(f"{here}/{file}", name) for name, file in pictures.items())}</div>',
        f'<p class="dim">{escape(" ".join(facts))}</p>',
        f"<p>{escape(said)}</p>",
        f"<ul>{''.join(map(_finding, critique.findings))}</ul>",
        f"<h3>Changed</h3><ul>{''.join(map(_change, changes[:_CHANGES_SHOWN])) or '<li>Nothing</li>'}{more}</ul>"
        * (one.number > 1),
        "<p>" + " · ".join(f'<a href="{here}/{name}">{name}</a>' for name in _FILES) + "</p>",
    ]
    return f'<article class="{"best" * is_best}">{"".join(parts)}</article>'


def report_page(folder: RunFolder, summary: Summary) -> str:
    verdict = summary.verdict
    reason = summary.error or (verdict.reason if verdict else "no round has been judged")
    canvas = f"Drawn on the {summary.canvas} canvas." if summary.canvas else ""
    canvas += f" There was no Penpot: {summary.no_penpot}" if summary.no_penpot else ""
    models = ", ".join(f"{role}: {model}" for role, model in summary.models.items())
    about = [
        f'<h1 class="{summary.status}">{_HEADLINES[summary.status]}</h1>',
        f"<p>{escape(reason[:1].upper() + reason[1:])}.</p><p>{escape(summary.explanation or '')}</p>",
        f"<blockquote>{escape(summary.brief or 'Rebuild the screenshot.')}</blockquote>",
        f'<p class="dim">{escape(canvas)}<br>{escape(models)}</p>',
    ]
    if verdict:
        about.append(
            f'<p>Round {verdict.best}: <a href="{DESIGN}">{DESIGN}</a> · <a href="{PROTOTYPE}">{PROTOTYPE}</a></p>'
        )
    rounds = [_round(folder, one, bool(verdict and verdict.best == one.number)) for one in summary.rounds]
    original = f"<article><h2>The screenshot</h2>{_picture(SCREENSHOT, 'The screenshot')}</article>" * bool(
        summary.image
    )
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>bridge crew</title><style>{_STYLE}</style>'
        f"<header><div>{''.join(about)}</div>{_plot(summary)}</header><main>{original}{''.join(rounds)}</main></html>"
    )
