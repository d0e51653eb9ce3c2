"""Lays out point text and flowed text by Inkscape's rules, which tests check against the real app."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import skia
from fontTools.misc.transform import Transform

from bridge.design import Line, Text, geometry, layout, paths
from bridge.design.fonts import Face, FontSet
from bridge.design.itemize import runs_of, starts_right_to_left
from bridge.design.model import Align
from bridge.design.shaping import Paragraph
from bridge.formats.svg import values
from bridge.formats.svg.characters import Character, Characters
from bridge.formats.svg.document import Document, Style
from bridge.formats.svg.outlines import region
from bridge.formats.svg.paints import Unsupported
from bridge.formats.xml import Node, local_name

_NORMAL_LINE_HEIGHT = 1.25
_FITS = 0.9  # Inkscape keeps a line if this much of its height is inside the frame


@dataclass
class _Line:
    characters: list[Character]
    left: float
    baseline: float
    ends_paragraph: bool = True
    right: float = 0


@dataclass(frozen=True)
class _Block:
    """A paragraph: its characters, and the newline that stands for it when it has none."""

    characters: list[Character]
    end: Character

    @property
    def style(self) -> Style:
        return (self.characters or [self.end])[0].style

    @property
    def rtl(self) -> bool:
        return self.style("direction") == "rtl"

    def align(self, flowed: bool) -> Align:
        name = self.style.flow_align if flowed else self.style("text-anchor")
        names: dict[str, Align] = {
            "middle": "center",
            "center": "center",
            "justify": "justify",
            "left": "left",
            "right": "right",
        }
        return names.get(name) or ("right" if (name == "end") != self.rtl else "left")


def words_of(document: Document, node: Node, style: Style, fonts: FontSet) -> str:
    characters = Characters(document, fonts, lambda _: None, relaid=True)
    characters.collect(node, style)
    return "".join("\n" * ("y" in char.place) + char.char for char in characters.all).strip()


class TextReader:
    def __init__(self, document: Document, node: Node, style: Style, fonts: FontSet, unsupported: Unsupported) -> None:
        self._document, self._node, self._style, self._fonts = document, node, style, fonts
        self._unsupported = unsupported
        # Releases before 0.92 spaced lines another way, and Inkscape keeps the look of their files.
        release = values.numbers(document.root.get(f"{{{values.INKSCAPE}}}version"))[:1]
        characters = Characters(document, fonts, unsupported, relaid=not release or release[0] >= 0.92)
        characters.collect(node, style)
        self._strut = Character("\n", style, characters.run_for(style))
        self._blocks = list(_blocks(characters.all, self._strut))
        self._origin = document.coordinate(node, "x", style), document.coordinate(node, "y", style)
        self._justified_to: float | None = None
        self._hidden_below: float | None = None

    def read(self, transform: Transform) -> tuple[Text | None, skia.Path | None]:
        """The element, and a canvas path that hides any lines that overflow their frame."""
        if not self._blocks:
            return None, None
        if geometry.is_skewed(transform):
            self._unsupported("skewed text")
        frame, width = self._frame(), self._style.length("inline-size", whole=self._document.viewport[0])
        flowed = frame is not None or width > 0
        lines = list(self._flow(frame, width) if flowed else self._point_lines())
        text, styles, placed = "", [], []
        for line in lines:
            placed.append(Line(start=len(text), x=line.left, baseline=line.baseline))
            text += "".join(char.char for char in line.characters) + "\n" * line.ends_paragraph
            styles += [char.run for char in line.characters]
            styles += [styles[-1] if styles else self._strut.run] * line.ends_paragraph
        inked = [block for block in self._blocks if block.characters] or self._blocks
        natural = all(block.rtl == starts_right_to_left(part) for block in inked for part in [_text(block.characters)])
        element = layout.from_lines(
            runs_of(text, styles),
            placed,
            transform,
            self._fonts,
            align=inked[0].align(flowed),
            direction="auto"
            if natural and len({block.rtl for block in inked}) > 1
            else "rtl"
            if inked[0].rtl
            else "ltr",
            justified_to=self._justified_to,
        )
        if self._hidden_below is None:
            return element, None
        return element, paths.transformed(paths.rect(-1e5, self._hidden_below - 1e5, 2e5, 1e5), transform)

    def _frame(self) -> skia.Path | None:
        if local_name(self._node) == "flowRoot":
            shapes, holes = self._node.findall("{*}flowRegion/*"), self._node.findall("{*}flowRegionExclude/*")
        else:
            shapes, holes = (self._document.targets(self._style(name)) for name in ("shape-inside", "shape-subtract"))
        if not shapes:
            return None
        frame = region(self._document, shapes, hidden_too=True)
        box, padding = paths.as_rect(frame), self._style.length("shape-padding")
        if box is None or holes:
            self._unsupported("text flowed into a shape")
        x, y, width, height = box or paths.bounds(frame)
        return paths.rect(x + padding, y + padding, max(0, width - 2 * padding), max(0, height - 2 * padding))

    def _paragraph(self, characters: Sequence[Character], rtl: bool) -> Paragraph:
        return Paragraph(_text(characters), [char.run for char in characters], "rtl" if rtl else "ltr", self._fonts)

    def _room(self, block: _Block, paragraph: Paragraph, start: int, end: int) -> tuple[float, float]:
        """A line's height above and below its baseline."""
        spans = [
            (style, item.face)
            for item in paragraph.items_in(start, end)
            for style in {
                id(c.style): c.style for c in block.characters[max(start, item.start) : min(end, item.end)]
            }.values()
        ]
        for char in [self._strut] if spans else [self._strut, block.end]:
            spans.append((char.style, self._fonts.face(char.run.font, char.run.weight, char.run.italic)))
        boxes = [_inline_box(style, face) for style, face in spans]
        return max(above for above, _ in boxes), max(below for _, below in boxes)

    def _point_lines(self) -> Iterator[_Line]:
        baseline, below = self._origin[1], None
        for block in self._blocks:
            above, next_below = self._room(
                block, self._paragraph(block.characters, block.rtl), 0, len(block.characters)
            )
            baseline, below = baseline if below is None else baseline + below + above, next_below
            lines = self._chunks(block, baseline)
            yield from lines
            if any("y" in char.place for char in block.characters):
                baseline = lines[-1].baseline

    def _chunks(self, block: _Block, y: float) -> list[_Line]:
        """Each absolute position starts a chunk with its own anchor. Chunks that follow on a baseline are one line."""
        characters, x = block.characters, self._origin[0]
        starts = [i for i, char in enumerate(characters) if i == 0 or "x" in char.place or "y" in char.place]
        lines: list[_Line] = []
        for start, end in pairwise([*starts, len(characters)]):
            place = characters[start].place
            baseline = place.get("y", y) + place.get("dy", 0)
            chunk = _kerned(characters[start:end])
            y = baseline + sum(char.place.get("dy", 0) for char in chunk[1:])
            paragraph = self._paragraph(chunk, block.rtl)
            # Inkscape anchors a line without one of its trailing spaces.
            anchored = paragraph.shape(0, len(chunk) - (chunk[-1].char == " ")).width
            left = (
                place.get("x", x)
                + place.get("dx", 0)
                - anchored * layout.ANCHORS[_Block(chunk, block.end).align(False)]
            )
            whole = paragraph.shape(0, len(chunk)).width
            x = left + whole
            previous = lines[-1] if lines else None
            if previous and abs(previous.baseline - baseline) < 1e-3 and left > previous.left and not block.rtl:
                last = previous.characters[-1]
                previous.characters[-1] = replace(last, run=last.run.but(letter_spacing=left - previous.right))
                previous.characters += chunk
                previous.right = x
                continue
            if block.rtl:  # trailing spaces are on the left, and the element's lines start after them
                left += anchored - paragraph.shape(0, paragraph.visible_end(0, len(chunk))).width
            lines.append(_Line(chunk, left, baseline, right=x))
        return lines or [_Line([], x, y)]

    def _flow(self, frame: skia.Path | None, inline_size: float) -> Iterator[_Line]:
        top: float | None
        shown = False
        if frame is None:
            anchor = layout.ANCHORS[_Block([], self._strut).align(False)]
            left, top, width, bottom = self._origin[0] - inline_size * anchor, None, inline_size, math.inf
        else:
            left, top, width, height = paths.bounds(frame)
            bottom = top + height
        for block in self._blocks:
            characters = _kerned(block.characters)
            paragraph, align = self._paragraph(characters, block.rtl), block.align(True)
            for start, end in pairwise([*paragraph.wrap(width), len(characters)]):
                above, below = self._room(block, paragraph, start, end)
                top = self._origin[1] - above if top is None else top
                shaped = paragraph.shape(start, paragraph.visible_end(start, end))
                overflows = top + _FITS * (above + below) > bottom or (
                    frame is not None and shaped.width > width + 0.01
                )
                if overflows and self._hidden_below is None:
                    # The hidden lines are kept, but moved clear of the last visible line's descenders.
                    gap = 2 * max(char.run.size for char in [*characters, block.end])
                    self._hidden_below, top = top + gap / 2 * shown, top + gap
                shown = True
                justified = align == "justify" and end < len(characters)
                if justified:
                    self._justified_to = left + width
                spare = 0 if justified else width - shaped.width
                x = left + spare * (1 if align == "justify" and block.rtl else layout.ANCHORS[align])
                yield _Line(characters[start:end], x, top + above, end == len(characters))
                top += above + below


def _text(characters: Sequence[Character]) -> str:
    return "".join(char.char for char in characters)


def _blocks(characters: list[Character], last: Character) -> Iterator[_Block]:
    start = 0
    for index, char in enumerate(characters):
        if char.char == "\n":
            yield _Block(characters[start:index], char)
            start = index + 1
    if start < len(characters):
        yield _Block(characters[start:], last)


def _kerned(characters: Sequence[Character]) -> list[Character]:
    """Manual kerning becomes spacing after the character before, and vertical nudges become `rise`."""
    result, drop = list(characters[:1]), 0.0
    for char in characters[1:]:
        if dx := char.place.get("dx"):
            result[-1] = replace(result[-1], run=result[-1].run.but(letter_spacing=result[-1].run.letter_spacing + dx))
        drop += char.place.get("dy", 0)
        result.append(replace(char, run=char.run.but(rise=char.run.rise - drop)) if drop else char)
    return result


def _inline_box(style: Style, face: Face) -> tuple[float, float]:
    """Inkscape scales a font's typographic ascent and descent to add up to one em."""
    size, given = style.font_size, style("line-height", "normal")
    height = values.length(given, default=_NORMAL_LINE_HEIGHT) * (
        size if given == "normal" or given[-1] in "0123456789." else 1
    )
    ascent, descent = face.typo_extents
    above = size * ascent / (ascent + descent) + (height - size) / 2
    return above, height - above
