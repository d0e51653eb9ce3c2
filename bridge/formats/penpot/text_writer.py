"""Writes a text element so that Penpot's own layout puts every line where the design has it."""

from __future__ import annotations

import re
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bridge.design import Run, Text, color, layout
from bridge.design.fonts import Face, FontSet
from bridge.design.itemize import runs_of, styles_of
from bridge.design.layout import PlacedLine
from bridge.design.shaping import Paragraph
from bridge.formats.penpot.file import Json, stable_id
from bridge.formats.penpot.flow import Block, advance, flow, line_box

_NEAR = 0.05  # pixels
_SPARE = 2  # room beside a line that must not wrap


@dataclass(frozen=True)
class ParagraphBox:
    """Paragraphs and their box, in the element's own frame before `stretch`."""

    blocks: Sequence[Block]
    x: float
    y: float
    width: float
    height: float


def set_text(text: Text, fonts: FontSet) -> ParagraphBox:
    """Paragraphs that wrap by themselves if that looks the same, and otherwise one paragraph for each line."""
    lines = layout.lay_out(text, fonts)
    wrapping = _wrapping(text)
    setting, error = _fitted(wrapping, text.width / text.stretch, lines, fonts)
    if error <= _NEAR:
        return replace(setting, height=max(setting.height, text.height))
    blocks = _spaced([_line_block(line, text, fonts) for line in lines], lines, fonts)
    if text.align != "justify":
        setting, error = _fitted(blocks, max(text.width / text.stretch, _widest(blocks, fonts)), lines, fonts)
        if error <= _NEAR:
            return setting
    blocks = _indented(blocks, lines, fonts)
    return _fitted(blocks, _widest(blocks, fonts), lines, fonts, indented=True)[0]


def _wrapping(text: Text) -> list[Block]:
    styles, blocks, offset = styles_of(text.runs) or [text.runs[0]], [], 0
    for words in text.text.split("\n"):
        own = styles[offset : offset + max(1, len(words))] or styles[-1:]
        blocks.append(Block(words, own, text.align, text.line_height, text.direction))
        offset += len(words) + 1
    return blocks


def _fitted(
    blocks: Sequence[Block], width: float, lines: Sequence[PlacedLine], fonts: FontSet, indented: bool = False
) -> tuple[ParagraphBox, float]:
    """The box moved to where the lines agree best, and how far the worst line is then from its place."""
    flowed, height = flow(blocks, width, True, fonts)
    one_each = len(blocks) == len(lines)
    if len(flowed) != len(lines) or not (
        one_each or all(a.start == b.start for a, b in zip(flowed, lines, strict=True))
    ):
        return ParagraphBox(blocks, 0, 0, width, height), float("inf")
    pairs = [(ours, theirs) for ours, theirs in zip(lines, flowed, strict=True) if ours.text]
    if not pairs:
        return ParagraphBox(blocks, 0, 0, width, height), 0
    across = [ours.x - theirs.x for ours, theirs in pairs]
    down = [ours.baseline - theirs.baseline for ours, theirs in pairs]
    x = min(ours.x for ours, _ in pairs) if indented else statistics.median(across)
    y = statistics.median(down)
    errors = [abs(value - x) for value in across] + [abs(value - y) for value in down]
    errors += [abs(theirs.justified_to - ours.shaped.width) for ours, theirs in pairs if theirs.justified_to]
    return ParagraphBox(blocks, x, y, width, height), max(errors)


def _line_block(line: PlacedLine, text: Text, fonts: FontSet) -> Block:
    direction = "rtl" if line.paragraph.rtl else "ltr"
    align = "left" if text.align == "justify" else text.align
    block = Block(line.text, list(line.styles) or [line.tallest], align, text.line_height, direction)
    if text.align == "justify" and line.wrapped and (gaps := line.text.count(" ")):
        # Penpot does not justify a paragraph's last line. The second pass makes up for kerning lost at the spaces.
        for _ in range(2):
            gap = (line.shaped.width + line.styles[-1].letter_spacing - _width(block, fonts)) / gaps
            styles = [
                style.but(letter_spacing=style.letter_spacing + gap) if char == " " and abs(gap) > 1e-4 else style
                for char, style in zip(line.text, block.styles, strict=True)
            ]
            block = replace(block, styles=styles)
    return block


def _spaced(blocks: list[Block], lines: Sequence[PlacedLine], fonts: FontSet) -> list[Block]:
    """Gives each paragraph the line height that puts the next one's baseline in place."""
    blocks = list(blocks)
    for index in reversed(range(len(blocks) - 1)):
        block, after = blocks[index], blocks[index + 1]
        wanted = lines[index + 1].baseline - lines[index].baseline - line_box(after.styles, after.line_height, fonts)[0]
        if abs(line_box(block.styles, block.line_height, fonts)[1] - wanted) <= 1 / 64:
            continue
        styles, low, high = set(block.styles), 0.0, 1000.0
        while high - low > 1e-6:
            middle = (low + high) / 2
            low, high = (middle, high) if line_box(styles, middle, fonts)[1] < wanted else (low, middle)
        blocks[index] = replace(block, line_height=high)
    return blocks


def _width(block: Block, fonts: FontSet) -> float:
    return advance(Paragraph(block.text, block.styles[: len(block.text)], block.direction, fonts), 0, len(block.text))


def _widest(blocks: Sequence[Block], fonts: FontSet) -> float:
    return max(_width(block, fonts) for block in blocks) + _SPARE


def _indented(blocks: list[Block], lines: Sequence[PlacedLine], fonts: FontSet) -> list[Block]:
    """Penpot has no indent, so a space of the right width goes at the line's left."""
    left = min((line.x for line in lines if line.text), default=0)
    result = []
    for block, line in zip(blocks, lines, strict=True):
        block = replace(block, align="left")
        if block.text and line.x - left > _NEAR:
            style = min(block.styles, key=lambda style: style.size).but(letter_spacing=0, underline=False, strike=False)
            gap = style.but(letter_spacing=line.x - left - _width(Block(" ", [style], "left", 1), fonts))
            if block.direction == "rtl":
                block = replace(block, text=block.text + " ", styles=[*block.styles, gap])
            else:
                block = replace(block, text=" " + block.text, styles=[gap, *block.styles])
        result.append(block)
    return result


def font_id(face: Face, team_id: str) -> str:
    """Of the family, once it is uploaded. Penpot refuses an id that another team uses."""
    return stable_id(f"font {team_id} {face.family}")


def penpot_family(family: str) -> str:
    """Penpot allows few characters in the name of an uploaded font."""
    return re.sub(r"[^\w .-]", "_", family)


def penpot_weight(weight: int) -> int:
    return 950 if weight > 925 else max(100, round(weight / 100) * 100)


def google_font(family: str, weight: int, italic: bool) -> Json:
    variant = f"{'' if weight == 400 else weight}{'italic' if italic else ''}" or "regular"
    return {"fontId": "gfont-" + "-".join(family.lower().split()), "fontVariantId": variant}


def content_of(blocks: Sequence[Block], fonts: FontSet, team_id: str | None) -> Json:
    """Fonts are named as uploads of the team, or else as Google fonts, which every Penpot offers."""
    paragraphs = []
    for block in blocks:
        shared = {"lineHeight": _decimal(block.line_height), "textAlign": block.align}
        if block.direction != "auto":
            shared["textDirection"] = block.direction
        runs = runs_of(block.text, block.styles[: len(block.text)]) or (block.styles[0].but(text=""),)
        styles = [shared | _style(run, fonts, team_id) for run in runs]
        children = [style | {"text": run.text} for run, style in zip(runs, styles, strict=True)]
        paragraphs.append(styles[0] | {"type": "paragraph", "children": children})
    return {"type": "root", "verticalAlign": "top", "children": [{"type": "paragraph-set", "children": paragraphs}]}


def _style(run: Run, fonts: FontSet, team_id: str | None) -> Json:
    face = fonts.face(run.font, run.weight, run.italic)
    family, weight, italic = run.font, penpot_weight(run.weight), run.italic
    if team_id or fonts.has(run.font):
        family, weight, italic = face.family, penpot_weight(face.weight), face.italic
    slant = "italic" if italic else "normal"
    uploaded = {"fontId": f"custom-{font_id(face, team_id)}", "fontVariantId": f"{slant}-{weight}"} if team_id else None
    decorations = [name for name, on in (("underline", run.underline), ("line-through", run.strike)) if on]
    return {
        **(uploaded or google_font(family, weight, italic)),
        "fontFamily": family,
        "fontWeight": str(weight),
        "fontStyle": slant,
        "fontSize": _decimal(run.size),
        "letterSpacing": _decimal(run.letter_spacing),
        "textDecoration": " ".join(decorations) or "none",
        "textTransform": "none",
        "fills": [flat_paint(run.color, "fill")],
    }


def flat_paint(css: str, prefix: str) -> Json:
    return {f"{prefix}Color": css[:7], f"{prefix}Opacity": round(color.alpha_of(css), 4)}


def _decimal(value: float) -> str:
    return f"{value + 0.0:.7f}".rstrip("0").rstrip(".")
