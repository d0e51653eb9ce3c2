"""Settings, from arguments or `BRIDGE_*` variables."""

from __future__ import annotations

import os
import re
import secrets
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, ValidationError, field_validator, model_validator
from pydantic_core import PydanticUseDefault
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict
from typing_extensions import Self

from bridge import limits
from bridge.errors import SetupError, describe_problems
from bridge.protocol import discovery


def _unless_service_link(value: object) -> object:
    """Kubernetes sets `NAME_PORT=tcp://ADDRESS:PORT` in every pod, for each service of its namespace."""
    if isinstance(value, str) and value.startswith(("tcp://", "udp://", "sctp://")):
        raise PydanticUseDefault
    return value


Names = Annotated[tuple[str, ...], NoDecode]
Port = Annotated[int, Field(ge=0, le=65535), BeforeValidator(_unless_service_link)]
_SIZE = re.compile(r"(?P<app>[a-z-]+)=(?P<warm>\d+):(?P<max>[1-9]\d*)")


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="BRIDGE_", env_ignore_empty=True, extra="forbid")

    home: Path = Field(default_factory=discovery.default_home)
    apps: Names = ("inkscape",)
    provider: str = "auto"  # a name in `bridge.sandboxes.PROVIDERS`
    warm: int = Field(1, ge=0)
    max: int = Field(8, ge=1)
    sizes: Names = ()  # APP=WARM:MAX, for apps that differ from the two above
    max_waiting: int = Field(256, ge=0)
    host: str = "127.0.0.1"
    port: Port = 8007
    token: str | None = Field(None, repr=False)
    no_auth: bool = False
    allowed_hosts: Names = ()
    allowed_origins: Names = ()
    screen_width: int = Field(1280, ge=1024, le=3840)
    screen_height: int = Field(800, ge=720, le=2160)
    lease_timeout_s: float = Field(120, gt=0)
    idle_timeout_s: float = Field(1800, gt=0)
    drain_timeout_s: float = Field(30, ge=0)
    results_days: float = Field(30, gt=0)
    recordings_mb: float | None = Field(None, ge=0)
    workers: int = Field(default_factory=lambda: min(8, os.cpu_count() or 1), ge=1)
    desktop_memory_mib: int = Field(limits.DESKTOP_MEMORY_MIB, ge=256)
    worker_memory_mib: int = Field(limits.WORKER_MEMORY_MIB, ge=256)
    busy_s: float = Field(limits.BUSY_S, ge=1, le=50)  # above that, the control channels' own deadlines come first
    system_root: Path = Path("/")
    nodes: int | None = Field(None, ge=1, le=10_000)
    gateways: int = Field(1, ge=1, le=64)
    ray: str | None = None
    storage: str | None = Field(None, repr=False)  # an fsspec URL, which may hold a password
    node_idle_s: float = Field(600, gt=0)
    signing_key: str | None = Field(None, min_length=32, repr=False)

    @field_validator("apps", "sizes", "allowed_hosts", "allowed_origins", mode="before")
    @classmethod
    def _split_commas(cls, value: object) -> object:
        return value.replace(",", " ").split() if isinstance(value, str) else value

    @field_validator("home", "system_root")
    @classmethod
    def _absolute(cls, path: Path) -> Path:
        return path.expanduser().absolute()

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.warm > self.max:
            raise ValueError(f"warm ({self.warm}) is above max ({self.max})")
        for entry in self.sizes:
            found = _SIZE.fullmatch(entry)
            if not found or int(found["warm"]) > int(found["max"]):
                raise ValueError(f"sizes: {entry!r:.40} is not APP=WARM:MAX with WARM at most MAX, such as gimp=1:4")
        if self.no_auth and self.host not in discovery.LOOPBACK:
            raise ValueError(f"--no-auth is allowed on loopback alone, not on {self.host}")
        return self

    @classmethod
    def load(cls, **given: Any) -> Settings:
        """Arguments that are None fall back to the environment."""
        try:
            return cls(**{name: value for name, value in given.items() if value is not None})
        except ValidationError as error:
            problems = [one | {"input": None} if one["loc"] == ("signing_key",) else one for one in error.errors()]
            raise SetupError(f"bad setting: {describe_problems(problems)}") from None

    @property
    def default_app(self) -> str:
        return self.apps[0] if self.apps else "inkscape"

    @property
    def clustered(self) -> bool:
        return bool(self.nodes or self.ray or self.storage or self.gateways > 1)

    @property
    def recordings_bytes(self) -> int | None:
        return None if self.recordings_mb is None else int(self.recordings_mb * limits.MIB)

    def pool_sizes(self, app: str) -> tuple[int, int]:
        """Warm and maximum."""
        for found in filter(None, map(_SIZE.fullmatch, self.sizes)):
            if found["app"] == app:
                return int(found["warm"]), int(found["max"])
        return self.warm, self.max

    def environment(self) -> dict[str, str]:
        """Variables that give another process the same settings. An empty one would count as unset."""
        return {
            f"BRIDGE_{name.upper()}": ",".join(value) or "," if isinstance(value, tuple) else str(value)
            for name, value in self.model_dump(exclude_none=True, exclude_unset=True).items()
        }

    def make_home(self) -> Path:
        try:
            self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise SetupError(f"cannot make BRIDGE_HOME at {self.home}: {error.strerror}") from None
        return self.home

    def stored_token(self) -> str | None:
        return self.token or discovery.stored_token(self.home)

    def operator_token(self) -> str:
        """Made on first use."""
        return self.token or self.secret(discovery.TOKEN_FILE)

    def key_for_signing(self) -> str:
        return self.signing_key or self.secret("signing.key")

    def secret(self, name: str) -> str:
        """A random string in a file of the home that only its owner can read, made on first use."""
        path = self.make_home() / name
        if not (path.is_file() and path.read_text().strip()):
            with open(path, "w", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
                file.write(secrets.token_hex(32) + "\n")
        return path.read_text().strip()
