"""Who is calling, and what they may do."""

from __future__ import annotations

import hashlib
import hmac
import time
from dataclasses import dataclass
from typing import Literal, cast

from bridge.errors import Forbidden, Unauthorized
from bridge.settings import Settings

Role = Literal["operator", "console", "agent", "watcher"]
TICKET_LIFE_S = 12 * 3600


@dataclass(frozen=True)
class Caller:
    """A console is an operator whose ticket expires. An agent plays one episode; a watcher only sees it."""

    role: Role
    episode: str = ""

    @property
    def is_operator(self) -> bool:
        return self.role in ("operator", "console")

    def must_operate(self) -> None:
        if not self.is_operator:
            raise Forbidden("this needs the operator's token; an episode's token only sees, acts and submits")

    def must_see(self, episode: str) -> None:
        if not self.is_operator and episode != self.episode:
            raise Forbidden("this token is for another episode")

    def must_play(self, episode: str) -> None:
        self.must_see(episode)
        if self.role == "watcher":
            raise Forbidden("this link is for watching only")


class Access:
    """Episodes' tokens and tickets are signed, not stored, so they outlive a restart."""

    def __init__(self, settings: Settings) -> None:
        self._open = settings.no_auth
        self._operator = settings.operator_token().encode()
        self._key = settings.key_for_signing().encode() + self._operator  # a new token voids them all

    def _signature(self, claim: str) -> str:
        return hmac.new(self._key, claim.encode(), hashlib.sha256).hexdigest()[:32]

    def token(self, caller: Caller, life_s: float | None = None) -> str:
        claim = f"{caller.role}.{caller.episode}.{0 if life_s is None else int(time.time() + life_s)}"
        return f"{claim}.{self._signature(claim)}"

    def link(self, base_url: str, caller: Caller) -> str:
        """The ticket is in the fragment, which browsers never send or pass on."""
        return f"{base_url.rstrip('/')}/console/#ticket={self.token(caller, TICKET_LIFE_S)}"

    def identify(self, token: str | None) -> Caller:
        claim, _, signature = (token or "").rpartition(".")
        if hmac.compare_digest(signature.encode(), self._signature(claim).encode()):
            role, episode, expires = claim.split(".")
            if 0 < int(expires) < time.time():
                raise Unauthorized("this link has expired; `bridge up` prints a new one")
            return Caller(cast(Role, role), episode)
        if self._open or hmac.compare_digest((token or "").encode(), self._operator):
            return Caller("operator")
        problem = "the token is not valid" if token else "send `Authorization: Bearer TOKEN`"
        raise Unauthorized(f"{problem}; the operator's token is BRIDGE_TOKEN, or else in BRIDGE_HOME/token")
