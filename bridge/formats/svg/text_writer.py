"""Writes text in the most editable form that keeps every line in its place.

Evenly spaced lines become a wrapping frame or Inkscape's own lines. Anything else is placed line by line.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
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


@dataclass(frozen=True)
class TextForm:
    frame: float | None = None  # the width at which Inkscape wraps it. Without one, each line ends with Enter
    placed: bool = False  # its lines have places of their own, and do not follow a change of size or spacing


def form_of(text: Text, fonts: FontSet) -> TextForm:
    lines = layout.lay_out(text, fonts)
    rtl, room, anchor, pitches = (
        lines[0].paragraph.rtl,
        text.width / text.stretch,
        _anchor(text, lines),
        _pitches(text, lines),
    )
    even = max(pitches) - min(pitches) < _EVEN and min(pitches) > 0.4 * max(line.tallest.size for line in lines)
    if not (even and all(abs(line.x - (room - line.shaped.width) * anchor) < _EVEN for line in lines if line.text)):
        return TextForm(placed=True)
    one_way = all(line.paragraph.rtl == rtl for line in lines)
    if any(run.letter_spacing for run in text.runs):
        one_way = one_way and not any(line.paragraph.two_way for line in lines)
    # Spacing after the last letter shifts a line element, unless that starts at the left, but no flowed line.
    shifted = any(_overhangs(lines)) and bool(anchor or rtl or not one_way)
    wrapped = any(line.wrapped for line in lines)
    if one_way and (wrapped or shifted) and (frame := _frame_width(text, lines)) is not None:
        return TextForm(frame)
    return TextForm(placed=shifted or any(map(_goes_on, lines)) or (wrapped and text.align == "justify"))


def _anchor(text: Text, lines: Sequence[PlacedLine]) -> float:
    return 1 if text.align == "justify" and lines[0].paragraph.rtl else layout.ANCHORS[text.align]


def _pitches(text: Text, lines: Sequence[PlacedLine]) -> list[float]:
    return [b.baseline - a.baseline for a, b in pairwise(lines)] or [text.line_height * lines[0].tallest.size]


def _overhangs(lines: Sequence[PlacedLine]) -> list[float]:
    """On any line but the last, Inkscape counts the spacing after the last letter as part of the line."""
    return [*(line.styles[-1].letter_spacing if line.text else 0 for line in lines[:-1]), 0]


def write_text(parent: Node, text: Text, fonts: FontSet) -> Node:
    lines, form = layout.lay_out(text, fonts), form_of(text, fonts)
    rtl, room, anchor = lines[0].paragraph.rtl, text.width / text.stretch, _anchor(text, lines)
    tallest = max((line.tallest for line in lines), key=lambda run: run.size)

    base = _run_style(tallest.but(underline=False, strike=False, rise=0)) | _side(anchor, rtl)
    style = base | {"line-height": _pitches(text, lines)[0] / tallest.size, "stroke": "none"}
    if form.frame is not None:
        style |= {"inline-size": f"{number(form.frame)}px", "white-space": "pre"}
        if text.align == "justify":
            style["text-align"] = "justify"
    node = add(parent, "text", x=text.x + room * anchor, y=text.y + lines[0].baseline, style=css(style))
    node.set(XML_SPACE, "preserve")
    heights = {(piece.face.typo_extents, piece.style.size) for line in lines for piece in line.shaped.pieces}
    # A span of another height would push its line's neighbours away; with no height of its own it cannot.
    flat = heights != {(fonts.face(tallest.font, tallest.weight, tallest.italic).typo_extents, tallest.size)}
    writer = _LineWriter(text, anchor, base, {"line-height": 0} if flat else {})
    if form.frame is None:
        writer.write_placed(node, lines, form.placed)
    else:
        writer.write_flowing(node, lines)
    return node


@dataclass(frozen=True)
class _LineWriter:
    text: Text
    anchor: float
    base: dict[str, object]  # the style that spans inherit
    always: dict[str, object]  # and what each must say all the same

    def write_flowing(self, node: Node, lines: Sequence[PlacedLine]) -> None:
        """The positions are for viewers that do not wrap."""
        for line, following in zip(lines, [*lines[1:], None], strict=True):
            span = self._span(node, line)
            self._write_runs(span, line, following.start if following else line.end, {})

    def write_placed(self, node: Node, lines: Sequence[PlacedLine], placed: bool) -> None:
        """Inkscape places a line element itself, but not the spans inside it."""
        holder, goes_on = node, False
        for line, following, overhang in zip(lines, [*lines[1:], None], _overhangs(lines), strict=True):
            paragraph, start = line.paragraph, line.start - line.paragraph_start
            nudge, tightened = overhang * (self.anchor - paragraph.rtl), {}
            # Where the line ends against its direction, that spacing lies inside it.
            tail = paragraph.opposed_tail(start, start + len(line.text)) - start
            if tail == 0:
                nudge += overhang if paragraph.rtl else -overhang
            elif tail < len(line.text):
                nudge, tightened = 0, {tail - 1: overhang}
            if not goes_on:
                holder = self._span(node, line)
                holder.set(ROLE, "line")
                if paragraph.rtl != lines[0].paragraph.rtl:
                    holder.set("style", css(_side(self.anchor, paragraph.rtl)))
            span = self._span(holder, line, nudge) if placed else holder
            if spacing := self._word_spacing(line):
                span.set("style", f"word-spacing:{number(spacing)}px")
            self._write_runs(span, line, line.end, tightened)
            goes_on = _goes_on(line)
            if goes_on and following and following.start > line.end:  # placed apart, so that it pushes nothing
                self._span(holder, line).text = " " * (following.start - line.end)

    def _span(self, parent: Node, line: PlacedLine, nudge: float = 0) -> Node:
        x = self.text.x + line.x + line.shaped.width * self.anchor + nudge
        return add(parent, "tspan", x=x, y=self.text.y + line.baseline)

    def _word_spacing(self, line: PlacedLine) -> float:
        if self.text.align != "justify" or " " not in line.text:
            return 0
        natural = line.paragraph.shape(line.start - line.paragraph_start, line.end - line.paragraph_start).width
        return (line.shaped.width - natural) / line.text.count(" ")

    def _write_runs(self, span: Node, line: PlacedLine, end: int, tightened: dict[int, float]) -> None:
        words = line.paragraph.text[line.start - line.paragraph_start : end - line.paragraph_start]
        words = words.ljust(end - line.start, "\n")
        styles = list(line.paragraph.styles[line.start - line.paragraph_start : end - line.paragraph_start])
        styles += [styles[-1] if styles else line.tallest] * (len(words) - len(styles))
        for index, by in tightened.items():
            styles[index] = styles[index].but(letter_spacing=styles[index].letter_spacing - by)
        inked = line.end - line.start
        styles[inked:] = [style.but(underline=False, strike=False) for style in styles[inked:]]
        runs = runs_of(words.replace("\t", " "), styles)
        for run in runs:
            changes = {name: value for name, value in _run_style(run).items() if value != self.base.get(name)}
            if changes := changes | self.always:
                add(span, "tspan", style=css(changes)).text = run.text
            elif len(runs) > 1:
                add(span, "tspan").text = run.text
            else:
                span.text = run.text


def _goes_on(line: PlacedLine) -> bool:
    """Whether the next line must stay in this one's paragraph: the order of two-way text depends on all of it."""
    return line.wrapped and line.paragraph.two_way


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
    if most == float("inf"):  # nothing wraps, and the box is too tight to be the frame
        return 2 * least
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
