"""Small pieces of SVG for the writers."""

from __future__ import annotations

from collections.abc import Mapping

from fontTools.misc.transform import Transform
from lxml import etree

from bridge.design.color import alpha_of
from bridge.design.paths import number
from bridge.formats.svg.values import SVG
from bridge.formats.xml import Node


def _text(value: object) -> str:
    return number(value, 5) if isinstance(value, int | float) else str(value)


def add(parent: Node, tag: str, **attributes: object) -> Node:
    return etree.SubElement(parent, f"{{{SVG}}}{tag}", {name: _text(value) for name, value in attributes.items()})


def css(properties: Mapping[str, object]) -> str:
    return ";".join(f"{name}:{_text(value)}" for name, value in properties.items())


def matrix(transform: Transform) -> str:
    return f"matrix({','.join(number(value, 8) for value in transform)})"


def solid(color_name: str, opacity_name: str, color: str) -> dict[str, object]:
    return {color_name: color[:7], opacity_name: alpha_of(color)}
