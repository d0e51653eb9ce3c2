"""`bridge compare`, on real rollouts of scripted models."""

import json
import re
import shutil

import pytest
from typer.testing import CliRunner

from bridge import cli
from bridge.compare.runs import NotComparable
from bridge.design import Design, Shape, files
from bridge.errors import InvalidInput, NotFound
from bridge.settings import Settings
from bridge.tasks.importing import import_pack
from tests.rollout.model_server import Say, calling, model_server
from tests.rollout.test_comparable import copied
from tests.support.service import run_bridge

SQUARE = {"x": 40, "y": 40, "width": 99, "height": 99, "fill": "#ff0000"}
HTML = "<img src=x>"
TASKS = 8


@pytest.fixture(scope="module")
def runs(service, tmp_path_factory):
    """`steady` is exact. The other misses by more and more, and its server fails on the last task."""
    folder = tmp_path_factory.mktemp("runs")
    (folder / "designs").mkdir()
    for number in range(TASKS):
        design = Design(width=300 + number, height=200, elements=(Shape(**SQUARE),))
        (folder / f"designs/{number}.json").write_bytes(files.write_json(design))
    import_pack(folder / "designs", name="squares", settings=Settings.load(home=service.home))

    def script(turn, request):
        number = int(re.search(r"30(\d) x 200", json.dumps(request))[1])
        if request["model"] != "steady" and number == TASKS - 1:
            return Say(HTML, status=400)
        off = 0 if request["model"] == "steady" else 8 + 2 * number
        return calling("submit") if turn else calling("add_shape", **SQUARE | {"x": 40 + off})

    with model_server() as model:
        model.script = script
        for name, called in (("steady", "steady"), ("shaky", HTML)):
            words = f"--surface tools --split squares:train --base-url {model.url}/v1 --concurrency 1".split()
            run_bridge("rollout", "--model", called, "--out", folder / name, *words, home=service.home)
    (service.home / "packs/squares.pack").unlink()
    return folder


def compare(*words):
    return CliRunner().invoke(cli.app, ["compare", *map(str, words)], catch_exceptions=False)


def changed(runs, tmp_path, pattern, change):
    shutil.copytree(runs / "steady", tmp_path / "other")
    for file in (tmp_path / "other").glob(pattern):
        file.write_text(json.dumps(change(json.loads(file.read_text()))))
    return tmp_path / "other"


def test_a_difference_is_found_and_a_lost_episode_is_not_a_0(runs):
    told = json.loads(compare(runs / "steady", runs / "shaky", "--json").stdout)
    summary = json.loads((runs / "shaky/summary.json").read_text())
    (found,), (_, shaky) = told["comparisons"], told["runs"]
    whole = found["overall"]
    assert (whole["verdict"], whole["tasks"], whole["baseline"], found["only_in_baseline"]) == ("lower", 7, 1, 1)
    assert whole["difference"] == pytest.approx(summary["mean_reward"] - 1, abs=2e-6)
    assert whole["interval"] == pytest.approx([end - 1 for end in summary["apps"][0]["interval"]], abs=2e-6)
    assert [(one["task"], "model_failed" in one["error"]) for one in shaky["lost"]] == [("squares:7", True)]
    assert {by: list(groups) for by, groups in found["by"].items()} == {
        "app": ["tools"], "kind": ["rebuild"], "difficulty": ["easy"],
    }  # fmt: skip
    assert sum(loss["run"] for loss in found["losses"]) == pytest.approx(-whole["difference"], abs=1e-4)
    assert (found["losses"][0]["kind"], found["losses"][0]["run_share"]) == ("everything is shifted or scaled", 1)
    assert found["pairs"][0]["task"] == "squares:6" and found["differs_in"] == ["model"]


def test_the_table_the_status_and_the_report(runs, tmp_path):
    done = compare(runs / "steady/summary.json", runs / "shaky", "--report", tmp_path, "--fail-if-lower")
    assert done.exit_code == 1 and "shaky scores lower than steady" in done.stdout and "lost squares:7" in done.stderr
    assert compare(runs / "shaky", runs / "steady", "--fail-if-lower").exit_code == 0
    page = (tmp_path / "index.html").read_text()
    assert (page.count("<svg"), page.count("data:image/webp"), HTML in page) == (2, 18, False)
    assert "Lost episodes: 1" in page


def test_a_copy_without_its_recordings_does_not_differ(runs, tmp_path):
    shutil.copytree(runs / "shaky", tmp_path / "shaky", ignore=shutil.ignore_patterns("recordings"))
    done = compare(runs / "shaky", tmp_path / "shaky", runs / "steady", "--report", tmp_path / "a.html", "--json")
    verdicts = [one["overall"]["verdict"] for one in json.loads(done.stdout)["comparisons"]]
    assert verdicts == ["no clear difference", "higher"] and (tmp_path / "a.html").exists()


def with_versions(**versions):
    return "outcomes/*", lambda one: one | {"versions": one["versions"] | versions}


@pytest.mark.parametrize(
    ("pattern", "change", "cause"),
    [
        (*with_versions(reward=3), "the reward's version is 4 in one and 3 in the other"),
        (*with_versions(skia="1"), "skia is"),
        (*with_versions(app="2"), "tools's version"),
        (*with_versions(task="0" * 32), "the task squares:0 was changed between them.*; and 3 more"),
        ("outcomes/*", lambda one: one | {"versions": {"pack": "squares@0"}}, "the pack is"),
        ("outcomes/*", lambda one: one | {"max_steps": 9}, "has 200 steps in one and 9"),
        ("outcomes/*", lambda one: one | {"task": one["task"] + "b"}, "no task has a score in both"),
        ("outcomes/*", lambda one: one | {"state": "lost", "reward": None}, "no task has a score in both"),
        ("rollout.json", lambda one: one | {"mode": "description"}, "the mode is reference in one"),
    ],
)
def test_runs_that_do_not_compare_are_refused_with_the_cause(runs, tmp_path, pattern, change, cause):
    with pytest.raises(NotComparable, match=cause):
        compare(runs / "steady", changed(runs, tmp_path, pattern, change))


def test_the_same_task_in_a_pack_that_has_grown_compares(runs, tmp_path):
    assert compare(runs / "steady", changed(runs, tmp_path, *with_versions(pack="squares@0"))).exit_code == 0


def test_what_is_no_second_run_is_refused(runs):
    with pytest.raises(NotFound, match=r"no rollout\.json"):
        compare(runs / "steady", runs / "designs")
    with pytest.raises(InvalidInput, match="two or more different"):
        compare(runs / "steady", runs / "steady/")


def test_released_rollouts_compare(test_data, tmp_path):
    old = [copied(test_data / "released/abdfd3e/rollout", tmp_path / name) for name in "ab"]
    (found,) = json.loads(compare(*old, "--json", "--report", tmp_path).stdout)["comparisons"]
    assert (found["overall"]["verdict"], list(found["by"]["difficulty"])) == ("too few tasks", ["unknown"])
