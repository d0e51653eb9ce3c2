"""Pictures. In memory every asset is a `data:` URI, so that a design is complete by itself."""

from __future__ import annotations

import base64
import binascii
import hashlib
import io
import warnings
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from urllib.parse import unquote_to_bytes

import numpy as np
import PIL.Image
import PIL.ImageFile
import PIL.ImageOps
import skia
from numpy.typing import NDArray

from bridge import limits
from bridge.errors import InvalidDesign, TooLarge

Pixels = NDArray[np.uint8]  # rows, columns, RGBA

_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF")
_DECODER_ERRORS = (OSError, SyntaxError, ValueError, EOFError)
_EXIF_ORIENTATION = 0x0112


def to_uri(data: bytes) -> str:
    return f"data:{_open(data).get_format_mimetype()};base64,{base64.b64encode(data).decode()}"


def from_uri(uri: str) -> bytes:
    head, comma, body = uri.partition(",")
    if not (head.startswith("data:") and comma):
        raise InvalidDesign(f"{uri!r:.60} is not a data: URI; load the design from its file, or embed the picture")
    raw = unquote_to_bytes(body) if "%" in body else body.encode()
    try:
        return base64.b64decode(raw + b"==") if head.endswith(";base64") else raw
    except binascii.Error as error:
        raise InvalidDesign(f"a data: URI holds broken base64 ({error})") from None


def read_linked(link: str, folder: Path | None) -> bytes:
    """A picture that a file names. Only data: URIs and files below the file's own folder are followed."""
    if link.startswith("data:") or folder is None:
        return from_uri(link)
    if "://" in link or "\0" in link:
        raise InvalidDesign(f"the link {link!r:.80} is not followed: only files below the design's folder are")
    path = (folder / link.replace("\\", "/")).resolve()
    if not path.is_relative_to(folder.resolve()):
        raise InvalidDesign(f"the link {link!r:.80} is not followed: it leads outside the design's folder")
    return read_file(path)


def read_file(path: Path) -> bytes:
    try:
        if not path.is_file():
            raise InvalidDesign(f"{path}: no such file")
        if (size := path.stat().st_size) > limits.FILE_BYTES:
            raise TooLarge(f"{path} has {size} bytes; the limit is {limits.FILE_BYTES}")
        return path.read_bytes()
    except OSError as error:
        raise InvalidDesign(f"{path}: {error.strerror}") from None


def check_size(width: float, height: float, what: str) -> None:
    if width * height > limits.PIXELS:
        raise TooLarge(f"{what} has {width:.0f} x {height:.0f} pixels; the limit is {limits.PIXELS} in all")


def _open(data: bytes) -> PIL.ImageFile.ImageFile:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", PIL.Image.DecompressionBombWarning)
            picture = PIL.Image.open(io.BytesIO(data), formats=_FORMATS)
    except PIL.Image.DecompressionBombError:
        raise TooLarge(f"a picture has more than the limit of {limits.PIXELS} pixels") from None
    except _DECODER_ERRORS:
        raise InvalidDesign(f"not a picture in a known format ({', '.join(_FORMATS)})") from None
    check_size(*picture.size, "a picture")
    return picture


def decode(data: bytes) -> Pixels:
    """Upright, with straight alpha."""
    picture: PIL.Image.Image = _open(data)
    try:
        picture = PIL.ImageOps.exif_transpose(picture)
        if picture.mode.startswith("I"):  # Pillow would clip 16-bit grey instead of scaling it
            picture = PIL.Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
        return np.asarray(picture.convert("RGBA"))
    except _DECODER_ERRORS as error:
        raise InvalidDesign(f"a picture is damaged ({error})") from None


def encode_png(pixels: Pixels) -> bytes:
    return _png(PIL.Image.fromarray(pixels))


def encode_opaque_png(pixels: Pixels) -> bytes:
    """Without the alpha, which Pillow drops much faster than numpy."""
    return _png(PIL.Image.fromarray(pixels).convert("RGB"))


def as_jpeg(png: bytes) -> bytes:
    buffer = io.BytesIO()
    PIL.Image.open(io.BytesIO(png)).convert("RGB").save(buffer, "JPEG", quality=80)
    return buffer.getvalue()


def _png(picture: PIL.Image.Image) -> bytes:
    buffer = io.BytesIO()
    picture.save(buffer, "PNG", compress_level=3)
    return buffer.getvalue()


@lru_cache(maxsize=64)
def portable(uri: str) -> tuple[bytes, str]:
    """Bytes that every app shows alike, and their file extension: an upright PNG or RGB JPEG."""
    data = from_uri(uri)
    picture = _open(data)
    if picture.getexif().get(_EXIF_ORIENTATION, 1) == 1:
        if picture.format == "PNG":
            return data, "png"
        if picture.format == "JPEG" and picture.mode != "CMYK":
            return data, "jpg"
    return encode_png(decode(data)), "png"


@lru_cache(maxsize=64)
def load(uri: str) -> skia.Image:
    return to_skia(decode(from_uri(uri)))


@lru_cache(maxsize=16)
def load_resized(uri: str, width: int, height: int) -> skia.Image:
    """From the picture as it is loaded, since decoding takes longer than resizing."""
    whole = load(uri)
    if (width, height) == (whole.width(), whole.height()):
        return whole
    pixels = whole.toarray(colorType=skia.kRGBA_8888_ColorType, alphaType=skia.kPremul_AlphaType)
    resized = _as_pillow(pixels, "RGBa").resize((width, height), PIL.Image.Resampling.BILINEAR)
    return to_skia(np.asarray(resized.convert("RGBA")))


def _as_pillow(pixels: Pixels, mode: str) -> PIL.Image.Image:
    return PIL.Image.frombuffer(mode, pixels.shape[1::-1], pixels.data, "raw", mode, 0, 1)  # type: ignore[arg-type]


def to_skia(pixels: Pixels) -> skia.Image:
    straight = skia.Image.fromarray(np.ascontiguousarray(pixels), alphaType=skia.kUnpremul_AlphaType)
    return straight.convert(alphaType=skia.kPremul_AlphaType).withDefaultMipmaps()


def trim(pixels: Pixels) -> tuple[int, int, Pixels] | None:
    """The left, top and pixels of what is not transparent."""
    rows, columns = (np.flatnonzero(pixels[..., 3].any(axis=axis)) for axis in (1, 0))
    if not rows.size:
        return None
    return int(columns[0]), int(rows[0]), pixels[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]


class AssetTable:
    """Collects the pictures that a reader meets, once each. Bytes that equal a known asset's get its id."""

    def __init__(self, known: Mapping[str, str] | None = None) -> None:
        self._ids = {hashlib.sha256(portable(uri)[0]).hexdigest(): name for name, uri in (known or {}).items()}
        self.uris: dict[str, str] = {}

    def add(self, data: bytes) -> str:
        digest = hashlib.sha256(data).hexdigest()
        name = self._ids.get(digest, digest[:12])
        if name not in self.uris:
            uri = to_uri(data)
            load(uri)
            self.uris[name] = uri
        return name
