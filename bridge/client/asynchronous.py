"""The client for asyncio."""

from __future__ import annotations

import asyncio
from collections.abc import Generator, Iterable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar

import httpx
from typing_extensions import Self

from bridge.client import calls, connection
from bridge.client.calls import Action, Call, EpisodeCalls
from bridge.client.direct import DirectConnections
from bridge.client.results import Readback, Result
from bridge.client.task_pages import TaskPages
from bridge.errors import BridgeError
from bridge.protocol import routes
from bridge.protocol.episodes import Created, Info, Review, Step

if TYPE_CHECKING:
    from bridge.design import Design

T = TypeVar("T")


class AsyncClient:
    """As `Client`, with `await`."""

    def __init__(self, url: str | None = None, token: str | None = None, *, timeout_s: float = 600) -> None:
        self.url, options = connection.find(url, token, timeout_s)
        self._http, self._direct = httpx.AsyncClient(**options), DirectConnections(options)

    async def _send(self, call: Call[T]) -> T:
        # Only httpx makes sure that an idle connection is still open, which a call that is not retried needs.
        http = self._direct if call.pauses_s and self._direct.takes(call.request) else self._http
        with connection.reaching(self.url):
            for pause_s in call.pauses_s:
                with suppress(*calls.BROKEN_CONNECTION):
                    return call.finish(await http.request(**call.request))
                await asyncio.sleep(pause_s)
            return call.finish(await http.request(**call.request))

    def episode(
        self,
        app: str | None = None,
        task: str | None = None,
        *,
        design: Design | Mapping[str, Any] | None = None,
        **options: Any,
    ) -> _Starting:
        """Await it, or use it in `async with`."""
        return _Starting(self, calls.create({"app": app, "task": task, "design": design, **options}))

    async def attach(self, episode_id: str) -> AsyncEpisode:
        return AsyncEpisode(self, await self._send(calls.describe(episode_id)))

    async def fork_recording(
        self, recording_id: str, step: int | None = None, count: int = 1, *, idempotency_key: str | None = None
    ) -> list[AsyncEpisode]:
        children = await self._send(calls.fork_recording(recording_id, step, count, idempotency_key))
        return [AsyncEpisode(self, child) for child in children]

    async def announce(self, episodes: Iterable[Mapping[str, Any]]) -> list[bool]:
        return await self._send(calls.announce(episodes))

    async def apps(self, check: bool = False) -> list[dict[str, Any]]:
        return await self._send(calls.apps(check))

    async def tasks(
        self,
        split: str = "samples",
        start: int = 0,
        stop: int | None = None,
        *,
        limit: int | None = None,
        kind: str | None = None,
        difficulty: str | None = None,
        tags: Iterable[str] = (),
    ) -> list[dict[str, Any]]:
        pages = TaskPages(split, start, stop, limit, kind, difficulty, tags)
        for call in pages:
            pages.add(await self._send(call))
        return pages.found

    async def ceilings(self, app: str, tasks: Iterable[str], **options: Any) -> list[dict[str, Any]]:
        return await self._send(calls.ceilings(app, tasks, options))

    async def tools(self, surface: str = "gui") -> list[dict[str, Any]]:
        return await self._send(calls.tools(surface))

    async def status(self) -> dict[str, Any]:
        return await self._send(calls.status())

    async def post(self, path: str, **body: Any) -> dict[str, Any]:
        return await self._send(calls.post(path, body))

    async def close(self) -> None:
        await self._direct.close()
        await self._http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


class AsyncEpisode(EpisodeCalls):
    """As `Episode`, with `await`."""

    def __init__(self, client: AsyncClient, info: Info) -> None:
        super().__init__(info)
        self._client, self._send = client, client._send

    async def act(
        self, *actions: Action | list[Action], dialect: str = "anthropic", idempotency_key: str | None = None
    ) -> Step:
        return await self._send(self._act(actions, dialect, idempotency_key))

    async def screenshot(self, kind: str = "png") -> bytes:
        return await self._send(self._screenshot(kind))

    async def reference(self) -> bytes:
        return await self._send(self._file(routes.REFERENCE))

    async def native(self) -> bytes:
        return await self._send(self._file(routes.NATIVE))

    async def document(self) -> Design:
        return (await self.read()).design

    async def read(self) -> Readback:
        return await self._send(self._read())

    async def review(self) -> Review:
        return await self._send(self._review())

    async def expert(self) -> bytes:
        return await self._send(self._expert())

    async def fork(
        self, count: int = 1, *, keep: str = "all", idempotency_key: str | None = None
    ) -> list[AsyncEpisode]:
        children = await self._send(self._fork(count, keep, idempotency_key))
        return [AsyncEpisode(self._client, child) for child in children]

    async def submit(self, fidelity: bool | None = None) -> Result:
        return await self._send(self._submit(fidelity))

    async def close(self) -> None:
        if not self.done:
            await self._send(self._give_up())

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        with suppress(BridgeError):
            await self.close()


class _Starting:
    def __init__(self, client: AsyncClient, call: Call[Created]) -> None:
        self._client, self._call = client, call

    async def __aenter__(self) -> AsyncEpisode:
        self._episode = AsyncEpisode(self._client, await self._client._send(self._call))
        return self._episode

    async def __aexit__(self, *details: object) -> None:
        await self._episode.__aexit__(*details)

    def __await__(self) -> Generator[Any, None, AsyncEpisode]:
        return self.__aenter__().__await__()
