"""Small requests over plain HTTP/1.1. httpx spends more CPU time on a step than the service does."""

from __future__ import annotations

import asyncio
import re
import time
from collections import deque
from collections.abc import Mapping
from typing import Any, NamedTuple
from urllib.request import getproxies

import httpx

from bridge.client.connection import CONNECT_S, KEEP_ALIVE_S

_LONGEST_BODY = 1 << 15  # a longer one may be refused while it is still being sent
_PLAIN_PATH = re.compile(r"(/[A-Za-z0-9_-][A-Za-z0-9_.-]*)+")
_PLAIN_VALUE = re.compile(r"[!-~]+")
_STATUS = re.compile(rb"HTTP/1\.([01]) ([2-5]\d\d)\b")


class _Connection(NamedTuple):
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter


class DirectConnections:
    """It raises httpx's errors. Whatever needs TLS, a proxy or escaping is left to httpx."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        """`options` are those of the httpx client."""
        url = httpx.URL(options["base_url"])
        proxied = options["trust_env"] and getproxies()
        self._usable = url.scheme == "http" and url.raw_path == b"/" and not (url.userinfo or proxied)
        self._address, self._timeout_s = (url.raw_host.decode(), url.port or 80), options["timeout"].read
        self._headers = {"Host": url.netloc.decode(), **options["headers"]}
        self._idle: deque[tuple[float, _Connection]] = deque()  # each with since when, oldest first
        self._loop: asyncio.AbstractEventLoop | None = None

    def takes(self, request: Mapping[str, Any]) -> bool:
        return bool(
            self._usable
            and "params" not in request
            and len(request.get("content", "")) <= _LONGEST_BODY
            and _PLAIN_PATH.fullmatch(request["url"])
            and all(map(_PLAIN_VALUE.fullmatch, request.get("headers", {}).values()))
        )

    async def request(
        self, method: str, url: str, content: str = "", headers: Mapping[str, str] | None = None
    ) -> httpx.Response:
        body = content.encode()
        fields = {**self._headers, **(headers or {}), "Content-Length": len(body)}
        head = "".join([f"{method} {url} HTTP/1.1\r\n", *(f"{name}: {value}\r\n" for name, value in fields.items())])
        reader, writer = connection = self._reused() or await self._connect()
        late, reusable = httpx.ReadTimeout("no reply in time"), False
        timer = self._timeout_s and asyncio.get_running_loop().call_later(self._timeout_s, reader.set_exception, late)
        try:
            writer.write(head.encode() + b"\r\n" + body)
            response, reusable = await _response(reader)
            return response
        except OSError as error:
            raise httpx.ReadError(str(error)) from None
        except (EOFError, ValueError, asyncio.LimitOverrunError):
            raise httpx.RemoteProtocolError("the reply broke off, or is not HTTP") from None
        finally:
            if timer:
                timer.cancel()
            if reusable:
                self._idle.append((time.monotonic(), connection))
            else:
                writer.transport.abort()

    def _reused(self) -> _Connection | None:
        self._keep_to_this_loop()
        while self._idle and time.monotonic() - self._idle[0][0] > KEEP_ALIVE_S:
            self._idle.popleft()[1].writer.close()
        while self._idle:
            _, connection = self._idle.pop()
            if not (connection.reader.at_eof() or connection.reader.exception()):
                return connection
            connection.writer.close()
        return None

    def _keep_to_this_loop(self) -> None:
        if (loop := asyncio.get_running_loop()) is not self._loop:
            self._loop, self._idle = loop, deque()

    async def _connect(self) -> _Connection:
        connecting = asyncio.open_connection(*self._address, limit=1 << 20, happy_eyeballs_delay=0.25)
        try:
            return _Connection(*await asyncio.wait_for(connecting, CONNECT_S))
        except (OSError, asyncio.TimeoutError) as error:
            raise httpx.ConnectError(str(error) or "timed out") from None

    async def close(self) -> None:
        self._keep_to_this_loop()
        while self._idle:
            self._idle.pop()[1].writer.close()
        await asyncio.sleep(0)  # in which the loop closes their sockets


async def _response(reader: asyncio.StreamReader) -> tuple[httpx.Response, bool]:
    """And whether the connection can take another request."""
    first, *lines = (await reader.readuntil(b"\r\n\r\n"))[:-4].split(b"\r\n")
    if not (found := _STATUS.match(first)):
        raise ValueError(first)
    headers = {name.lower(): value.strip() for name, value in (line.split(b":", 1) for line in lines)}
    status, reusable = int(found[2]), found[1] == b"1" and b"close" not in headers.get(b"connection", b"").lower()
    if status in (204, 304):
        body = b""
    elif b"transfer-encoding" in headers:
        body = await _chunks(reader)
    elif b"content-length" in headers:
        body = await reader.readexactly(int(headers[b"content-length"]))
    else:
        body, reusable = await reader.read(), False
    return httpx.Response(status, headers=headers, content=body), reusable


async def _chunks(reader: asyncio.StreamReader) -> bytes:
    chunks = []
    while size := int((await reader.readuntil(b"\r\n")).split(b";")[0], 16):
        chunks.append((await reader.readexactly(size + 2))[:-2])
    while await reader.readuntil(b"\r\n") != b"\r\n":  # trailers
        pass
    return b"".join(chunks)
