"""The client's side of the protocol, with no I/O: each call is a request and a way to read its reply."""

from __future__ import annotations

import json
import uuid
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar
from urllib.parse import quote

import httpx

from bridge.client.results import Readback, Result
from bridge.errors import AtCapacity, InvalidInput, ServiceUnavailable
from bridge.protocol import routes
from bridge.protocol.base import ReplyModel
from bridge.protocol.episodes import STEP_HEADER, Accepted, Created, Info, Review, Step, TargetWritten, Versions
from bridge.protocol.errors import ErrorReply
from bridge.protocol.forks import EpisodeFork, Forked, RecordingFork
from bridge.protocol.requests import Actions, AppsQuery, CeilingQuery, Submission
from bridge.protocol.routes import Route

T = TypeVar("T")
M = TypeVar("M", bound=ReplyModel)
Action = Mapping[str, Any] | str
Json = dict[str, Any]

BROKEN_CONNECTION = (httpx.ReadError, httpx.WriteError, httpx.RemoteProtocolError)


@dataclass(frozen=True)
class Call(Generic[T]):
    request: dict[str, Any]
    read: Callable[[httpx.Response], T]
    pauses_s: Sequence[float] = (0, 0.5)  # before each retry on a broken connection; every route is safe to repeat

    def finish(self, response: httpx.Response) -> T:
        try:
            if not response.is_error:
                return self.read(response)
            error = ErrorReply.model_validate(response.json()).error.as_exception()
        except (ValueError, KeyError):
            said = f"status {response.status_code} from something else than bridge: {response.text:.200}"
            raise ServiceUnavailable(said) from None
        if isinstance(error, AtCapacity):
            error.retry_after_s = int(response.headers.get("retry-after", 1))
        raise error


def _sending(method: str, path: str, body: Mapping[str, Any] | None, headers: Mapping[str, str]) -> dict[str, Any]:
    if body is None:
        return {"method": method, "url": path}
    content = json.dumps(body)  # in ASCII, so that broken text reaches the service and is named there
    return {
        "method": method,
        "url": path,
        "content": content,
        "headers": {"Content-Type": "application/json", **headers},
    }


def _request(
    route: Route, body: Mapping[str, Any] | None = None, headers: Mapping[str, str] | None = None, episode: str = ""
) -> dict[str, Any]:
    return _sending(route.method, route.path.format(id=quote(episode, safe="")), body, headers or {})


def _as(model: type[M]) -> Callable[[httpx.Response], M]:
    return lambda response: model.model_validate(response.json())


def _field(name: str) -> Callable[[httpx.Response], list[Json]]:
    return lambda response: response.json()[name]


def _once(key: str | None) -> dict[str, str]:
    return {"Idempotency-Key": key or uuid.uuid4().hex}


def _plain(options: Mapping[str, Any]) -> Json:
    designs = [name for name in ("design", "start") if hasattr(options.get(name), "model_dump")]
    return {**options, **{name: options[name].model_dump(mode="json", exclude_none=True) for name in designs}}


def create(options: Json) -> Call[Created]:
    """The service checks the options, since it may know more of them than this client."""
    headers = _once(options.pop("idempotency_key", None))
    return Call(_request(routes.CREATE, _plain(options), headers), _as(Created))


def describe(episode: str) -> Call[Info]:
    return Call(_request(routes.DESCRIBE, episode=episode), _as(Info))


def _fork(route: Route, name: str, body: EpisodeFork | RecordingFork, key: str | None) -> Call[list[Created]]:
    return Call(_request(route, dict(body), _once(key), name), lambda response: _as(Forked)(response).episodes)


def fork_recording(recording: str, step: int | None, count: int, key: str | None) -> Call[list[Created]]:
    return _fork(routes.FORK_RECORDING, recording, RecordingFork.parse({"step": step, "count": count}), key)


def announce(episodes: Iterable[Mapping[str, Any]]) -> Call[list[bool]]:
    request = _request(routes.ANNOUNCE, {"episodes": list(map(_plain, episodes))})
    return Call(request, lambda response: _as(Accepted)(response).accepted, pauses_s=())


def apps(check: bool) -> Call[list[Json]]:
    return Call(_request(routes.APPS) | {"params": dict(AppsQuery(check=check))}, _field("apps"))


def ceilings(app: str, tasks: Iterable[str], options: Mapping[str, Any]) -> Call[list[Json]]:
    query = CeilingQuery.parse({"app": app, "tasks": list(tasks), **options})
    return Call(_request(routes.CEILINGS, dict(query)), _field("ceilings"))


def tools(surface: str) -> Call[list[Json]]:
    return Call(_request(routes.TOOLS, episode=surface), _field("tools"))


def status() -> Call[Json]:
    return Call(_request(routes.STATUS), httpx.Response.json)


def post(path: str, body: Mapping[str, Any]) -> Call[Json]:
    return Call(_sending("POST", path, body, {}), httpx.Response.json)


class EpisodeCalls:
    """What is known of an episode, and its calls."""

    def __init__(self, info: Info) -> None:
        created = info if isinstance(info, Created) else None
        self.info = Info.of(info)  # as it was when this object was made
        self.id, self.app, self.task, self.instructions = info.id, info.app, info.task, info.instructions
        self.token = created.token if created else None  # for the agent: it can only see, act and submit
        self.watch_url = created.watch_url if created else None
        self.editor_url = created.editor_url if created else None
        self.first_screenshot = created.screenshot if created else b""
        self.screen = info.screen["width"], info.screen["height"]
        self.max_steps = info.max_steps
        self.versions: Versions = info.versions
        self.ceiling, self.ceiling_cause = info.ceiling, info.ceiling_cause
        self.done = info.state != "running"
        self._last_frame = '""', b""  # its tag lets the service leave out a frame that has not changed

    def _act(self, actions: Sequence[Action | list[Action]], dialect: str, key: str | None) -> Call[Step]:
        batch = [one for action in actions for one in (action if isinstance(action, list) else [action])]
        tag, known = self._last_frame

        def read(response: httpx.Response) -> Step:
            if STEP_HEADER in response.headers:
                self._last_frame = response.headers["etag"], known if response.status_code == 204 else response.content
                told = json.loads(response.headers[STEP_HEADER]) | {"screenshot": self._last_frame[1]}
            else:
                told = response.json()
            step = Step.model_validate(told)
            self.done = self.done or step.done
            return step

        body = Actions.parse({"actions": batch, "dialect": dialect})
        headers = {"Accept": "image/png", "If-None-Match": tag, **_once(key)}
        return Call(_request(routes.ACT, {"actions": body.actions, "dialect": body.dialect}, headers, self.id), read)

    def _file(self, route: Route) -> Call[bytes]:
        return Call(_request(route, episode=self.id), lambda response: response.content)

    def _screenshot(self, kind: str) -> Call[bytes]:
        if kind not in ("png", "jpg"):
            raise InvalidInput(f"there is no kind of picture {kind!r:.40}; choose png or jpg")
        return self._file(routes.SCREEN_PNG if kind == "png" else routes.SCREEN_JPG)

    def _read(self) -> Call[Readback]:
        return Call(_request(routes.DOCUMENT, episode=self.id), _as(Readback))

    def _review(self) -> Call[Review]:
        return Call(_request(routes.REVIEW, episode=self.id), _as(Review))

    def _expert(self) -> Call[bytes]:
        return Call(_request(routes.EXPERT, {}, episode=self.id), lambda reply: _as(TargetWritten)(reply).screenshot)

    def _fork(self, count: int, keep: str, key: str | None) -> Call[list[Created]]:
        return _fork(routes.FORK, self.id, EpisodeFork.parse({"count": count, "keep": keep}), key)

    def _submit(self, fidelity: bool | None) -> Call[Result]:
        def read(response: httpx.Response) -> Result:
            self.done = True
            return _as(Result)(response)

        return Call(_request(routes.SUBMIT, dict(Submission.parse({"fidelity": fidelity})), episode=self.id), read)

    def _give_up(self) -> Call[None]:
        def read(_: httpx.Response) -> None:
            self.done = True

        return Call(_request(routes.GIVE_UP, episode=self.id), read)
