"""The port, the HTTP server on it, and the signals that stop it."""

from __future__ import annotations

import asyncio
import resource
import signal
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import uvicorn
from starlette.types import ASGIApp

from bridge import limits
from bridge.errors import SetupError
from bridge.settings import Settings

_DESCRIPTORS = 65_536  # the usual limit of 1024 is too few for some hundreds of desktops and their clients
_KEEP_ALIVE_S = 300  # a model may think for minutes between steps
LARGEST_MESSAGE = 64 * limits.REQUEST_BYTES


class HttpServer(uvicorn.Server):
    def __init__(self, app: ASGIApp) -> None:
        config = uvicorn.Config(
            app, lifespan="off", log_config=None, access_log=False, server_header=False, proxy_headers=False,
            timeout_keep_alive=_KEEP_ALIVE_S, timeout_graceful_shutdown=2, ws_max_size=LARGEST_MESSAGE,
            ws_per_message_deflate=False,
        )  # fmt: skip
        super().__init__(config)
        with suppress(ValueError, OSError):
            soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(_DESCRIPTORS, hard % 2**63)), hard))

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # its owner takes them, to drain first


def take_signals() -> asyncio.Queue[signal.Signals]:
    signals: asyncio.Queue[signal.Signals] = asyncio.Queue()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, signals.put_nowait, number)
    return signals


def bind(settings: Settings) -> tuple[socket.socket, str]:
    host, family = settings.host, socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server((host, settings.port), family=family, backlog=2048)
    except OSError as error:
        raise SetupError(f"cannot listen on {host}:{settings.port}: {error.strerror}; choose another --port") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    name = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return listener, f"http://{f'[{name}]' if ':' in name else name}:{listener.getsockname()[1]}"
