"""Changes the words and styles of the selected text."""

from __future__ import annotations

from collections.abc import Sequence

from bridge.apps.editor.expert import values
from bridge.apps.editor.expert.window import Window
from bridge.apps.gui_expert.hands import Hands
from bridge.apps.gui_expert.text_changes import Restyling, Retyping, caret_stops
from bridge.design import Run, Text
from bridge.design.itemize import starts_right_to_left

_TOGGLES = ("italic", "underline", "strike")


def _forward_keys(text: Text) -> list[str]:
    """For each caret stop, the arrow that passes it, which depends on its paragraph's direction."""
    ways = (
        starts_right_to_left(one) if text.direction == "auto" else text.direction == "rtl"
        for one in text.text.split("\n")
    )
    backwards, keys = next(ways), []
    for letter, _ in caret_stops(text):
        keys.append("ArrowLeft" if backwards else "ArrowRight")
        backwards = next(ways) if letter == "\n" else backwards
    return keys


class Texts:
    def __init__(self, hands: Hands, window: Window) -> None:
        self._hands, self._window = hands, window

    def _select(self, text: Text, start: int, length: int) -> None:
        """F2 selects all the words, and does nothing new where the caret is in them already."""
        keys = _forward_keys(text)
        moves = ["ctrl+Home", *keys[:start], *(f"shift+{key}" for key in keys[start : start + length])]
        self._hands.press("F2", *(moves if length < len(keys) else []))

    def retype(self, text: Text, typed: Retyping) -> None:
        self._select(text, typed.start, typed.length)
        if typed.text:
            self._hands.write(typed.text)
        self._hands.press(*([] if typed.text else ["BackSpace"]), "Escape")

    async def restyle(self, old: Sequence[Run], new: Run, in_text: bool = False) -> None:
        """The whole text or the selected range, which shows the styles `old`."""
        shown = [values.letters(style) for style in old]
        shared = {name: value for name, value in shown[0].items() if all(one[name] == value for one in shown)}
        await self._window.fill("type", shared, values.letters(new), in_text)
        for name in _TOGGLES:
            states, wanted = {getattr(style, name) for style in old}, getattr(new, name)
            if states != {wanted}:  # in a mixed range, the first press turns it on
                await self._window.run(name, 2 if len(states) > 1 and not wanted else 1, in_text)

    async def restyle_ranges(self, text: Text, spans: Sequence[Restyling]) -> None:
        """`text` has the words as they are now."""
        if [span.length for span in spans] == [len(caret_stops(text))]:
            await self.restyle(spans[0].old, spans[0].new)
        elif spans:
            for span in spans:
                self._select(text, span.start, span.length)
                await self.restyle(span.old, span.new, in_text=True)
            self._hands.press("Escape")

    async def set_paragraph(self, old: Text, new: Text) -> None:
        await self._window.fill("paragraph", values.paragraph(old), values.paragraph(new))
        if old.align != new.align:
            await self._window.run(f"text-{new.align}")
