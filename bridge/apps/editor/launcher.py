"""Starts the editor's episodes, as tabs of shared browsers."""

from __future__ import annotations

import asyncio
import os
import shutil
from functools import partial
from pathlib import Path
from typing import Any

from playwright.async_api import async_playwright

from bridge import chromium
from bridge.actions.types import Screen
from bridge.apps.driver import App
from bridge.apps.editor.browser import Browser
from bridge.apps.editor.driver import EditorDriver
from bridge.design.browser_fonts import font_config
from bridge.design.fonts import FontSet, default_fonts
from bridge.sandboxes.provider import Check, require
from bridge.settings import Settings

# A browser draws one frame at a time, and takes its tabs along if it dies.
_TABS_WITH_CORES_TO_SPARE, _MOST_TABS = 8, 32
_FIX = "install Chromium (apt-get install chromium-headless-shell, or playwright install chromium)"


async def _find_program() -> str | None:
    """The headless shell before the whole browser, since it is much the quicker."""
    if found := chromium.headless_shell() or chromium.on_path():
        return found
    async with async_playwright() as playwright:
        whole = Path(playwright.chromium.executable_path)
    if release := next((folder for folder in whole.parents if folder.name.startswith("chromium-")), None):
        shells = release.with_name(release.name.replace("-", "_headless_shell-")).glob("*/*headless?shell")
        return shutil.which(next(shells, whole))
    return shutil.which(whole)


class EditorLauncher:
    place = "chromium"

    def __init__(self, app: App, settings: Settings) -> None:
        self._app, self._settings, self._program = app, settings, ""
        self._places: dict[Browser, set[object]] = {}
        self._launching = asyncio.Lock()

    async def check(self) -> list[Check]:
        found = await _find_program()
        return [Check("chromium", bool(found), found or "not on PATH, and Playwright has none of its own", _FIX)]

    async def open(self) -> None:
        require(checks := await self.check(), "the editor")
        self._program = checks[0].detail

    async def _take_place(self, place: object) -> Browser:
        async with self._launching:
            alive = [one for one in self._places if one.alive]
            browser = min(alive, key=lambda one: len(self._places[one]), default=None)
            room = _TABS_WITH_CORES_TO_SPARE if len(alive) < (os.cpu_count() or 1) // 2 else _MOST_TABS
            if not browser or len(self._places[browser]) >= room:
                # Only the editor's own labels use these. A design's letters come to the page as outlines.
                folder = self._settings.make_home() / "browser-fonts"
                config = await asyncio.to_thread(lambda: font_config(default_fonts(), folder))
                browser = await Browser.launch(self._program, config)
            self._places.setdefault(browser, set()).add(place)
            return browser

    async def _give_back(self, browser: Browser, place: object) -> None:
        """Browsers with no tab left are ended, but for one."""
        self._places.get(browser, set()).discard(place)
        empty = [one for one, used in self._places.items() if not used]
        kept = next((one for one in empty if one.alive), None)
        await self._end([one for one in empty if one is not kept])

    async def _end(self, browsers: list[Browser]) -> None:
        for browser in browsers:
            del self._places[browser]
        await asyncio.gather(*(browser.close() for browser in browsers))

    async def start(self, fonts: FontSet, screen: Screen) -> EditorDriver:
        browser = await self._take_place(place := object())
        driver = EditorDriver(self._app, browser, fonts, screen, partial(self._give_back, browser, place))
        try:
            await driver.prepare()
        except BaseException:
            await driver.destroy()
            raise
        return driver

    def status(self) -> dict[str, Any]:
        return {}

    async def close(self) -> None:
        await self._end(list(self._places))
