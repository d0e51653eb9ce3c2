"""Everything around a pin: Penpot itself, a profile, its token, a file, and the endpoint."""

from __future__ import annotations

import hashlib
import secrets
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from bridge.actions.types import Screen
from bridge.design import assets
from bridge.design.fonts import default_fonts
from bridge.errors import InvalidDesign, InvalidInput, SetupError
from bridge.formats.penpot.file import file_ids, from_archive
from bridge.penpot import state
from bridge.penpot.api.ledger import Ledger
from bridge.penpot.api.profiles import fresh_profile
from bridge.penpot.api.rpc import Account, Json, Login, RpcRefused
from bridge.penpot.editor.address import Address
from bridge.penpot.editor.browser import Chromium, find_chromium
from bridge.penpot.editor.fonts import FontMenu, styles_in
from bridge.penpot.pin.call_log import CallLog
from bridge.penpot.pin.endpoint import Endpoint, listen, serving
from bridge.penpot.pin.pin import Pin
from bridge.penpot.pin.upstream import Upstream
from bridge.penpot.settings import PenpotSettings
from bridge.penpot.stack.places import choose_place
from bridge.penpot.stack.site import Place, Site
from bridge.penpot.stack.versions import naming_versions
from bridge.sandboxes import make_provider
from bridge.sandboxes.provider import Allowance, require
from bridge.settings import Settings

SCREEN = Screen(1280, 800)


@dataclass(frozen=True)
class PinSession:
    url: str  # of the stable endpoint; it holds the secret
    pin: Pin
    account: Account
    log: CallLog
    ledger: Ledger
    place: Place


@asynccontextmanager
async def pinned(
    settings: Settings,
    penpot: PenpotSettings,
    *,
    archive: Path | None = None,
    port: int = 0,
    secret: str | None = None,
    log_path: Path | None = None,
    on_change: Callable[[Pin], None] = lambda pin: None,
    confined: bool = False,
) -> AsyncIterator[PinSession]:
    """Leaving undoes all that was made here and nothing else. It does not wait for edits to be saved.

    With `confined`, code in the editor reaches only Penpot.
    """
    if archive and penpot.file:
        raise InvalidInput("give either --file or BRIDGE_PENPOT_FILE, not both")
    imported = _read_archive(archive) if archive else None
    async with AsyncExitStack() as cleanup:
        listener = cleanup.enter_context(listen(port))
        provider = make_provider(settings)
        cleanup.push_async_callback(provider.close)
        place = choose_place(settings, penpot, provider)
        require(checks := [*await place.check(), await find_chromium(penpot)], "Penpot")
        cleanup.push_async_callback(place.release)
        site = await (await place.acquire()).identified()
        with naming_versions(site.version):
            if penpot.email:
                account, ledger = await _users_profile(settings, penpot, site, cleanup)
            else:
                account, ledger = await fresh_profile(settings, site, cleanup, mcp=True)
            token = await mcp_token(account, ledger)
            upstream = Upstream(site, token)
            cleanup.push_async_callback(upstream.close)
            address = await open_file(account, ledger, penpot.file, imported)
            launch = partial(_launch, checks[-1].detail, account, place, address.file_id, confined)
            pin = Pin(address, account, upstream, launch, penpot, Allowance.of(settings), lambda: on_change(pin))
            cleanup.push_async_callback(pin.close)
            if penpot.email and await pin.connected_elsewhere():
                raise SetupError(
                    f"a Penpot tab of {penpot.email} is connected to MCP, and a second would break it; close it"
                )
            await pin.start()
        secret = secret or secrets.token_urlsafe(24)
        log = CallLog(log_path, [token, secret, account.login.password, *site.headers.values()])
        await cleanup.enter_async_context(serving(Endpoint(pin, secret, log, penpot.repair_wait_s), listener))
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/mcp/{secret}"
        yield PinSession(url, pin, account, log, ledger, place)


async def _launch(program: str, account: Account, place: Place, file_id: str, confined: bool) -> Chromium:
    await place.acquire()  # starts the stack again if that is what broke
    return await browser_for_file(program, account, file_id, confined)


async def browser_for_file(program: str, account: Account, file_id: str, confined: bool = False) -> Chromium:
    """One in which the editor knows the file's fonts. It rewrites each text whose font it does not know."""
    file = await account.call("get-file", id=file_id)
    menu = await FontMenu.of_file(account, default_fonts(), file)
    chromium = await Chromium.launch(program, account, SCREEN, confined=confined)
    try:
        await menu.serve(chromium, file_id)
        if any(style["fontId"].startswith("gfont-") for style in styles_in(file)):
            await chromium.run_in_every_page("flags", "enable-google-fonts-provider")
    except BaseException:
        await chromium.close()
        raise
    return chromium


def _read_archive(path: Path) -> tuple[bytes, str]:
    data = assets.read_file(path)
    try:
        return data, from_archive(data).id
    except InvalidInput as error:
        raise type(error)(f"{path}: {error}") from None


async def _users_profile(
    settings: Settings, penpot: PenpotSettings, site: Site, cleanup: AsyncExitStack
) -> tuple[Account, Ledger]:
    assert penpot.email and penpot.password
    name = hashlib.sha256(f"{site.url} {penpot.email.lower()}".encode()).hexdigest()[:16]
    if not (held := state.lock(state.folder(settings) / "accounts" / f"{name}.lock")):
        raise SetupError(f"{penpot.email} is pinned already, and Penpot allows one connection for each account")
    cleanup.enter_context(held)
    account = Account(site, Login(penpot.email, penpot.password.get_secret_value()))
    cleanup.push_async_callback(account.close)
    try:
        await account.log_in()
    except RpcRefused as error:
        raise SetupError(f"{error}; check BRIDGE_PENPOT_EMAIL and BRIDGE_PENPOT_PASSWORD") from None
    ledger = Ledger(settings, account, own_profile=False)
    cleanup.push_async_callback(ledger.settle)
    if not account.profile.get("props", {}).get("mcpEnabled"):
        ledger.owe("update-profile-props", props={"mcpEnabled": False})
        await account.call("update-profile-props", props={"mcpEnabled": True})
    return account, ledger


async def mcp_token(account: Account, ledger: Ledger) -> str:
    """One that exists is used, because making another would revoke it."""
    tokens: list[Json] = await account.call("get-access-tokens") or []
    if existing := next((token for token in tokens if token.get("type") == "mcp" and token.get("token")), None):
        if existing.get("expiresAt") and datetime.fromisoformat(existing["expiresAt"]) < datetime.now(UTC):
            raise SetupError(f"the MCP key of {account.login.email} has expired; renew it in Penpot's settings")
        return str(existing["token"])
    made = await account.call("create-access-token", name="bridge", type="mcp")
    ledger.owe("delete-access-token", id=made["id"])
    return str(made["token"])


async def open_file(
    account: Account, ledger: Ledger, file_id: str | None, imported: tuple[bytes, str] | None
) -> Address:
    if imported:
        data, main_id = imported
        try:
            made = await account.import_archive(data, "bridge")
        except RpcRefused as error:
            raise InvalidDesign(str(error)) from None
        for key in made:
            ledger.owe("delete-file", id=key)
        file_id = made[file_ids(data).index(main_id)]
    elif not file_id:
        project = account.profile["defaultProjectId"]
        file_id = (await account.call("create-file", projectId=project, name="bridge"))["id"]
        ledger.owe("delete-file", id=file_id)
    try:
        file = await account.call("get-file", id=file_id)
    except RpcRefused as error:
        if error.http_status != 404:
            raise
        raise SetupError(f"{account.login.email} has no file {file_id}; check BRIDGE_PENPOT_FILE") from None
    team_id = file.get("teamId") or (await account.call("get-project", id=file["projectId"]))["teamId"]
    return Address(account.site, team_id, file_id, file["data"]["pages"][0])
