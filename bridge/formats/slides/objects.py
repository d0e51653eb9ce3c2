"""Turns one object of a slide into elements: its fill and line, its picture, and its text."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import skia
from fontTools.misc.transform import Transform

from bridge.design import Element, Stroke, Text, color, paths
from bridge.design.geometry import scales
from bridge.formats import figures
from bridge.formats.context import Builder, NeedsPixels
from bridge.formats.slides import outlines, paints, tables, text, values
from bridge.formats.slides.custom_shapes import CustomShape, FilledContours
from bridge.formats.slides.document import OdfDocument
from bridge.formats.slides.paragraphs import Passage, TextSource
from bridge.formats.slides.pictures import Pictures, is_bitmap
from bridge.formats.slides.reported_lines import DrawnParagraph
from bridge.formats.slides.shadows import shadow_of
from bridge.formats.slides.styles import SUMS_MARGINS, OdfStyle, Styles, attributes_of
from bridge.formats.slides.values import child, get, tag_of
from bridge.formats.xml import Node

_DARK = 62 / 255  # the brightness below which automatic text is white
_TEXT_SHADOW_OFFSET = 1 / 24  # of the size
_BARE = OdfStyle({"draw:fill": "none", "draw:stroke": "none"})
_EMBEDDED = {"draw:object": "a chart or another embedded object", "draw:plugin": "a video or a sound"}


@dataclass(frozen=True)
class Sheet:
    """What the objects of a slide, or of its master, share."""

    document: OdfDocument
    styles: Styles
    built: Builder
    pictures: Pictures
    px_per_pt: float
    backdrop: str
    field_text: Callable[[Node], str | None]
    as_drawn: bool
    keeps_ligatures: bool = False
    from_powerpoint: bool = False
    drawn: Mapping[Node, DrawnParagraph] = field(default_factory=dict)
    guessed: list[text.TextColumn] = field(default_factory=list)  # whose lines Impress may break elsewhere

    def text_needs_pixels(self, passages: list[Passage], style: OdfStyle, frame: Transform) -> str:
        if not text.words_of(passages):
            return ""
        reason = text.beyond_a_design(passages, style, frame)
        return reason or (text.drawn_otherwise(passages, self.built.context.fonts) if self.as_drawn else "")

    def painted(self, part: FilledContours, style: OdfStyle, frame: Transform) -> list[Element]:
        """`frame` maps the part to the canvas."""
        stroke = paints.line_of(style, self.styles, hairline=1 / self.px_per_pt) if part.stroked else None
        path, made = part.path, list[Element]()
        fill, opacity = None, paints.fill_opacity(style)
        area = paths.bounds(paths.transformed(paths.rect(*part.area) if part.area else path, frame))
        if part.filled and style.get("draw:fill") == "bitmap":
            made += self._picture_fill(paths.transformed(path, frame), area, style)
        elif part.filled and opacity:
            fill = paints.fill_of(style, self.styles, area)
        if isinstance(fill, figures.Ramp):
            if fill.radial and not math.isclose(*scales(fill.frame), rel_tol=0.05):
                if self.as_drawn:
                    raise NeedsPixels("an ellipsoid gradient")
                self.built.warn("an ellipsoid gradient is read as an elliptical one, which is close but not the same")
            fill = replace(fill, frame=frame.inverse().transform(fill.frame))
        if fill and part.shade:
            fill = paints.recolored(fill, lambda css: paints.shaded(css, part.shade))
        if stroke is None:
            return made + [
                shape.but(opacity=opacity) for shape in figures.shapes_of(outlines.figure_of(path), frame, fill, None)
            ]
        if self.as_drawn and not style.length("svg:stroke-width"):
            # Impress draws a hairline half a pixel further on, so on the slide's first row or column all of it shows.
            left, top, *_ = paths.bounds(paths.transformed(path, frame))
            frame = Transform().translate(0.5 * (abs(left) < 0.5), 0.5 * (abs(top) < 0.5)).transform(frame)
        heads: list[skia.Path] = []
        if not fill:
            path, heads = outlines.with_arrowheads(path, style, self.styles)
        fill = fill and paints.recolored(fill, lambda css: color.faded(css, opacity))
        made += self.stroked(path, frame, fill, stroke)
        for head in heads:
            made += figures.shapes_of(outlines.figure_of(head), frame, str(stroke.color), None)
        return made

    def stroked(self, path: skia.Path, frame: Transform, fill: figures.Ink | None, stroke: Stroke) -> list[Element]:
        """A line keeps its width however its shape is slanted."""
        to_points = Transform().scale(1 / self.px_per_pt).transform(frame)
        if abs(math.hypot(to_points.xx, to_points.xy) - 1) + abs(math.hypot(to_points.yx, to_points.yy) - 1) > 1e-3:
            path, frame = paths.transformed(path, to_points), Transform().scale(self.px_per_pt)
            fill = replace(fill, frame=to_points.transform(fill.frame)) if isinstance(fill, figures.Ramp) else fill
        figure = outlines.figure_of(path, dashed=bool(stroke.dash))
        return [*figures.shapes_of(figure, frame, fill, (str(stroke.color), stroke))]

    def _picture_fill(self, outline: skia.Path, area: paths.Bounds, style: OdfStyle) -> list[Element]:
        node = self.styles.find("draw:fill-image", style.get("draw:fill-image-name", ""))
        if node is None or not (data := self.document.picture(node)):
            return []
        image = self.pictures.filling(data, style, outline, area, paints.fill_opacity(style))
        return [image] if image else []

    def passages(self, container: Node, style: OdfStyle, lineage: list[Node]) -> list[Passage]:
        red, green, blue, _ = color.to_rgba(paints.plain_fill(style, self.styles) or self.backdrop)
        automatic = "#ffffff" if 0.299 * red + 0.587 * green + 0.114 * blue <= _DARK else "#000000"
        style = OdfStyle(style | {SUMS_MARGINS: str(self.document.sums_margins).lower()})
        fonts = self.built.context.fonts
        source = TextSource(
            self.styles, fonts, lineage, style, automatic, self.field_text, self.drawn, self.keeps_ligatures
        )
        return source.passages(container)

    def lettered(self, setting: text.TextColumn, frame: Transform) -> list[Element]:
        self.guessed.extend([setting] * setting.column.is_guessed)
        made = text.elements_of(setting.column, frame.transform(setting.frame), self.built.context.fonts)
        looks = [look for line in setting.column.lines for look in line.looks[:1] if look.shadow]
        if not looks:
            return made
        offset = looks[0].full_size * _TEXT_SHADOW_OFFSET * self.px_per_pt
        tint = "#c0c0c0" if max(color.to_rgba(looks[0].run.color)[:3]) < 0.04 else "#000000"
        shadow = shadow_of(
            [element for element in made if isinstance(element, Text)], self.built, tint, (offset, offset)
        )
        return [*([shadow] if shadow else []), *made]


class SlideObject:
    def __init__(self, node: Node, sheet: Sheet) -> None:
        self.node, self.sheet, self.tag = node, sheet, tag_of(node)
        self.given = given = attributes_of(node)
        styles = sheet.styles
        family = "presentation" if "presentation:style-name" in given else "graphic"
        name = given.get("presentation:style-name", given.get("draw:style-name", ""))
        self.style = styles.flat(family, name)
        x, y, self.width, self.height = _box(given)
        self.frame = Transform().scale(sheet.px_per_pt).transform(values.transform(given.get("draw:transform", "")))
        if self.tag not in outlines.BETWEEN_POINTS:
            self.frame = self.frame.translate(x, y)
        self.content = node
        if self.tag == "draw:frame":
            self.content = next((part for part in node if tag_of(part).startswith(("draw:", "table:"))), node)
        self.kind, self._is_drawing = tag_of(self.content), False
        geometry = child(node, "draw:enhanced-geometry")
        self.custom = None if geometry is None else CustomShape(geometry, self.width, self.height)
        if self.custom and self.custom.is_mirror_image:
            self.frame = _flipped_after_turning(self.frame, self.width, self.height)
        elif self.kind == "draw:text-box":  # it cannot be slanted
            origin, angle = (self.frame.dx, self.frame.dy), math.atan2(self.frame.xy, self.frame.xx)
            self.frame = Transform().translate(*origin).rotate(angle).scale(sheet.px_per_pt)
        self.is_fontwork = geometry is not None and get(geometry, "draw:text-path") == "true"
        self._shape_text = styles.flat("paragraph", given.get("draw:text-style-name", ""))
        own_text = OdfStyle({key: value for key, value in self._shape_text.items() if not key.startswith("draw:")})
        self.passages = sheet.passages(self.content, own_text.over(self.style), styles.lineage(family, name))
        self.words = text.words_of(self.passages)
        if self.kind == "draw:image" and family == "graphic" and len(styles.lineage(family, name)) < 2:
            self.style = styles.own(styles.find(family, name) if name else None).over(_BARE.over(self.style))

    def whole_needs_pixels(self) -> str:
        if self.is_fontwork or self.style.is_on("draw:fontwork-style"):
            return "text on a path"
        if self.style.length("loext:glow-radius") or self.style.length("loext:softedge-radius"):
            return "a glow or a soft edge"
        if self.kind == "table:table":
            return self._cells_need_pixels()
        if reason := self.sheet.text_needs_pixels(self.passages, self.style, self.frame):
            return reason
        setting = self.setting() if self.sheet.as_drawn and "\t" in self.words else None
        # Impress wraps such a tab by rules of its own.
        wrapped = setting and any(
            line.text.startswith("\t") and not line.ends_paragraph and not line.text.strip()
            for line in setting.column.lines
        )
        return "a tab that is wider than its box" if wrapped else ""

    def _cells_need_pixels(self) -> str:
        cells = tables.cells_of(self.content, self.sheet.styles, lambda _: 0)
        written = [(self.sheet.passages(cell.node, cell.style, []), cell.style) for cell in cells]
        reasons = (self.sheet.text_needs_pixels(each, style, self.frame) for each, style in written)
        if reason := next(filter(None, reasons), ""):
            self.words = text.words_of([passage for passages, _ in written for passage in passages])
        return reason

    def setting(self) -> text.TextColumn | None:
        if not self.words or self.kind == "table:table":
            return None
        area: paths.Bounds = (0, 0, self.width, self.height)
        wraps, turn = False, 0.0
        if self.custom:
            area, turn = self.custom.text_area(), self.custom.text_turn + 180 * self.custom.upside_down
            wraps = self.style.get("fo:wrap-option", "wrap") == "wrap"
            if self.sheet.from_powerpoint and round(turn) % 180 == 90:  # Impress saves the text's turn, not its box's
                x, y, width, height = area
                area = x + (width - height) / 2, y + (height - width) / 2, height, width
        elif self.kind == "draw:text-box":
            wraps = not self.style.flag("draw:auto-grow-width")
        elif self.tag in outlines.BETWEEN_POINTS:
            return self._along_line()
        setting = text.set_in(self.passages, self.style, area, wraps, self.sheet.built.context.fonts)
        cx, cy = area[0] + area[2] / 2, area[1] + area[3] / 2
        turned = Transform().translate(cx, cy).rotate(math.radians(turn)).translate(-cx, -cy)
        return replace(setting, frame=turned.transform(setting.frame))

    def _along_line(self) -> text.TextColumn:
        x1, y1, x2, y2 = (self.given.length(f"svg:{name}") for name in ("x1", "y1", "x2", "y2"))
        frame, area = Transform(), (min(x1, x2), min(y1, y2), abs(x2 - x1), abs(y2 - y1))
        if self.tag == "draw:line":
            frame = frame.translate(x1, y1).rotate(math.atan2(y2 - y1, x2 - x1))
            area = 0, 0, math.hypot(x2 - x1, y2 - y1), 0
        setting = text.set_in(self.passages, self.style, area, False, self.sheet.built.context.fonts)
        return replace(setting, frame=frame.transform(setting.frame))

    def body(self, setting: text.TextColumn | None) -> list[Element]:
        """All but its own text."""
        sheet = self.sheet
        if self.kind == "table:table":
            return self._table()
        if self.custom:
            return [made for part in self.custom.parts() for made in sheet.painted(part, self.style, self.frame)]
        if self.kind not in (*outlines.PLAIN_SHAPES, "draw:text-box", "draw:image"):
            raise NeedsPixels(_EMBEDDED.get(self.kind.removesuffix("-ole"), f"an object of the kind {self.kind}"))
        frame, height = self.frame, self.height
        if setting and self.kind == "draw:text-box" and self.style.flag("draw:auto-grow-height", True):
            height = max(height, setting.needed_height)
            anchor = {"middle": 0.5, "bottom": 1}.get(self.style.get("draw:textarea-vertical-align", ""), 0)
            frame = frame.translate(0, (self.height - height) * anchor)
        part = outlines.part_of(self.node, self.given, self.style, self.width, height)
        if self.kind != "draw:image":
            return sheet.painted(part, self.style, frame)
        data = sheet.document.picture(self.content)
        self._is_drawing = bool(data and not is_bitmap(data))
        picture = sheet.pictures.framed(data, self.style, frame, self.width, height) if data else []
        margin = self.style.length("svg:stroke-width") / 2  # a picture's line lies outside it
        border = FilledContours(
            paths.rect(-margin, -margin, self.width + 2 * margin, height + 2 * margin), filled=False
        )
        return (
            sheet.painted(replace(part, stroked=False), self.style, frame)
            + picture
            + sheet.painted(border, self.style, frame)
        )

    def _table(self) -> list[Element]:
        sheet, fonts = self.sheet, self.sheet.built.context.fonts

        def setting(cell: tables.Cell) -> text.TextColumn | None:
            if not (passages := sheet.passages(cell.node, cell.style, [])):
                return None
            if not (turn := round(cell.style.share("style:rotation-angle") / 90) % 4) % 2:
                return text.set_in(passages, cell.style, cell.bounds, True, fonts)
            return text.set_sideways(passages, cell.style, cell.bounds, upwards=turn == 1, fonts=fonts)

        cells = tables.cells_of(
            self.content, sheet.styles, lambda cell: ((found := setting(cell)) and found.needed_height) or 0
        )
        made = [
            fill
            for cell in cells
            for fill in sheet.painted(FilledContours(paths.rect(*cell.bounds), stroked=False), cell.style, self.frame)
        ]
        for ends, stroke in tables.borders_of(cells, hairline=1 / sheet.px_per_pt):
            made += sheet.stroked(paths.polygon(ends, closed=False), self.frame, None, stroke)
        return made + [
            words for cell in cells if (found := setting(cell)) for words in sheet.lettered(found, self.frame)
        ]

    def doubt_about(self, elements: Sequence[Element]) -> str:
        """In an episode: why Impress may show the object otherwise than these elements do, or ""."""
        if not self.sheet.as_drawn:
            return ""
        return "a vector picture" if self._is_drawing else text.doubt_about(elements)

    def elements(self) -> list[Element]:
        setting = self.setting()
        body, words = self.body(setting), self.sheet.lettered(setting, self.frame) if setting else []
        return [*filter(None, [self.shadow(body, words)]), *body, *words]

    def shadow(self, body: list[Element], words: list[Element]) -> Element | None:
        style, scale = self.style, self.sheet.px_per_pt
        if style.get("draw:shadow") != "visible" or self.kind == "table:table":
            return None
        css = color.faded(style.color("draw:shadow-color", "#000000"), style.share("draw:shadow-opacity", 1))
        x, y, blur = (
            style.length(name) * scale for name in ("draw:shadow-offset-x", "draw:shadow-offset-y", "loext:shadow-blur")
        )
        return shadow_of(body + words, self.sheet.built, css, (x, y), max(0, blur))


def _flipped_after_turning(frame: Transform, width: float, height: float) -> Transform:
    """Impress mirrors a custom shape last, which reverses its turn and its slant."""
    centre = frame.transformPoint((width / 2, height / 2))
    return Transform(frame.xx, -frame.xy, -frame.yx, frame.yy, *centre).translate(-width / 2, -height / 2)


def _box(given: OdfStyle) -> paths.Bounds:
    if "svg:cx" in given:
        rx, ry = (given.length(f"svg:r{axis}", given.length("svg:r")) for axis in "xy")
        return given.length("svg:cx") - rx, given.length("svg:cy") - ry, 2 * rx, 2 * ry
    return given.length("svg:x"), given.length("svg:y"), given.length("svg:width"), given.length("svg:height")
