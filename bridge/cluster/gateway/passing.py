"""Passes one HTTP request to one node, and its reply back."""

from __future__ import annotations

from collections.abc import AsyncIterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace

import aiohttp
from starlette.requests import HTTPConnection, Request
from starlette.responses import Response, StreamingResponse
from yarl import URL

from bridge import limits
from bridge.cluster import messages
from bridge.cluster.gateway.placement import Refused
from bridge.cluster.link import ConnectionBroke, NodeLink, NodeLost
from bridge.cluster.messages import Start
from bridge.server import wire

_OF_ONE_CONNECTION = {
    "connection", "keep-alive", "te", "trailer", "transfer-encoding", "upgrade", "content-length", "date", "expect",
    "origin",
}  # fmt: skip
_NOT_PASSED = (messages.HEADER_PREFIX, "sec-websocket-", "proxy-")


def headers_of(connection: HTTPConnection) -> dict[str, str]:
    return {
        name: value
        for name, value in connection.headers.items()
        if name not in _OF_ONE_CONNECTION and not name.startswith(_NOT_PASSED) and value.isprintable()
    }


def target_of(connection: HTTPConnection) -> str:
    """As the client wrote it, so that the node reads the same path."""
    path, query = b"/" + connection.scope["raw_path"].removeprefix(b"/"), connection.scope["query_string"]
    return str((path + b"?" + query if query else path).decode("latin-1"))


def refuse_if_told(status: int, headers: Mapping[str, str]) -> None:
    if status in (messages.FULL, messages.HELD_BY_ANOTHER):
        raise Refused(headers.get(messages.HOLDER_HEADER))


@dataclass(frozen=True)
class Call:
    method: str
    target: str
    headers: dict[str, str] = field(repr=False)
    body: bytes = b""

    @classmethod
    async def read(cls, request: Request) -> Call:
        """The node holds it to its route's own limit."""
        is_operator = "caller" in request.scope and wire.caller_of(request).is_operator
        body = await wire.read_body(request, limits.FILE_BYTES if is_operator else limits.REQUEST_BYTES)
        return cls(request.method, target_of(request), headers_of(request), body)

    def with_header(self, name: str, value: str) -> Call:
        return replace(self, headers={**self.headers, name: value})

    def other(self, method: str, target: str, body: bytes = b"") -> Call:
        """Another call by the same caller."""
        kept: dict[str, str] = {name: self.headers[name] for name in ("authorization", "host") if name in self.headers}
        return Call(method, target, kept, body)

    async def start_on(self, link: NodeLink, start: Start) -> Response:
        return await self.with_header(messages.START_HEADER, start.model_dump_json(ensure_ascii=True)).send_to(link)

    async def send_to(self, link: NodeLink) -> Response:
        """Once. It raises `NodeLost` or `ConnectionBroke` unless the reply came whole, or is a stream."""
        async with link.calling():
            upstream = await link.http.request(
                self.method, URL(link.member.url + self.target, encoded=True),
                headers=self.headers, data=self.body or None, allow_redirects=False,
            )  # fmt: skip
            if upstream.content_type == "text/event-stream":
                reply: Response = StreamingResponse(_chunks(link, upstream), upstream.status)
            else:
                async with upstream:
                    reply = Response(await upstream.read(), upstream.status)
        refuse_if_told(upstream.status, upstream.headers)
        named = ((name.lower(), value) for name, value in upstream.raw_headers)
        reply.raw_headers += [(name, value) for name, value in named if name.decode() not in _OF_ONE_CONNECTION]
        return reply


async def _chunks(link: NodeLink, upstream: aiohttp.ClientResponse) -> AsyncIterator[bytes]:
    try:
        with suppress(NodeLost, ConnectionBroke):
            while True:
                async with link.calling():
                    if not (chunk := await upstream.content.readany()):
                        return
                yield chunk
    finally:
        upstream.close()
