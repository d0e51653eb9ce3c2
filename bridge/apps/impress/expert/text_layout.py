"""How a text box must be set for its lines to fall where a design has them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import mode

from bridge.apps.gui_expert.typing_plan import plan_typing
from bridge.apps.impress.expert.letters import Letters, letters_of, words_of
from bridge.apps.impress.expert.slide import Held
from bridge.design import Text, layout
from bridge.design.fonts import FontSet
from bridge.design.layout import PlacedLine
from bridge.design.paths import Bounds, Point
from bridge.formats.slides import text_frames
from bridge.formats.slides.text_frames import ASTRAY

_NEW_PADDING = (7.09, 3.54, 7.09)
_SINGLE = "100%"


@dataclass
class HeldText(Held):
    element: Text
    letters: Letters = ()
    align: str = "left"
    right_to_left: bool = False
    spacings: tuple[str, ...] = (_SINGLE,)  # one for all paragraphs, or one for each
    padding: tuple[float, float, float] = _NEW_PADDING  # left, top and right
    is_written: bool = False  # then its height is fixed, and its line spacing does not depend on the font
    wraps: bool = True
    is_broken: bool = False  # each line is a paragraph
    is_regular: bool = True  # or else its paragraphs have margins of their own


def centre_of(text: Text) -> Point:
    return text.x + text.width / 2, text.y + text.height / 2


def unmirrored(text: Text) -> Text:
    """Two flips are a half turn."""
    return text.but(rotation=text.rotation + 180 * (text.flip_x and text.flip_y), flip_x=False, flip_y=False)


def _typed(text: Text, fonts: FontSet, broken: bool) -> Text:
    return text.but(runs=plan_typing(text, fonts, break_lines=broken).runs, lines=None)


def as_written(text: Text, fonts: FontSet) -> HeldText | None:
    """None if it is not one plain box."""
    plain, plan = unmirrored(text), text_frames.plan(text, fonts)
    if not plan or text.clip or text.flip_x != text.flip_y or not text.text:
        return None
    first, (x, y, width, _), (left, top, across, down) = plan.paragraphs[0], plan.box, plan.frame or plan.box
    broken = len(plan.paragraphs) > text.text.count("\n") + 1
    letters = letters_of(_typed(text, fonts, broken), fonts, as_written=True)
    settings = {
        (one.align, one.rtl, *(round(length, 1) for length in (one.left, one.right, one.line_height, one.space_before)))
        for one in plan.paragraphs
    }
    written = "\n".join("".join(run.text for run in one.runs) for one in plan.paragraphs)
    return HeldText(
        plain, (text.x + left, text.y + top, across, down), plain.rotation, letters=letters, align=first.align,
        right_to_left=first.rtl, spacings=(plan.spacing or f"{first.line_height}pt",), wraps=plan.wraps,
        padding=(x - left, y - top, left + across - x - width), is_written=True, is_broken=broken,
        is_regular=len(settings) == 1 and written == words_of(letters),
    )  # fmt: skip


def lies_the_same(old: Text, new: Text) -> bool:
    """Whether only its place, its angle and its paint differ."""

    def bare(text: Text) -> Text:
        runs = tuple(run.but(color="", underline=False, strike=False) for run in text.runs)
        return text.but(x=0, y=0, rotation=0, opacity=1, runs=runs)

    return bare(old) == bare(new)


def wanted(held: HeldText, text: Text, fonts: FontSet) -> HeldText:
    """The box that shows `text` with the fewest changes to `held`."""
    old, (x, y, width, height) = held.element, held.frame
    made = replace(held, element=text, angle=text.rotation)
    if held.letters and lies_the_same(old, text):
        frame = x + text.x - old.x, y + text.y - old.y, width, height
        return replace(made, frame=frame, letters=letters_of(_typed(text, fonts, held.is_broken), fonts))
    lines, (left, above, right) = layout.lay_out(text, fonts), held.padding
    spacings, top = _spacing(held, text, lines, fonts)
    room = width - left - right
    if held.wraps:
        near = room + text.width - old.width if held.letters else text.width
        safe = text_frames.safe_width(text, lines, near) if len(spacings) == 1 else None
        if safe is None and text.align == "justify" and len(spacings) == 1:  # Enter would end the justifying
            safe = max((line.shaped.width + 0.5 for line in lines if line.wrapped), default=None)
        room, broken = safe or max(near, text_frames.roomy_width(text, lines)), not safe
    else:
        broken = True
    frame = (text.x + text_frames.left_for(text, lines, room) - left, text.y + top - above, room + left + right, height)
    return replace(
        made, frame=_unless_close(held.frame, frame), letters=letters_of(_typed(text, fonts, broken), fonts),
        align=text.align, right_to_left=lines[0].paragraph.rtl, spacings=spacings, is_broken=broken,
    )  # fmt: skip


def _unless_close(old: Bounds, new: Bounds) -> Bounds:
    return (new[0], old[1], *new[2:]) if abs(old[1] - new[1]) < ASTRAY else new


def _spacing(held: HeldText, text: Text, lines: Sequence[PlacedLine], fonts: FontSet) -> tuple[tuple[str, ...], float]:
    """The rules, and the top of the column. A fixed height runs from the bottom of the line before to its own."""
    by_font = None if held.is_written else fonts
    extents = [text_frames.extents_of(line, by_font) for line in lines]
    bottoms = [line.baseline + descent for line, (_, descent) in zip(lines, extents, strict=True)]
    pitch = (bottoms[-1] - bottoms[0]) / (len(lines) - 1) if len(lines) > 1 else sum(extents[0])
    rules = [*held.spacings[: len(held.spacings) == 1], f"{round(100 * pitch / sum(extents[-1]))}%", f"{pitch:.1f}pt"]
    for rule in rules if pitch > 0 else [_SINGLE]:
        if (top := text_frames.top_for(lines, rule, by_font)) is not None:
            return (rule,), top
    heights = [max(0.1, round(below - above, 1)) for above, below in pairwise(bottoms)]
    usual = mode(heights)
    heights = [usual] if text.align == "justify" else [usual, *heights]
    return tuple(f"{height}pt" for height in heights), bottoms[0] - usual
