"""Pairs of fonts, and which of them can set a topic."""

from __future__ import annotations

from dataclasses import dataclass, replace

import regex

from bridge.design.fonts import FontSet
from bridge.tasks.generated.topics import Topic

# Others, such as currency signs and emoji, may come from a fallback font.
_LETTER = regex.compile(r"[\p{L}\p{M}]")
# In capitals Greek drops its accents and Turkish keeps the dot on its i, which `str.upper` does not know.
_NO_CAPITALS = regex.compile(r"[\p{Greek}ıİğ]")


@dataclass(frozen=True)
class Style:
    font: str
    weight: int = 400
    scale: float = 1  # so that one size looks alike in all fonts
    leading: float = 1.35
    capitals: bool = False
    italic: bool = False
    tracking: float = 0  # in ems


@dataclass(frozen=True)
class Pair:
    head: Style
    body: Style


_LATO, _POPPINS, _ARIMO = Style("Lato"), Style("Poppins", scale=0.94, leading=1.45), Style("Arimo", scale=0.97)
_SERIF, _MONO, _NOTO = Style("PT Serif"), Style("Space Mono", scale=0.88, leading=1.45), Style("Noto Sans", scale=0.96)
_ABRIL, _BEBAS = Style("Abril Fatface", leading=1.1), Style("Bebas Neue", scale=1.3, leading=1, capitals=True)
_PACIFICO = Style("Pacifico", scale=0.88, leading=1.4)


def _bold(body: Style, weight: int = 700, leading: float = 1.15) -> Style:
    return replace(body, weight=weight, leading=leading)


_EUROPEAN = (
    Pair(_ABRIL, _LATO), Pair(_ABRIL, _POPPINS), Pair(_ABRIL, _SERIF), Pair(_BEBAS, _LATO), Pair(_BEBAS, _POPPINS),
    Pair(_BEBAS, _MONO), Pair(_PACIFICO, _LATO), Pair(_PACIFICO, _POPPINS), Pair(_bold(_POPPINS), _POPPINS),
    Pair(_bold(_POPPINS), _LATO), Pair(_bold(_POPPINS, 800), _SERIF), Pair(_bold(_SERIF), _LATO),
    Pair(_bold(_SERIF, 400), _POPPINS), Pair(replace(_bold(_SERIF), italic=True), _ARIMO), Pair(_bold(_SERIF), _SERIF),
    Pair(_bold(_LATO, 900, 1.1), _LATO), Pair(replace(_bold(_LATO, 900, 1.1), capitals=True, scale=0.88), _SERIF),
    Pair(_bold(_ARIMO, leading=1.1), _ARIMO), Pair(_bold(_ARIMO, leading=1.1), _MONO), Pair(_bold(_MONO), _ARIMO),
    Pair(_bold(_NOTO), _NOTO),
)  # fmt: skip


def _one_family(font: str, scale: float, leading: float) -> tuple[Pair, ...]:
    return (Pair(Style(font, 700, scale, leading), Style(font, 400, (1 + scale) / 2, leading + 0.15)),)


_BY_SCRIPT = {
    "arabic": _one_family("Noto Sans Arabic", 0.95, 1.5),
    "hebrew": _one_family("Noto Sans Hebrew", 1.05, 1.2),
    "devanagari": _one_family("Noto Sans Devanagari", 1, 1.4),
    "thai": _one_family("Noto Sans Thai", 1, 1.45),
    "japanese": _one_family("Noto Sans CJK JP", 0.88, 1.3),
    "korean": _one_family("Noto Sans CJK KR", 0.92, 1.3),
    "chinese": _one_family("Noto Sans CJK SC", 0.92, 1.3),
}


def takes_capitals(topic: Topic) -> bool:
    return topic.script in ("latin", "cyrillic") and not _NO_CAPITALS.search(topic.characters)


def lacking(style: Style, topic: Topic, fonts: FontSet) -> str:
    """The topic's letters that the font does not have."""
    face = fonts.face(style.font, style.weight, style.italic)
    letters = _LETTER.findall(topic.characters + topic.characters.upper() * takes_capitals(topic))
    if topic.script != "latin":  # a link or a name may fall back
        letters = [letter for letter in letters if not letter.isascii()]
    return "".join(dict.fromkeys(letter for letter in letters if not face.covers(letter)))


def default_pairs(topic: Topic, fonts: FontSet) -> tuple[Pair, ...]:
    if topic.script in _BY_SCRIPT:
        return _BY_SCRIPT[topic.script]
    whole = (pair for pair in _EUROPEAN if not lacking(pair.head, topic, fonts) + lacking(pair.body, topic, fonts))
    return tuple(pair for pair in whole if takes_capitals(topic) or not pair.head.capitals) or _EUROPEAN[-1:]


def pairs_of(families: list[str], topic: Topic, fonts: FontSet) -> tuple[Pair, ...]:
    """Every pairing of those families that have the topic's letters."""

    def style(family: str, weight: int, leading: float) -> Style:
        face = fonts.face(family, weight)
        ascent, descent, _ = face.extents
        least = max(leading, _BY_SCRIPT[topic.script][0].head.leading if topic.script in _BY_SCRIPT else 0)
        return Style(face.family, face.weight, 1, round(max(least, 0.85 * (ascent + descent)), 2), italic=face.italic)

    heads, bodies = (
        [one for family in families if not lacking(one := style(family, weight, leading), topic, fonts)]
        for weight, leading in ((700, 1.15), (400, 1.35))
    )
    # A family with a bold face is likelier to be meant for running text.
    plain = [body for body in bodies if fonts.face(body.font, 700).weight != body.weight]
    return tuple(Pair(head, body) for head in heads for body in plain or bodies)
