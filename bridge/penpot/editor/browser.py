"""One headless Chromium, logged in to Penpot as one profile."""

from __future__ import annotations

import asyncio
import json
import os
import shutil
import signal
from contextlib import suppress
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

from playwright.async_api import Browser, BrowserContext, CDPSession, Playwright, async_playwright
from playwright.async_api import Error as BrowserError

from bridge import resources
from bridge.actions.types import Screen
from bridge.chromium import INSTALL, first_line, on_path
from bridge.errors import SandboxLost
from bridge.penpot.api.rpc import COOKIE, Account
from bridge.penpot.settings import PenpotSettings
from bridge.penpot.stack.site import Site
from bridge.sandboxes.provider import Check

_FIX = f"{INSTALL}, or set BRIDGE_PENPOT_CHROMIUM"
_NOWHERE = "blocked.invalid"
_CLOSE_S = 5


@cache
def script(name: str) -> str:
    return (resources.APPS / "penpot" / f"{name}.js").read_text()


async def find_chromium(penpot: PenpotSettings) -> Check:
    """When it is found, `detail` is its path."""
    if penpot.chromium:
        found = shutil.which(penpot.chromium)
        return Check("chromium", bool(found), found or f"BRIDGE_PENPOT_CHROMIUM: {penpot.chromium} is no program", _FIX)
    if not (found := on_path()):
        async with async_playwright() as playwright:
            found = shutil.which(playwright.chromium.executable_path)
    return Check("chromium", bool(found), found or "not on PATH, and Playwright has none of its own", _FIX)


def _confinement(site: Site) -> list[str]:
    """All but Penpot's origin goes to a proxy that does not exist. Unlike request routing, this holds for sockets."""
    parts = urlsplit(site.url)
    host = f"[{parts.hostname}]" if ":" in (parts.hostname or "") else parts.hostname
    port = parts.port or (443 if parts.scheme == "https" else 80)
    return [
        f"--proxy-server=http://{_NOWHERE}",
        f"--proxy-bypass-list=<-loopback>;{host}:{port}",
        f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {parts.hostname}",
        "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    ]


class Chromium:
    """Sessions never share a browser: even separate contexts would share its clipboard."""

    context: BrowserContext
    devtools: CDPSession  # of the whole browser

    def __init__(self, playwright: Playwright) -> None:
        self._playwright = playwright
        self._browser: Browser | None = None
        self.pid: int | None = None

    @classmethod
    async def launch(
        cls, program: str, account: Account, screen: Screen, *, confined: bool, fontconfig: Path | None = None
    ) -> Chromium:
        cookie, site = await account.browser_cookie(), account.site
        chromium = cls(await async_playwright().start())
        try:
            # The site's headers go with every request, so they must never meet another origin.
            flags = _confinement(site) if confined or site.headers else []
            browser = chromium._browser = await chromium._playwright.chromium.launch(
                executable_path=program,
                args=[*flags, "--disable-smooth-scrolling", "--font-render-hinting=none", "--disable-lcd-text"],
                ignore_default_args=["--hide-scrollbars"],
                env={**os.environ, **({"FONTCONFIG_FILE": str(fontconfig)} if fontconfig else {})},
                handle_sigint=False,  # the last save still needs the browser
                handle_sigterm=False,
                handle_sighup=False,
            )
            chromium.devtools = await browser.new_browser_cdp_session()
            processes = await chromium.devtools.send("SystemInfo.getProcessInfo")
            chromium.pid = next(process["id"] for process in processes["processInfo"] if process["type"] == "browser")
            chromium.context = await browser.new_context(
                viewport={"width": screen.width, "height": screen.height},
                locale="en-US",
                extra_http_headers=dict(site.headers),
                permissions=["clipboard-read", "clipboard-write"],
                accept_downloads=False,
            )
            await chromium.context.add_cookies(
                [{"name": COOKIE, "value": cookie, "url": f"{site.url}/", "httpOnly": True}]
            )
        except BaseException as error:
            await chromium.close()
            if isinstance(error, BrowserError):
                raise SandboxLost(f"{program} did not start: {first_line(error)}") from None
            raise
        return chromium

    @property
    def alive(self) -> bool:
        return self._browser is not None and self._browser.is_connected()

    async def run_in_every_page(self, name: str, argument: object = None) -> None:
        """Calls a script of apps/penpot before the page's own."""
        await self.context.add_init_script(f"({script(name).rstrip().removesuffix(';')})({json.dumps(argument)})")

    def kill(self) -> None:
        """At once. Whatever waits for the browser then fails."""
        if self.alive:
            self._kill()

    def _kill(self) -> None:
        if self.pid:
            with suppress(OSError):
                (os.killpg if os.getpgid(self.pid) == self.pid else os.kill)(self.pid, signal.SIGKILL)

    async def close(self) -> None:
        """It never fails, and may be called twice."""
        browser, self._browser = self._browser, None
        if browser and browser.is_connected():
            try:
                await asyncio.wait_for(browser.close(), _CLOSE_S)
            except Exception:  # a dead Playwright driver raises the bare class
                self._kill()
        with suppress(Exception):
            await asyncio.wait_for(self._playwright.stop(), 2 * _CLOSE_S)
