"""Turns a paragraph into positioned glyphs with HarfBuzz, the shaper that all the apps use, and finds its breaks."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate, takewhile

import regex
import uharfbuzz as hb
from uniseg.linebreak import line_break_boundaries

from bridge.design.fonts import Face, FontSet
from bridge.design.itemize import Item, itemize, starts_right_to_left, styles_of
from bridge.design.model import Run

SPACES = " \t\u3000"  # these hang past the end of a line
_NO_LIGATURES = {"liga": False, "clig": False}
_CLUSTER = regex.compile(r"\X")
_WORD = regex.compile(r" *[^ ]+(?: +[!?;:,.)\]}/]+[^ ]*)* *| +")  # no line starts with closing punctuation
_PLAIN_WORD = regex.compile(r" *[\p{Latin}\p{Cyrillic}\p{Greek}\d']*[.,:;!?]* *")


@dataclass(frozen=True)
class Piece:
    """Glyphs of one item. Positions are pixels from the line's left edge and baseline."""

    style: Run
    face: Face
    main_face: Face  # the style's own font, which places the underline even below fallback letters
    glyphs: list[tuple[int, float, float]]
    left: float
    right: float
    clusters: list[tuple[int, float]]  # for each glyph: its first character's offset in the paragraph, and its advance


@dataclass(frozen=True)
class ShapedLine:
    pieces: list[Piece]
    width: float  # without the letter spacing after the last character
    chars: dict[int, tuple[float, Face]]  # by offset in the paragraph: the left edge and the font


class Paragraph:
    """Text without a newline."""

    widens_hangul_spaces = False  # by the font's `calt`. GIMP does; Inkscape and Impress do not

    def __init__(self, text: str, styles: Sequence[Run], direction: str, fonts: FontSet, kerning: bool = True) -> None:
        self.text, self.styles, self.fonts, self.kerning = text, styles, fonts, kerning
        self.rtl = starts_right_to_left(text) if direction == "auto" else direction == "rtl"
        self.items = itemize(text, styles, self.rtl, fonts)
        self.two_way = any(item.level for item in self.items)
        self._item_ends = [item.end for item in self.items]

    def items_in(self, start: int, end: int) -> Iterator[Item]:
        for index in range(bisect_right(self._item_ends, start), len(self.items)):
            if self.items[index].start >= end or start >= end:
                return
            yield self.items[index]

    def visible_end(self, start: int, end: int) -> int:
        while end > start and self.text[end - 1] in SPACES:
            end -= 1
        return end

    def opposed_tail(self, start: int, end: int) -> int:
        """Where the stretch that ends a line and runs against the paragraph begins; `end` if there is none."""
        for item in reversed(list(self.items_in(start, end))):
            if item.level % 2 == self.rtl:
                return min(item.end, end)
        return start

    def _glyphs(self, item: Item, start: int, end: int) -> Iterator[tuple[int, int, float, float, float]]:
        """Glyph, character offset, advance, and x and y offsets, left to right."""
        first, last = max(start, item.start), min(end, item.end)
        context = max(start, first - 5)  # so that Arabic joins across a change of colour
        buffer = hb.Buffer()
        around = self.text[context : min(end, last + 5)].replace("\t", " ")
        buffer.add_codepoints([ord(char) for char in around], first - context, last - first)
        buffer.direction = "rtl" if item.level % 2 else "ltr"
        buffer.script = item.script
        buffer.language = "en"
        spacing = item.style.letter_spacing
        features = (_NO_LIGATURES if spacing else {}) | ({} if self.kerning else {"kern": False})
        plain_spaces = item.script == "Hang" and not self.widens_hangul_spaces
        hb.shape(item.face.font, buffer, features | ({"calt": False} if plain_spaces else {}))
        scale = item.style.size / item.face.units
        infos = buffer.glyph_infos
        for index, (info, place) in enumerate(zip(infos, buffer.glyph_positions, strict=True)):
            after = index + (-1 if item.level % 2 else 1)  # spacing follows a letter in its reading direction
            gap = spacing * (infos[after].cluster != info.cluster if 0 <= after < len(infos) else last < end)
            dx = place.x_offset * scale + gap * (item.level % 2)
            yield info.codepoint, info.cluster + context, place.x_advance * scale + gap, dx, -place.y_offset * scale

    def shape(self, start: int, end: int, word_spacing: float = 0) -> ShapedLine:
        chars: dict[int, tuple[float, Face]] = {}
        pieces, x = [], 0.0
        for item in _visual_order(list(self.items_in(start, end))):
            glyphs, clusters, left = [], [], x
            for glyph, offset, advance, dx, dy in self._glyphs(item, start, end):
                glyphs.append((glyph, x + dx, dy - item.style.rise))
                clusters.append((offset, advance))
                chars.setdefault(offset, (x, item.face))
                x += advance + word_spacing * (self.text[offset] == " ")
            main_face = self.fonts.face(item.style.font, item.style.weight, item.style.italic)
            pieces.append(Piece(item.style, item.face, main_face, glyphs, left, x, clusters))
        for offset in range(start + 1, end):  # the later characters of a ligature
            chars.setdefault(offset, chars[offset - 1])
        return ShapedLine(pieces, x, chars)

    def _character_widths(self) -> list[float]:
        widths = [0.0] * len(self.text)
        for item in self.items:
            for _, offset, advance, _, _ in self._glyphs(item, 0, len(self.text)):
                widths[offset] += advance
        return widths

    @cached_property
    def _advances(self) -> list[float]:
        """The width of the text before each offset."""
        advances = self._character_widths()
        advances[-1:] = [advance + self.styles[-1].letter_spacing for advance in advances[-1:]]
        return [0.0, *accumulate(advances)]

    def measure(self, start: int, end: int) -> float:
        """The width of a line that holds this stretch."""
        end = self.visible_end(start, end)
        return self._advances[end] - self._advances[start] - (self.styles[end - 1].letter_spacing if end > start else 0)

    @cached_property
    def breaks(self) -> list[int]:
        """Offsets where a line may end, by Unicode's rules."""
        return [word.start() + end for word in _WORD.finditer(self.text) for end in _breaks_in(word[0])] or [0]

    def next_break(self, start: int) -> int:
        return self.breaks[min(bisect_right(self.breaks, start), len(self.breaks) - 1)]

    def line_end(self, start: int, width: float, split_words: bool = False) -> int:
        """Where a line from `start` ends. A word wider than the line overflows, unless `split_words`."""
        if start == len(self.text) or self.measure(start, len(self.text)) <= width:  # an indent can leave no room
            return len(self.text)
        end = self.next_break(start)
        if split_words and self.measure(start, end) > width:
            cuts = (cluster.end() for cluster in _CLUSTER.finditer(self.text, start, end))
            first = next(cuts)
            return max(takewhile(lambda cut: self.measure(start, cut) <= width, cuts), default=first)
        while end < len(self.text) and self.measure(start, self.next_break(end)) <= width:
            end = self.next_break(end)
        return end

    def wrap(self, width: float, split_words: bool = False) -> list[int]:
        """The start of each line."""
        starts = [0]
        while (end := self.line_end(starts[-1], width, split_words)) < len(self.text):
            starts.append(end)
        return starts


def paragraphs(runs: Sequence[Run], direction: str, fonts: FontSet) -> Iterator[tuple[int, Paragraph]]:
    """Each paragraph with its offset in the joined text."""
    styles, offset = styles_of(runs), 0
    for text in "".join(run.text for run in runs).split("\n"):
        yield offset, Paragraph(text, styles[offset : offset + len(text)], direction, fonts)
        offset += len(text) + 1


@lru_cache(maxsize=4096)
def _breaks_in(word: str) -> tuple[int, ...]:
    # uniseg is slow, and most words have no break inside.
    return (len(word),) if _PLAIN_WORD.fullmatch(word) else tuple(line_break_boundaries(word))


def _visual_order(items: list[Item], level: int = 0) -> list[Item]:
    """Rule L2: reverse every stretch at each odd level."""
    groups: list[list[Item]] = []
    for item in items:
        if item.level > level and groups and groups[-1][0].level > level:
            groups[-1].append(item)
        else:
            groups.append([item])
    if level % 2:
        groups.reverse()
    return [item for group in groups for item in (_visual_order(group, level + 1) if group[0].level > level else group)]
