"""The report's plots, as inline SVG."""

from __future__ import annotations

import math
from collections.abc import Sequence
from html import escape

from bridge.compare.differences import Difference, Pair

_ROW, _LABELS, _AXIS, _MARGIN = 26, 110, 400, 30
_SIDE = 300


def tone(change: float) -> str:
    return "up" if change > 0 else "down" if change < 0 else "level"


def _svg(width: int, height: int, label: str, parts: Sequence[str]) -> str:
    size = f'width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
    return f'<svg {size} role="img" aria-label="{escape(label)}">{"".join(parts)}</svg>'


def _text(x: float, y: float, words: str, anchor: str = "middle", more: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" {more}>{escape(words)}</text>'


def _line(x1: float, y1: float, x2: float, y2: float, style: str) -> str:
    return f'<line x1="{x1:.1f}" y1="{y1:.1f}" x2="{x2:.1f}" y2="{y2:.1f}" class="{style}"/>'


def intervals(rows: Sequence[tuple[str, Difference]]) -> str:
    """A dot for each difference, on the bar of its interval."""
    ends = [abs(end) for _, one in rows for end in (one.difference, *(one.interval or ()))]
    reach, bottom = max(1, math.ceil(max(ends) * 20)) / 20, _ROW * len(rows) + 6

    def across(value: float) -> float:
        return _LABELS + _AXIS * (value / reach + 1) / 2

    parts = []
    for tick in (-reach, -reach / 2, 0, reach / 2, reach):
        parts.append(_line(across(tick), 0, across(tick), bottom, "grid" if tick else "axis"))
        parts.append(_text(across(tick), bottom + 16, f"{tick:+.3g}" if tick else "0"))
    for number, (name, one) in enumerate(rows):
        y, style = _ROW * (number + 0.6), tone(one.difference if one.verdict in ("higher", "lower") else 0)
        parts.append(_text(_LABELS - 14, y + 4, name, "end"))
        if one.interval:
            parts.append(_line(across(one.interval[0]), y, across(one.interval[1]), y, f"bar {style}"))
        parts.append(f'<circle cx="{across(one.difference):.1f}" cy="{y:.1f}" r="5" class="{style}"/>')
    return _svg(_LABELS + _AXIS + _MARGIN, bottom + 24, "Differences with their intervals", parts)


def scatter(pairs: Sequence[Pair], baseline: str, run: str) -> str:
    """A dot for each episode. Those above the diagonal got better."""
    left, top = 56, 10
    parts = [_line(left, top + _SIDE, left + _SIDE, top, "axis")]
    for tick in (0, 0.25, 0.5, 0.75, 1):
        x, y = left + _SIDE * tick, top + _SIDE * (1 - tick)
        parts += [_line(x, top, x, top + _SIDE, "grid"), _line(left, y, left + _SIDE, y, "grid")]
        parts += [_text(x, top + _SIDE + 18, f"{tick:g}"), _text(left - 8, y + 4, f"{tick:g}", "end")]
    for pair in pairs:
        title = escape(f"{pair.task} in {pair.app}: {pair.baseline:.3f} to {pair.run:.3f}")
        place = f'cx="{left + _SIDE * pair.baseline:.1f}" cy="{top + _SIDE * (1 - pair.run):.1f}"'
        parts.append(
            f'<circle {place} r="4" class="dot {tone(pair.run - pair.baseline)}"><title>{title}</title></circle>'
        )
    parts.append(_text(left + _SIDE / 2, top + _SIDE + 38, baseline))
    parts.append(_text(-top - _SIDE / 2, 12, run, more='transform="rotate(-90)"'))
    return _svg(left + _SIDE + 12, top + _SIDE + 46, "Each episode's reward in the two runs", parts)
