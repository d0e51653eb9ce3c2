"""Holds a workspace open with its MCP plugin connected, repairs it, and passes calls to it."""

from __future__ import annotations

import asyncio
import itertools
import json
import math
import time
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from typing import Any, Literal

from playwright.async_api import Error as BrowserError

from bridge.chromium import first_line
from bridge.errors import BridgeError, ReadFailed, SandboxLost, SetupError
from bridge.penpot.api.rpc import Account, Json
from bridge.penpot.editor.address import Address
from bridge.penpot.editor.browser import Chromium
from bridge.penpot.editor.edits import Edits
from bridge.penpot.editor.watchdog import BrowserWatchdog
from bridge.penpot.editor.workspace import MARK_LAG_S, SAVE_QUIET_S, UNSAVED_MARK, Workspace
from bridge.penpot.pin.replies import McpReply
from bridge.penpot.pin.upstream import Upstream
from bridge.penpot.settings import PenpotSettings
from bridge.sandboxes.channel import AppFailed
from bridge.sandboxes.provider import Allowance

_PROBE = {"name": "execute_code", "arguments": {"code": "return penpot.currentFile?.id;\n"}}
_READ_ONLY = ("export_shape", "high_level_overview", "penpot_api_info")
_TRUSTED_S = 0.5  # a call that comes later than this after the last round trip is preceded by one
_CONNECT_S = 30
_ATTEMPT_S = 180
_ANSWER_S = 3
_START_ATTEMPTS = 3
_FIRST_BACKOFF_S, _LONGEST_BACKOFF_S = 0.25, 30
_REPAIRS_KEPT = 50
_RELOADED = "Penpot was reloaded before this call, so `storage` was emptied and the selection cleared."
_PAGE_GONE = "the page that was open is no longer in the file, so the first page is open now. The call did not run"
_EDITS_NOTES = {
    "lost": " The edits of the last few seconds before that were lost: look at the file and make them again.",
    "at_risk": " The edits of the last few seconds before that may have been lost: look at the file.",
}


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


@dataclass
class Repair:
    at: str
    cause: str
    action: Literal["reload", "new_browser"] = "reload"
    attempts: int = 0
    seconds: float | None = None  # None while it lasts
    edits: Edits | None = None  # what became of those made just before
    last_error: str | None = None


class Pin:
    """One tab for one token: a second connection would break the first."""

    def __init__(
        self,
        address: Address,
        account: Account,
        upstream: Upstream,
        launch: Callable[[], Awaitable[Chromium]],
        penpot: PenpotSettings,
        allowance: Allowance,
        on_change: Callable[[], None] = lambda: None,
    ) -> None:
        self.address, self.upstream, self._launch, self._penpot = address, upstream, launch, penpot
        self._account, self._allowance, self._on_change = account, allowance, on_change
        self._watchdog: BrowserWatchdog | None = None
        self._over_limit = self._page_gone = False
        self._untold: list[Repair] = []  # of which no client has heard
        self.state: Literal["starting", "ready", "repairing", "stopped"] = "starting"
        self.repairs: deque[Repair] = deque(maxlen=_REPAIRS_KEPT)
        self.repair_count = 0
        self.unsaved: list[Repair] = []  # unlike `repairs`, never cut short
        self.chromium: Chromium | None = None
        self.workspace: Workspace | None = None
        self._open_for_calls, self._wake = asyncio.Event(), asyncio.Event()
        self._fault: asyncio.Future[str] = asyncio.get_running_loop().create_future()
        self._in_flight: set[asyncio.Task[McpReply]] = set()
        self._answered_at = self.called_at = -math.inf
        self._look: asyncio.Task[None] | None = None
        self._supervisor: asyncio.Task[None] | None = None

    def describe(self) -> dict[str, Any]:
        repairs = list(map(asdict, self.repairs))
        return {
            "state": self.state,
            "file_id": self.address.file_id,
            "repair_count": self.repair_count,
            "repairs": repairs,
        }

    async def start(self) -> None:
        if (hello := await self.upstream.introduce()).outcome == "failed":
            raise SetupError(f"{hello.cause}; this Penpot needs the flag enable-mcp and its MCP server")
        for attempt in itertools.count(1):
            if not (problem := await self._try_to_open(new_browser=True)):
                break
            if attempt == _START_ATTEMPTS:
                raise SandboxLost(f"the workspace could not be pinned: {problem}")
            await asyncio.sleep(attempt)
        self._supervisor = asyncio.create_task(self._supervise())
        self._become("ready")
        self._open_for_calls.set()

    async def close(self) -> None:
        self._open_for_calls.clear()
        for task in (self._supervisor, self._look, *self._in_flight):
            if task:
                task.cancel()
                await asyncio.wait([task])
        self._become("stopped")
        await self._close_browser()

    async def _close_browser(self) -> None:
        if self._watchdog:
            await self._watchdog.close()
        if self.chromium:
            await self.chromium.close()

    def _become(self, state: Literal["ready", "repairing", "stopped"]) -> None:
        self.state = state
        self._on_change()

    async def call(self, params: Json, on_sent: Callable[[], None] = lambda: None) -> McpReply:
        """Runs a tool at most once. Cancelling it while it waits for a repair means that it never runs."""
        deadline = time.monotonic() + self._penpot.repair_wait_s
        if time.monotonic() - self._answered_at > _TRUSTED_S and not self._in_flight:
            self._doubt()
        while await self._ready_by(deadline):
            on_sent()
            sending = asyncio.create_task(self._send(params))
            self._in_flight.add(sending)
            sending.add_done_callback(self._in_flight.discard)
            reply = await asyncio.shield(sending)
            if reply.outcome != "not_sent":
                return reply
            await asyncio.sleep(0.05)
        cause = self.repairs[-1].last_error or self.repairs[-1].cause if self.repairs else "it does not answer"
        return McpReply.failure("not_sent", f"Penpot was not ready within {self._penpot.repair_wait_s:g} s: {cause}")

    def reload(self, cause: str) -> None:
        """Has the page saved and opened anew, as in any repair. Calls wait for that."""
        self._on_fault(cause)

    async def _ready_by(self, deadline: float) -> bool:
        while not self._open_for_calls.is_set() and (left := deadline - time.monotonic()) > 0:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._open_for_calls.wait(), left)
        return self._open_for_calls.is_set() and time.monotonic() < deadline

    async def _send(self, params: Json) -> McpReply:
        workspace = self.workspace
        assert workspace
        if self._page_gone:  # the call was written for another page
            self._page_gone = False
            return self._noted(McpReply.failure("failed", _PAGE_GONE))
        fault = self._fault
        reply = await self._unless_fault(params, fault)
        if reply.outcome != "not_sent" and params.get("name") not in _READ_ONLY:
            self.called_at = time.monotonic()
            workspace.touch()
            if reply.outcome != "unknown":
                reply = await self._accounted_for(reply, workspace, fault)
        if reply.outcome == "ok":
            self._answered_at = time.monotonic()
        elif reply.outcome != "failed":
            self._doubt()
        return self._noted(reply)

    def _noted(self, reply: McpReply) -> McpReply:
        """Tells the client what the repairs since its last call have cost it."""
        if not (self._untold and reply.outcome in ("ok", "failed") and "result" in reply.message):
            return reply
        fates, self._untold = {repair.edits for repair in self._untold}, []
        return reply.with_note(_RELOADED + next((note for fate, note in _EDITS_NOTES.items() if fate in fates), ""))

    async def _accounted_for(self, reply: McpReply, workspace: Workspace, fault: asyncio.Future[str]) -> McpReply:
        """A call is confirmed only once the page has said whether it left edits, so that their fate can be told."""
        if self._look:
            self._look.cancel()
        edits, asking = workspace.edits, asyncio.create_task(workspace.look_for_edits())
        before, edits.buffered = edits.buffered, edits.buffered or None
        either: list[asyncio.Future[Any]] = [asking, fault]
        done, _ = await asyncio.wait(either, timeout=self._penpot.probe_timeout_s, return_when=asyncio.FIRST_COMPLETED)
        asking.cancel()
        if edits.buffered is None and (not done or workspace.dead or workspace.reloaded):
            edits.buffered = before
            return McpReply.failure("unknown", "the page stopped answering as the call ended")
        self._look = asyncio.create_task(_keep_looking(workspace))
        return reply

    async def _unless_fault(self, params: Json, fault: asyncio.Future[str], timeout_s: float | None = None) -> McpReply:
        """When a page dies in the middle of a call, Penpot's server waits out its whole time limit."""
        if fault.done():
            return McpReply.failure("not_sent", fault.result())
        request = asyncio.create_task(self.upstream.request("tools/call", params))
        try:
            either: list[asyncio.Future[Any]] = [request, fault]
            await asyncio.wait(either, timeout=timeout_s, return_when=asyncio.FIRST_COMPLETED)
            if fault.done():
                await asyncio.wait([request], timeout=0.5)  # the answer may be on its way
            if request.done():
                return request.result()
            return McpReply.failure("unknown", fault.result() if fault.done() else "the page does not answer")
        finally:
            request.cancel()

    def _doubt(self) -> None:
        """Calls wait until a round trip has been made."""
        self._open_for_calls.clear()
        self._wake.set()

    def _on_fault(self, cause: str) -> None:
        if not self._fault.done():
            self._fault.set_result(cause)
            self._doubt()

    def _on_browser_fault(self, fault: AppFailed | SandboxLost) -> None:
        if isinstance(fault, AppFailed) and fault.ending == "limit":  # the workspace reports the others
            self._over_limit = True
            self._on_fault(str(fault))

    async def _probe(self) -> str | None:
        """What is wrong, if anything. Only a round trip that names the right file proves health."""
        reply = await self._unless_fault(_PROBE, self._fault, self._penpot.probe_timeout_s)
        if reply.outcome != "ok":
            return reply.cause
        with suppress(ValueError, AttributeError):
            if json.loads(reply.text).get("result") == self.address.file_id:
                self._answered_at = time.monotonic()
                return await self._loss()
        return "the plugin answers from another file"

    async def _loss(self) -> str | None:
        if not (self.workspace and self.workspace.edits.failed):
            return None
        try:
            return await asyncio.wait_for(self.workspace.loss(), self._penpot.probe_timeout_s)
        except (BrowserError, TimeoutError) as error:
            return first_line(error)

    async def _supervise(self) -> None:
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._wake.wait(), self._penpot.probe_every_s)
            if self._in_flight and not self._wake.is_set():
                continue  # a page that is busy with a call is not broken
            self._open_for_calls.clear()
            while self._in_flight:
                await asyncio.wait(self._in_flight)
            self._wake.clear()
            if cause := await self._probe():
                await self._repair(cause)
            if not self._wake.is_set():
                self._open_for_calls.set()

    async def _repair(self, cause: str) -> None:
        began, repair = time.monotonic(), Repair(now(), cause)
        self.repairs.append(repair)
        self.repair_count += 1
        self._become("repairing")
        old = self.workspace
        assert old
        self.address = replace(self.address, page_id=old.address.page_id)
        saved = await self._save_first(old)
        backoff = _FIRST_BACKOFF_S
        while True:
            hello = await self.upstream.introduce()
            problem = None if hello.outcome == "ok" else hello.cause  # a plugin that finds no server never retries
            if not problem:
                if repair.attempts or self._over_limit or not (self.chromium and self.chromium.alive):
                    repair.action = "new_browser"
                repair.attempts += 1
                if not (problem := await self._try_to_open(repair.action == "new_browser")):
                    break
            repair.last_error = problem
            self._on_change()
            await asyncio.sleep(backoff)
            backoff = min(2 * backoff, _LONGEST_BACKOFF_S)
        # Only now is the old page surely gone, and the backend surely up.
        repair.edits = "saved" if saved else await old.edits.fate(self._account, self.address.file_id)
        if repair.edits != "saved":
            self.unsaved.append(repair)
        self._untold.append(repair)
        repair.seconds = round(time.monotonic() - began, 2)
        self._become("ready")

    async def _save_first(self, workspace: Workspace) -> bool:
        """Reloading would drop the edits that the page still buffers, without a word."""
        if not workspace.reloaded and await workspace.responds(_ANSWER_S):
            with suppress(BridgeError, BrowserError, TimeoutError):
                return await asyncio.wait_for(workspace.wait_saved(), _ATTEMPT_S)
        return False

    async def _try_to_open(self, new_browser: bool) -> str | None:
        try:
            async with asyncio.timeout(_ATTEMPT_S):
                return await self._open(new_browser)
        except Exception as error:  # whatever it is, the supervisor must outlive it
            return first_line(error)

    async def _open(self, new_browser: bool) -> str | None:
        old, self.workspace = self.workspace, None
        if old:
            old.forget()
        if new_browser:
            await self._close_browser()
        elif old:
            await asyncio.wait_for(old.close(), 10)
        if new_browser or not self.chromium:
            self.chromium, self._over_limit = await self._launch(), False
            await self.chromium.run_in_every_page("saves", {"unsavedMark": UNSAVED_MARK})
            self._watchdog = BrowserWatchdog(self.chromium, self._allowance, self._on_browser_fault)
            await self._watchdog.start()
        file = await self._account.call("get-file", id=self.address.file_id)
        if self.address.page_id not in (pages := file["data"]["pages"]):  # it was deleted, or never saved
            self.address, self._page_gone = replace(self.address, page_id=pages[0]), True
        self._fault = asyncio.get_running_loop().create_future()
        self.workspace = await Workspace.create(self.chromium, self.address, self._on_fault)
        self.workspace.edits.revision = file["revn"]
        await self.workspace.load()
        deadline = time.monotonic() + _CONNECT_S
        while (problem := await self._probe()) and not self._fault.done() and time.monotonic() < deadline:
            await asyncio.sleep(0.1)
        if not problem:
            await self.workspace.begin_saving()
        return problem

    async def connected_elsewhere(self) -> bool:
        """Whether some other tab already holds this token's connection."""
        return (await self._unless_fault(_PROBE, self._fault, self._penpot.probe_timeout_s)).outcome == "ok"

    async def save(self) -> None:
        """Returns once the calls so far have ended and Penpot has their edits."""
        if self._in_flight:
            await asyncio.wait(self._in_flight, timeout=self._penpot.repair_wait_s)
        deadline = time.monotonic() + self._penpot.repair_wait_s
        while await self._ready_by(deadline):
            assert self.workspace
            try:
                if await asyncio.wait_for(self.workspace.wait_saved(), deadline - time.monotonic() + SAVE_QUIET_S):
                    return
                raise ReadFailed("edits were lost: Penpot's editor has stopped saving")
            except (BrowserError, TimeoutError):
                self._doubt()
        raise ReadFailed(f"the workspace was not ready within {self._penpot.repair_wait_s:g} s to save its edits")


async def _keep_looking(workspace: Workspace) -> None:
    """Until the page is known to have sent all that the last call left."""
    while True:
        await asyncio.sleep(MARK_LAG_S)
        await workspace.look_for_edits()
        if workspace.edits.buffered is False or workspace.dead or workspace.reloaded:
            return
