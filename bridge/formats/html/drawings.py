"""An inline SVG, as elements."""

from __future__ import annotations

from contextlib import suppress

from lxml import etree

from bridge.design import Design, assets
from bridge.design.paths import Bounds, number
from bridge.errors import InvalidDesign
from bridge.formats import xml
from bridge.formats.context import NeedsPixels, ReadContext
from bridge.formats.html.resources import Resources
from bridge.formats.svg import values
from bridge.formats.svg.reader import Reader

_PAGE_SIDE = "1000"


class _InPage(Reader):
    def _unsupported(self, reason: str) -> None:
        self.refused = reason

    refused: str | None = None


def read_drawing(markup: str, box: Bounds, resources: Resources, context: ReadContext) -> tuple[Design, str | None]:
    """In the page's own frame, and not clipped; and something in it that a design cannot express, if there is any."""
    inner = xml.parse(markup.encode(errors="replace"), "an inline SVG")
    if next(inner.iter("{*}foreignObject"), None) is not None:
        raise NeedsPixels("HTML inside an SVG")
    for picture in list(inner.iter("{*}image")):
        address = picture.attrib.pop("href", None) or picture.attrib.pop(f"{{{values.XLINK}}}href", "")
        with suppress(InvalidDesign):
            picture.set(f"{{{values.XLINK}}}href", assets.to_uri(resources.picture(str(address)) or b""))
    for name in ("transform", "opacity"):  # these are the box's, and are applied with it
        inner.attrib.pop(name, None)
    inner.attrib.update(dict(zip(("x", "y", "width", "height"), map(number, box), strict=True)))
    page = etree.Element(f"{{{values.SVG}}}svg", width=_PAGE_SIDE, height=_PAGE_SIDE)
    page.append(inner)
    reader = _InPage(page, ReadContext(context.fonts, context.assets))
    reader.document.as_browser = True
    return reader.read(), reader.refused
