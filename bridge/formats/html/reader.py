"""Has Chromium lay a page out, and reads that into a design. What then still looks different is kept as pixels."""

from __future__ import annotations

import base64
from dataclasses import dataclass

from tinycss2.serializer import serialize_string_value

from bridge import limits
from bridge.design import Design, Element, Shape, assets, color, fidelity
from bridge.design.fonts import DEFAULT_FAMILY, FALLBACKS
from bridge.design.paths import Bounds
from bridge.errors import InvalidDesign, TooLarge
from bridge.formats.context import Builder, PendingRaster, ReadContext
from bridge.formats.html import isolation, outlines, patches, snapshot, text
from bridge.formats.html.browser import Tab, with_tab
from bridge.formats.html.painting import Item, Painter, Wanted
from bridge.formats.html.patches import Words
from bridge.formats.html.resources import Resources

_WINDOW, _OTHER_WINDOW = (1280, 800), (1391, 903)
_MOST_DRAWN = 40
_FONTS, _PASSING = 0, 1  # bridge's two style sheets
# Otherwise Chromium rounds each letter's advance to a pixel, and lines drift from ours.
_STEADY = f"{isolation.ALL} {{ transition: none !important; text-rendering: geometricPrecision !important }}"
# They are named, since a font that Chromium falls back to by itself is never bold.
_FALLBACKS = f":root {{ --bridge-fonts: {', '.join(map(repr, FALLBACKS))} }}"


@dataclass(frozen=True)
class Page:
    design: Design
    screenshot: bytes


def read_html(data: bytes, context: ReadContext | None = None) -> Design:
    context = context or ReadContext()
    context.page_index(1)
    try:
        markup = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InvalidDesign(f"the page is not UTF-8 ({error.reason} at byte {error.start}); save it as that") from None
    return read_page(markup, context, Resources(context.assets, context.folder, embedded_pictures=True), False).design


def read_page(markup: str, context: ReadContext, resources: Resources, fixed: bool) -> Page:
    """With `fixed`, the canvas is the context's, whatever size the page gives itself."""
    prepared = resources.prepared(markup)
    return with_tab(context.fonts, lambda tab: _Reading(tab, context, resources).read(prepared, fixed))


class _Reading:
    def __init__(self, tab: Tab, context: ReadContext, resources: Resources) -> None:
        self._tab, self._context, self._resources = tab, context, resources

    def read(self, markup: str, fixed: bool) -> Page:
        tab, window = self._tab, self._context.canvas or _WINDOW
        self._resize(*window)
        tab.open(markup, self._resources.fetch, self._resources.embedded_pictures)
        missing = self._prepare()
        self._frame = self._find_frame(window, fixed)
        built = Builder(self._context, *self._frame[2:])
        screenshot, drawings = self._screenshot(), tab.ask("drawings")
        drawings = {f'[data-bridge="{number}"]': svg for number, svg in drawings.items()}
        document = self._untransformed()
        items = Painter(built, self._resources, drawings, self._frame).paint(document)
        if items and (background := _as_background(items[0], built)):
            built.background, items = background, items[1:]
        live = {selector for item in items if isinstance(item, Words) for selector in item.selectors}
        wordless = isolation.wordless(document, live)
        drawn = self._draw_wanted(items, built, live, wordless)
        used = {
            node.selector or node.parent.selector
            for node in document.walk()
            if node.text and node.parent and node.fragments
        }
        fonts = [
            f"there is no font {listed:.80}; {DEFAULT_FAMILY} is drawn" for listed in missing if used & missing[listed]
        ]
        for warning in (*self._resources.warnings, *fonts):
            built.warn(warning)
        return Page(patches.finished(built, drawn, screenshot, lambda: self._screenshot_with(wordless)), screenshot)

    def _resize(self, width: float, height: float) -> None:
        _check_size(width, height)
        self._tab.resize(max(1, round(width)), max(1, round(height)))

    def _prepare(self) -> dict[str, set[str]]:
        """Chromium is told which of our fonts each list means. Returns the lists that mean none, and who has them."""
        found, rules, missing = self._tab.ask("prepare"), [_STEADY, _FALLBACKS], {}
        if found["depth"] > limits.HTML_DEPTH:
            raise TooLarge(f"the page's elements are nested {found['depth']} deep; the limit is {limits.HTML_DEPTH}")
        if found["count"] > 2 * limits.HTML_ELEMENTS:  # the parser copies elements that were left open
            raise TooLarge(f"the page has {found['count']} elements; the limit is {limits.HTML_ELEMENTS}")
        for listed, selectors in found["families"]:
            if not (family := text.family_of(listed, self._context.fonts)):
                missing[listed] = set(selectors)
            name = serialize_string_value(family or DEFAULT_FAMILY)
            rules += [
                f'{selector} {{ font-family: "{name}", var(--bridge-fonts) !important }}' for selector in selectors
            ]
        self._tab.ask("restyle", [_FONTS, "\n".join(rules)])
        return missing

    def _find_frame(self, window: tuple[float, float], fixed: bool) -> Bounds:
        """`#canvas`, the body or its only child, whichever first has a size of its own. Otherwise the window."""
        first = self._tab.ask("frames")
        if fixed:
            return *(first["boxes"][0] or (0, 0))[:2], *window  # type: ignore[return-value]
        self._resize(window[0] + _OTHER_WINDOW[0] - _WINDOW[0], window[1] + _OTHER_WINDOW[1] - _WINDOW[1])
        pairs = zip(first["boxes"], self._tab.ask("frames")["boxes"], strict=True)
        sized = next((at for at, (a, b) in enumerate(pairs) if a and b and a[2:] == b[2:]), None)
        if self._context.canvas and sized and first["boxes"][sized][2:] != list(window):
            sized = None  # the only thing on a page need not be its canvas
        if sized is None:
            self._resize(*window)
            height = window[1] if self._context.canvas else first["height"]
            _check_size(window[0], height)
            return 0, 0, window[0], height
        self._resize(*first["boxes"][sized][2:])
        x, y, width, height = self._tab.ask("frames")["boxes"][sized] or first["boxes"][sized]
        return x, y, width, height

    def _screenshot(self) -> bytes:
        x, y, width, height = self._frame
        clip = {"x": x, "y": y, "width": max(1, round(width)), "height": max(1, round(height)), "scale": 1}
        beyond = not self._tab.shows(x, y, clip["width"], clip["height"])
        taken = self._tab.send("Page.captureScreenshot", clip=clip, captureBeyondViewport=beyond, optimizeForSpeed=True)
        return base64.b64decode(taken["data"])

    def _screenshot_with(self, rules: str) -> bytes:
        self._tab.ask("restyle", [_PASSING, rules])
        return self._screenshot()

    def _untransformed(self) -> snapshot.Node:
        """Chromium gives only the bounds of a turned box, so it is measured again with transforms that do nothing."""
        document = snapshot.take(self._tab)
        turned = [
            node for node in document.walk() if node.selector and outlines.is_transformed(node) and not node.is_in_svg
        ]
        if not turned:
            return document
        undone = isolation.important("transform: scale(1)", "translate: none", "rotate: none", "scale: none")
        self._tab.ask("restyle", [_PASSING, "\n".join(f"{node.selector} {{ {undone} }}" for node in turned)])
        level, own = snapshot.take(self._tab), {node.selector: node.style for node in turned}
        for node in level.walk():
            node.style = own.get(node.selector, node.style)
        return level

    def _draw_wanted(self, items: list[Item], built: Builder, live: set[str], wordless: str) -> list[Element | Words]:
        """Each alone on a clear page. Any beyond the first few are left to the comparison at the end."""
        drawn, left = list[Element | Words](), _MOST_DRAWN
        self._tab.send("Emulation.setDefaultBackgroundColorOverride", color={"r": 0, "g": 0, "b": 0, "a": 0})
        try:
            for item in items:
                if not isinstance(item, Wanted):
                    drawn.append(item)
                elif (left := left - 1) >= 0:
                    rules = f"{isolation.alone(item)}\n{wordless}" if item.with_content else isolation.alone(item)
                    kept = [one.text for one in item.node.walk() if one.has_words and one.holder.selector not in live]
                    pending = PendingRaster("", item.reason, " ".join(kept) * item.with_content, blend=item.blend)
                    drawn += filter(None, [built.raster(pending, assets.decode(self._screenshot_with(rules)))])
        finally:
            self._tab.send("Emulation.setDefaultBackgroundColorOverride")
        return drawn


def _check_size(width: float, height: float) -> None:
    if max(width, height) > limits.CANVAS_SIDE or width * height > fidelity.MOST_PIXELS:
        raise TooLarge(f"the page is {width:.0f} x {height:.0f} px; the limit is {fidelity.MOST_PIXELS} pixels")


def _as_background(first: Item, built: Builder) -> str | None:
    if not (isinstance(first, Shape) and isinstance(first.fill, str) and color.alpha_of(first.fill) == 1):
        return None
    plain = Shape(x=first.x, y=first.y, width=first.width, height=first.height, fill=first.fill)
    covers = max(first.x, first.y, built.width - first.x - first.width, built.height - first.y - first.height) < 0.5
    return first.fill if covers and first == plain else None
