"""Frozen evaluation sets: what they pick, and that they are played exactly or not at all."""

import json
import shutil
from collections import Counter
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from bridge import cli
from bridge.design import Design, Shape, files
from bridge.errors import InvalidInput, NotFound, TaskChanged
from bridge.evalsets.checking import FrozenTasks
from bridge.protocol.evalsets import Evalset
from bridge.settings import Settings
from bridge.tasks import Catalog
from bridge.tasks.digest import digest_of
from bridge.tasks.importing import import_pack
from tests.rollout.model_server import calling
from tests.tasks.stand_ins import FAMILY, font

SQUARE = {"x": 10, "y": 10, "width": 99, "height": 99, "fill": "#ff0000"}
SCRIPTED = "--model scripted --api chat"


@pytest.fixture
def evalset(service, tmp_path, monkeypatch):
    """The command, in this process. It gives the exit status and what it printed."""
    monkeypatch.chdir(tmp_path)

    def run(words, home=service.home):
        given = ["evalset", *words.split(), "--json"]
        result = CliRunner().invoke(cli.app, given, env={"BRIDGE_HOME": str(home)}, catch_exceptions=False)
        return result.exit_code, json.loads(result.stdout)

    return run


@pytest.fixture
def make_pack(service, tmp_path):
    """Two squares, and words in a font of the pack's own."""

    def make(x_of_b=10):
        (source := tmp_path / "designs").mkdir(exist_ok=True)
        for name, x in (("a", 0), ("b", x_of_b)):
            design = Design(width=200, height=200, elements=(Shape(**SQUARE | {"x": x}),))
            (source / f"{name}.json").write_bytes(files.write_json(design))
        (source / "brand.ttf").write_bytes(font())
        (source / "c.svg").write_text(
            '<svg xmlns="http://www.w3.org/2000/svg" width="200" height="100">'
            f'<text x="10" y="50" font-size="30" font-family="{FAMILY}">Hello</text></svg>'
        )
        import_pack(source, name="frozen", replace=True, settings=Settings.load(home=service.home))

    yield make
    (service.home / "packs/frozen.pack").unlink(missing_ok=True)
    shutil.rmtree(service.home / "copies", ignore_errors=True)


@pytest.fixture
def cards(evalset, make_pack):
    make_pack()
    evalset("build --out cards.json --split frozen:train --surface tools --count 3 --quick 1 --max-steps 7")
    return Evalset.load("cards.json")


@pytest.mark.parametrize(("quick", "count"), [(True, 30), (False, 300)])
def test_the_standard_set_is_balanced_and_held_out(quick, count):
    episodes = Evalset.load("standard").select(quick)
    assert len({episode.task for episode in episodes}) == count
    assert {episode.split for episode in episodes} == {"generated:test", "edits:test"}
    for by, names in (("app", 3), ("kind", 2), ("difficulty", 3)):
        assert list(Counter(getattr(episode, by) for episode in episodes).values()) == [count // names] * names


def test_the_standard_set_can_be_played_exactly(evalset):
    status, told = evalset("verify standard --quick")
    assert (status, told["problems"], told["episodes"]) == (0, [], 30)


def test_a_seed_decides_the_set(evalset, tmp_path):
    def built(name, seed):
        return evalset(f"build --out {name}.json --name set --split generated:test --count 6 --seed {seed}")[1]

    first, again, other = built("a", 1), built("b", 1), built("c", 2)
    assert (tmp_path / "a.json").read_bytes() == (tmp_path / "b.json").read_bytes()
    assert first["evalset"] == again["evalset"] != other["evalset"]
    assert first["by"]["difficulty"] == {"easy": 2, "medium": 2, "hard": 2}
    assert first["by"]["app"] == {"gimp": 2, "impress": 2, "inkscape": 2}
    with pytest.raises(InvalidInput, match="--replace"):
        built("a", 2)


def test_a_split_that_is_too_small_is_refused(evalset, make_pack):
    make_pack()
    with pytest.raises(InvalidInput, match="only 3 of the 4"):
        evalset("build --split frozen:train --surface tools --count 4")


def test_a_changed_task_is_refused_by_name_before_the_model_is_asked(
    evalset, cards, make_pack, roll_out, model, client
):
    assert evalset("verify cards.json")[0] == 0
    make_pack(x_of_b=11)
    status, told = evalset("verify cards.json")
    assert status == 1 and ["frozen:b has changed" in problem for problem in told["problems"]] == [True]
    with pytest.raises(TaskChanged, match="frozen:b"):
        roll_out(f"{SCRIPTED} --evalset cards.json")
    assert not model.requests
    with pytest.raises(TaskChanged, match="frozen:b"):
        client.episode(**next(one for one in cards.episodes if one.task == "frozen:b").options())


def test_a_rollout_plays_what_the_set_fixes(cards, roll_out, model, client):
    model.script = [calling("add_shape", **SQUARE), calling("submit")]
    assert len(roll_out(f"{SCRIPTED} --evalset cards.json --quick")[1]["results"]) == 1
    status, summary = roll_out(f"{SCRIPTED} --evalset cards.json")
    assert (status, len(model.requests)) == (0, 6)
    for frozen, result in zip(cards.episodes, summary["results"], strict=True):
        assert (result["task"], result["versions"]["task"]) == (frozen.task, frozen.digest)
        assert client.attach(result["episode"]).info.max_steps == 7
    assert {one["task"]: one["reward"] for one in summary["results"]}["frozen:b"] == 1
    for words, cause in (("--max-steps 9", "fixes the max steps"), ("--task postcard", "fixes the tasks")):
        with pytest.raises(InvalidInput, match=cause):
            roll_out(f"{SCRIPTED} --evalset cards.json {words}")


def test_an_exported_set_needs_no_pack(evalset, cards, roll_out, model, service, tmp_path):
    evalset("export cards.json --out copy")
    (service.home / "packs/frozen.pack").unlink()
    assert evalset("verify cards.json")[0] == 1
    assert evalset("verify copy", home=tmp_path / "empty")[0] == 0
    words = next(one for one in cards.episodes if one.task == "frozen:c")
    assert FrozenTasks("copy", tmp_path / "empty").task(words).fonts.face(FAMILY).family == FAMILY
    model.script = [calling("add_shape", **SQUARE), calling("submit")]
    status, summary = roll_out(f"{SCRIPTED} --evalset copy")
    assert (status, {one["task"]: one["reward"] for one in summary["results"]}["frozen:b"]) == (0, 1)


def test_a_changed_copy_is_noticed(evalset, cards, tmp_path):
    evalset("export cards.json --out copy")
    file = tmp_path / f"copy/tasks/{next(one for one in cards.episodes if one.task == 'frozen:a').digest}.json"
    file.write_text(file.read_text().replace("#ff0000", "#fe0000"))
    next((tmp_path / "copy/fonts").iterdir()).write_bytes(b"another")
    status, told = evalset("verify copy")
    assert status == 1 and all("has been changed" in problem for problem in told["problems"])


def test_a_digest_follows_the_content_alone(tmp_path):
    task = Catalog(tmp_path).get("edits:train-3")
    saved = Design.model_validate_json(task.design.model_dump_json())
    assert digest_of(replace(task, id="other", pack="other@1", split=None, design=saved)) == digest_of(task)
    others = [
        replace(task, design=task.design.but(elements=task.design.elements[1:])),
        replace(task, edit=task.edit.but(instruction="Do something else.")),
        replace(task, edit=task.edit.but(start=task.design)),
    ]
    assert len({digest_of(one) for one in (task, *others)}) == 4


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_an_editor_saved_again_is_the_same_set(tmp_path, encoding):
    standard = Evalset.load("standard")
    text = json.dumps(json.loads(standard.text()), indent=2, sort_keys=True).replace("\n", "\r\n")
    (tmp_path / "set.json").write_bytes(text.encode(encoding))
    assert Evalset.load(tmp_path / "set.json").label == standard.label


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not valid JSON"),
        ("[]", "not an evaluation set"),
        ('{"format": "bridge-evalset", "version": 2}', "upgrade bridge"),
        ('{"format": "bridge-evalset", "version": 1}', "name"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(tmp_path, text, cause):
    (tmp_path / "set.json").write_text(text)
    with pytest.raises(InvalidInput, match=cause):
        Evalset.load(tmp_path / "set.json")
    with pytest.raises(NotFound, match="standard"):
        Evalset.load(tmp_path / "none.json")
