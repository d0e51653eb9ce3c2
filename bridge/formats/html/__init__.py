"""HTML, as Chromium lays it out. docs/html.md describes what is read."""

from bridge.formats.html.reader import read_html
from bridge.formats.html.writer import write_html

__all__ = ["read_html", "write_html"]
