"""Cuts the waits of steps that are taken again, but for those on which an app acts."""

from __future__ import annotations

from collections.abc import Sequence
from time import monotonic

from Xlib.keysymdef import miscellany

from bridge.actions.types import Action, Button, Keys, Move, Nudge, Type, Wait

_HOVER_S = 0.6  # a submenu opens, and a tooltip comes, within this
_PATIENT_S = 3.0
_ERASERS = {(miscellany.XK_BackSpace,), (miscellany.XK_Delete,)}
_MERGE_IN_DOUBT_S = 0.5  # GIMP counts in whole seconds, so a pause that is a little shorter may have been enough


def _types(action: Action) -> bool:
    return isinstance(action, Type) or (isinstance(action, Keys) and not _ERASERS.isdisjoint(action.chords))


class Pacer:
    """For one app, over one replay. `undo_merges_s` is as in `App`."""

    def __init__(self, undo_merges_s: float) -> None:
        self._merges_s = undo_merges_s
        self._hovering = False
        self._typed_at: float | None = None
        self._typing = False  # in the batch that was paced last
        self._cut_s = 0.0  # since the last typing

    def paced(self, actions: Sequence[Action], idle_s: float, patient: bool) -> list[Action]:
        """`idle_s` passed before the step. A patient replay keeps every pause, up to a few seconds."""
        paced: list[Action] = []
        last_wait = 0
        for action in (Wait(idle_s), *actions):
            if isinstance(action, Wait):
                kept_s = min(action.duration_s, _PATIENT_S if patient else _HOVER_S * self._hovering)
                self._cut_s += action.duration_s - kept_s
                self._hovering &= kept_s < _HOVER_S
                last_wait = len(paced)
                paced.append(Wait(kept_s))
                continue
            if _types(action):
                if owed_s := self._owed_s():
                    paced.insert(last_wait, Wait(owed_s))
                self._typing, self._cut_s = True, 0
            self._hovering = isinstance(action, Move | Nudge | Button)
            paced.append(action)
        return paced[1:] if paced[0] == Wait(0) else paced

    def note_taken(self) -> None:
        """The batch that was paced last has been sent."""
        if self._typing:
            self._typed_at, self._typing = monotonic(), False

    def resumed(self, actions: Sequence[Action]) -> Sequence[Action]:
        """A fork's own step. Its typing begins an undo step, as the parent's would after the time that a fork takes."""
        if self._typed_at is None or not any(map(_types, actions)):
            return actions
        owed_s, self._typed_at = self._typed_at + self._merges_s - monotonic(), None
        return [Wait(owed_s), *actions] if owed_s > 0 else actions

    def _owed_s(self) -> float:
        """Typing that was two undo steps would become one without this much of the time that was cut."""
        if not self._typing and self._typed_at is None:
            return 0
        passed_s = 0 if self._typing or self._typed_at is None else monotonic() - self._typed_at
        apart = passed_s + self._cut_s > self._merges_s - _MERGE_IN_DOUBT_S
        return max(0, self._merges_s - passed_s) if apart else 0
