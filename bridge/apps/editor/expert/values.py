"""What the editor's fields show for an element."""

from __future__ import annotations

import math

from bridge.apps.editor.expert.window import Values
from bridge.design import Element, Gradient, Image, Run, Shape, Stroke, Text, geometry
from bridge.design.model import Crop, Paint, Stop
from bridge.design.paths import number

_APART = 5e-5
_DIRECTIONS = {"auto": "Automatic", "ltr": "Left to right", "rtl": "Right to left"}
_WEIGHTS = {300: "Light", 400: "Regular", 500: "Medium", 600: "SemiBold", 700: "Bold", 800: "ExtraBold", 900: "Black"}


def colour(css: str) -> str:
    return css.removeprefix("#")


def box(element: Element) -> Values:
    values = {"x": element.x, "y": element.y, "width": element.width}
    values |= {} if isinstance(element, Text) else {"height": element.height}
    values |= {"rotation": geometry.turn(element.rotation)}
    return values | ({"radius": element.radius} if isinstance(element, Shape) and element.shape == "rect" else {})


def appearance(element: Element) -> Values:
    return {"opacity": 100 * element.opacity}


def crop(picture: Element) -> Values:
    part = (picture.crop if isinstance(picture, Image) else None) or Crop()
    cuts = {"left": part.x, "top": part.y, "right": 1 - part.x - part.width, "bottom": 1 - part.y - part.height}
    return {side: max(0, round(100 * cut, 3)) for side, cut in cuts.items()}


def gradient(paint: Gradient, old: Paint | None) -> Values:
    """Up to its first stop. The colour is passed over, since typing one makes the fill solid."""
    kept = isinstance(old, Gradient) and old.type == paint.type and old
    ends = [*kept.start, *kept.end] if kept else [0.5 * (paint.type == "radial"), 0.5, 1, 0.5]
    for place, share in enumerate((*paint.start, *paint.end)):
        ends[place] = share
        if math.dist(ends[:2], ends[2:]) < _APART:  # the editor would refuse that, even on the way
            ends[place] += 2 * _APART
    points = dict(zip(("from-x", "from-y", "to-x", "to-y"), ends, strict=True))
    shares = {name: 100 * share for name, share in (points | {"aspect": paint.aspect}).items()}
    return {"fill": "", "fill-type": paint.type.title(), **shares, "stops": len(paint.stops), **stop(0, paint.stops[0])}


def stop(index: int, one: Stop) -> Values:
    return {"stop": index + 1, "stop-offset": 100 * one.offset, "stop-color": colour(one.color)}


def stroke(pen: Stroke | None) -> Values:
    if not pen:
        return {"stroke": "None"}
    return {
        "stroke": colour(pen.color) if isinstance(pen.color, str) else "",
        "stroke-width": pen.width,
        "dash": " ".join(number(length, 3) for length in pen.dash) or "None",
        "cap": pen.cap.title(),
        "join": pen.join.title(),
    }


def letters(style: Run) -> Values:
    return {
        "font": style.font,
        "weight": _WEIGHTS.get(style.weight, style.weight),
        "size": style.size,
        "color": colour(style.color),
        "spacing": style.letter_spacing,
        "rise": style.rise,
    }


def paragraph(text: Text) -> Values:
    return {"line-height": text.line_height, "stretch": 100 * text.stretch, "direction": _DIRECTIONS[text.direction]}
