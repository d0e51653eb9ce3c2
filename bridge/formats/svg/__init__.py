"""SVG, read as Inkscape shows it."""

from bridge.formats.svg.reader import read_svg
from bridge.formats.svg.writer import write_svg

__all__ = ["read_svg", "write_svg"]
