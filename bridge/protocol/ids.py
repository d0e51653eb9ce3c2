"""An episode's id: when it began, a random part and, behind a gateway, the id of its node."""

from __future__ import annotations

import re
import secrets
import time

_EPISODE = re.compile(r"(?P<day>[0-9]{8})-[0-9]{6}-[0-9a-f]{10}(?:-(?P<node>[0-9a-f]{8}))?")


def new_node_id() -> str:
    return secrets.token_hex(4)


def new_episode_id(node: str = "") -> str:
    return time.strftime("%Y%m%d-%H%M%S-", time.gmtime()) + secrets.token_hex(5) + (node and f"-{node}")


def node_named_in(episode: object) -> str | None:
    found = _EPISODE.fullmatch(episode) if isinstance(episode, str) else None
    return found["node"] if found else None


def day_named_in(episode: str) -> str | None:
    """None for what is no episode's id."""
    return found["day"] if (found := _EPISODE.fullmatch(episode)) else None
