"""Starts the editor's episodes, as tabs of one Chromium."""

from __future__ import annotations

import asyncio
import shutil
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
        self._browser: Browser | None = None
        self._launching = asyncio.Lock()

    async def check(self) -> list[Check]:
        found = await _find_program()
        return [Check("chromium", bool(found), found or "not on PATH, and Playwright has none of its own", _FIX)]

    async def open(self) -> None:
        require(checks := await self.check(), "the editor")
        self._program = checks[0].detail

    async def _running_browser(self) -> Browser:
        async with self._launching:
            if not (self._browser and self._browser.alive):
                await self.close()
                # Only the editor's own labels use these. A design's letters come to the page as outlines.
                folder = self._settings.make_home() / "browser-fonts"
                config = await asyncio.to_thread(lambda: font_config(default_fonts(), folder))
                self._browser = await Browser.launch(self._program, config)
            return self._browser

    async def start(self, fonts: FontSet, screen: Screen) -> EditorDriver:
        driver = EditorDriver(self._app, await self._running_browser(), fonts, screen)
        try:
            await driver.prepare()
        except BaseException:
            await driver.destroy()
            raise
        return driver

    def status(self) -> dict[str, Any]:
        return {}

    async def close(self) -> None:
        browser, self._browser = self._browser, None
        if browser:
            await browser.close()
