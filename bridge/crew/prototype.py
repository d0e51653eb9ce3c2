"""The screens as one clickable page. It has no script, and holds its pictures and fonts."""

from __future__ import annotations

import base64
import io
from collections import defaultdict
from html import escape

from fontTools import subset
from fontTools.ttLib import TTFont

from bridge.crew.layers import Board, Document, Figure, Layer, Painted, Picture, Words, walk
from bridge.crew.layout.text import as_text
from bridge.design import assets, layout
from bridge.design.fonts import Face, default_fonts

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:"
_STYLE = """
body { margin: 0; background: #e4e6ee; font: 14px system-ui, sans-serif }
nav { padding: 10px; text-align: center } nav a { margin: 0 10px; color: #1c2030 }
main > section { display: none; position: relative; margin: 0 auto 32px; overflow: hidden }
main > section:target, main:not(:has(:target)) > section:first-child { display: block; scroll-margin: 100vh }
section > * { position: absolute; box-sizing: border-box; margin: 0; white-space: pre; overflow: visible }
section > a { z-index: 1 } section > a:hover, section > a:focus { outline: 2px solid #6553f0 }
"""


def _box(layer: Layer) -> str:
    return f"left:{layer.x:g}px;top:{layer.y:g}px;width:{layer.width:g}px;height:{layer.height:g}px"


def _face(words: Words) -> Face:
    return default_fonts().face(words.font, words.weight)


def _embedded(face: Face, text: str) -> str:
    """Only the letters that are used."""
    font, buffer = TTFont(face.path, fontNumber=face.index, lazy=True), io.BytesIO()
    cutter = subset.Subsetter(subset.Options(ignore_missing_unicodes=True, hinting=False))
    cutter.populate(text=text)
    cutter.subset(font)
    font.save(buffer)
    return f"data:font/ttf;base64,{base64.b64encode(buffer.getvalue()).decode()}"


def _drawn(layer: Layer, families: dict[Face, str]) -> str:
    if isinstance(layer, Words):  # with our own line breaks, so that nothing overlaps in another font
        lines = "\n".join(line.text for line in layout.lay_out(as_text(layer), default_fonts()))
        font = f"{_face(layer).weight} {layer.size:g}px/{layer.line_height:g} {families[_face(layer)]},sans-serif"
        style = f"{_box(layer)};font:{font};color:{layer.ink.color};text-align:{layer.align}"
        return f'<p dir="auto" style="{style}">{escape(lines)}</p>'
    if isinstance(layer, Picture):
        style = f"{_box(layer)};border-radius:{layer.radius:g}px"
        return f'<img alt="{escape(layer.name)}" src="{assets.to_uri(layer.data)}" style="{style}">'
    if not (isinstance(layer, Painted) and (layer.fill or layer.stroke)):
        return ""
    fill, stroke = (ink.color if ink else "none" for ink in (layer.fill, layer.stroke))
    kind = layer.kind if isinstance(layer, Figure) else "rect"
    if isinstance(layer, Figure) and kind == "path":
        paint = f'fill="{fill}" stroke="{stroke}" stroke-width="{layer.stroke_width:g}"'
        path = f'<path d="{layer.path}" {paint} stroke-linecap="round" stroke-linejoin="round"/>'
        return f'<svg style="{_box(layer)}">{path}</svg>'
    border = f"{layer.stroke_width:g}px solid {stroke}" if layer.stroke else "none"
    radius = "50%" if kind == "ellipse" else f"{layer.radius:g}px"
    return f'<div style="{_box(layer)};background:{fill};border:{border};border-radius:{radius}"></div>'


def _screen(screen: Board, anchors: dict[str, str], families: dict[Face, str]) -> str:
    parts = []
    for layer in list(walk(screen))[1:]:
        parts.append(_drawn(layer, families))
        if layer.link:
            label = " ".join(one.text for one in walk(layer) if isinstance(one, Words)) or layer.link
            parts.append(f'<a href="#{anchors[layer.link]}" aria-label="{escape(label)}" style="{_box(layer)}"></a>')
    style = (
        f"width:{screen.width:g}px;height:{screen.height:g}px;background:{screen.fill.color if screen.fill else '#fff'}"
    )
    named = f'id="{anchors[screen.name]}" aria-label="{escape(screen.name)}"'
    return f'<section {named} style="{style}">{"".join(parts)}</section>'


def prototype_page(document: Document) -> str:
    letters = defaultdict[Face, str](str)
    for words in (one for screen in document.screens for one in walk(screen) if isinstance(one, Words)):
        letters[_face(words)] += words.text
    families = {face: f"f{number}" for number, face in enumerate(letters)}
    fonts = "".join(
        f"@font-face {{ font-family: {families[face]}; font-weight: {face.weight}; src: url({_embedded(face, text)}) }}"
        for face, text in letters.items()
    )
    anchors = {screen.name: f"screen-{number}" for number, screen in enumerate(document.screens, 1)}
    links = "".join(f'<a href="#{anchor}">{escape(name)}</a>' for name, anchor in anchors.items())
    return (
        f'<!doctype html><html><meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        f"<title>{escape(document.name)}</title><style>{_STYLE}{fonts}</style><nav>{links}</nav>"
        f"<main>{''.join(_screen(screen, anchors, families) for screen in document.screens)}</main></html>"
    )
