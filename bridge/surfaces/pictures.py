"""Pictures of a canvas, at the size and in the format that a caller wants."""

from __future__ import annotations

import io

import PIL.Image

from bridge.actions.types import Screen
from bridge.apps.driver import FrameKind
from bridge.design import Design, fidelity, render
from bridge.design.fonts import FontSet

_THUMBNAIL_PX = 360


def picture_of(design: Design, fonts: FontSet) -> bytes:
    return render.render_png(design, fidelity.export_size(design), fonts)


def thumbnail_of(design: Design, fonts: FontSet) -> bytes:
    return render.render_png(design, render.pixel_size(design, _THUMBNAIL_PX / max(design.width, design.height)), fonts)


def redrawn(picture: bytes, kind: FrameKind, size: Screen, region: tuple[int, int, int, int] | None = None) -> bytes:
    """The picture at `size`; or a region of it, as large as fits in that size."""
    image = PIL.Image.open(io.BytesIO(picture)).convert("RGB").crop(region)
    width, height = size.width, size.height
    if region:
        scale = min(width / image.width, height / image.height)
        width, height = max(1, round(image.width * scale)), max(1, round(image.height * scale))
    buffer = io.BytesIO()
    image = image.resize((width, height), PIL.Image.Resampling.LANCZOS)
    image.save(buffer, "PNG" if kind == "png" else "JPEG", compress_level=1, quality=85)
    return buffer.getvalue()
