"""Opens the screenshot at the size at which it is rebuilt."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import PIL.Image

from bridge.design import assets
from bridge.design.assets import Pixels
from bridge.errors import InvalidInput

_WIDEST, _NARROWEST, _LOWEST, _TALLEST = 1600, 240, 100, 6000


def load_screenshot(path: Path) -> Pixels:
    """A wide one is made smaller by a whole factor, which undoes a dense display's."""
    data = assets.read_file(path)
    try:
        given = PIL.Image.fromarray(assets.decode(data))
    except InvalidInput as error:
        raise InvalidInput(f"--from-image: {path}: {error}") from None
    picture = PIL.Image.alpha_composite(PIL.Image.new("RGBA", given.size, "white"), given)
    if picture.width > 1.25 * _WIDEST:
        picture = picture.reduce(-(-picture.width // _WIDEST))
    if picture.width < _NARROWEST or not _LOWEST <= picture.height <= _TALLEST:
        raise InvalidInput(
            f"--from-image: {path} would be {picture.width} x {picture.height} px; it must be at least {_NARROWEST} "
            f"wide, and from {_LOWEST} to {_TALLEST} tall"
        )
    return np.asarray(picture)
