"""What keeps a rollout's scores comparable, its keys with their owners, and measured tasks out of training data."""

import json
import shutil

import pyarrow.parquet
import pytest

from bridge.client import AsyncEpisode
from bridge.design import Design, Shape, files
from bridge.errors import InvalidInput
from bridge.export.dataset import export
from bridge.rollout import models
from bridge.rollout.conversation import Conversation
from bridge.rollout.setup import Setup
from bridge.settings import Settings
from bridge.tasks import Catalog
from bridge.tasks.budget import default_steps
from bridge.tasks.importing import import_pack
from tests.rollout.model_server import Say, calling
from tests.rollout.screens import png
from tests.support.service import eventually, running_service

TOOLS = "--model scripted --api chat --surface tools"
SQUARE = {"x": 10, "y": 10, "width": 99, "height": 99, "fill": "#ff0000"}
PLAY = [calling("add_shape", **SQUARE), calling("submit")]


@pytest.fixture
def make_pack(service, tmp_path):
    def make(*names, x=10):
        shutil.rmtree(source := tmp_path / "designs", ignore_errors=True)
        for name in names:
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            design = Design(width=200, height=200, elements=(Shape(**SQUARE | {"x": x}),))
            (source / f"{name}.json").write_bytes(files.write_json(design))
        import_pack(source, name="cards", replace=True, settings=Settings.load(home=service.home))

    yield make
    (service.home / "packs/cards.pack").unlink(missing_ok=True)


def copied(source, folder):
    shutil.copytree(source, folder, copy_function=shutil.copyfile)
    for path in (folder, *folder.rglob("*")):
        path.chmod(0o700)
    return folder


def exported(source, out, **options):
    report = export([source], out, **options)
    return report, pyarrow.parquet.read_table(out / "data").to_pylist()


def test_two_versions_of_a_pack_are_never_averaged(roll_out, model, make_pack, tmp_path):
    model.script = PLAY
    make_pack("a", "b")
    _, first = roll_out(f"{TOOLS} --task cards:a")
    make_pack("a", "b", x=50)
    for words in ("--task cards:b", "--split cards:train --limit 1"):
        with pytest.raises(InvalidInput, match=f"{first['results'][0]['versions']['pack']}, whose scores do not"):
            roll_out(f"{TOOLS} {words}")
    assert (json.loads((tmp_path / "run/summary.json").read_text()), len(model.requests)) == (first, 2)


def test_a_pack_that_is_replaced_during_a_run_stops_it(roll_out, model, make_pack, tmp_path):
    make_pack("a", "b")
    model.script = lambda *_: (make_pack("a", "b", x=50), PLAY[1])[1]
    with pytest.raises(InvalidInput, match="do not compare"):
        roll_out(f"{TOOLS} --split cards:train --concurrency 1")
    assert [one["task"] for one in json.loads((tmp_path / "run/summary.json").read_text())["results"]] == ["cards:a"]


def test_fewer_tasks_keep_the_other_results(roll_out, model):
    model.script = lambda turn, request: Say(status=400) if "1000 x 700" in json.dumps(request) else PLAY[turn]
    status, whole = roll_out(f"{TOOLS} --task postcard --task hiking-poster --task birthday-card --concurrency 1")
    assert (status, whole["apps"][0]["scored"], whole["apps"][0]["lost"]) == (1, 2, 1)
    status, again = roll_out(f"{TOOLS} --task postcard")
    assert (status, again["apps"]) == (0, whole["apps"])


def test_a_released_rollout_goes_on_under_its_reward(roll_out, model, test_data, tmp_path):
    copied(test_data / "released/abdfd3e/rollout", tmp_path / "run")
    model.script = PLAY
    with pytest.raises(InvalidInput, match="reward version 3"):
        roll_out(f"{TOOLS} --task birthday-card --reward 4")
    for words in ("--task birthday-card", "--task postcard --reward 3"):
        results = {one["task"]: one for one in roll_out(f"{TOOLS} {words}")[1]["results"]}
        assert [one["versions"]["reward"] for one in results.values()] == [3, 3]
        assert results["postcard"]["reward"] == 0.044291
    setup = json.loads((tmp_path / "run/rollout.json").read_text())
    assert (setup["screenshot_batch"], setup["max_steps"]) == (1, 200)
    with pytest.raises(InvalidInput, match="another screenshot_batch"):
        roll_out(f"{TOOLS} --task postcard --screenshot-batch 3")
    assert "postcard" in {row["task"] for row in exported(tmp_path / "run", tmp_path / "set")[1]}


@pytest.mark.parametrize("ending", ["crashed", "hung", "limit"])
def test_an_apps_ending_is_kept_with_its_trust_and_warnings(roll_out, model, monkeypatch, ending):
    submit = AsyncEpisode.submit

    async def ended(episode):
        told = {"reward": 0, "ended_by": ending, "trusted": False, "warnings": ["why"]}
        return (await submit(episode)).model_copy(update=told)

    monkeypatch.setattr(AsyncEpisode, "submit", ended)
    model.script = lambda *_: Say("No call.")
    for _ in range(2):
        status, summary = roll_out(f"{TOOLS} --task postcard")
        (totals,), (result,) = summary["apps"], summary["results"]
        assert (status, len(model.requests), result["trusted"], result["warnings"]) == (0, 3, False, ["why"])
        assert (totals["ended_by"], totals["untrusted"], totals["warnings"]) == ({ending: 1}, 1, {"why": 1})


def test_an_episode_that_goes_idle_keeps_its_score(roll_out, model, tmp_path, monkeypatch):
    with running_service(tmp_path / "home", idle_timeout_s=3) as service, service.client() as client:

        def script(turn, _):
            if turn:
                (outcome,) = (tmp_path / "run/outcomes").iterdir()
                eventually(lambda: client.attach(json.loads(outcome.read_text())["episode"]).done)
            return PLAY[0]

        model.script = script
        monkeypatch.setenv("BRIDGE_HOME", str(service.home))
        status, summary = roll_out(f"{TOOLS} --task postcard")
    assert (status, summary["apps"][0]["scored"], summary["apps"][0]["ended_by"]) == (0, 1, {"idle": 1})


@pytest.mark.anyio
@pytest.mark.parametrize("by_option", [True, False])
@pytest.mark.parametrize("api", ["anthropic", "openai", "chat"])
async def test_another_server_gets_its_own_key_alone(model, monkeypatch, api, by_option):
    for name in ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OPENAI_API_KEY", "OPENAI_ADMIN_KEY"):
        monkeypatch.setenv(name, "of-the-vendor")
    model.script, url = [Say("Done.")], model.url + "/v1" * (api != "anthropic")
    for key in ("of-the-server", ""):
        monkeypatch.setenv("BRIDGE_MODEL_API_KEY", key)
        connected = models.connect(Setup.parse("any", api=api), url if by_option else None)
        await connected.ask("system", Conversation("task", (8, 6), None, png((8, 6))), 10)
        await connected.close()
        assert key in model.headers_seen[-1] and "of-the-vendor" not in model.headers_seen[-1]


@pytest.mark.parametrize(
    ("url", "own"),
    [(None, True), ("https://eu.api.openai.com/v1", True), ("https://api.openai.com.test", False),
     ("http://api.openai.com/v1", False), ("https://api.anthropic.com", False)],
)  # fmt: skip
def test_the_vendors_own_address_is_known(monkeypatch, url, own):
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    assert (models.server("openai", url)[1] is None) == own


def test_measured_tasks_are_not_exported(roll_out, model, make_pack, service, tmp_path):
    model.script = PLAY
    make_pack("train/a", "test/b", "validation/c")
    roll_out(f"{TOOLS} --split cards:train --task cards:test-b")
    roll_out(f"{TOOLS} --split cards:validation")
    report, (row,) = exported(tmp_path / "run", tmp_path / "set")
    assert (row["task"], report["skipped"]) == ("cards:train-a", {"a test task": 1, "a validation task": 1})

    (service.home / "packs/cards.pack").unlink()
    assert exported(tmp_path / "run", tmp_path / "without")[0]["skipped"] == report["skipped"]

    for file in (tmp_path / "run/recordings").glob("*/episode.json"):
        head = json.loads(file.read_text())
        del head["episode"]["split"]
        file.write_text(json.dumps(head))
    report, (row,) = exported(tmp_path / "run", tmp_path / "unnamed")
    assert {reason.partition(";")[0] for reason in report["skipped"]} == {"its split is unknown", "a validation task"}
    make_pack("train/a", "test/b", "validation/c")
    assert exported(tmp_path / "run", tmp_path / "asked")[0]["skipped"] == {"a test task": 1, "a validation task": 1}


def test_a_released_home_is_exported_and_a_score_of_0_is_not_trainable(test_data, tmp_path):
    home = copied(test_data / "released/abdfd3e/home", tmp_path / "home")
    report, rows = exported(home / "recordings", tmp_path / "set")
    trainable = [(row["task"], any(message["trainable"] for message in row["messages"])) for row in rows]
    assert trainable == [("kept:card40", False), ("postcard", True), ("postcard", True)]
    assert (report["scored_zero"], report["skipped"]) == (1, {})


def test_an_edit_in_words_is_played_within_its_own_budget(roll_out, model, client, service):
    model.script = PLAY
    (result,) = roll_out(f"{TOOLS} --split edits:train --kind edit --limit 1")[1]["results"]
    info = client.attach(result["episode"]).info
    assert (result["state"], info.has_reference) == ("scored", False)
    assert info.max_steps == default_steps(Catalog(service.home).get(result["task"])) != 200
    with pytest.raises(InvalidInput, match="no such task"):
        roll_out(f"{TOOLS} --split samples --kind edit")
