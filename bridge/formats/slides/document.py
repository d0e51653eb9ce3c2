"""A presentation's parts, whether they come in one XML file or in an archive."""

from __future__ import annotations

import base64
import binascii
import re
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from lxml import etree

from bridge.design import assets
from bridge.errors import InvalidDesign
from bridge.formats import archive, xml
from bridge.formats.slides.pictures import check_not_too_large
from bridge.formats.slides.reported_lines import REPORT_TAG
from bridge.formats.slides.styles import Styles
from bridge.formats.slides.values import NAMESPACES, child, get, qualified
from bridge.formats.xml import Node

_OLD_PROGRAM = re.compile(r"LibreOffice\w*/[3-6]\.|[\w ]*(OpenOffice|StarOffice|NeoOffice)")
_WHAT = "the presentation"
_CONTENT, _STYLES, _MANIFEST = "content.xml", "styles.xml", "META-INF/manifest.xml"


def _find(root: Node, path: str) -> list[Node]:
    return root.findall(path, NAMESPACES)


class OdfDocument:
    def __init__(self, data: bytes, folder: Path | None) -> None:
        self._folder = folder
        self._unpacked: dict[str, bytes] = {}
        self._archive = archive.Archive(data, _WHAT) if archive.is_zip(data) else None
        if self._archive is None:
            self._content = self._shared = xml.parse(data, _WHAT)
        else:
            if b"encryption-data" in self._archive.get(_MANIFEST, b""):
                raise InvalidDesign(f"{_WHAT} is protected by a password")
            self._content = self._shared = xml.parse(self._archive.required(_CONTENT), f"its {_CONTENT}")
            if _STYLES in self._archive:
                self._shared = xml.parse(self._archive[_STYLES], f"its {_STYLES}")
        self.slides = _find(self._content, "office:body/*/draw:page")
        if not self.slides:
            raise InvalidDesign("not an OpenDocument presentation, or one with no slide")
        self.format = "fodp" if self._archive is None else "odp"
        self.line_report = self._content.findtext(REPORT_TAG)  # in what a desktop sends
        etree.strip_elements(self._content, REPORT_TAG)
        self._angle_unit = 0.1 if self._is_old() else 1
        self.slide_styles, self.master_styles = self._styles(self._content), self._styles(self._shared)
        settings = self._content
        if self._archive and self._archive.get("settings.xml"):
            settings = xml.parse(self._archive["settings.xml"], "its settings.xml")
        items = settings.iterfind("{*}settings/*/{*}config-item")
        # Whether the space between two paragraphs is the sum of their margins, or else the larger one.
        self.sums_margins = any("ParagraphSummation" in item.values() and item.text == "true" for item in items)
        self.hidden_layers = {
            get(layer, "draw:name")
            for layer in _find(self._shared, "office:master-styles/draw:layer-set/*")
            if get(layer, "draw:display") in ("none", "printer")
        }

    def _styles(self, part: Node) -> Styles:
        paths = ((self._shared, "font-face-decls"), (self._shared, "styles"), (part, "font-face-decls"))
        sections = (
            node for root, name in (*paths, (part, "automatic-styles")) for node in _find(root, f"office:{name}")
        )
        return Styles(sections, self._angle_unit)

    def _is_old(self) -> bool:
        """Programs before LibreOffice 7 counted a gradient's angle in tenths of a degree."""
        meta = self._archive.get("meta.xml") if self._archive else None
        generator = (xml.parse(meta, "its meta.xml") if meta else self._content).findtext("{*}meta/{*}generator", "")
        return get(self._content, "office:version") < "1.2" or bool(_OLD_PROGRAM.match(generator))

    def master_of(self, slide: Node) -> Node | None:
        masters = _find(self._shared, "office:master-styles/style:master-page")
        named = (master for master in masters if get(master, "style:name") == get(slide, "draw:master-page-name"))
        return next(named, masters[0] if masters else None)

    def declared(self, slide: Node, kind: str) -> str:
        """The slide's footer, header or date."""
        name = get(slide, f"presentation:use-{kind}-name")
        declarations = _find(self._content, f"office:body/*/presentation:{kind}-decl")
        return next((node.text or "" for node in declarations if get(node, "presentation:name") == name), "")

    def picture(self, node: Node) -> bytes:
        """What an image holds or links to. It is empty for a placeholder."""
        if (inline := child(node, "office:binary-data")) is not None:
            try:
                return base64.b64decode(inline.text or "")
            except (binascii.Error, ValueError):
                raise InvalidDesign("its picture is broken base64") from None
        if not (link := get(node, "xlink:href")):
            return b""
        if self._archive and (name := link.removeprefix("./")) in self._archive:
            if name not in self._unpacked:
                self._unpacked[name] = self._archive[name]
            return self._unpacked[name]
        if self._folder is None and not link.startswith("data:"):
            raise InvalidDesign(f"the link {link!r:.80} is not followed")
        # The file itself counts as a folder, so its neighbours are one level up.
        return assets.read_linked(unquote(link).removeprefix("../"), self._folder)

    def for_app(self) -> bytes:
        """The document as it is now, with its linked pictures inside, since a sandboxed app can reach none."""
        for root in dict.fromkeys((self._content, self._shared)):
            for node in root.iter(qualified("draw:image"), qualified("draw:fill-image")):
                link = get(node, "xlink:href")
                if link and link.removeprefix("./") not in (self._archive or ()):
                    self._embed(node)
                with suppress(InvalidDesign):
                    check_not_too_large(self.picture(node))
        if self._archive is None:
            return etree.tostring(self._content, xml_declaration=True, encoding="UTF-8")
        parts = {_STYLES: self._shared} if self._shared is not self._content else {}
        changed = {
            name: etree.tostring(root, encoding="UTF-8") for name, root in (parts | {_CONTENT: self._content}).items()
        }
        return archive.pack(dict(self._archive) | changed)

    def _embed(self, node: Node) -> None:
        try:
            content = self.picture(node)
        except InvalidDesign:
            content = b""
        del node.attrib[qualified("xlink:href")]
        etree.SubElement(node, qualified("office:binary-data")).text = base64.b64encode(content).decode()
