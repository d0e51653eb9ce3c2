"""A frame is a 4-byte big-endian length, that many bytes of JSON, then the blobs whose sizes the JSON lists."""

from __future__ import annotations

import json
import struct
from collections.abc import Sequence
from typing import IO, Any

Frame = tuple[dict[str, Any], list[bytes]]


def read(source: IO[bytes]) -> Frame | None:
    """None at the end of the stream, also when that comes within a frame."""
    if len(prefix := source.read(4)) < 4:
        return None
    (length,) = struct.unpack(">I", prefix)
    if len(text := source.read(length)) < length:
        return None
    head = json.loads(text)
    blobs = [source.read(size) for size in head["sizes"]]
    return (head, blobs) if list(map(len, blobs)) == head["sizes"] else None


def pack(head: dict[str, Any], blobs: Sequence[bytes]) -> bytes:
    text = json.dumps(head | {"sizes": [len(blob) for blob in blobs]}).encode()
    return b"".join([struct.pack(">I", len(text)), text, *blobs])
