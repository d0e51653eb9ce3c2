"""Turns Transit, which Penpot answers unless asked for JSON, into the JSON that it would have sent."""

from __future__ import annotations

import base64
import json
import re
import struct
from typing import Any

_MAP = "^ "
_CODE_BASE, _CODE_DIGITS = 48, 44
_SEGMENT = struct.Struct("<h2x6f")


def camel_case(name: str) -> str:
    return re.sub(r"-(\w)", lambda found: found[1].upper(), name)


def decode(document: Any) -> Any:
    """From parsed JSON in either of Transit's forms, verbose or compact."""
    return _Decoder().value(document)


class _Decoder:
    def __init__(self) -> None:
        self._cache: list[str] = []

    def _recall(self, text: str, is_key: bool = False) -> str:
        """The compact form writes a repeated key, keyword or tag as a back-reference."""
        if text.startswith("^") and text != _MAP:
            index = 0
            for digit in text[1:]:
                index = index * _CODE_DIGITS + ord(digit) - _CODE_BASE
            return self._cache[index]
        if len(text) > 3 and (is_key or text.startswith(("~:", "~#", "~$"))):
            if len(self._cache) == _CODE_DIGITS**2:
                self._cache.clear()
            self._cache.append(text)
        return text

    def value(self, node: Any) -> Any:
        if isinstance(node, str):
            return _scalar(self._recall(node))
        if isinstance(node, dict):
            if len(node) == 1 and (tag := next(iter(node))).startswith("~#"):
                return _tagged(tag, self.value(node[tag]))
            return self._map(node.items())
        if not isinstance(node, list):
            return node
        if not (node and isinstance(node[0], str)):
            return [self.value(item) for item in node]
        head = self._recall(node[0])
        if head == _MAP:
            return self._map(zip(node[1::2], node[2::2], strict=True))
        if head.startswith("~#"):
            return _tagged(head, self.value(node[1]))
        return [_scalar(head), *map(self.value, node[1:])]

    def _map(self, pairs: Any) -> dict[str, Any]:
        result = {}
        for raw, item in pairs:
            key = self._recall(raw, is_key=True)
            result[camel_case(key[2:]) if key.startswith("~:") else str(_scalar(key))] = self.value(item)
        return result


def _scalar(text: str) -> Any:
    if not text.startswith("~") or len(text) < 2:
        return text
    kind, rest = text[1], text[2:]
    if kind in "~^`":
        return text[1:]
    if kind in "indf":
        return float(rest)
    return base64.b64decode(rest) if kind == "b" else rest


def _tagged(tag: str, value: Any) -> Any:
    if tag.startswith("~#penpot/objects-map"):
        return {key: decode(json.loads(shape)) if isinstance(shape, str) else shape for key, shape in value.items()}
    if tag == "~#penpot/path-data":
        return "".join(_command(*segment) for segment in _SEGMENT.iter_unpack(value))
    return value


def _command(kind: int, *numbers: float) -> str:
    letter, count = {1: ("M", 2), 2: ("L", 2), 3: ("C", 6), 4: ("Z", 0)}[kind]
    return letter + ",".join(map(repr, numbers[6 - count :]))
