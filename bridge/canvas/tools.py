"""The tools and their arguments. A docstring here is the description that a model reads."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import Field

from bridge import limits
from bridge.design.model import Align, Blend, Color, Crop, Model, Paint, PathData, Printable, Stroke

MOST_ELEMENTS = 500

_REACH = 10 * limits.CANVAS_SIDE
Offset = Annotated[float, Field(ge=-_REACH, le=_REACH)]
Extent = Annotated[float, Field(ge=0, le=_REACH)]
Copy = Annotated[Printable, Field(max_length=limits.TYPED_CHARS)]
Outline = Annotated[PathData, Field(max_length=100_000)]
Id = Annotated[str, Field(description="An element's id, such as e1.")]


class BoxFields(Model):
    x: Offset | None = Field(None, description="The box's left edge before rotation, in pixels.")
    y: Offset | None = Field(None, description="The box's top edge before rotation, in pixels.")
    width: Extent | None = None
    rotation: Offset | None = Field(None, description="Degrees, clockwise, about the box's centre.")
    opacity: float | None = Field(None, ge=0, le=1)
    flip_x: bool | None = None
    flip_y: bool | None = None
    clip: Outline | None = Field(None, description="An SVG path from the box's top left. Only its inside shows.")


class ImageFields(BoxFields):
    file: str | None = Field(None, description="A file name from view_assets.")
    height: Extent | None = None
    crop: Crop | None = None
    blend: Blend | None = Field(None, description="How it mixes with what is below. It does not go with a crop.")


class ShapeFields(BoxFields):
    shape: Literal["rect", "ellipse", "line", "path"] | None = None
    height: Extent | None = None
    fill: Paint | None = Field(None, description="A CSS colour or a gradient.")
    stroke: Stroke | None = None
    radius: Extent | None = Field(None, description="Of a rect's corners.")
    path: Outline | None = Field(None, description="SVG path data, stretched to fill the box.")
    fill_rule: Literal["nonzero", "evenodd"] | None = None


class Style(Model):
    font: str | None = Field(None, description="A family from list_fonts.")
    size: float | None = Field(None, ge=0.1, le=limits.CANVAS_SIDE, description="In pixels.")
    weight: int | None = Field(None, ge=1, le=1000, description="400 is regular, 700 bold.")
    italic: bool | None = None
    color: Color | None = Field(None, description="A CSS colour.")
    letter_spacing: Offset | None = Field(None, description="In pixels.")
    underline: bool | None = None
    strike: bool | None = None
    rise: Offset | None = Field(None, description="Pixels above the baseline.")


class Span(Style):
    text: Copy


class TextFields(BoxFields, Style):
    text: Copy | None = Field(None, description="The words, in one style. A newline starts a new line.")
    runs: tuple[Span, ...] | None = Field(
        None, min_length=1, max_length=500, description="In place of `text`: stretches that each override the style."
    )
    align: Align | None = None
    line_height: float | None = Field(None, gt=0, le=100, description="A multiple of the size; 1.2 at first.")
    direction: Literal["auto", "ltr", "rtl"] | None = None
    stretch: float | None = Field(None, ge=0.01, le=100, description="Horizontal scale of the letters.")


class AddImage(ImageFields):
    """Put a picture on top. Give only a width or a height to keep its proportions, or neither for its own size."""

    file: str = Field(description="A file name from view_assets.")


class AddText(TextFields):
    """Put text on top. With a width it wraps; without one its box fits it. The height always fits the lines."""


class AddShape(ShapeFields):
    """Put a shape on top, with a fill, a stroke or both. A line runs from its box's top left to its bottom right."""

    width: Extent
    height: Extent


class OneElement(Model):
    id: Id


class UpdateElement(ImageFields, ShapeFields, TextFields, OneElement):
    """Change the given fields of an element. Null removes a fill, stroke, crop or clip. A style applies to all runs.
    To keep several styles in a text, change its words by `runs`."""


class DeleteElement(OneElement):
    """Remove an element."""


class DuplicateElement(OneElement):
    """Put a copy of an element just above it, moved by dx and dy pixels."""

    dx: Offset = 0
    dy: Offset = 0


class ReorderElement(OneElement):
    """Move an element up or down the stack."""

    to: Literal["front", "back", "forward", "backward"] | Annotated[int, Field(ge=0, strict=True)] = Field(
        description="A direction, or a place in the stack, where 0 is the bottom."
    )


class AlignElements(Model):
    """Line up elements' edges or centres, as rotated. Text is measured by its letters."""

    ids: tuple[str, ...] = Field(min_length=1, max_length=MOST_ELEMENTS)
    align: Literal["left", "center", "right", "top", "middle", "bottom"]
    to: Literal["canvas", "selection"] | None = Field(
        None, description="By default, one element aligns to the canvas and several to the bounds of them all."
    )


class SetBackground(Model):
    """Set the canvas's colour."""

    color: Color = Field(description="A CSS colour.")


class ListElements(Model):
    """List the canvas and its elements, bottom first, with their ids, fields and bounds."""


class Undo(Model):
    """Take back the last change."""


class Redo(Model):
    """Make the last undone change again."""


class ViewCanvas(Model):
    """See the canvas as it is now."""


class ViewAssets(Model):
    """See the picture files with their names and sizes, or one of them larger."""

    file: str | None = None


class ListFonts(Model):
    """List the font families and their weights."""


ARGUMENTS: dict[str, type[Model]] = {
    "add_image": AddImage,
    "add_text": AddText,
    "add_shape": AddShape,
    "update_element": UpdateElement,
    "delete_element": DeleteElement,
    "duplicate_element": DuplicateElement,
    "reorder_element": ReorderElement,
    "align_elements": AlignElements,
    "set_background": SetBackground,
    "list_elements": ListElements,
    "undo": Undo,
    "redo": Redo,
    "view_canvas": ViewCanvas,
    "view_assets": ViewAssets,
    "list_fonts": ListFonts,
}
REMOVABLE = ("fill", "stroke", "crop", "clip")
STRUCTURED = ("ids", "runs", "crop", "stroke", "fill", "to")  # models also send these as JSON text


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    input_schema: dict[str, Any]


def _plain(node: dict[str, Any], definitions: dict[str, Any], nullable: bool = False) -> dict[str, Any]:
    """A schema that every model API takes, in few tokens: no references, titles, tuples or needless nulls."""
    node = {key: value for key, value in node.items() if key != "title" and value is not None}
    if "$ref" in node:
        return _plain(definitions[node.pop("$ref").rpartition("/")[2]] | node, definitions)
    if "anyOf" in node:
        options = [
            _plain(option, definitions) for option in node.pop("anyOf") if nullable or option != {"type": "null"}
        ]
        return options[0] | node if len(options) == 1 else {"anyOf": options} | node
    if "prefixItems" in node:
        node["items"] = node.pop("prefixItems")[0]
    if "items" in node:
        node["items"] = _plain(node["items"], definitions)
    if "properties" in node:
        node["properties"] = {
            name: _plain(field, definitions, nullable and name in REMOVABLE)
            for name, field in node["properties"].items()
        }
    return node


def _tool(name: str, arguments: type[Model]) -> Tool:
    schema = arguments.model_json_schema()
    definitions, description = schema.pop("$defs", {}), schema.pop("description")
    return Tool(name, description, _plain(schema, definitions, nullable=arguments is UpdateElement))


TOOLS = tuple(_tool(name, arguments) for name, arguments in ARGUMENTS.items())
