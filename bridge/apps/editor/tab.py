"""The editor's page in a tab of its own. It has no network: each of its requests is answered here."""

from __future__ import annotations

import asyncio
import base64
import json
import logging
import mimetypes
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.resources import files
from typing import Any
from urllib.parse import unquote, urlsplit

from bridge.actions.types import Screen
from bridge.apps.editor.browser import Browser, Json
from bridge.apps.editor.framebuffer import Framebuffer, css, new_mark
from bridge.errors import SandboxLost
from bridge.sandboxes.background import BackgroundTasks

log = logging.getLogger(__name__)

Answer = Callable[[str, bytes], tuple[bytes, str]]
"""From a request's path and body to the reply's content and media type. It runs in a thread."""

_ADDRESS = "http://editor.invalid/index.html"
_POLICY = "default-src 'self'; img-src 'self' data: blob:; style-src 'self' 'unsafe-inline'"
_PNG = {"format": "png", "optimizeForSpeed": True}
_FRAME_S = 30
_FIRST_FRAMES = 3
_CLOSE_S = 5


@cache
def _page_files() -> dict[str, tuple[bytes, str]]:
    return {
        f"/{file.name}": (file.read_bytes(), mimetypes.types_map[suffix])
        for file in files(__package__).joinpath("page").iterdir()
        if (suffix := file.name[file.name.rfind(".") :]) in (".html", ".css", ".js")
    }


class Tab:
    def __init__(self, browser: Browser, answer: Answer) -> None:
        self._browser, self._answer = browser, answer
        self._target = self._session = ""
        self._tasks = BackgroundTasks()
        self._unhandled: list[asyncio.Future[Json]] = []
        self._ends_with_move = False
        self._framebuffer: Framebuffer | None = None
        self._failure: BaseException | None = None

    async def load(self, screen: Screen) -> None:
        browser, size = self._browser, {"width": screen.width, "height": screen.height}
        window = {"url": "about:blank", "newWindow": True, "enableBeginFrameControl": browser.frames_on_request}
        self._target = (await browser.send("", "Target.createTarget", window | size))["targetId"]
        attached = await browser.send("", "Target.attachToTarget", {"targetId": self._target, "flatten": True})
        self._session = attached["sessionId"]
        browser.listen(self._session, self._hear)
        await asyncio.gather(
            self.send("Inspector.enable"),
            self.send("Fetch.enable"),
            self.send("Emulation.setDeviceMetricsOverride", size | {"deviceScaleFactor": 1, "mobile": False}),
            self.send("Emulation.setFocusEmulationEnabled", {"enabled": True}),
        )
        await self.send("Page.navigate", {"url": _ADDRESS})
        await self._evaluate("import('/main.js').then((main) => void (window.editor = main))")
        if browser.frames_on_request:
            self._framebuffer = await self._find_framebuffer(screen)

    def send(self, method: str, parameters: Json | None = None) -> asyncio.Future[Json]:
        return self._browser.send(self._session, method, parameters or {})

    async def give_input(self, method: str, parameters: Json) -> None:
        """It does not wait: the page takes input in order, and `catch_up` waits for all of it."""
        self._unhandled.append(self.send(method, parameters))
        self._ends_with_move = parameters.get("type") == "mouseMoved"

    async def catch_up(self) -> None:
        if self._ends_with_move:  # a move waits for the next frame, unless other input follows it
            await self.give_input("Input.dispatchKeyEvent", {"type": "keyUp", "key": "Unidentified"})
        await asyncio.gather(*self._unhandled)
        self._unhandled.clear()

    async def call(self, function: str, *arguments: object) -> Any:
        """One that main.js exports, once the input so far has been handled."""
        if self._unhandled:
            await self.catch_up()
        return await self._evaluate(f"editor.{function}(...JSON.parse({json.dumps(json.dumps(arguments))}))")

    async def check(self) -> None:
        """Unlike all else here, it may be called during a step."""
        await self._evaluate("editor.check()")

    async def _evaluate(self, expression: str) -> Any:
        reply = await self.send(
            "Runtime.evaluate", {"expression": expression, "awaitPromise": True, "returnByValue": True}
        )
        if self._failure:
            raise SandboxLost(f"the editor's page could not be answered: {self._failure!r:.200}")
        if thrown := reply.get("exceptionDetails"):
            raise SandboxLost(f"the editor's page failed: {thrown.get('exception', {}).get('description', ''):.400}")
        return reply["result"].get("value")

    async def _find_framebuffer(self, screen: Screen) -> Framebuffer | None:
        await self.call("flood", css(mark := new_mark()))
        for _ in range(_FIRST_FRAMES):
            await self._tasks.do(self._draw_frame({}))
            if found := await asyncio.to_thread(Framebuffer.find, self._browser.pid, screen, mark):
                return found
        return None

    async def picture(self) -> bytes:
        """A PNG that shows the effect of all input so far."""
        if self._framebuffer:
            await self.call("settleWithMark", css(mark := new_mark()))
            await self._tasks.do(self._draw_frame({}))
            if png := await asyncio.to_thread(self._framebuffer.png, mark):
                return png
            log.warning("a tab's frame was not where it used to be, so its steps will be slower")
            self._framebuffer = None
        await self.call("settleWithMark", None)
        data = None
        while not data:  # the first frames after a load have no picture yet
            if self._browser.frames_on_request:
                data = (await self._tasks.do(self._draw_frame({"screenshot": _PNG}))).get("screenshotData")
            else:
                data = (await self.send("Page.captureScreenshot", _PNG))["data"]
        return base64.b64decode(data)

    async def _draw_frame(self, options: Json) -> Json:
        async with self._browser.drawing:
            try:
                return await asyncio.wait_for(self.send("HeadlessExperimental.beginFrame", options), _FRAME_S)
            except TimeoutError:  # the other tabs wait for this one
                await self._end()
                raise SandboxLost(f"the editor's page drew no frame in {_FRAME_S} s") from None

    def _hear(self, method: str, event: Json) -> None:
        if method != "Fetch.requestPaused":
            return
        path = unquote(urlsplit(event["request"]["url"]).path)
        if file := _page_files().get(path):
            self._fulfil(event["requestId"], 200, *file)
        else:
            parts = event["request"].get("postDataEntries", ())
            body = b"".join(base64.b64decode(part["bytes"]) for part in parts)
            self._tasks.start(self._pass_on(event["requestId"], path, body))

    async def _pass_on(self, request: str, path: str, body: bytes) -> None:
        try:
            self._fulfil(request, 200, *await asyncio.to_thread(self._answer, path, body))
        except Exception as error:  # the page and the document may now disagree, so the episode cannot be scored
            self._failure = error
            self._fulfil(request, 500, b"", "text/plain")

    def _fulfil(self, request: str, status: int, content: bytes, media_type: str) -> None:
        headers = {"Content-Type": f"{media_type}; charset=utf-8", "Content-Security-Policy": _POLICY}
        reply = {
            "requestId": request,
            "responseCode": status,
            "responseHeaders": [{"name": name, "value": value} for name, value in headers.items()],
            "body": base64.b64encode(content).decode(),
        }
        self.send("Fetch.fulfillRequest", reply)

    async def _end(self) -> None:
        if self._session:
            self._browser.forget(self._session)
        with suppress(SandboxLost, TimeoutError):
            await asyncio.wait_for(self._browser.send("", "Target.closeTarget", {"targetId": self._target}), _CLOSE_S)

    async def close(self) -> None:
        async with self._browser.drawing:  # not in the middle of a frame
            await self._end()
        await self._tasks.cancel()
