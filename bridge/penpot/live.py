"""The shortest real exercise of a Penpot, for `bridge doctor --live penpot`."""

from __future__ import annotations

import asyncio
import importlib.util
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager
from dataclasses import replace
from functools import partial

from playwright.async_api import Error as BrowserError

from bridge.chromium import first_line
from bridge.design import Design, Run, Shape, Text, fidelity
from bridge.design.fonts import default_fonts
from bridge.errors import ReadFailed, SetupError
from bridge.formats.context import ReadContext
from bridge.formats.penpot import write_archive
from bridge.formats.penpot.file import from_archive
from bridge.formats.penpot.reader import read_board
from bridge.formats.penpot.writer import BOARD_ID
from bridge.live_check import LiveCheck, LiveLog
from bridge.penpot.api.documents import Documents
from bridge.penpot.api.ledger import Ledger
from bridge.penpot.api.profiles import fresh_profile
from bridge.penpot.api.rpc import Account
from bridge.penpot.editor.address import Address
from bridge.penpot.editor.browser import Chromium, find_chromium
from bridge.penpot.editor.export import export_board
from bridge.penpot.editor.fonts import FontMenu
from bridge.penpot.editor.workspace import Workspace
from bridge.penpot.pin.pin import Pin
from bridge.penpot.pin.session import SCREEN, browser_for_file, mcp_token, open_file
from bridge.penpot.pin.upstream import Upstream
from bridge.penpot.settings import PenpotSettings
from bridge.penpot.stack.places import choose_place
from bridge.penpot.stack.versions import naming_versions
from bridge.sandboxes import make_provider
from bridge.sandboxes.provider import Allowance, require
from bridge.settings import Settings

_FAMILY, _WORDS, _DRAWN = "Pacifico", "Live check", "Drawn through MCP"
_DESIGN = Design(
    width=400,
    height=200,
    elements=(
        Shape(x=0, y=0, width=400, height=40, fill="#4f46e5"),
        Text(x=20, y=70, width=360, height=90, runs=(Run(text=_WORDS, font=_FAMILY, size=60),)),
    ),
)
_DRAW = f"const shape = penpot.createRectangle(); shape.name = '{_DRAWN}'; shape.x = 900;\n"
_LEAST_FIDELITY = 0.9


def live_check(settings: Settings) -> LiveCheck:
    penpot = PenpotSettings.load()
    if penpot.url:
        cost = f"It uses the Penpot at {penpot.url}, which must allow registration without email verification."
    elif settings.provider == "daytona":
        if not importlib.util.find_spec("daytona"):
            raise SetupError("Daytona's SDK is not installed; install design-bridge[daytona]")
        cost = (
            f"It starts Penpot {penpot.version} in a Daytona sandbox, which is billed until it stops some minutes "
            "later. `bridge down` deletes it."
        )
    else:
        cost = f"It starts Penpot {penpot.version} with Docker Compose. The first time, that downloads six images."
    cost += " It makes two profiles, a font for each and one file, and deletes them again."
    return LiveCheck("Penpot", cost, lambda log: _Exercise(settings, penpot, log).run())


class _Exercise:
    def __init__(self, settings: Settings, penpot: PenpotSettings, log: LiveLog) -> None:
        self._settings, self._penpot, self._log = settings, penpot, log
        self._cleanup, self._ledgers = AsyncExitStack(), list[Ledger]()
        self._version = ""

    @contextmanager
    def _step(self, name: str) -> Iterator[None]:
        with self._log.step(name), naming_versions(self._version):
            try:
                yield
            except (BrowserError, TimeoutError) as error:
                raise ReadFailed(f"the browser failed: {first_line(error)}") from None

    async def run(self) -> None:
        self._log.secrets.update(self._penpot.headers.values())
        try:
            await self._exercise()
        finally:
            with self._log.step("clean-up"):
                await self._cleanup.aclose()
                if not all(ledger.settled for ledger in self._ledgers):
                    raise ReadFailed("a profile was not deleted; `bridge down` tries again")

    async def _exercise(self) -> None:
        log, cleanup = self._log, self._cleanup
        with log.step("version"):
            provider = make_provider(self._settings)
            cleanup.push_async_callback(provider.close)
            place = choose_place(self._settings, self._penpot, provider)
            require(checks := [*await place.check(), await find_chromium(self._penpot)], "Penpot")
            cleanup.push_async_callback(place.release)
            site, program = await (await place.acquire()).identified(), checks[-1].detail
            self._version = site.version
            log.facts |= {"Penpot": site.version or "no version given", "Where it runs": place.name}
        with self._step("profile"):
            profiles = [await fresh_profile(self._settings, site, cleanup, mcp=True) for _ in range(2)]
            self._ledgers = [ledger for _, ledger in profiles]
            log.secrets.update(account.login.password for account, _ in profiles)
            account, ledger = profiles[0]
        with self._step("two teams' fonts"):
            for one, _ in profiles:
                await Documents(one).add_fonts([default_fonts().face(_FAMILY)])
        with self._step("import"):
            archive = write_archive(_DESIGN)
            address = await open_file(account, ledger, None, (archive, from_archive(archive).id))
        with self._step("editor"):
            await self._edit(program, account, address)
        with self._step("plugin"):
            log.secrets.add(token := await mcp_token(account, ledger))
            cleanup.push_async_callback((upstream := Upstream(site, token)).close)
            launch = partial(browser_for_file, program, account, address.file_id)
            pin = Pin(address, account, upstream, launch, self._penpot, Allowance.of(self._settings))
            cleanup.push_async_callback(pin.close)
            await pin.start()
        with self._step("MCP call"):
            reply = await pin.call({"name": "execute_code", "arguments": {"code": _DRAW}})
            if reply.outcome != "ok":
                raise ReadFailed(reply.cause)
        with self._step("save"):
            await pin.save()
        with self._step("export and read-back"):
            file = from_archive(await account.export_archive(address.file_id))
            if _DRAWN not in (shape.get("name") for shape in file.pages[0].objects.values()):
                raise ReadFailed("the exported file lacks the shape that the MCP call drew")
            elements = read_board(file, ReadContext()).elements
            if [element.text for element in elements if isinstance(element, Text)] != [_WORDS]:
                raise ReadFailed("the exported file does not have the text that was written")

    async def _edit(self, program: str, account: Account, address: Address) -> None:
        """As an episode does: writes a design, opens it, and compares Penpot's picture with what is read."""
        fonts, documents = default_fonts(), Documents(account)
        page_id = await documents.replace_content(address.file_id, _DESIGN, fonts)
        chromium = await Chromium.launch(program, account, SCREEN, confined=True)
        try:
            await FontMenu.of_task(account, fonts).serve(chromium)
            await chromium.run_in_every_page("episode")
            workspace = await Workspace.create(chromium, replace(address, page_id=page_id))
            await workspace.load()
            await workspace.settle()
            workspace.touch()
            await workspace.wait_saved()
            file = await documents.fetch(address.file_id)
            design = read_board(file, ReadContext())
            png = await export_board(chromium, address, file.pages[0], BOARD_ID, fidelity.export_size(design))
        finally:
            await chromium.close()
        likeness = (await asyncio.to_thread(fidelity.measure, design, png, fonts))[0]
        self._log.facts["Fidelity"] = f"{likeness:.3f}"
        if likeness < _LEAST_FIDELITY:
            raise ReadFailed(f"Penpot's picture differs from what bridge reads (fidelity {likeness:.2f})")
