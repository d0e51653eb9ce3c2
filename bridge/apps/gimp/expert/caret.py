"""The keys that select a stretch of a text."""

from __future__ import annotations

import regex

_CARET_STOP = regex.compile(r"\X")
_LAST_WORD = regex.compile(r"(?<= )[\p{L}\p{M}]+\Z")


def selecting(text: str, start: int, length: int, *, right_to_left: bool, wraps: bool) -> list[str]:
    """Places are counted in caret stops. Arrows count them in other ways in some scripts, so they come last."""
    stops = _CARET_STOP.findall(text)
    if length == len(stops):
        return ["ctrl+a"]
    forward, back = ("Left", "Right") if right_to_left else ("Right", "Left")
    last_word = (found := _LAST_WORD.search(text)) and len(stops) - len(_CARET_STOP.findall(found[0]))

    def route(at: int, to: int) -> list[str]:
        down = ["Down"] * stops[at:to].count("\n")
        if to == at:
            return []
        if to == len(stops):
            return ["ctrl+End"]
        if to == last_word:
            return ["ctrl+End", "ctrl+Left"]
        if not wraps and "\n" in stops[to - 1 : to + 1]:
            return [*down, "Home" if stops[to - 1] == "\n" else "End"]
        if not at and not right_to_left and len(stops) - to < to:
            return ["ctrl+End", *[back] * (len(stops) - to)]
        return [forward] * (to - at)

    first = route(0, start)
    first = first if first[:1] == ["ctrl+End"] else ["ctrl+Home", *first]
    return [*first, *(f"shift+{key}" for key in route(start, start + length))]
