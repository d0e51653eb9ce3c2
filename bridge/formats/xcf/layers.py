"""What an XCF file holds, as far as it shows in the picture."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from bridge.design.assets import Pixels
from bridge.design.model import Blend

Plane = NDArray[np.uint8]  # rows, columns

MAGIC = b"gimp xcf "
TILE = 64
TEXT_PARASITE = "gimp-text-layer"
TEXT_MODIFIED = 2  # among a text layer's flags

NORMAL_LEGACY, NORMAL, PASS_THROUGH = 0, 28, 61
# GIMP's "legacy" modes work on sRGB values, as a design's blends do.
LEGACY_BLENDS: dict[int, Blend] = {
    3: "multiply", 4: "screen", 6: "difference", 9: "darken", 10: "lighten", 16: "color-dodge", 17: "color-burn",
    18: "hard-light",
}  # fmt: skip
MODERN_BLENDS: dict[int, Blend] = {
    23: "overlay", 30: "multiply", 31: "screen", 32: "difference", 35: "darken", 36: "lighten", 37: "hue",
    38: "saturation", 39: "color", 42: "color-dodge", 43: "color-burn", 44: "hard-light", 45: "soft-light",
    52: "exclusion", 56: "luminosity",
}  # fmt: skip


class Property(IntEnum):
    END = 0
    COLORMAP = 1
    ACTIVE_LAYER = 2
    FLOATING = 5
    OPACITY = 6
    MODE = 7
    VISIBLE = 8
    APPLY_MASK = 11
    OFFSETS = 15
    COMPRESSION = 17
    RESOLUTION = 19
    PARASITES = 21
    TEXT_FLAGS = 26
    GROUP = 29
    ITEM_PATH = 30
    FLOAT_OPACITY = 33
    COMPOSITE_MODE = 35
    COMPOSITE_SPACE = 36


@dataclass
class Layer:
    """Pixels are decoded when they are asked for, so that only one layer's are in memory at a time."""

    name: str
    x: int
    y: int
    width: int
    height: int
    pixels: Callable[[], Pixels]  # sRGB, with straight alpha
    mask: Callable[[], Plane] | None = None
    opacity: float = 1
    visible: bool = True
    mode: int = NORMAL_LEGACY
    text: bytes | None = None  # the settings of a text layer
    text_modified: bool = False  # the pixels are no longer what those settings draw
    number: int = 0  # its place in the file, from the top
    mixes_linearly: bool = False
    cuts_backdrop: bool = False  # its composite mode is not the plain union
    filtered: bool = False  # by effects that GIMP 3 applies as it draws
    members: list[Layer] | None = None  # of a group, bottom first


@dataclass
class Picture:
    width: int
    height: int
    layers: list[Layer] = field(default_factory=list)  # bottom first
    resolution: float = 72
    indexed: bool = False
    grey: bool = False
