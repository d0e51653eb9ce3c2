"""Moves, sizes, turns and copies the selected object."""

from __future__ import annotations

import copy
from typing import TypeVar

from bridge.apps.gui_expert.builder import ExpertJob
from bridge.apps.gui_expert.sight import Area
from bridge.apps.impress.expert.dialogs import Dialog
from bridge.apps.impress.expert.slide import Held, Slide
from bridge.design import geometry
from bridge.design.paths import Bounds, Point

AnyHeld = TypeVar("AnyHeld", bound=Held)

_SAME = 0.11  # the fields take tenths of a point
_DESK = (2, 1.5)  # how far it reaches to the right and down, in slides


def same_frame(first: Bounds, second: Bounds) -> bool:
    return all(abs(one - other) < _SAME for one, other in zip(first, second, strict=True))


class Placing:
    def __init__(self, job: ExpertJob, slide: Slide) -> None:
        self._hands, self._slide, self._sides = job.hands, slide, (job.target.width, job.target.height)

    async def dialog(self, tab: str, holding: str, bold: bool = False) -> Dialog:
        self._slide.press_on_object("F4")
        dialog = await Dialog.opening(self._hands)
        await dialog.tab(tab, holding, bold)
        self._slide.pointer_is_away &= not dialog.has_changed_tab
        return dialog

    async def place(self, held: Held, frame: Bounds, sure: bool = True) -> None:
        """For an upright object, or for the bounds of any other. Unless `sure`, `held.frame` is only about right.

        The dialog limits the new place by the old size, and the new size by the old place, to keep it on the desk
        around the slide. Where that may bite, the same numbers go in twice.
        """
        old, held.frame = held.frame, frame
        values = ["" if sure and abs(was - new) < _SAME else round(new, 1) for was, new in zip(old, frame, strict=True)]
        if values == [""] * 4:
            return
        tight = any(
            max(frame[axis] + old[axis + 2], old[axis] + frame[axis + 2]) > (_DESK[axis] - 0.05) * self._sides[axis]
            for axis in (0, 1)
        )
        for _ in range(1 + tight):
            await self._type_place(*values)

    async def _type_place(self, x: float | str, y: float | str, width: float | str, height: float | str) -> None:
        dialog = await self.dialog("Position and Size", "Width:")
        label = await dialog.find("Width:")
        below = Area(label.left - 10, label.bottom + 40, label.right + 100, label.bottom + 90)
        has_lock = height != "" and not await self._hands.sees("Keep ratio", below)  # later releases put it between
        await dialog.enter("", x, y, "", width, *[""] * has_lock, height)

    async def turn(self, held: Held, angle: float, pivot: Point | None = None) -> None:
        """Clockwise; with no pivot, about the object's centre."""
        if abs(geometry.turn(angle - held.angle)) >= 0.01:
            dialog = await self.dialog("Rotation", "Default settings:")
            await dialog.enter("", *(pivot or ("", "")), "", round(-angle % 360, 2))
            held.angle = angle

    async def place_turned(self, held: Held, frame: Bounds, angle: float) -> None:
        """The dialog would slant a turned object, so that is set upright first."""
        if not same_frame(held.frame, frame):
            await self.turn(held, 0)
            await self.place(held, frame)
        await self.turn(held, angle)

    async def duplicate(self, source: AnyHeld, frame: Bounds | None = None) -> AnyHeld:
        """The copy lies on top, and as near to `frame` as the dialog can bring it."""
        # If text is copied while the text tool is in use, a new size for the copy reaches only its Latin letters.
        is_text = source.element.type == "text"
        if source is self._slide.selected:
            self._slide.step_to(source, "shift+F3", afresh=is_text)
        else:
            self._slide.step_to(source, afresh=is_text)
            self._slide.press_on_object("shift+F3")
        shifts = [0.0] * 4
        for index, (old, new) in enumerate(zip(source.frame, frame or source.frame, strict=True)):
            if abs(new - old) < self._sides[index % 2] and (index < 2 or (old > 1 and new > 1)) and not source.angle:
                shifts[index] = round(new - old, 1)
        dialog = await Dialog.opening(self._hands)
        await dialog.enter("", "", *shifts[:2], 0, *shifts[2:])
        made = copy.copy(source)
        x, y, width, height = (old + shift for old, shift in zip(source.frame, shifts, strict=True))
        made.frame = x, y, width, height
        self._slide.add(made)
        return made
