"""Pango's markup and font names, in which GIMP keeps a text layer's styles."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import groupby
from typing import Any
from xml.sax.saxutils import escape, quoteattr

from bridge.design import Run, color
from bridge.design.fonts import FontSet
from bridge.design.model import UNPRINTABLE
from bridge.formats import xml

UNITS = 1024  # Pango's, in a point or a pixel

_WEIGHT_NAMES = {
    100: "Thin", 200: "Ultra-Light", 300: "Light", 400: "", 500: "Medium", 600: "Semi-Bold", 700: "Bold",
    800: "Ultra-Bold", 900: "Heavy",
}  # fmt: skip
_WEIGHTS = {name.lower().replace("-", ""): weight for weight, name in _WEIGHT_NAMES.items() if name} | {
    "extralight": 200, "semilight": 350, "demilight": 350, "book": 380, "regular": 400, "normal": 400,
    "demibold": 600, "extrabold": 800, "black": 900, "ultraheavy": 1000, "extrablack": 1000, "ultrablack": 1000,
}  # fmt: skip
_SLANTS = ("italic", "oblique")
_OTHER_WORDS = re.compile(r"(ultra|extra|semi)?(condensed|expanded)|roman|smallcaps|@.*")
_TAGS: dict[str, dict[str, Any]] = {
    "b": {"weight": 700},
    "i": {"italic": True},
    "u": {"underline": True},
    "s": {"strike": True},
}


def parse_font(description: str) -> dict[str, Any]:
    """The fields of a run that a name such as "Lato Bold Italic" sets."""
    words = description.replace(",", ", ").split()
    fields: dict[str, Any] = {"weight": 400, "italic": False}
    while len(words) > 1:
        word = words[-1].lower().replace("-", "")
        if word in _SLANTS:
            fields["italic"] = True
        elif word in _WEIGHTS:
            fields["weight"] = _WEIGHTS[word]
        elif re.fullmatch(r"weight=\d{3}", word):
            fields["weight"] = max(1, int(word[-3:]))
        elif not _OTHER_WORDS.fullmatch(word):
            break
        words.pop()
    return fields | {"font": " ".join(words).partition(",")[0].strip()[:200] or "sans-serif"}


def font_name(style: Run, fonts: FontSet) -> str:
    """As GIMP lists the face that draws this style."""
    face = fonts.face(style.font, style.weight, style.italic)
    weight = _WEIGHT_NAMES.get(face.weight, f"weight={face.weight}")
    family = face.family if parse_font(face.family)["font"] == face.family else f"{face.family},"
    return " ".join(filter(None, (family, weight, "Italic" * face.italic)))


def parse(
    markup: str, base: Run, pixels_per_point: float, fonts_by_name: Mapping[str, dict[str, Any]]
) -> tuple[list[Run], dict[int, float]]:
    """The runs, and the kerning: spacing that moves single characters by at most a pixel, by their offsets."""
    runs, kerning, length = [], {}, 0

    def pieces(node: xml.Node, outer: Run) -> Iterator[Run]:
        style = outer.but(**_TAGS.get(str(node.tag), {}))
        for name, value in node.items():
            with suppress(ValueError, KeyError):
                style = style.but(**_attribute(name, value, style, pixels_per_point, fonts_by_name))
        nudge = style.letter_spacing - outer.letter_spacing
        if not len(node) and len(node.text or "") == 1 and 0 < abs(nudge) <= 1:
            kerning[length] = nudge
            style = style.but(letter_spacing=outer.letter_spacing)
        yield style.but(text=node.text or "")
        for child in node:
            yield from pieces(child, style)
            yield style.but(text=child.tail or "")

    for run in pieces(xml.parse(UNPRINTABLE.sub("", markup).encode(), "the text's markup"), base):
        if run.text:
            runs.append(Run.model_validate(run.model_dump()))
            length += len(run.text)
    return runs, kerning


def _attribute(
    name: str, value: str, style: Run, pixels_per_point: float, fonts_by_name: Mapping[str, dict[str, Any]]
) -> dict[str, Any]:
    match name.removeprefix("font_"):
        case "font" | "desc":
            return fonts_by_name.get(value) or parse_font(value)
        case "family" | "face":
            return {"font": value}
        case "size":
            return {"size": round(int(value) / UNITS * pixels_per_point, 2)}
        case "weight":
            return {"weight": int(value) if value.isdigit() else _WEIGHTS[value]}
        case "style":
            return {"italic": value in _SLANTS}
        case "foreground" | "fgcolor" | "color":
            return {"color": color.normalized(re.sub(r"^#(..)..(..)..(..)..$", r"#\1\2\3", value))}
        case "alpha" | "fgalpha":
            alpha = float(value[:-1]) / 100 if value.endswith("%") else int(value) / 65535
            return {"color": color.faded(style.color[:7], alpha)}
        case "underline":
            return {"underline": value != "none"}
        case "strikethrough":
            return {"strike": value == "true"}
        case "rise" | "letter_spacing":
            return {name: round(int(value) / UNITS, 3)}
    return {}


def write(runs: Sequence[Run], kerning: Mapping[int, float], base: Run, fonts: FontSet) -> str:
    """For 72 pixels an inch. Each span has one attribute that matters, since GIMP's editor reads no more."""
    parts, offset = [], 0
    for run in runs:
        part = ""
        for nudge, chars in groupby(enumerate(run.text, offset), lambda pair: kerning.get(pair[0], 0)):
            spacing = round((run.letter_spacing + nudge) * UNITS)
            form = _span("letter_spacing", spacing, "{}") if nudge else "{}"
            part += "".join(form.format(escape(char)) for _, char in chars)
        offset += len(run.text)
        own, inherited = _spans(run, fonts), _spans(base, fonts)
        for name, value in own.items():
            if value != inherited[name]:
                part = _span(name, value, part)
        for tag in "u" * run.underline + "s" * run.strike:
            part = f"<{tag}>{part}</{tag}>"
        parts.append(part)
    return f"<markup>{''.join(parts)}</markup>"


def _span(name: str, value: str | int, content: str) -> str:
    # GIMP's editor takes whatever has letter spacing for a joiner of its own, and deletes it. With an attribute before
    # it that changes nothing, the editor keeps the letters, and drops the spacing when they are edited.
    first = ' fallback="true"' * (name == "letter_spacing")
    return f"<span{first} {name}={quoteattr(str(value))}>{content}</span>"


def _spans(style: Run, fonts: FontSet) -> dict[str, str | int]:
    """Innermost first."""
    return {
        "letter_spacing": round(style.letter_spacing * UNITS),
        "rise": round(style.rise * UNITS),
        "size": round(style.size * UNITS),
        "alpha": max(1, round(color.alpha_of(style.color) * 65535)),
        "foreground": style.color[:7],
        "font": font_name(style, fonts),
    }
