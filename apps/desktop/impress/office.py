"""One LibreOffice process, and the UNO calls that a desktop makes to it."""

from __future__ import annotations

import shutil
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from .. import deaths, processes
from ..app import scratch_file, take
from ..clock import Clock
from ..faults import Fault, Lost, NotSetUp
from .settings import PROFILE, name_medium_faces, write_settings

try:
    import uno
    import unohelper
except ImportError:
    raise NotSetUp("python3-uno is not installed") from None

UnoError: type[Exception] = uno.getClass("com.sun.star.uno.Exception")
FLAT_ODF = "OpenDocument Presentation Flat XML"

Result = TypeVar("Result")

_WANTS_RESTART = 81  # the exit status after it has set up a new profile
_CALL_TIMEOUT_S = 120
_DYING_S = 5


def properties(**values: object) -> tuple[Any, ...]:
    return tuple(
        uno.createUnoStruct("com.sun.star.beans.PropertyValue", name, 0, value, 0) for name, value in values.items()
    )


def on_main_thread(**values: object) -> tuple[Any, ...]:
    """Work that builds windows can deadlock with the main loop if it is done on the channel's thread."""
    return properties(OnMainThread=True, **values)


class Refused(Fault):
    """A call failed, perhaps because the process has ended."""


class _Callback(unohelper.Base, uno.getClass("com.sun.star.awt.XCallback")):  # type: ignore[misc]
    def __init__(self, work: Callable[[], object]) -> None:
        self._work, self.done = work, Future[Any]()

    def notify(self, _: object) -> None:
        try:
            self.done.set_result(self._work())
        except Exception as error:
            self.done.set_exception(error)


class Office:
    process: subprocess.Popen[bytes]

    def __init__(self, headless: bool, clock: Clock | None = None) -> None:
        if not (launcher := shutil.which("soffice")):
            raise NotSetUp("soffice is not installed")
        profile = processes.RUN / "converter" if headless else PROFILE
        write_settings(profile)
        name_medium_faces()
        self._pipe = f"pipe,name={'converter' if headless else 'editor'}"
        self._command = [
            str(Path(launcher).resolve().with_name("soffice.bin")),  # the launcher would hide how it ended
            f"-env:UserInstallation={profile.as_uri()}",
            f"--accept={self._pipe};urp;",
            *("--nologo", "--norestore", "--nodefault", "--nolockcheck", *["--headless"] * headless),
        ]
        self._env = {"SAL_USE_VCLPLUGIN": "svp" if headless else "gtk3", "SAL_DISABLE_OPENCL": "1", "TZ": "UTC"}
        self._env |= clock.environment if clock else {}
        self.process = processes.spawn(self._command, self._env)
        local = uno.getComponentContext()
        self._resolver = local.ServiceManager.createInstanceWithContext("com.sun.star.bridge.UnoUrlResolver", local)
        self.desktop = processes.wait_for(self._connect, "LibreOffice's channel", self._keep_starting)

    def _keep_starting(self) -> None:
        if self.process.poll() == _WANTS_RESTART:
            self.process = processes.spawn(self._command, self._env)
        elif self.process.returncode is not None:
            raise Lost(f"LibreOffice ended with status {self.process.returncode}: {processes.last_output()}")

    def _connect(self) -> Any:
        with suppress(UnoError):
            self._context = self._resolver.resolve(f"uno:{self._pipe};urp;StarOffice.ComponentContext")
            return self.service("frame.Desktop")
        return None

    def service(self, name: str) -> Any:
        return self._context.ServiceManager.createInstanceWithContext(f"com.sun.star.{name}", self._context)

    def version(self) -> str:
        product = self.service("configuration.ConfigurationProvider").createInstanceWithArguments(
            "com.sun.star.configuration.ConfigurationAccess", properties(nodepath="/org.openoffice.Setup/Product")
        )
        return str(product.ooSetupVersionAboutBox)

    @contextmanager
    def calling(self) -> Iterator[None]:
        """A UNO call has no timeout, but it fails once the process is gone."""
        started, watchdog = time.monotonic(), threading.Timer(_CALL_TIMEOUT_S, self.process.kill)
        watchdog.start()
        try:
            yield
        except (UnoError, AttributeError) as error:  # the second, of an object that lacks an interface
            if time.monotonic() - started >= _CALL_TIMEOUT_S:
                raise Lost(f"LibreOffice did not answer in {_CALL_TIMEOUT_S} s") from None
            raise Refused(f"LibreOffice refused: {error or type(error).__name__}") from None
        finally:
            watchdog.cancel()

    @contextmanager
    def converting(self) -> Iterator[None]:
        """`calling`, for a process that only works on copies."""
        try:
            with self.calling():
                yield
        except Refused:
            try:
                self.service("frame.Desktop")
            except UnoError:  # the channel breaks a moment before the exit status is known
                with suppress(subprocess.TimeoutExpired):
                    self.process.wait(_DYING_S)
            if status := self.process.poll():
                raise deaths.explain_converter("LibreOffice's converter", status) from None
            raise

    def in_main_loop(self, work: Callable[[], Result]) -> Result:
        """For calls that have no `OnMainThread`. Those made within a callback run on the thread that called back."""
        self.service("awt.AsyncCallback").addCallback(callback := _Callback(work), None)
        while not wait([callback.done], 0.1).done:
            if self.process.poll() is not None:
                raise Refused("LibreOffice has ended")
        result: Result = callback.done.result()
        return result

    def dispatch(self, frame: Any, command: str, **arguments: object) -> None:
        helper = self.service("frame.DispatchHelper")  # LibreOffice 7.4 aborts if this is given `OnMainThread`
        self.in_main_loop(lambda: helper.executeDispatch(frame, f".uno:{command}", "", 0, properties(**arguments)))

    @contextmanager
    def opened(self, content: bytes, filter_name: str) -> Iterator[Any]:
        path = scratch_file(".slides", content)
        try:
            options = on_main_thread(Hidden=True, FilterName=filter_name)
            if (document := self.desktop.loadComponentFromURL(path.as_uri(), "_blank", 0, options)) is None:
                raise Fault("it is damaged, or is not a presentation")
            try:
                yield document
            finally:
                document.close(True)
        finally:
            path.unlink()

    def flat_copy(self, document: Any, module: str = "Impress") -> bytes:
        """By the exporter itself: saving a copy would lock the window and repaint its toolbars."""
        path, writer = scratch_file(".fodp"), self.service("xml.sax.Writer")
        writer.setOutputStream(self.service("ucb.SimpleFileAccess").openFileWrite(path.as_uri()))
        exporter = self._context.ServiceManager.createInstanceWithArgumentsAndContext(
            f"com.sun.star.comp.{module}.XMLOasisExporter", (writer,), self._context
        )

        def export() -> None:
            document.disableSetModified()
            try:
                exporter.setSourceDocument(document)
                if not exporter.filter(()):
                    raise Refused(f"{module} could not write out its document")
            finally:
                document.enableSetModified()

        self.in_main_loop(export)
        return take(path)

    def png(self, page: Any, width: int, height: int) -> bytes:
        path = scratch_file(".png")
        options = uno.Any(
            "[]com.sun.star.beans.PropertyValue", properties(PixelWidth=width, PixelHeight=height, Compression=1)
        )
        exporter = self.service("drawing.GraphicExportFilter")
        exporter.setSourceDocument(page)
        exporter.filter(properties(URL=path.as_uri(), MediaType="image/png", FilterData=options))
        return take(path)

    def metafiles(self, shapes: list[Any]) -> Iterator[bytes]:
        """How each is drawn, even while its text has the caret."""
        exporter = self.service("drawing.GraphicExportFilter")
        for shape in shapes:
            path = scratch_file(".svm", b"")
            exporter.setSourceDocument(shape)
            exporter.filter(properties(URL=path.as_uri(), FilterName="SVM"))
            yield take(path)
