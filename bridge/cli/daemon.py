"""Starts, finds and stops the service in the background.

Drivers are imported only where they are needed, which keeps `status` quick.
"""

from __future__ import annotations

import asyncio
import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import asdict
from typing import Any, TypeVar
from urllib.parse import urlsplit

from bridge.client import Client
from bridge.errors import BridgeError, SetupError
from bridge.limits import MIB
from bridge.protocol import discovery
from bridge.sandboxes import PROVIDERS, Provider, make_provider
from bridge.sandboxes.provider import require
from bridge.server import state
from bridge.settings import Settings

T = TypeVar("T")

_LOG_BYTES = 20 * MIB
_STOP_TIMEOUT_S = 90


def _with_provider(settings: Settings, work: Callable[[Provider], Awaitable[T]]) -> T:
    async def run() -> T:
        provider = make_provider(settings)
        try:
            return await work(provider)
        finally:
            await provider.close()

    return asyncio.run(run())


def start(flags: dict[str, Any]) -> str:
    """Returns the console's link. A service that already runs is given the apps."""
    settings = Settings.load(**flags)
    service = discovery.find(settings.home)
    if not (settings.ray or (service and service.settings.get("ray"))):  # there, other machines run the apps
        _with_provider(settings, lambda provider: _prepare(settings, provider))
    if service := discovery.find(settings.home):
        _refuse_changes(service, flags, settings)
    else:
        spawn(settings)
    with _client(settings) as client:
        for app in settings.apps if service and (flags["apps"] or flags["warm"] is not None) else ():
            client.post(f"/api/apps/{app}", warm=flags["warm"])
        return str(client.post("/api/console-link")["url"])


async def _prepare(settings: Settings, provider: Provider) -> None:
    """Here rather than in the service, so that the user sees what is missing, and an image being built."""
    from bridge.apps import get_app, make_launcher

    for app in map(get_app, settings.apps):
        require(await make_launcher(app, settings, provider).check(), app.title)
        if not app.launcher:
            await (await provider.choose(app.programs)).prepare()


def _refuse_changes(service: discovery.RunningService, flags: dict[str, Any], settings: Settings) -> None:
    running = service.settings | {"port": urlsplit(service.url).port if settings.port else 0}
    wanted = state.fixed(settings)
    if changed := [name for name in state.FIXED if flags[name] is not None and wanted[name] != running.get(name)]:
        raise SetupError(f"the service at {service.url} has another {' and '.join(changed)}; run `bridge down` first")


def spawn(settings: Settings, warm: bool = True) -> None:
    log = settings.make_home() / "service.log"
    if log.is_file() and log.stat().st_size > _LOG_BYTES:
        log.replace(log.with_suffix(".log.1"))
    cold = {} if warm else {"BRIDGE_APPS": ","}  # an empty variable would count as unset
    with log.open("ab") as output:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "bridge", "serve", "--json"],
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=output,
            env=os.environ | settings.environment() | cold, start_new_session=True,
        )  # fmt: skip
    assert process.stdout
    try:
        with process.stdout:
            told = json.loads(next((line for line in process.stdout if line.startswith(b"{")), b"{}"))
    except KeyboardInterrupt:
        process.send_signal(signal.SIGINT)
        raise
    if "url" not in told:
        status = process.wait()
        raise SetupError(told["error"]["message"] if told else f"the service ended with status {status}; see {log}")


def _client(settings: Settings, timeout_s: float = 3600) -> Client:
    service = discovery.find(settings.home)
    return Client(service.url if service else None, settings.stored_token(), timeout_s=timeout_s)


def _as_last_run(provider: str | None) -> Settings:
    settings = Settings.load(provider=provider)
    PROVIDERS[settings.provider]  # a misspelt name is refused before anything is stopped
    return settings if settings.provider != "auto" else Settings.load(provider=state.last_provider(settings.home))


def describe(provider: str | None = None) -> dict[str, Any]:
    settings = _as_last_run(provider)
    service = discovery.find(settings.home)
    told: dict[str, Any] = {"running": bool(service), "url": None, "pid": None, "apps": []}
    try:
        if service:
            told |= {"url": service.url, "pid": service.pid}
            with _client(settings, timeout_s=10) as client:
                told |= client.status()
        else:
            told["sandboxes"] = list(map(asdict, _with_provider(settings, lambda one: one.list_sandboxes())))
    except BridgeError as error:
        told["error"] = str(error)
    if (settings.home / "penpot").exists():
        from bridge.penpot import lifecycle

        told["penpot"] = lifecycle.describe(settings)
    return told


def stop(drain_s: float, provider: str | None) -> tuple[bool, int]:
    """Whether a service ran, and how many sandboxes had been left behind."""
    settings = _as_last_run(provider)
    stopped, removed = _stop(settings, drain_s)
    for home in sorted(settings.home.glob("nodes/*/")):  # these outlive a supervisor that was killed
        named = provider or state.last_provider(home)
        node_ran, left = _stop(Settings.load(home=home, provider=named), 0)
        stopped, removed = stopped or node_ran, removed + left
    return stopped, removed


def _stop(settings: Settings, drain_s: float) -> tuple[bool, int]:
    if service := discovery.find(settings.home):
        if drain_s:
            with _client(settings, drain_s + 30) as client:
                client.post("/api/drain", timeout_s=drain_s)
        with suppress(ProcessLookupError):
            os.kill(service.pid, signal.SIGINT)
            os.kill(service.pid, signal.SIGCONT)
            if not _gone(service.pid, _STOP_TIMEOUT_S):
                os.kill(service.pid, signal.SIGKILL)
                _gone(service.pid, 10)
    if (settings.home / "penpot").exists():
        from bridge.penpot import lifecycle

        lifecycle.remove(settings)
    return bool(service), _with_provider(settings, lambda one: one.remove_all())


def _gone(pid: int, timeout_s: float) -> bool:
    deadline = time.monotonic() + timeout_s
    while _alive(pid):
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True


def _alive(pid: int) -> bool:
    """A container's first process may never reap an orphan, which then stays as a zombie."""
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    with suppress(OSError), open(f"/proc/{pid}/stat") as stat:
        return not stat.read().rpartition(") ")[2].startswith("Z")
    return True
