"""Makes and changes text boxes."""

from __future__ import annotations

from dataclasses import replace

import regex

from bridge.apps.gui_expert.builder import Expert
from bridge.apps.gui_expert.typing_plan import plan_typing
from bridge.apps.impress.expert import letters, text_layout
from bridge.apps.impress.expert.dialogs import SIDEBAR, Dialog
from bridge.apps.impress.expert.placing import Placing, same_frame
from bridge.apps.impress.expert.slide import TEXT_TOOL, Slide
from bridge.apps.impress.expert.text_layout import HeldText, centre_of, lies_the_same, unmirrored
from bridge.design import Text, layout
from bridge.formats.slides.values import length, share

_NEW_SIZE = (226.7, 28.7)
_ALIGN_KEYS = {"left": "ctrl+l", "center": "ctrl+e", "right": "ctrl+r", "justify": "ctrl+j"}
_TABS_TO_SPACING = 8
# Each of these has a font and a size of its own, and only those that the selection holds are changed.
_SCRIPTS = [
    regex.compile(pattern)
    for pattern in (
        r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\u3000-\u303f\uff00-\uffef]",
        r"[\u0590-\u109f]",
        r"[\p{Latin}\p{Cyrillic}\p{Greek}0-9]",
    )
]


def _scripts(text: Text) -> set[int]:
    return {index for index, script in enumerate(_SCRIPTS) if script.search(text.text)} or {len(_SCRIPTS) - 1}


def can_change(held: HeldText, new: Text) -> bool:
    old = held.element
    if new.clip or new.flip_x != new.flip_y or not new.text.strip():
        return False
    if lies_the_same(old, unmirrored(new)):
        return held.is_regular or old.runs == new.runs or len({run.but(text="") for run in (new.runs)}) == 1
    raised = any(run.rise for run in (*old.runs, *new.runs))
    return held.is_regular and not raised and (held.wraps or new.align == old.align)


class TextBoxes:
    def __init__(self, expert: Expert, slide: Slide, placing: Placing) -> None:
        self._expert, self._hands, self._fonts = expert, expert.hands, expert.fonts
        self._slide, self._placing, self._lettering = slide, placing, letters.Lettering(expert.job, slide)

    async def add(self, text: Text) -> None:
        """As a copy of a like one, where that takes fewer steps."""
        for what, has in (
            ("the mirroring", text.flip_x != text.flip_y),
            ("the clip", text.clip),
            ("the raised letters", any(run.rise for run in text.runs)),
        ):
            if has:
                self._expert.leave_out(what)
        text, design, (width, height) = unmirrored(text).but(clip=None), self._expert.target, _NEW_SIZE
        fresh = HeldText(text, (max(0, design.width - width) / 2, design.height / 2 - 70, width, height))
        sources = [
            held for held in reversed(self._slide.held) if isinstance(held, HeldText) and self._is_source(held, text)
        ]
        source = min(
            [*sources, fresh],
            key=lambda held: self._effort(held, text) + (held is not fresh and held is not self._slide.selected),
        )
        if source is fresh:
            self._slide.deselect()
            self._hands.click(TEXT_TOOL, holding="ctrl")  # which makes a box at once
            self._slide.pointer_is_away = True
            self._slide.add(fresh)
            await self.change(fresh, text)
        else:
            goal = text_layout.wanted(source, text, self._fonts)
            await self._change(await self._placing.duplicate(source, goal.frame), goal)

    def _is_source(self, held: HeldText, text: Text) -> bool:
        plain = len({look for _, look in held.letters}) == 1 and len(held.spacings) == 1 and not held.angle
        return plain and can_change(held, text) and _scripts(text) <= _scripts(held.element)

    def _effort(self, held: HeldText, text: Text) -> int:
        goal = text_layout.wanted(held, text, self._fonts)
        look = held.letters[0][1] if held.letters else letters.Look()
        spaces, turns = goal.spacings != held.spacings, goal.right_to_left != held.right_to_left
        return letters.effort(look, goal.letters) + 3 * spaces + turns + 2 * (not held.letters)

    async def change(self, held: HeldText, text: Text) -> None:
        await self._change(held, text_layout.wanted(held, unmirrored(text), self._fonts))

    async def _change(self, held: HeldText, goal: HeldText) -> None:
        """A box that grows with its text is placed first, while its size is known and the dialog has room for it."""
        grows = not (held.is_written and held.wraps)
        if grows:
            await self._place(held, goal)
        lettering, words = self._lettering, letters.words_of(goal.letters)
        lettering.face(held.right_to_left)
        typed = lettering.retype(held.letters, words)
        if turns := goal.right_to_left != held.right_to_left:
            self._slide.press_in_text("ctrl+a")
            left, top = (await self._hands.find("Paragraph", SIDEBAR, bold=True)).before(0)
            self._hands.click((left + (218 if goal.right_to_left else 181), top + 36))
            lettering.face(goal.right_to_left)
        aligns = [_ALIGN_KEYS[goal.align]] if turns or goal.align != held.align else []
        if goal.spacings != held.spacings:
            await self._space_lines(goal)
        goal = replace(goal, letters=await lettering.restyle(typed, goal.letters, aligns))
        if not grows:
            await self._place(held, goal)
        vars(held).update(vars(goal))
        if not held.is_written:  # it has grown with its text
            lines = layout.lay_out(held.element, self._fonts)
            tall = held.element.y + lines[-1].baseline + lines[-1].tallest.size / 2 - held.frame[1]
            held.frame = (*held.frame[:3], tall)

    async def _place(self, held: HeldText, goal: HeldText) -> None:
        pivot, old_pivot = centre_of(goal.element), centre_of(held.element)
        if held.angle and not (same_frame(held.frame, goal.frame) and pivot == old_pivot):
            await self._placing.turn(held, 0, old_pivot)
        await self._placing.place(held, goal.frame, sure=bool(held.letters))  # a new box lands about the middle
        await self._placing.turn(held, goal.angle, pivot)

    async def _space_lines(self, goal: HeldText) -> None:
        """For all lines, and then for each that differs."""
        spacings, total = goal.spacings, len(goal.letters)
        starts = plan_typing(goal.element, self._fonts, break_lines=goal.is_broken).line_starts
        for number, (rule, start) in enumerate(zip(spacings, starts, strict=False)):
            if number and abs(length(rule) - length(spacings[0])) < 0.5:
                continue
            self._lettering.select(start, 0 if number else total, total)
            dialog = await Dialog.opening(self._hands, "Format", "Paragraph...")
            self._slide.pointer_is_away = False
            await dialog.tab("Indents & Spacing", "Line Spacing", bold=True)
            setting = ("P", round(100 * share(rule))) if rule.endswith("%") else ("F", length(rule))
            await dialog.enter(*[""] * _TABS_TO_SPACING, *setting)  # the letter picks Proportional or Fixed
