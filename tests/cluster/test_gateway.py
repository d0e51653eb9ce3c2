"""Two nodes look like one service. `BRIDGE_TEST_NODES=2` runs the other suites through a gateway too."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families
from websockets.sync.client import connect

from bridge.design import Design, files
from bridge.errors import AtCapacity, Forbidden, InvalidInput, NotFound
from bridge.protocol import discovery
from bridge.protocol.ids import node_named_in
from bridge.settings import Settings
from bridge.tasks import Catalog
from bridge.tasks.copies import TaskCopies
from bridge.tasks.digest import digest_of
from bridge.tasks.importing import import_pack
from tests.cluster.support import BOXES, ON_BOXES, click, openenv_socket, running_cluster
from tests.server.playing import run_client
from tests.server.test_agents import play_both_ways
from tests.support import old_clients
from tests.support.console import chromium, console_page, open_address
from tests.support.service import environment, eventually
from tests.tasks.stand_ins import FAMILY, font

PLACES = 4


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with running_cluster(tmp_path_factory.mktemp("cluster"), gateways=2, max=2, warm=2, max_waiting=1) as started:
        yield started


@pytest.fixture
def client(service):
    with service.client() as connected:
        yield connected
    with service.http() as http:
        for episode in http.get("/api/episodes").json()["episodes"]:
            http.delete(f"/api/episodes/{episode['id']}")


def waiting(client):
    return client.status()["apps"][0]["waiting"]


def test_episodes_spread_and_status_and_metrics_cover_all_nodes(service, client):
    episodes = [client.episode(**ON_BOXES) for _ in range(PLACES)]
    status = client.status()
    assert sorted(node_named_in(one.id) for one in episodes) == sorted(2 * [node["id"] for node in status["nodes"]])
    assert (status["episodes"], status["apps"][0]["leased"], status["apps"][0]["max"]) == (4, 4, 4)
    assert status["pid"] == service.process.pid and len(status["gateways"]) == 2
    for episode in episodes:
        episode.act(click(50), click(150))
        assert episode.submit().reward == 1
    with service.http() as http:
        families = {one.name: one.samples for one in text_string_to_metric_families(http.get("/metrics").text)}
        listed = {one["id"] for one in http.get("/api/recordings").json()["recordings"]}
    ended = {one.labels["node"]: one.value for one in families["bridge_episodes"] if one.labels["state"] == "submitted"}
    assert ended.keys() == {node["id"] for node in status["nodes"]} and min(ended.values()) >= 2
    assert {one.labels["state"]: one.value for one in families["bridge_nodes"]}["up"] == 2
    assert listed >= {one.id for one in episodes}


def test_a_queued_episode_takes_the_first_place_to_come_free_on_any_node(service, client):
    held = [client.episode(**ON_BOXES) for _ in range(PLACES)]
    with ThreadPoolExecutor() as threads:
        for freed in {node_named_in(one.id): one for one in held}.values():
            queued = threads.submit(client.episode, **ON_BOXES)
            eventually(lambda: waiting(client) == 1)
            freed.close()
            assert node_named_in(queued.result(60).id) == node_named_in(freed.id)
            eventually(lambda: waiting(client) == 0)
        assert client.episode(surface="tools", **ON_BOXES).submit().reward == 0  # it needs no place
        crowd = [threads.submit(client.episode, **ON_BOXES) for _ in range(5)]  # each gateway queues two
        refused = eventually(lambda: [one for one in crowd if one.done()])
        assert isinstance(refused[0].exception(), AtCapacity)
        with service.http() as http:
            while not all(one.done() for one in crowd):
                for episode in http.get("/api/episodes").json()["episodes"]:
                    http.delete(f"/api/episodes/{episode['id']}")


def test_a_key_gives_one_episode_whichever_gateway_is_asked_and_even_when_all_nodes_are_full(service, client):
    def create(key):
        with service.client() as fresh:  # a new connection may meet either gateway
            return fresh.episode(idempotency_key=key, **ON_BOXES).id

    with ThreadPoolExecutor(8) as threads:
        (first,) = set(threads.map(create, ["once"] * 8))
    for _ in range(PLACES - 1):
        client.episode(**ON_BOXES)
    assert {create("once") for _ in range(6)} == {first} and client.status()["episodes"] == PLACES
    with pytest.raises(InvalidInput, match="different request"):
        client.episode(idempotency_key="once", task="postcard")


def test_an_announced_episode_and_a_fork_go_to_their_own_nodes(client):
    for name in ("postcard", "postcard"):
        assert client.announce([{"task": name}]) == [True]
        parent = client.episode(task=name, fidelity=False)
        assert sum(client.status()["announced"].values()) == 0
        (child,) = parent.fork(keep="document")
        assert node_named_in(child.id) == node_named_in(parent.id)
        child.close()


def test_a_node_accepts_only_the_gateway(service, client):
    episode = client.episode(**ON_BOXES)
    for home in (service.home / "nodes").iterdir():
        with httpx.Client(base_url=discovery.find(home).url, trust_env=False) as direct:
            for token in (service.token, episode.token):
                headers = {"Authorization": f"Bearer {token}", "Bridge-Node-Key": token}
                paths = ("/healthz", "/api/status", f"/api/episodes/{episode.id}", "/node/load")
                assert {direct.get(path, headers=headers).status_code for path in paths} == {403}
    with service.http() as http:
        assert [http.post(path).status_code for path in ("/node/leave", "/%6eode/leave")] == [404, 404]
        assert http.get("/api/status", headers={"Host": "other.example"}).status_code == 403
    with service.client(episode.token) as agent:
        assert agent.attach(episode.id).act(click(50)).step == 1
        for call in (agent.status, lambda: agent.episode(**ON_BOXES)):
            with pytest.raises(Forbidden):
                call()
    with pytest.raises(NotFound):
        client.attach("20270101-000000-0123456789-01234567")


def test_a_pack_and_its_font_reach_a_node_when_first_needed(service, client, tmp_path):
    def fetched():
        return sorted(service.home.glob("nodes/*/packs/*")), sorted(service.home.glob("nodes/*/fonts/*"))

    def import_words(words):
        text = f'<text x="10" y="50" font-size="30" font-family="{FAMILY}">{words}</text>'
        (tmp_path / "a.svg").write_text(f'<svg xmlns="http://www.w3.org/2000/svg" width="200" height="99">{text}</svg>')
        import_pack(tmp_path, name="own", replace=True, settings=Settings.load(home=service.home))
        return Catalog(service.home).get("own:a")

    (tmp_path / "brand.ttf").write_bytes(font())
    first = import_words("Hello")
    with service.http() as http:
        assert any(split.startswith("own:") for split in http.get("/api/tasks").json()["splits"])
    assert fetched() == ([], [])
    episode = client.episode(task="own:a", surface="tools")
    episode.expert()
    assert episode.submit().reward == 1 and list(map(len, fetched())) == [1, 1]

    second = import_words("Help")
    assert {client.episode(task="a", surface="tools").versions["task"] for _ in range(4)} == {digest_of(second)}
    TaskCopies.of_home(service.home).put(first)
    (service.home / "packs/own.pack").unlink()
    assert client.episode(task="own:a", digest=digest_of(first), surface="tools").versions["task"] == digest_of(first)
    with pytest.raises(NotFound):
        client.episode(task="own:a", surface="tools")


def test_the_official_mcp_and_openenv_clients_play(service, client):
    play_both_ways(service, sys.executable, environment(service.home))
    calls = [("left_click", {"coordinate": [x, 50]}) for x in (50, 150)] + [("submit", {})]
    plan = {"url": service.url, "token": service.token, "reset": ON_BOXES, "calls": calls}
    seen = run_client(old_clients.python(), "play_openenv.py", plan)
    assert seen["tool client"]["steps"][-1]["reward"] == 1 and seen["tool client"]["reference"]["content"]
    assert seen["state"] == {"episode_id": "mine", "step_count": 1} and seen["http"]["done"][-1]


def test_an_openenv_session_moves_to_the_node_that_has_room(service, client):
    held = [client.episode(**ON_BOXES) for _ in range(PLACES)]
    with service.http() as http:

        def call(method, **params):
            return http.post("/mcp", json={"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).json()

        session = call("openenv/session/create")["result"]["session_id"]
        with openenv_socket(service, f"?session_id={session}") as exchange:
            for freed in {node_named_in(one.id): one for one in held}.values():
                freed.close()
                assert node_named_in(exchange("reset", **ON_BOXES)["metadata"]["episode_id"]) == node_named_in(freed.id)
                call("tools/call", session_id=session, name="left_click", arguments={"coordinate": [50, 50]})
                assert exchange("state")["step_count"] == 1
                exchange("step", tool_name="submit")
                client.episode(**ON_BOXES)


def test_openenv_over_http_finds_an_episode_by_its_name_and_never_guesses(service, client):
    def post(path, **body):
        with service.http() as http:  # so that no cookie is kept
            return http.post(path, json=body).json()

    for name in "abc":
        post("/reset", episode_id=name, **ON_BOXES)
    for name, count in zip("abc", (2, 0, 1), strict=True):
        for x in (50, 150)[:count]:
            post("/step", episode_id=name, action={"tool_name": "left_click", "arguments": {"coordinate": [x, 50]}})
    rewards = [post("/step", episode_id=name, action={"tool_name": "submit"})["reward"] for name in "abc"]
    assert rewards[:2] == [1, 0] and 0 < rewards[2] < 1
    for _ in range(PLACES):
        post("/reset", **ON_BOXES)
    assert "any of 4 episodes" in post("/step", action={"tool_name": "submit"})["error"]["message"]


def test_the_console_and_the_live_screen_pass_through(service, client):
    episode = client.episode(surface="tools", design=Design.model_validate(BOXES))
    address = f"ws{service.url[4:]}/api/episodes/{episode.id}/live"
    with connect(address, subprotocols=["bridge", episode.token], proxy=None) as socket:
        assert socket.recv(60).startswith(b"\x89PNG") and json.loads(socket.recv(60))["episode"]["id"] == episode.id
    episode.expert()
    assert episode.submit().design == files.parse_design(BOXES)
    with chromium() as browser, console_page(browser, service) as page:
        open_address(page, f"recordings/{episode.id}")
        page.get_by_text("1.000").first.wait_for()
        eventually(lambda: page.evaluate("[...document.images].filter((image) => image.naturalWidth).length") >= 2)
