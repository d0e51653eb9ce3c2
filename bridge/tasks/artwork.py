"""Generated pictures for the sample tasks. The same arguments always give the same pixels."""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, Concatenate, ParamSpec

import skia

from bridge.design import assets, paths, render
from bridge.design.color import faded, over, to_rgba

P = ParamSpec("P")


class Easel:
    """A canvas that is 100 units high, or 100 wide if that is its shorter side."""

    def __init__(self, canvas: skia.Canvas, width: int, height: int, seed: str) -> None:
        scale = min(width, height) / 100
        canvas.scale(scale, scale)
        self.canvas, self.width, self.height, self.random = canvas, width / scale, height / scale, random.Random(seed)

    def fill(self, path: skia.Path, *colors: str, **extras: Any) -> None:
        """Several colours make a gradient from the path's top to its bottom."""
        _, top, _, height = paths.bounds(path)
        shades = [
            int(skia.Color4f(*to_rgba(color)).toColor()) for color in (colors * 2 if len(colors) == 1 else colors)
        ]
        shader = skia.GradientShader.MakeLinear([(0, top), (0, top + height + 0.01)], shades)
        self.canvas.drawPath(path, skia.Paint(Shader=shader, AntiAlias=True, **extras))

    def sky(self, *colors: str) -> None:
        self.fill(paths.rect(0, 0, self.width, self.height), *colors)

    def disc(self, x: float, y: float, radius: float, *colors: str, blur: float = 0) -> None:
        extras = {"MaskFilter": skia.MaskFilter.MakeBlur(skia.kNormal_BlurStyle, blur)} if blur else {}
        self.fill(paths.ellipse(x - radius, y - radius, 2 * radius, 2 * radius), *colors, **extras)

    def line(self, path: skia.Path, color: str, width: float) -> None:
        self.fill(path, color, Style=skia.Paint.kStroke_Style, StrokeWidth=width, StrokeCap=skia.Paint.kRound_Cap)

    def ridge(self, level: float, swing: float, waves: Sequence[float], *colors: str) -> None:
        phases = [self.random.uniform(0, math.tau) for _ in waves]
        crest = [
            (
                x / 2,
                level
                + swing
                * sum(
                    math.sin(x / 2 / wave + phase) * wave / waves[0] for wave, phase in zip(waves, phases, strict=True)
                ),
            )
            for x in range(round(2 * self.width) + 2)
        ]
        self.fill(paths.polygon([*crest, (self.width + 1, self.height), (0, self.height)]), *colors)

    def anywhere(self) -> tuple[float, float]:
        return self.random.uniform(0, self.width), self.random.uniform(0, self.height)

    def leaf(self, x: float, y: float, length: float, degrees: float, color: str) -> None:
        self.canvas.save()
        self.canvas.translate(x, y)
        self.canvas.rotate(degrees)
        self.canvas.scale(length, length)
        self.fill(
            paths.parse("M0,0 C.3,-.25 .25,-.7 0,-1 C-.25,-.7 -.3,-.25 0,0Z"), over(faded("#fff", 0.2), color), color
        )
        self.line(paths.parse("M0,0 V-.8"), "#ffffff55", 0.015)
        self.canvas.restore()


def artwork(paint: Callable[Concatenate[Easel, P], None]) -> Callable[Concatenate[int, int, P], str]:
    """Turns a painter into a function of a width and a height that returns a data: URI."""

    @wraps(paint)
    def make(width: int, height: int, /, *args: P.args, **kwargs: P.kwargs) -> str:
        seed = f"{paint.__name__}{args}"
        pixels = render.painted(
            width, height, lambda canvas: paint(Easel(canvas, width, height, seed), *args, **kwargs)
        )
        return assets.to_uri(assets.encode_png(render.unpremultiplied(pixels)))

    return make


@artwork
def hills(easel: Easel, sky: str, horizon: str, land: str) -> None:
    easel.sky(sky, horizon, horizon)
    x, y = easel.width * easel.random.uniform(0.6, 0.8), easel.height * 0.46
    easel.disc(x, y, 20, "#ffffff66", blur=8)
    easel.disc(x, y, 11, "#fff8e1")
    for depth in range(1, 6):
        shade = over(faded(land, depth / 5), horizon)
        easel.ridge(
            easel.height * (0.44 + depth * 0.09),
            6.5 - depth / 2,
            (16, 7, 2.7, 1.1),
            shade,
            over(faded(land, 0.4), shade),
        )


@artwork
def sea(easel: Easel, sky: str, water: str) -> None:
    easel.sky(sky, "#fff4de", "#fff4de")
    easel.disc(easel.width * 0.25, easel.height * 0.3, 12, "#ffd166", "#ff9f5a")
    x, y = easel.width * 0.68, easel.height * 0.55
    easel.fill(paths.polygon([(x, y - 26), (x, y - 5), (x + 15, y - 5)]), "#ffffff")
    easel.fill(paths.polygon([(x - 1.5, y - 21), (x - 1.5, y - 5), (x - 11, y - 5)]), "#ef476f")
    easel.fill(paths.polygon([(x - 13, y - 3.5), (x + 17, y - 3.5), (x + 11, y + 4), (x - 9, y + 4)]), "#26343f")
    for depth in range(1, 6):
        easel.ridge(easel.height * (0.47 + depth * 0.09), 1.4, (4 + depth, 2), over(faded(water, 0.25 + depth * 0.15)))


@artwork
def city(easel: Easel, sky: str, glow: str) -> None:
    easel.sky(sky, sky, glow)
    for _ in range(60):
        easel.disc(*easel.anywhere(), easel.random.uniform(0.1, 0.35), "#ffffffaa")
    easel.disc(easel.width * 0.8, easel.height * 0.22, 7, "#fdf6d8")
    for tallest, shade in ((52, over(faded("#000", 0.35), sky)), (38, over(faded("#000", 0.7), sky))):
        x = -3.0
        while x < easel.width:
            columns, top = easel.random.randint(3, 5), easel.height - easel.random.uniform(0.4, 1) * tallest
            easel.fill(paths.rect(x, top, 3 * columns + 1.5, tallest), shade)
            for row in range(tallest // 4):
                for column in range(columns):
                    if easel.random.random() < 0.3:
                        easel.fill(paths.rect(x + 1.5 + 3 * column, top + 2 + 4 * row, 1.4, 1.9), "#ffd98a")
            x += 3 * columns + 2.5


@artwork
def glow(easel: Easel, ground: str, *lights: str) -> None:
    easel.sky(ground)
    for light in lights * 2:
        easel.disc(*easel.anywhere(), easel.random.uniform(25, 45), faded(light, 0.8), blur=16)
    x, y = easel.anywhere()
    for ring in range(1, 12):
        easel.line(paths.ellipse(x - 11 * ring, y - 11 * ring, 22 * ring, 22 * ring), "#ffffff30", 0.3)


@artwork
def plant(easel: Easel, green: str, pot: str) -> None:
    x, y = easel.width / 2, easel.height - 30
    for degrees in (-62, 58, -40, 36, -17, 14, -2):
        easel.leaf(
            x,
            y + 3,
            min(y, 100) * easel.random.uniform(0.8, 0.98) - abs(degrees) * 0.45,
            degrees,
            over(faded("#000", abs(degrees) / 250), green),
        )
    easel.fill(
        paths.polygon([(x - 17, y), (x + 17, y), (x + 12, y + 29), (x - 12, y + 29)]),
        pot,
        over(faded("#000", 0.2), pot),
    )
    easel.fill(paths.rect(x - 19, y - 2, 38, 7, 2), pot)


@artwork
def branch(easel: Easel, green: str) -> None:
    easel.line(paths.polygon([(50, easel.height - 2), (50, 30)], closed=False), green, 1.5)
    for step in range(round((easel.height - 35) / 17)):
        for side in (-1, 1):
            easel.leaf(
                50,
                easel.height - 10 - 17 * step + 4 * side,
                easel.random.uniform(38, 50),
                side * easel.random.uniform(42, 60),
                green,
            )
    easel.leaf(50, 38, 36, 4, green)


@artwork
def citrus(easel: Easel, peel: str) -> None:
    easel.disc(50, 50, 49, peel, over(faded("#000", 0.12), peel))
    easel.disc(50, 50, 44, "#fff8e7")
    for segment in range(9):
        rim = [math.radians(segment * 40 + degrees) for degrees in range(3, 38, 2)]
        wedge = [
            (50 + reach * math.cos(angle), 50 + reach * math.sin(angle))
            for reach, angle in [(5, rim[9]), *((41, a) for a in rim)]
        ]
        easel.fill(paths.polygon(wedge), over(faded(peel, easel.random.uniform(0.6, 0.95))))
    easel.leaf(58, 40, 14, 40, "#f5ecd0")


@artwork
def cup(easel: Easel, china: str) -> None:
    easel.disc(48, 52, 46, over(faded(china, 0.5)), china)
    easel.fill(paths.rect(70, 45, 29, 11, 5), "#f3efe8")
    easel.disc(48, 52, 33, "#ffffff", "#e9e3d8")
    easel.disc(48, 52, 28, "#a9713f", "#5f371b")
    easel.fill(paths.parse("M48,68 C24,52 36,34 48,45 C60,34 72,52 48,68Z"), "#fbeedb")


@artwork
def planet(easel: Easel, top: str, bottom: str) -> None:
    easel.canvas.rotate(-20, 50, 50)
    easel.line(paths.ellipse(2, 38, 96, 24), "#ffe9c2cc", 3)
    easel.disc(50, 50, 31, top, bottom)
    for _ in range(6):
        easel.disc(easel.random.uniform(33, 67), easel.random.uniform(32, 55), easel.random.uniform(2, 5), "#00000022")
    easel.line(paths.parse("M2,50 A48,12 0 0 0 98,50"), "#ffe9c2", 3)


@artwork
def record(easel: Easel, label: str) -> None:
    easel.disc(50, 50, 49.5, "#2b2b33", "#0b0b0e")
    for radius in range(21, 48, 2):
        easel.line(paths.ellipse(50 - radius, 50 - radius, 2 * radius, 2 * radius), "#ffffff22", 0.3)
    easel.line(paths.parse("M16,36 A37,37 0 0 1 40,14"), "#ffffff88", 2)
    easel.disc(50, 50, 17, label)
    easel.fill(paths.rect(41, 39, 18, 3), "#ffffff")
    easel.disc(50, 50, 1.8, "#0b0b0e")


@artwork
def confetti(easel: Easel, *colors: str) -> None:
    for _ in range(round(easel.width * easel.height / 130)):
        (x, y), color = easel.anywhere(), easel.random.choice(colors)
        if easel.random.random() < 0.5:
            easel.disc(x, y, easel.random.uniform(0.6, 1.6), color)
        else:
            easel.line(paths.polygon([(x, y), (x + easel.random.uniform(-3, 3), y + 2.5)], closed=False), color, 1.1)
