"""Penpot's `.penpot` archives and `get-file` replies."""

from bridge.formats.penpot.file import is_file_reply
from bridge.formats.penpot.reader import read_archive, read_file_reply
from bridge.formats.penpot.writer import write_archive, write_file_reply

__all__ = ["is_file_reply", "read_archive", "read_file_reply", "write_archive", "write_file_reply"]
