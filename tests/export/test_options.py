"""An export's filters, its splits, and its actions in another dialect."""

import datasets
import pytest

from bridge.errors import InvalidInput
from bridge.export.dataset import export
from bridge.export.rows import Form
from bridge.export.selection import Selection
from tests.rollout.test_comparable import exported
from tests.support.designs import LIST
from tests.support.needs import require_app
from tests.support.offline import loopback_only  # noqa: F401
from tests.support.service import running_service

BAND = [
    {"action": "key", "text": "r"},
    {"action": "left_click_drag", "start_coordinate": [236, 530], "coordinate": [1074, 703]},
]


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    require_app("inkscape")
    with running_service(tmp_path_factory.mktemp("home")) as service, service.client() as client:
        for task in ("edits:train-1", "generated:train-1", "generated:test-1"):
            with client.episode(task=task, surface="tools") as episode:
                episode.act(LIST)
                episode.submit()
        with client.episode("inkscape", "postcard") as episode:
            for action in BAND:
                episode.act(action)
            reward = episode.submit().reward
        yield service, client, reward


@pytest.mark.parametrize(
    ("selection", "splits"),
    [
        (Selection(), {"edits:train", "generated:train", "samples"}),
        (Selection(splits=["train"]), {"edits:train", "generated:train"}),
        (Selection(splits=["generated:train", "samples"]), {"generated:train", "samples"}),
        (Selection(apps=["Inkscape"], expert=False), {"samples"}),
        (Selection(kind="edit"), {"edits:train"}),
    ],
)
def test_filters(played, tmp_path, selection, splits):
    report, rows = exported(played[0].home, tmp_path / "set", selection=selection)
    assert {row["split"] for row in rows} == splits and report["skipped"].total() == 4 - len(splits)
    assert all(row["kind"] == ("edit" if "edits" in row["split"] else "rebuild") and row["difficulty"] for row in rows)


def test_a_filter_that_takes_nothing_says_what_there_is(played, tmp_path):
    with pytest.raises(InvalidInput, match="not the expert's: 4"):
        export([played[0].home], tmp_path / "set", selection=Selection(expert=True))
    with pytest.raises(InvalidInput, match="of the split edits:train: 1"):
        export([played[0].home], tmp_path / "set", selection=Selection(splits=["trian"]))
    with pytest.raises(InvalidInput, match="--dialect must be one of"):
        Form(dialect="gemini")


def test_a_test_task_that_is_asked_for_stays_out_of_the_training_split(played, tmp_path, loopback_only):  # noqa: F811
    export([played[0].home], tmp_path / "set", selection=Selection(splits=["generated:train", "generated:test"]))
    loaded = datasets.load_dataset(str(tmp_path / "set"), cache_dir=str(tmp_path / "cache"))
    assert {name: list(rows["task"]) for name, rows in loaded.items()} == {
        "train": ["generated:train-1"],
        "test": ["generated:test-1"],
    }


@pytest.mark.parametrize(("dialect", "coordinates"), [("qwen", "normalized"), ("ui-tars", "pixels")])
def test_the_replies_in_another_dialect_earn_the_same_in_the_app(played, tmp_path, dialect, coordinates):
    service, client, reward = played
    report, (row,) = exported(service.home, tmp_path / "set", form=Form(None, dialect, coordinates))
    assert (row["dialect"], row["coordinates"], row["tools"]) == (dialect, coordinates, "[]")
    assert report["skipped"]["the surface tools has no dialects or coordinates"] == 2
    assert ("0 to 1000" in row["messages"][0]["content"][0]["text"]) == (coordinates == "normalized")
    replies = [message["content"][0]["text"] for message in row["messages"] if message["trainable"]]
    with client.episode("inkscape", "postcard", coordinates=coordinates, record=False) as episode:
        steps = [episode.act(reply, dialect=dialect) for reply in replies]
    assert [step.done for step in steps] == [False, False, True]
    assert steps[-1].reward == pytest.approx(reward, rel=0.05 * (coordinates == "normalized")) and reward > 0
