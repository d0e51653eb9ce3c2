"""Parses XML from strangers: nothing outside the document is loaded, and entities cannot blow it up."""

from __future__ import annotations

import re
from typing import TypeAlias

from lxml import etree

from bridge.errors import InvalidDesign, TooLarge

Node: TypeAlias = etree._Element

_DEEPEST = 120
_FIND_TOO_DEEP = etree.XPath("boolean(" + "/*" * (_DEEPEST + 1) + ")")
_WIDE_ENCODING = re.compile(
    rb"""\A(<\?xml[^>]*?)\sencoding\s*=\s*["'](?:utf-?(?:16|32)|ucs|unicode)[^>"']*["']""", re.I
)


def parse(data: bytes, what: str) -> Node:
    # Plain internal entities stay allowed, because Illustrator writes its namespaces with them.
    parser = etree.XMLParser(
        resolve_entities="internal",
        no_network=True,
        load_dtd=False,
        huge_tree=True,
        remove_comments=True,
        remove_pis=True,
    )
    try:
        root = etree.fromstring(_as_declared(data), parser)
    except etree.XMLSyntaxError as error:
        hint = "; external and nested XML entities are not expanded" if "ntity" in str(error) else ""
        raise InvalidDesign(f"{what} is not well-formed XML, or is cut short: {error.msg}{hint}") from None
    if _FIND_TOO_DEEP(root):
        raise TooLarge(f"{what} nests deeper than the limit of {_DEEPEST} levels")
    return root


def _as_declared(data: bytes) -> bytes:
    """Editors put blank lines before the declaration, and save as UTF-16 or as UTF-8 without changing it."""
    for mark, encoding in (
        (b"\xff\xfe", "utf-16"),
        (b"\xfe\xff", "utf-16"),
        (b"<\0", "utf-16-le"),
        (b"\0<", "utf-16-be"),
    ):
        if data.startswith(mark):
            text = data.decode(encoding, errors="replace").lstrip()
            return (text.partition("?>")[2] if text.startswith("<?xml ") else text).encode()
    return _WIDE_ENCODING.sub(rb"\1", data.removeprefix(b"\xef\xbb\xbf").lstrip())


def local_name(node: Node) -> str:
    return str(node.tag).rpartition("}")[2]
