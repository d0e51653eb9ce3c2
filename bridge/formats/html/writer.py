"""Writes a design as a page of absolutely placed elements, one to a line, which reads back the same."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from html import escape

from lxml import etree
from tinycss2.serializer import serialize_string_value

from bridge.design import Design, Element, Image, Raster, Run, Shape, Text, assets, color, layout
from bridge.design.fonts import FontSet, default_fonts
from bridge.design.itemize import runs_of
from bridge.design.layout import PlacedLine
from bridge.design.paths import number
from bridge.formats.penpot import flow
from bridge.formats.svg import write_svg
from bridge.formats.svg.text_writer import form_of

Style = dict[str, object]


def write_html(design: Design, fonts: FontSet | None = None) -> bytes:
    """With its pictures in it."""
    embedded = {name: assets.to_uri(assets.portable(uri)[0]) for name, uri in design.assets.items()}
    return markup_of(design, fonts or default_fonts(), embedded).encode()


def markup_of(design: Design, fonts: FontSet, addresses: Mapping[str, str]) -> str:
    size = f"width:{_px(design.width)};height:{_px(design.height)}"
    lines = [
        '<!doctype html>\n<meta charset="utf-8">',
        "<style>body { margin: 0; text-rendering: geometricPrecision }",
        "#canvas { position: relative; overflow: hidden } #canvas > * { position: absolute }</style>",
        f'<div id="canvas" style="{size};background:{color.over(design.background)}">',
    ]
    for place, element in enumerate(design.elements):
        if isinstance(element, Text):
            lines.append(_text(element, fonts))
        elif isinstance(element, Shape):
            lines.append(_box(element) or _drawing(element, design, place))
        else:
            lines.append(_picture(element, addresses[element.asset]))
    return "\n".join([*lines, "</div>\n"])


def _px(value: float) -> str:
    return f"{number(value, 3)}px"


def _css(style: Style) -> str:
    return escape(";".join(f"{name}:{value}" for name, value in style.items()), quote=False).replace('"', "&quot;")


def _placed(element: Element) -> Style:
    style: Style = {
        "left": _px(element.x),
        "top": _px(element.y),
        "width": _px(element.width),
        "height": _px(element.height),
    }
    turns = [f"rotate({number(element.rotation)}deg)"] * bool(element.rotation)
    turns += [f"scale({-1 if element.flip_x else 1},{-1 if element.flip_y else 1})"] * (
        element.flip_x or element.flip_y
    )
    style |= {"transform": " ".join(turns)} if turns else {}
    style |= {"opacity": number(element.opacity)} if element.opacity < 1 else {}
    return style | ({"clip-path": f"path('{' '.join(element.clip.split())}')"} if element.clip else {})


def _box(shape: Shape) -> str | None:
    """None unless CSS draws it exactly: it puts the edges of a box on whole pixels."""
    sizes = shape.x, shape.y, shape.width, shape.height
    is_crisp = min(sizes[2:]) >= 8 or all(abs(size - round(size)) < 0.02 for size in sizes)
    if shape.shape not in ("rect", "ellipse") or shape.stroke or not isinstance(shape.fill, str) or not is_crisp:
        return None
    radius = "50%" if shape.shape == "ellipse" else _px(shape.radius) if shape.radius else None
    style = _placed(shape) | {"background": shape.fill} | ({"border-radius": radius} if radius else {})
    return f'<div style="{_css(style)}"></div>'


def _drawing(shape: Shape, design: Design, place: int) -> str:
    root = etree.fromstring(write_svg(design.blank().but(elements=(shape,))))
    parts = [*root.iterfind("{*}defs/*"), *root.iterfind("{*}g/*")]
    for node in root.iter():
        node.tag, node.tail = etree.QName(node).localname, None
    etree.cleanup_namespaces(root)
    inner = "".join(etree.tostring(part, encoding="unicode") for part in parts)
    inner = inner.replace('id="def', f'id="e{place}-').replace("url(#def", f"url(#e{place}-")
    size = f'width="{number(design.width)}" height="{number(design.height)}"'
    return f'<svg style="left:0;top:0;overflow:visible" {size}>{inner}</svg>'


def _picture(picture: Image | Raster, address: str) -> str:
    style = _placed(picture)
    if isinstance(picture, Image) and (crop := picture.crop):
        sides = crop.y, 1 - crop.x - crop.width, 1 - crop.y - crop.height, crop.x
        style["object-view-box"] = f"inset({' '.join(f'{number(100 * side)}%' for side in sides)})"
    if isinstance(picture, Raster) and picture.blend != "normal":
        style["mix-blend-mode"] = picture.blend
    return f'<img src="{escape(address)}" style="{_css(style)}">'


def _font(run: Run) -> Style:
    lines = " ".join(["underline"] * run.underline + ["line-through"] * run.strike)
    return {
        "font-family": f"'{serialize_string_value(run.font)}'".replace('\\"', '"'),
        "font-size": _px(run.size),
        "font-weight": run.weight,
        "font-style": "italic" if run.italic else "normal",
        "color": run.color,
        "letter-spacing": _px(run.letter_spacing),
        "text-decoration": lines or "none",
        "vertical-align": _px(run.rise),
    }


_PLAIN: Style = {
    "font-weight": 400,
    "font-style": "normal",
    "letter-spacing": "0px",
    "text-decoration": "none",
    "vertical-align": "0px",
}


def _spans(runs: Sequence[Run], base: Run) -> str:
    usual = _font(base)
    changes = [{name: value for name, value in _font(run).items() if value != usual[name]} for run in runs]
    words = [escape(run.text.replace("\t", " "), quote=False) for run in runs]
    return "".join(
        f'<span style="{_css(own)}">{one}</span>' if own else one for own, one in zip(changes, words, strict=True)
    )


def _runs(line: PlacedLine) -> list[Run]:
    return list(runs_of(line.text, line.styles))


def _text(text: Text, fonts: FontSet) -> str:
    lines, form = layout.lay_out(text, fonts), form_of(text, fonts)
    base = max((line.tallest for line in lines), key=lambda run: run.size).but(underline=False, strike=False, rise=0)
    style = _placed(text) | {name: value for name, value in _font(base).items() if _PLAIN.get(name) != value}
    faces = {(fonts.face(run.font, run.weight, run.italic).extents, run.size, run.rise) for run in text.runs}
    is_even = (
        len(faces) == 1 and not any(run.rise for run in text.runs) and len({line.paragraph.rtl for line in lines}) == 1
    )
    wraps = form.frame is not None and any(line.wrapped for line in lines)
    wraps = wraps and not any(run.letter_spacing for run in text.runs) and "  " not in text.text
    is_spread = text.align == "justify" and not wraps
    if form.placed or not is_even or text.stretch != 1 or is_spread or lines[0].paragraph.rtl:
        inner = "".join(_line(text, line, base, fonts) for line in lines if line.text.strip())
        return f'<div style="{_css(style | {"white-space": "pre", "line-height": 0})}">{inner}</div>'

    # The lines flow. Chromium rounds the room above the first, and counts the spacing after each line's last letter.
    pitch = (
        (lines[-1].baseline - lines[0].baseline) / (len(lines) - 1) if len(lines) > 1 else text.line_height * base.size
    )
    anchor = layout.ANCHORS[text.align]
    width = (
        form.frame
        if wraps and form.frame
        else max(text.width, *(line.shaped.width + 1 + abs(base.letter_spacing) for line in lines))
    )
    dx = (text.width - width + base.letter_spacing) * anchor
    dy = lines[0].baseline - flow.line_box([base], pitch / base.size, fonts)[0]
    flowing = {"line-height": _px(pitch), "white-space": "pre-wrap" if wraps else "pre"}
    flowing |= {"text-align": text.align} if text.align != "left" else {}
    hard = [run for line in lines for run in [*_runs(line), base.but(text="\n")]][:-1]
    inner = _spans(text.runs if wraps else hard, base)
    moved = {"left": _px(text.x + dx), "top": _px(text.y + dy), "width": _px(width)}
    if "transform" in style or text.clip:  # both are measured from the box, so that must stay
        inner = f'<div style="position:relative;left:{_px(dx)};top:{_px(dy)};width:{_px(width)}">{inner}</div>'
        return f'<div style="{_css(style | flowing)}">{inner}</div>'
    del style["height"]
    return f'<div style="{_css(style | moved | flowing)}">{inner}</div>'


def _line(text: Text, line: PlacedLine, base: Run, fonts: FontSet) -> str:
    """With no line height, its box has none either, so only the rounding of the fonts' extents moves it."""
    runs = _runs(line)
    above = max(flow.line_box([run], 0, fonts)[0] + run.rise for run in [base, *runs])
    style: Style = {"position": "absolute", "left": _px(line.x * text.stretch), "top": _px(line.baseline - above)}
    if text.stretch != 1:
        style |= {"transform": f"scaleX({number(text.stretch)})", "transform-origin": "0 0"}
    start = line.start - line.paragraph_start
    extra = line.shaped.width - line.paragraph.shape(start, start + len(line.text)).width
    if extra > 0.01 and " " in line.text:
        style |= {
            "width": _px(line.shaped.width + runs[-1].letter_spacing),
            "text-align-last": "justify",
            "white-space": "nowrap",
        }
    return f'<div{" dir=rtl" * line.paragraph.rtl} style="{_css(style)}">{_spans(runs, base)}</div>'
