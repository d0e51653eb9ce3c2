"""The client whose calls block."""

from __future__ import annotations

import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar

import httpx
from typing_extensions import Self

from bridge.client import calls, connection
from bridge.client.calls import Action, Call, EpisodeCalls
from bridge.client.results import Readback, Result
from bridge.client.task_pages import TaskPages
from bridge.errors import BridgeError
from bridge.protocol import routes
from bridge.protocol.episodes import Info, Review, Step

if TYPE_CHECKING:
    from bridge.design import Design

T = TypeVar("T")


class Client:
    """With no arguments it finds the service of `BRIDGE_HOME`, or else uses `BRIDGE_URL` and `BRIDGE_TOKEN`."""

    def __init__(self, url: str | None = None, token: str | None = None, *, timeout_s: float = 600) -> None:
        self.url, options = connection.find(url, token, timeout_s)
        self._http = httpx.Client(**options)

    def _send(self, call: Call[T]) -> T:
        with connection.reaching(self.url):
            for pause_s in call.pauses_s:
                with suppress(*calls.BROKEN_CONNECTION):
                    return call.finish(self._http.request(**call.request))
                time.sleep(pause_s)
            return call.finish(self._http.request(**call.request))

    def episode(
        self,
        app: str | None = None,
        task: str | None = None,
        *,
        design: Design | Mapping[str, Any] | None = None,
        **options: Any,
    ) -> Episode:
        """Starts an episode; docs/api.md lists the options. Leaving a `with` block gives it up unless it has ended."""
        return Episode(self, self._send(calls.create({"app": app, "task": task, "design": design, **options})))

    def attach(self, episode_id: str) -> Episode:
        """An episode that was started elsewhere, such as the one whose token this client has."""
        return Episode(self, self._send(calls.describe(episode_id)))

    def fork_recording(
        self, recording_id: str, step: int | None = None, count: int = 1, *, idempotency_key: str | None = None
    ) -> list[Episode]:
        """Starts episodes that are as a recording was after `step` steps; by default, after all."""
        children = self._send(calls.fork_recording(recording_id, step, count, idempotency_key))
        return [Episode(self, child) for child in children]

    def announce(self, episodes: Iterable[Mapping[str, Any]]) -> list[bool]:
        """Has these episodes' canvases opened ahead of time, and says for which there was room."""
        return self._send(calls.announce(episodes))

    def apps(self, check: bool = False) -> list[dict[str, Any]]:
        return self._send(calls.apps(check))

    def tasks(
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
            pages.add(self._send(call))
        return pages.found

    def ceilings(self, app: str, tasks: Iterable[str], **options: Any) -> list[dict[str, Any]]:
        """Of up to 1,000 tasks, without starting the app. The options are `mode` and `reward_version`."""
        return self._send(calls.ceilings(app, tasks, options))

    def tools(self, surface: str = "gui") -> list[dict[str, Any]]:
        """The tools that take a step there, each with its `name`, `description` and `parameters`."""
        return self._send(calls.tools(surface))

    def status(self) -> dict[str, Any]:
        return self._send(calls.status())

    def post(self, path: str, **body: Any) -> dict[str, Any]:
        """For a route that has no method here."""
        return self._send(calls.post(path, body))

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Episode(EpisodeCalls):
    def __init__(self, client: Client, info: Info) -> None:
        super().__init__(info)
        self._client, self._send = client, client._send

    def act(
        self, *actions: Action | list[Action], dialect: str = "anthropic", idempotency_key: str | None = None
    ) -> Step:
        """One step. If the connection breaks it is sent again, but never carried out twice."""
        return self._send(self._act(actions, dialect, idempotency_key))

    def screenshot(self, kind: str = "png") -> bytes:
        return self._send(self._screenshot(kind))

    def reference(self) -> bytes:
        return self._send(self._file(routes.REFERENCE))

    def native(self) -> bytes:
        return self._send(self._file(routes.NATIVE))

    def document(self) -> Design:
        """What submit would score. It needs the full package."""
        return self.read().design

    def read(self) -> Readback:
        """What submit would score, as JSON, with its grade."""
        return self._send(self._read())

    def review(self) -> Review:
        """The document and the target as pictures, with the grade."""
        return self._send(self._review())

    def expert(self) -> bytes:
        """Writes the target into the app, and returns the screen."""
        return self._send(self._expert())

    def fork(self, count: int = 1, *, keep: str = "all", idempotency_key: str | None = None) -> list[Episode]:
        """Starts episodes that are as this one is now. With `keep="document"`, only their document is."""
        children = self._send(self._fork(count, keep, idempotency_key))
        return [Episode(self._client, child) for child in children]

    def submit(self, fidelity: bool | None = None) -> Result:
        return self._send(self._submit(fidelity))

    def close(self) -> None:
        """Gives the episode up, unless it has ended."""
        if not self.done:
            self._send(self._give_up())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(BridgeError):
            self.close()
