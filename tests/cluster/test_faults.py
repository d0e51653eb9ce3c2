"""Nodes and gateways die or freeze."""

import json
import signal
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil
import pytest

from benchmarks import stand_in
from bridge.client import Client
from bridge.cluster.messages import KEY_HEADER, secret_for
from bridge.errors import SandboxLost
from bridge.protocol import discovery
from bridge.protocol.ids import node_named_in
from bridge.settings import Settings
from tests.cluster.support import ON_BOXES, click, is_gone, nodes_up, openenv_socket, process_of, running_cluster
from tests.server.test_agents import mcp_over_http, text_of
from tests.support.service import eventually, run_bridge

LONG_WAIT = {"action": "wait", "duration": 60}


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with running_cluster(tmp_path_factory.mktemp("cluster"), gateways=2, max=3, warm=3) as started:
        yield started


@pytest.fixture
def client(service):
    with service.client() as connected:
        nodes_up(connected)
        yield connected


def on_both_nodes(client):
    """Three episodes on one node, and three on the other."""
    episodes = sorted((client.episode(**ON_BOXES) for _ in range(6)), key=lambda one: node_named_in(one.id))
    for episode in episodes:
        episode.act(click(50), click(150))
    return episodes[:3], episodes[3:]


@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "frozen"])
def test_a_lost_nodes_episodes_get_no_score_and_its_ended_ones_stay(service, client, fault):
    (ended, acting, resting), others = on_both_nodes(client)
    assert ended.submit().reward == 1
    node = process_of(client, ended.id)
    with ThreadPoolExecutor() as threads:
        in_flight = threads.submit(acting.act, LONG_WAIT)
        node.send_signal(fault)
        assert [one.submit().reward for one in others] == [1, 1, 1]
        assert isinstance(in_flight.exception(50), SandboxLost)
    for call in (resting.submit, acting.submit, lambda: resting.act(click(9)), resting.screenshot):
        with pytest.raises(SandboxLost):
            call()
    assert client.attach(resting.id).info.state == "lost"
    nodes_up(client, without=[node_named_in(ended.id)])
    assert is_gone(node) and client.attach(ended.id).submit().reward == 1
    with service.http() as http:
        assert http.get(f"/api/recordings/{ended.id}").json()["result"]["reward"] == 1
        assert http.get(f"/api/recordings/{ended.id}/pictures/1").content.startswith(b"\x89PNG")


def test_an_episode_that_was_called_lost_gets_no_score_though_its_node_lives(service, client):
    """As when one gateway cannot reach the node, and another can."""
    episode = client.episode(**ON_BOXES)
    key = {KEY_HEADER: secret_for("node", Settings.load(home=service.home))}
    url = discovery.find(service.home / "nodes/0").url
    httpx.post(f"{url}/node/lost", headers=key, json={"name": episode.id}, trust_env=False).raise_for_status()
    with pytest.raises(SandboxLost):
        episode.submit()
    assert json.loads((service.home / "recordings" / episode.id / "episode.json").read_text())["result"] is None


def test_the_client_goes_on_when_its_gateway_is_killed_and_no_action_comes_twice(service, client):
    episode = client.episode(**ON_BOXES)
    for x, gateway in zip((50, 150), client.status()["gateways"], strict=True):
        with ThreadPoolExecutor() as threads:
            step = threads.submit(episode.act, click(x), {"action": "wait", "duration": 1})
            with service.http() as http:
                eventually(lambda x=x: http.get(f"/api/episodes/{episode.id}/screen.png").is_success)
            psutil.Process(gateway["pid"]).kill()
            assert step.result(60).step == 1 + (x == 150)
    result = episode.submit()
    assert (result.reward, len(result.design.elements)) == (1, 2)
    eventually(lambda: len(client.status()["gateways"]) == 2)


@pytest.mark.anyio
async def test_mcp_and_openenv_hear_of_a_lost_node_in_their_own_words(service, client):
    async with (
        mcp_over_http(service, service.token) as in_session,
        mcp_over_http(service, service.token, "?stateless=true") as stateless,
    ):
        await in_session.call_tool("start_task", {"task_id": "postcard"})
        named = {"episode_id": (await stateless.call_tool("start_task", {"task_id": "postcard"})).meta["episode_id"]}
        with openenv_socket(service) as exchange:
            exchange("reset", **ON_BOXES)
            killed = nodes_up(client)
            for node in killed.values():
                psutil.Process(node["pid"]).kill()
            for reply in (await in_session.call_tool("submit", {}), await stateless.call_tool("submit", named)):
                assert reply.is_error and text_of(reply).startswith("sandbox_lost")
            assert [exchange("step", tool_name="submit")["code"] for _ in range(2)] == ["sandbox_lost"] * 2
            assert node_named_in(exchange("reset", **ON_BOXES)["metadata"]["episode_id"]) not in killed
            assert exchange("step", tool_name="submit")["reward"] == 0


def test_after_a_crash_up_takes_the_nodes_over_and_down_ends_them(tmp_path, monkeypatch):
    for name, value in stand_in.variables(tmp_path / "stand-in").items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("BRIDGE_HOME", str(home := tmp_path / "home"))

    def up():
        done = run_bridge("up", "--nodes", 1, "--json", home=home)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def crash(told):
        psutil.Process(told["pid"]).kill()
        eventually(lambda: is_gone_by_pid(told["gateways"][0]["pid"]) and not discovery.find(home))

    try:
        first = up()
        with Client() as client:
            (episode := client.episode(**ON_BOXES)).act(click(50), click(150))
        crash(first)
        second = up()
        assert second["nodes"][0]["id"] == first["nodes"][0]["id"]
        assert "another nodes" in run_bridge("up", "--nodes", 3, home=home).stderr
        with Client() as client:
            assert client.attach(episode.id).submit().reward == 1
        crash(second)
    finally:
        assert "Stopped" in run_bridge("down", home=home).stdout
    assert is_gone_by_pid(first["nodes"][0]["pid"])


def is_gone_by_pid(pid):
    return not psutil.pid_exists(pid) or is_gone(psutil.Process(pid))


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--nodes 0", "nodes"),
        ("--storage nosuch://bucket", "BRIDGE_STORAGE cannot be opened"),
        ("--storage /dev/null/folder", "cannot write to BRIDGE_STORAGE"),
        ("--storage memory://each-its-own", "does not see the gateway's storage"),
        ("--ray local", "HOST:PORT"),
        ("nosuchapp --nodes 1", "unknown app"),
    ],
)
def test_a_cluster_that_cannot_start_names_the_cause(tmp_path, words, cause):
    done = run_bridge("serve", *words.split(), home=tmp_path)
    assert done.returncode == 2 and cause in done.stderr
    assert not any(map(discovery.find, tmp_path.glob("nodes/*")))
