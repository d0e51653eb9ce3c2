"""The HTTP routes: who may call each, what it takes and what it gives."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

from bridge import limits
from bridge.protocol import episodes, forks, recordings, requests, service
from bridge.protocol.base import ReplyModel, RequestModel

Who = Literal["operator", "agent", "watcher", "any token", "anyone"]
"""The least credential that opens a route. An agent's and a watcher's hold for one episode."""


@dataclass(frozen=True)
class Route:
    method: str
    path: str
    who: Who
    summary: str
    reply: type[ReplyModel] | str  # or a media type
    body: type[RequestModel] | None = None
    query: type[RequestModel] | None = None
    agent_reply: type[ReplyModel] | None = None  # where an agent gets less than an operator
    body_bytes: int = limits.REQUEST_BYTES


_ONE = "/api/episodes/{id}"
_HOLDS_DESIGNS: dict[str, Any] = {"body_bytes": limits.FILE_BYTES}
_FROM: dict[str, Any] = {"query": requests.RecordingsSource}

CREATE = Route(
    "POST", "/api/episodes", "operator", "Starts an episode.", episodes.Created, requests.NewEpisode, **_HOLDS_DESIGNS
)
RUNNING = Route("GET", "/api/episodes", "operator", "Lists the running episodes.", episodes.RunningEpisodes)
ANNOUNCE = Route(
    "POST", "/api/episodes/announce", "operator", "Opens coming episodes' canvases ahead of time.",
    episodes.Accepted, requests.Announcement, **_HOLDS_DESIGNS,
)  # fmt: skip
DESCRIBE = Route("GET", _ONE, "watcher", "Gives an episode's state and options.", episodes.Info)
# An agent that could give up would dodge a bad score.
GIVE_UP = Route("DELETE", _ONE, "operator", "Ends an episode with no reward.", episodes.GivenUp)
ACT = Route(
    "POST", f"{_ONE}/actions", "agent", "Takes one step, and returns once the app is at rest.",
    episodes.OperatorStep, requests.Actions, agent_reply=episodes.AgentStep,
)  # fmt: skip
SUBMIT = Route(
    "POST", f"{_ONE}/submit", "agent", "Ends an episode and scores it. A repeat gives the same result.",
    episodes.OperatorResult, requests.Submission, agent_reply=episodes.AgentResult,
)  # fmt: skip
TAKE_CONTROL = Route("POST", f"{_ONE}/control", "agent", "Records that a person takes control.", episodes.Info)
SCREEN_PNG = Route("GET", f"{_ONE}/screen.png", "watcher", "Gives the screen now. It uses no step.", "image/png")
SCREEN_JPG = Route("GET", f"{_ONE}/screen.jpg", "watcher", "Gives the screen now, as a JPEG.", "image/jpeg")
REFERENCE = Route(
    "GET", f"{_ONE}/reference.png", "watcher", "Gives the reference picture, if the episode has one.", "image/png"
)
DOCUMENT = Route("GET", f"{_ONE}/document", "operator", "Gives what submit would score.", episodes.LiveDocument)
REVIEW = Route("GET", f"{_ONE}/review", "operator", "Gives what submit would score, as pictures.", episodes.Review)
NATIVE = Route("GET", f"{_ONE}/native", "operator", "Gives the app's own file.", "application/octet-stream")
EXPERT = Route(
    "POST", f"{_ONE}/expert", "operator", "Writes the target into the app, and marks the episode as expert.",
    episodes.TargetWritten,
)  # fmt: skip
# An agent that could fork would try its ideas against the reward.
FORK = Route(
    "POST", f"{_ONE}/fork", "operator", "Starts episodes that are as this one is now.", forks.Forked, forks.EpisodeFork
)

APPS = Route("GET", "/api/apps", "operator", "Lists the apps.", service.AppList, query=requests.AppsQuery)
WARM_UP = Route(
    "POST", "/api/apps/{app}", "operator", "Keeps an app warm, and returns when it is.",
    service.AppStatus, requests.WarmUp,
)  # fmt: skip
TASKS = Route("GET", "/api/tasks", "operator", "Lists a split's tasks.", service.TaskList, query=requests.TasksQuery)
THUMBNAIL = Route(
    "GET", "/api/tasks/thumbnail.png", "operator", "Gives a small picture of a task.",
    "image/png", query=requests.ThumbnailQuery,
)  # fmt: skip
TOOLS = Route("GET", "/api/surfaces/{id}/tools", "any token", "Lists the tools that take a step.", service.ToolList)
CEILINGS = Route(
    "POST", "/api/ceilings", "operator", "Gives the best reward that an app allows for each task.",
    service.CeilingList, requests.CeilingQuery,
)  # fmt: skip

RECORDINGS = Route(
    "GET", "/api/recordings", "operator", "Lists a page of recordings.",
    recordings.RecordingList, query=requests.RecordingsQuery,
)  # fmt: skip
RECORDING = Route("GET", "/api/recordings/{id}", "operator", "Gives a recording.", recordings.WholeRecording, **_FROM)
RECORDED_PICTURE = Route(
    "GET", "/api/recordings/{id}/pictures/{name}", "operator", "Draws the `target`, the `result` or a step's screen.",
    "image/png", **_FROM,
)  # fmt: skip
FORK_RECORDING = Route(
    "POST", "/api/recordings/{id}/fork", "operator", "Starts episodes that are as a recording was at a step.",
    forks.Forked, forks.RecordingFork,
)  # fmt: skip
RECORDED_FILE = Route(
    "GET", "/api/recordings/{id}/{file:path}", "operator", "Gives a file of a recording.",
    "application/octet-stream", **_FROM,
)  # fmt: skip

STATUS = Route("GET", "/api/status", "operator", "Gives the state of the service.", service.Status)
DRAIN = Route(
    "POST", "/api/drain", "operator", "Refuses new episodes, and waits for the running ones.",
    service.Drained, requests.Drain,
)  # fmt: skip
CONSOLE_LINK = Route("POST", "/api/console-link", "operator", "Makes a link to the console.", service.ConsoleLink)
METRICS = Route("GET", "/metrics", "operator", "Gives metrics for Prometheus.", "text/plain")
DESIGN_SCHEMA = Route("GET", "/api/schema", "any token", "Gives the JSON Schema of a design.", "application/json")
HEALTH = Route("GET", "/healthz", "anyone", "Answers 200, or 503 while draining.", service.Health)
