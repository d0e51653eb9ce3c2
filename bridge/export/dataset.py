"""Writes recordings as Parquet shards with a data set card, in the layout of the Hugging Face hub."""

from __future__ import annotations

import json
import shutil
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, count, islice
from pathlib import Path
from typing import Any

from bridge import __version__, extras
from bridge.actions.writing import NoSuchAction
from bridge.errors import InvalidInput, NotFound
from bridge.export.rows import Form, Row, rows_of
from bridge.export.selection import Selection
from bridge.export.splits import Skipped, Splits, hub_split
from bridge.limits import MIB
from bridge.rollout.results import RECORDINGS
from bridge.settings import Settings
from bridge.storage.recording import Recording, folders

with extras.needed("data", "writing Parquet"):
    import pyarrow as pa
    import pyarrow.parquet

VERSION = 2
_GROUP_BYTES = 32 * MIB
_GROUPS_IN_SHARD = 16


def _texts(*names: str) -> list[tuple[str, Any]]:
    return [(name, pa.string()) for name in names]


_CALL = pa.struct([*_texts("id", "type"), ("function", pa.struct(_texts("name", "arguments")))])
_MESSAGE = pa.struct(
    [
        ("role", pa.string()),
        ("content", pa.list_(pa.struct(_texts("type", "text")))),
        ("tool_calls", pa.list_(_CALL)),
        ("tool_call_id", pa.string()),
        ("trainable", pa.bool_()),
    ]
)
_SCHEMA = pa.schema(
    [
        ("messages", pa.list_(_MESSAGE)),
        ("images", pa.list_(pa.struct([("bytes", pa.binary()), ("path", pa.string())]))),
        *_texts(
            "tools", "episode", "app", "task", "pack", "split", "kind", "difficulty", "mode", "dialect", "coordinates"
        ),
        ("turn", pa.int32()),
        ("reward", pa.float64()),
        ("reward_version", pa.int32()),
        ("expert", pa.bool_()),
    ],
    metadata={
        "bridge_export_version": str(VERSION),
        "huggingface": json.dumps({"info": {"features": {"images": [{"_type": "Image"}]}}}),
    },
)
_CARD = """---
configs:
- config_name: default
  data_files:
{data_files}
task_categories:
- image-text-to-text
tags:
- computer-use
- graphic-design
---
# Design episodes

{rows} rows from {episodes} episodes, each with a reward of at least {min_reward:g}. {layout}
Nothing is trainable in the {scored_zero} episodes that scored 0, and nor are the expert's deliberate mistakes.
No test or validation task is in the split `train`.
Written by bridge {bridge} in export format {version}.

| Column | Holds |
|---|---|
| `messages` | OpenAI-style chat messages with tool calls. Compute the loss on those whose `trainable` is true |
| `images` | one PNG for each content part of type `image`, in order |
| `tools` | the tools' definitions, as JSON |
| `episode`, `turn` | the episode's id, and the number of the row's last reply |
| `app`, `task`, `pack`, `split`, `kind`, `difficulty`, `mode` | where the episode ran, and what it was asked |
| `dialect`, `coordinates` | how to read its actions |
| `reward`, `reward_version` | the episode's final score, from 0 to 1 |
| `expert` | whether a script played, and not a model or a person |

Episodes by app: {apps}.

Episodes by task pack: {packs}. The pictures show these packs' designs, whose licences and credits apply to them.
Crello's are CyberAgent's data set under CDLA-Permissive-2.0, and its templates are under VistaCreate's terms.
"""


def export(
    sources: Sequence[Path],
    out: Path,
    *,
    selection: Selection = Selection(),  # noqa: B008 (it is frozen)
    form: Form = Form(),  # noqa: B008
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> dict[str, Any]:
    """A source is a recording, a folder of them, a rollout's folder or a home. `out` appears whole, or not at all."""
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InvalidInput(f"{out} exists; name a new or empty folder")
    # A rollout and its service both record an episode. The first source that has it wins.
    found = {folder.name: folder for source in reversed(sources) for folder in _recordings_in(source)}
    report: dict[str, Any] = {"rows": 0, "episodes": 0, "apps": Counter(), "packs": Counter(), "skipped": Counter()}
    report |= {"scored_zero": 0, "splits": Counter()}
    splits = Splits(sources, Settings.load().home)

    taken = defaultdict[str, list[tuple[Path, str | None]]](list)  # by the data set's split
    for name in sorted(found):
        with _skipping(report):
            split = selection.split_if_taken(Recording.open(found[name]), splits)
            taken[hub_split(split)].append((found[name], split))
    done = count(1)

    def rows(own: Iterable[tuple[Path, str | None]]) -> Iterator[Row]:
        for folder, split in own:
            yield from _counted_rows(folder, split, form, report)
            progress(next(done), sum(map(len, taken.values())))

    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=out.parent, prefix=f".{out.name}-") as scratch:
            (data := Path(scratch, "set", "data")).mkdir(parents=True)
            for name, own in taken.items():
                _write_shards(_groups(rows(own)), data, name)
            if not report["rows"]:
                why = f"skipped: {_listed(report['skipped'])}" if found else "no recording was found"
                raise InvalidInput(f"nothing to export from {', '.join(map(str, sources))} ({why})")
            (data.parent / "README.md").write_text(_card(report, form.window, selection.min_reward), encoding="utf-8")
            out.mkdir(exist_ok=True)
            for made in sorted(data.parent.iterdir(), reverse=True):
                shutil.move(made, out)
    except OSError as error:
        raise InvalidInput(f"cannot write {out}: {error}") from None
    return {"path": str(out), **report}


def _recordings_in(source: Path) -> list[Path]:
    if not source.is_dir():
        raise InvalidInput(f"{source}: no such folder")
    if (source / "episode.json").is_file():
        return [source.resolve()]
    return [*folders(source), *folders(source / RECORDINGS)]


@contextmanager
def _skipping(report: dict[str, Any]) -> Iterator[None]:
    try:
        yield
    except (Skipped, NoSuchAction) as reason:
        report["skipped"][str(reason)] += 1
    except (InvalidInput, NotFound, OSError) as error:
        report["skipped"][f"unreadable: {error}"] += 1


def _counted_rows(folder: Path, split: str | None, form: Form, report: dict[str, Any]) -> Iterator[Row]:
    first = None
    with _skipping(report):
        if not (first := next(rows := rows_of(Recording.open(folder), split, form), None)):
            raise Skipped("only mistakes")
    if not first:
        return
    report["splits"][hub_split(split)] += 1
    report["episodes"] += 1
    report["scored_zero"] += not first["reward"]
    report["apps"][first["app"]] += 1
    report["packs"][first["pack"]] += 1
    for row in chain([first], rows):
        report["rows"] += 1
        yield row


def _groups(rows: Iterable[Row]) -> Iterator[list[Row]]:
    group, size = [], 0
    for row in rows:
        group.append(row)
        if (size := size + sum(len(image["bytes"]) for image in row["images"])) >= _GROUP_BYTES:
            yield group
            group, size = [], 0
    if group:
        yield group


def _write_shards(groups: Iterator[list[Row]], folder: Path, split: str) -> None:
    for number, first in zip(count(), groups, strict=False):
        with pyarrow.parquet.ParquetWriter(
            folder / f"{split}-{number:05}.parquet", _SCHEMA, compression="zstd"
        ) as writer:
            for group in chain([first], islice(groups, _GROUPS_IN_SHARD - 1)):
                writer.write_table(pa.Table.from_pylist(group, _SCHEMA))


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{name}: {number}" for name, number in counts.items())


def _card(report: dict[str, Any], window: int | None, min_reward: float) -> str:
    windowed = f"A row ends with one trainable reply, and holds the reference and the last {window} screenshots."
    return _CARD.format(
        **report | {"apps": _listed(report["apps"]), "packs": _listed(report["packs"])},
        data_files="\n".join(f"  - split: {name}\n    path: data/{name}-*.parquet" for name in report["splits"]),
        layout=windowed if window else "A row is a whole episode.",
        min_reward=min_reward,
        bridge=__version__,
        version=VERSION,
    )
