"""White space in SVG text, as a browser collapses it: across elements, and with a line break as a space."""

from __future__ import annotations

import re
from collections.abc import Iterator

from bridge.formats.svg import values
from bridge.formats.xml import Node


def collapse_spaces(text: Node, kept: bool) -> None:
    """Leaves just the spaces that show, and marks them as preserved. `kept` says that an ancestor preserves all."""
    after_space, last = True, None
    for node, part, keeps in list(_parts(text, kept)):
        words = re.sub(r"[\t\r\n]", " ", getattr(node, part) or "")
        if not keeps:
            words = re.sub(" +", " ", words)
            words = words.lstrip(" ") if after_space else words
        setattr(node, part, words)
        if words:
            after_space, last = words.endswith(" ") and not keeps, (node, part)
    if last and after_space:
        setattr(*last, getattr(*last)[:-1])
    for node in text.iter():
        node.set(values.XML_SPACE, "preserve")
        node.set("style", f"{node.get('style', '')};white-space:pre".lstrip(";"))


def _parts(node: Node, kept: bool) -> Iterator[tuple[Node, str, bool]]:
    if mode := re.search(r"white-space:([\w-]+)", node.get("style", "")):
        kept = mode[1] in ("pre", "pre-wrap", "break-spaces")
    elif space := node.get(values.XML_SPACE):
        kept = space == "preserve"
    yield node, "text", kept
    for child in node:
        yield from _parts(child, kept)
        yield child, "tail", kept
