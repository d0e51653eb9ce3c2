"""Reads one slide of an OpenDocument presentation: its background, its master's objects, and its own."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from fontTools.misc.transform import Transform

from bridge import limits
from bridge.design import Design, Element, color, paths
from bridge.formats.context import Builder, NeedsPixels, PendingRaster, ReadContext
from bridge.formats.slides import paints, reported_lines, text, values
from bridge.formats.slides.custom_shapes import FilledContours
from bridge.formats.slides.document import OdfDocument
from bridge.formats.slides.objects import Sheet, SlideObject
from bridge.formats.slides.paragraphs import PARAGRAPH_TAGS
from bridge.formats.slides.pictures import Pictures
from bridge.formats.slides.styles import OdfStyle
from bridge.formats.slides.values import get, qualified, tag_of
from bridge.formats.xml import Node

_APP = "impress"
_BACKGROUND = ""  # its name for the app
_GROUPS = ("draw:g", "draw:a")
_FOOTERS = ("footer", "header", "date-time", "page-number")
_DEFAULT_PAGE = ("28cm", "15.75cm")
_ROUNDING = 0.03  # of a page's side, in Impress's own unit


def read_odf(
    data: bytes, context: ReadContext | None = None, px_per_pt: float = values.PX_PER_PT, as_drawn: bool = False
) -> Design:
    """Takes a flat file or an archive. With `as_drawn`, what Impress draws its own way is kept as pixels."""
    context = context or ReadContext()
    return _SlideReader(data, context, px_per_pt).read(as_drawn)


def read_converted(data: bytes, context: ReadContext) -> Design:
    """What Impress saved of a PowerPoint file."""
    return _SlideReader(data, context, values.PX_PER_PT).read(False, from_powerpoint=True)


def _tidy(side: float) -> float:
    return round(side * 4) / 4 if abs(round(side * 4) / 4 - side) < _ROUNDING and side > 1 else round(side, 4)


class _SlideReader:
    def __init__(self, data: bytes, context: ReadContext, px_per_pt: float) -> None:
        self.data, self.context, self.px_per_pt = data, context, px_per_pt
        self.document = document = OdfDocument(data, context.folder)
        self.slide = document.slides[context.page_index(len(document.slides))]
        self.master = document.master_of(self.slide)
        named = "" if self.master is None else get(self.master, "style:page-layout-name")
        page = document.master_styles.own(document.master_styles.find("style:page-layout", named))
        sides = zip(("fo:page-width", "fo:page-height"), _DEFAULT_PAGE, strict=True)
        self.built = Builder(
            context, *(_tidy(page.length(name, values.length(usual)) * px_per_pt) for name, usual in sides)
        )
        self.margins = [page.length(f"fo:margin-{side}") * px_per_pt for side in ("left", "top", "right", "bottom")]
        self.page_style = document.slide_styles.flat("drawing-page", get(self.slide, "draw:style-name"))

    def read(self, as_drawn: bool, from_powerpoint: bool = False, line_report: str | None = None) -> Design:
        document, built = self.document, self.built
        if as_drawn:  # a file may have been changed since a desktop sent it
            line_report = line_report or document.line_report
        drawn = reported_lines.by_paragraph(line_report, self.slide, self.master) if line_report else {}
        if len(document.slides) > 1:
            built.warn(f"only slide {self.context.page} of {len(document.slides)} is read")
        sheet = Sheet(
            document, document.slide_styles, built, Pictures(built), self.px_per_pt, "#ffffff", self._field, as_drawn
        )
        sheet = replace(sheet, backdrop=self._background(sheet), from_powerpoint=from_powerpoint, drawn=drawn)
        if self.master is not None and self.page_style.flag("presentation:background-objects-visible", True):
            shown = (node for node in self._objects(self.master) if self._shows_from_master(node))
            self._add_all(shown, replace(sheet, styles=document.master_styles))
        self._add_all(self._objects(self.slide), sheet)
        if sheet.guessed and not line_report and self.context.has_app(_APP):
            afresh = _SlideReader(self.data, self.context, self.px_per_pt)
            return afresh.read(as_drawn, from_powerpoint, afresh._ask_for_lines())
        self._warn_of_faked_styles()
        if not (names := built.pending()):
            return built.finish()
        width, height = built.raster_size()
        job = {"format": document.format, "page": self.context.page - 1, "width": width, "height": height}
        pictures = self.context.ask_app(_APP, document.for_app(), names=names, **job)
        return built.finish(dict(zip(names, pictures, strict=True)))

    def _ask_for_lines(self) -> str:
        job = {"format": self.document.format, "page": self.context.page - 1, "lines": True}
        return self.context.ask_app(_APP, self.document.for_app(), **job)[0].decode()

    def _field(self, node: Node) -> str | None:
        prefix, _, name = tag_of(node).partition(":")
        if prefix == "presentation":
            return self.document.declared(self.slide, name) if name in _FOOTERS else ""
        return {"page-number": str(self.context.page), "page-count": str(len(self.document.slides))}.get(name)

    def _background(self, sheet: Sheet) -> str:
        """Sets or adds it, and returns its overall colour."""
        style, built = self.page_style, self.built
        masters = OdfStyle()
        if self.master is not None:
            masters = self.document.master_styles.flat("drawing-page", get(self.master, "draw:style-name"))
        if not style.is_on("draw:fill"):
            style, sheet = masters, replace(sheet, styles=self.document.master_styles)
        if not (style.is_on("draw:fill") and self.page_style.flag("presentation:background-visible", True)):
            return built.background
        overall = color.over(
            color.faded(paints.plain_fill(style, sheet.styles) or "#ffffff", paints.fill_opacity(style))
        )
        left, top, right, bottom = margins = (
            [0.0] * 4 if masters.get("draw:background-size") == "full" else self.margins
        )
        if style["draw:fill"] == "solid" and not style.get("draw:opacity-name") and not any(margins):
            built.background = overall
            return overall
        with built.skipping_mistakes("the background"):
            try:
                area = paths.rect(left, top, built.width - left - right, built.height - top - bottom)
                self._add(sheet.painted(FilledContours(area, stroked=False), style, Transform()))
            except NeedsPixels as reason:
                self._leave_to_app(_BACKGROUND, f"{reason} as the background")
        return overall

    def _objects(self, parent: Node) -> Iterator[Node]:
        nodes = [node for node in parent if tag_of(node).startswith(("draw:", "dr3d:"))]
        if any(get(node, "draw:z-index") for node in nodes):
            places = {node: values.share(get(node, "draw:z-index"), index) for index, node in enumerate(nodes)}
            nodes.sort(key=places.__getitem__)
        for node in nodes:
            tag = tag_of(node)
            hidden = {get(node, "draw:display"), get(node, "drawooo:display")} & {"none", "printer"}
            if hidden or get(node, "draw:layer") in self.document.hidden_layers:
                continue
            if tag in _GROUPS:
                yield from self._objects(node)
            elif tag not in ("draw:layer-set", "draw:glue-point") and get(node, "presentation:placeholder") != "true":
                yield node

    def _shows_from_master(self, node: Node) -> bool:
        role = get(node, "presentation:class")
        return (
            self.page_style.flag(f"presentation:display-{role}", role != "page-number")
            if role in _FOOTERS
            else not role
        )

    def _add(self, elements: Iterable[Element | None]) -> None:
        for element in filter(None, elements):
            if max(abs(element.x), abs(element.y), element.width, element.height) > limits.COORDINATE:
                raise ValueError("it lies too far from the slide")
            self.built.add(element)

    def _add_all(self, nodes: Iterable[Node], sheet: Sheet) -> None:
        for node in nodes:
            with self.built.skipping_mistakes(f"a {tag_of(node)}"):
                self._add_object(SlideObject(node, sheet))

    def _add_object(self, found: SlideObject) -> None:
        name = f"bridge-{len(self.built.items)}"
        if (reason := found.whole_needs_pixels()) and self.context.has_app(_APP):
            found.node.set(qualified("draw:name"), name)
            self.built.add(PendingRaster(name, reason, found.words))
            return
        if reason:
            self.built.warn(f"{reason} is drawn plain, because Impress is not installed")
        try:
            readings = [tuple(found.elements())]
        except NeedsPixels as why:
            self._add_with_body_as_pixels(found, name, str(why))
            return
        doubt = found.doubt_about(readings[0])
        if found.sheet.as_drawn and any("\t" in run.text for run in text.runs_in(readings[0])):
            doubt = doubt or "text with a tab that Impress sets in another way"
        if found.sheet.as_drawn and any(run.letter_spacing for run in text.runs_in(readings[0])):
            ligated = tuple(SlideObject(found.node, replace(found.sheet, keeps_ligatures=True)).elements())
            if ligated != readings[0]:
                readings, doubt = [*readings, ligated], doubt or "spaced text with ligatures"
        first = len(self.built.items)
        self._add(readings[0])
        if doubt and self.built.may_doubt(_APP):
            found.node.set(qualified("draw:name"), name)
            self.built.items[first:] = [PendingRaster(name, doubt, found.words, readings=tuple(readings))]

    def _add_with_body_as_pixels(self, found: SlideObject, name: str, reason: str) -> None:
        setting = found.setting()
        words = found.sheet.lettered(setting, found.frame) if setting else []
        found.node.set(qualified("draw:name"), name)
        if found.doubt_about(words) and self.context.has_app(_APP):
            self.built.add(PendingRaster(name, reason, found.words))
            return
        for paragraph in [node for node in found.content if tag_of(node) in PARAGRAPH_TAGS]:
            found.content.remove(paragraph)  # its text stays text
        self._leave_to_app(name, reason)
        self._add(words)

    def _leave_to_app(self, name: str, reason: str) -> None:
        if self.context.has_app(_APP):
            self.built.add(PendingRaster(name, reason))
        else:
            self.built.warn(f"{reason} was left out, because Impress is not installed")

    def _warn_of_faked_styles(self) -> None:
        fonts = self.context.fonts
        for run in text.runs_in(self.built.items):
            if name := text.imitated_style(run, fonts):
                family = fonts.face(run.font, run.weight, run.italic).family
                self.built.warn(f"{family} has no {name}; Impress imitates one, and the design is drawn without")
