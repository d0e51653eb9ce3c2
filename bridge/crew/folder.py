"""A run's folder. docs/crew.md describes its files."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ValidationError

from bridge.crew.history import Critique, Verdict
from bridge.crew.roles.model import Exchange
from bridge.crew.spec import Spec, parse_spec
from bridge.errors import InvalidInput, SetupError
from bridge.protocol.discovery import try_lock

M = TypeVar("M", bound=BaseModel)

SUMMARY, DESIGN, PROTOTYPE, REPORT = "crew.json", "design.penpot", "prototype.html", "report.html"
SCREENSHOT = "screenshot.png"


class Round(BaseModel):
    """`round.json`, which is written last."""

    version: Literal[1] = 1
    number: int
    canvas: str
    pictures: dict[str, str]
    """The file of each screen."""
    score: float | None
    blockers: int
    likeness: float | None = None
    warnings: list[str] = []


class Summary(BaseModel):
    version: Literal[1] = 1
    brief: str
    image: str | None = None
    """The digest of the screenshot's pixels."""
    models: dict[str, str] = {}
    pass_score: float = 8
    status: Literal["running", "accepted", "halted", "failed"] = "running"
    verdict: Verdict | None = None
    explanation: str | None = None
    """The verdict's reason, in a model's words."""
    error: str | None = None
    canvas: str | None = None
    """That drew the best round."""
    no_penpot: str | None = None
    rounds: list[Round] = []


def picture_name(number: int, screen: str) -> str:
    return f"{number}-{re.sub('[^a-z0-9]+', '-', screen.lower())[:40].strip('-') or 'screen'}.png"


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    @classmethod
    @contextmanager
    def claimed(cls, path: Path) -> Iterator[RunFolder]:
        try:
            path.mkdir(parents=True, exist_ok=True)
            ours = [path / name for name in (DESIGN, PROTOTYPE, REPORT, "round-01")]
            if not (path / SUMMARY).exists() and (taken := next(filter(Path.exists, ours), None)):
                raise InvalidInput(f"{taken} is not a crew's, and would be replaced; choose another --out")
            lock = (path / ".lock").open("a")
        except OSError as error:
            raise InvalidInput(f"cannot write to {path}: {error.strerror}") from None
        with lock:
            if not try_lock(lock, exclusive=True):
                raise InvalidInput(f"another crew is working in {path}")
            yield cls(path)

    def of_round(self, number: int) -> Path:
        return self.path / f"round-{number:02}"

    def write(self, file: Path, content: bytes | str | BaseModel | dict[str, Any]) -> None:
        """Whole, or not at all."""
        plain = content.model_dump(mode="json") if isinstance(content, BaseModel) else content
        text = json.dumps(plain, indent=1, ensure_ascii=False) + "\n" if isinstance(plain, dict) else plain
        try:
            file.parent.mkdir(exist_ok=True)
            (partial := file.with_name(".partial")).write_bytes(
                text.encode(errors="replace") if isinstance(text, str) else text
            )
            partial.replace(file)
        except OSError as error:
            raise SetupError(f"cannot write {file}: {error.strerror}") from None

    def _read(self, file: Path) -> Any:
        try:
            return json.loads(file.read_bytes())
        except (OSError, ValueError) as error:
            raise InvalidInput(f"{file} cannot be read ({error}); mend it, or choose another --out") from None

    def _model(self, file: Path, model: type[M]) -> M:
        try:
            return model.model_validate(self._read(file))
        except ValidationError:
            raise InvalidInput(f"{file} is damaged, or of a later release; choose another --out") from None

    def summary(self) -> Summary | None:
        return self._model(self.path / SUMMARY, Summary) if (self.path / SUMMARY).exists() else None

    def rounds(self) -> list[Round]:
        """Those that were finished."""
        found: list[Round] = []
        while (file := self.of_round(len(found) + 1) / "round.json").exists():
            found.append(self._model(file, Round))
        return found

    def spec(self, number: int) -> Spec | None:
        if not (file := self.of_round(number) / "spec.json").exists():
            return None
        given = self._read(file)
        try:
            return parse_spec(given)
        except InvalidInput as error:
            raise InvalidInput(f"{file}: {error}") from None

    def critique(self, number: int) -> Critique:
        return self._model(self.of_round(number) / "critique.json", Critique)

    def changes(self, number: int) -> list[dict[str, Any]]:
        return list(self._read(self.of_round(number) / "spec-diff.json")["changes"])

    def reopen(self, number: int) -> None:
        """Leaves only the round's specification and what the models said."""
        for file in self.of_round(number).glob("*"):
            if file.is_file() and file.name not in ("spec.json", "replies.jsonl"):
                file.unlink()

    def keep_replies(self, number: int, replies: list[Exchange]) -> None:
        if replies:
            file = self.of_round(number) / "replies.jsonl"
            lines = "".join(json.dumps(reply.model_dump()) + "\n" for reply in replies)
            self.write(file, (file.read_bytes() if file.exists() else b"") + lines.encode())
            replies.clear()
