"""Finds the service and its token."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import httpx

from bridge.errors import InvalidInput, ServiceUnavailable
from bridge.protocol import discovery

CONNECT_S, KEEP_ALIVE_S = 10, 120


def find(url: str | None, token: str | None, timeout_s: float) -> tuple[str, dict[str, Any]]:
    """The service's URL, and arguments for an httpx client. The home's token goes to this machine alone."""
    home = Path(os.environ.get("BRIDGE_HOME") or discovery.default_home()).expanduser()
    url, token = url or os.environ.get("BRIDGE_URL"), (token or os.environ.get("BRIDGE_TOKEN", "")).strip()
    if not url:
        if not (service := discovery.find(home)):
            raise ServiceUnavailable(f"no service runs for {home}; start it with `bridge up`, or set BRIDGE_URL")
        url, token = service.url, token or discovery.stored_token(home)
    if urlsplit(url).scheme not in ("http", "https"):
        raise InvalidInput(f"{url!r:.80} is not an http or https URL")
    local = urlsplit(url).hostname in discovery.LOOPBACK
    token = token or (discovery.stored_token(home) if local else None)
    if token and not (token.isascii() and token.isprintable()):
        raise InvalidInput("the token holds a line break or a character that is not ASCII")
    return url, {
        "base_url": url,
        "headers": {"Authorization": f"Bearer {token}"} if token else {},
        "timeout": httpx.Timeout(timeout_s, connect=CONNECT_S),
        "limits": httpx.Limits(max_connections=None, max_keepalive_connections=None, keepalive_expiry=KEEP_ALIVE_S),
        "trust_env": not local,  # a proxy must never see calls to this machine
    }


@contextmanager
def reaching(url: str) -> Iterator[None]:
    try:
        yield
    except httpx.TransportError as error:
        raise ServiceUnavailable(f"cannot reach the service at {url} ({type(error).__name__}: {error})") from None
