"""One headless Chromium, reached over its DevTools pipe.

Playwright would put a Node process in the path of every frame, and cannot have frames drawn on request.
"""

from __future__ import annotations

import asyncio
import json
import os
import shutil
import signal
import socket
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from bridge import limits
from bridge.errors import SandboxLost

Json = dict[str, Any]
Listener = Callable[[str, Json], None]

_FLAGS = (
    "--headless", "--no-sandbox", "--remote-debugging-pipe", "--no-startup-window", "--no-first-run", "--lang=en-US",
    # It has no network: pages get everything from us.
    "--host-resolver-rules=MAP * ~NOTFOUND", "--proxy-server=http://blocked.invalid", "--proxy-bypass-list=<-loopback>",
    "--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-default-apps",
    "--disable-extensions", "--disable-breakpad", "--password-store=basic", "--use-mock-keychain",
    # Equal input gives equal pixels.
    "--disable-gpu", "--force-color-profile=srgb", "--font-render-hinting=none", "--disable-lcd-text",
    "--disable-partial-raster", "--disable-checker-imaging", "--disable-smooth-scrolling",
    # Fewer processes, and tiles as wide as the bars that change, make a frame quicker.
    "--in-process-gpu", "--enable-features=NetworkServiceInProcess2", "--default-tile-width=1280",
    "--default-tile-height=64",
    "--disable-features=DeferRendererTasksAfterInput",  # it would hold a picture back for 50 ms
    # An episode that waits for its agent is no background tab, and shares its process with no other.
    "--disable-renderer-backgrounding", "--disable-backgrounding-occluded-windows", "--renderer-process-limit=10000",
    "--disable-ipc-flooding-protection", "--disable-hang-monitor", "--disable-dev-shm-usage",
    "--js-flags=--max-old-space-size=512 --max-semi-space-size=1",
)  # fmt: skip
_FRAMES_ON_REQUEST = ("--enable-begin-frame-control", "--run-all-compositor-stages-before-draw")
_PIPE_ON_STDIN = 'exec "$@" 3<&0 4>&0 </dev/null'
_START_S = 60


class Browser:
    """It ends by itself when this process does, since its pipe closes."""

    pid: int  # of the browser itself, which a script may have started

    def __init__(
        self, process: asyncio.subprocess.Process, reader: asyncio.StreamReader, writer: asyncio.StreamWriter,
        profile: Path, frames_on_request: bool,
    ) -> None:  # fmt: skip
        self._process, self._writer, self._profile = process, writer, profile
        self.frames_on_request = frames_on_request
        self.drawing = asyncio.Lock()  # Chromium crashes if two of its tabs are asked for a frame at once
        self._ids = count(1)
        self._waiting: dict[int, tuple[str, asyncio.Future[Json]]] = {}
        self._listeners: dict[str, Listener] = {}
        self._reading = asyncio.create_task(self._read(reader))

    @classmethod
    async def launch(cls, program: str, fontconfig: Path) -> Browser:
        on_request = "headless" in Path(program).name and sys.platform == "linux"
        profile = Path(tempfile.mkdtemp(prefix="bridge-editor-"))
        environment = {name: value for name, value in os.environ.items() if name in ("PATH", "LD_LIBRARY_PATH")}
        ours, theirs = socket.socketpair()
        with theirs, (profile / "log").open("wb") as log:
            process = await asyncio.create_subprocess_exec(
                "/bin/sh", "-c", _PIPE_ON_STDIN, "sh", program, *_FLAGS, *(_FRAMES_ON_REQUEST if on_request else ()),
                f"--user-data-dir={profile}", stdin=theirs.fileno(), stdout=log, stderr=log, start_new_session=True,
                env=environment | {"HOME": str(profile), "FONTCONFIG_FILE": str(fontconfig)},
            )  # fmt: skip
        streams = await asyncio.open_unix_connection(sock=ours, limit=limits.FILE_BYTES)
        browser = cls(process, *streams, profile, on_request)
        try:
            told = await asyncio.wait_for(browser.send("", "SystemInfo.getProcessInfo", {}), _START_S)
            browser.pid = next(one["id"] for one in told["processInfo"] if one["type"] == "browser")
        except BaseException as error:
            said = (profile / "log").read_text(errors="replace").strip().rpartition("\n")[2]
            await browser.close()
            if isinstance(error, SandboxLost | TimeoutError):
                raise SandboxLost(f"{program} did not start: {said[:200] or 'no answer in time'}") from None
            raise
        return browser

    @property
    def alive(self) -> bool:
        return not self._reading.done()

    def send(self, session: str, method: str, parameters: Json) -> asyncio.Future[Json]:
        """It is sent at once, so commands arrive in the order of the calls. The browser's own session is ""."""
        reply: asyncio.Future[Json] = asyncio.get_running_loop().create_future()
        reply.add_done_callback(lambda done: done.cancelled() or done.exception())
        if not self.alive or (session and session not in self._listeners):
            reply.set_exception(SandboxLost("the editor's page has ended"))
            return reply
        message = {"id": (number := next(self._ids)), "method": method, "params": parameters}
        self._waiting[number] = session, reply
        self._writer.write(json.dumps(message | ({"sessionId": session} if session else {})).encode() + b"\0")
        return reply

    def listen(self, session: str, listener: Listener) -> None:
        self._listeners[session] = listener

    def forget(self, session: str) -> None:
        """Whatever waits for the session fails, as will all that is sent to it."""
        self._listeners.pop(session, None)
        for number in [number for number, (owner, _) in self._waiting.items() if owner == session]:
            if not (reply := self._waiting.pop(number)[1]).done():
                reply.set_exception(SandboxLost("the editor's page has ended"))

    async def _read(self, reader: asyncio.StreamReader) -> None:
        try:
            with suppress(asyncio.IncompleteReadError, ConnectionError):
                while True:
                    self._take(json.loads((await reader.readuntil(b"\0"))[:-1]))
        finally:
            for session in ("", *self._listeners):
                self.forget(session)

    def _take(self, message: Json) -> None:
        method, parameters = message.get("method"), message.get("params", {})
        if method in ("Inspector.targetCrashed", "Target.detachedFromTarget"):
            self.forget(parameters.get("sessionId") or message["sessionId"])
        elif method and (listener := self._listeners.get(message.get("sessionId", ""))):
            listener(method, parameters)
        elif (waiting := self._waiting.pop(message.get("id", 0), None)) and not waiting[1].done():
            if "error" in message:
                waiting[1].set_exception(SandboxLost(f"Chromium refused a command: {message['error']['message']}"))
            else:
                waiting[1].set_result(message["result"])

    async def close(self) -> None:
        self._reading.cancel()
        self._writer.close()
        if self._process.returncode is None:
            with suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)
        await self._process.wait()
        await asyncio.to_thread(shutil.rmtree, self._profile, ignore_errors=True)
