"""Finds what a design file calls its pictures: file names, layer names and alt text."""

from __future__ import annotations

import hashlib
import posixpath
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from bridge.conversion.formats import extension_of
from bridge.design import Design, Image, Raster, assets, geometry
from bridge.errors import InvalidInput
from bridge.formats import archive, xml
from bridge.formats.penpot.file import from_archive, well_formed
from bridge.formats.xcf.decode import decode
from bridge.formats.xcf.layers import Layer

_Found = Iterator[tuple[bytes, list[str]]]  # a picture, and what it is called, the best first
_SAME_EDGE = 3  # pixels


class Captions:
    """The readers keep no names, so the file is read once more. What cannot be read here just has no caption."""

    def __init__(self, file: Path) -> None:
        self._file, self._extension = file, extension_of(file)

    def of(self, design: Design) -> dict[str, list[str]]:
        """For each asset of a design that was read from the file."""
        if design.assets and self._extension.startswith(".xcf"):
            with suppress(InvalidInput):
                return _by_layer(design, _leaves(decode(self._data()).layers))
        digests = {name: hashlib.sha256(assets.from_uri(uri)).digest() for name, uri in design.assets.items()}
        return {name: [name, *self._by_digest[digest]] for name, digest in digests.items()}

    def _data(self) -> bytes:
        return archive.decompressed(assets.read_file(self._file))

    @cached_property
    def _by_digest(self) -> dict[bytes, list[str]]:
        found = defaultdict[bytes, list[str]](list)
        with suppress(InvalidInput):
            for picture, captions in self._pictures():
                found[hashlib.sha256(picture).digest()] += filter(None, captions)
        return found

    def _pictures(self) -> _Found:
        data = self._data()
        if self._extension in (".svg", ".svgz"):
            return _in_svg(xml.parse(data, "the file"), self._file.parent)
        if self._extension == ".penpot":
            return _in_penpot(data)
        if self._extension == ".fodp":
            return _in_open_document(xml.parse(data, "the file"), {})
        if not archive.is_zip(data):
            return iter(())
        if "content.xml" in (members := archive.Archive(data, "the file")):
            return _in_open_document(xml.parse(members["content.xml"], "the file"), members)
        return _in_powerpoint(members)


def _attribute(node: xml.Node, name: str) -> str:
    """In any namespace."""
    return next((str(value) for key, value in node.attrib.items() if str(key).rpartition("}")[2] == name), "")


def _in_svg(root: xml.Node, folder: Path) -> _Found:
    for image in root.iter("{*}image"):
        link = _attribute(image, "href")
        link, name = (link, _attribute(image, "absref")) if link.startswith("data:") else (unquote(link),) * 2
        titles = [
            image.findtext("{*}title", ""),
            *(_attribute(image, key) for key in ("aria-label", "data-name", "id")),
        ]
        parent = image.getparent()
        layer = _attribute(parent, "label") if parent is not None and len(parent) == 1 else ""
        with suppress(InvalidInput):
            yield assets.read_linked(link, folder), [name, _attribute(image, "label"), *titles, layer]


def _in_open_document(root: xml.Node, members: Mapping[str, bytes]) -> _Found:
    for frame in root.iter("{*}frame"):
        captions = [_attribute(frame, "name"), frame.findtext("{*}title", ""), frame.findtext("{*}desc", "")]
        for image in frame.iterfind("{*}image"):
            if embedded := image.findtext("{*}binary-data"):
                yield assets.from_uri(f"data:;base64,{embedded}"), captions
            elif (link := _attribute(image, "href")) in members:
                yield members[link], captions


def _in_powerpoint(members: Mapping[str, bytes]) -> _Found:
    for name in members:
        folder, part = posixpath.split(name)
        if not folder.startswith("ppt/slide") or (links := f"{folder}/_rels/{part}.rels") not in members:
            continue
        targets = {link.get("Id"): link.get("Target", "") for link in xml.parse(members[links], links)}
        for picture in xml.parse(members[name], name).iter("{*}pic"):
            told, blip = picture.find(".//{*}cNvPr"), picture.find(".//{*}blip")
            if told is not None and blip is not None:
                member = posixpath.normpath(posixpath.join(folder, targets.get(_attribute(blip, "embed"), "")))
                if member.lstrip("/") in members:
                    yield members[member.lstrip("/")], [told.get(key, "") for key in ("name", "title", "descr")]


def _in_penpot(data: bytes) -> _Found:
    with well_formed("the file"):
        file = from_archive(data)
        for shape in (shape for page in file.pages for shape in page.objects.values()):
            for image in (*(fill.get("fillImage") for fill in shape.get("fills") or ()), shape.get("metadata")):
                if image and (picture := file.picture(image["id"])):
                    yield picture, [str(named.get("name") or "") for named in (image, shape)]


def _leaves(layers: list[Layer]) -> Iterator[Layer]:
    for layer in layers:
        if layer.visible and not layer.text:
            yield from [layer] if layer.members is None else _leaves(layer.members)


def _by_layer(design: Design, layers: Iterator[Layer]) -> dict[str, list[str]]:
    """A layer's pixels are not kept as they are, so it is known by its place. Two in one place name neither."""
    places = [
        (layer.name, (layer.x + trimmed[0], layer.y + trimmed[1], *trimmed[2].shape[1::-1]))
        for layer in layers
        if (trimmed := assets.trim(layer.pixels()))
    ]
    found = defaultdict[str, list[str]](list)
    for element in design.elements:
        if isinstance(element, Image | Raster):
            bounds = geometry.canvas_bounds(element)
            names = [
                name
                for name, place in places
                if all(abs(ours - theirs) <= _SAME_EDGE for ours, theirs in zip(bounds, place, strict=True))
            ]
            found[element.asset] += names if len(names) == 1 else []
    return found
