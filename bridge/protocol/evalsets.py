"""A frozen evaluation set: episodes with all that decides their reward fixed. docs/evalsets.md describes the file."""

from __future__ import annotations

import hashlib
import json
from collections import Counter
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, model_validator
from typing_extensions import Self

from bridge import limits
from bridge.errors import InvalidInput, NotFound, TooLarge
from bridge.protocol.base import RequestModel
from bridge.protocol.options import Difficulty, Digest, Mode

STANDARD = "standard"
FILE_NAME = "evalset.json"  # in an exported folder
MOST_EPISODES = 20_000
_VERSION = 1
_MOST_BYTES = 1000 * MOST_EPISODES


class FrozenEpisode(RequestModel):
    app: str
    """On a surface that needs no app, the surface's name."""
    surface: str = "gui"
    task: str
    digest: Digest
    mode: Mode
    max_steps: int = Field(ge=1, le=limits.STEPS)
    reward_version: int
    split: str
    kind: str
    difficulty: Difficulty

    def options(self) -> dict[str, Any]:
        """For `client.episode`. The service refuses them if the task has changed."""
        fixed = self.model_dump(include={"surface", "task", "digest", "mode", "max_steps", "reward_version"})
        return fixed if self.app == self.surface else fixed | {"app": self.app}


class Evalset(RequestModel):
    format: Literal["bridge-evalset"] = "bridge-evalset"
    version: Literal[1] = 1
    name: str = Field(pattern=r"^[\w.-]{1,60}$")
    seed: int
    renderer: dict[str, str]
    """The versions of skia and HarfBuzz, whose pixels decide a reward."""
    quick: int = Field(ge=1)
    """How many of the first episodes make the quick subset."""
    episodes: tuple[FrozenEpisode, ...] = Field(min_length=1, max_length=MOST_EPISODES)

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        ((app, task), count), *_ = Counter((one.app, one.task) for one in self.episodes).most_common(1)
        if count > 1:
            raise ValueError(f"{task} is in it {count} times for {app}")
        for name in ("surface", "mode", "reward_version"):
            if len({getattr(one, name) for one in self.episodes}) > 1:
                raise ValueError(f"its episodes must all have the same {name}")
        return self

    @property
    def label(self) -> str:
        """`NAME@DIGEST`. Two sets with the same digest hold the same episodes."""
        text = json.dumps([one.options() for one in self.episodes], sort_keys=True)
        return f"{self.name}@{hashlib.sha256(text.encode()).hexdigest()[:12]}"

    def select(self, quick: bool = False) -> tuple[FrozenEpisode, ...]:
        return self.episodes[: self.quick if quick else None]

    @classmethod
    def load(cls, source: str | Path) -> Evalset:
        """A file, an exported folder, or `standard` for the set that bridge ships."""
        path = file_of(source)
        try:
            if (size := path.stat().st_size) > _MOST_BYTES:
                raise TooLarge(f"{path} has {size} bytes; the limit for an evaluation set is {_MOST_BYTES}")
            given = json.loads(path.read_bytes())
        except FileNotFoundError:
            raise NotFound(f"there is no evaluation set at {path}; the one that bridge ships is `{STANDARD}`") from None
        except OSError as error:
            raise InvalidInput(f"{path}: {error.strerror}") from None
        except (json.JSONDecodeError, UnicodeDecodeError, RecursionError) as error:
            raise InvalidInput(f"{path} is not valid JSON: {error}") from None
        if not isinstance(given, dict) or given.get("format") != "bridge-evalset":
            raise InvalidInput(f"{path} is not an evaluation set; `bridge evalset build` makes one")
        if isinstance(found := given.get("version"), int) and found > _VERSION:
            raise InvalidInput(f"{path} has format {found}, and this release reads {_VERSION}; upgrade bridge")
        try:
            return cls.parse(given)
        except InvalidInput as error:
            raise InvalidInput(f"{path}: {error}") from None

    def text(self) -> str:
        """JSON with a line for each episode."""
        head = json.dumps(self.model_dump(exclude={"episodes"}))[:-1]
        lines = ",\n".join(json.dumps(one.model_dump()) for one in self.episodes)
        return f'{head}, "episodes": [\n{lines}\n]}}\n'


def file_of(source: str | Path) -> Path:
    """The text `standard` always means the shipped set. A file of that name is `./standard`."""
    if source == STANDARD:
        return Path(__file__).with_name("standard-evalset.json")
    return Path(source, FILE_NAME) if Path(source).is_dir() else Path(source)
