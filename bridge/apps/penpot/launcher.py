"""Starts Penpot episodes on one shared stack."""

from __future__ import annotations

import asyncio
from contextlib import AsyncExitStack
from typing import Any

from playwright.async_api import Error as BrowserError

from bridge.actions.types import Screen
from bridge.apps.driver import App
from bridge.apps.penpot.driver import PenpotDriver
from bridge.chromium import first_line
from bridge.design.browser_fonts import font_config
from bridge.design.fonts import FontSet
from bridge.errors import ReadFailed, SandboxLost, SetupError
from bridge.penpot import state
from bridge.penpot.api.profiles import fresh_profile
from bridge.penpot.editor.browser import Chromium, find_chromium
from bridge.penpot.settings import PenpotSettings
from bridge.penpot.stack.places import choose_place
from bridge.penpot.stack.site import Site
from bridge.penpot.stack.versions import naming_versions
from bridge.sandboxes.provider import Allowance, Check, Provider, require
from bridge.settings import Settings


class PenpotLauncher:
    def __init__(self, app: App, settings: Settings, provider: Provider) -> None:
        self._app, self._settings, self._penpot = app, settings, PenpotSettings.load()
        self._place = choose_place(settings, self._penpot, provider)
        self._site: Site | None = None
        self._program = ""

    @property
    def place(self) -> str:
        return self._place.name

    async def check(self) -> list[Check]:
        return [*await self._place.check(), await find_chromium(self._penpot)]

    async def open(self) -> None:
        require(checks := await self.check(), "Penpot")
        self._program = checks[-1].detail
        self._site = await self._place.acquire()

    async def start(self, fonts: FontSet, screen: Screen) -> PenpotDriver:
        try:
            site = self._site = await self._place.acquire()
        except SetupError as error:  # it was up once, so it may be again
            raise SandboxLost(str(error)) from None
        site = await site.identified()
        async with AsyncExitStack() as cleanup:
            with naming_versions(site.version):
                try:
                    account, _ = await fresh_profile(self._settings, site, cleanup, mcp=False)
                    config = await asyncio.to_thread(font_config, fonts, state.folder(self._settings) / "fonts")
                    chromium = await Chromium.launch(self._program, account, screen, confined=True, fontconfig=config)
                    cleanup.push_async_callback(chromium.close)
                    driver = PenpotDriver(self._app, screen, fonts, account, chromium, Allowance.of(self._settings))
                    await driver.prepare(cleanup)
                except (ReadFailed, BrowserError) as error:
                    raise SandboxLost(f"Penpot did not start an episode: {first_line(error)}") from None
            return driver

    def status(self) -> dict[str, Any]:
        return {"url": self._site.url} if self._site else {}

    async def close(self) -> None:
        await self._place.release()
