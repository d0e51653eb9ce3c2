"""What gateways and nodes say to each other, beside the requests that they pass on."""

from __future__ import annotations

import hmac

from bridge.protocol.base import ReplyModel
from bridge.protocol.service import AppStatus
from bridge.settings import Settings

HEADER_PREFIX = "bridge-node-"  # a client's own such headers are dropped
KEY_HEADER = "bridge-node-key"
START_HEADER = "bridge-node-start"
TASKS_HEADER = "bridge-node-tasks"  # GATEWAY:STATE; a new state has the node look for new packs
HOLDER_HEADER = "bridge-node-holder"
FULL, HELD_BY_ANOTHER = 429, 421  # a node's refusals of a start; nothing was done

LOST_AFTER_S = 11
"""A node that leaves a heartbeat unanswered for this long is lost."""


def secret_for(purpose: str, settings: Settings) -> str:
    """The same wherever the operator's token and the signing key are."""
    key = f"{settings.key_for_signing()} {settings.operator_token()}"
    return hmac.new(key.encode(), purpose.encode(), "sha256").hexdigest()


def settings_digest(settings: Settings) -> str:
    return secret_for(settings.model_dump_json(exclude={"home", "host", "port", "nodes", "gateways"}), settings)[:16]


class Start(ReplyModel):
    """Comes with a request that starts an episode, so that a full node can refuse it at once."""

    app: str | None = None
    """None if it needs no desktop, or is to queue on the node."""
    key: str | None = None
    """Its idempotency key."""
    gone: str | None = None
    """The lost node that held the key."""
    only_if_known: bool = False
    """Only a repeat may go ahead, since others are queued."""


class Load(ReplyModel):
    """A node's answer to a heartbeat."""

    id: str
    settings: str
    warm: bool
    draining: bool
    episodes: int
    """Running and starting."""
    sockets: int
    taken: dict[str, int]
    """Of those episodes, by app."""
    apps: list[AppStatus]
    announced: list[str]
    """The `task_key` of each."""
    idle_s: float


class UnnamedEpisodes(ReplyModel):
    """Those of OpenEnv over HTTP that a call with no `episode_id` and no cookie could mean."""

    awaited: int
    latest: float | None
    """When the newest began."""


class EpisodeName(ReplyModel):
    name: str
    episode: str | None = None
