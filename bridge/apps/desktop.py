"""Drives any desktop app, in a sandbox of any provider."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from bridge.actions import waiting_s
from bridge.actions.types import Input, Screen
from bridge.apps.driver import App, Frame, FrameKind, Native
from bridge.design import Design
from bridge.design.fonts import FontSet
from bridge.errors import ReadFailed, SandboxLost
from bridge.sandboxes import Provider, Sandbox
from bridge.sandboxes.guest import SLOWEST_REQUEST_S, convert_in, start_guest
from bridge.sandboxes.provider import Check, require

_SLOWEST_BATCH_S = 1800  # each wait within it has its own deadline, and the channel notices a frozen desktop
_PER_ACTION_S = 20
_HEALTH_S = 30
_CACHED_FONT_SETS = 16


class DesktopDriver:
    def __init__(self, app: App, sandbox: Sandbox, fonts: FontSet, screen: Screen) -> None:
        self.app, self.sandbox, self.screen = app, sandbox, screen
        self.version = ""
        self.caches: bytes | None = None  # see `start`
        self._fonts, self._request = fonts, sandbox.channel.request
        self._frames: dict[str, tuple[int, bytes]] = {}  # the latest of each kind, with its serial number

    @classmethod
    async def start(
        cls, app: App, provider: Provider, fonts: FontSet, screen: Screen | None, caches: bytes | None = None
    ) -> DesktopDriver:
        """With no screen the app is not launched, and only `convert` works.

        `caches` are an earlier desktop's, and make the start quicker. If they are empty or do not suit this desktop,
        it makes others, which are then the driver's `caches`. The host never looks into them.
        """
        try:
            sandbox = await start_guest(provider, app.name, app.programs, fonts, app.guest)
            driver = cls(app, sandbox, fonts, screen or Screen(0, 0))
            if screen:
                await driver._launch(caches)
        except ReadFailed as error:
            raise SandboxLost(f"{app.title} did not start: {error}") from None
        return driver

    async def _launch(self, caches: bytes | None) -> None:
        try:
            blank = self.app.write(Design(width=800, height=600), self._fonts)
            blobs = [blank] if caches is None else [blank, caches]
            started, made = await self._request(
                "start", blobs, timeout_s=SLOWEST_REQUEST_S, programs=self.app.programs, **asdict(self.screen)
            )
        except BaseException:
            await self.destroy()
            raise
        self.version = started["version"]
        self.caches = made[0] if made else caches

    async def open(self, start: Design, files: Mapping[str, bytes]) -> Frame:
        await self._request("put_assets", list(files.values()), names=list(files))
        return await self._load(self.app.write(start, self._fonts), untouched=True)

    async def write(self, design: Design) -> Frame:
        return await self._load(await asyncio.to_thread(self.app.write, design, self._fonts), untouched=False)

    async def reopen(self, native: bytes) -> None:
        await self._load(native, untouched=True)

    async def _load(self, document: bytes, untouched: bool) -> Frame:
        result, png = await self._framed("load", "png", [document], timeout_s=SLOWEST_REQUEST_S, untouched=untouched)
        return Frame(png, result["settled"])

    async def act(self, actions: Sequence[Input]) -> Frame:
        timeout_s = _SLOWEST_BATCH_S + waiting_s(actions) + _PER_ACTION_S * len(actions)
        result, png = await self._framed("act", "png", timeout_s=timeout_s, actions=list(map(asdict, actions)))
        return Frame(png, result["settled"], tuple(result["cursor"]))

    async def release(self) -> None:
        await self._request("release")

    async def screenshot(self, kind: FrameKind) -> bytes:
        return (await self._framed("frame", kind, timeout_s=_HEALTH_S))[1]

    async def _framed(
        self, op: str, kind: FrameKind, blobs: Sequence[bytes] = (), **params: Any
    ) -> tuple[dict[str, Any], bytes]:
        """A request whose reply holds the screen, unless we have that frame already."""
        serial, frame = self._frames.get(kind, (-1, b""))
        result, sent = await self._request(op, blobs, frame={"kind": kind, "known": serial}, **params)
        if sent:
            frame = sent[0]
            self._frames[kind] = result["serial"], frame
        return result, frame

    async def read(self) -> Native:
        notes, (data,) = await self._request("read", timeout_s=SLOWEST_REQUEST_S)
        return Native(data, tuple(notes["warnings"]))

    async def pending(self) -> tuple[str, ...]:
        return tuple((await self._request("pending", timeout_s=SLOWEST_REQUEST_S))[0]["warnings"])

    async def export(self, width: int, height: int) -> bytes:
        return (await self._request("export", timeout_s=SLOWEST_REQUEST_S, width=width, height=height))[1][0]

    async def convert(self, document: bytes, job: dict[str, Any]) -> list[bytes]:
        return await convert_in(self.sandbox, document, job)

    async def check(self) -> None:
        await self._request("health", timeout_s=_HEALTH_S)

    async def destroy(self) -> None:
        await self.sandbox.destroy()


class DesktopLauncher:
    def __init__(self, app: App, provider: Provider) -> None:
        self._app, self._provider = app, provider
        self._caches: dict[tuple[Path, ...], bytes] = {}  # by the fonts' files, the last used last

    @property
    def place(self) -> str:
        return self._provider.name

    async def check(self) -> list[Check]:
        return await self._provider.check(self._app.programs)

    async def open(self) -> None:
        self._provider = await self._provider.choose(self._app.programs)
        require(await self.check(), self._app.title)
        await self._provider.prepare()

    async def start(self, fonts: FontSet, screen: Screen) -> DesktopDriver:
        files = tuple(fonts.files)
        driver = await DesktopDriver.start(self._app, self._provider, fonts, screen, self._caches.get(files, b""))
        self._caches.pop(files, None)
        self._caches[files] = driver.caches or b""
        if len(self._caches) > _CACHED_FONT_SETS:
            del self._caches[next(iter(self._caches))]
        return driver

    def status(self) -> dict[str, Any]:
        return {}

    async def close(self) -> None:
        pass
