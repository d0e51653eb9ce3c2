"""One episode in Penpot: a profile, a file and a browser of its own."""

from __future__ import annotations

import asyncio
import base64
import io
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Any

import PIL.Image
from playwright.async_api import CDPSession, FileChooser, Page
from playwright.async_api import Error as BrowserError

from bridge.actions import waiting_s
from bridge.actions.types import Input, Screen, Type
from bridge.apps.browser_devices import Devices
from bridge.apps.driver import App, Frame, FrameKind, Native
from bridge.apps.penpot import unfinished
from bridge.chromium import first_line
from bridge.design import Design, assets
from bridge.design.fonts import FontSet
from bridge.errors import ReadFailed, SandboxLost
from bridge.formats.penpot.file import PenpotFile, to_archive
from bridge.formats.penpot.writer import BOARD_ID
from bridge.penpot.api.documents import Documents
from bridge.penpot.api.rpc import Account, RpcRefused
from bridge.penpot.editor.address import Address
from bridge.penpot.editor.browser import Chromium, script
from bridge.penpot.editor.edits import Save
from bridge.penpot.editor.export import export_board
from bridge.penpot.editor.fonts import FontMenu
from bridge.penpot.editor.watchdog import BrowserWatchdog
from bridge.penpot.editor.workspace import Workspace
from bridge.penpot.stack.versions import naming_versions
from bridge.sandboxes.channel import AppFailed, DocumentClosed
from bridge.sandboxes.provider import Allowance

_SLOWEST_S = 180
_ANSWER_S = 45
_PER_ACTION_S = 20
_PER_CHARACTER_S = 0.2
_LOADED_QUIET_MS = 300
_EXPLAINED_S = 5
_THUMBNAIL = (256, 192)


class PenpotDriver:
    _workspace: Workspace
    _devices: Devices
    _cdp: CDPSession

    def __init__(
        self, app: App, screen: Screen, fonts: FontSet, account: Account, chromium: Chromium, allowance: Allowance
    ) -> None:
        self.app, self.screen, self.version = app, screen, account.site.version
        self.account, self.chromium = account, chromium
        self._fonts, self._documents, self._menu = fonts, Documents(account), FontMenu.of_task(account, fonts)
        self._watchdog, self._busy_s = BrowserWatchdog(chromium, allowance, self._fail), allowance.busy_s
        self._cleanup = AsyncExitStack()
        self._file_id = ""
        self._pictures: Mapping[str, bytes] = {}
        self._opened = self._had_input = self._released = False
        self._failure: asyncio.Future[AppFailed | SandboxLost] = asyncio.get_running_loop().create_future()
        self._last_png = b""
        self._asking: asyncio.Future[None] | None = None  # while the picture dialog is on its way to the screen

    async def prepare(self, cleanup: AsyncExitStack) -> None:
        """Once this has succeeded, `destroy` does what `cleanup` held."""
        cleanup.push_async_callback(self._watchdog.close)
        await self._watchdog.start()
        await self._menu.serve(self.chromium)
        await self.chromium.run_in_every_page("flags", "disable-google-fonts-provider")
        await self.chromium.run_in_every_page("episode")
        self._cleanup = cleanup.pop_all()

    @property
    def page(self) -> Page:
        return self._workspace.page

    def _fail(self, fault: AppFailed | SandboxLost) -> None:
        if not self._failure.done():
            self._failure.set_result(fault if self._had_input else SandboxLost(str(fault)))
            self.chromium.kill()

    @asynccontextmanager
    async def _guarded(self, timeout_s: float) -> AsyncIterator[None]:
        if self._failure.done():
            raise self._failure.result()
        timeout_s += 2 * self._busy_s  # so that a page that is hung is found to be, before this runs out
        with naming_versions(self.version), self._watchdog.timing():
            try:
                async with asyncio.timeout(timeout_s):
                    yield
            except TimeoutError:
                raise SandboxLost(f"Penpot's page has not answered for {timeout_s:.0f} s") from None
            except BrowserError as error:
                crashed = "crash" in str(error) or (self._opened and self._workspace.dead)
                if crashed and self.chromium.alive:
                    await asyncio.wait([self._failure], timeout=_EXPLAINED_S)
                if self._failure.done():
                    raise self._failure.result() from None
                alive = self.chromium.alive and self._opened and not self._workspace.dead
                raise (ReadFailed if alive else SandboxLost)(f"Penpot's browser failed: {first_line(error)}") from None

    async def open(self, blank: Design, files: Mapping[str, bytes]) -> Frame:
        self._pictures = files
        project = self.account.profile["defaultProjectId"]
        with naming_versions(self.version):
            self._file_id = (await self.account.call("create-file", projectId=project, name="Design"))["id"]
        return await self.write(blank)

    async def write(self, design: Design) -> Frame:
        async with self._guarded(2 * _SLOWEST_S):
            if self._opened:  # first, so that no buffered edit lands on top of the design
                self._opened = False
                await self._workspace.close()
            page_id = await self._documents.replace_content(self._file_id, design, self._fonts)
            address = Address(
                self.account.site, self.account.profile["defaultTeamId"], self._file_id, page_id, BOARD_ID
            )
            workspace = self._workspace = await Workspace.create(self.chromium, address)
            self.page.on("filechooser", self._offer_pictures)
            self.page.on("popup", _close_popup)
            self._cdp = await self.chromium.context.new_cdp_session(self.page)
            self._devices = Devices(
                self.page.mouse,
                self.page.keyboard,
                self._cdp.send,
                self.screen,
                lambda: workspace.settle(0, deadline_s=1),
            )
            await workspace.load()
            self._opened = True
            self._devices.ctrl_as_command = "mac os" in (await self.page.evaluate("navigator.userAgent")).lower()
            await workspace.settle(_LOADED_QUIET_MS)
            await self.page.keyboard.press("Escape")  # zooming to the board selected it
            if any(element.type == "text" for element in design.elements):
                workspace.touch()  # the editor measures new text and saves that, and exports need it
            return await self._frame()

    async def _offer_pictures(self, chooser: FileChooser) -> None:
        shown = self._asking = asyncio.get_running_loop().create_future()
        try:
            listed = await asyncio.to_thread(_thumbnails, self._pictures)
        finally:
            shown.set_result(None)
        with suppress(BrowserError):
            if (name := await chooser.page.evaluate(script("picker"), listed)) in self._pictures:
                media_type = "image/png" if name.endswith(".png") else "image/jpeg"
                await chooser.set_files({"name": name, "mimeType": media_type, "buffer": self._pictures[name]})

    async def act(self, actions: Sequence[Input]) -> Frame:
        typed = sum(len(action.text) for action in actions if isinstance(action, Type))
        timeout_s = _ANSWER_S + waiting_s(actions) + _PER_ACTION_S * len(actions) + _PER_CHARACTER_S * typed
        async with self._guarded(timeout_s):
            for index, action in enumerate(actions):
                if index:
                    await self._settle()
                self._had_input, self._released = True, False
                with suppress(ReadFailed):  # the next read reports it
                    await unfinished.save_before_inspect(self._workspace, action, self._devices.position)
                await self._devices.perform(action)
                if action.kind != "wait":
                    self._workspace.touch()
            return await self._frame()

    async def _settle(self) -> bool:
        settled = await self._workspace.settle()
        if self._asking:
            await self._asking
            self._asking = None
            return await self._workspace.settle()
        return settled

    async def _frame(self) -> Frame:
        settled = await self._settle()
        self._last_png = await self._capture("png")
        return Frame(self._last_png, settled, self._devices.position)

    async def _capture(self, kind: FrameKind) -> bytes:
        options = {"format": "png"} if kind == "png" else {"format": "jpeg", "quality": 80}
        reply = await self._cdp.send("Page.captureScreenshot", options | {"optimizeForSpeed": True})
        return base64.b64decode(reply["data"])

    async def release(self) -> None:
        async with self._guarded(_ANSWER_S):
            self._released = True
            if await self._devices.release():
                self._workspace.touch()

    async def screenshot(self, kind: FrameKind) -> bytes:
        try:
            async with self._guarded(_ANSWER_S):
                return await self._capture(kind)
        except AppFailed:  # the step that ends the episode still needs a picture
            return self._last_png if kind == "png" else await asyncio.to_thread(assets.as_jpeg, self._last_png)

    async def _saved(self) -> tuple[PenpotFile, bool]:
        """The file, and whether it has every edit."""
        async with self._guarded(_SLOWEST_S):
            if self._released:  # the input has ended, so nothing is disturbed
                await unfinished.finish(self._workspace)
            await unfinished.commit_typing(self._workspace)
            try:
                whole = await self._workspace.wait_saved()
            except ReadFailed as error:
                await self._fetch()  # saves also fail when the agent has deleted the file
                self._fail(_unsaved(self._workspace.edits.failed, error))
                raise self._failure.result() from None
            return await self._fetch(), whole

    async def _fetch(self) -> PenpotFile:
        try:
            return await self._documents.fetch(self._file_id)
        except RpcRefused as error:
            if error.reason in ("object-not-found", "wrong-credentials"):
                raise DocumentClosed("the file or its profile was deleted") from None
            raise

    async def read(self) -> Native:
        file, whole = await self._saved()
        if not any(page.boards or BOARD_ID in page.objects for page in file.pages):
            raise DocumentClosed("the board was deleted")
        kept = any(BOARD_ID in page.objects for page in file.pages)
        warnings = [] if kept else ["the task's board was deleted; the first board is read in its place"]
        warnings += [] if whole else ["Penpot stopped saving in a read-only mode, so the last edits do not count"]
        for page in file.pages:
            for shape in page.objects.values():
                self._menu.name_as_drawn(shape)
        return Native(await asyncio.to_thread(to_archive, file), tuple(warnings))

    async def pending(self) -> tuple[str, ...]:
        async with self._guarded(_ANSWER_S):
            drawing = await unfinished.is_drawing_path(self._workspace)
        return ("a path is still being drawn; it counts once it is finished, or at submit",) if drawing else ()

    async def export(self, width: int, height: int) -> bytes:
        pages = (await self._saved())[0].pages
        boards = [(page, BOARD_ID) for page in pages if BOARD_ID in page.objects]
        boards += [(page, board["id"]) for page in pages for board in page.boards]
        if not boards:
            raise DocumentClosed("the board was deleted")
        async with self._guarded(_SLOWEST_S):
            try:
                return await export_board(self.chromium, self._workspace.address, *boards[0], (width, height))
            except TimeoutError:
                raise ReadFailed("Penpot did not draw the board in time") from None

    async def convert(self, document: bytes, job: dict[str, Any]) -> list[bytes]:
        raise ReadFailed("Penpot's files are read without the app, so it takes no jobs")

    async def check(self) -> None:
        async with self._guarded(_ANSWER_S):
            await (self.page.evaluate("true") if self._opened else self.chromium.devtools.send("Browser.getVersion"))

    async def destroy(self) -> None:
        await self._cleanup.aclose()


def _unsaved(save: Save | None, error: ReadFailed) -> AppFailed | SandboxLost:
    """Penpot would refuse the same edits again, so these two refusals are the agent's doing."""
    if save and save.status == 413:
        return AppFailed("limit", "the edits are too large for Penpot to save")
    if save and save.status == 400:
        return AppFailed("crashed", "Penpot's editor made an edit that its backend refuses")
    return SandboxLost(str(error))


async def _close_popup(popup: Page) -> None:
    with suppress(BrowserError):
        await popup.close()


def _thumbnails(pictures: Mapping[str, bytes]) -> list[dict[str, str]]:
    listed = []
    for name, data in pictures.items():
        picture, buffer = PIL.Image.fromarray(assets.decode(data)), io.BytesIO()
        picture.thumbnail(_THUMBNAIL)
        picture.save(buffer, "PNG", compress_level=1)
        listed.append({"name": name, "thumbnail": assets.to_uri(buffer.getvalue())})
    return listed
