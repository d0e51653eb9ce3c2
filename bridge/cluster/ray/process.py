"""Keeps the launcher running. It has a process of its own, since Ray ends whichever loses the cluster's head."""

from __future__ import annotations

import asyncio
import importlib.util
import logging
import signal
import socket
from urllib.parse import urlsplit

from bridge.cluster import children, members
from bridge.cluster.local import node_settings
from bridge.cluster.members import Members
from bridge.errors import SetupError
from bridge.settings import Settings

log = logging.getLogger(__name__)

_STOP_TIMEOUT_S = 75


def _check(address: str) -> None:
    """Ray itself would try a wrong address for many minutes, and start a cluster for `local`."""
    if not importlib.util.find_spec("ray"):
        raise SetupError("--ray needs ray; install it with: pip install 'design-bridge[ray]'")
    if address == "auto":
        return
    try:
        parts = urlsplit(f"//{address}")
        if not (parts.hostname and parts.port) or parts.path:
            raise ValueError
        socket.create_connection((parts.hostname, parts.port), timeout=10).close()
    except ValueError:
        raise SetupError(f"--ray takes `auto`, or the HOST:PORT of a cluster's head, not {address!r:.80}") from None
    except OSError as error:
        raise SetupError(f"no Ray cluster answers at {address} ({error.strerror or error})") from None


class RayNodes:
    def __init__(self, settings: Settings) -> None:
        _check(settings.ray or "")
        self._file = members.members_file(settings.home)
        self._env = {"RAY_USAGE_STATS_ENABLED": "0"} | children.environment(node_settings(settings).environment(), True)
        self._process: asyncio.subprocess.Process | None = None
        self._keeping = asyncio.create_task(self._keep())

    async def _keep(self) -> None:
        """The nodes that were known stay listed meanwhile, as they may well live."""
        while True:
            self._process = await children.spawn("bridge.cluster.ray.launcher", [], self._env)
            failure = await children.failure_of(self._process, "the connection to Ray")
            log.warning("connecting to Ray again: %s", failure)
            known = members.read(self._file, Members) or Members(round=0)
            members.write(self._file, known.model_copy(update={"error": failure}))
            await asyncio.sleep(5)

    async def stop(self, drain: bool) -> None:
        """A drain leaves the nodes to other gateways, or to this one's successor."""
        self._keeping.cancel()
        if process := self._process:
            children.send(process, signal.SIGKILL if drain else signal.SIGINT)
            await asyncio.wait([waiting := asyncio.create_task(process.wait())], timeout=_STOP_TIMEOUT_S)
            children.send(process, signal.SIGKILL)
            await waiting
