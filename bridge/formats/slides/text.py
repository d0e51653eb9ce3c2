"""Places a shape's text in its area, and makes elements of it."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import regex
from fontTools.misc.transform import Transform

from bridge.design import Element, Line, Run, Text, color, geometry, layout, paths
from bridge.design.fonts import FontSet
from bridge.design.itemize import runs_of
from bridge.design.shaping import Paragraph
from bridge.formats import figures, pieces
from bridge.formats.slides.paragraphs import Passage
from bridge.formats.slides.styles import OdfStyle
from bridge.formats.slides.typesetting import Column, SetLine, alignment, shrunk_to_fit, typeset

_JOINED = regex.compile(r"[\p{M}\p{Arabic}\p{Emoji_Presentation}]")
_ACROSS = {"left": 0, "center": 0.5, "right": 1}
_DOWN = {"middle": 0.5, "bottom": 1}


@dataclass(frozen=True)
class TextColumn:
    """Text that is set in a column. `frame` maps the column to the shape's box."""

    column: Column
    frame: Transform
    needed_height: float


def words_of(passages: Sequence[Passage]) -> str:
    return "\n".join(passage.text for passage in passages).strip()


def beyond_a_design(passages: Sequence[Passage], style: OdfStyle, frame: Transform) -> str:
    """Why the text must be pixels, or "" if it need not be."""
    looks = {id(look): look for passage in passages for look in passage.looks}.values()
    reasons = {
        "slanted text": geometry.is_skewed(frame),
        "vertical text": any(style.get(f"{at}:writing-mode", "")[:2] in ("tb", "bt") for at in ("style", "loext")),
        "text in columns": style.share("columns") > 1,
        "letters of mixed widths": len({look.stretch for look in looks}) > 1,
        **{look.effect: True for look in looks if look.effect},
    }
    return next((reason for reason, holds in reasons.items() if holds), "")


def imitated_style(run: Run, fonts: FontSet) -> str:
    """Impress slants or thickens letters where a font has no such face. A design never does."""
    face = fonts.face(run.font, run.weight, run.italic)
    return "italic" if run.italic > face.italic else "bold" if face.weight <= 500 < run.weight else ""


def drawn_otherwise(passages: Sequence[Passage], fonts: FontSet) -> str:
    """What a design can say of this text but Impress shows differently, or "" if nothing."""
    for passage in passages:
        inked = {id(look): look for char, look in zip(passage.text, passage.looks, strict=True) if char.strip()}
        for look in inked.values():
            if look.small_capital:
                return "small capitals"
            if style := imitated_style(look.run, fonts):
                return f"text in an imitated {style}"
    return ""


def runs_in(items: Iterable[object]) -> Iterator[Run]:
    return (run for item in items if isinstance(item, Text) for run in item.runs)


def doubt_about(elements: Iterable[Element]) -> str:
    """Why Impress may show some of this text differently, depending on its look and on the release; or ""."""
    for text in (element for element in elements if isinstance(element, Text)):
        for run in text.runs:
            if text.opacity * color.alpha_of(run.color) < 1:
                return "translucent text, which Impress fringes or cuts short"
            if run.letter_spacing and _JOINED.search(run.text):
                return "spaced text whose letters are joined or have vowel signs"
    return ""


def set_in(passages: Sequence[Passage], style: OdfStyle, area: paths.Bounds, wraps: bool, fonts: FontSet) -> TextColumn:
    left, top, right, bottom = (style.length(f"fo:padding-{side}") for side in ("left", "top", "right", "bottom"))
    padding_height = top + bottom
    stretch = next((look.stretch for passage in passages for look in passage.looks), 1)
    # In a shape smaller than its paddings, the text's edges pass each other, and Impress uses the space between them.
    left, right = sorted((min(left, area[2]), area[2] - min(right, area[2])))
    top, bottom = sorted((top, area[3] - bottom))
    width, height = (right - left) / stretch, bottom - top
    frame = Transform().translate(area[0] + left, area[1] + top).scale(stretch, 1)
    fit = style.get("draw:fit-to-size", "false")
    shrinks = fit == "shrink-to-fit" or style.flag("style:shrink-to-fit")
    stretches = fit in ("true", "all") and not shrinks
    room = max(1, width) if wraps and not stretches else math.inf
    column = shrunk_to_fit(passages, room, height, fonts) if shrinks else typeset(passages, room, fonts)
    side = style.get("draw:textarea-horizontal-align", "justify")
    used = column.width if stretches or side in _ACROSS else max(column.width, width)
    if wraps and not stretches:
        justified = any(line.align == "justify" and not line.is_last for line in column.lines)
        used = room if justified else min(used, room)  # a letter that is wider juts out at the right
    column.align(used)
    if stretches and column.width * column.height:
        return TextColumn(column, frame.scale(width / used, height / column.height), area[3])
    across = _ACROSS.get(side, _ACROSS.get(alignment(passages[0].style), 0))
    down = _DOWN.get(style.get("draw:textarea-vertical-align", "top"), 0)
    frame = frame.translate((width - used) * across, (height - column.height) * down)
    return TextColumn(column, frame, column.height + padding_height)


def set_sideways(
    passages: Sequence[Passage], style: OdfStyle, area: paths.Bounds, upwards: bool, fonts: FontSet
) -> TextColumn:
    """A table cell's text, turned by a quarter. Impress keeps it at the cell's left, whatever its anchor."""
    x, y, width, height = area
    level = set_in(
        passages, OdfStyle(style | {"draw:textarea-vertical-align": "top"}), (0, 0, height, width), True, fonts
    )
    turn = Transform(0, -1, 1, 0, x, y + height) if upwards else Transform(0, 1, -1, 0, x + level.needed_height, y)
    return TextColumn(level.column, turn.transform(level.frame), 0)


def elements_of(column: Column, frame: Transform, fonts: FontSet) -> list[Element]:
    """Highlights, then the bullets or numbers as one element, then the text."""
    labels = [(line.label, line.baseline) for line in column.lines if line.label]
    runs, lines, offset = [], [], 0
    for (run, x), baseline in labels:
        runs.append(run.but(text=run.text + "\n"))
        lines.append(Line(start=offset, x=x, baseline=baseline))
        offset += len(run.text) + 1
    texts = [layout.from_lines(runs, lines, frame, fonts), _text(column.lines, frame, fonts)]
    return [*_highlights(column, frame, fonts), *(_with_even_opacity(text) for text in texts if text)]


def _highlights(column: Column, frame: Transform, fonts: FontSet) -> list[Element]:
    made: list[Element] = []
    for line in (line for line in column.lines if any(look.highlight for look in line.looks)):
        paragraph, start = Paragraph(line.text, _spread_runs(line), "ltr", fonts), 0
        x = line.x
        for fill, group in groupby(look.highlight for look in line.looks):
            end = start + len(list(group))
            width = paragraph.shape(start, end).width
            box = figures.Figure.rect(x, line.baseline - line.ascent, width, line.ascent + line.descent)
            made += figures.shapes_of(box, frame, fill or None, None)
            start, x = end, x + width
    return made


def _spread_runs(line: SetLine) -> Sequence[Run]:
    """A justified line, told as wider spaces."""
    if not line.spread:
        return line.runs
    extra = line.spread / line.text.rstrip().count(" ")
    pairs = zip(line.text, line.runs, strict=True)
    return [run.but(letter_spacing=run.letter_spacing + extra) if char == " " else run for char, run in pairs]


def _text(lines: Sequence[SetLine], frame: Transform, fonts: FontSet) -> Text | None:
    if not (inked := [line for line in lines if line.text.strip()]):
        return None
    directions = {line.rtl for line in inked}
    mixed = len(directions) > 1
    edges = {round(line.x + line.width + line.spread, 1) for line in inked if not line.ends_paragraph}
    # A design justifies all of its wrapped lines to one edge, or none.
    justified = (
        not mixed
        and len(edges) == 1
        and all(not line.spread if line.ends_paragraph else line.align == "justify" for line in inked)
    )
    text, places = "", []
    runs: list[Run] = []
    for index, line in enumerate(lines):
        styles = line.runs if justified else _spread_runs(line)
        for count, (start, end, x) in enumerate(_pieces(line, styles, fonts) if mixed else [(0, len(line.text), 0)]):
            if count or (index and (mixed or lines[index - 1].ends_paragraph)):
                text += "\n"
                runs.append(runs[-1] if runs else inked[0].runs[0])
            hanging = _hanging_width(line, fonts) if line.rtl else 0
            places.append(Line(start=len(text), x=line.x + hanging + x, baseline=line.baseline))
            text += line.text[start:end]
            runs += styles[start:end]
    aligns = {line.align for line in inked}
    align = "justify" if justified else aligns.pop() if len(aligns) == 1 else "left"
    edge = max((line.x + line.width + line.spread for line in inked if not line.ends_paragraph), default=0)
    return layout.from_lines(
        runs_of(text, runs), places, frame, fonts,
        align="left" if align == "justify" and not justified else align,
        direction="auto" if mixed else "rtl" if inked[0].rtl else "ltr",
        justified_to=edge if justified else None,
    )  # fmt: skip


def _pieces(line: SetLine, styles: Sequence[Run], fonts: FontSet) -> Iterable[tuple[int, int, float]]:
    """A design's paragraphs share a direction or take it from their letters. A line that does neither is cut up."""
    shown, guessed = (Paragraph(line.text, styles, way, fonts) for way in ("rtl" if line.rtl else "ltr", "auto"))
    return [(0, len(line.text), 0)] if pieces.same_order(shown, 0, guessed) else pieces.one_way_pieces(shown)


def _hanging_width(line: SetLine, fonts: FontSet) -> float:
    """Spaces that end a right-to-left paragraph lie to the left of its letters."""
    if not (line.ends_paragraph and line.text.endswith(" ")):
        return 0
    return line.width - Paragraph(line.text, line.runs, "rtl", fonts).measure(0, len(line.text))


def _with_even_opacity(text: Text) -> Text:
    alphas = {color.alpha_of(run.color) for run in text.runs}
    if len(alphas) > 1 or alphas == {1}:
        return text
    return text.but(opacity=round(alphas.pop(), 2), runs=tuple(run.but(color=run.color[:7]) for run in text.runs))
