"""Reading requests and writing replies."""

from __future__ import annotations

import asyncio
import codecs
import json
import logging
from collections.abc import Awaitable, Coroutine
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar, cast

from pydantic import BaseModel
from starlette.requests import HTTPConnection, Request
from starlette.responses import Response

from bridge import limits
from bridge.errors import AtCapacity, BridgeError, InvalidInput, TooLarge
from bridge.protocol.base import RequestModel
from bridge.protocol.errors import ErrorDetail, ErrorReply
from bridge.protocol.requests import Repeatable
from bridge.server.access import Access, Caller

if TYPE_CHECKING:  # a gateway has no node, and starts sooner without its imports
    from bridge.runtime.node import Node

log = logging.getLogger(__name__)
T = TypeVar("T")
M = TypeVar("M", bound=RequestModel)

_AS_JSON_ESCAPES = "bridge-json-escapes"


def _escaped(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return json.dumps(error.object[error.start : error.end])[1:-1], error.end


codecs.register_error(_AS_JSON_ESCAPES, _escaped)


def node_of(connection: HTTPConnection) -> Node:
    return cast("Node", connection.app.state.node)


def access_of(connection: HTTPConnection) -> Access:
    return cast(Access, connection.app.state.access)


def caller_of(connection: HTTPConnection) -> Caller:
    return cast(Caller, connection.scope["caller"])


def link_for(connection: HTTPConnection, caller: Caller) -> str:
    base = connection.base_url
    return access_of(connection).link(str(base.replace(scheme="https" if base.is_secure else "http")), caller)


def key_of(request: Request, body: Repeatable) -> str | None:
    header = request.headers.get("idempotency-key")
    return (Repeatable.parse({"idempotency_key": header}) if header else body).idempotency_key


def decoded(data: bytes | str) -> dict[str, Any]:
    try:
        document = json.loads(data or "{}")
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"the request is not valid JSON: {error}") from None
    if not isinstance(document, dict):
        raise InvalidInput("the request must be a JSON object")
    return document


async def decoded_aside(body: bytes) -> dict[str, Any]:
    return await asyncio.to_thread(decoded, body) if len(body) > limits.REQUEST_BYTES else decoded(body)


async def read_body(request: Request, most_bytes: int = limits.REQUEST_BYTES) -> bytes:
    """Refused before it is read, where its size is declared."""
    refusal = TooLarge(f"the request is over the limit of {most_bytes} bytes")
    if int(request.headers.get("content-length", 0)) > most_bytes:
        raise refusal
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > most_bytes:
            raise refusal
    return bytes(body)


async def body_as(model: type[M], request: Request, most_bytes: int = limits.REQUEST_BYTES) -> M:
    return model.parse(await decoded_aside(await read_body(request, most_bytes)))


async def unless(work: Coroutine[Any, Any, T], hang_up: Awaitable[object]) -> T:
    """Cancels `work` if the caller hangs up first."""
    working, waiting = asyncio.ensure_future(work), asyncio.ensure_future(hang_up)
    try:
        await asyncio.wait([working, waiting], return_when=asyncio.FIRST_COMPLETED)
        if working.done():
            return working.result()
        raise InvalidInput("the caller hung up")
    finally:
        working.cancel()
        waiting.cancel()


def json_reply(document: object, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    """In ASCII, since text that we echo may hold anything."""
    if isinstance(document, BaseModel):
        with suppress(ValueError):  # half of a surrogate pair, which only `json` can write
            body = document.model_dump_json().encode("ascii", _AS_JSON_ESCAPES)  # thrice as fast for pictures
            return Response(body, status, headers, "application/json")
        document = document.model_dump(mode="json")
    return Response(json.dumps(document), status, headers, "application/json")


def as_bridge_error(error: Exception) -> BridgeError:
    if isinstance(error, BridgeError):
        return error
    log.error("a request failed", exc_info=error)
    return BridgeError(f"an internal error ({type(error).__name__}); the service's log has the details")


def describe(error: BridgeError) -> dict[str, Any]:
    return ErrorDetail.describing(error).model_dump()


def error_reply(error: BridgeError, status: int | None = None) -> Response:
    headers = {"Retry-After": str(error.retry_after_s)} if isinstance(error, AtCapacity) else {}
    if error.status == 401:
        headers["WWW-Authenticate"] = "Bearer"
    return json_reply(ErrorReply(error=ErrorDetail.describing(error)).model_dump(), status or error.status, headers)
