"""Controls Draw from inside the sandbox. It runs on the sandbox's Python, which has `desktop` and lacks `bridge`."""

from typing import Any

from desktop.app import Fault, GuestApp, scratch_file
from desktop.impress import pictures
from desktop.impress.office import Office, on_main_thread, properties

_WHOLE_PAGE, _POINTS = 2, 6
_SETTINGS = {
    "Layout/Other/MeasureUnit": {"Metric": _POINTS, "NonMetric": _POINTS},
    "Snap/Object": {"Grid": False, "PageMargin": False},
    "Grid/Option": {"SnapToGrid": False},
}


class Draw(GuestApp):
    name = "Draw"
    quiet_s = 0.35  # its toolbars follow the canvas after 0.3 s
    timers_s = 0.35  # one of its timers may start another, which a quiet time alone would miss

    _document: Any = None

    def start(self, blank: bytes) -> str:
        self._office = Office(headless=False)
        self.process = self._office.process
        with self._office.calling():
            self._configure()
            self._show(blank)
            self.adopt_window()
            return self._office.version()

    def _configure(self) -> None:
        for path, values in _SETTINGS.items():
            group = self._office.service("configuration.ConfigurationProvider").createInstanceWithArguments(
                "com.sun.star.configuration.ConfigurationUpdateAccess",
                properties(nodepath=f"/org.openoffice.Office.Draw/{path}"),
            )
            group.setPropertyValues(tuple(values), tuple(values.values()))
            group.commitChanges()

    def _show(self, document: bytes) -> None:
        loader, target = self._office.desktop, "_blank"
        if self._document is not None:  # in the same window
            self._document.setModified(False)
            loader, target = self._document.CurrentController.Frame, "_self"
        options = on_main_thread(FilterName="OpenDocument Drawing Flat XML")
        self._document = loader.loadComponentFromURL(scratch_file(".fodg", document).as_uri(), target, 0, options)
        if self._document is None:
            raise Fault("Draw could not open the document")
        self._office.dispatch(self._document.CurrentController.Frame, "LeftPaneDraw", LeftPaneDraw=False)

    def load(self, document: bytes, untouched: bool) -> None:
        if not untouched:
            self.desktop.dismiss_dialogs()
        with self._office.calling():
            self._show(document)
            self.desktop.settle()  # the panes take their places first
            self._document.CurrentController.ZoomType = _WHOLE_PAGE

    def read(self) -> tuple[dict[str, Any], bytes]:
        with self._office.calling():
            return {"warnings": []}, self._office.flat_copy(self._document, "Draw")

    def export(self, width: int, height: int) -> bytes:
        self.desktop.dismiss_dialogs()
        with self._office.calling():
            controller = self._document.CurrentController
            controller.setCurrentPage(controller.CurrentPage)  # text that has the caret would be left out
            return pictures.of_slide(self._office, self._document.DrawPages.getByIndex(0), (width, height))


def create() -> GuestApp:
    return Draw()
