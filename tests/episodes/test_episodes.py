"""Episodes over HTTP, in real Inkscape where the app matters."""

import asyncio
import io
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image

from bridge.client import AsyncClient
from bridge.errors import EpisodeOver, Forbidden, InvalidAction
from tests.support.designs import ADD_RECT, CARD, DRAW_IN_INKSCAPE, LIST, PNG
from tests.support.needs import require_app
from tests.support.service import eventually


@pytest.fixture(autouse=True)
def inkscape():
    require_app("inkscape")


def size_of(picture):
    return Image.open(io.BytesIO(picture)).size


def test_an_agent_plays_by_plain_http(service):
    with service.http() as http:
        started = http.post("/api/episodes", json={"app": "inkscape-desktop", "design": CARD}).json()
    assert started["screen"] == {"width": 1280, "height": 800}
    assert "400 x 300" in started["instructions"] and "Swordfish" not in started["instructions"]
    path = f"/api/episodes/{started['id']}"
    with service.http(started["token"]) as agent:
        step = agent.post(f"{path}/actions", json={"actions": DRAW_IN_INKSCAPE}).json()
        assert (step["step"], step["settled"], step["done"], step["reward"]) == (1, True, False, None)
        assert step["screenshot"] != started["screenshot"]
        assert size_of(agent.get(f"{path}/reference.png").content) == (400, 300)
        assert Image.open(io.BytesIO(agent.get(f"{path}/screen.jpg").content)).format == "JPEG"
        result = agent.post(f"{path}/submit").json()
        assert 0.1 < result["reward"] < 0.9 and result["trusted"] and "matches" not in result["grade"]
        assert agent.post(f"{path}/submit").json() == result
        assert agent.post(f"{path}/actions", json={"actions": []}).status_code == 409


def test_a_bad_batch_sends_nothing_lifts_the_button_and_uses_no_step(client):
    with client.episode("inkscape", design=CARD) as episode:
        for bad, named in (
            ({"action": "key", "text": "ctrl+frobnicate"}, "frobnicate"),
            ({"action": "left_click", "coordinate": [1280, 10]}, "1280"),
            ({"action": "type", "text": "\ud800"}, "D800"),
        ):
            with pytest.raises(InvalidAction, match=named):
                episode.act(*DRAW_IN_INKSCAPE, bad)
        assert episode.document().elements == ()

        move = {"action": "mouse_move", "coordinate": [600, 400]}
        assert episode.act(DRAW_IN_INKSCAPE[0], {"action": "left_mouse_down", "coordinate": [400, 300]}, move).step == 1
        with pytest.raises(InvalidAction):
            episode.act({"action": "jump"})
        drawn = episode.document().elements
        episode.act({"action": "mouse_move", "coordinate": [900, 600]})
        assert len(drawn) == 1 and episode.document().elements == drawn


def test_a_retry_never_acts_twice(client, service):
    with client.episode("inkscape", design=CARD) as episode, ThreadPoolExecutor() as threads:
        episode.act(DRAW_IN_INKSCAPE)
        duplicate = {"action": "key", "text": "ctrl+d"}
        steps = list(threads.map(lambda _: episode.act(duplicate, idempotency_key="once"), range(3)))
        for _ in range(5):
            episode.act({"action": "screenshot"})
        assert {step.step for step in [*steps, episode.act(duplicate, idempotency_key="once")]} == {2}
        assert len(episode.document().elements) == 2
        with pytest.raises(ValueError, match="different request"):
            episode.act({"action": "screenshot"}, idempotency_key="once")


def test_a_retried_create_gives_the_same_episode(client):
    first, second = (client.episode(design=CARD, surface="tools", idempotency_key="create") for _ in range(2))
    assert first.id == second.id
    first.close()


def test_dense_rewards_sum_to_the_score_and_are_kept_from_the_agent(client, service):
    with client.episode("inkscape", design=CARD, reward_mode="dense", max_steps=4) as episode:
        rewards = [episode.act(DRAW_IN_INKSCAPE).reward, episode.act({"action": "key", "text": "ctrl+z"}).reward]
        rewards += [episode.act({"action": "key", "text": "ctrl+shift+z"}).reward]
        last = episode.act({"action": "key", "text": "ctrl+d"})
        assert rewards[0] > 0 > rewards[1] and last.done
        assert sum(rewards) + last.reward == pytest.approx(episode.submit().reward, abs=1e-5)
    with client.episode(design=CARD, surface="tools", reward_mode="dense") as episode:
        agent = service.client(episode.token).attach(episode.id)
        assert agent.act(ADD_RECT).reward is None
        assert agent.submit().step_reward is None


def test_pictures_and_points_follow_the_screenshot_size(client):
    with client.episode("inkscape", design=CARD, screenshot_size=(640, 400)) as episode:
        assert episode.screen == size_of(episode.first_screenshot) == size_of(episode.screenshot("jpg")) == (640, 400)
        step = episode.act(
            {"action": "left_click", "coordinate": [8, 95]}, {"action": "mouse_move", "coordinate": [180, 110]}
        )
        assert step.cursor == (180, 110)
        episode.act({"action": "left_click_drag", "coordinate": [365, 202]})
        (rect,) = episode.document().elements
        assert rect.width == pytest.approx(200, abs=15)
        assert size_of(episode.act({"action": "zoom", "region": [0, 0, 100, 100]}).screenshot) == (400, 400)


def test_an_unchanged_frame_is_not_sent_again(client, service):
    with client.episode("inkscape", design=CARD) as episode, service.http() as http:
        path, binary = f"/api/episodes/{episode.id}", {"Accept": "image/png"}
        first = http.post(f"{path}/actions", json={"actions": []}, headers=binary)
        known = {"If-None-Match": first.headers["etag"]}
        assert first.content.startswith(PNG)
        assert http.post(f"{path}/actions", json={"actions": []}, headers=binary | known).content == b""
        assert http.get(f"{path}/screen.png", headers=known).status_code == 304
        assert episode.act().screenshot == episode.act().screenshot == first.content
        assert episode.act(DRAW_IN_INKSCAPE).screenshot != first.content


def test_the_default_app_is_listed_before_others_in_use(client):
    for app in ("gimp", "inkscape"):
        client.post(f"/api/apps/{app}", warm=0)
    default, *others = (one["app"] for one in client.apps())
    assert default == "inkscape" and "gimp" in others


def test_an_announced_episode_is_opened_ahead(client):
    assert client.announce([{"app": "inkscape", "design": CARD}]) == [True]
    eventually(lambda: client.status()["announced"]["ready"] == 1)
    with client.episode("inkscape", design=CARD, max_steps=7) as episode:
        assert client.status()["announced"] == {"ready": 0, "starting": 0}
        assert client.apps()[0]["leased"] == 1 and "After 7 steps" in episode.instructions
        episode.expert()
        result = episode.submit(fidelity=False)
    assert result.reward >= 0.999 and result.expert and result.trusted is None


def test_description_mode_has_words_and_no_picture(client):
    with client.episode(design=CARD, surface="tools", mode="description") as episode:
        assert "Swordfish" in episode.instructions
        with pytest.raises(Forbidden, match="description mode"):
            episode.reference()


def test_a_seed_fixes_the_draw(client):
    def drawn(seed):
        with client.episode(split="samples", seed=seed, surface="tools") as episode:
            return episode.task

    assert drawn(1) == drawn(1) != drawn(2)


@pytest.mark.parametrize(
    ("body", "status", "named"),
    [
        ({"task": "no-such-task"}, 404, "no-such-task"),
        ({"task": "postcard", "app": "paint"}, 422, "paint"),
        ({"task": "postcard", "max_step": 3}, 422, "max_step"),
        ({"task": "postcard", "reward_version": 2}, 422, "version 2"),
        ({}, 422, "task"),
        ({"design": CARD | {"width": -1}}, 422, "width"),
        ({"design": CARD | {"elements": [{"type": "blob"}]}}, 422, "blob"),
        ({"design": CARD | {"elements": []}}, 422, "blank"),
        ({"design": CARD | {"assets": {"a": "pyproject.toml"}}}, 422, "data: URI"),
    ],
)
def test_a_bad_request_is_named(service, body, status, named):
    with service.http() as http:
        reply = http.post("/api/episodes", json=body)
    assert reply.status_code == status and named in reply.json()["error"]["message"]


@pytest.mark.anyio
async def test_the_async_client_plays_and_gives_up(service):
    async with AsyncClient(service.url, service.token) as client:

        async def play():
            async with client.episode(design=CARD, surface="tools") as episode:
                await episode.act(ADD_RECT)
                assert (await episode.act(LIST)).text and (await episode.screenshot()).startswith(PNG)
                assert (await episode.document()).elements[0].width == 200
                return await episode.submit()

        first, second = await asyncio.gather(play(), play())
        assert first.reward == second.reward > 0 and first.design.width == 400

        async with await client.episode(design=CARD, surface="tools") as left:
            pass
        with pytest.raises(EpisodeOver, match="given up"):
            await left.submit()
