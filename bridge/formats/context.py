"""What a reader is given, and what it collects. It gets the assets and fonts, but never the target."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from pydantic import ValidationError

from bridge import limits
from bridge.design import Design, Element, Image, Raster, Text, assets
from bridge.design.fonts import DEFAULT_FAMILY, FontSet, default_fonts
from bridge.design.model import PAINT
from bridge.errors import InvalidDesign, TooLarge, describe_problems
from bridge.formats import doubts

_RASTER_PIXELS = 4_000_000
_MOST_DOUBTS = 40  # each costs a drawing by the app


class NotDrawnYet(Exception):
    """The app will draw this before the file is read again. A reader may go on, to ask for more in the same pass."""


class HelperApps(Protocol):
    """Apps in sandboxes, for what a reader cannot do itself."""

    def has(self, app: str) -> bool: ...

    def convert(self, app: str, document: bytes, job: dict[str, Any]) -> list[bytes]:
        """The app defines its jobs. This may raise `NotDrawnYet`, so the same file must lead to the same requests."""


@dataclass(frozen=True)
class ReadContext:
    fonts: FontSet = field(default_factory=default_fonts)
    assets: Mapping[str, str] = field(default_factory=dict)
    folder: Path | None = None  # linked pictures are read from below here, and nowhere else
    board: str | None = None  # of a format whose pages hold several canvases: its name, or its number from 1
    page: int = 1
    helpers: HelperApps | None = None
    canvas: tuple[float, float] | None = None  # for a format whose pages need not have a size

    def has_app(self, app: str) -> bool:
        return self.helpers is not None and self.helpers.has(app)

    def ask_app(self, app: str, document: bytes, **job: Any) -> list[bytes]:
        assert self.helpers is not None
        return self.helpers.convert(app, document, job)

    def page_index(self, count: int) -> int:
        if not 1 <= self.page <= count:
            raise InvalidDesign(f"there is no page {self.page}; the file has {count}")
        return self.page - 1


class NeedsPixels(Exception):
    """The object being read uses something that a design cannot express. The message is the raster's `reason`."""


@dataclass(frozen=True)
class PendingRaster:
    """Holds an object's place until the app has drawn it."""

    key: str
    reason: str
    text: str = ""
    opacity: float = 1
    blend: str = "normal"
    readings: tuple[doubts.Reading, ...] = ()  # the first that looks like the app's picture stands instead of it


class Builder:
    def __init__(self, context: ReadContext, width: float, height: float) -> None:
        if not (0 < width <= limits.CANVAS_SIDE and 0 < height <= limits.CANVAS_SIDE):
            kind = TooLarge if min(width, height) > 0 else InvalidDesign
            raise kind(
                f"the canvas is {width:g} x {height:g} px; each side must be above 0 and at most {limits.CANVAS_SIDE}"
            )
        self.context, self.width, self.height = context, width, height
        self.background = "#ffffff"
        self.items: list[Element | PendingRaster] = []
        self.assets = assets.AssetTable(context.assets)
        self._warnings: dict[str, None] = {}
        self._doubts_left = _MOST_DOUBTS

    def warn(self, message: str) -> None:
        self._warnings[message] = None

    def add(self, item: Element | PendingRaster | None) -> None:
        if item is None:
            return
        if len(self.items) >= limits.ELEMENTS:
            raise TooLarge(f"the page has more than the limit of {limits.ELEMENTS} elements")
        self.items.append(item)

    def may_doubt(self, app: str) -> bool:
        """Whether the app may be asked to draw one more object, only to check how that was read."""
        self._doubts_left -= 1
        return self._doubts_left >= 0 and self.context.has_app(app)

    @contextmanager
    def skipping_mistakes(self, what: str) -> Iterator[None]:
        """One object with impossible values must not cost the whole document."""
        try:
            yield
        except TooLarge:
            raise
        except ValidationError as error:
            self.warn(f"{what} was left out: {describe_problems(error.errors(), most=1)}")
        except (ValueError, ArithmeticError) as error:
            self.warn(f"{what} was left out: {error}")

    def raster_size(self) -> tuple[int, int]:
        """How large the app should draw the page for rasters. Small pages are drawn finer, to stay sharp."""
        scale = max(1, 1024 // max(self.width, self.height))
        scale = min(scale, (_RASTER_PIXELS / (self.width * self.height)) ** 0.5)
        return max(1, round(self.width * scale)), max(1, round(self.height * scale))

    def pending(self) -> list[str]:
        return [item.key for item in self.items if isinstance(item, PendingRaster)]

    def raster(self, pending: PendingRaster, page: assets.Pixels, corner: Sequence[int] | None = None) -> Raster | None:
        """From a picture of the page with the object alone on it.

        With a `corner`, the picture is only the part that starts at that pixel of a page of `raster_size`.
        """
        if not (trimmed := assets.trim(page)):
            return None
        left, top, pixels = trimmed
        columns, rows = self.raster_size() if corner else page.shape[1::-1]
        if corner:
            left, top = left + corner[0], top + corner[1]
        across, down = self.width / columns, self.height / rows
        return Raster.model_validate(
            {
                "x": left * across, "y": top * down,
                "width": pixels.shape[1] * across, "height": pixels.shape[0] * down,
                "asset": self.assets.add(assets.encode_png(pixels)),
                "reason": pending.reason, "text": pending.text, "opacity": pending.opacity, "blend": pending.blend,
            }
        )  # fmt: skip

    def finish(
        self, drawn: Mapping[str, bytes] | None = None, corners: Mapping[str, Sequence[int]] | None = None
    ) -> Design:
        """`drawn` has the app's picture for each pending raster, and `corners` the place of each that is a part."""
        page = Design(width=round(self.width, 4), height=round(self.height, 4), background=self.background)
        elements: list[Element] = []
        for item in self.items:
            if not isinstance(item, PendingRaster):
                elements.append(item)
                continue
            raster = self.raster(item, assets.decode((drawn or {})[item.key]), (corners or {}).get(item.key))
            if item.readings:
                below = page.but(assets=self.assets.uris, elements=tuple(elements))
                scale = min(1, self.raster_size()[0] / self.width)
                elements += doubts.as_shown(item.readings, raster, below, scale, self.context.fonts)
            elif raster:
                elements.append(raster)
        for element in elements:
            if isinstance(element, Raster) and element.reason != PAINT:
                words = f" ({' '.join(element.text.split())[:40]!r})" if element.text else ""
                self.warn(f"kept as pixels: {element.reason}{words}")
            elif isinstance(element, Text):
                for run in element.runs:
                    if run.text.strip() and not self.context.fonts.has(run.font):
                        self.warn(f"the font {run.font!r} is not available; {DEFAULT_FAMILY} is drawn in its place")
        used = {element.asset for element in elements if isinstance(element, Image | Raster)}
        return page.but(
            assets={name: uri for name, uri in self.assets.uris.items() if name in used},
            elements=tuple(elements),
            warnings=tuple(self._warnings),
        )
