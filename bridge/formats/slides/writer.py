"""Writes a design as an OpenDocument presentation of one slide."""

from __future__ import annotations

import base64
import copy
import hashlib
from collections.abc import Iterator

from fontTools.misc.transform import Transform
from lxml import etree

from bridge.design import Design, Element, Image, Raster, Shape, Text, assets, color, geometry
from bridge.design.fonts import DEFAULT_FAMILY, FontSet, default_fonts
from bridge.design.model import Crop
from bridge.formats import archive, pieces
from bridge.formats.slides import picture_parts, shape_parts, text_frames, text_plan
from bridge.formats.slides.drawings import as_drawing
from bridge.formats.slides.markup import StyleSheet, add, placed
from bridge.formats.slides.nearest import within_limits
from bridge.formats.slides.pictures import natural_size
from bridge.formats.slides.shape_writer import write_outline, write_shape
from bridge.formats.slides.styles import SCRIPTS
from bridge.formats.slides.text_writer import font_properties, write_text
from bridge.formats.slides.values import MEDIA_TYPE, NAMESPACES, PX_PER_PT, cm, percent, qualified
from bridge.formats.xml import Node

_VERSION = "1.3"
_SIZE_STEP = 0.001
_MEDIA_TYPES = {"png": "image/png", "jpg": "image/jpeg", "svg": "image/svg+xml", "xml": "text/xml"}
_BARE = {"draw:fill": "none", "draw:stroke": "none"}
# What an agent's new shapes and text start with. Apart from the font and the script spacing, Impress's own defaults.
_NEW_SHAPE = {
    "draw:stroke": "solid", "svg:stroke-width": "0cm", "svg:stroke-color": "#3465a4",
    "draw:marker-start-width": "0.2cm", "draw:marker-end-width": "0.2cm",
    "draw:fill": "solid", "draw:fill-color": "#729fcf", "draw:textarea-horizontal-align": "justify",
    "fo:padding-top": "0.125cm", "fo:padding-bottom": "0.125cm", "fo:padding-left": "0.25cm",
    "fo:padding-right": "0.25cm", "fo:wrap-option": "wrap", "draw:shadow": "hidden",
    "draw:shadow-offset-x": "0.2cm", "draw:shadow-offset-y": "0.2cm", "draw:shadow-color": "#808080",
}  # fmt: skip
_NEW_TEXT = font_properties(DEFAULT_FAMILY, 18) | {
    "style:use-window-font-color": "true",
    "style:letter-kerning": "true",
    # No language, so that no font swaps in its regional forms.
    **{f"style:language{script}": "zxx" for script in SCRIPTS[1:]},
    **{f"style:country{script}": "none" for script in SCRIPTS[1:]},
}


def write_fodp(design: Design, fonts: FontSet | None = None) -> bytes:
    return _serialized(_OdfWriter(design, fonts or default_fonts(), 1 / PX_PER_PT, None).write())


def write_as_a_person(design: Design, fonts: FontSet) -> bytes:
    """A flat file at one point to a pixel, of nothing but what Impress's own tools make from the design's pictures."""
    return _serialized(_PersonsWriter(design, fonts, 1, None).write())


def object_counts(design: Design, fonts: FontSet) -> list[int]:
    """How many objects `write_as_a_person` makes of each element."""
    return list(_PersonsWriter(design, fonts, 1, None).write_each())


def write_odp(design: Design, fonts: FontSet | None = None) -> bytes:
    pictures: dict[str, bytes] = {}
    root = _OdfWriter(design, fonts or default_fonts(), 1 / PX_PER_PT, pictures).write()
    common, automatic, masters, body = root
    files = {
        "styles.xml": _serialized(_root("office:document-styles", common, copy.deepcopy(automatic), masters)),
        "content.xml": _serialized(_root("office:document-content", automatic, body)),
    } | pictures
    manifest = etree.Element(qualified("manifest:manifest"), {qualified("manifest:version"): _VERSION}, NAMESPACES)
    for name in ("/", *files):
        kind = _MEDIA_TYPES.get(name.rpartition(".")[2], MEDIA_TYPE)
        add(manifest, "manifest:file-entry", {"manifest:full-path": name, "manifest:media-type": kind})
    return archive.pack({"mimetype": MEDIA_TYPE.encode(), **files, "META-INF/manifest.xml": _serialized(manifest)})


def _root(tag: str, *children: Node) -> Node:
    root = etree.Element(qualified(tag), {qualified("office:version"): _VERSION}, NAMESPACES)
    root.extend(children)
    return root


def _serialized(root: Node) -> bytes:
    return etree.tostring(root, xml_declaration=True, encoding="UTF-8")


class _OdfWriter:
    """`scale` is in points to a pixel. Pictures go into `files`, or into the XML if that is None."""

    def __init__(self, design: Design, fonts: FontSet, scale: float, files: dict[str, bytes] | None) -> None:
        self.design, self.fonts, self.scale, self.files = design, fonts, scale, files
        self.root = _root("office:document")
        self.root.set(qualified("office:mimetype"), MEDIA_TYPE)
        common, automatic, masters, body = (
            add(self.root, f"office:{name}") for name in ("styles", "automatic-styles", "master-styles", "body")
        )
        self.sheet = StyleSheet(common, automatic)
        defaults = add(common, "style:default-style", {"style:family": "graphic"})
        standard = add(common, "style:style", {"style:name": "standard", "style:family": "graphic"})
        add(standard, "style:graphic-properties", _NEW_SHAPE)
        for style in (defaults, standard):
            add(style, "style:paragraph-properties", {"style:text-autospace": "none"})
            add(style, "style:text-properties", _NEW_TEXT)
        size = {
            "fo:page-width": cm(design.width * scale),
            "fo:page-height": cm(design.height * scale),
            "fo:margin": "0cm",
        }
        size["style:print-orientation"] = "landscape" if design.width >= design.height else "portrait"
        add(add(automatic, "style:page-layout", {"style:name": "canvas"}), "style:page-layout-properties", size)
        add(masters, "style:master-page", {"style:name": "Default", "style:page-layout-name": "canvas"})
        background = {"draw:fill": "solid", "draw:fill-color": color.over(design.background)}
        slide = {
            "draw:master-page-name": "Default",
            "draw:style-name": self.sheet.style("drawing-page", drawing_page=background),
        }
        self.page = add(add(body, "office:presentation"), "draw:page", slide)

    def write(self) -> Node:
        list(self.write_each())
        return self.root

    def write_each(self) -> Iterator[int]:
        """Gives the number of objects that each element has become."""
        for parts in self._parts():
            last = next(reversed(self.page), None)
            for part in parts:
                self._write(part)
            yield len(self.page) if last is None else len(list(last.itersiblings()))

    def _parts(self) -> Iterator[list[Element]]:
        return ([element] for element in self.design.elements)

    def _plan(self, text: Text) -> text_plan.Plan | None:
        return text_plan.plan(text, self.fonts, _SIZE_STEP)

    def _write(self, element: Element) -> None:
        if not self._write_natively(element):
            data, bounds = as_drawing(element, self.design, self.fonts)
            x, y, width, height = (length * self.scale for length in bounds)
            place = placed(Transform().translate(x, y), width, height)
            self._add_picture(data, "svg", place, {"draw:image-opacity": percent(element.opacity)})

    def _write_natively(self, element: Element) -> bool:
        if isinstance(element, Shape):
            return write_shape(self.page, element, self.scale, self.sheet)
        if element.clip:
            return False
        if isinstance(element, Text):
            return self._write_text(element)
        self._write_picture(element)
        return True

    def _write_text(self, text: Text) -> bool:
        if text.flip_x != text.flip_y:
            return False
        text = text_plan.in_points(text, self.scale)
        if plan := self._plan(text):
            write_text(self.page, plan, geometry.placement(text), text.stretch, self.sheet, self.fonts)
        return plan is not None

    def _write_picture(self, picture: Image | Raster) -> None:
        if not picture.width * picture.height:
            return
        data, extension = assets.portable(self.design.assets[picture.asset])
        crop = (picture.crop if isinstance(picture, Image) else None) or Crop()
        across, down = natural_size(data)
        cut = crop.y * down, (1 - crop.x - crop.width) * across, (1 - crop.y - crop.height) * down, crop.x * across
        properties = {
            "fo:clip": f"rect({', '.join(map(cm, cut))})",
            "draw:image-opacity": percent(picture.opacity),
            "style:mirror": "horizontal" if picture.flip_x != picture.flip_y else "none",
        }
        box = picture.but(
            **{name: getattr(picture, name) * self.scale for name in ("x", "y", "width", "height")},
            rotation=picture.rotation + 180 * picture.flip_y, flip_x=False, flip_y=False,
        )  # fmt: skip
        self._add_picture(data, extension, placed(geometry.placement(box), box.width, box.height), properties)

    def _add_picture(self, data: bytes, extension: str, place: dict[str, str], properties: dict[str, str]) -> None:
        frame = add(
            self.page,
            "draw:frame",
            {"draw:style-name": self.sheet.style("graphic", graphic=_BARE | properties)} | place,
        )
        image = add(frame, "draw:image", {"draw:mime-type": _MEDIA_TYPES[extension]})
        if self.files is None:
            add(image, "office:binary-data").text = base64.b64encode(data).decode()
        else:
            name = f"Pictures/{hashlib.sha256(data).hexdigest()[:16]}.{extension}"
            self.files[name] = data
            image.attrib.update({qualified("xlink:href"): name, qualified("xlink:type"): "simple"})


class _PersonsWriter(_OdfWriter):
    """What is no single object in Impress is built from several."""

    def _parts(self) -> Iterator[list[Element]]:
        return within_limits(self.design, self.fonts)

    def _plan(self, text: Text) -> text_plan.Plan | None:
        return text_frames.plan(text, self.fonts)

    def _write(self, element: Element) -> None:
        if isinstance(element, Shape):
            for part in shape_parts.parts_of(element):
                write_shape(self.page, part, self.scale, self.sheet)
        elif isinstance(element, Text):
            if not self._write_text(element):
                for word in pieces.in_boxes(element, self.fonts):
                    self._write_text(word)
        elif not element.clip:
            self._write_picture(element)
        elif (picture := picture_parts.cropped(element)) and picture.clip:
            self._write_filled_shape(picture)
        elif picture:
            self._write_picture(picture)

    def _write_filled_shape(self, picture: Image) -> None:
        data = base64.b64encode(assets.portable(self.design.assets[picture.asset])[0]).decode()
        fill = {
            "draw:fill": "bitmap",
            "draw:fill-image-name": self.sheet.define("draw:fill-image", {}, data),
            "style:repeat": "stretch",
            "draw:opacity": percent(picture.opacity),
        }
        style = {"draw:style-name": self.sheet.style("graphic", graphic=_BARE | fill)}
        write_outline(self.page, picture_parts.filled_outline(picture), style)
