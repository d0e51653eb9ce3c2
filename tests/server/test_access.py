"""Tokens, tickets, hosts and limits."""

import stat

import httpx
import pytest

from bridge import limits
from bridge.errors import SetupError, Unauthorized
from bridge.server.access import Access, Caller
from bridge.settings import Settings
from tests.support.designs import CARD, LIST

OPERATOR_ROUTES = [
    "POST /api/episodes", "GET /api/episodes", "POST /api/episodes/announce", "DELETE /api/episodes/{id}",
    "GET /api/episodes/{id}/document", "GET /api/episodes/{id}/native", "GET /api/episodes/{id}/review",
    "POST /api/episodes/{id}/expert", "GET /api/apps", "POST /api/apps/inkscape", "GET /api/status", "POST /api/drain",
    "POST /api/console-link", "GET /api/tasks", "GET /api/recordings", "GET /api/recordings/{id}",
    "GET /api/recordings/{id}/episode.json", "GET /metrics", "GET /design_canvas/splits", "POST /design_canvas/task",
    "POST /reset", "POST /step", "GET /state", "POST /api/episodes/{id}/fork", "POST /api/recordings/{id}/fork",
    "GET /api/recordings/{id}/pictures/target", "GET /api/tasks/thumbnail.png?task=postcard",
]  # fmt: skip
AGENT_ROUTES = [
    "GET /api/episodes/{id}", "GET /api/episodes/{id}/screen.png", "GET /api/episodes/{id}/screen.jpg",
    "GET /api/episodes/{id}/reference.png", "POST /api/episodes/{id}/control", "POST /api/episodes/{id}/actions",
    "POST /api/episodes/{id}/submit",
]  # fmt: skip


@pytest.fixture
def episode(client):
    with client.episode(design=CARD, surface="tools") as started:
        yield started


def statuses(http, routes, episode):
    body = {"actions": [LIST]}
    return {
        route: http.request(*route.format(id=episode.id).split(), json=body if "actions" in route else None).status_code
        for route in routes
    }


def test_an_episodes_token_sees_acts_and_submits_there_alone(service, client, episode):
    with service.http(episode.token) as agent, client.episode(design=CARD, surface="tools") as other:
        assert statuses(agent, OPERATOR_ROUTES, episode) == dict.fromkeys(OPERATOR_ROUTES, 403)
        assert statuses(agent, AGENT_ROUTES, other) == dict.fromkeys(AGENT_ROUTES, 403)
        assert agent.post("/mcp", json={"method": "openenv/session/create"}).status_code == 403
        assert agent.post(f"/api/episodes/{episode.id}/submit", json={"fidelity": False}).status_code == 403
        assert statuses(agent, AGENT_ROUTES, episode) == dict.fromkeys(AGENT_ROUTES, 200)
        assert "Swordfish" not in agent.post(f"/api/episodes/{episode.id}/submit").text


def test_a_watchers_ticket_only_sees(service, episode):
    with service.http(episode.watch_url.partition("#ticket=")[2]) as watcher:
        assert list(statuses(watcher, AGENT_ROUTES, episode).values()) == [200, 200, 200, 200, 403, 403, 403]


def test_a_wrong_or_altered_token_is_refused(service, episode):
    routes = [*OPERATOR_ROUTES, *AGENT_ROUTES, "POST /mcp"]
    for token in ("wrong", episode.token.replace("agent", "operator")):
        with service.http(token) as stranger:
            assert statuses(stranger, routes, episode) == dict.fromkeys(routes, 401)
    with httpx.Client(base_url=service.url, trust_env=False) as nobody:
        assert nobody.get("/api/apps").json()["error"]["code"] == "unauthorized"
        assert nobody.get("/healthz").json() == {"status": "ok"}


def test_with_no_token_mcp_only_says_that_it_speaks_json_rpc(service, episode):
    with httpx.Client(base_url=service.url, trust_env=False) as nobody:
        for body in (b"{}", b"", b"[", b'[{"method": "tools/list"}]', b'{"params": {"session_id": "x"}}'):
            assert nobody.post("/mcp", content=body).json()["error"]["code"] == -32600
        for method in ("initialize", "server/discover", "tools/list", "tools/call", "openenv/session/create", None):
            assert nobody.post("/mcp", json={"jsonrpc": "2.0", "id": 1, "method": method}).status_code == 401
        assert nobody.post("/mcp", json={}, headers={"Mcp-Session-Id": "x"}).status_code == 401
        assert nobody.get("/mcp").status_code == nobody.delete("/mcp").status_code == 401
        assert nobody.post("/mcp", json={}, headers={"Origin": "http://example.test"}).status_code == 403
        nobody.cookies.set("bridge_episode", episode.id)  # it names an episode, and opens nothing
        assert nobody.post("/reset").status_code == nobody.post("/step").status_code == 401
        assert nobody.get("/state").status_code == 401


def test_a_ticket_expires_and_dies_with_the_operators_token(tmp_path):
    access = Access(Settings(home=tmp_path))
    assert access.identify(access.token(Caller("console"), 60)).is_operator
    with pytest.raises(Unauthorized, match="expired"):
        access.identify(access.token(Caller("console"), -1))
    with pytest.raises(Unauthorized):
        Access(Settings(home=tmp_path, token="new")).identify(access.token(Caller("console"), 60))


def test_secrets_are_private_and_never_logged(service, episode):
    episode.submit()
    for name in ("token", "signing.key"):
        assert stat.S_IMODE((service.home / name).stat().st_mode) == 0o600
    log = (service.home / "test.log").read_text()
    assert episode.id in log and service.token not in log and episode.token not in log and "ticket" not in log


@pytest.mark.parametrize("header", [{"Host": "example.test"}, {"Origin": "http://example.test"}, {"Origin": "null"}])
def test_a_foreign_host_or_origin_is_refused(service, header):
    with service.http() as http:
        reply = http.get("/api/status", headers=header)
        assert reply.status_code == 403 and "BRIDGE_ALLOWED_" in reply.text
        assert http.get("/api/status", headers={"Origin": service.url}).status_code == 200


def test_no_auth_is_for_loopback_alone(tmp_path):
    with pytest.raises(SetupError, match="loopback"):
        Settings.load(home=tmp_path, no_auth=True, host="0.0.0.0")


def test_oversized_and_broken_bodies_are_refused(service, episode):
    path = f"/api/episodes/{episode.id}/actions"
    with service.http() as http:
        assert http.post(path, content=b" " * (limits.REQUEST_BYTES + 1)).status_code == 413
        assert http.post(path, content=iter([b" " * limits.REQUEST_BYTES, b" "])).status_code == 413
        for body in (b"{", b"[]", b"[" * 100_000, b"\xff", b'{"actions": 3}'):
            assert http.post(path, content=body).json()["error"]["code"] == "invalid_action"
        assert http.get("/api/tasks?start=x").json()["error"]["code"] == "invalid_input"
        assert http.get("/api/nothing").json()["error"]["code"] == "not_found"
        assert http.get(f"/api/recordings/{episode.id}/..%2F..%2Ftoken").status_code == 404
    assert episode.act(LIST).step == 1
