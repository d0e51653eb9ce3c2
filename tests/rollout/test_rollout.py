"""`bridge rollout` through the real SDKs, a real service and a scripted model; and the export of what it recorded."""

import json
import subprocess
import threading

import datasets
import pytest

from bridge.errors import InvalidInput, NotFound, SetupError
from bridge.export.dataset import export
from bridge.export.rows import Form
from bridge.rollout import models
from bridge.rollout.conversation import Conversation
from bridge.rollout.setup import Setup
from bridge.storage.recording import Recording, folders
from tests.rollout.model_server import Say, calling
from tests.rollout.screens import png
from tests.support.needs import require_app
from tests.support.service import COMMAND, environment, eventually, run_bridge

IN_INKSCAPE = "--app inkscape --task postcard"
WITH_TOOLS = "--model any --api chat --surface tools --task postcard"
SHAPE = calling("add_shape", shape="rect", x=10, y=10, width=99, height=99, fill="#ff0000")
SUBMIT = calling("submit")


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)

    def exported(source, name="set", **options):
        report = export([source], tmp_path / name, **options)
        return report, datasets.load_dataset(report["path"], cache_dir=str(tmp_path / "cache"), split="train")

    return exported


def replies(tmp_path):
    (file,) = (tmp_path / "run/outcomes").iterdir()
    return json.loads(file.read_text())["replies"]


def as_if_it_earned(tmp_path):
    """A shape in no right place may score 0, and nothing of such an episode is trainable."""
    (file,) = (tmp_path / "run/recordings").glob("*/episode.json")
    head = json.loads(file.read_text())
    head["result"]["reward"] = 0.5
    file.write_text(json.dumps(head))


def pictures_in(request):
    return json.dumps(request).count("iVBORw0KGgo")


def assert_a_shape_was_drawn_and_scored(status, summary, client):
    (result,) = summary["results"]
    assert (status, result["state"], result["ended_by"]) == (0, "scored", "submit")
    submitted = client.attach(result["episode"]).submit()
    assert [element.type for element in submitted.design.elements] == ["shape"]
    assert summary["apps"][0]["mean_reward"] == result["reward"] == submitted.reward
    assert result["versions"]["pack"] == "samples@1"


def calls_in(row):
    calls = [call["function"] for message in row["messages"] for call in message["tool_calls"] or ()]
    return [(call["name"], json.loads(call["arguments"])) for call in calls]


def test_anthropics_sdk_plays_a_real_app(roll_out, model, client, tmp_path, load):
    require_app("inkscape")
    drag = "left_click_drag", {"start_coordinate": [400, 300], "coordinate": [600, 450]}
    model.script = [
        Say("I will draw.", [("mouse_move", {"coordinate": [400, 300]}), ("key", {"text": "r"}), drag]),
        Say(calls=[("left_click", {"coordinate": [9999, 0]}), ("key", {"text": "ctrl+z"})]),
        Say(calls=[("cursor_position", {})]),
        Say("Finished."),
    ]
    assert_a_shape_was_drawn_and_scored(*roll_out(f"--model claude-sonnet-5 {IN_INKSCAPE} --screenshots 2"), client)
    assert list(map(pictures_in, model.requests)) == [2, 3, 3, 3]  # the reference, and at most two screenshots
    assert model.requests[0]["tools"][0] == {"type": "computer_toolset_20260801"}
    *_, failed, _, cursor = (message["content"] for message in model.requests[-1]["messages"])
    assert [(one["tool_use_id"], one["is_error"], one["toolset_name"]) for one in failed] == [
        ("c10", True, "computer"),
        ("c11", True, "computer"),
    ]
    assert "off the screen" in failed[0]["content"][0]["text"]
    assert failed[1]["content"][0]["text"] == "Not executed: an earlier computer action in this turn failed."
    assert cursor[0]["content"][0]["text"] == "X=600, Y=450"
    assert not any("made-up-key" in path.read_text() for path in (tmp_path / "run").rglob("*.json*"))

    as_if_it_earned(tmp_path)
    (row,) = load(tmp_path / "run")[1]
    assert [name for name, _ in calls_in(row)] == ["mouse_move", "key", drag[0], "cursor_position", "submit"]
    assert calls_in(row)[2] == drag
    assert row["messages"][2]["content"] == [{"type": "text", "text": "I will draw."}]
    assert [image.size for image in row["images"][1:]] == [(1280, 800)] * 5
    assert all(message["trainable"] == (message["role"] == "assistant") for message in row["messages"])
    assert {name for name, _ in calls_in(row)} <= {tool["function"]["name"] for tool in json.loads(row["tools"])}

    _, windows = load(tmp_path / "run", "windows", form=Form(window=2))
    assert [len(window["images"]) for window in windows] == [2, 3, 3, 3, 3]
    for window in windows:
        assert [index for index, one in enumerate(window["messages"][::-1]) if one["trainable"]] == [0]
        parts = [part["type"] for message in window["messages"] for part in message["content"]]
        assert parts.count("image") == len(window["images"])
    assert windows[3]["images"] == [row["images"][index] for index in (0, 3, 4)]


def test_openais_sdk_plays_a_real_app(roll_out, model, client, tmp_path, load):
    require_app("inkscape")
    path = [{"x": 400, "y": 300}, {"x": 600, "y": 450}]
    actions = [{"type": "move", **path[0]}, {"type": "keypress", "keys": ["R"]}, {"type": "drag", "path": path}]
    model.script = [Say(calls=[("computer", actions)]), Say(calls=[("computer", [{"type": "fly"}])]), SUBMIT]
    assert_a_shape_was_drawn_and_scored(*roll_out(f"--model gpt-any {IN_INKSCAPE}"), client)
    assert [request.get("previous_response_id") for request in model.requests] == [None, *list(model.stored)[:2]]
    screenshot, complaint = model.requests[2]["input"]
    assert (screenshot["call_id"], screenshot["output"]["type"]) == ("c10", "computer_screenshot")
    assert "not 'fly'" in complaint["content"][0]["text"]
    (row,) = load(tmp_path / "run")[1]
    assert calls_in(row)[1:] == [("keypress", {"keys": ["R"]}), ("drag", {"path": path}), ("submit", {})]


def test_a_model_that_acts_in_text_plays_a_real_app(roll_out, model, client, tmp_path, load):
    require_app("inkscape")
    drawing = (
        "Thought: draw.\nAction: hover(point='300 400')\nhotkey(key='r')\ndrag(start_box='300 400', end_box='500 600')"
    )
    model.script = [Say("Hmm, let me see"), Say(drawing), Say("Action: finished()")]
    words = f'--model tars --dialect ui-tars --coordinates normalized {IN_INKSCAPE} --request {{"seed":7}}'
    assert_a_shape_was_drawn_and_scored(*roll_out(words), client)
    assert [reply["problem"] for reply in replies(tmp_path)] == ["unparsable", None, None]
    assert (model.requests[0]["seed"], "tools" in model.requests[0]) == (7, False)
    as_if_it_earned(tmp_path)
    (row,) = load(tmp_path / "run")[1]
    assert [one["content"][0]["text"] for one in row["messages"] if one["trainable"]] == [drawing, "Action: finished()"]
    assert row["messages"][0]["content"][0]["text"] == model.requests[0]["messages"][0]["content"]


@pytest.mark.parametrize("api", ["anthropic", "openai", "chat"])
def test_an_empty_or_cut_reply_is_asked_again_with_more_room(roll_out, model, tmp_path, api):
    first = iter([Say(), Say("I", SHAPE.calls, cut_off=True), SHAPE])
    model.script = lambda turn, _: SUBMIT if turn else next(first)
    _, summary = roll_out(f"{WITH_TOOLS} --api {api} --max-tokens 100")
    assert [one.get("max_tokens") or one["max_output_tokens"] for one in model.requests] == [100, 200, 400, 100]
    assert summary["apps"][0]["bad_replies"] == {"empty": 1, "truncated": 1}
    assert [summary["results"][0][name] for name in ("steps", "output_tokens")] == [1, 4]
    assert summary["apps"][0]["input_tokens"] == summary["results"][0]["input_tokens"] == sum(model.input_tokens)


@pytest.mark.parametrize(
    ("api", "reply", "ending"),
    [
        ("chat", Say("Words alone."), "unparsable"),
        ("chat", Say(calls=[("add_shape", '{"x": ')]), "unparsable"),
        ("chat", Say("On and on", cut_off=True), "truncated"),
        ("chat", SHAPE, "max_steps"),
        ("openai", Say(calls=[("computer", [{"type": "wait"}])], safety_check=True), "safety_check"),
    ],
)
def test_an_ending_that_the_model_caused_has_a_score(roll_out, model, api, reply, ending):
    model.script = lambda *_: reply
    status, summary = roll_out(f"{WITH_TOOLS} --api {api} --max-steps 3")
    assert (status, summary["apps"][0]["scored"], summary["apps"][0]["ended_by"]) == (0, 1, {ending: 1})
    assert len(model.requests) == (1 if ending == "safety_check" else 3)
    for message in model.requests[-1].get("messages", ()):
        assert all(json.loads(call["function"]["arguments"]) is not None for call in message.get("tool_calls", ()))


def test_a_model_writes_html_and_sees_the_page(roll_out, model, client):
    page = calling("write_html", html='<div style="width: 99px; height: 99px; background: red"></div>')
    model.script = lambda turn, _: SUBMIT if turn else page
    assert_a_shape_was_drawn_and_scored(*roll_out("--model any --api chat --surface html --task postcard"), client)
    assert pictures_in(model.requests[-1]) == pictures_in(model.requests[0]) + 1


def test_lost_episodes_are_counted_apart_and_played_again(roll_out, model, client, tmp_path, load):
    def script(turn, request):
        if turn and "1000 x 700" in json.dumps(request):
            return Say("overloaded", status=503)
        return SUBMIT if turn else calling("set_background", color="#123456")

    model.script, words = script, f"{WITH_TOOLS} --task birthday-card"
    status, summary = roll_out(words)
    scored, lost = summary["results"]
    assert (status, lost["state"], lost["reward"]) == (1, "lost", None)
    assert "overloaded" in lost["error"]
    assert client.attach(lost["episode"]).done
    assert [summary["apps"][0][name] for name in ("scored", "lost", "mean_reward")] == [1, 1, scored["reward"]]
    assert load(tmp_path / "run")[0]["skipped"] == {"not scored": 1}

    model.script, model.requests = [SUBMIT], []
    status, summary = roll_out(words)
    assert (status, summary["results"][0], len(model.requests)) == (0, scored, 1)
    with pytest.raises(InvalidInput, match="another max_steps"):
        roll_out(f"{words} --max-steps 5")


def test_a_killed_rollout_goes_on(roll_out, model, service, client, tmp_path):
    words, killed = f"{WITH_TOOLS} --attempts 3 --concurrency 1", threading.Event()
    model.script = lambda turn, _: (len(model.requests) < 4 or killed.wait(300)) and [SHAPE, SUBMIT][turn]
    command = [*COMMAND, "rollout", *words.split(), "--out", tmp_path / "run"]
    with subprocess.Popen(command, env=environment(service.home)) as process:
        try:
            eventually(lambda: len(model.requests) == 4 or process.poll() is not None)
            with pytest.raises(SetupError, match="another rollout"):
                roll_out(words)
        finally:
            process.kill()
            killed.set()
    done, interrupted = (json.loads(path.read_text()) for path in sorted((tmp_path / "run/outcomes").iterdir()))
    assert (done["state"], interrupted["state"]) == ("scored", "running")

    status, summary = roll_out(words)
    assert (status, summary["apps"][0]["scored"], len(model.requests)) == (0, 3, 8)
    assert summary["results"][0]["episode"] == done["episode"]
    assert client.attach(interrupted["episode"]).done


def test_episodes_run_at_once(roll_out, model):
    together = threading.Barrier(3, timeout=120)
    model.script = lambda *_: (together.wait(), SUBMIT)[1]
    assert roll_out(f"{WITH_TOOLS} --attempts 3 --concurrency 3")[1]["apps"][0]["scored"] == 3


def test_mistakes_stop_the_run_by_name(roll_out, model):
    model.script = [Say("no such model", status=404)]
    with pytest.raises(SetupError, match="no such model"):
        roll_out(f"{WITH_TOOLS} --attempts 9 --concurrency 1")
    assert len(model.requests) == 1
    with pytest.raises(NotFound, match="no task 'nothing'"):
        roll_out("--model any --surface tools --task nothing")
    with pytest.raises(InvalidInput, match="goes with the chat API"):
        roll_out("--model claude-any --dialect qwen")


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("name", "tool", "declared", "beta"),
    [
        (
            "claude-sonnet-5",
            "computer_20251124",
            {"display_width_px": 8, "enable_zoom": True},
            "computer-use-2025-11-24",
        ),
        ("computer-use-preview", None, {"type": "computer_use_preview", "display_height": 6}, None),
    ],
)
async def test_older_tools_are_told_the_screens_size(model, name, tool, declared, beta):
    model.script = [Say("Done.")]
    connected = models.connect(Setup.parse(name, tool=tool), None)
    await connected.ask("system", Conversation("task", (8, 6), None, png((8, 6))), 10)
    await connected.close()
    assert declared.items() <= model.requests[0]["tools"][0].items()
    assert model.requests[0]["beta"] == beta


def test_the_export_keeps_only_rewards_that_actions_earned(client, service, tmp_path, load, model):
    def played(*, steps=1, expert=False, submit=True):
        with client.episode(task="postcard", surface="tools") as episode:
            for _ in range(steps):
                episode.act({"action": "set_background", "color": "#123456"})
            if expert:
                episode.expert()
            if submit:
                episode.submit()
        folder = service.home / "recordings" / episode.id
        eventually(lambda: folder in folders(folder.parent) and Recording.open(folder).head.episode.state != "running")
        return folder.rename(tmp_path / episode.id)

    good, damaged = played(), played(steps=2)
    played(expert=True), played(submit=False), played(steps=0)
    (damaged / "steps.jsonl").write_text((damaged / "steps.jsonl").read_text()[:-9])
    report, (row,) = load(tmp_path)
    assert row["episode"] == good.name
    assert calls_in(row) == [("set_background", {"color": "#123456"}), ("submit", {})]
    assert {reason.partition(":")[0] for reason in report["skipped"]} == {
        "unreadable", "the target was written into the app", "not scored", "no steps",
    }  # fmt: skip
    assert "1 rows from 1 episodes" in (tmp_path / "set/README.md").read_text()
    with pytest.raises(InvalidInput, match="exists"):
        export([good], tmp_path / "set")
    refused = run_bridge("export", tmp_path / "none", "--from", good, "--min-reward", 0.9, home=service.home)
    assert (refused.returncode, "below the least reward: 1" in refused.stderr) == (2, True)
    assert not list(tmp_path.glob("*none*"))
