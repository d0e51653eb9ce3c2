"""CSS gradients as a design's."""

from __future__ import annotations

import math

import numpy as np
from fontTools.misc.transform import Transform

from bridge.design import Gradient, color, geometry
from bridge.design.model import Stop
from bridge.formats.context import NeedsPixels
from bridge.formats.html.values import function, is_color, length, paint, split

_STEPS = 8  # between two stops of differing opacity, since CSS blends premultiplied colours


def gradient_of(value: str, width: float, height: float) -> Gradient:
    name, arguments = function(value)
    if name not in ("linear-gradient", "radial-gradient"):
        raise NeedsPixels(f"a {name.replace('-', ' '):.40}")
    parts = split(arguments)
    setting = "" if is_color(parts[0]) else parts.pop(0)
    if "in " in f" {setting}".replace(" in srgb", "")[1:]:
        raise NeedsPixels("a gradient in another colour space")
    radial = name == "radial-gradient"
    frame = (_radial if radial else _linear)(setting.replace("in srgb", "").strip(), width, height)
    offsets, colors = _stops(parts, math.hypot(frame.xx, frame.xy))
    first, last = (0 if radial else min(0, offsets[0])), max(1, offsets[-1])
    if radial and offsets[0] < 0:
        raise NeedsPixels("a gradient that begins before its centre")
    frame = frame.scale(last) if radial else frame.translate(first, 0).scale(last - first, 1)
    stops = tuple(
        Stop(offset=(at - first) / (last - first), color=one) for at, one in zip(offsets, colors, strict=True)
    )
    return geometry.gradient_under(Transform().scale(1 / width, 1 / height).transform(frame), radial, stops)


def _linear(setting: str, width: float, height: float) -> Transform:
    """From a line from (0, 0) to (1, 0), to pixels of the box."""
    if setting.startswith("to "):
        across, down = ("right" in setting) - ("left" in setting), ("bottom" in setting) - ("top" in setting)
        angle = math.atan2(across * (height if down else 1), -down * (width if across else 1))
    else:
        angle = math.radians(length(setting)) if setting else math.pi
    dx, dy = math.sin(angle), -math.cos(angle)
    reach = abs(width * dx) + abs(height * dy)
    return Transform(
        dx * reach, dy * reach, -dy * reach, dx * reach, (width - dx * reach) / 2, (height - dy * reach) / 2
    )


def _radial(setting: str, width: float, height: float) -> Transform:
    shape, _, centre = f" {setting}".partition(" at ")
    named = {"left": "0%", "top": "0%", "center": "50%", "right": "100%", "bottom": "100%"}
    if len(place := [named.get(part, part) for part in split(centre or "50% 50%", " ")]) != 2:
        raise NeedsPixels("a gradient that is placed from an edge")
    cx, cy = length(place[0], width), length(place[1], height)
    words = split(shape, " ")
    sizes = [word for word in words if not word[0].isalpha() or "(" in word]
    pick = min if "closest" in shape else max
    rx, ry = pick(abs(cx), abs(width - cx)), pick(abs(cy), abs(height - cy))
    if sizes:
        rx, ry = length(sizes[0], width), length(sizes[-1], height)
    elif "circle" in words:
        rx = ry = pick(rx, ry) if "-side" in shape else math.hypot(rx, ry)
    elif "-side" not in shape:
        rx, ry = rx * math.sqrt(2), ry * math.sqrt(2)
    return Transform(max(rx, 1e-3), 0, 0, max(ry, 1e-3), cx, cy)


def _stops(parts: list[str], reach: float) -> tuple[list[float], list[str]]:
    places, channels = list[float](), list[color.Rgba]()
    for part in parts:
        shade, *given = split(part, " ")
        if not is_color(shade):
            raise NeedsPixels("a gradient with a midpoint")
        for place in given or [""]:
            places.append(length(place, reach) / reach if place else math.nan)
            channels.append(color.to_rgba(paint(shade) or "transparent"))
    places, channels = (places * 2, channels * 2) if len(places) == 1 else (places, channels)
    for end, default in ((0, 0), (-1, 1)):
        places[end] = default if math.isnan(places[end]) else places[end]
    known = [index for index, place in enumerate(places) if not math.isnan(place)]
    spread = np.interp(range(len(places)), known, np.maximum.accumulate([places[index] for index in known]))
    offsets, colors = list[float](), list[str]()
    for index in range(len(spread) - 1):
        a, b = np.array(channels[index : index + 2])
        shares = np.linspace(0, 1, _STEPS + 1) if a[3] != b[3] and a[3] and b[3] else np.array([0, 1])
        a[:3], b[:3] = (a[:3] if a[3] else b[:3]), (b[:3] if b[3] else a[:3])
        for share in shares:
            alpha = a[3] + (b[3] - a[3]) * share
            red, green, blue = a[:3] + (b[:3] - a[:3]) * (b[3] * share / alpha if alpha else share)
            offset = float(spread[index] + (spread[index + 1] - spread[index]) * share)
            stop = offset, color.to_hex(red, green, blue, alpha)
            if not offsets or stop != (offsets[-1], colors[-1]):
                offsets.append(max([stop[0], *offsets[-1:]]))
                colors.append(stop[1])
    return (offsets * 2, colors * 2) if len(offsets) == 1 else (offsets, colors)
