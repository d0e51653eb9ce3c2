"""Small changes to a design, from which mistakes and other ways of building are made."""

from __future__ import annotations

import colorsys
import math
from collections.abc import Callable, Iterable, Iterator
from random import Random
from typing import TypeVar

from bridge.design import Design, Element, Image, Shape, Text
from bridge.design.color import to_hex, to_rgba
from bridge.design.itemize import runs_of, styles_of

Kind = TypeVar("Kind", Image, Shape, Text)


class DoesNotApply(Exception):
    """The design has nothing to make this change to."""


def pick(design: Design, random: Random, fits: Callable[[Element], object] = lambda _: True) -> tuple[int, Element]:
    if not (found := [(index, element) for index, element in enumerate(design.elements) if fits(element)]):
        raise DoesNotApply
    return random.choice(found)


def pick_of(
    kind: type[Kind], design: Design, random: Random, fits: Callable[[Kind], object] = lambda _: True
) -> tuple[int, Kind]:
    index, element = pick(design, random, lambda element: isinstance(element, kind) and fits(element))
    assert isinstance(element, kind)
    return index, element


def replaced(design: Design, index: int, *elements: Element) -> Design:
    return design.but(elements=(*design.elements[:index], *elements, *design.elements[index + 1 :]))


def inserted(design: Design, index: int, *elements: Element) -> Design:
    return design.but(elements=(*design.elements[:index], *elements, *design.elements[index:]))


def with_elements(design: Design, elements: Iterable[Element]) -> Design:
    return design.but(elements=tuple(elements))


def between(slight: float, gross: float, severity: float) -> float:
    """On a scale of ratios, so that slight mistakes are as common as gross ones."""
    return slight * math.pow(gross / slight, severity)


def factor(random: Random, slight: float, gross: float, severity: float) -> float:
    return math.pow(1 + between(slight, gross, severity), random.choice((-1, 1)))


def side(design: Design) -> float:
    """The side of a square as large as the canvas."""
    return math.sqrt(design.width * design.height)


def offset(design: Design, random: Random, share: float) -> tuple[float, float]:
    """In any direction, by a share of the canvas."""
    angle = random.uniform(0, math.tau)
    return share * design.width * math.cos(angle), share * design.height * math.sin(angle)


def moved(element: Element, dx: float, dy: float) -> Element:
    return element.but(x=element.x + dx, y=element.y + dy)


def resized(element: Element, across: float, down: float, origin: tuple[float, float]) -> Element:
    """Letters and corners follow `down`."""
    if isinstance(element, Text):
        runs = (run.but(size=run.size * down, letter_spacing=run.letter_spacing * down) for run in element.runs)
        element = element.but(runs=tuple(runs))
    elif isinstance(element, Shape):
        element = element.but(radius=element.radius * down)
    return element.but(
        x=origin[0] + (element.x - origin[0]) * across,
        y=origin[1] + (element.y - origin[1]) * down,
        width=element.width * across,
        height=element.height * down,
    )


def anchor(element: Element, random: Random) -> tuple[float, float]:
    """What stays put under a resize: the top left corner, or the centre."""
    share = random.choice((0, 0.5))
    return element.x + share * element.width, element.y + share * element.height


def restyled(text: Text, **changes: object) -> Text:
    return text.but(runs=tuple(run.but(**changes) for run in text.runs))


def retyped(text: Text, start: int, end: int, new: str) -> Text:
    """The new letters take the style of the first that they replace."""
    styles = list(styles_of(text.runs))
    styles[start:end] = [styles[start]] * len(new)
    return text.but(runs=tuple(runs_of(text.text[:start] + new + text.text[end:], styles)))


def colors_of(element: Element) -> Iterator[str]:
    if isinstance(element, Text):
        yield from (run.color for run in element.runs)
    elif isinstance(element, Shape) and isinstance(element.fill, str):
        yield element.fill


def recolored(element: Element, changes: dict[str, str]) -> Element:
    if isinstance(element, Text):
        return element.but(runs=tuple(run.but(color=changes.get(run.color, run.color)) for run in element.runs))
    if isinstance(element, Shape) and isinstance(element.fill, str):
        return element.but(fill=changes.get(element.fill, element.fill))
    return element


def near_color(color: str, random: Random, severity: float) -> str:
    """As if matched by eye."""
    *channels, alpha = to_rgba(color)
    direction = [random.uniform(-1, 1) for _ in channels]
    step = between(0.06, 0.25, severity) / math.hypot(*direction)
    red, green, blue = (channel + step * way for channel, way in zip(channels, direction, strict=True))
    return to_hex(red, green, blue, alpha)


def far_color(color: str, random: Random) -> str:
    """An app's default, or another hue."""
    red, green, blue, alpha = to_rgba(color)
    if random.random() < 0.4:
        return to_hex(*to_rgba(random.choice(("#000000", "#ffffff", "#729fcf", "#b1b2b5")))[:3], alpha)
    hue = (colorsys.rgb_to_hls(red, green, blue)[0] + random.uniform(0.15, 0.85)) % 1
    return to_hex(*colorsys.hls_to_rgb(hue, random.uniform(0.25, 0.75), random.uniform(0.4, 0.9)), alpha)
