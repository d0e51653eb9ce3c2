"""Lays out point text and flowed text by Inkscape's rules, which tests check against the real app."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import skia
from fontTools.misc.transform import Transform

from bridge.design import Line, Shape, Text, geometry, layout, paths
from bridge.design.fonts import Face, FontSet
from bridge.design.itemize import runs_of, starts_right_to_left
from bridge.design.model import Align
from bridge.design.shaping import Paragraph
from bridge.formats.figures import Figure, shapes_of
from bridge.formats.pieces import GAP
from bridge.formats.svg import values
from bridge.formats.svg.characters import Character, Characters
from bridge.formats.svg.document import SvgDocument, SvgStyle
from bridge.formats.svg.outlines import region
from bridge.formats.svg.paints import Unsupported
from bridge.formats.xml import Node, local_name

_NORMAL_LINE_HEIGHT = 1.25
_ALIGNS: dict[str, Align] = {
    "middle": "center", "center": "center", "justify": "justify", "left": "left", "right": "right",
}  # fmt: skip
_SPLITS_WORDS = 4  # in a frame at least this many line heights wide; a narrower one hides a word that does not fit
_PLAIN_LIGATURES = 30  # px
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
    """Characters up to a newline. `style`, that of the paragraph's first character, sets direction and alignment."""

    characters: list[Character]
    style: SvgStyle
    end: Character | None  # None at the end of the text

    @property
    def rtl(self) -> bool:
        return self.style("direction") == "rtl"

    def align(self, flowed: bool) -> Align:
        name = self.style.flow_align if flowed else self.style("text-anchor")
        return _ALIGNS.get(name) or ("right" if (name == "end") != self.rtl else "left")


def words_of(document: SvgDocument, node: Node, style: SvgStyle, fonts: FontSet) -> str:
    characters = Characters(document, fonts, lambda _: None, relaid=True)
    characters.collect(node, style)
    return "".join("\n" * ("y" in char.place) + char.char for char in characters.all).strip()


class TextReader:
    def __init__(
        self, document: SvgDocument, node: Node, style: SvgStyle, fonts: FontSet, unsupported: Unsupported
    ) -> None:
        self._document, self._node, self._style, self._fonts = document, node, style, fonts
        self._unsupported = unsupported
        self._frame = self._find_frame()
        self._inline_size = style.length("inline-size", whole=document.viewport[0])
        self._flowed = self._frame is not None or self._inline_size > 0
        # Releases before 0.92 spaced lines another way, and Inkscape keeps the look of their files.
        characters = Characters(document, fonts, unsupported, document.release >= 0.92, self._flowed)
        characters.collect(node, style)
        self._pen = characters.pens.pop() if len(characters.pens) == 1 else None
        self._strut = Character("\n", style, characters.run_for(style))
        self._blocks = list(_blocks(characters.all))
        first_span = next(node.iterchildren("{*}tspan"), node) if self._flowed else node
        self._origin = [document.coordinate(node if node.get(name) else first_span, name, style) for name in "xy"]
        self._justified_to: float | None = None
        self._hidden_below: float | None = None

    def read(self, transform: Transform) -> tuple[Text | None, skia.Path | None]:
        """The element, and a canvas path that hides any lines that overflow their frame."""
        if not self._blocks:
            return None, None
        if geometry.is_skewed(transform):
            self._unsupported("skewed text")
        lines = list(self._flow() if self._flowed else self._point_lines())
        text, styles, placed = "", [], []
        for line in lines:
            if self._document.as_drawn:
                line.characters = list(_with_whole_ligatures(line.characters, geometry.scales(transform)[1]))
            placed.append(Line(start=len(text), x=line.left, baseline=line.baseline + self._drop(line)))
            text += "".join(char.char for char in line.characters) + "\n" * line.ends_paragraph
            styles += [char.run for char in line.characters]
            styles += [styles[-1] if styles else self._strut.run] * line.ends_paragraph
        inked = [block for block in self._blocks if block.characters] or self._blocks
        direction = "rtl" if inked[0].rtl else "ltr"
        if len({block.rtl for block in inked}) > 1:
            if not all(block.rtl == starts_right_to_left(_text(block.characters)) for block in inked):
                self._unsupported("paragraphs that run against their letters' direction")
            direction = "auto"
        element = layout.from_lines(
            runs_of(text, styles),
            placed,
            transform,
            self._fonts,
            align=inked[0].align(self._flowed),
            direction=direction,
            justified_to=self._justified_to,
        )
        if self._hidden_below is None:
            return element, None
        return element, paths.transformed(paths.rect(-1e5, self._hidden_below - 1e5, 2e5, 1e5), transform)

    def outline(self, text: Text, transform: Transform) -> list[Shape]:
        """A design's text has no stroke, so one around all the letters is a shape of its own."""
        if self._pen is None:
            return []
        letters, to_user = skia.Path(), transform.inverse().transform(geometry.placement(text))
        for _, path in layout.outlines(text, self._fonts):
            letters.addPath(paths.transformed(path, to_user))
        return shapes_of(Figure(letters), transform, None, self._pen)

    def _drop(self, line: _Line) -> float:
        """How far `dominant-baseline` lowers a line."""
        run = (line.characters or [self._strut])[0].run
        face = self._fonts.face(run.font, run.weight, run.italic)
        ascent = face.typo_extents[0] / sum(face.typo_extents)
        descent = 1 - ascent
        if self._document.as_browser:
            ascent, descent, _ = face.extents
        drops = {
            "hanging": 0.8 * ascent, "central": (ascent - descent) / 2, "middle": face.x_height / 2,
            "mathematical": 0.6 * face.x_height, "text-before-edge": ascent,
            "text-after-edge": -descent, "ideographic": -descent,
        }  # fmt: skip
        return run.size * drops.get(self._blocks[0].style("dominant-baseline"), 0)

    def _find_frame(self) -> skia.Path | None:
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
        counts_end = block.end and end == len(block.characters) and (block.end.ends_paragraph or not spans)
        for char in [self._strut, block.end] if block.end and counts_end else [self._strut]:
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
        block_paragraph, onward = self._paragraph(characters, block.rtl), -1 if block.rtl else 1
        # The order of two-way text depends on the whole paragraph, so there a new line must not start another.
        two_way = len(starts) > 1 and block_paragraph.two_way
        soft_breaks = set(block_paragraph.breaks[:-1] if two_way else ())
        for start, end in pairwise([*starts, len(characters)]):
            place, previous = characters[start].place, lines[-1] if lines else None
            baseline, dx = place.get("y", y) + place.get("dy", 0), place.get("dx", 0)
            chunk = self._ligated(_kerned(characters[start:end], onward))
            y = baseline + sum(char.place.get("dy", 0) for char in chunk[1:])
            paragraph = self._paragraph(chunk, block.rtl)
            whole = paragraph.shape(0, len(chunk)).width
            advance = whole + chunk[-1].run.letter_spacing
            aligned = _aligned_width(block, paragraph, 0, len(chunk)) if end == len(characters) else advance
            anchor = layout.ANCHORS[block.align(False)] - block.rtl
            edge = place.get("x", x) + dx - (aligned + dx * onward) * anchor  # where reading starts
            x = edge + advance * onward
            if previous and abs(previous.baseline - baseline) < 1e-3:
                joins = edge > previous.left and not block.rtl and not two_way
                if joins and not self._is_kerning(previous.characters[-1], chunk[0], edge - previous.right):
                    previous.characters[-1] = _spaced(previous.characters[-1], edge - previous.right)
                if joins or paragraph.text.isspace():
                    previous.characters += chunk
                    previous.right, previous.ends_paragraph = x, end not in soft_breaks
                    continue
            inked = paragraph.shape(0, paragraph.visible_end(0, len(chunk))).width
            # What follows letters that run against the paragraph lies on their inner side, and pushes them out.
            tail = block_paragraph.opposed_tail(start, end) - start
            if tail == 0:
                edge += (aligned - inked) * onward
            elif tail < len(chunk):
                chunk[tail - 1] = _spaced(chunk[tail - 1], aligned - inked)
                inked = aligned
            lines.append(_Line(chunk, edge - inked * block.rtl, baseline, end not in soft_breaks, x))
        return lines or [_Line([], x, y)]

    def _is_kerning(self, before: Character, after: Character, gap: float) -> bool:
        """Whether the font itself puts this gap between the two, as in text that was placed letter by letter."""
        pair = self._paragraph([before, after], False)
        apart = pair.shape(0, 1).width + before.run.letter_spacing + pair.shape(1, 2).width
        return abs(pair.shape(0, 2).width - apart - gap) < 0.01

    def _flow(self) -> Iterator[_Line]:
        top: float | None
        if self._frame is None:
            anchor = layout.ANCHORS[_Block([], self._style, None).align(False)]
            left, top, width, bottom = self._origin[0] - self._inline_size * anchor, None, self._inline_size, math.inf
        else:
            left, top, width, height = paths.bounds(self._frame)
            bottom = top + height
        shown = False
        for block in self._blocks:
            characters = self._ligated(block.characters)
            paragraph, align = self._paragraph(characters, block.rtl), block.align(True)
            for start, end in self._wrap(block, paragraph, width):
                above, below = self._room(block, paragraph, start, _tried_end(paragraph, start, end, width))
                top = self._origin[1] - above if top is None else top
                inked = paragraph.shape(start, paragraph.visible_end(start, end)).width
                if (top + _FITS * (above + below) > bottom or inked > width + 0.1) and self._hidden_below is None:
                    # The hidden lines are kept, but moved clear of the last visible line's descenders.
                    gap = 2 * max(char.run.size for char in [*characters, self._strut])
                    self._hidden_below, top = top + gap / 2 * shown, top + gap
                shown, x = True, left
                if align == "justify" and end < len(characters):
                    self._justified_to = left + width
                else:
                    aligned = _aligned_width(block, paragraph, start, end)
                    x += (width - aligned) * (1 if align == "justify" and block.rtl else layout.ANCHORS[align])
                    x += (aligned - inked) * block.rtl
                yield _Line(characters[start:end], x, top + above, end == len(characters))
                top += above + below

    def _wrap(self, block: _Block, paragraph: Paragraph, width: float) -> Iterator[tuple[int, int]]:
        start, length = 0, len(paragraph.text)
        while True:
            height = sum(self._room(block, paragraph, start, min(length, start + 1)))
            end = paragraph.line_end(start, width, split_words=width >= _SPLITS_WORDS * height)
            yield start, end
            if (start := end) >= length:
                return

    def _ligated(self, characters: list[Character]) -> list[Character]:
        """Inkscape keeps a ligature in spaced text, and puts all its letters' spacing after it."""
        if not any(char.run.letter_spacing and char.style.has_ligatures for char in characters):
            return characters
        tight = [char.run.but(letter_spacing=0) for char in characters]
        places = Paragraph(_text(characters), tight, "ltr", self._fonts).shape(0, len(characters)).chars
        result = list(characters)
        for index, char in enumerate(characters[1:], 1):
            before = result[index - 1]
            if places[index] == places[index - 1] and char.char.isascii() and char.style.has_ligatures:
                spacing = before.run.letter_spacing + char.run.letter_spacing
                result[index - 1] = replace(before, run=tight[index - 1], ends_ligature=False)
                result[index] = replace(char, run=char.run.but(letter_spacing=spacing), ends_ligature=True)
        return result


def _with_whole_ligatures(characters: list[Character], scale: float) -> Iterator[Character]:
    """Spacing on a ligature's last letter undoes it, which shows in large text."""
    for char in characters:
        if char.ends_ligature and char.run.size * scale > _PLAIN_LIGATURES:
            yield replace(char, run=char.run.but(letter_spacing=0.0))
            yield replace(char, char=GAP)
        else:
            yield char


def _tried_end(paragraph: Paragraph, start: int, end: int, width: float) -> int:
    """A flowed line is as tall as all that Inkscape tried on it, up to the first letter that did not fit."""
    while end < len(paragraph.text) and paragraph.measure(start, end) <= width:
        end += 1
    return end


def _aligned_width(block: _Block, paragraph: Paragraph, start: int, end: int) -> float:
    """What Inkscape aligns a line by: it leaves out one last space or newline, except before a line element."""
    if end == len(paragraph.text) and block.end:
        spacing = paragraph.styles[end - 1].letter_spacing if end > start and block.end.ends_paragraph else 0
        return paragraph.shape(start, end).width + spacing
    return paragraph.shape(start, end - paragraph.text.endswith(" ", start, end)).width


def _text(characters: Sequence[Character]) -> str:
    return "".join(char.char for char in characters)


def _blocks(characters: list[Character]) -> Iterator[_Block]:
    start = lead = 0
    for index, char in enumerate(characters):
        if char.char == "\n":
            yield _Block(characters[start:index], characters[lead].style, char)
            start = index + 1
            lead = start if char.ends_paragraph else lead
    if start < len(characters):
        yield _Block(characters[start:], characters[lead].style, None)


def _spaced(char: Character, more: float) -> Character:
    return replace(char, run=char.run.but(letter_spacing=char.run.letter_spacing + more)) if abs(more) > 1e-4 else char


def _kerned(characters: Sequence[Character], onward: int) -> list[Character]:
    """Manual kerning becomes spacing after the character before, and vertical nudges become `rise`."""
    result, drop = list(characters[:1]), 0.0
    for char in characters[1:]:
        result[-1] = _spaced(result[-1], char.place.get("dx", 0) * onward)
        drop += char.place.get("dy", 0)
        result.append(replace(char, run=char.run.but(rise=char.run.rise - drop)) if drop else char)
    return result


def _inline_box(style: SvgStyle, face: Face) -> tuple[float, float]:
    """Inkscape scales a font's typographic ascent and descent to add up to one em."""
    size, given = style.font_size, style("line-height", "normal")
    height = values.length(given, default=_NORMAL_LINE_HEIGHT) * (
        size if given == "normal" or given[-1] in "0123456789." else 1
    )
    ascent, descent = face.typo_extents
    above = size * ascent / (ascent + descent) + (height - size) / 2
    return above, height - above
