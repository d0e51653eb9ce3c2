"""What a running Impress says of its lines. A document does not hold this, so a desktop sends it beside one."""

from __future__ import annotations

from collections.abc import Iterator

from pydantic import BaseModel, TypeAdapter, ValidationError

from bridge.errors import InvalidDesign
from bridge.formats.pieces import GAP
from bridge.formats.slides.values import qualified, tag_of
from bridge.formats.xml import Node

REPORT_TAG = "{urn:design-bridge:impress:1}lines"

_UNDRAWN = "\t\n\u00ad" + GAP


class DrawnParagraph(BaseModel):
    lines: list[str]  # the first may begin with a bullet or a number
    size: float  # of its last letters, in points, after any shrinking

    def starts_in(self, text: str) -> list[int] | None:
        """Where its later lines begin in `text`. None if this is not that text."""
        offsets = [at for at, char in enumerate(text) for _ in _compared(char)]
        lines = [_compared(line) for line in self.lines]
        if not "".join(lines).endswith(_compared(text)):
            return None
        starts, left = [], 0
        for line in reversed(lines[1:]):
            if 0 < (left := left + len(line)) < len(offsets):
                start = offsets[-left]
                starts.append(start - (text[start - 1] == "\t"))  # a tab goes with the word after it
        return sorted(set(starts))


_REPORT = TypeAdapter(dict[str, list[DrawnParagraph]])


def _compared(text: str) -> str:
    """A style may change the case."""
    return "".join(char.upper().casefold() for char in text if char not in _UNDRAWN)


def by_paragraph(report: str | bytes, slide: Node, master: Node | None) -> dict[Node, DrawnParagraph]:
    try:
        objects = _REPORT.validate_json(report)
    except ValidationError:
        raise InvalidDesign("Impress's report of its lines is damaged") from None
    found: dict[Node, DrawnParagraph] = {}
    for place, node in (*_places(slide, "slide"), *(() if master is None else _places(master, "master"))):
        if drawn := objects.get(place):
            written = [one for one in node.iter(qualified("text:p"), qualified("text:h")) if _has_words(one)]
            found.update(zip(reversed(written), reversed(drawn), strict=False))  # a shadow's lines come first
    return found


def _has_words(paragraph: Node) -> bool:
    return any(str(part).strip() for part in paragraph.itertext())


def _places(parent: Node, place: str) -> Iterator[tuple[str, Node]]:
    objects = (
        node
        for node in parent
        if tag_of(node).startswith(("draw:", "dr3d:")) and tag_of(node) not in ("draw:layer-set", "draw:glue-point")
    )
    for index, node in enumerate(objects):
        node = node[0] if tag_of(node) == "draw:a" and len(node) else node
        yield from _places(node, f"{place}/{index}") if tag_of(node) == "draw:g" else [(f"{place}/{index}", node)]
