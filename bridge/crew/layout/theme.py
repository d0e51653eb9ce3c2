"""A specification's colours and type, and which of them go on which ground."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, Literal

from bridge.crew.layers import Board, Ink, Layer, Words
from bridge.crew.spec import Spec
from bridge.design import color
from bridge.tasks.generated.palettes import contrast, mix

Style = Literal["display", "heading", "title", "body", "small"]

_LEGIBLE = 4.6
_LINE_HEIGHTS = {"display": 1.12, "heading": 1.2, "title": 1.3, "body": 1.5, "small": 1.45}
_NAME_CHARS = 40


def whole_palette(given: dict[str, str]) -> dict[str, str]:
    ground, text, primary = (color.over(given[name]) for name in ("background", "text", "primary"))
    is_light = contrast("#000000", [ground]) > contrast("#ffffff", [ground])
    derived = {
        "surface": "#ffffff" if is_light else mix(ground, "#ffffff", 0.06),
        "border": mix(ground, text, 0.14),
        "muted": mix(text, ground, 0.3),
        "on_primary": max("#ffffff", "#111111", key=lambda ink: contrast(ink, [primary])),
        "accent": primary,
        "danger": "#b42318" if is_light else "#ff9c94",
    }
    return given | {name: value for name, value in derived.items() if name not in given}


@dataclass(frozen=True)
class Theme:
    """For one ground. What the specification names is used as it is. What it leaves open is chosen to be legible."""

    spec: Spec
    palette: dict[str, str]
    ground: str
    text: Ink

    @classmethod
    def of(cls, spec: Spec) -> Theme:
        palette = whole_palette(spec.palette)
        return cls(spec, palette, color.over(palette["background"]), Ink(palette["text"], "text"))

    def ink(self, paint: str) -> Ink:
        return Ink(self.palette[paint], paint) if paint in self.palette else Ink(color.normalized(paint))

    def on(self, background: str | None, text: str | None = None) -> Theme:
        inner = replace(self, ground=color.over(self.ink(background).color, self.ground)) if background else self
        if text or not background:
            return replace(inner, text=self.ink(text) if text else self.text)
        names = ("on_primary",) if background == "primary" else ("text", "background", "on_primary")
        inks = list(map(self.ink, names))
        return replace(inner, text=next(filter(inner._is_legible, inks), max(inks, key=inner._contrast)))

    def _contrast(self, ink: Ink) -> float:
        return contrast(color.over(ink.color, self.ground), [self.ground])

    def _is_legible(self, ink: Ink) -> bool:
        return self._contrast(ink) >= _LEGIBLE

    def legible(self, *paints: str) -> Ink:
        """The first that can be read here, or else the text's own."""
        return next(filter(self._is_legible, map(self.ink, paints)), self.text)

    @property
    def muted(self) -> Ink:
        return self.legible("muted", mix(color.over(self.text.color), self.ground, 0.22))

    @property
    def accent(self) -> Ink:
        return self.legible("primary", "accent")

    @property
    def line(self) -> Ink:
        usual = self.ink("border")
        return usual if self._contrast(usual) < 2 else self.tint(self.text, 0.25)

    def tint(self, ink: Ink, share: float = 0.12) -> Ink:
        return Ink(mix(self.ground, color.over(ink.color), share))

    def stands_out(self, paint: str) -> bool:
        return self._contrast(self.ink(paint)) > 1.5

    def words(self, text: str, style: Style = "body", ink: Ink | None = None, **more: Any) -> Words:
        scale, is_heading = self.spec.type, style in ("display", "heading", "title")
        given: dict[str, Any] = {"across": "fill", "weight": 600 if is_heading else 400, "size": getattr(scale, style)}
        font, name = scale.heading_font if is_heading else scale.body_font, " ".join(text.split())[:_NAME_CHARS]
        return Words(
            name=name, text=text, font=font, line_height=_LINE_HEIGHTS[style], ink=ink or self.text, **given | more
        )


def _flex(name: str, children: tuple[Layer | None, ...], given: dict[str, Any]) -> Board:
    fields: dict[str, Any] = {"across": "fill", "down": "auto", **given}
    return Board(name=name, children=list(filter(None, children)), **fields)


def column(name: str, *children: Layer | None, **given: Any) -> Board:
    return _flex(name, children, {"direction": "column", **given})


def row(name: str, *children: Layer | None, **given: Any) -> Board:
    return _flex(name, children, {"direction": "row", "align": "center", **given})


def around(down: float, across: float) -> tuple[float, float, float, float]:
    return down, across, down, across
