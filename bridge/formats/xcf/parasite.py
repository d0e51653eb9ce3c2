"""A text layer's settings, which GIMP stores as nested lists in the parasite `gimp-text-layer`."""

from __future__ import annotations

import codecs
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from bridge import limits
from bridge.design import Run, color
from bridge.design.fonts import FontSet
from bridge.design.model import UNPRINTABLE, Align
from bridge.errors import TooLarge
from bridge.formats.xcf import markup, tiles

_TOKEN = re.compile(rb'"((?:[^"\\]++|\\.)*+)"|([()])|([^\s()"\0]+)', re.S)
_JUSTIFY: dict[str, Align] = {"left": "left", "right": "right", "center": "center", "fill": "justify"}
_ALIASES = ("Sans-serif", "Serif", "Monospace")
_PER_INCH = {"inches": 1, "millimeters": 25.4, "points": 72, "picas": 6}
_SAMPLES = {"u8": "u1", "u16": "<u2", "u32": "<u4", "half": "<f2", "float": "<f4", "double": "<f8"}
# Fontconfig's scale of weights, and the usual one.
_WEIGHTS = ((0, 40, 50, 55, 75, 80, 100, 180, 200, 205, 210), (100, 200, 300, 350, 380, 400, 500, 600, 700, 800, 900))


@dataclass(frozen=True)
class TextSettings:
    """Lengths are in pixels."""

    runs: tuple[Run, ...]
    kerning: Mapping[int, float] = field(default_factory=dict)  # more spacing for single characters, by offset
    align: Align = "left"
    box: tuple[float, float] | None = None  # without one, the layer grows to fit and lines do not wrap
    indent: float = 0
    line_spacing: float = 0
    rtl: bool = False
    beyond_design: str = ""  # a setting that a design cannot express
    from_gimp_3: bool = False

    @property
    def text(self) -> str:
        return "".join(run.text for run in self.runs)


def _lists(data: bytes) -> list[Any]:
    """Words become `str`, and quoted strings `bytes`."""
    stack: list[list[Any]] = [[]]
    for token in _TOKEN.finditer(data):
        quoted, bracket, word = token.groups()
        if bracket == b"(":
            stack[-1].append(inner := list[Any]())
            stack.append(inner)
        elif bracket and len(stack) > 1:
            stack.pop()
        elif word:
            stack[-1].append(word.decode())
        elif quoted is not None:
            stack[-1].append(codecs.escape_decode(quoted)[0])
    return stack[0]


def _record(items: list[Any]) -> dict[str, list[Any]]:
    return {item[0]: item[1:] for item in items if isinstance(item, list) and len(item) > 1 and type(item[0]) is str}


def _font(values: list[Any]) -> dict[str, Any]:
    """GIMP 2 stores a name, and GIMP 3 a record."""
    record = _record(values)
    if "family" not in record:
        return markup.parse_font(bytes.decode(record.get("fullname", values)[0]))
    weight = np.interp(float(record.get("weight", [80])[0]), *_WEIGHTS)
    family = bytes.decode(record["family"][0])
    if family in _ALIASES and "fullname" in record:
        family = markup.parse_font(bytes.decode(record["fullname"][0]))["font"]
    return {"font": family, "weight": round(weight), "italic": record.get("slant", "0")[0] > "0"}


def _color(value: list[Any]) -> str:
    if value[0] != "color":
        return color.to_hex(*map(float, value[1:4]))
    model, _, sample = bytes.decode(value[1]).rpartition(" ")
    kind = np.dtype(_SAMPLES[sample])
    channels = np.frombuffer(value[3], kind) / (np.iinfo(kind).max if kind.kind == "u" else 1)
    if model.startswith("Y"):
        channels = channels[[0, 0, 0]]
    elif model.startswith(("HSV", "HSL")):
        hue, saturation, level = channels[:3]
        if model.startswith("HSL"):
            return color.normalized(f"hsl({hue * 360:f} {saturation:%} {level:%})")
        return color.normalized(f"hwb({hue * 360:f} {(1 - saturation) * level:%} {1 - level:%})")
    elif not model.startswith("R"):
        raise ValueError(f"its colour is given as {model}")
    rgb = np.clip(channels[:3], 0, 1)
    return color.to_hex(*(rgb if "'" in model or "~" in model else tiles.from_linear(rgb)))


def parse(data: bytes, resolution: float) -> TextSettings:
    """Raises `ValueError` if the settings make no sense."""
    try:
        settings = _parse(_record(_lists(data)), resolution)
    except (LookupError, TypeError, AttributeError, ArithmeticError):
        raise ValueError("its settings are damaged") from None
    if len(settings.text) > limits.TEXT_CHARS:
        raise TooLarge(f"a text layer has {len(settings.text)} characters; the limit is {limits.TEXT_CHARS}")
    return settings


def _parse(record: dict[str, list[Any]], resolution: float) -> TextSettings:
    def get(name: str, default: Any) -> Any:
        return record[name][0] if name in record else default

    def pixels(name: str, unit: str, default: float = 0) -> float:
        return float(get(name, default)) * resolution / _PER_INCH.get(get(unit, "pixels"), resolution)

    spacing = float(get("letter-spacing", 0))
    base = Run(
        text="",
        size=round(pixels("font-size", "font-size-unit", 24), 3),
        color=_color(get("color", ["color-rgb", 0, 0, 0])),
        letter_spacing=spacing if abs(spacing) > 0.1 else 0,
        **_font(record.get("font", [b"sans-serif"])),
    )
    runs, kerning = [base.but(text=UNPRINTABLE.sub("", bytes.decode(get("text", b""))))], dict[int, float]()
    if "markup" in record:
        # GIMP 3 numbers the fonts in the markup, and lists after it what each number stands for.
        source, *listed = record["markup"]
        named = {bytes.decode(font[1]): _font(font[2][1:]) for font in listed if font[0] == "markupfont"}
        runs, kerning = markup.parse(bytes.decode(source), base, resolution / 72, named)
    direction = get("base-direction", "ltr")
    beyond = {"vertical text": direction.startswith("ttb"), "outlined text": get("outline", "none") != "none"}
    fixed = get("box-mode", "dynamic") == "fixed"
    return TextSettings(
        tuple(runs) or (base,),
        kerning,
        _JUSTIFY.get(get("justify", "left"), "left"),
        (pixels("box-width", "box-unit"), pixels("box-height", "box-unit")) if fixed else None,
        pixels("indent", "font-size-unit"),
        pixels("line-spacing", "font-size-unit"),
        direction == "rtl",
        next((name for name, found in beyond.items() if found), ""),
        bool(_record(record.get("font", []))),
    )


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


def base_style(runs: Sequence[Run]) -> Run:
    """What a written layer has in the text tool's options. All that differs from it is markup."""
    shares = Counter[Run]()
    for run in runs:
        shares[run.but(text="")] += len(run.text)
    usual = shares.most_common(1)[0][0]
    spacing = usual.letter_spacing if abs(usual.letter_spacing) > 0.1 else 0
    return usual.but(color=usual.color[:7], letter_spacing=spacing, rise=0, underline=False, strike=False)


def write(settings: TextSettings, fonts: FontSet) -> bytes:
    """For 72 pixels an inch, in the form of GIMP 2.10, which GIMP 3 reads too."""
    base = base_style(settings.runs)
    plain = {run.but(text="") for run in settings.runs} == {base} and not settings.kerning
    entries: dict[str, object] = {
        "text" if plain else "markup": _quoted(
            settings.text if plain else markup.write(settings.runs, settings.kerning, base, fonts)
        ),
        "font": _quoted(markup.font_name(base, fonts)),
        "font-size": f"{base.size:.4f}",
        "font-size-unit": "pixels",
        "antialias": "yes",
        "hint-style": "none",
        "language": '"en"',
        "base-direction": "rtl" if settings.rtl else "ltr",
        "color": "(color-rgb {:.6f} {:.6f} {:.6f})".format(*color.to_rgba(base.color)),
        "justify": "fill" if settings.align == "justify" else settings.align,
        "indent": f"{settings.indent:.4f}",
        "line-spacing": f"{settings.line_spacing:.4f}",
        "letter-spacing": f"{base.letter_spacing:.4f}",
        "box-mode": "fixed" if settings.box else "dynamic",
        "box-unit": "pixels",
    }
    if settings.box:
        entries |= {"box-width": f"{settings.box[0]:.4f}", "box-height": f"{settings.box[1]:.4f}"}
    return "".join(f"({name} {value})\n" for name, value in entries.items()).encode()
