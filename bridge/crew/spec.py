"""The screen specification, which is all that the planner writes. Its JSON Schema is the planner's manual."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from bridge.crew.layout.icons import ICONS
from bridge.design import color
from bridge.design.fonts import default_fonts
from bridge.design.model import Color, Printable
from bridge.errors import InvalidInput, describe_problems
from bridge.tasks.generated.pictures import TRAINING_KINDS

ROLES = ("background", "surface", "border", "text", "muted", "primary", "on_primary", "accent", "danger")
"""The palette's colours that the layout uses by itself."""


class BadSpec(InvalidInput):
    """The message is for the planner."""


def _one_of(what: str, names: tuple[str, ...]) -> Any:
    def check(name: str) -> str:
        if name not in names:
            raise ValueError(f"there is no {what} {name!r:.40}; choose from {', '.join(names)}")
        return name

    return AfterValidator(check)


def _known_font(name: str) -> str:
    families = default_fonts().families
    if not (found := [one for one in families if one.casefold() == name.strip().casefold()]):
        raise ValueError(f"there is no font {name!r:.40}; choose from {', '.join(families)}")
    return found[0]


def _not_blank(text: str) -> str:
    if not (text := text.replace("\t", " ").strip()):
        raise ValueError("it is blank; leave the field out")
    return text


Label = Annotated[Printable, Field(max_length=300), AfterValidator(_not_blank)]
Copy = Annotated[Printable, Field(max_length=3000), AfterValidator(_not_blank)]
Paint = Annotated[str, Field(max_length=60)]
Icon = Annotated[str, _one_of("icon", tuple(ICONS))]
Font = Annotated[str, AfterValidator(_known_font)]
Size = Annotated[float, Field(ge=6, le=200)]
Pixels = Annotated[float, Field(ge=-1000, le=20_000)]
Align = Literal["left", "center"]
_PAINTED = ("background", "color", "fill", "stroke")


class _Part(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True, coerce_numbers_to_str=True
    )

    @model_validator(mode="before")
    @classmethod
    def _without_empty(cls, given: object) -> object:
        """Models write null or "" for what they leave out."""
        return {name: one for name, one in given.items() if one not in (None, "")} if isinstance(given, dict) else given


class Link(_Part):
    label: Label
    icon: Icon | None = None
    to: Label | None = None
    """The name of the screen that a click goes to."""
    current: bool = False


class Button(_Part):
    label: Label
    style: Literal["primary", "secondary", "link"] = "primary"
    to: Label | None = None
    background: Paint | None = None
    color: Paint | None = None


class Artwork(_Part):
    """Give one of the two."""

    file: Label | None = None
    art: Annotated[str, _one_of("art", TRAINING_KINDS)] | None = None
    """A flat illustration in the palette's colours."""

    @model_validator(mode="after")
    def _names_one(self) -> Self:
        if (self.file is None) == (self.art is None):
            raise ValueError("give one of `file` and `art`")
        return self


class Card(_Part):
    picture: Artwork | None = None
    icon: Icon | None = None
    badge: Label | None = None
    title: Label | None = None
    figure: Label | None = None
    """A price or a number, set large."""
    note: Label | None = None
    """Small, after the figure."""
    text: Copy | None = None
    points: list[Label] = Field([], max_length=12)
    button: Button | None = None
    highlight: bool = False
    background: Paint | None = None
    color: Paint | None = None


class FormField(_Part):
    label: Label
    kind: Literal["text", "checkbox"] = "text"
    placeholder: Label | None = None
    value: Label | None = None
    """What has been typed. Any value ticks a checkbox."""
    hint: Label | None = None
    error: Label | None = None


class Chart(_Part):
    title: Label | None = None
    kind: Literal["bar", "line"] = "bar"
    labels: list[Label] = Field(min_length=2, max_length=24)
    values: list[Annotated[float, Field(ge=0, le=1e15)]]

    @model_validator(mode="after")
    def _has_a_value_for_each(self) -> Self:
        if len(self.labels) != len(self.values):
            raise ValueError("give one value for each label")
        return self


class Table(_Part):
    title: Label | None = None
    columns: list[Label] = Field(min_length=1, max_length=8)
    rows: list[list[Annotated[Printable, Field(max_length=300)]]] = Field(max_length=20)

    @model_validator(mode="after")
    def _is_even(self) -> Self:
        if any(len(row) != len(self.columns) for row in self.rows):
            raise ValueError("each row needs one cell for each column")
        return self


class Item(_Part):
    """Placed by hand, in a free section."""

    type: Literal["text", "rect", "ellipse", "icon", "cutout"]
    """A cutout is that part of the screenshot."""
    box: tuple[Pixels, Pixels, Annotated[Pixels, Field(gt=0)], Annotated[Pixels, Field(gt=0)]]
    """x, y, width and height, from the section's top left. A text wraps at the width."""
    text: Copy | None = None
    font: Font | None = None
    size: Size = 16
    weight: Literal[400, 500, 600, 700] = 400
    line_height: float = Field(1.2, ge=0.8, le=3)
    align: Literal["left", "center", "right"] = "left"
    icon: Icon | None = None
    color: Paint | None = None
    """Of a text or an icon."""
    fill: Paint | None = None
    stroke: Paint | None = None
    radius: float = Field(0, ge=0, le=10_000)
    to: Label | None = None

    @model_validator(mode="after")
    def _has_its_content(self) -> Self:
        if self.type in ("text", "icon") and not getattr(self, self.type):
            raise ValueError(f"an item of the type {self.type} needs `{self.type}`")
        return self


class Section(_Part):
    kind: Literal["nav", "hero", "content", "banner", "message", "footer", "free"] = "content"
    """nav and footer: the heading is the brand. hero: a large opening. banner: a coloured panel. message: centred, for
    a welcome or an empty or error state. free: only `height` and `items`."""
    name: Label | None = None
    background: Paint | None = None
    color: Paint | None = None
    align: Align | None = None
    icon: Icon | None = None
    eyebrow: Label | None = None
    heading: Label | None = None
    text: Copy | None = None
    picture: Artwork | None = None
    links: list[Link] = Field([], max_length=8)
    cards: list[Card] = Field([], max_length=12)
    columns: int | None = Field(None, ge=1, le=6)
    """Of cards."""
    chart: Chart | None = None
    table: Table | None = None
    fields: list[FormField] = Field([], max_length=12)
    buttons: list[Button] = Field([], max_length=4)
    note: Copy | None = None
    """Small print, at the end."""
    height: float | None = Field(None, ge=1, le=20_000)
    items: list[Item] = Field([], max_length=400)
    """Bottom first."""

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        """A field that would not be drawn is refused, so that no copy goes missing in silence."""
        given = {name for name in self.model_fields_set - {"kind", "name", "background"} if getattr(self, name)}
        allowed = {"height", "items"}
        if self.kind in ("nav", "footer"):
            allowed = {"color", "align", "icon", "heading", "text", "links", "buttons", "note"}
        elif self.kind != "free":
            allowed = set(type(self).model_fields) - allowed
        if extra := sorted(given - allowed):
            raise ValueError(f"a {self.kind} section does not draw {', '.join(extra)}")
        if self.kind == "free" and not self.height:
            raise ValueError("a free section needs a `height`")
        return self


class Sidebar(_Part):
    title: Label
    icon: Icon | None = None
    links: list[Link] = Field(max_length=12)
    background: Paint | None = None
    color: Paint | None = None


class Screen(_Part):
    name: Label
    sidebar: Sidebar | None = None
    """Needs a board at least 900 wide."""
    sections: list[Section] = Field(min_length=1, max_length=20)


class BoardSize(_Part):
    width: int = Field(1440, ge=240, le=3840)
    height: int = Field(900, ge=100, le=20_000)
    """The least. A screen grows with its content."""


class TypeScale(_Part):
    heading_font: Font = "Poppins"
    body_font: Font = "Lato"
    display: Size = 56
    heading: Size = 36
    title: Size = 20
    body: Size = 16
    small: Size = 14


class Spec(_Part):
    version: Literal[1] = 1
    name: Label
    board: BoardSize = BoardSize()
    palette: dict[Annotated[str, Field(pattern=r"^[A-Za-z][\w -]{0,39}$")], Color] = Field(max_length=24)
    """Needs background, text and primary. surface, border, muted, on_primary, accent and danger are otherwise derived.
    Any other `background`, `color`, `fill` or `stroke` is a name from here, or #rrggbb."""
    type: TypeScale = TypeScale()
    radius: float = Field(12, ge=0, le=40)
    screens: list[Screen] = Field(min_length=1, max_length=8)

    @model_validator(mode="after")
    def _refers_to_what_exists(self) -> Self:
        if missing := [name for name in ("background", "text", "primary") if name not in self.palette]:
            raise ValueError(f"the palette lacks {', '.join(missing)}")
        if len(names := {screen.name for screen in self.screens}) < len(self.screens):
            raise ValueError("two screens have one name")
        if self.board.width < 900 and any(screen.sidebar for screen in self.screens):
            raise ValueError("a sidebar needs a board at least 900 wide")
        for part in parts_of(self):
            if (to := getattr(part, "to", None)) and to not in names:
                raise ValueError(f"`to` names the screen {to!r:.60}, which is none of {', '.join(sorted(names)):.300}")
            for paint in filter(None, (getattr(part, name, None) for name in _PAINTED)):
                if paint not in self.palette and paint not in ROLES:
                    color.to_rgba(paint)
        return self


def parts_of(part: BaseModel) -> Iterator[BaseModel]:
    yield part
    for _, value in part:
        for one in value if isinstance(value, list) else [value]:
            if isinstance(one, BaseModel):
                yield from parts_of(one)


def parse_spec(given: object) -> Spec:
    try:
        return Spec.model_validate(given)
    except ValidationError as error:
        raise BadSpec(describe_problems(error.errors(), most=12)) from None


def as_json(spec: Spec) -> dict[str, Any]:
    return {"version": spec.version, **spec.model_dump(mode="json", exclude_unset=True, exclude_none=True)}
