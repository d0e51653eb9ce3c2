"""A short way to write sample designs."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from bridge.design import Design, Element, Image, Run, Shape, Text, layout
from bridge.design.fonts import default_fonts

SAMPLES: dict[str, Callable[[], Design]] = {}
Span = str | tuple[str, dict[str, Any]]


class Sketch:
    def __init__(self) -> None:
        self.elements: list[Element] = []
        self.assets: dict[str, str] = {}

    def image(self, name: str, uri: str, x: float, y: float, width: float, height: float, **more: Any) -> None:
        self.assets[name] = uri
        self.elements.append(Image(asset=name, x=x, y=y, width=width, height=height, **more))

    def rect(self, x: float, y: float, width: float, height: float, fill: str, **more: Any) -> None:
        self.elements.append(Shape(x=x, y=y, width=width, height=height, fill=fill, **more))

    def disc(self, x: float, y: float, diameter: float, fill: str, **more: Any) -> None:
        self.rect(x, y, diameter, diameter, fill, shape="ellipse", **more)

    def text(
        self, words: str | list[Span], x: float, y: float, width: float, font: str, size: float, color: str, **more: Any
    ) -> None:
        """`more` holds fields of the element and of its runs; a span may override the latter."""
        style = {"font": font, "size": size, "color": color} | {
            name: more.pop(name) for name in set(more) & set(Run.model_fields)
        }
        spans = [
            (span, {}) if isinstance(span, str) else span for span in ([words] if isinstance(words, str) else words)
        ]
        text = Text(
            x=x, y=y, width=width, height=0, runs=tuple(Run(text=part, **style | own) for part, own in spans), **more
        )
        height = sum(line.tallest.size * text.line_height for line in layout.lay_out(text, default_fonts()))
        self.elements.append(text.but(height=round(height, 2)))

    def button(
        self, label: str, x: float, y: float, width: float, height: float, fill: str, color: str, radius: float = 0
    ) -> None:
        size = round(height * 0.38)
        self.rect(x, y, width, height, fill, radius=radius)
        self.text(label, x, y + (height - size * 1.2) / 2, width, "Poppins", size, color, weight=700, align="center")


def sample(width: int, height: int, background: str = "#ffffff") -> Callable[[Callable[[Sketch], None]], None]:
    """Registers a sample under its function's name."""

    def register(draw: Callable[[Sketch], None]) -> None:
        def build() -> Design:
            draw(sketch := Sketch())
            return Design(
                width=width, height=height, background=background, assets=sketch.assets, elements=tuple(sketch.elements)
            )

        SAMPLES[draw.__name__.replace("_", "-")] = build

    return register
