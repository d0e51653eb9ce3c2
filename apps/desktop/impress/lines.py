"""Where Impress breaks its lines. Its files do not say, but a metafile of an object has each line as it is drawn."""

from __future__ import annotations

import json
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from .office import Office

# A metafile repeats the whole paragraph for each of its lines, so its size grows with the square of this.
_LONGEST_PARAGRAPH = 4000
_HEADER = len(b"VCLMTF")
_TEXT, _SPACED_TEXT, _FONT, _TRANSLUCENT, _COMMENT = 112, 113, 138, 147, 512
_UNICODE = 0xFFFF
_LINE_END, _PARAGRAPH_END = b"XTEXT_EOL", b"XTEXT_EOP"
_PT_PER_UNIT = 72 / 2540


@dataclass(frozen=True)
class _Portion:
    start: int
    text: str
    size: float
    is_hyphen: bool  # that a broken word was given


def report(office: Office, page: Any) -> bytes:
    """JSON with each object that has text, by its place such as `slide/3/0`: its paragraphs' `lines` and `size`."""
    shapes = dict((*_with_text(page.MasterPage, "master"), *_with_text(page, "slide")))
    drawn = map(_paragraphs, office.metafiles(list(shapes.values())))
    return json.dumps(dict(zip(shapes, drawn, strict=True))).encode()


def with_report(flat_document: bytes, report: bytes) -> bytes:
    """As the root's last element, which Impress passes over."""
    before, end, after = flat_document.rpartition(b"</office:document>")
    text = report.replace(b"&", b"&amp;").replace(b"<", b"&lt;").replace(b">", b"&gt;")
    return b'%s<lines xmlns="urn:design-bridge:impress:1">%s</lines>%s%s' % (before, text, end, after)


def _with_text(shapes: Any, place: str) -> Iterator[tuple[str, Any]]:
    for index in range(shapes.getCount()):
        shape = shapes.getByIndex(index)
        kind = shape.getShapeType().rpartition(".")[2]
        if kind == "GroupShape":
            yield from _with_text(shape, f"{place}/{index}")
        elif (words := _words(shape, kind)).strip() and max(map(len, words.split("\n"))) <= _LONGEST_PARAGRAPH:
            yield f"{place}/{index}", shape


def _words(shape: Any, kind: str) -> str:
    if kind != "TableShape":
        return str(shape.getString()) if hasattr(shape, "getString") else ""
    table = shape.Model
    places = ((column, row) for column in range(table.ColumnCount) for row in range(table.RowCount))
    return "\n".join(table.getCellByPosition(*place).getString() for place in places)


def _paragraphs(metafile: bytes) -> list[dict[str, Any]]:
    paragraphs: list[dict[str, Any]] = []
    lines: list[str] = []
    portions: list[_Portion] = []
    size = 0.0
    for found in _drawn(memoryview(metafile)):
        if isinstance(found, _Portion):
            portions += [found] * (found not in portions)  # an effect draws the same letters again
        elif found == _LINE_END and portions:
            if len(portions) > 1 and portions[-1].is_hyphen:
                portions.pop()
            lines.append("".join(portion.text for portion in portions))
            size, portions = portions[-1].size, []
        elif found == _PARAGRAPH_END:
            paragraphs += [{"lines": lines, "size": round(size, 2)}] * any(map(str.strip, lines))
            lines = []
    return paragraphs


def _drawn(metafile: memoryview) -> Iterator[_Portion | bytes]:
    """The portions of text, and the comments between them."""
    if not metafile:
        return
    (length,) = struct.unpack_from("<I", metafile, _HEADER + 2)
    at = _HEADER + 6 + length
    (count,), size, wide = struct.unpack_from("<I", metafile, at - 4), 0.0, False
    for _ in range(count):
        kind, _, length = struct.unpack_from("<HHI", metafile, at)
        record, at = metafile[at + 8 : at + 8 + length], at + 8 + length
        if kind == _COMMENT:
            yield bytes(record[2 : _after_string(record, 0)])
        elif kind == _TRANSLUCENT:
            yield from _drawn(record)
        elif kind == _FONT:
            _, height, encoding = struct.unpack_from("<iiH", record, _after_string(record, _after_string(record, 6)))
            size, wide = abs(height) * _PT_PER_UNIT, encoding == _UNICODE
        elif kind in (_TEXT, _SPACED_TEXT):
            yield _portion(record, kind == _SPACED_TEXT, wide, size)


def _after_string(record: memoryview, at: int, wide: bool = False) -> int:
    (length,) = struct.unpack_from("<I" if wide else "<H", record, at)
    return int(at + (4 + 2 * length if wide else 2 + length))


def _portion(record: memoryview, spaced: bool, wide: bool, size: float) -> _Portion:
    """A point, the paragraph in the font's encoding, the portion's place, its advances, and the paragraph in UTF-16."""
    at = _after_string(record, 8, wide)
    start, length = struct.unpack_from("<HH", record, at)
    at += 4 + (4 + 4 * struct.unpack_from("<I", record, at + 4)[0] if spaced else 0)
    whole = record[at + 2 : at + 2 + 2 * struct.unpack_from("<H", record, at)[0]]
    text = bytes(whole[2 * start : 2 * (start + length)]).decode("utf-16-le", "replace")
    return _Portion(start, text, size, text == "-" and len(whole) == 2)
