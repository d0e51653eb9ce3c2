"""Cuts a paragraph into stretches of one style, font, script and direction, as a shaper needs them."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

import regex
from bidi import algorithm as uba
from fontTools.unicodedata import script as script_of

from bridge.design.fonts import EMOJI_FAMILY, Face, FontSet
from bridge.design.model import Run

_CLUSTER = regex.compile(r"\X")
_EMOJI = regex.compile(r"\p{Emoji_Presentation}(?!\uFE0E)|\p{Emoji}\uFE0F")
_NEEDS_NO_GLYPH = regex.compile(r"[\p{Zs}\p{Zl}\p{Cc}\p{Default_Ignorable_Code_Point}]")
_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}\p{Bidi_Class=AN}]")
_FIRST_STRONG = regex.compile(r"[\p{Bidi_Class=L}\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
_RESOLVABLE = {"L", "R", "AL", "EN", "ES", "ET", "AN", "CS", "NSM", "WS", "S"}
_BRACKETS = {")": "(", "]": "[", "}": "{"}
_SHARED_SCRIPTS = ("Zyyy", "Zinh", "Zzzz")


@dataclass(frozen=True)
class Item:
    start: int
    end: int
    style: Run  # without text
    face: Face
    script: str
    level: int  # odd levels run right to left


def styles_of(runs: Iterable[Run]) -> list[Run]:
    """The style of each character. Equal styles are one object, so that they compare fast."""
    known: dict[Run, Run] = {}
    styles: list[Run] = []
    for run in runs:
        style = run.but(text="")
        styles += [known.setdefault(style, style)] * len(run.text)
    return styles


def runs_of(text: str, styles: Sequence[Run]) -> tuple[Run, ...]:
    """The inverse of `styles_of`."""
    groups = groupby(zip(text, styles, strict=True), key=lambda pair: pair[1])
    return tuple(style.but(text="".join(char for char, _ in pairs)) for style, pairs in groups)


def starts_right_to_left(text: str) -> bool:
    first = _FIRST_STRONG.search(text)
    return bool(first and _RIGHT_TO_LEFT.match(first[0]))


def has_right_to_left(text: str) -> bool:
    return bool(_RIGHT_TO_LEFT.search(text))


def itemize(text: str, styles: Sequence[Run], rtl: bool, fonts: FontSet) -> list[Item]:
    levels, scripts = _levels(text, rtl), _scripts(text)
    items: list[Item] = []
    for (style, script, level), group in groupby(range(len(text)), key=lambda i: (styles[i], scripts[i], levels[i])):
        indices = list(group)
        start = indices[0]
        for face, chars in groupby(_faces(text[start : indices[-1] + 1], style, fonts)):
            end = start + len(list(chars))
            items.append(Item(start, end, style, face, script, level))
            start = end
    return items


def _faces(text: str, style: Run, fonts: FontSet) -> list[Face]:
    chain = fonts.chain(style.font, style.weight, style.italic)
    if text.isascii() and all(map(chain[0].covers, set(text) - {"\t"})):
        return [chain[0]] * len(text)
    emoji = fonts.face(EMOJI_FAMILY, style.weight)
    faces: list[Face | None] = []
    for cluster in _CLUSTER.findall(text):
        needed = _NEEDS_NO_GLYPH.sub("", cluster)
        candidates = (emoji, *chain) if _EMOJI.match(cluster) else chain
        found = next((face for face in candidates if all(map(face.covers, needed))), chain[0]) if needed else None
        faces += [found] * len(cluster)
    # As in Pango, a space takes the better of its neighbours' fonts.
    resolved: list[Face] = []
    for face, group in groupby(faces):
        count = len(list(group))
        if face is None:
            neighbours = [*resolved[-1:], *faces[len(resolved) + count : len(resolved) + count + 1]]
            face = next((face for face in chain if face in neighbours and face is not emoji), chain[0])
        resolved += [face] * count
    return resolved


def _scripts(text: str) -> list[str]:
    """Punctuation and digits belong to the script before them."""
    if text.isascii():
        return ["Latn"] * len(text)
    own = [script_of(char) for char in text]
    current = next((script for script in own if script not in _SHARED_SCRIPTS), "Latn")
    return [current := (current if script in _SHARED_SCRIPTS else script) for script in own]


def _levels(text: str, rtl: bool) -> list[int]:
    """Unicode's bidirectional algorithm. Embedding and isolate controls count as neutral."""
    if not rtl and not has_right_to_left(text):
        return [0] * len(text)
    kinds = (kind if (kind := unicodedata.bidirectional(char)) in _RESOLVABLE else "ON" for char in text)
    chars = [
        {"ch": char, "level": int(rtl), "type": kind, "orig": kind} for char, kind in zip(text, kinds, strict=True)
    ]
    base = "R" if rtl else "L"
    storage = uba.get_empty_storage() | {"base_level": int(rtl), "base_dir": base, "chars": chars}
    uba.calc_level_runs(storage)
    uba.resolve_weak_types(storage)
    for index, kind in _bracket_directions(text, [str(char["type"]) for char in chars], base).items():
        chars[index]["type"] = kind
    uba.resolve_neutral_types(storage, False)
    uba.resolve_implicit_levels(storage, False)
    return [char["level"] for char in storage["chars"]]


def _bracket_directions(text: str, kinds: list[str], base: str) -> dict[int, str]:
    """Rule N0, which python-bidi's resolver lacks: both brackets of a pair face the same way."""
    strong = [{"L": "L", "R": "R", "EN": "R", "AN": "R"}.get(kind) for kind in kinds]
    opened: list[int] = []
    directions = {}
    for index, char in enumerate(text):
        if char in _BRACKETS.values():
            opened.append(index)
        elif opened and _BRACKETS.get(char) == text[opened[-1]]:
            start = opened.pop()
            if inside := set(strong[start:index]) - {None}:
                before = next((kind for i in range(start - 1, -1, -1) if (kind := strong[i])), base)
                directions[start] = directions[index] = strong[index] = base if base in inside else before
    return directions
