"""Writes a planned text as an OpenDocument text box."""

from __future__ import annotations

import re
from collections.abc import Sequence

from fontTools.misc.transform import Transform

from bridge.design import Run, color
from bridge.design.fonts import FontSet
from bridge.design.paths import number
from bridge.design.shaping import Paragraph
from bridge.formats.pieces import safe_cuts
from bridge.formats.slides.faces import office_name
from bridge.formats.slides.markup import StyleSheet, add, placed
from bridge.formats.slides.styles import EVEN_SPACING, SCRIPTS, SIDES, script_key
from bridge.formats.slides.text_plan import Plan
from bridge.formats.slides.values import HUNDREDTH_MM, cm, percent
from bridge.formats.xml import Node

_BOX = {
    "draw:fill": "none", "draw:stroke": "none", "fo:wrap-option": "wrap",
    "draw:auto-grow-height": "false", "draw:auto-grow-width": "false",
    "draw:textarea-horizontal-align": "justify", "draw:textarea-vertical-align": "top",
}  # fmt: skip
_NO_LIGATURES = ":-liga&-clig"


def write_text(page: Node, plan: Plan, frame: Transform, stretch: float, sheet: StyleSheet, fonts: FontSet) -> None:
    (x, y, width, _), (left, top, outer_width, outer_height) = plan.box, plan.frame or plan.box
    paddings = x - left, y - top, left + outer_width - x - width, 0
    graphic = _BOX | {f"fo:padding-{side}": cm(padding) for side, padding in zip(SIDES, paddings, strict=True)}
    if not plan.wraps:
        graphic |= {"draw:auto-grow-width": "true", "draw:textarea-horizontal-align": plan.paragraphs[0].align}
    shared = _shared_look([run for paragraph in plan.paragraphs for run in paragraph.runs], stretch, fonts)
    style = sheet.style("graphic", graphic=graphic, paragraph={EVEN_SPACING: "true"}, text=shared)
    place = placed(frame.translate(left, top), outer_width, outer_height)
    box = add(add(page, "draw:frame", {"draw:style-name": style} | place), "draw:text-box")
    for paragraph in plan.paragraphs:
        margins = [paragraph.left - x, x + width - paragraph.right]
        sides = ("right", "left") if paragraph.rtl else ("left", "right")
        properties = {
            "fo:text-align": {"left": "start", "right": "end"}.get(paragraph.align, paragraph.align),
            "style:writing-mode": "rl-tb" if paragraph.rtl else "lr-tb",
            **{f"fo:margin-{side}": cm(margin) for side, margin in zip(sides, margins, strict=True)},
            "fo:margin-top": cm(paragraph.space_before),
            "fo:line-height": plan.spacing or cm(paragraph.line_height),
        }
        first = _shared_look(paragraph.runs, stretch, fonts)
        node = add(box, "text:p", {"text:style-name": sheet.style("paragraph", paragraph=properties, text=first)})
        for run in paragraph.runs:
            for index, portion in enumerate(_portions(run, fonts)):
                look = _run_properties(portion, stretch, fonts)
                look |= {"fo:language": "en", "fo:country": "GB"} if index % 2 else {}
                _put_words(add(node, "text:span", {"text:style-name": sheet.style("text", text=look)}), portion.text)


def _shared_look(runs: Sequence[Run], stretch: float, fonts: FontSet) -> dict[str, str]:
    """What words get that are typed in place of all these: the first one's look, less what would show in the others."""
    looks = [_run_properties(run, stretch, fonts) for run in runs]
    return {name: value for name, value in looks[0].items() if all(name in look for look in looks)}


def _portions(run: Run, fonts: FontSet) -> list[Run]:
    """Impress cuts translucent text off where it would end unspaced, so such text goes in small pieces.

    A change of language is what keeps them apart. Kerning is lost at a cut, so the spacing makes up for it.
    """
    if run.letter_spacing <= 0 or color.alpha_of(run.color) == 1:
        return [run]
    whole, portions, start = Paragraph(run.text, [run] * len(run.text), "ltr", fonts), list[Run](), 0
    places, plain = whole.shape(0, len(run.text)).chars, safe_cuts(whole)
    for cut in sorted(safe_cuts(whole, kerned_too=True)):
        gap = run.letter_spacing if cut in plain else places[cut][0] - places[start][0] - whole.shape(start, cut).width
        if cut in plain or (cut - start == 1 and gap > 0):  # Impress adds no negative spacing between portions
            if start and start not in plain and abs(gap - portions[-1].letter_spacing) < HUNDREDTH_MM:
                gap += 2 * HUNDREDTH_MM  # two of one style would read back as one, kerned a second time
            portions.append(run.but(text=run.text[start:cut], letter_spacing=gap))
            start = cut
    return [*portions, run.but(text=run.text[start:])]


def _put_words(span: Node, words: str) -> None:
    """Only single spaces between letters survive as they are."""
    span.text, *rest = re.split(r"(^ +| {2,})", words)
    for spaces, following in zip(rest[::2], rest[1::2], strict=True):
        add(span, "text:s", {"text:c": str(len(spaces))}).tail = following


def font_properties(family: str, size: float, weight: int = 400, italic: bool = False) -> dict[str, str]:
    hundreds = min(900, max(100, round(weight, -2)))
    properties = {
        "font-family": f"'{family}'",
        "font-size": f"{number(size)}pt",
        "font-weight": {400: "normal", 700: "bold"}.get(hundreds, str(hundreds)),
        "font-style": "italic" if italic else "normal",
    }
    return {script_key(name, script): value for script in SCRIPTS for name, value in properties.items()}


def _run_properties(run: Run, stretch: float, fonts: FontSet) -> dict[str, str]:
    family, weight = office_name(run, fonts)
    italic = run.italic and fonts.face(run.font, run.weight, run.italic).italic  # or Impress would imitate one
    properties = font_properties(family + _NO_LIGATURES * bool(run.letter_spacing), run.size, weight, italic)
    properties["fo:color"] = run.color[:7]
    if (alpha := color.alpha_of(run.color)) < 1:
        properties["loext:opacity"] = percent(alpha)
    if run.letter_spacing:
        properties["fo:letter-spacing"] = cm(run.letter_spacing * stretch)
    if run.underline:
        properties |= {"style:text-underline-style": "solid", "style:text-underline-color": "font-color"}
    if run.strike:
        properties["style:text-line-through-style"] = "solid"
    if run.rise:
        properties["style:text-position"] = f"{percent(run.rise / run.size)} 100%"
    if stretch != 1:
        properties["style:text-scale"] = percent(stretch)
    return properties
