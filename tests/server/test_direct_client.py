"""The asynchronous client's own HTTP, against a server that answers as it is told."""

import asyncio
from contextlib import asynccontextmanager

import pytest

from bridge.client import AsyncClient, calls
from bridge.client.connection import find
from bridge.client.direct import DirectConnections
from bridge.errors import ServiceUnavailable

pytestmark = pytest.mark.anyio

PLAIN = b'HTTP/1.1 200 OK\r\nContent-Length: 8\r\n\r\n{"a": 1}'
CHUNKED = b'HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n3;x\r\n{"a\r\n5\r\n": 1}\r\n0\r\nT: 1\r\n\r\n'
TO_THE_END = b'HTTP/1.0 200 OK\r\n\r\n{"a": 1}'


@asynccontextmanager
async def answering(*replies, timeout_s=60):
    """It hangs up after any reply but PLAIN and CHUNKED, and says nothing for None."""
    left, connections = list(replies), []

    async def converse(reader, writer):
        connections.append(writer)
        while await reader.read(1 << 16):
            if (reply := left.pop(0)) is not None:
                writer.write(reply)
                if reply not in (PLAIN, CHUNKED):
                    break
        writer.close()

    async with await asyncio.start_server(converse, "127.0.0.1", 0) as server:
        url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        async with AsyncClient(url, "token", timeout_s=timeout_s) as client:
            yield client, connections


async def test_replies_of_each_framing_are_read_and_connections_reused():
    async with answering(PLAIN, CHUNKED, PLAIN, TO_THE_END, PLAIN) as (client, connections):
        assert [await client.status() for _ in range(5)] == [{"a": 1}] * 5
        assert len(connections) == 2


@pytest.mark.parametrize("broken", [b"", PLAIN[:-2], CHUNKED[:-20], b"SSH-2.0\r\n\r\n"])
async def test_a_broken_reply_is_retried_and_then_an_error(broken):
    async with answering(broken, PLAIN, broken, broken, broken) as (client, _):
        assert await client.status() == {"a": 1}
        with pytest.raises(ServiceUnavailable, match="RemoteProtocolError"):
            await client.status()


async def test_a_connection_whose_reply_is_outstanding_is_not_used_again():
    async with answering(None, PLAIN, timeout_s=0.5) as (client, connections):
        with pytest.raises(ServiceUnavailable, match="ReadTimeout"):
            await client.status()
        assert await client.status() == {"a": 1} and len(connections) == 2


def test_tls_proxies_and_odd_requests_are_left_to_httpx(monkeypatch):
    def takes(url, call):
        return DirectConnections(find(url, "token", 1)[1]).takes(call.request)

    monkeypatch.setenv("http_proxy", "http://127.0.0.1:9")
    assert takes("http://127.0.0.1:1", calls.create({"task": "a"}))
    for url in ("https://127.0.0.1:1", "http://127.0.0.1:1/under", "http://u:p@127.0.0.1:1", "http://far.invalid"):
        assert not takes(url, calls.status())
    odd = [calls.create({"idempotency_key": "a\r\nb"}), calls.post("/a b", {}), calls.post("/a", {"b": "c" * 10**5})]
    assert not any(takes("http://127.0.0.1:1", call) for call in [*odd, calls.apps(True)])
