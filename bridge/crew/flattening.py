"""A screen's layers as a `Design`."""

from __future__ import annotations

import hashlib

from bridge.crew.layers import Board, Figure, Painted, Picture, Words, walk
from bridge.crew.layout.text import as_text
from bridge.design import Design, Element, Image, Shape, Stroke, assets, color, paths


def flattened(screen: Board) -> Design:
    elements, uris = list[Element](), dict[str, str]()
    for layer in list(walk(screen))[1:]:
        box = {"x": layer.x, "y": layer.y, "width": layer.width, "height": layer.height}
        if isinstance(layer, Words):
            elements.append(as_text(layer))
        elif isinstance(layer, Picture):
            uris[name := f"picture-{hashlib.sha256(layer.data).hexdigest()[:8]}"] = assets.to_uri(layer.data)
            clip = paths.to_data(paths.rect(0, 0, layer.width, layer.height, layer.radius)) if layer.radius else None
            elements.append(Image(asset=name, clip=clip, **box))
        elif isinstance(layer, Painted):
            elements += _shapes(layer, Shape(**box))
    background = color.over(screen.fill.color) if screen.fill else "#ffffff"
    return Design(width=screen.width, height=screen.height, background=background, assets=uris, elements=elements)


def _shapes(layer: Painted, box: Shape) -> list[Shape]:
    kind, fill = layer.kind if isinstance(layer, Figure) else "rect", layer.fill and layer.fill.color
    stroke = layer.stroke and Stroke(color=layer.stroke.color, width=layer.stroke_width)
    if isinstance(layer, Figure) and kind == "path":
        return [
            box.but(shape=kind, path=layer.path, fill=fill, stroke=stroke and stroke.but(cap="round", join="round"))
        ]
    radius = min(layer.radius, layer.width / 2, layer.height / 2) if kind == "rect" else 0
    shapes = [box.but(shape=kind, radius=radius, fill=fill)] if fill else []
    if stroke:
        half = min(stroke.width, layer.width, layer.height) / 2
        inset = {"x": box.x + half, "y": box.y + half, "width": box.width - 2 * half, "height": box.height - 2 * half}
        shapes.append(box.but(shape=kind, radius=max(0, radius - half), stroke=stroke, **inset))
    return shapes
