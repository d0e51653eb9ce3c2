"""Writes text in the most editable form that keeps every line in its place.

Evenly spaced lines become a wrapping frame or Inkscape's own lines. Anything else is placed line by line.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from tinycss2.serializer import serialize_string_value

from bridge.design import Run, Text, layout
from bridge.design.fonts import FontSet
from bridge.design.itemize import runs_of
from bridge.design.layout import PlacedLine
from bridge.design.paths import number
from bridge.formats.svg.markup import add, css, solid
from bridge.formats.svg.values import ROLE, XML_SPACE
from bridge.formats.xml import Node

_EVEN = 0.02
_WRAP_MARGIN = 0.25  # how far a frame's edge must be from changing a line break


def write_text(parent: Node, text: Text, fonts: FontSet) -> Node:
    lines = layout.lay_out(text, fonts)
    anchor, room = layout.ANCHORS[text.align], text.width / text.stretch
    pitches = [b.baseline - a.baseline for a, b in pairwise(lines)] or [text.line_height * lines[0].tallest.size]
    tallest = max((line.tallest for line in lines), key=lambda run: run.size)
    even = max(pitches) - min(pitches) < _EVEN and min(pitches) > 0.4 * tallest.size
    if text.align == "justify" and lines[0].paragraph.rtl:
        anchor = 1
    even = even and all(abs(line.x - (room - line.shaped.width) * anchor) < _EVEN for line in lines if line.text)
    wrapped, one_way = any(line.wrapped for line in lines), len({line.paragraph.rtl for line in lines}) == 1
    frame = _frame_width(text, lines) if even and wrapped and one_way else None
    even = even and (frame is not None or not wrapped or text.align != "justify")
    # Inkscape counts the spacing after a line's last letter when it aligns any line element but the last.
    nudges = [line.styles[-1].letter_spacing * (anchor - line.paragraph.rtl) if line.text else 0 for line in lines[:-1]]

    base = _run_style(tallest.but(underline=False, strike=False, rise=0)) | _side(anchor, lines[0].paragraph.rtl)
    style = base | {"line-height": pitches[0] / tallest.size, "stroke": "none"}
    if frame is not None:
        style |= {"inline-size": f"{number(frame)}px", "white-space": "pre"}
        if text.align == "justify":
            style["text-align"] = "justify"
    node = add(parent, "text", x=text.x + room * anchor, y=text.y + lines[0].baseline, style=css(style))
    node.set(XML_SPACE, "preserve")
    faces = {(piece.face, piece.style.size) for line in lines for piece in line.shaped.pieces}
    # A span of another font or size would push its line's neighbours away; with no height of its own it cannot.
    flat = (
        {"line-height": 0}
        if faces != {(fonts.face(tallest.font, tallest.weight, tallest.italic), tallest.size)}
        else {}
    )

    for line, following, nudge in zip(lines, [*lines[1:], None], [*nudges, 0], strict=True):
        place = {"x": text.x + line.x + line.shaped.width * anchor, "y": text.y + line.baseline}
        span = add(node, "tspan", **place)
        words, styles = line.text, list(line.styles)
        own = _side(anchor, line.paragraph.rtl) if line.paragraph.rtl != lines[0].paragraph.rtl else {}
        if frame is not None and following:
            words = text.text[line.start : following.start]
            styles += line.paragraph.styles[line.end - line.paragraph_start :][: len(words) - len(styles)]
            styles += [styles[-1] if styles else tallest.but(text="")] * (len(words) - len(styles))
        elif frame is None:
            span.set(ROLE, "line")
            if not even or any(nudges):  # Inkscape places a line element itself, but not the spans inside it
                span = add(span, "tspan", x=place["x"] + nudge, y=place["y"])
        if frame is None and text.align == "justify" and line.wrapped and " " in words:
            natural = line.paragraph.shape(line.start - line.paragraph_start, line.end - line.paragraph_start).width
            own["word-spacing"] = f"{number((line.shaped.width - natural) / words.count(' '))}px"
        runs = runs_of(words.replace("\t", " "), styles)
        for run in runs:
            changes = {name: value for name, value in _run_style(run).items() if value != base.get(name)} | flat
            if len(runs) == 1 and not changes:
                span.text = run.text
            else:
                add(span, "tspan", **({"style": css(changes)} if changes else {})).text = run.text
        if own:
            span.set("style", css(own))
    return node


def _frame_width(text: Text, lines: Sequence[PlacedLine]) -> float | None:
    """A width at which the text wraps as it does now, and is safely far from wrapping otherwise."""
    spans = [(line, line.start - line.paragraph_start, line.end - line.paragraph_start) for line in lines]
    least = max(line.paragraph.measure(start, end) for line, start, end in spans) + _WRAP_MARGIN
    most = float("inf")
    for (line, start, _), (_, cut, _) in pairwise(spans):
        if line.wrapped:
            if cut not in line.paragraph.breaks:
                return None
            most = min(most, line.paragraph.measure(start, line.paragraph.next_break(cut)) - _WRAP_MARGIN)
    room = text.width / text.stretch
    if least <= room <= most:
        return room
    return (least + most) / 2 if least <= most and text.align != "justify" else None


def _side(anchor: float, rtl: bool) -> dict[str, object]:
    name = "middle" if anchor == 0.5 else "end" if bool(anchor) != rtl else "start"
    return {"direction": "rtl" if rtl else "ltr", "text-anchor": name, "text-align": name.replace("middle", "center")}


def _run_style(run: Run) -> dict[str, object]:
    style: dict[str, object] = {
        "font-family": f'"{serialize_string_value(run.font)}"',
        "font-size": f"{number(run.size)}px",
        "font-weight": min(900, max(100, round(run.weight, -2))),  # Inkscape reads no other weights
        "font-style": "italic" if run.italic else "normal",
        "letter-spacing": f"{number(run.letter_spacing)}px",
        "font-variant-ligatures": "no-common-ligatures" if run.letter_spacing else "normal",
        **solid("fill", "fill-opacity", run.color),
    }
    if run.underline or run.strike:
        style["text-decoration"] = " ".join(["underline"] * run.underline + ["line-through"] * run.strike)
    if run.rise:
        style["baseline-shift"] = f"{number(run.rise)}px"
    return style
