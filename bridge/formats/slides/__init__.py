"""Presentations, read as Impress shows them: OpenDocument (.fodp, .odp) and PowerPoint (.pptx)."""

from bridge.formats.slides.powerpoint import read_pptx
from bridge.formats.slides.pptx_writer import write_pptx
from bridge.formats.slides.reader import read_odf
from bridge.formats.slides.writer import write_fodp, write_odp

__all__ = ["read_odf", "read_pptx", "write_fodp", "write_odp", "write_pptx"]
