"""Crello's Parquet shards, on disk or on the Hugging Face hub, read a row group at a time."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from pydantic import ValidationError

from bridge import extras
from bridge.errors import BridgeError, InvalidInput, ServiceUnavailable, describe_problems
from bridge.tasks.importing import crello
from bridge.tasks.importing.fonts import CRELLO_FONTS, Typefaces
from bridge.tasks.importing.source import Item, Part, Skip, files_below, split_of, stamps, unused_below
from bridge.tasks.task import Task

with extras.needed("data", "reading Parquet"):
    import huggingface_hub
    import pyarrow
    import pyarrow.parquet

_ROWS_AT_ONCE = 8
_LABELS = ("type", "font", "text_align")


class _Shards:
    shards: list[str]

    def _open(self, shard: str) -> IO[bytes]:
        raise NotImplementedError

    @contextmanager
    def _reading(self, shard: str) -> Iterator[Any]:
        try:
            with self._open(shard) as file:
                yield pyarrow.parquet.ParquetFile(file, pre_buffer=True)
        except (pyarrow.ArrowException, OSError) as error:
            raise InvalidInput(f"{shard} cannot be read as Parquet: {error}") from None

    def parts(self, typefaces: Typefaces) -> list[Part]:
        parts = []
        for shard in self.shards:
            with self._reading(shard) as file:
                labels, metadata = _labels(file.schema_arrow, shard), file.metadata
            parts += [
                Part(
                    f"{shard}#{group}",
                    split_of(PurePosixPath(shard)),
                    metadata.row_group(group).num_rows,
                    partial(self._read, shard, group, labels, typefaces),
                )
                for group in range(metadata.num_row_groups)
            ]
        return parts

    def _read(self, shard: str, group: int, labels: dict[str, list[str]], typefaces: Typefaces) -> Iterator[Item]:
        with self._reading(shard) as file:
            for batch in file.iter_batches(_ROWS_AT_ONCE, row_groups=[group], columns=list(crello.COLUMNS)):
                for record in batch.to_pylist():
                    yield _item(record, labels, typefaces)


def _item(record: dict[str, Any], labels: dict[str, list[str]], typefaces: Typefaces) -> Item:
    name = str(record["id"])
    try:
        named = {column: [_named(value, labels.get(column, [])) for value in record[column]] for column in _LABELS}
        return name, Task(name, crello.to_design(record | named, typefaces))
    except ValidationError as error:
        return name, Skip("invalid record", describe_problems(error.errors(), most=1))
    except (ValueError, TypeError, ArithmeticError) as error:
        return name, Skip("invalid record", str(error))


def _named(value: object, names: list[str]) -> object:
    if not isinstance(value, int):
        return value
    return names[value] if 0 <= value < len(names) else f"label {value}"


def _labels(schema: Any, shard: str) -> dict[str, list[str]]:
    """The names behind label numbers, which differ from one revision to the next."""
    try:
        features = json.loads((schema.metadata or {})[b"huggingface"])["info"]["features"]
        inner = {
            name: kind[0] if isinstance(kind, list) else kind.get("feature", kind) for name, kind in features.items()
        }
        labels = {name: kind["names"] for name, kind in inner.items() if "names" in kind}
    except (KeyError, ValueError, TypeError, AttributeError):
        labels = {}
    if "canvas_width" in labels or "textElement" in labels.get("type", ()):
        raise InvalidInput(f"{shard} is Crello v4 or older, whose units differ; use revision 5.0.0 or later")
    if missing := [name for name in crello.COLUMNS if name not in schema.names]:
        raise InvalidInput(f"{shard} is not Crello v5: it lacks the columns {', '.join(missing)}")
    return labels


class LocalShards(_Shards):
    def __init__(self, path: Path) -> None:
        self._folder = path if path.is_dir() else path.parent
        files = [file for file in files_below(path) if file.suffix == ".parquet"] if path.is_dir() else [path]
        self.shards = [file.relative_to(self._folder).as_posix() for file in files]
        # The last place is where a download of the data set has it, seen from its folder of shards.
        places = (self._folder, self._folder / "resources", self._folder.parent / "resources")
        self._fonts = [place / CRELLO_FONTS for place in places if (place / CRELLO_FONTS).is_file()][:1]
        self.name, self.origin, self.label = "crello", str(path), path.name
        self.passed_over = unused_below(path, files + self._fonts) if path.is_dir() else []
        self.fingerprint: object = stamps(files + self._fonts)

    def _open(self, shard: str) -> IO[bytes]:
        return (self._folder / shard).open("rb")

    def add_fonts(self, typefaces: Typefaces) -> None:
        for file in self._fonts:
            typefaces.add_file(file)


class HubShards(_Shards):
    """`HF_ENDPOINT` and `HF_TOKEN` apply. The revision is pinned to its commit for the whole import."""

    def __init__(self, repository: str, revision: str | None) -> None:
        self.name = repository.rpartition("/")[2]
        self.origin = self.label = f"hf:{repository}@{revision or 'main'}"
        self.passed_over: list[str] = []
        self._endpoint = os.environ.get("HF_ENDPOINT", "").rstrip("/") or None  # the library reads it only once
        with self._asking():
            info = huggingface_hub.HfApi(self._endpoint).dataset_info(repository, revision=revision, timeout=60)
        self.fingerprint: object = info.sha
        self._root = f"datasets/{repository}@{info.sha}"
        self._files = sorted(file.rfilename for file in info.siblings or ())
        self.shards = [name for name in self._files if name.endswith(".parquet")]

    @contextmanager
    def _asking(self) -> Iterator[None]:
        try:
            yield
        except BridgeError:
            raise
        except (huggingface_hub.errors.RepositoryNotFoundError, huggingface_hub.errors.RevisionNotFoundError):
            raise InvalidInput(f"the hub has no data set {self.origin}, or it needs HF_TOKEN") from None
        except ValueError as error:
            raise InvalidInput(f"{self.origin}: {error}") from None
        except Exception as error:  # each release of the hub's client has another HTTP library, with its own errors
            raise ServiceUnavailable(f"reading {self.origin} failed ({error}); run this again to go on") from None

    @contextmanager
    def _reading(self, shard: str) -> Iterator[Any]:
        with self._asking(), self._open(shard) as file:
            yield pyarrow.parquet.ParquetFile(file, pre_buffer=True)

    def _open(self, shard: str) -> IO[bytes]:
        hub = huggingface_hub.HfFileSystem(endpoint=self._endpoint)
        file: IO[bytes] = hub.open(f"{self._root}/{shard}", "rb", cache_type="none")
        return file

    def add_fonts(self, typefaces: Typefaces) -> None:
        if (name := f"resources/{CRELLO_FONTS}") in self._files:
            with self._asking(), self._open(name) as file:
                data = file.read()
            typefaces.add_crello(data, f"{self.origin}/{name}")
