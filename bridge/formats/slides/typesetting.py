"""Breaks and places lines as Impress does, since its files say neither."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

import regex

from bridge.design import Run
from bridge.design.fonts import FontSet
from bridge.design.model import Align
from bridge.design.shaping import Paragraph
from bridge.formats.slides import values
from bridge.formats.slides.paragraphs import LetterLook, Passage
from bridge.formats.slides.styles import EVEN_SPACING, SUMS_MARGINS, OdfStyle

EVEN_DESCENT = 0.2  # of the size, under font-independent line spacing, whose ascent is the size itself
DOTS_PER_PT = 600 / 72

_TAB = values.length("1.25cm")
_SCRIPT_GAP = 0.2  # of the size, between Asian and other letters
_SMALLEST_PERCENT = 10
_NEAR_THE_EDGE = 0.01  # of a line's width
_PLAIN_WORDS = regex.compile(r"(?:[\p{Latin}\p{Cyrillic}\p{Greek}\d']+[.,:;!?]? ?)*")


@dataclass
class SetLine:
    """`x` is its left edge, and `spread` is what justifying adds to its spaces in all."""

    text: str
    looks: Sequence[LetterLook]
    runs: Sequence[Run]
    ends_paragraph: bool  # or ends in a forced break
    is_last: bool  # of its paragraph, and so never justified
    rtl: bool
    align: Align
    left: float
    right: float  # the margin, from the column's right edge
    width: float
    baseline: float
    ascent: float
    descent: float
    label: tuple[Run, float] | None
    x: float = 0
    spread: float = 0


@dataclass
class Column:
    lines: list[SetLine] = field(default_factory=list)
    height: float = 0
    is_guessed: bool = False  # Impress has not said where these lines break, and may break them elsewhere

    @property
    def width(self) -> float:
        return max(line.left + line.width + line.right for line in self.lines)

    def align(self, width: float) -> None:
        for line in self.lines:
            free = width - line.left - line.right - line.width
            spreads = line.align == "justify" and not line.is_last and " " in line.text.rstrip()
            line.spread = max(0, free) * spreads
            anchor = {"center": 0.5, "right": 1, "justify": line.rtl and not spreads}.get(line.align, 0)
            line.x = line.left + max(0, free) * anchor


def alignment(style: OdfStyle) -> Align:
    named = style.get("fo:text-align", "start")
    if named in ("center", "justify"):
        return "center" if named == "center" else "justify"
    return "right" if named in ("end", "right") else "left"  # in either direction


def is_right_to_left(style: OdfStyle) -> bool:
    return style.get("style:writing-mode", "") in ("rl-tb", "rl")


def typeset(passages: Sequence[Passage], room: float, fonts: FontSet, scale: float = 1) -> Column:
    """`room` is the width to wrap at, and `scale` reduces the letters and the space between paragraphs."""
    column, space_below = Column(), None
    for passage in passages:
        if space_below is not None:
            margins = space_below, passage.style.length("fo:margin-top")
            column.height += (sum(margins) if passage.style.flag(SUMS_MARGINS) else max(margins)) * scale
        _add_passage(column, _scaled(passage, scale), room, fonts, scale)
        space_below = passage.style.length("fo:margin-bottom")
    return column


def shrunk_to_fit(passages: Sequence[Passage], room: float, height: float, fonts: FontSet) -> Column:
    if scales := [passage.drawn_scale for passage in passages if passage.drawn_scale]:
        return typeset(passages, room, fonts, min(1, round(scales[0], 2)))
    column = typeset(passages, room, fonts)
    if column.height <= height:
        return replace(column, is_guessed=column.is_guessed or column.height > height * (1 - _NEAR_THE_EDGE))
    low, high = _SMALLEST_PERCENT, 100
    while low < high:
        middle = (low + high + 1) // 2
        fits = typeset(passages, room, fonts, middle / 100).height <= height
        low, high = (middle, high) if fits else (low, middle - 1)
    return replace(typeset(passages, room, fonts, low / 100), is_guessed=True)


def _scaled(passage: Passage, scale: float) -> Passage:
    if scale == 1:
        return passage
    smaller = {
        id(look): replace(
            look,
            full_size=look.full_size * scale,
            run=look.run.but(**{name: getattr(look.run, name) * scale for name in ("size", "rise", "letter_spacing")}),
        )
        for look in {id(look): look for look in (*passage.looks, passage.blank)}.values()
    }
    return replace(
        passage,
        looks=[smaller[id(look)] for look in passage.looks],
        blank=smaller[id(passage.blank)],
        label=passage.label and passage.label.but(size=passage.label.size * scale),
    )


def _add_passage(column: Column, passage: Passage, room: float, fonts: FontSet, scale: float) -> None:
    style, rtl = passage.style, is_right_to_left(passage.style)
    margin, far = style.length("fo:margin-left") + passage.list_indent, style.length("fo:margin-right")
    near, label = max(0, margin + style.length("fo:text-indent")), None
    if passage.label:
        label = passage.label, max(0, near - passage.label_width)
        shaped = Paragraph(passage.label.text, [passage.label] * len(passage.label.text), "ltr", fonts)
        near = max(near, margin, label[1] + shaped.measure(0, len(shaped.text)))
    offset, is_first = 0, not column.lines
    for text in passage.text.split("\n"):
        looks = passage.looks[offset : offset + len(text)]
        blank = passage.looks[offset + len(text)] if offset + len(text) < len(passage.text) else passage.blank
        paragraph = _paragraph(text, looks, style, near - margin, fonts)
        said = (at - offset for at in passage.line_starts or ())
        ends = iter([*(at for at in said if 0 < at < len(text)), len(text)])
        start, offset, error = 0, offset + len(text) + 1, measuring_error(paragraph)
        while True:
            if passage.line_starts is None:
                end = _line_end(paragraph, start, (room - near - far) / error)
                column.is_guessed = column.is_guessed or not _is_sure(paragraph, start, end, room - near - far)
            else:
                end = next(ends)
            last = end == len(text)
            width = paragraph.shape(start, end if last else paragraph.visible_end(start, end)).width
            if last and text.endswith("\t"):  # its gap is letter spacing, which a line's width leaves out at the end
                width += paragraph.styles[-1].letter_spacing
            if last and near + width + far > room:  # spaces at the end hang over
                width = max(room - near - far, paragraph.measure(start, end))
            tail = 0 if last else trailing_spacing(paragraph, start, end)
            ascent, descent = _extents(looks[start:end] or [blank], style, fonts)
            above, height = spaced(ascent, descent, style, scale)
            if is_first and not text and offset > len(passage.text) and style.get("fo:line-height", "").endswith("%"):
                above, height = ascent, ascent + descent  # Impress leaves the first paragraph's empty end unspaced
            if label and passage.bulleted:
                label = _centred(label[0], ascent - descent, fonts), label[1]
            line = SetLine(
                text[start:end], looks[start:end], paragraph.styles[start:end], last,
                last and offset > len(passage.text), rtl, alignment(style),
                *((far + tail, near) if rtl else (near, far + tail)),
                width, column.height + above, ascent, descent, label,
            )  # fmt: skip
            column.lines.append(line)
            column.height += height
            start, near, label = end, max(0, margin), None
            if last:
                break


def _centred(bullet: Run, twice_middle: float, fonts: FontSet) -> Run:
    """A number stands on the baseline, but a bullet's box is centred on its line's."""
    ascent, descent = fonts.face(bullet.font, bullet.weight, bullet.italic).extents[:2]
    return bullet.but(rise=round(bullet.rise + (twice_middle - (ascent - descent) * bullet.size) / 2, 2))


def measuring_error(paragraph: Paragraph) -> float:
    """How much wider Impress takes text to be. It measures with fonts of a whole number of printer's dots."""
    dots = [(item.end - item.start, item.style.size * DOTS_PER_PT) for item in paragraph.items]
    return (
        sum(count * max(1, round(size)) for count, size in dots) / sum(count * size for count, size in dots)
        if dots
        else 1
    )


def _line_end(paragraph: Paragraph, start: int, room: float) -> int:
    end = paragraph.line_end(start, room, split_words=True)
    if (
        end < len(paragraph.text)
        and (width := paragraph.measure(start, end)) + trailing_spacing(paragraph, start, end) > room
    ):
        return paragraph.line_end(start, width - 1e-6, split_words=True)
    return end


def _is_sure(paragraph: Paragraph, start: int, end: int, room: float) -> bool:
    """Impress measures a little otherwise, and has rules of its own for where all but plain words may break."""
    if any(_line_end(paragraph, start, room * (1 + way * _NEAR_THE_EDGE)) != end for way in (-1, 1)):
        return False
    text = paragraph.text
    around = text[text.rfind(" ", start, max(start, end - 1)) + 1 : paragraph.next_break(end) + 1]
    return end == len(text) or bool(_PLAIN_WORDS.fullmatch(around))


def trailing_spacing(paragraph: Paragraph, start: int, end: int) -> float:
    """A wrapped line keeps the spacing after its last letter."""
    return paragraph.styles[max(start, paragraph.visible_end(start, end) - 1)].letter_spacing


def _paragraph(text: str, looks: Sequence[LetterLook], style: OdfStyle, indent: float, fonts: FontSet) -> Paragraph:
    """Tabs, and the gaps between scripts, become letter spacing."""
    runs, direction = [look.run for look in looks], "rtl" if is_right_to_left(style) else "ltr"
    if style.get("style:text-autospace", "ideograph-alpha") != "none" and not text.isascii():
        for index, (before, after) in enumerate(pairwise(looks)):
            if (before.script == "-asian") != (after.script == "-asian"):
                runs[index] = before.run.but(letter_spacing=before.run.letter_spacing + _SCRIPT_GAP * before.full_size)
    kerning = style.flag("style:letter-kerning", True)
    paragraph = Paragraph(text, runs, direction, fonts, kerning)
    if "\t" not in text:
        return paragraph
    tabs = [index for index, char in enumerate(text) if char == "\t"]
    x = indent + paragraph.shape(0, tabs[0]).width
    for tab, end in pairwise([*tabs, len(text)]):
        following = paragraph.shape(tab + 1, end).width
        stop, anchor = next(stop for stop in _tab_stops(style, x) if stop[0] > x + 0.05)
        gap = max(0, stop - anchor * following - x)
        runs[tab] = runs[tab].but(letter_spacing=gap - paragraph.shape(tab, tab + 1).width)
        x += gap + following
    return Paragraph(text, runs, direction, fonts, kerning)


def _tab_stops(style: OdfStyle, x: float) -> Iterator[tuple[float, float]]:
    for stop in filter(None, style.get("tabs", "").split(";")):
        yield values.length(stop), 0.5 if stop.endswith("center") else stop.endswith(("right", "char"))
    step = max(1, style.length("style:tab-stop-distance", _TAB))
    yield ((x + 0.06) // step + 1) * step, 0


def _extents(looks: Sequence[LetterLook], style: OdfStyle, fonts: FontSet) -> tuple[float, float]:
    even, above, below = style.flag(EVEN_SPACING), 0.0, 0.0
    for look in {id(look): look for look in looks}.values():
        run = look.run
        ascent, descent = (1, EVEN_DESCENT) if even else fonts.face(run.font, run.weight, run.italic).extents[:2]
        above = max(above, ascent * look.full_size, ascent * run.size + run.rise)
        below = max(below, descent * look.full_size, descent * run.size - run.rise)
    return above, below


def spaced(ascent: float, descent: float, style: OdfStyle, scale: float) -> tuple[float, float]:
    """The room above the baseline, and the line's whole height."""
    natural, rule = ascent + descent, style.get("fo:line-height", "")
    if rule.endswith("%") and 0 < (share := values.share(rule)) < 1:
        return min(ascent, 0.8 * natural * share), natural * share
    height = values.length(rule, percent_of=natural / scale) * scale or natural
    height = max(height, style.length("style:line-height-at-least") * scale)
    return height - descent, height + style.length("style:line-spacing") * scale
