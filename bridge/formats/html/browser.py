"""One Chromium for this process, which shows one page at a time. A page runs no script, and reaches nothing but us."""

from __future__ import annotations

import os
import shutil
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from importlib.resources import files
from typing import Any, TypeVar

import psutil
from playwright.sync_api import Error as BrowserError
from playwright.sync_api import Playwright, Route, sync_playwright

from bridge import chromium, limits
from bridge.design.browser_fonts import font_config
from bridge.design.fonts import FontSet
from bridge.errors import BridgeError, InvalidDesign, ReadFailed, SetupError, TooLarge
from bridge.settings import Settings

T = TypeVar("T")
Fetch = Callable[[str], tuple[bytes, str] | None]
"""From an address to its content and media type."""

ORIGIN = "http://page.invalid"
_FLAGS = (
    "--host-resolver-rules=MAP * ~NOTFOUND", "--proxy-server=http://blocked.invalid", "--proxy-bypass-list=<-loopback>",
    "--font-render-hinting=none", "--disable-lcd-text", "--enable-font-subpixel-positioning", "--disable-gpu",
)  # fmt: skip
_POLICY = "sandbox allow-same-origin; default-src 'none'; style-src 'unsafe-inline' *; img-src *{}; base-uri 'none'"
_STARVED_S = 150  # by the wall clock, which a page reaches only if Chromium is frozen or gets no core
_THREAD = ThreadPoolExecutor(1, "chromium")  # Playwright's objects belong to one thread


@cache
def _playwright() -> Playwright:
    return sync_playwright().start()


@cache
def _script() -> str:
    return files(__package__).joinpath("page.js").read_text().rstrip().removesuffix(";")


class Tab:
    def __init__(self, fonts: FontSet) -> None:
        self.fonts, launcher = fonts, _playwright().chromium
        if not (program := chromium.on_path() or shutil.which(launcher.executable_path)):
            raise SetupError(f"HTML is laid out by Chromium, which is not here; {chromium.INSTALL}")
        config = font_config(fonts, Settings.load().make_home() / "browser-fonts")
        self._browser = launcher.launch(
            executable_path=program, args=_FLAGS, env={**os.environ, "FONTCONFIG_FILE": str(config)}
        )
        started = self._browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")["processInfo"]
        self.process = psutil.Process(next(one["id"] for one in started if one["type"] == "browser"))
        context = self._browser.new_context(accept_downloads=False, service_workers="block", locale="en-US")
        context.set_default_timeout(0)
        context.route("**/*", self._answer)
        self._page = context.new_page()
        self._devtools = context.new_cdp_session(self._page)
        self._markup, self._policy = "", ""
        self._fetch: Fetch = lambda _: None

    def _answer(self, route: Route) -> None:
        if route.request.is_navigation_request() and route.request.url == f"{ORIGIN}/":
            headers = {"Content-Type": "text/html; charset=utf-8", "Content-Security-Policy": self._policy}
            route.fulfill(body=self._markup.encode(errors="replace"), headers=headers)
        elif found := self._fetch(route.request.url):
            route.fulfill(body=found[0], headers={"Content-Type": found[1], "Cache-Control": "no-store"})
        else:
            route.abort()

    def open(self, markup: str, fetch: Fetch, embedded_pictures: bool) -> None:
        self._markup, self._fetch, self._policy = markup, fetch, _POLICY.format(" data:" * embedded_pictures)
        self._page.goto(f"{ORIGIN}/")

    def resize(self, width: int, height: int) -> None:
        if self._page.viewport_size != {"width": width, "height": height}:
            self._page.set_viewport_size({"width": width, "height": height})

    def shows(self, x: float, y: float, width: float, height: float) -> bool:
        size = self._page.viewport_size
        return bool(size and min(x, y) >= 0 and x + width <= size["width"] and y + height <= size["height"])

    def ask(self, function: str, argument: object = None) -> Any:
        """One of page.js."""
        return self._page.evaluate(f"(argument) => (\n{_script()}\n).{function}(argument)", argument)

    def send(self, command: str, **parameters: Any) -> dict[str, Any]:
        return dict(self._devtools.send(command, parameters))

    def close(self) -> None:
        with suppress(BrowserError):
            self._browser.close()


def _usage(root: psutil.Process) -> tuple[float, int]:
    """CPU seconds, and resident bytes."""
    seconds, resident = 0.0, 0
    with suppress(psutil.Error):
        for process in (root, *root.children(recursive=True)):
            with suppress(psutil.Error), process.oneshot():
                seconds += sum(process.cpu_times()[:4])
                resident += process.memory_info().rss
    return seconds, resident


@contextmanager
def _watched(tab: Tab) -> Iterator[None]:
    """Ends Chromium if the page passes a limit. CPU time decides, so a busy machine refuses no page."""
    done, verdict = threading.Event(), list[BridgeError]()

    def watch() -> None:
        (cpu_s, resident), began = _usage(tab.process), time.monotonic()
        while not (verdict or done.wait(0.25)):
            now_s, now_resident = _usage(tab.process)
            if now_s - cpu_s > limits.HTML_CPU_S:
                verdict.append(TooLarge(f"the page takes more than {limits.HTML_CPU_S} s to lay out and draw"))
            elif now_resident - resident > limits.HTML_MEMORY_MIB * limits.MIB:
                verdict.append(TooLarge(f"the page needs more than {limits.HTML_MEMORY_MIB} MiB to lay out and draw"))
            elif time.monotonic() - began > _STARVED_S:
                verdict.append(ReadFailed(f"Chromium did not answer in {_STARVED_S} s"))
        with suppress(psutil.Error):
            for process in (*tab.process.children(recursive=True), tab.process) if verdict else ():
                with suppress(psutil.Error):
                    process.kill()

    (watcher := threading.Thread(target=watch, daemon=True)).start()
    try:
        yield
    finally:
        done.set()
        watcher.join()
        if verdict:
            raise verdict[0] from None


_tab: Tab | None = None


def with_tab(fonts: FontSet, work: Callable[[Tab], T]) -> T:
    """If Chromium fails, the work is tried once more in a new one. To fail twice is then the page's own doing."""

    def attempt() -> T:
        global _tab
        if _tab and _tab.fonts.files != fonts.files:
            _forget()
        try:
            _tab = _tab or Tab(fonts)
        except BrowserError as error:
            raise ReadFailed(f"Chromium did not start: {chromium.first_line(error)}") from None
        try:
            with _watched(_tab):
                return work(_tab)
        except (BrowserError, BridgeError) as error:
            if isinstance(error, BrowserError | ReadFailed) or not _usage(_tab.process)[1]:
                _forget()
            raise

    with suppress(BrowserError):
        return _THREAD.submit(attempt).result()
    try:
        return _THREAD.submit(attempt).result()
    except BrowserError as error:
        raise InvalidDesign(f"Chromium cannot lay the page out: {chromium.first_line(error)}") from None


def _forget() -> None:
    global _tab
    tab, _tab = _tab, None
    if tab:
        tab.close()
