"""Changes a start into its goal in the built-in editor."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bridge.apps.editor.expert import values
from bridge.apps.gui_expert.builder import ExpertJob
from bridge.apps.gui_expert.changes import Change
from bridge.apps.gui_expert.editor import Editor
from bridge.design import Design, Element, Image, Shape, Text

if TYPE_CHECKING:
    from bridge.apps.editor.expert import EditorExpert

_KEEP_LETTERS_IN_PLACE = {"x", "y", "rotation", "opacity", "color", "underline", "strike"}


class EditorEditing(Editor):
    maker: EditorExpert

    def __init__(self, job: ExpertJob, start: Design, maker: EditorExpert) -> None:
        super().__init__(job, start, maker)
        self._window = maker.window

    async def prepare(self) -> None:
        await self._window.recognise()

    async def set_background(self, fill: str) -> None:
        await self.maker.set_background(fill)

    async def add(self, element: Element) -> int | None:
        self.maker.has_elements = bool(self.now.elements)
        return await super().add(element)

    async def select(self, index: int) -> None:
        """Tab goes up the stack from its bottom, and reaches what is hidden too."""
        from_top = len(self.now.elements) - index
        self.hands.press("Escape", *(["shift+Tab"] * from_top if from_top <= index else ["Tab"] * (index + 1)))

    def can_change(self, change: Change) -> bool:
        old, new, fields = change.old, change.new, change.fields
        if fields & {"clip", "blend", "fill_rule"} or (new.clip and fields & {"width", "height", "crop", "picture"}):
            return False
        if isinstance(old, Text) and isinstance(new, Text):
            is_plain = not any(text.rotation or text.flip_y or text.lines for text in (old, new))
            return is_plain or fields <= _KEEP_LETTERS_IN_PLACE
        if "picture" in fields:  # the new one comes cropped about its middle, and a side cannot pass the other
            return isinstance(new, Image) and not (new.crop and max(new.crop.x, new.crop.y) >= 0.5)
        return True

    async def change(self, index: int, change: Change) -> None:
        old, new, maker = change.old, change.new, self.maker
        if isinstance(old, Text) and isinstance(new, Text):
            if change.retyping:
                maker.texts.retype(old, change.retyping)
            await maker.texts.set_paragraph(old, new)
            await maker.texts.restyle_ranges(new, change.restylings)
        elif isinstance(old, Shape) and isinstance(new, Shape):
            if change.fields & {"fill", "stroke"}:
                await maker.paint(old, new)
        elif "picture" in change.fields:
            await self._window.run("replace-picture")
            self.hands.type(f"{self.job.files[getattr(new, 'asset', '')]}\n")
            await self._window.fill("crop", {}, values.crop(new))
        elif "crop" in change.fields and isinstance(old, Image):
            if old.crop:
                await self._window.run("reset-crop")
            await self._window.fill("crop", values.crop(old.but(crop=None)), values.crop(new))
        await maker.place(old, new, moved=bool(change.fields & {"picture", "crop"}))

    async def delete(self, index: int) -> None:
        self.hands.press("Delete")

    async def duplicate(self, index: int) -> int:
        await self._window.run("duplicate")
        self.hands.press("shift+ArrowLeft", "shift+ArrowUp")  # the copy comes one large step to the right and down
        return index + 1

    async def restack(self, index: int, to: int) -> int | None:
        if to in (0, len(self.now.elements) - 1):
            await self._window.run("to-front" if to else "to-back")
        else:
            await self._window.run("forward" if to > index else "backward", abs(to - index))
        return None
