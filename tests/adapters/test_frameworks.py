"""The real Inspect AI, verifiers and Gymnasium play real episodes, against a scripted model."""

import json
import shutil

import pytest

from tests.adapters.conftest import EXAMPLES
from tests.rollout.model_server import Say, calling

BAND = [
    calling("key", text="r"),
    calling("juggle"),
    calling("left_click_drag", start_coordinate=[236, 530], coordinate=[1074, 703]),
    calling("submit"),
]
RECT = calling("add_shape", shape="rect", x=0, y=420, width=900, height=180, fill="#222")
INSPECT = "inspect eval inspect_task.py --model openai-api/scripted/any --display none -T task=postcard"
VERIFIERS = "vf-eval bridge-tasks --no-push --no-rich --model any --client.api-key-var SCRIPTED_API_KEY"


@pytest.fixture
def with_one_fault(one_desktop, model):
    """The app of the second episode is killed from outside, in the middle of its work."""
    begun = []

    def script(turn, _):
        begun.extend([True] * (turn == 0))
        if len(begun) == 2 and turn == 2:
            for process in one_desktop.descendants("inkscape"):
                process.kill()
        return BAND[turn]

    model.script = script


def run_inspect(framework, tmp_path, words):
    shutil.copy(EXAMPLES / "inspect_task.py", tmp_path)
    framework(f"{INSPECT} {words}")
    return framework("inspect_log.py", as_json=True)


def run_verifiers(framework, model, words):
    framework(f"{VERIFIERS} --client.base-url {model.url}/v1 --env.taskset.tasks postcard {words}")
    return framework("verifiers_log.py", as_json=True)


def test_inspect_leaves_a_fault_out_of_its_mean(framework, model, with_one_fault, tmp_path):
    log = run_inspect(framework, tmp_path, "--epochs 3")
    (error,) = [one["error"] for one in log["samples"] if one["error"]]
    first, second = [score for one in log["samples"] for score in one["scores"]]
    assert log["status"] == "success" and "SandboxLost" in error
    assert log["mean"] == pytest.approx(first["reward"]) == second["reward"] and log["mean"] > 0
    assert (first["steps"], first["trusted"]) == (2, True)
    assert model.pictures_seen[:4] == [2, 3, 3, 4] and "must be one of" in json.dumps(model.requests[2])


def test_verifiers_leaves_a_fault_out_of_its_mean(framework, model, with_one_fault):
    log = run_verifiers(framework, model, "-r 3")
    (failed,) = [one for one in log["traces"] if not one["ok"]]
    assert "SandboxLost" in failed["error"] and not failed["rewards"]
    assert [one["rewards"] for one in log["traces"] if one["ok"]] == [{"design": log["mean"]}] * 2 and log["mean"] > 0
    assert model.pictures_seen[:4] == [2, 3, 3, 4] and "must be one of" in json.dumps(model.requests[2])


def long_play(turn, _):
    return RECT if turn == 0 else calling("view_canvas")


def test_inspect_scores_an_episode_that_meets_its_limit(framework, model, tmp_path):
    model.script = long_play
    log = run_inspect(framework, tmp_path, "-T surface=tools --message-limit 24")
    assert log["samples"][0]["limit"] == "message" and log["mean"] > 0
    assert len(model.pictures_seen) > 8 and max(model.pictures_seen) == 6


@pytest.mark.parametrize("ending", ["max_turns", "context"])
def test_verifiers_scores_an_episode_that_meets_a_limit(framework, model, ending):
    full = Say("This model's maximum context length is 9 tokens", status=400)
    model.script = lambda turn, _: full if turn == 10 else long_play(turn, _)
    log = run_verifiers(
        framework,
        model,
        '--env.taskset.options {"surface":"tools"}' + " --env.agent.max-turns 9" * (ending == "max_turns"),
    )
    assert log["traces"][0]["ok"] and log["mean"] > 0
    assert (len(model.pictures_seen), max(model.pictures_seen)) == (9 if ending == "max_turns" else 10, 6)


def test_gymnasium(framework):
    told = framework("gymnasium_checks.py", as_json=True)
    assert told["tasks"][0] == told["tasks"][1] != told["tasks"][2]
    assert told["dense"][0][0] > 0 and told["dense"][1:] == [[0, False, True], [0, True, False]]
    assert told["shape"] == [2, 800, 1280, 3] and told["rewards"][0] > 0 == told["rewards"][1]
    assert told["fault"] == "episode_over"


@pytest.mark.parametrize("name", ["gymnasium_loop.py", "trl_grpo.py"])
def test_an_example_earns_a_reward(framework, name):
    assert float(framework(f"python {EXAMPLES / name}").split()[-1]) > 0


def test_transformers_can_describe_trls_tools(framework):
    computer, submit = framework("trl_schemas.py", as_json=True)
    assert (computer["name"], computer["parameters"]["required"], submit["name"]) == ("computer", ["action"], "submit")
    assert "left_click_drag" in computer["parameters"]["properties"]["action"]["enum"]
