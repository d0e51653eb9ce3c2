"""Changes the words and the style of a text layer that exists."""

from __future__ import annotations

from dataclasses import replace

from bridge.apps.gimp.expert.layers import KnownLayer, Layers
from bridge.apps.gimp.expert.text_tool import TextTool, layer_box, plain, settings_for
from bridge.apps.gimp.expert.window import GimpWindow
from bridge.apps.gui_expert import text_changes
from bridge.apps.gui_expert.changes import STYLE_FIELDS, Change
from bridge.apps.gui_expert.sight import Point
from bridge.apps.gui_expert.typing_plan import TypingPlan, plan_typing
from bridge.design import Run, Text, color, layout
from bridge.design.fonts import FontSet
from bridge.design.itemize import styles_of
from bridge.formats.xcf.parasite import TextSettings, base_style
from bridge.formats.xcf.typeset import Typeset

_OPTIONS = (("font", "weight", "italic"), ("size",), ("color",), ("letter_spacing",))  # the fields that each sets
_NEAR_ENOUGH = 1.0  # pixels


class Retyper:
    def __init__(self, window: GimpWindow, layers: Layers, tool: TextTool, fonts: FontSet) -> None:
        self._window, self._layers, self._tool, self._fonts = window, layers, tool, fonts

    async def change(self, old: Text, new: Text, change: Change) -> bool:
        """Of the active layer. False, with nothing done, if the layer cannot be made to show the new text."""
        layer, fonts = self._layers.active, self._fonts
        alphas = {color.alpha_of(run.color) for run in new.runs}
        if not (held := layer.text) or old.clip or new.clip or len(alphas) > 1:
            return False
        before, plan = (plan_typing(text, fonts, break_lines=False) for text in (old, new))
        old_base = base_style(held.runs)
        base, spans_differ = _with_even_changes(old_base, before, plan)
        as_designed = _styled_letters(held.runs) == _styled_letters(before.runs)
        if change.fields <= {"color", "opacity"} and (not spans_differ or held.text == before.text):
            runs = plan.runs if spans_differ else tuple(run.but(color=base.color) for run in held.runs)
            settings, typed, anew = replace(held, runs=runs, kerning={} if spans_differ else held.kerning), None, False
        else:
            typed = text_changes.retyping(old, new, whole_words=True)
            kerning = {} if typed or spans_differ else held.kerning  # GIMP drops it when the letters are edited
            settings = replace(settings_for(new, plan, held.box, fonts), kerning=kerning)
            # Letters that were kerned by hand keep their spacing, and what is typed may take a neighbour's style.
            anew = not as_designed or "letter_spacing" in change.fields or not self._looks_like(new, settings)
            anew = anew or bool(
                typed and (plan.right_to_left or plan.spans or before.spans or base != plain(plan.base))
            )
            for break_lines in (False, True) if anew else ():
                plan = plan_typing(new, fonts, break_lines=break_lines)
                base, settings = plain(plan.base), settings_for(new, plan, held.box, fonts)
                if self._looks_like(new, settings):
                    break
            else:
                if anew:
                    return False
        needs_bar = bool(plan.spans) or plan.base != base if anew else spans_differ
        home = layer.rect
        if not (at := await self._reach(layer, needs_bar)):
            return False

        self._tool.open(at, old_base, held)
        wraps = any(line.start != line.paragraph_start for line in Typeset(held, fonts).lines)
        if anew:
            self._window.hands.press("ctrl+a", "BackSpace")
            self._window.hands.write(plan.text)
        elif typed:  # typing over a selection would tie the new letters to the present font, size and colour
            delete = ["BackSpace"] * bool(typed.length)
            self._tool.select(held.text, typed.start, typed.length, False, wraps, *delete)
            self._window.hands.write(typed.text)
        typeset = Typeset(settings, fonts)
        self._tool.set_options(base, settings, several_lines=len(typeset.lines) > 1)
        if base.color[:7] != old_base.color[:7]:
            await self._window.pick_colour(self._window.places.text_colour, base.color)
            self._window.in_field = True
        layer.rect, layer.text = (*layer.rect[:2], *typeset.size), settings
        wraps = any(line.start != line.paragraph_start for line in typeset.lines)
        if anew:
            await self._tool.style_spans(plan, wraps)
        elif spans_differ:
            await self._restyle_spans(change, before, plan, wraps)

        box = layer_box(new, typeset, layout.ANCHORS[new.align])
        if change.fields <= {"color", "opacity"} or max(abs(box.x - home[0]), abs(box.y - home[1])) < _NEAR_ENOUGH:
            box = box.but(x=home[0], y=home[1])
        await self._layers.place(box)
        return True

    async def _restyle_spans(self, change: Change, before: TypingPlan, plan: TypingPlan, wraps: bool) -> None:
        for span in change.restylings:
            shown = {_with_even_changes(style, before, plan)[0] for style in span.old}
            if shown != {span.new}:
                self._tool.select(plan.text, span.start, span.length, plan.right_to_left, wraps)
                await self._tool.restyle(shown, span.new)

    def _looks_like(self, text: Text, settings: TextSettings) -> bool:
        """Whether GIMP breaks the lines where the design does, and cuts no letter off."""
        typeset, text_of = Typeset(settings, self._fonts), settings.text
        starts = [line.start for line in typeset.lines]
        lines = [text_of[start:end].strip() for start, end in zip(starts, [*starts[1:], None], strict=True)]
        x, y, width, height = typeset.ink
        is_whole = max(x + width - typeset.size[0], y + height - typeset.size[1]) <= _NEAR_ENOUGH
        return is_whole and lines == [line.text.strip() for line in layout.lay_out(text, self._fonts)]

    async def _reach(self, layer: KnownLayer, needs_bar: bool) -> Point | None:
        """Where to click. A layer that other texts cover, or that leaves no room for the bar, is first moved aside."""
        tool, view, stack = self._tool, self._window.view, self._layers.stack
        above = stack[stack.index(layer) + 1 :]
        if (at := tool.point_in(layer, above)) and (not needs_bar or tool.shows_bar(view.point(*layer.rect[:2]))):
            return at
        for spot in filter(tool.shows_bar, tool.free_spots(above)):
            x, y = map(round, view.on_page(spot))
            if at := tool.point_in(replace(layer, rect=(x, y, *layer.rect[2:])), above):
                await self._layers.move(x, y, layer.opacity)
                return at
        return None


def _styled_letters(runs: tuple[Run, ...]) -> list[tuple[str, Run]]:
    """A layer's opacity stands for the alpha of its colours."""
    styles = styles_of(run.but(color=run.color[:7], size=round(run.size, 1)) for run in runs)
    return list(zip("".join(run.text for run in runs), styles, strict=True))


def _with_even_changes(style: Run, old: TypingPlan, new: TypingPlan) -> tuple[Run, bool]:
    """The style after all that is one throughout the text has been set by the tool's options; whether more is left."""
    left = set(STYLE_FIELDS)
    for fields in _OPTIONS:
        if all(len({tuple(getattr(run, name) for name in fields) for run in plan.runs}) == 1 for plan in (old, new)):
            style = style.but(**{name: getattr(new.runs[0], name) for name in fields})
            left -= set(fields)
    before, after = (
        [[getattr(each, name) for name in sorted(left)] for each in styles_of(plan.runs)] for plan in (old, new)
    )
    return style, before != after if old.text == new.text else {*map(tuple, before)} != {*map(tuple, after)}
