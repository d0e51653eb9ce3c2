"""Seeded random designs that between them use every feature of the format. They test round trips, not taste.

What only readers produce is left out: a raster's words and blend mode, and lines placed one by one.
"""

from __future__ import annotations

import math
import random
from typing import Any

from bridge.design import Design, Element, Gradient, Image, Line, Raster, Run, Shape, Stop, Stroke, Text, paths
from bridge.design.model import Crop, Paint
from bridge.tasks import artwork

_CANVASES = ((1080, 1080), (1200, 628), (720, 1280), (970, 250), (800, 600), (640.5, 480.25))
_FONTS = ("Lato", "Lato", "Poppins", "PT Serif", "Arimo", "Abril Fatface", "Bebas Neue", "Pacifico", "Space Mono")
_WORDS = (
    "Summer", "sale", "office", "AVATAR", "fifty", "well-known", "market", "Tokyo", "waffle", "café", "naïve", "2027",
    "50%", "R&D", "<b>", '"new"', "open", "today,", "Čecha", "quiet.", "(free)", "jazz", "Yield",
)  # fmt: skip
_OTHER_SCRIPTS = ("Привет мир", "测试中文排版", "Καλημέρα", "שלום עולם", "مرحبا بالعالم", "नमस्ते दुनिया", "good 😀 day")


def random_design(seed: int) -> Design:
    return _Dice(seed).design()


class _Dice(random.Random):
    width: float
    height: float

    def design(self) -> Design:
        self.width, self.height = self.choice(_CANVASES)
        self.assets: dict[str, str] = {}
        makers = [
            self.image,
            self.shape,
            self.text,
            *self.choices([self.image, self.shape, self.text], [2, 4, 3], k=self.randint(1, 7)),
        ]
        self.shuffle(makers)
        elements: tuple[Element, ...] = tuple(make() for make in makers)
        background = self.choice(("#ffffff", self.color()))
        return Design(
            width=self.width, height=self.height, background=background, assets=self.assets, elements=elements
        )

    def maybe(self, chance: float, **fields: Any) -> dict[str, Any]:
        return fields if self.random() < chance else {}

    def between(self, low: float, high: float) -> float:
        return round(self.uniform(low, high), self.choice((0, 2)))

    def color(self, alpha_chance: float = 0) -> str:
        return f"#{self.getrandbits(24):06x}" + (
            f"{self.randint(100, 230):02x}" if self.random() < alpha_chance else ""
        )

    def box(self, width: float, height: float) -> dict[str, Any]:
        return {
            "x": self.between(-0.15 * width, max(0, self.width - 0.85 * width)),
            "y": self.between(-0.15 * height, max(0, self.height - 0.85 * height)),
            "width": width,
            "height": height,
            **self.maybe(0.35, rotation=self.choice((90, 180, self.between(-180, 180), self.between(-20, 20)))),
            **self.maybe(0.25, opacity=round(self.uniform(0.35, 0.95), 2)),
        }

    def size(self) -> tuple[float, float]:
        side = math.sqrt(self.width * self.height)
        return self.between(0.12 * side, 0.5 * side), self.between(0.12 * side, 0.4 * side)

    def flips(self, chance: float) -> dict[str, Any]:
        return self.maybe(chance, flip_x=True) | self.maybe(chance, flip_y=True)

    def image(self) -> Image | Raster:
        name, (a, b, c) = f"picture{len(self.assets) + 1}", (self.color() for _ in range(3))
        self.assets[name] = self.choice(
            (
                lambda: artwork.hills(360, 240, a, b, c),
                lambda: artwork.city(300, 300, a, b),
                lambda: artwork.sea(320, 200, a, b),
                lambda: artwork.plant(220, 280, a, b),
                lambda: artwork.planet(256, 256, a, b),
            )
        )()
        width, height = self.size()
        if self.random() < 0.08:
            return Raster(asset=name, reason="a brush stroke", **self.box(width, height), **self.flips(0.2))
        crop = Crop(x=round(self.uniform(0, 0.25), 3), y=round(self.uniform(0, 0.25), 3), width=0.7, height=0.65)
        clip = paths.to_data(paths.ellipse(0, 0, width, height))
        return Image(
            asset=name,
            **self.box(width, height),
            **self.flips(0.2),
            **self.maybe(0.3, crop=crop),
            **self.maybe(0.15, clip=clip),
        )

    def paint(self) -> Paint:
        if self.random() < 0.7:
            return self.color(0.2)
        stops = tuple(
            Stop(offset=offset, color=self.color(0.1)) for offset in self.choice(((0, 1), (0, 1), (0, 0.4, 1)))
        )
        if self.random() < 0.35:
            aspect = self.choice((1, 1, 0.6))
            return Gradient(type="radial", start=(0.5, 0.5), end=(1, 0.5), aspect=aspect, stops=stops)
        start, end = self.choice((((0, 0.5), (1, 0.5)), ((0.5, 0), (0.5, 1)), ((0, 0), (1, 1))))
        return Gradient(start=start, end=end, stops=stops)

    def shape(self) -> Shape:
        kind, (width, height) = self.choice(("rect", "rect", "rect", "ellipse", "ellipse", "line", "path")), self.size()
        thickness = self.between(2, 12)
        stroke = Stroke(
            color=self.color(0.15),
            width=thickness,
            cap=self.choice(("butt", "round", "square")),
            join=self.choice(("miter", "round", "bevel")),
            **self.maybe(0.25, dash=(3 * thickness, 2 * thickness)),
        )
        if kind == "line":
            return Shape(shape="line", stroke=stroke, **self.box(width, self.choice((0, height))), **self.flips(0.3))
        fields = {"shape": kind, "fill": self.paint(), **self.box(width, height), **self.maybe(0.25, stroke=stroke)}
        if kind == "rect":
            fields |= self.maybe(0.3, radius=self.between(4, min(width, height) / 2))
        if kind == "path":
            star = "M50,0 L79,90 L2,35 L98,35 L21,90 Z"
            drop = "M50,0 C90,50 100,100 45,100 C0,100 10,60 50,0 Z"
            fields |= {"path": self.choice((star, drop)), **self.maybe(0.5, fill_rule="evenodd"), **self.flips(0.3)}
        elif self.random() < 0.06:
            fields["clip"] = paths.to_data(paths.polygon([(0, 0), (width, 0), (width / 2, height)]))
        return Shape(**fields)

    def text(self) -> Text:
        size = self.between(18, max(30, math.sqrt(self.width * self.height) / 13))
        base = Run(
            text="",
            font=self.choice(_FONTS),
            size=size,
            color=self.color(0.1),
            **self.maybe(0.25, letter_spacing=self.between(1, 5)),
        )
        runs = []
        for index in range(self.choice((1, 1, 2, 3))):
            words = (
                self.choice(_OTHER_SCRIPTS)
                if self.random() < 0.15
                else " ".join(self.choices(_WORDS, k=self.randint(1, 5)))
            )
            changes = (
                self.maybe(0.35, weight=self.choice((700, 700, 300, 900)))
                | self.maybe(0.2, italic=True)
                | self.maybe(0.12, underline=True)
                | self.maybe(0.06, strike=True)
                | self.maybe(0.5, color=self.color())
                | self.maybe(0.2, size=self.between(0.6 * size, 1.4 * size))
                | self.maybe(0.1, font=self.choice(_FONTS))
                | self.maybe(0.1 * index, rise=round(size / 4))
            )
            runs.append(base.but(text=(self.choice((" ", " ", "\n")) if index else "") + words, **changes))
        spaces = [index for index, char in enumerate("".join(run.text for run in runs)) if char == " "]
        breaks = (0, *(index + 1 for index in spaces[1::2]))  # as an app with a narrower frame would have left them
        return Text(
            runs=tuple(runs),
            **self.maybe(0.08, lines=tuple(Line(start=start) for start in breaks)),
            **self.maybe(0.06, direction=self.choice(("ltr", "rtl"))),
            align=self.choice(("left", "left", "center", "center", "right", "justify")),
            line_height=self.choice((1.2, 1.0, 1.5, round(self.uniform(0.9, 1.8), 2))),
            **self.box(self.between(min(8 * size, 0.5 * self.width), 0.8 * self.width), round(3 * size)),
            **self.flips(0.03),
            **self.maybe(0.06, stretch=round(self.uniform(0.7, 1.4), 2)),
        )
