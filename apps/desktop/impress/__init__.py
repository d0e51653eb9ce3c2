"""LibreOffice Impress, controlled over UNO."""

from __future__ import annotations

import base64
import html
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from ..app import GuestApp, scratch_file
from ..clock import Clock
from ..faults import Fault
from ..processes import ASSETS
from . import lines, pictures
from .office import FLAT_ODF, Office, Refused, UnoError, on_main_thread
from .settings import PROFILE

_FILTERS = {"fodp": FLAT_ODF, "odp": "impress8", "ppt": "MS PowerPoint 97", "pptx": "Impress MS PowerPoint 2007 XML"}
_GALLERY = "0 Assets"  # sorts first
_WHOLE_PAGE = 2
_LINKED_PICTURE = re.compile(rb'<draw:image xlink:href="file://([^"]*)"[^>]*?(/?)>')
_PAGE_SIZE = re.compile(rb'fo:page-width="([\d.]+)cm" fo:page-height="([\d.]+)cm"([^>]*)"(?:landscape|portrait)"')


def _embed(link: re.Match[bytes]) -> bytes:
    """The host cannot see the files that the agent linked to."""
    path = Path(unquote(html.unescape(link[1].decode()))).resolve()
    if path.parent != ASSETS or not path.is_file():
        return link[0]
    content = b"<office:binary-data>%s</office:binary-data>" % base64.b64encode(path.read_bytes())
    return b"<draw:image>" + content + b"</draw:image>" * len(link[2])


def _shows_a_page(controller: Any) -> bool:
    """The Slide Sorter and the outline have no master mode, and refuse the question."""
    try:
        return controller.getPropertyValue("IsMasterPageMode") is not None
    except UnoError:
        return False


class Impress(GuestApp):
    name = "Impress"
    quiet_s = 0.35  # toolbars and the sidebar follow the canvas after 0.3 s
    timers_s = 0.35
    shows_timers = True
    caches = (PROFILE / "user/extensions",)  # without them it sets the profile up, and then starts again

    _office: Office
    _blank: bytes
    _document: Any = None
    _converter: Office | None = None

    def start(self, blank: bytes) -> str:
        self._blank = blank
        self.desktop.clock = Clock.find()
        self._office = Office(headless=False, clock=self.desktop.clock)
        self.process = self._office.process
        with self._calling() as office:
            self._show(office, blank)
            self.desktop.window = self.first_window(self.desktop.windows.ids)
            self.desktop.settle(deadline_s=60)
            return office.version()

    @contextmanager
    def _calling(self) -> Iterator[Office]:
        try:
            with self._office.calling():
                yield self._office
        except Refused as fault:
            raise self.fault_once_dead(fault) from None

    def _show(self, office: Office, content: bytes) -> None:
        """In the window that is there, which is faster than a new one."""
        folder = scratch_file("")
        folder.mkdir()
        (path := folder / "design.fodp").write_bytes(content)
        loader, target = office.desktop, "_blank"
        if self._document is not None:
            self._document.setModified(False)
            loader, target = self._document.CurrentController.Frame, "_self"
        document = loader.loadComponentFromURL(path.as_uri(), target, 0, on_main_thread(FilterName=FLAT_ODF))
        if document is None:
            raise Fault("Impress could not open the document")
        self._document = document
        office.dispatch(document.CurrentController.Frame, "LeftPaneImpress", LeftPaneImpress=False)

    def load(self, document: bytes, untouched: bool) -> None:
        if not untouched:
            self.desktop.dismiss_dialogs()
        with self._calling() as office:
            if untouched:
                self._fill_gallery(office)
            if not (untouched and self._resize_to(office, document)):
                self._show(office, document)
            self._blank = b""
            self.desktop.settle(quiet_s=0.03)  # the panes take their places first
            self._document.CurrentController.ZoomType = _WHOLE_PAGE

    def _resize_to(self, office: Office, document: bytes) -> bool:
        """Spares a load, if the document is the blank that is on show but for its size."""
        size = _PAGE_SIZE.search(document)
        if not size or _PAGE_SIZE.sub(rb"\3", document) != _PAGE_SIZE.sub(rb"\3", self._blank):
            return False
        page = self._document.DrawPages.getByIndex(0)
        width, height = (round(float(cm) * 1000) for cm in size.group(1, 2))
        # By the sidebar's command: with the page's own properties, objects would stay confined to the old size.
        sides = {"AttributePageSize.Width": width, "AttributePageSize.Height": height}
        office.dispatch(self._document.CurrentController.Frame, "AttributePageSize", **sides)
        page.Orientation = "PORTRAIT" if height > width else "LANDSCAPE"
        self._document.UndoManager.clear()
        self._document.setModified(False)
        return bool((page.Width, page.Height) == (width, height))

    def _fill_gallery(self, office: Office) -> None:
        themes = office.service("gallery.GalleryThemeProvider")
        if (files := sorted(ASSETS.iterdir())) and not themes.hasByName(_GALLERY):
            theme = themes.insertNewByName(_GALLERY)
            for index, path in enumerate(files):
                theme.insertURLByIndex(path.as_uri(), index)

    def read(self) -> tuple[dict[str, Any], bytes]:
        with self._calling() as office:
            content = _LINKED_PICTURE.sub(_embed, office.flat_copy(self._document))
            report = office.in_main_loop(lambda: lines.report(office, self._document.DrawPages.getByIndex(0)))
            others = office.desktop.Frames.Count > 1
        warnings = ["another document is open; only the episode's own is read"] * others
        return {"warnings": warnings}, lines.with_report(content, report)

    def export(self, width: int, height: int) -> bytes:
        with self._calling() as office:
            if not self._end_editing():
                # Opening a copy changes the spacing of a table's lines, so there the dialog or the chart is left.
                if b"</table:table><draw:image" in (copy := self.read()[1]):
                    for _ in range(2):
                        self.desktop.dismiss_dialogs()
                    self.desktop.settle()
                if not self._end_editing():
                    return self.convert(copy, {"format": "fodp", "width": width, "height": height})[0]
            return pictures.of_slide(office, self._document.DrawPages.getByIndex(0), (width, height))

    def _end_editing(self) -> bool:
        """Text that has the caret is left out of an export. False where only a copy can be drawn whole."""
        controller = self._document.CurrentController
        if controller.Frame.getActiveFrame() is not None:  # a chart that is being edited is drawn greyed out
            return False
        if not _shows_a_page(controller) or controller.getSelection() is None:
            return True
        if len(self.desktop.windows.ids()) > 1:
            return False
        controller.setCurrentPage(controller.CurrentPage)
        return True

    def convert(self, document: bytes, job: dict[str, Any]) -> list[bytes]:
        """Opens a file of some `format`, and gives it as flat ODF.

        With a `width` and `height` it gives pictures of slide `page` instead: one for each of `names`, with that
        object alone on it, or else one of the whole slide. The name "" stands for the background.
        With `lines` it gives the lines of that slide, as JSON.
        """
        # Another process, because even a hidden document disturbs the one that the agent is using.
        if self._converter is None or self._converter.process.poll() is not None:
            self._converter = Office(headless=True)
        office = self._converter
        with office.converting(), office.opened(document, _FILTERS[job["format"]]) as opened:
            if job.get("lines"):
                return [lines.report(office, opened.DrawPages.getByIndex(job["page"]))]
            if "width" not in job:
                return [office.flat_copy(opened)]
            page, size = opened.DrawPages.getByIndex(job.get("page", 0)), (job["width"], job["height"])
            if not job.get("names"):
                return [pictures.of_slide(office, page, size)]
            return pictures.of_objects(office, opened, page, job["names"], size)


def create() -> GuestApp:
    return Impress()
