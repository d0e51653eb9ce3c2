"""Design, version 1. docs/design-format.md explains each field."""

from __future__ import annotations

import re
from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, field_validator, model_validator

from bridge import limits
from bridge.design import color, paths

# No XML format can hold these characters.
UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")


def _printable(text: str) -> str:
    text = text.replace("\r\n", "\n")
    if found := UNPRINTABLE.search(text):
        raise ValueError(f"holds the control character U+{ord(found[0]):04X}")
    return text


def _path_data(data: str) -> str:
    paths.parse(data)
    return data


Color = Annotated[str, AfterValidator(color.normalized)]
Printable = Annotated[str, AfterValidator(_printable)]
PathData = Annotated[str, AfterValidator(_path_data)]
Coordinate = Annotated[float, Field(ge=-limits.COORDINATE, le=limits.COORDINATE)]
Length = Annotated[float, Field(ge=0, le=limits.COORDINATE)]
Fraction = Annotated[float, Field(ge=0, le=1)]
Align = Literal["left", "center", "right", "justify"]
Blend = Literal[
    "normal", "multiply", "screen", "overlay", "darken", "lighten", "color-dodge", "color-burn", "hard-light",
    "soft-light", "difference", "exclusion", "hue", "saturation", "color", "luminosity",
]  # fmt: skip


class Model(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    def but(self, **changes: object) -> Self:
        """A copy with some fields changed. The changes are not validated."""
        return self.model_copy(update=changes)


class Stop(Model):
    offset: Fraction
    color: Color


class Gradient(Model):
    """Points are fractions of the element's box. A radial gradient's centre is `start`; `end` lies on its rim."""

    type: Literal["linear", "radial"] = "linear"
    start: tuple[float, float] = (0, 0.5)
    end: tuple[float, float] = (1, 0.5)
    aspect: float = Field(1, gt=0, description="Radial only: the other radius, as a multiple of start-to-end.")
    stops: tuple[Stop, ...] = Field(min_length=2, max_length=1024)

    @model_validator(mode="after")
    def _is_drawable(self) -> Self:
        if self.start == self.end:
            raise ValueError("a gradient's start and end must differ")
        if any(a.offset > b.offset for a, b in pairwise(self.stops)):
            raise ValueError("a gradient's stops must be in rising order")
        return self


Paint = Color | Gradient


class Stroke(Model):
    """Centred on the outline."""

    color: Paint = "#000000"
    width: Length = 1
    cap: Literal["butt", "round", "square"] = "butt"
    join: Literal["miter", "round", "bevel"] = "miter"
    dash: tuple[Length, ...] = ()


class Crop(Model):
    """The part of a picture that fills the box, in fractions of the picture."""

    x: Fraction = 0
    y: Fraction = 0
    width: float = Field(1, gt=0, le=1)
    height: float = Field(1, gt=0, le=1)

    @model_validator(mode="after")
    def _is_inside(self) -> Self:
        if max(self.x + self.width, self.y + self.height) > 1.0001:
            raise ValueError("the crop reaches outside the picture")
        return self


class Box(Model):
    """What all elements share. Flips come first, then rotation, both about the box's centre."""

    x: Coordinate
    y: Coordinate
    width: Length
    height: Length
    rotation: Coordinate = Field(0, description="Degrees, clockwise.")
    opacity: Fraction = 1
    flip_x: bool = False
    flip_y: bool = False
    clip: PathData | None = Field(
        None, description="SVG path in pixels from the box's top left; it turns with the box."
    )


class Image(Box):
    type: Literal["image"] = "image"
    asset: str
    crop: Crop | None = None


PAINT = "paint"
"""The `reason` of a raster that a pixel editor holds in place of shapes. The reward judges it as it judges shapes."""


class Raster(Box):
    """Pixels that no other element can express."""

    type: Literal["raster"] = "raster"
    asset: str
    reason: str = ""
    text: Printable = Field("", description="The words that the pixels show, where known.")
    blend: Blend = "normal"


class Shape(Box):
    type: Literal["shape"] = "shape"
    shape: Literal["rect", "ellipse", "line", "path"] = "rect"
    fill: Paint | None = None
    stroke: Stroke | None = None
    radius: Length = Field(0, description="Of a rect's corners.")
    path: PathData | None = Field(None, description="SVG path data, stretched so that its bounds are the box.")
    fill_rule: Literal["nonzero", "evenodd"] = "nonzero"

    @model_validator(mode="after")
    def _has_path(self) -> Self:
        if (self.shape == "path") != (self.path is not None):
            raise ValueError('`path` goes with "shape": "path", and with no other shape')
        return self


class Run(Model):
    text: Printable
    font: Printable = Field("Lato", min_length=1, max_length=200)
    size: float = Field(32, gt=0, le=limits.CANVAS_SIDE)
    weight: int = Field(400, ge=1, le=1000)
    italic: bool = False
    color: Color = "#000000"
    letter_spacing: Coordinate = Field(0, description="Pixels after each character. It turns ligatures off.")
    underline: bool = False
    strike: bool = False
    rise: Coordinate = Field(0, description="Pixels above the baseline.")


class Line(Model):
    """Where an app began a line, and where it put it if `align` and `line_height` do not say."""

    start: int = Field(ge=0, description="Offset into the runs' joined text, in code points.")
    x: Coordinate | None = Field(None, description="The line's left edge, from the box's left.")
    baseline: Coordinate | None = Field(None, description="From the box's top.")


class Text(Box):
    type: Literal["text"] = "text"
    runs: tuple[Run, ...] = Field(json_schema_extra={"minItems": 1})
    align: Align = "left"
    line_height: float = Field(1.2, gt=0, le=100, description="A multiple of the largest size on the line.")
    direction: Literal["auto", "ltr", "rtl"] = "auto"
    stretch: float = Field(1, ge=0.001, le=1000, description="Horizontal scale of the letters and their spacing.")
    lines: tuple[Line, ...] | None = Field(None, description="When absent, the text wraps at the box's width.")

    @property
    def text(self) -> str:
        return "".join(run.text for run in self.runs)

    @model_validator(mode="after")
    def _lines_fit_text(self) -> Self:
        if not self.runs:  # not `min_length`, which would also be reported whenever the only run has a mistake
            raise ValueError("a text needs at least one run")
        length = len(self.text)
        if length > limits.TEXT_CHARS:
            raise ValueError(f"the text has {length} characters; the limit is {limits.TEXT_CHARS}")
        starts = [line.start for line in self.lines or ()]
        if any(a >= b for a, b in pairwise(starts)) or any(start > length for start in starts):
            raise ValueError(f"`lines` must start at rising offsets within the text's {length} characters")
        return self


Element = Annotated[Image | Shape | Text | Raster, Field(discriminator="type")]


class Design(Model):
    """A canvas and its elements, bottom first. Lengths are in pixels."""

    version: Literal[1] = 1
    width: float = Field(gt=0, le=limits.CANVAS_SIDE)
    height: float = Field(gt=0, le=limits.CANVAS_SIDE)
    background: Color = "#ffffff"
    assets: dict[str, str] = Field(default_factory=dict, description="A path below the file's folder, or a data: URI.")
    elements: tuple[Element, ...] = Field((), max_length=limits.ELEMENTS)
    warnings: tuple[str, ...] = ()

    @field_validator("version", mode="before")
    @classmethod
    def _is_known(cls, version: object) -> object:
        if isinstance(version, int) and version > 1:
            raise ValueError(f"this release reads version 1, not {version}; upgrade bridge")
        return version

    @model_validator(mode="after")
    def _has_its_assets(self) -> Self:
        for index, element in enumerate(self.elements):
            if isinstance(element, Image | Raster) and element.asset not in self.assets:
                raise ValueError(f"elements.{index}.asset: {element.asset!r:.60} is not in `assets`")
        return self

    def blank(self) -> Design:
        """The canvas that an episode starts on."""
        return Design(width=self.width, height=self.height)
