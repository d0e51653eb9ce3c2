"""The splits whose tasks are made on demand, and what every task's summary says."""

import json
import shutil

import pytest

from bridge.design import Design, Gradient, Image, Run, Shape, Text
from bridge.design.files import read_json
from bridge.design.model import Crop, Stop
from bridge.errors import InvalidInput, NotFound
from bridge.tasks import Task, edits, generated, labels, summary
from bridge.tasks.importing import import_pack
from bridge.tasks.made import MadePack
from tests.support.edits import GOAL, START
from tests.tasks.test_packs import MADE, run, svg

BOX = {"x": 0, "y": 0, "width": 9, "height": 9}
FADE = Gradient(stops=(Stop(offset=0, color="red"), Stop(offset=1, color="blue")))


@pytest.fixture
def made_ids(monkeypatch):
    """Of the tasks that have been made."""
    ids, make = [], MadePack.task
    monkeypatch.setattr(MadePack, "task", lambda pack, own_id: ids.append(own_id) or make(pack, own_id))
    return ids


def listed(*words):
    return json.loads(run("--json", *words).stdout)


def test_a_task_is_the_same_by_id_and_by_index(catalog):
    assert [catalog.count(split) for split in MADE] == [100_000, 1000, 1000] * 2
    for name, maker, kind in (("generated", generated, "rebuild"), ("edits", edits, "edit")):
        by_id, by_index = catalog.get(f"{name}:train-99999"), catalog.at(f"{name}:train", 99_999)
        assert (by_id.id, by_id.design, by_id.edit) == (by_index.id, by_index.design, by_index.edit)
        assert (by_id.pack, by_id.split, by_id.kind) == (f"{name}@{maker.VERSION}", f"{name}:train", kind)


@pytest.mark.parametrize(
    "name",
    ["train-1", "generated:test-1000", "generated:test-01", "generated:test--1", "edits:dev-1", "generated@0:test-1"],
)
def test_a_wrong_id_is_not_found(catalog, name):
    with pytest.raises(NotFound):
        catalog.get(name)


def test_nothing_makes_or_lists_a_whole_split_unasked(catalog, made_ids):
    listing = listed()
    assert listing["splits"]["edits:train"] == 100_000 and listing["next"] == dict.fromkeys(MADE, 0)
    assert catalog.splits_by_task("generated") == {}
    assert catalog.ids("edits:test")[-1] == "edits:test-999"
    for call in (catalog.ids, catalog.summaries, lambda split: catalog.summaries(split, 0, 10**9)):
        with pytest.raises(InvalidInput, match="generated:train"):
            call("generated:train")
    assert made_ids == []
    page = listed("--split", "generated:train", "--start", 70_000)
    assert [task["index"] for task in page["tasks"]] == list(range(70_000, 70_040))
    assert page["next"] == {"generated:train": 70_040} and len(made_ids) == 40


def test_filters_choose_among_tasks_of_any_split(catalog):
    assert [task["id"] for task in listed("--tag", "right-to-left", "--tag", "flip")["tasks"]] == ["library-banner-he"]
    assert listed("--kind", "edit")["tasks"] == []
    page = listed("--split", "edits:test", "--difficulty", "medium", "--limit", 2)
    every = catalog.summaries("edits:test", 0, page["next"]["edits:test"])
    assert page["tasks"] == [task for task in every if task["difficulty"] == "medium"] and len(page["tasks"]) == 2
    for task in every:
        assert set(catalog.get(task["id"]).edit.kinds) <= set(task["tags"]) <= catalog.tags("edits:test")
    for option, word in (("--tag", "rotaton"), ("--difficulty", "tough"), ("--kind", "redo")):
        with pytest.raises(InvalidInput, match=f"{word}.*choose from"):
            run("--split", "generated:train", option, word)


def test_a_filter_by_script_makes_only_the_tasks_that_have_it(catalog, made_ids):
    page = listed("--split", "edits:train", "--tag", "hebrew", "--limit", 2)
    wanted = [
        index for index in range(page["next"]["edits:train"]) if "hebrew" in generated.planned("train", index).tags
    ]
    assert [task["index"] for task in page["tasks"]] == wanted and len(made_ids) == len(wanted) == 2


def test_a_stored_pack_keeps_its_names(catalog, tmp_path):
    import_pack(svg(tmp_path / "in", "train/17.svg").parents[1], name="mine")
    assert catalog.at("train", 0).id == catalog.get("train-17").id == "mine:train-17"
    with pytest.raises(InvalidInput, match="cannot be named edits"):
        import_pack(tmp_path / "in", name="edits")

    shutil.move(catalog.home / "packs/mine.pack", catalog.home / "packs/generated.pack")
    assert catalog.count("generated:train") == 1 and not catalog.is_made("generated:train")
    assert catalog.get("generated:train-17").design.elements[0].text == "Hello"
    assert import_pack(tmp_path / "in", name="generated", replace=True)["splits"] == {"train": 1}
    own = f"generated@{generated.VERSION}:train"
    assert own in catalog.splits()
    assert catalog.get(catalog.at(own, 17).id).design == generated.generated_task("train", 17).design


@pytest.mark.parametrize(
    ("element", "tags"),
    [
        (Shape(**BOX, rotation=360, fill="red"), "shape"),
        (Shape(**BOX, rotation=5, fill=FADE, radius=2), "gradient rotation rounded-corners shape"),
        (Shape(**BOX, fill="#ff000080", clip="M0 0H5V5Z"), "clip shape transparency"),
        (Image(**BOX, asset="a", crop=Crop()), "picture"),
        (Image(**BOX, asset="a", crop=Crop(width=0.5), flip_y=True), "crop flip picture"),
        (Text(**BOX, runs=(Run(text="Café – Việt €5"), Run(text=" ", size=9))), "text"),
        (Text(**BOX, runs=(Run(text="a"), Run(text="שלום", weight=700))), "mixed-text non-latin right-to-left text"),
    ],
)
def test_tags_say_what_a_design_has(element, tags):
    design = Design(width=9, height=9, assets={"a": ""}, elements=(element,))
    assert summary(Task("one", design))["tags"] == tags.split()


def test_difficulty_grows_with_the_work():
    dots = tuple(Shape(**BOX | {"x": x}, fill="red") for x in range(40))
    designs = [Design(width=9, height=9, elements=dots[:count]) for count in (3, 15, 40)]
    assert list(map(labels.difficulty_of, designs)) == ["easy", "medium", "hard"]
    start = designs[-1]
    goals = [
        start.but(elements=(*dots[1:], dots[0])),
        start.but(elements=dots[1:], background="#000000"),
        start.but(elements=(*(dot.but(y=3) for dot in dots[:5]), *dots[5:])),
    ]
    assert [labels.changed_elements(start, goal) for goal in goals] == [1, 2, 5]
    assert [labels.difficulty_of_edit(start, goal, 1) for goal in goals] == ["easy", "medium", "hard"]
    assert [labels.difficulty_of_edit(START, GOAL, kinds) for kinds in (0, 2)] == ["easy", "medium"]


def test_show_writes_a_tasks_files(catalog, tmp_path):
    run("show", "postcard", "--out", tmp_path / "a", "--mode", "description")
    assert {file.name for file in (tmp_path / "a").iterdir()} == {"target.json", "target.png", "brief.txt"}
    assert "described below" in (tmp_path / "a/brief.txt").read_text()

    told = json.loads(run("show", "--split", "edits:test", "--index", 3, "--out", tmp_path / "b", "--json").stdout)
    task, files = catalog.get("edits:test-3"), {file.name: file.read_bytes() for file in (tmp_path / "b").iterdir()}
    assert (told["id"], told["kind"], len(told["files"])) == (task.id, "edit", 5)
    assert (read_json(files["start.json"]), read_json(files["target.json"])) == (task.edit.start, task.design)
    assert files["start.png"] != files["target.png"] and task.edit.instruction in files["brief.txt"].decode()
    for words in ((), ("--split", "samples"), ("postcard", "--index", 1)):
        with pytest.raises(InvalidInput, match="either a task's id"):
            run("show", *words)
