"""The written brief that stands in for the reference picture in description mode."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from typing import Any

from bridge.design import Design, Element, Gradient, Image, Raster, Run, Shape, Text, geometry, layout, paths
from bridge.design.fonts import FontSet, default_fonts
from bridge.design.itemize import runs_of, styles_of
from bridge.design.model import Paint
from bridge.scoring.elementwise.words import inked, words_of
from bridge.scoring.modes import BRIEF_STEP, DEFAULT_VERSION
from bridge.tasks.showing import shown_elements

_LONGEST_PATH = 600  # characters
_ALIGNMENTS = {"left": "aligned left", "center": "centred", "right": "aligned right", "justify": "justified"}
_SHAPES = {"rect": "A rectangle", "ellipse": "An ellipse", "line": "A line", "path": "A free-form shape"}
_PLAIN = {"weight": 400, "italic": False, "letter_spacing": 0, "underline": False, "strike": False, "rise": 0}


def describe(
    target: Design, file_names: Mapping[str, str], fonts: FontSet | None = None, reward_version: int = DEFAULT_VERSION
) -> str:
    """Names every picture and line of copy that shows, with rough places and sizes. `file_names` is by asset id."""
    fonts = fonts or default_fonts()
    # Version 3 pairs elements, and may want one that stands out only against a hidden one.
    elements = target.elements if reward_version < 4 else shown_elements(target, fonts)
    shown = [element for element in elements if not isinstance(element, Text) or inked(element.text)]
    lines = [
        f"The canvas is {target.width:g} x {target.height:g} px, with the background {target.background}.",
        "Its elements follow, bottom first. Places and sizes are rough. A place is the element's centre, in percent "
        "of the canvas from the left and the top. Sizes are before rotation.",
    ]
    for number, element in enumerate(shown, 1):
        if isinstance(element, Text):
            pose = words_of(element, fonts, 1).pose
            (what, *details), centre = _text(element, fonts), (pose.x, pose.y)
        else:
            name, *traits = _shape(element) if isinstance(element, Shape) else _picture(element, file_names)
            what = ", ".join([name, _size(element, target), *traits])
            details, centre = [], (element.x + element.width / 2, element.y + element.height / 2)
        lines.append(f"{number}. {', '.join([what, *_effects(element)])}; {_place(*centre, target)}.")
        lines += [f"   {detail}" for detail in details]
    return "\n".join(lines)


def _about(length: float) -> str:
    """To two figures."""
    return paths.number(float(f"{length:.2g}"))


def _size(element: Element, design: Design) -> str:
    sides = ((element.width, design.width), (element.height, design.height))
    return "about " + " x ".join(f"{full:g}" if abs(side - full) < 1 else _about(side) for side, full in sides) + " px"


def _place(x: float, y: float, design: Design) -> str:
    across, down = (round(100 * BRIEF_STEP * round(at / BRIEF_STEP)) for at in (x / design.width, y / design.height))
    column = ("left", "centre", "right")[(across > 35) + (across >= 65)]
    row = ("top", "middle", "bottom")[(down > 35) + (down >= 65)]
    return f"{row} {column}, at {across}% across and {down}% down"


def _effects(element: Element) -> Iterator[str]:
    if element.flip_x:
        yield "flipped left to right"
    if element.flip_y:
        yield "flipped top to bottom"
    if angle := round(geometry.turn(element.rotation)):
        yield f"turned {abs(angle)} degrees {'clockwise' if angle > 0 else 'anticlockwise'}"
    if (opacity := round(100 * element.opacity)) < 100:
        yield f"{opacity}% opaque"
    if element.clip:
        yield f"clipped to {_outline(element.clip)}"


def _outline(data: str) -> str:
    return f"the SVG path {data}" if len(data) <= _LONGEST_PATH else "an intricate outline"


def _picture(element: Image | Raster, file_names: Mapping[str, str]) -> Iterator[str]:
    yield f"The picture {file_names.get(element.asset, element.asset)}"
    if isinstance(element, Raster) and element.text:
        yield f"which reads “{element.text}”"
    if isinstance(element, Raster) and element.blend != "normal":
        yield f"in the blend mode {element.blend}"
    if isinstance(element, Image) and (crop := element.crop):
        right, bottom = crop.x + crop.width, crop.y + crop.height
        yield f"cropped to {crop.x:.0%}-{right:.0%} across and {crop.y:.0%}-{bottom:.0%} down"


def _shape(shape: Shape) -> Iterator[str]:
    yield _SHAPES[shape.shape]
    if shape.path:
        yield f"drawn as {_outline(shape.path)}" + (" (even-odd)" if shape.fill_rule == "evenodd" else "")
    if shape.shape == "line" and shape.width and shape.height:
        yield "from the top left to the bottom right of its box"
    if shape.shape == "rect" and shape.radius:
        yield f"with a corner radius of {_about(shape.radius)} px"
    if shape.shape != "line":
        yield f"filled with {_paint(shape.fill)}" if shape.fill else "not filled"
    if stroke := shape.stroke:
        dashes = f", dashed {' '.join(map(_about, stroke.dash))}" if stroke.dash else ""
        yield f"stroked {_about(stroke.width)} px wide with {_paint(stroke.color)}{dashes}"


def _paint(paint: Paint) -> str:
    if not isinstance(paint, Gradient):
        return paint
    stops = ", ".join(f"{stop.color} at {stop.offset:.0%}" for stop in paint.stops)
    (x0, y0), (x1, y1) = paint.start, paint.end
    return f"a {paint.type} gradient ({stops}) from {x0:.0%}, {y0:.0%} to {x1:.0%}, {y1:.0%} of its box"


def _text(text: Text, fonts: FontSet) -> Iterator[str]:
    """The copy in its main style, then a sentence for each exception."""
    runs = [run for run in runs_of(text.text, styles_of(text.runs)) if inked(run.text)]
    main = _style(max(runs, key=lambda run: len(run.text)), fonts)
    lines = [line for line in layout.lay_out(text, fonts) if inked(line.text)]
    parts = [f"The text {_quoted(text.text)} in {_changes(main, _PLAIN)}"]
    if len(lines) > 1:
        parts.append(f"{_ALIGNMENTS[text.align]}, with a line height of {round(text.line_height, 2):g}")
    if not math.isclose(text.stretch, 1, abs_tol=0.01):
        parts.append(f"stretched to {text.stretch:.0%} of its width")
    yield ", ".join(parts)
    if any(line.wrapped for line in lines):
        shown = "\n".join(line.text for line in lines)
        yield f"It is about {_about(text.width)} px wide and wraps as {_quoted(shown)}."
    for run in runs:
        if changes := _changes(_style(run, fonts), main):
            yield f"In it, {_quoted(run.text)} is {changes}."


def _quoted(copy: str) -> str:
    return " / ".join(f"“{line.strip()}”" for line in copy.strip().split("\n"))


def _style(run: Run, fonts: FontSet) -> dict[str, Any]:
    """With the face that is really drawn."""
    face = fonts.face(run.font, run.weight, run.italic)
    return dict(run) | {"text": "", "font": face.family, "weight": face.weight, "italic": face.italic}


def _changes(style: Mapping[str, Any], base: Mapping[str, Any]) -> str:
    phrases = {
        "font": style["font"],
        "size": f"{round(style['size'], 1):g} px",
        "color": style["color"],
        "weight": {400: "regular", 700: "bold"}.get(style["weight"], f"weight {style['weight']}"),
        "italic": "italic" if style["italic"] else "upright",
        "underline": "underlined" if style["underline"] else "not underlined",
        "strike": "struck through" if style["strike"] else "not struck through",
        "letter_spacing": f"letter-spaced by {round(style['letter_spacing'], 1):g} px",
        "rise": f"raised by {round(style['rise'], 1):g} px",
    }
    return ", ".join(phrase for name, phrase in phrases.items() if style[name] != base.get(name))
