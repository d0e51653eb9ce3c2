"""Reads recordings, each a folder under `BRIDGE_HOME/recordings`. docs/recordings.md describes the format."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from bridge.errors import InvalidInput, NotFound, describe_problems
from bridge.protocol.base import ReplyModel
from bridge.protocol.recordings import Head, RecordedInterlude, RecordedStep

Line = TypeVar("Line", bound=ReplyModel)

VERSION = 1
HEAD_FILE, STEPS_FILE = "episode.json", "steps.jsonl"
INTERLUDES_FILE, INLINE_FILE = "interludes.jsonl", "inline.json"


@dataclass(frozen=True)
class Recording:
    folder: Path
    head: Head

    @classmethod
    def open(cls, folder: Path) -> Recording:
        try:
            document = json.loads((folder / HEAD_FILE).read_bytes())
            if isinstance(document, dict) and document.get("version") != VERSION:
                raise InvalidInput(f"{folder} has version {document.get('version')}; this release reads {VERSION}")
            return cls(folder, Head.model_validate(document))
        except OSError:
            raise NotFound(f"{folder.name!r:.80} is not a recording") from None
        except ValidationError as error:
            raise InvalidInput(f"{folder / HEAD_FILE}: {describe_problems(error.errors())}") from None
        except (json.JSONDecodeError, UnicodeDecodeError) as error:
            raise InvalidInput(f"{folder / HEAD_FILE} is not valid JSON: {error}") from None

    @classmethod
    def named(cls, root: Path, name: str) -> Recording:
        """A caller may give any `name`."""
        if not cls.is_name(name):
            raise NotFound(f"{name!r:.80} is not a recording")
        return cls.open(root / name)

    @staticmethod
    def is_name(name: str) -> bool:
        return name == Path(name).name and name[:1] not in ("", ".") and "\0" not in name

    def names(self) -> list[str]:
        return sorted(path.name for path in self.folder.iterdir() if path.is_file() and not path.name.startswith("."))

    def steps(self) -> list[RecordedStep]:
        return self._lines(STEPS_FILE, RecordedStep)

    def interludes(self) -> list[RecordedInterlude]:
        return self._lines(INTERLUDES_FILE, RecordedInterlude) if (self.folder / INTERLUDES_FILE).exists() else []

    def _lines(self, name: str, model: type[Line]) -> list[Line]:
        whole_lines = self.file(name).split(b"\n")[:-1]  # a killed service may have left part of one
        try:
            return [model.model_validate_json(line) for line in whole_lines]
        except ValidationError as error:
            raise InvalidInput(f"{self.folder / name}: {describe_problems(error.errors())}") from None

    def file(self, name: str) -> bytes:
        return self.path(name).read_bytes()

    def path(self, name: str) -> Path:
        path = (self.folder / name.replace("\0", "")).resolve()
        if not (path.is_relative_to(self.folder.resolve()) and path.is_file()):
            raise NotFound(f"the recording {self.folder.name} has no file {name!r:.80}")
        return path


def recordings_of_rollout(typed: str) -> Path:
    """The folder of recordings in a rollout's folder, whose path a person typed or pasted."""
    folder = Path(os.path.expanduser(typed.strip().strip("'\"").replace("\0", "")))
    if not folder.is_absolute():
        raise InvalidInput(f"{typed!r:.200} is not a whole path; begin it with / or ~")
    if not os.path.isfile(folder / "rollout.json"):
        raise NotFound(f"{folder!s:.200} is not a rollout's folder on the service's machine: it has no rollout.json")
    return folder.resolve() / "recordings"


def folders(root: Path) -> Iterator[Path]:
    """The recordings under a folder, oldest first: an episode's id begins with its time."""
    return (head.parent for head in sorted(root.glob(f"*/{HEAD_FILE}")))
