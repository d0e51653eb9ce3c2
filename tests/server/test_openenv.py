"""OpenEnv's validator and clients, and its protocol where they do not go."""

import json
import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest
from websockets.sync.client import connect

from bridge import __version__
from tests.server.playing import DRAW_BAND, GUI_TOOLS, as_call, run_client
from tests.support import old_clients
from tests.support.designs import ADD_RECT, CARD
from tests.support.needs import require_app
from tests.support.service import eventually, running_service

ROOT = Path(__file__).parents[2]
CANVAS = {"design": CARD, "surface": "tools"}


def validate(*words):
    command = [old_clients.python(), "-m", "openenv.cli", "validate", "--json", *map(str, words)]
    ran = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"no_proxy": "127.0.0.1"})
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return json.loads(ran.stdout)


def test_the_validator_passes_a_service_with_default_settings(service):
    report = validate("--url", service.url)
    assert (report["summary"]["passed_count"], report["summary"]["total_count"]) == (6, 6)
    assert report["mode"] == "simulation"


def test_the_validator_passes_the_project_with_its_tools_installed(tmp_path):
    changing = shutil.ignore_patterns(".git", ".venv", ".hypothesis", ".*_cache", "__pycache__")
    shutil.copytree(ROOT, tmp_path / "source", symlinks=True, ignore=changing)
    report = validate(tmp_path / "source")
    assert [one["check_id"] for one in report["results"] if one["status"] != "skip"] == ["static.manifest"]
    assert report["results"][0]["status"] == "pass" and report["manifest"]["version"] == __version__


def test_openenvs_clients_finish_episodes(service):
    require_app("inkscape")
    reset = {"task_id": "postcard", "surface": "gui", "skin": "inkscape", "reward_mode": "dense", "seed": 3}
    calls = [("key", {"text": "nokey"}), ("expert", {}), *map(as_call, DRAW_BAND), ("submit", {})]
    plan = {"url": service.url, "token": service.token, "reset": reset, "calls": calls}
    seen = run_client(old_clients.python(), "play_openenv.py", plan)

    told = seen["tool client"]
    assert "theme" in told["refusal"] and set(told["tools"]) >= GUI_TOOLS
    assert told["first"]["app"] == "inkscape" and told["first"]["editor_url"].startswith(service.url)
    assert "900 x 600" in told["first"]["metadata"]["instructions"]
    assert told["reference"]["content"][0]["type"] == "image"
    mistakes, steps = told["steps"][:2], told["steps"][2:]
    assert [step["error"]["error_type"] for step in mistakes] == ["invalid_args", "tool_not_found"]
    assert [step["done"] for step in steps] == [False, False, True]
    last = steps[-1]["metadata"]
    assert sum(step["reward"] for step in steps) == pytest.approx(last["grade"]["reward"], abs=1e-5)
    assert last["reward"] > 0 and (last["trusted"], last["ended_by"]) == (True, "submit")
    assert seen["state"] == {"episode_id": "mine", "step_count": 1}
    assert seen["http"] == {"done": [False, False, False, True], "reward": 0, "steps": 1}


def tool_call(name, arguments=None):
    return {"type": "call_tool", "tool_name": name, "arguments": arguments or {}}


DRAW, SUBMIT = tool_call(*as_call(ADD_RECT)), tool_call("submit")


@contextmanager
def socket_to(service, query=""):
    url, headers = f"ws{service.url.removeprefix('http')}/ws{query}", {"Authorization": f"Bearer {service.token}"}
    with connect(url, proxy=None, max_size=None, additional_headers=headers) as socket:

        def ask(kind, data=None):
            socket.send(json.dumps({"type": kind, "data": data}))
            return json.loads(socket.recv())["data"]

        yield ask


def test_http_clients_keep_their_own_episodes_by_cookie_or_by_name(service, client):
    running = client.status()["episodes"]
    with service.http() as one, service.http() as other:
        for http in (one, other, one):
            http.post("/reset", json=CANVAS).raise_for_status()
        assert one.post("/reset", json={"max_steps": 0}).status_code == 422  # and its episode goes on
        assert client.status()["episodes"] == running + 2
        one.post("/step", json={"action": DRAW})
        assert [http.get("/state").json()["step_count"] for http in (one, other)] == [1, 0]
        rewards = [http.post("/step", json={"action": SUBMIT}).json()["reward"] for http in (one, other)]
        assert rewards[0] > rewards[1] == 0

        ids = [
            one.post("/reset", json=CANVAS | {"episode_id": name}).json()["metadata"]["episode_id"] for name in "aba"
        ]
        one.post("/step", json={"action": DRAW, "episode_id": "b"})
        assert other.get("/state", params={"episode_id": ids[1]}).json() == {"episode_id": "b", "step_count": 1}
        assert one.post("/step", json={"action": DRAW, "episode_id": ids[0]}).status_code == 404
        rewards = [one.post("/step", json={"action": SUBMIT, "episode_id": name}).json()["reward"] for name in "ba"]
        assert rewards[0] > rewards[1] == 0 and client.status()["episodes"] == running


def test_with_no_token_cookie_or_name_a_call_goes_to_the_only_episode_that_can_be_meant(tmp_path):
    with running_service(tmp_path, no_auth=True) as service, service.client() as client:

        def post(path, **body):
            return httpx.post(service.url + path, json=body, trust_env=False, timeout=120).json()

        assert httpx.get(f"{service.url}/state", trust_env=False).json() == {"episode_id": None, "step_count": 0}
        assert "reset" in post("/step", action=DRAW)["error"]["message"]
        for _ in range(2):
            post("/reset", **CANVAS, max_steps=1)
            last = post("/step", action=DRAW)
            assert last["done"] and last["reward"] > 0 and last["metadata"]["ended_by"] == "max_steps"
        post("/reset", **CANVAS), post("/reset", **CANVAS)
        assert "episode_id" in post("/step", action=DRAW)["error"]["message"]

        with connect(f"ws{service.url.removeprefix('http')}/ws", proxy=None, max_size=None) as socket:
            socket.send(json.dumps({"type": "reset", "data": CANVAS}))
            assert json.loads(socket.recv())["type"] == "observation" and client.status()["episodes"] == 3
            socket.close_socket()
        eventually(lambda: client.status()["episodes"] == 2)


@pytest.mark.parametrize("tool", ["get_task", "view_reference", "list_elements", "no_such_tool"])
def test_whichever_call_finds_the_episode_over_has_its_result_or_its_fault(service, tool):
    with socket_to(service) as ask, service.http() as http:
        path = f"/api/episodes/{ask('reset', CANVAS)['metadata']['episode_id']}"
        ask("step", DRAW)
        reward = http.post(f"{path}/submit").json()["reward"]
        first, again = ask("step", tool_call(tool)), ask("step", tool_call(tool))
        assert (first["done"], first["reward"], again["done"], again["reward"]) == (True, reward, True, None)
        assert {"trusted", "warnings", "ended_by"} <= first["metadata"].keys() & again["metadata"].keys()

        http.delete(f"/api/episodes/{ask('reset', CANVAS)['metadata']['episode_id']}")
        assert ask("step", tool_call(tool)).get("code") == "episode_over"


def test_what_is_not_understood_is_named(service):
    with socket_to(service) as ask:
        for option, value in (("file_dialog", "x"), ("surface", "paper"), ("skin", "crayon"), ("colour", "red")):
            message = ask("reset", {option: value})["message"]
            assert option in message or value in message
        assert "reset" in ask("step", DRAW)["message"]
        assert "dance" in ask("dance")["message"]
        ask("reset", CANVAS)
        for action in ({}, {"tool_name": 3}, {"tool_name": "submit", "arguments": []}, {"tool_name": "\ud83d"}):
            assert ask("step", action)["observation"]["error"]["error_type"] in ("invalid_args", "tool_not_found")
        assert ask("state")["step_count"] == 0


def test_json_rpc_works_on_the_socket_and_a_closed_session_leaks_nothing(service, client):
    running = client.status()["episodes"]
    with service.http() as http:

        def rpc(method, **params):
            return http.post("/mcp", json={"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).json()

        assert {tool["name"] for tool in rpc("tools/list")["result"]["tools"]} >= GUI_TOOLS
        assert rpc("openenv/dance")["error"]["code"] == -32601
        name = rpc("openenv/session/create")["result"]["session_id"]
        with socket_to(service, f"?session_id={name}") as ask:
            assert rpc("openenv/session/close", session_id=name)["result"] == {"session_id": name, "closed": True}
            ask("reset", CANVAS)
            reply = ask("mcp", {"jsonrpc": "2.0", "id": 7, "method": "tools/call", "params": {"name": "get_task"}})
            assert reply["id"] == 7 and "Steps used" in reply["result"]["content"][0]["text"]
    eventually(lambda: client.status()["episodes"] == running)


def test_the_task_api_lists_tasks_without_answers(service, client):
    with service.http() as http:
        assert {"name": "samples", "type": "validation"} in http.get("/design_canvas/splits").json()

        def ask(question, **more):
            return http.post(f"/design_canvas/{question}", json={"split": "samples", **more})

        tasks = client.tasks()
        assert ask("num_tasks").json() == {"num_tasks": len(tasks)}
        assert ask("tasks").json() == {"tasks": tasks, "env_name": "design_canvas"}
        assert ask("task", index=2).json() == {"task": tasks[2]}
        assert ask("task_range", start=1, stop=3).json() == {"tasks": tasks[1:3]}
        assert ask("task", index=len(tasks)).status_code == 422
    assert {name for task in tasks for name in task} == {
            "id", "pack", "split", "index", "width", "height", "elements", "kind", "difficulty", "tags",
        }  # fmt: skip
