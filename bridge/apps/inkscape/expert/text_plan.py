"""Works out what makes one of Inkscape's texts into another: what to retype, and what to set on which stretch."""

from __future__ import annotations

from dataclasses import dataclass

import regex

from bridge.apps.gui_expert.text_changes import Retyping, caret_stops, restylings, retyping
from bridge.apps.gui_expert.typing_plan import plan_typing
from bridge.design import Run, Text, layout
from bridge.design.fonts import FontSet
from bridge.design.itemize import has_right_to_left
from bridge.formats.svg.text_writer import form_of

_NEW_TEXT = Run(text="", font="Lato", size=40)  # as the profile has it
_NEW_LINE_HEIGHT = 1.25
FACE = frozenset({"weight", "italic"})  # one field of the toolbar
_FIELDS = FACE | {"color", "font", "size", "letter_spacing", "underline", "strike", "rise"}
_MARK = regex.compile(r"\p{M}")


@dataclass(frozen=True)
class HeldText:
    """A text as Inkscape has it."""

    typed: Text  # with a newline wherever Enter was pressed. Its box means nothing
    frame: float | None  # the width at which it wraps
    right_to_left: bool
    placed: bool = False  # its lines have places of their own, and would not follow a change


@dataclass(frozen=True)
class Setting:
    fields: frozenset[str]
    style: Run
    span: tuple[int, int] | None = None  # start and length in caret stops; None for the whole text


@dataclass(frozen=True)
class TextPlan:
    result: HeldText
    retyping: Retyping | None
    settings: tuple[Setting, ...]
    aligns: bool
    spaces_lines: bool

    @property
    def moves_letters(self) -> bool:
        restyles = any(each.fields != {"color"} for each in self.settings)
        return bool(self.retyping) or restyles or self.aligns or self.spaces_lines

    @property
    def steps(self) -> int:
        """Roughly, for choosing between two plans."""
        fields = sum(len({"face" if name in FACE else name for name in each.fields}) for each in self.settings)
        spaced = sum("letter_spacing" in each.fields for each in self.settings)
        return 2 * (fields + spaced + self.aligns + self.spaces_lines + sum(bool(each.span) for each in self.settings))


def as_written(text: Text, fonts: FontSet) -> HeldText:
    """In a document that bridge wrote."""
    form = form_of(text, fonts)
    typing = plan_typing(text, fonts, break_lines=form.frame is None)
    return HeldText(text.but(runs=typing.runs), form.frame, typing.right_to_left, form.placed)


def as_first_typed(text: Text, fonts: FontSet) -> HeldText:
    """Before any styling. Only text in a frame can be justified."""
    flowed = text.align == "justify" and any(line.wrapped for line in layout.lay_out(text, fonts))
    typing = plan_typing(text, fonts, break_lines=not flowed)
    typed = text.but(
        runs=(_NEW_TEXT.but(text=typing.text),),
        align="right" if typing.right_to_left else "left",
        line_height=_NEW_LINE_HEIGHT,
    )
    return HeldText(typed, text.width / text.stretch if flowed else None, typing.right_to_left)


def _starts(text: Text, fonts: FontSet) -> list[int]:
    return [line.start for line in layout.lay_out(text, fonts)]


def wraps_alike(text: Text, frame: float, fonts: FontSet) -> bool:
    return _starts(text.but(width=frame * text.stretch, lines=None), fonts) == _starts(text, fonts)


def plan_new(text: Text, fonts: FontSet) -> TextPlan:
    held = as_first_typed(text, fonts)
    return _plan(held, text, fonts, flows=held.frame is not None)


def plan_change(held: HeldText, new: Text, fonts: FontSet) -> TextPlan | None:
    """None if the lines would not lie as they should. Enter is pressed wherever a frame does not break them."""
    lines = layout.lay_out(new, fonts)
    flows = held.frame is not None and wraps_alike(new, held.frame, fonts)
    if new.align == "justify" and any(line.wrapped for line in lines):
        if not (flows and abs((held.frame or 0) * new.stretch - new.width) < 0.5):
            return None
    elif held.frame is not None and max(line.shaped.width for line in lines) > held.frame:
        return None
    if lines[0].paragraph.rtl != held.right_to_left or not new.text.strip():
        return None
    plan = _plan(held, new, fonts, flows)
    return None if held.placed and plan.moves_letters else plan


def _plan(held: HeldText, new: Text, fonts: FontSet, flows: bool) -> TextPlan:
    typing = plan_typing(new, fonts, break_lines=not flows)
    old, typed = held.typed, new.but(runs=typing.runs)
    if new.align == "justify" and not flows:
        typed = typed.but(align="right" if held.right_to_left else "left")
    if len(layout.lay_out(new, fonts)) == 1:  # neither shows
        typed = typed.but(align=old.align, line_height=old.line_height)
    words = retyping(old, typed, whole_words=True)
    if words and (has_right_to_left(old.text) or _MARK.search(old.text)):  # arrow keys do not count its letters
        words = Retyping(0, len(caret_stops(old)), 0, typed.text)
    whole = _for_all(old, typed, typing.base)
    old = old.but(runs=tuple(run.but(**{name: getattr(typing.base, name) for name in whole}) for run in old.runs))
    settings = [Setting(whole, typing.base)] * bool(whole)
    for span in restylings(old, typed, words):
        fields = frozenset(filter(span.changes, _FIELDS))
        settings.append(Setting(fields, span.new, (span.start, span.length)))
    spaces_lines = abs(typed.line_height - old.line_height) > 1e-3
    result = HeldText(typed, held.frame, held.right_to_left, held.placed)
    return TextPlan(result, words, tuple(settings), typed.align != old.align, spaces_lines)


def _for_all(old: Text, new: Text, base: Run) -> frozenset[str]:
    """The fields that are best set on the whole text, to the values of `base`."""

    def values(text: Text, name: str) -> set[object]:
        return {getattr(run, name) for run in text.runs}

    fields = {
        name
        for name in _FIELDS
        if values(old, name) != {getattr(base, name)} and 1 in (len(values(old, name)), len(values(new, name)))
    }
    mixed_faces = any(len(values(old, name)) > 1 for name in FACE)
    if fields & FACE or ("font" in fields and mixed_faces):  # choosing a family gives all letters one face
        fields |= FACE
    return frozenset(fields)
