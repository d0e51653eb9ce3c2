"""The surface `html`."""

from __future__ import annotations

import asyncio
from collections import Counter
from collections.abc import Mapping, Sequence

from bridge import limits
from bridge.actions.types import Screen
from bridge.apps import Native
from bridge.apps.driver import FrameKind
from bridge.design import Design
from bridge.design.fidelity import export_size
from bridge.design.fonts import FontSet
from bridge.errors import InvalidAction, InvalidInput, TooLarge
from bridge.surfaces.contract import Opening, Surface, SurfaceKind, SurfaceReply
from bridge.surfaces.jobs import JobFailed
from bridge.surfaces.pictures import redrawn
from bridge.surfaces.tool_specs import field, tool
from bridge.tasks.kinds import Workplace

_ADVICE = (
    "`write_html` replaces the page, and `read_html` gives it. The window is the canvas, and the body has no margin. "
    "Chromium lays it out, so all of CSS and inline SVG work; scripts, web fonts and other addresses do not. "
    "Words that are skewed, blurred, hollow, on a path or in a form field are kept as pixels, and are not live text."
)
_TOOLS = [
    tool(
        "write_html", "Replaces the document with this page, and shows it.", ("html",),
        html=field("string", "A whole page, or only what goes in its body.", maxLength=limits.HTML_CHARS),
    ),
    tool("read_html", "Gives the page's markup, which can be changed and written back."),
]  # fmt: skip


def lay_out(
    markup: str, canvas: tuple[float, float], assets: Mapping[str, str], names: Mapping[str, str], fonts: FontSet
) -> tuple[Design, bytes]:
    """A job for a scoring process, which keeps its Chromium. It gives the design and the screenshot."""
    from bridge.formats.context import ReadContext
    from bridge.formats.html.reader import read_page
    from bridge.formats.html.resources import Resources

    resources = Resources({names[asset]: uri for asset, uri in assets.items()}, None, embedded_pictures=False)
    page = read_page(markup, ReadContext(fonts, assets, canvas=canvas), resources, fixed=True)
    return page.design, page.screenshot


def as_markup(design: Design, names: Mapping[str, str], fonts: FontSet) -> str:
    from bridge.formats.html.writer import markup_of

    return markup_of(design, fonts, {asset: f"asset://{name}" for asset, name in names.items()})


class HtmlSurface(Surface):
    extension, media_type = "html", "text/html"

    def __init__(self, opening: Opening) -> None:
        self._opening, self.size = opening, Screen(*export_size(opening.start))
        self._markup, self._design, self._screenshot = "", opening.start, b""

    @classmethod
    async def open(cls, opening: Opening) -> tuple[Surface, bytes]:
        surface = cls(opening)
        return surface, (await surface.write(opening.start)).picture

    async def _show(self, markup: str) -> None:
        given = self._opening
        canvas = given.start.width, given.start.height
        self._design, self._screenshot = await given.jobs.run(
            lay_out, markup, canvas, given.assets, given.names, given.fonts
        )
        self._markup = markup

    async def perform(self, batch: Sequence[object], dialect: str) -> SurfaceReply:
        match batch:
            case [{"action": "read_html", **others}] if not others:
                return SurfaceReply(b"", text=self._markup)
            case [{"action": "write_html", "html": str(markup), **others}] if not others:
                try:
                    await self._show(markup.encode(errors="replace").decode())
                except TooLarge:
                    raise
                except (InvalidInput, JobFailed) as error:  # it would fail again, so it is the page's doing
                    raise InvalidAction(f"the page was not written: {error}") from None
                return SurfaceReply(self._screenshot, text=self._summary())
        raise InvalidAction(
            'a step on the html surface is {"action": "write_html", "html": "..."} or {"action": "read_html"}'
        )

    def _summary(self) -> str:
        kinds = Counter(element.type for element in self._design.elements)
        listed = ", ".join(f"{count} {kind}{'s' * (count > 1)}" for kind, count in sorted(kinds.items()))
        return "\n".join(
            [f"The page has {listed or 'nothing on it'}.", *(f"Warning: {one}" for one in self._design.warnings)]
        )

    async def look(self, kind: FrameKind) -> bytes:
        return (
            self._screenshot if kind == "png" else await asyncio.to_thread(redrawn, self._screenshot, kind, self.size)
        )

    async def write(self, design: Design) -> SurfaceReply:
        await self._show(await self._opening.jobs.run(as_markup, design, self._opening.names, self._opening.fonts))
        return SurfaceReply(self._screenshot)

    async def native(self) -> Native:
        return Native(self._markup.encode())

    async def read(self, native: bytes) -> Design:
        return self._design

    async def export(self, design: Design) -> bytes:
        return self._screenshot


SURFACE = SurfaceKind(
    name="html",
    open=HtmlSurface.open,
    tools=_TOOLS,
    workplace=lambda _: Workplace("in HTML", "at hand", 'Name one by its file, as in <img src="NAME">.', _ADVICE),
)
