"""Reads a PowerPoint file by having a sandboxed Impress convert it."""

from __future__ import annotations

from bridge.design import Design
from bridge.errors import InvalidDesign, SetupError
from bridge.formats import archive, xml
from bridge.formats.context import ReadContext
from bridge.formats.slides import pictures
from bridge.formats.slides.reader import read_odf

_WHAT = "the presentation"
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"


def read_pptx(data: bytes, context: ReadContext | None = None) -> Design:
    context = context or ReadContext()
    _check(data)
    if not context.can_borrow("impress"):
        raise SetupError("reading .pptx needs LibreOffice Impress; `bridge doctor` says how to install it")
    return read_odf(context.borrow("impress", data, format="pptx")[0], context)


def _check(data: bytes) -> None:
    """Bombs and damage are refused here, where that is quick and the cause is known."""
    if data.startswith(_COMPOUND_FILE):
        raise InvalidDesign(f"{_WHAT} is protected by a password, or is in the old .ppt format")
    members = archive.Archive(data, _WHAT)
    if b"presentationml" not in members.required("[Content_Types].xml"):
        raise InvalidDesign("not a PowerPoint presentation")
    for name, content in members.items():
        if name.endswith((".xml", ".rels")) and content:
            xml.parse(content, f"its {name!r:.80}")
        pictures.check_not_too_large(content)
