"""A model that has learnt the GUI expert's exported rows spends the steps that the expert reported."""

import json

import pytest
import typer
from typer.testing import CliRunner

from bridge.apps.gui_expert import variation
from bridge.cli.verify import verify
from bridge.design import Design, Shape, files
from bridge.export.rows import Form
from bridge.settings import Settings
from bridge.storage.recording import Recording
from bridge.tasks.importing import import_pack
from tests.rollout.model_server import calling
from tests.rollout.test_comparable import SQUARE, exported
from tests.support.needs import require_app


@pytest.fixture
def task(service, tmp_path):
    (source := tmp_path / "designs").mkdir()
    (source / "square.json").write_bytes(files.write_json(Design(width=200, height=200, elements=(Shape(**SQUARE),))))
    for home in (service.home, tmp_path / "home"):
        import_pack(source, name="imitated", settings=Settings.load(home=home))
    yield "imitated:square"
    (service.home / "packs/imitated.pack").unlink()


def verified(home, *words):
    command = typer.Typer()
    command.command()(verify)
    words = ["--gui", "--app", "inkscape", "--split", "imitated:train", "--limit", "1", "--json", *words]
    done = CliRunner().invoke(command, words, env={"BRIDGE_HOME": str(home)}, catch_exceptions=False)
    return done.exit_code, json.loads(done.stdout)


def replies_in(row):
    return [message for message in row["messages"] if message["role"] == "assistant"]


def test_the_rows_play_again_in_as_many_steps_and_mistakes_are_not_trainable(
    task, roll_out, model, tmp_path, monkeypatch
):
    require_app("inkscape")
    monkeypatch.setitem(variation.MISTAKE_RATES, "value", 1)
    (shown,) = verified(tmp_path / "home", "--seed", "1")[1]["results"]
    steps = Recording.open(tmp_path / "home/recordings" / shown["episode"]).steps()
    sound = [not step.mistake for step in steps]
    assert (len(steps), sound.count(False)) == (shown["steps"], shown["mistakes"]) and shown["mistakes"]

    (row,) = exported(tmp_path / "home", tmp_path / "whole")[1]
    assert [reply["trainable"] for reply in replies_in(row)] == [*sound, True]
    windowed = exported(tmp_path / "home", tmp_path / "windowed", form=Form(window=2))[1]
    assert [one["turn"] for one in windowed] == [*(step.step for step in steps if not step.mistake), len(steps) + 1]
    assert all([reply["trainable"] for reply in replies_in(one)].index(True) == one["turn"] - 1 for one in windowed)

    calls = [call["function"] for reply in replies_in(row) for call in reply["tool_calls"]]
    model.script = [calling(call["name"], **json.loads(call["arguments"])) for call in calls]
    (played,) = roll_out(f"--model scripted --api chat --app inkscape --task {task}")[1]["results"]
    assert (played["steps"], played["ended_by"]) == (shown["steps"], "submit")
    assert played["reward"] == pytest.approx(shown["reward"]) and shown["reward"] > 0.99


def test_an_expert_that_runs_out_of_steps_is_scored_on_what_it_has_made(task, tmp_path):
    require_app("inkscape")
    status, report = verified(tmp_path / "home", "--max-steps", "1")
    (result,) = report["results"]
    assert (status, result["reward"], result["ended_by"], report["apps"][0]["out_of_steps"]) == (1, 0, "max_steps", 1)
