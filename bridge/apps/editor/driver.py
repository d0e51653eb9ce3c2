"""One episode in the built-in editor: a tab, and the document that it edits."""

from __future__ import annotations

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from typing import Any

from bridge.actions import waiting_s
from bridge.actions.types import Input, Screen, Type
from bridge.apps.driver import App, Frame, FrameKind, Native
from bridge.apps.editor.appearance import arranged
from bridge.apps.editor.browser import Browser
from bridge.apps.editor.devices import EditorDevices
from bridge.apps.editor.document import Document, Edit
from bridge.apps.editor.tab import Tab
from bridge.design import Design, assets
from bridge.design.files import read_json, write_json
from bridge.design.fonts import FontSet
from bridge.errors import ReadFailed, SandboxLost
from bridge.protocol.episodes import Appearance

VERSION = "1"
"""Raise it when the same actions could give another screen or document: forks of older recordings are then refused."""

_ANSWER_S = 120
_PER_CHARACTER_S = 0.2


class EditorDriver:
    version = VERSION
    _document: Document

    def __init__(
        self, app: App, browser: Browser, fonts: FontSet, screen: Screen, give_back: Callable[[], Awaitable[None]]
    ) -> None:
        self.app, self.screen, self._fonts, self._give_back = app, screen, fonts, give_back
        self.tab = Tab(browser, self._answer)
        self._devices = EditorDevices(self.tab, screen)
        self._appearance = Appearance(skin="figma", theme="light", file_dialog="mac")
        self._files: Mapping[str, bytes] = {}
        self._png = b""

    @asynccontextmanager
    async def _in_time(self, more_s: float = 0) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(_ANSWER_S + more_s):
                yield
        except TimeoutError:
            raise SandboxLost(f"the editor's page has not answered for {_ANSWER_S + more_s:.0f} s") from None

    def _answer(self, path: str, body: bytes) -> tuple[bytes, str]:
        if path == "/edit":
            return json.dumps(self._document.apply(Edit.model_validate_json(body))).encode(), "application/json"
        picture = self._document.picture(path.removeprefix("/pictures/"))
        return picture, "image/png" if picture.startswith(b"\x89PNG") else "image/jpeg"

    async def prepare(self) -> None:
        async with self._in_time():
            await self.tab.load(self.screen)

    def restyle(self, appearance: Appearance) -> None:
        self._appearance = appearance

    async def open(self, start: Design, files: Mapping[str, bytes]) -> Frame:
        self._files = files
        async with self._in_time():
            await self.tab.call("build", arranged(self._appearance))
        return await self.write(start)

    async def write(self, design: Design) -> Frame:
        await self.release()
        async with self._in_time():
            document = await asyncio.to_thread(Document, design, self._files, self._fonts)
            opening = await asyncio.to_thread(document.opening)
            self._document = document
            await self.tab.call("open", opening)
            frame = await self._frame()
        self.tab.send("HeapProfiler.collectGarbage")  # a page that waits for its agent would keep what loading left
        return frame

    async def reopen(self, native: bytes) -> None:
        await self.write(await asyncio.to_thread(read_json, native))

    async def act(self, actions: Sequence[Input]) -> Frame:
        typed = sum(len(action.text) for action in actions if isinstance(action, Type))
        async with self._in_time(waiting_s(actions) + _PER_CHARACTER_S * typed):
            for index, action in enumerate(actions):
                if index:
                    await self.tab.call("settle")
                await self._devices.perform(action)
            if actions:  # even a wait, during which a held button may scroll a list
                return await self._frame()
        return Frame(await self.screenshot("png"), True, self._devices.position)

    async def _frame(self) -> Frame:
        self._png = await self.tab.picture()
        return Frame(self._png, True, self._devices.position)

    async def release(self) -> None:
        async with self._in_time():
            if await self._devices.release():
                await self._frame()

    async def screenshot(self, kind: FrameKind) -> bytes:
        """Nothing on the page moves by itself, so the last step's picture still holds."""
        await self.check()
        return self._png if kind == "png" else await asyncio.to_thread(assets.as_jpeg, self._png)

    async def read(self) -> Native:
        await self.check()
        return Native(await asyncio.to_thread(write_json, self._document.design))

    async def pending(self) -> tuple[str, ...]:
        async with self._in_time():
            typing = await self.tab.call("hasUnconfirmedField")
        return ("a value that was typed into a field counts only after Enter or Tab",) if typing else ()

    async def export(self, width: int, height: int) -> bytes:
        async with self._in_time():
            return assets.from_uri(await self.tab.call("exportPng", width, height))

    async def convert(self, document: bytes, job: dict[str, Any]) -> list[bytes]:
        raise ReadFailed("the editor's files are read without the app, so it takes no jobs")

    async def check(self) -> None:
        async with self._in_time():
            await self.tab.check()

    async def destroy(self) -> None:
        await self.tab.close()
        await self._give_back()
