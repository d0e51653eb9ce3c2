"""Cuts the lines that Chromium ends with an ellipsis. It reports them whole, and without one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from bridge.design.fonts import FontSet
from bridge.formats.html import outlines, text
from bridge.formats.html.snapshot import Fragment, Node

_MARK = "…"


def as_cut(nodes: Sequence[Node], block: Node, fonts: FontSet) -> list[Node]:
    """The nodes of a block's text, with only the letters that show."""
    style = block.style
    if not style or style["direction"] == "rtl":
        return list(nodes)
    most = int(style["-webkit-line-clamp"]) if style["-webkit-line-clamp"].isdigit() else 0
    cuts_lines = style["text-overflow"] == "ellipsis" and style["overflow-x"] != "visible"
    if not (most or cuts_lines):
        return list(nodes)
    lines: list[list[Node]] = []  # of one fragment each
    for one in (replace(node, fragments=[fragment]) for node in nodes for fragment in node.fragments):
        if not lines or one.fragments[0].box[0] < _right(lines[-1][-1]) - 1 or lines[-1][-1].tag == "br":
            lines.append([])
        lines[-1].append(one)
    left, _, width, _ = outlines.edge(block, "content-box").box
    is_clamped = 0 < most <= len(lines) and (len(lines) > most or any(node.has_more for node in block.walk()))
    for number, line in enumerate(lines, 1):
        if (is_clamped and number == most) or (cuts_lines and _right(line[-1]) > left + width + 0.5):
            _cut(line, left + width, block, fonts)
    is_clipped = is_clamped and style["overflow-x"] != "visible"
    return [one for line in lines[: most if is_clipped else None] for one in line]


def _right(node: Node) -> float:
    return node.fragments[0].box[0] + node.fragments[0].box[2]


def _cut(line: list[Node], edge: float, block: Node, fonts: FontSet) -> None:
    """The mark has the block's style, and follows the last letter that leaves room for it."""
    mark = text.run_of(block, _MARK, fonts)
    room = edge - text.advance(mark, fonts)
    while len(line) > 1 and (line[-1].fragments[0].box[0] >= room or line[-1].tag == "br"):
        line.pop()
    (last,) = line[-1].fragments
    run, (x, y, _, height) = text.run_of(line[-1], last.text, fonts), last.box
    kept = 1
    while kept < len(run.text) and x + text.advance(run.but(text=run.text[: kept + 1]), fonts) <= room:
        kept += 1
    width = text.advance(run.but(text=run.text[:kept]), fonts)
    line[-1].fragments = [replace(last, text=run.text[:kept], box=(x, y, width, height))]
    top = y + text.ascent(run, line[-1], fonts) - text.ascent(mark, block, fonts)
    box = x + width, top, text.advance(mark, fonts), height
    line.append(replace(line[-1], parent=block, style=block.style, fragments=[Fragment(_MARK, box, False)]))
