"""How Pango, which GIMP sets text with, shapes a line: as the design does, but in whole pixels."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import accumulate

from bridge.design import Run
from bridge.design.fonts import Face, FontSet
from bridge.design.itemize import Item, itemize
from bridge.design.shaping import Paragraph, ShapedLine

SPACER = "\u200b"  # it has no ink or width, but can carry spacing and a rise
MARKS = {"ltr": "\u200e", "rtl": "\u200f"}  # at a paragraph's start, they set its direction
INVISIBLE = (SPACER, *MARKS.values())

_IDEOGRAPHIC = ("Hani", "Hira", "Kana", "Hang", "Bopo")
_HANGING = {"Deva": "\u0915", "Beng": "\u0995", "Guru": "\u0a15", "Gujr": "\u0a95", "Tibt": "\u0f40"}  # and a letter
_CONTEXT = 8  # characters
_SPACES_TO_A_TAB = 8
_NO_LIGATURES = 1e-9  # as letter spacing


def nearest(value: float) -> int:
    return math.floor(value + 0.5)


def _before(spacing: float) -> float:
    """The part of letter spacing that goes before the letter."""
    return nearest(spacing / 2) if float(spacing).is_integer() else spacing / 2


def font_extents(style: Run, face: Face) -> tuple[int, int]:
    """Above and below the baseline."""
    above, below = (math.ceil(round(extent * style.size * 1024) / 1024) for extent in face.extents[:2])
    return above, below


@lru_cache(maxsize=1024)
def _baseline(face: Face, of_script: str, script: str) -> float:
    """In ems, how high the baseline that `of_script` aligns to is in text of `script`."""
    tag = "icfb" if of_script in _IDEOGRAPHIC else "hang" if of_script in _HANGING else "romn"
    if (stated := face.font.get_layout_baseline(tag, "LTR", script.lower(), "dflt")) is not None:
        return float(stated / face.units)
    ascent, descent, _ = face.extents
    if tag == "icfb":
        return (ascent + descent) / 10 - descent
    if tag == "hang":
        glyph = script in _HANGING and face.font.get_nominal_glyph(ord(_HANGING[script]))
        return float(face.font.get_glyph_extents(glyph).y_bearing / face.units) if glyph else 0.6
    return 0


@dataclass(frozen=True)
class PangoLine:
    shaped: ShapedLine
    shift: float  # letter spacing is trimmed at both ends
    width: float
    places: dict[int, float]  # of each letter with ink, by offset, from `shift`
    lifts: dict[int, float]  # of letters that are aligned to another script's baseline
    widened: dict[int, float]  # tabs, and the spaces of a justified line
    hangul_spaces: dict[int, float]  # how much wider the font makes each than a design does


class PangoParagraph(Paragraph):
    widens_hangul_spaces = True

    def __init__(
        self, text: str, styles: Sequence[Run], kerning: Mapping[int, float], direction: str, fonts: FontSet
    ) -> None:
        spaced = [
            style.but(letter_spacing=style.letter_spacing + kerning[offset]) if offset in kerning else style
            for offset, style in enumerate(styles)
        ]
        super().__init__(text, spaced, direction, fonts)
        # A change of colour or of underline does not interrupt kerning.
        plain = {style: style.but(color="#000000", underline=False, strike=False) for style in set(spaced)}
        self._shaped_together = itemize(text, [plain[style] for style in spaced], self.rtl, fonts)
        self._starts = [item.start for item in self._shaped_together]
        self._widened: Mapping[int, float] = {}

    def _lifts(self, start: int, end: int) -> Iterator[tuple[Item, float]]:
        """The line's first script picks the baseline that all of the line is aligned to."""
        first = None
        for item in super().items_in(start, end):
            first = first or item
            wanted, own = (_baseline(each.face, first.script, each.script) * each.style.size for each in (first, item))
            yield item, round(wanted - own, 3)

    def items_in(self, start: int, end: int) -> Iterator[Item]:
        for item, lift in self._lifts(start, end):
            yield replace(item, style=item.style.but(rise=item.style.rise + lift)) if lift else item

    def _glyphs(self, item: Item, start: int, end: int) -> Iterator[tuple[int, int, float, float, float]]:
        whole = self._shaped_together[bisect_right(self._starts, item.start) - 1]
        if whole.face is not item.face or whole.end < item.end:
            whole = item
        spacing = item.style.letter_spacing
        near = replace(
            whole,
            start=max(whole.start, item.start - _CONTEXT),
            end=min(whole.end, item.end + _CONTEXT),
            style=whole.style.but(letter_spacing=_NO_LIGATURES) if spacing else whole.style,
        )
        glyphs = [glyph for glyph in super()._glyphs(near, start, end) if item.start <= glyph[1] < item.end]
        for index, (glyph, offset, advance, dx, dy) in enumerate(glyphs):
            ends_cluster = index + 1 == len(glyphs) or glyphs[index + 1][1] != offset
            added = (spacing + self._widened.get(offset, 0)) * ends_cluster
            yield glyph, offset, nearest(advance) + added, nearest(dx) + _before(spacing), nearest(dy)

    @cached_property
    def _advances(self) -> list[float]:
        return [0.0, *accumulate(self._character_widths())]

    def measure(self, start: int, end: int) -> float:
        """When Pango wraps, it has not yet trimmed the letter spacing."""
        end = self.visible_end(start, end)
        return self._advances[end] - self._advances[start] + sum(self._tabs(start, end).values())

    def _tabs(self, start: int, end: int) -> dict[int, float]:
        """How much wider than a space each tab of a line is. It reaches the next stop that is a space or more away."""
        added: dict[int, float] = {}
        at, more = self.text.find("\t", start, end), 0.0
        while at >= 0:
            x, space = self._advances[at] - self._advances[start] + more, self._advances[at + 1] - self._advances[at]
            step = _SPACES_TO_A_TAB * max(1, space)
            added[at] = math.ceil((x + space) / step) * step - x - space
            at, more = self.text.find("\t", at + 1, end), more + added[at]
        return added

    def line(self, start: int, end: int, justified_to: float | None = None) -> PangoLine:
        if start == end:
            return PangoLine(self.shape(start, end), 0, 0, {}, {}, {}, {})
        stretched: dict[int, float] = {}
        if justified_to is not None:  # each space grows by the same share of its width
            spaces = {i: self._advances[i + 1] - self._advances[i] for i in range(start, end) if self.text[i] == " "}
            share = (justified_to - self.line(start, end).width) / (sum(spaces.values()) or 1)
            stretched = {offset: width * share for offset, width in spaces.items()}
        self._widened = stretched | self._tabs(start, end)
        shaped, widened, self._widened = self.shape(start, end), dict(self._widened), {}
        first, last = (shaped.pieces[index].style.letter_spacing for index in (0, -1))
        shaped.pieces[0] = replace(shaped.pieces[0], left=_before(first))
        shaped.pieces[-1] = replace(shaped.pieces[-1], right=shaped.pieces[-1].right - last + _before(last))
        return PangoLine(
            shaped,
            -_before(first),
            shaped.pieces[-1].right - _before(first),
            {
                i: x + _before(self.styles[i].letter_spacing)
                for i, (x, _) in shaped.chars.items()
                if has_ink(self.text[i])
            },
            {
                offset: lift
                for item, lift in self._lifts(start, end)
                for offset in range(max(start, item.start), min(end, item.end))
                if lift
            },
            widened,
            dict(self._hangul_spaces(start, end)),
        )

    def _hangul_spaces(self, start: int, end: int) -> Iterator[tuple[int, float]]:
        for item in super().items_in(start, end):
            if item.script == "Hang":
                font, style = item.face.font, item.style
                usual = font.get_glyph_h_advance(font.get_nominal_glyph(ord(" ")) or 0) * style.size / item.face.units
                for at in range(max(start, item.start), min(end, item.end)):
                    more = self._advances[at + 1] - self._advances[at] - style.letter_spacing - usual
                    if self.text[at] == " " and more > 0.5:
                        yield at, more


def has_ink(char: str) -> bool:
    return not char.isspace() and char not in INVISIBLE
