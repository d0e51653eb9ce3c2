"""An element as the page needs it. Text is shaped here, so the page breaks lines exactly where the reward does."""

from __future__ import annotations

from collections import defaultdict
from functools import lru_cache
from typing import Any

from bridge.canvas.layers import CanvasLayer
from bridge.design import Shape, Text, geometry, layout, paths
from bridge.design.fonts import Face, FontSet
from bridge.design.layout import PlacedLine
from bridge.design.shaping import Piece

Json = dict[str, Any]


@lru_cache(maxsize=8192)
def _glyph_outline(face: Face, glyph: int) -> str:
    return paths.to_data(face.outline(glyph))


class Describer:
    """For one page, which keeps each letter's outline once it has been given it."""

    def __init__(self, fonts: FontSet) -> None:
        self._fonts = fonts
        self._numbers: dict[tuple[Face, int], int] = {}
        self._unsent: list[str] = []

    def new_glyphs(self) -> list[str]:
        glyphs, self._unsent = self._unsent, []
        return glyphs

    def item(self, layer: CanvasLayer) -> Json:
        element = layer.element
        item = element.model_dump(mode="json") | {"id": layer.id}
        if element.clip:
            item["clip"] = paths.to_data(paths.parse(element.clip))
        if isinstance(element, Shape):
            item["outline"] = paths.to_data(geometry.outline(element))
        elif isinstance(element, Text):
            lines = layout.lay_out(element, self._fonts)
            ends = [*(line.start for line in lines[1:]), 0]
            item["wraps"] = layer.wraps or layer.opened
            item["pieces"] = [self._piece(piece, line) for line in lines for piece in line.shaped.pieces]
            item["lines"] = [self._line(element, line, end) for line, end in zip(lines, ends, strict=True)]
        return item

    def _number(self, face: Face, glyph: int) -> int:
        if (face, glyph) not in self._numbers:
            self._numbers[face, glyph] = len(self._numbers)
            self._unsent.append(_glyph_outline(face, glyph))
        return self._numbers[face, glyph]

    def _piece(self, piece: Piece, line: PlacedLine) -> Json:
        x0, y0 = line.x, line.baseline
        return {
            "color": piece.style.color,
            "scale": piece.style.size / piece.face.units,
            "glyphs": [(self._number(piece.face, glyph), x0 + x, y0 + y) for glyph, x, y in piece.glyphs],
            "rules": [(x0 + x, y0 + y, width, height) for x, y, width, height in layout.piece_rules(piece)],
        }

    def _line(self, text: Text, line: PlacedLine, next_start: int) -> Json:
        end = next_start if line.wrapped else line.paragraph_start + len(line.paragraph.text)
        above, below = layout.line_box(line.tallest, max(1.1, min(text.line_height, 1.4)), self._fonts)
        return {
            "start": line.start,
            "wrapped": line.wrapped,
            "rtl": line.paragraph.rtl,
            "x": line.x * text.stretch,
            "top": line.baseline - above,
            "bottom": line.baseline + below,
            "edges": [[(line.x + x) * text.stretch for x in pair] for pair in _edges(line, end)],
        }


def _edges(line: PlacedLine, end: int) -> list[tuple[float, float]]:
    """For each character up to `end`, where a caret stands before it and after it."""
    paragraph = line.paragraph
    first, visible, last = (offset - line.paragraph_start for offset in (line.start, line.end, end))
    widths = defaultdict[int, float](float)
    for piece in line.shaped.pieces:
        for offset, advance in piece.clusters:
            widths[offset] += advance
    backwards = {
        offset
        for item in paragraph.items_in(first, visible)
        if item.level % 2
        for offset in range(item.start, item.end)
    }
    edges, starts = [], sorted({first, *widths} - {visible})
    for start, stop in zip(starts, [*starts[1:], visible], strict=False):
        left, step = line.shaped.chars[start][0], widths[start] / (stop - start)  # a ligature is shared out evenly
        edge, step = (left + widths[start], -step) if start in backwards else (left, step)
        edges += [(edge + step * place, edge + step * (place + 1)) for place in range(stop - start)]
    if spaces := last - visible:
        step = paragraph.shape(visible, last).width / spaces
        edge, step = (0.0, -step) if paragraph.rtl else (line.shaped.width, step)
        edges += [(edge + step * place, edge + step * (place + 1)) for place in range(spaces)]
    return edges
