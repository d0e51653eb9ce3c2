"""Unpacks strangers' files in memory and within limits, and writes zip archives that are the same each time."""

from __future__ import annotations

import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Iterator, Mapping

from bridge import limits
from bridge.errors import InvalidDesign, TooLarge

_DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, NotImplementedError, OverflowError)
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)  # the others cannot be unpacked in bounded steps
_ENCRYPTED = 0x1
_MOST_MEMBERS = 4 * limits.ELEMENTS  # some formats keep a file for each element


def is_zip(data: bytes) -> bool:
    return data.startswith(b"PK")


def decompressed(data: bytes) -> bytes:
    """What a gzip, bzip2 or xz file holds. Other data is returned as it is."""
    for mark, opener in ((b"\x1f\x8b", gzip.open), (b"BZh", bz2.open), (b"\xfd7zXZ\0", lzma.open)):
        if data.startswith(mark):
            content = io.BytesIO()
            try:
                with opener(io.BytesIO(data)) as stream:
                    while piece := stream.read(limits.MIB):
                        if content.tell() + len(piece) > limits.FILE_BYTES:
                            break
                        content.write(piece)
            except (*_DAMAGED, lzma.LZMAError, MemoryError) as error:
                raise InvalidDesign(f"the compressed file is damaged, or is cut short: {error}") from None
            if piece:
                raise TooLarge(f"the file unpacks to more than the limit of {limits.FILE_BYTES} bytes")
            return content.getvalue()
    return data


class Archive(Mapping[str, bytes]):
    """Members by name. Nothing is written to disk, and no member unpacks to more than its declared size."""

    def __init__(self, data: bytes, what: str) -> None:
        self._what = what
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        except _DAMAGED:
            raise InvalidDesign(f"{what} is not a zip archive, or is cut short") from None
        members = self._zip.infolist()
        if len(members) > _MOST_MEMBERS:
            raise TooLarge(f"{what} has {len(members)} members; the limit is {_MOST_MEMBERS}")
        if (size := sum(member.file_size for member in members)) > limits.FILE_BYTES:
            raise TooLarge(f"{what} unpacks to {size} bytes; the limit is {limits.FILE_BYTES}")
        if any(member.flag_bits & _ENCRYPTED for member in members):
            raise InvalidDesign(f"{what} is protected by a password")
        if any(member.compress_type not in _METHODS for member in members):
            raise InvalidDesign(f"{what} is compressed by a method other than deflate")
        self._members = {member.filename: member for member in members if not member.is_dir()}

    def __getitem__(self, name: str) -> bytes:
        member = self._members[name]
        try:
            with self._zip.open(member) as stream:
                return stream.read(member.file_size + 1)
        except _DAMAGED as error:
            raise InvalidDesign(f"{self._what} is damaged at {name!r:.80}: {error}") from None

    def __contains__(self, name: object) -> bool:
        return name in self._members

    def __iter__(self) -> Iterator[str]:
        return iter(self._members)

    def __len__(self) -> int:
        return len(self._members)

    def required(self, name: str) -> bytes:
        if name not in self:
            raise InvalidDesign(f"{self._what} has no {name!r:.80}")
        return self[name]


def pack(members: Mapping[str, bytes]) -> bytes:
    """Pictures, and OpenDocument's `mimetype`, are stored as they are."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            stored = name == "mimetype" or name.endswith((".png", ".jpg", ".jpeg"))
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_STORED if stored else zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
