"""GIMP's XCF files."""

from bridge.formats.xcf.reader import read_xcf
from bridge.formats.xcf.writer import write_xcf

__all__ = ["read_xcf", "write_xcf"]
