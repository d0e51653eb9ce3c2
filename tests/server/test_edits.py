"""Edits and the made splits through a real service, with each kind of client."""

import json
import sys

import pytest

from bridge.design.files import to_document
from bridge.errors import Forbidden, InvalidInput, NotFound
from bridge.tasks import Catalog
from bridge.tasks.pictures import pictures_of
from tests.server.playing import as_call, run_client
from tests.support import old_clients
from tests.support.edits import GOAL, INSTRUCTION, SOLUTION, START, calls_for, picture

OWN = {"start": to_document(START), "design": to_document(GOAL), "instruction": INSTRUCTION}


@pytest.fixture(scope="module")
def by_split(service):
    """The options of an edit in words, and the calls that make it."""
    catalog = Catalog(service.home)
    index = next(index for index in range(20) if not catalog.at("edits:test", index).edit.shows_goal)
    task = catalog.at("edits:test", index)
    names = {name: f"{name}.{'jpg' if 'image/jpeg' in uri[:20] else 'png'}" for name, uri in pictures_of(task).items()}
    return {"split": "edits:test", "index": index}, calls_for(task.edit.start, task.design, names)


@pytest.mark.parametrize("mode", ["reference", "description"])
def test_nothing_of_the_goal_reaches_an_agent(service, client, mode):
    episode = client.episode(surface="tools", mode=mode, start=START, design=GOAL, instruction=INSTRUCTION)
    assert INSTRUCTION in episode.instructions and "ebuild" not in episode.instructions
    with service.http(episode.token) as http:
        path = f"/api/episodes/{episode.id}"
        refused = [f"{path}/reference.png", f"{path}/review", "/api/tasks", f"/api/recordings/{episode.id}"]
        assert [http.get(one).status_code for one in refused] == [403] * 4
        replies = [
            http.get(path),
            http.post(f"{path}/actions", json={"actions": [{"action": "list_elements"}]}),
            http.post(f"{path}/submit", json={}),
        ]
    assert "Spring fair" in replies[1].text and replies[2].json()["reward"] == 0
    assert not any(word in reply.text for reply in replies for word in ("Autumn", '"tags"'))
    assert episode.info.difficulty and not any(f'"{episode.info.difficulty}"' in reply.text for reply in replies)


def test_with_no_instruction_the_goal_is_shown_in_any_mode(client):
    with client.episode(surface="tools", mode="description", start=START, design=GOAL) as episode:
        assert episode.reference() != episode.first_screenshot
        episode.act(SOLUTION)
        assert episode.submit().reward == 1
    with pytest.raises(InvalidInput, match="nothing to edit"):
        client.episode(surface="tools", start=START, design=START, instruction="Do nothing.")


def test_an_edit_can_be_written_or_played_as_a_rebuild(client, by_split):
    with client.episode(surface="tools", **by_split[0]) as edit:
        with pytest.raises(Forbidden):
            edit.reference()
        edit.expert()
        assert edit.submit().reward == 1
    with client.episode(surface="tools", kind="rebuild", **by_split[0]) as rebuild:
        assert rebuild.info.kind == "rebuild" and rebuild.reference() and not rebuild.document().elements


def test_mcp_plays_an_edit_by_split_and_a_large_one_of_its_own(service, by_split):
    large = {"photo": picture((30, 80, 200), 600, 400)}
    own = OWN | {name: to_document(one.but(assets=large)) for name, one in (("start", START), ("design", GOAL))}
    assert len(json.dumps(own)) > 1 << 20
    for options, calls in (by_split, (own, [as_call(SOLUTION)])):
        calls = [("start_task", options), ("view_reference", {}), *calls, ("submit", {})]
        plan = {"url": f"{service.url}/mcp?surface=tools", "token": service.token, "calls": calls}
        first, reference, *rest = run_client(sys.executable, "play_mcp.py", plan)["results"]
        assert "view_reference" not in first["content"][0]["text"] and reference["isError"]
        assert json.loads(rest[-1]["content"][0]["text"])["reward"] >= 0.99


def test_openenv_plays_an_edit_by_split_and_one_of_its_own(service, by_split):
    episodes = [by_split, (OWN, [as_call(SOLUTION)]), (OWN, [])]
    plan = {"url": service.url, "token": service.token, "episodes": episodes}
    seen = run_client(old_clients.python(), "play_openenv_edits.py", plan)
    assert [(told["kind"], told["has_reference"]) for told, _ in seen] == [("edit", False)] * 3
    assert [reward for _, reward in seen] == [pytest.approx(1, abs=0.01), 1, 0]


def test_a_made_split_is_listed_by_pages(service, client):
    with service.http() as http:
        page = http.get("/api/tasks", params={"split": "generated:train", "start": 5000}).json()
        assert (page["count"], len(page["tasks"]), page["next"]) == (100_000, 100, 5100)
        asked = {"split": "generated:train", "start": 5000}
        assert http.post("/design_canvas/tasks", json=asked).json()["next"] == 5100
        assert http.post("/design_canvas/task", json=asked | {"index": 5001}).json()["task"] == page["tasks"][1]
        assert {"name": "edits:test", "type": "test"} in http.get("/design_canvas/splits").json()
        last = http.get("/api/tasks", params={"split": "generated:train", "start": 99_999}).json()
        assert ([task["id"] for task in last["tasks"]], last["next"]) == (["generated:train-99999"], None)
        stored = http.get("/api/tasks", params={"tags": "flip,right-to-left", "limit": 1}).json()
        assert ([task["index"] for task in stored["tasks"]], stored["next"]) == ([4], 5)
    medium = [task for task in page["tasks"] if task["difficulty"] == "medium"]
    assert client.tasks("generated:train", 5000, limit=3, difficulty="medium") == medium[:3] != []


def test_a_draw_keeps_to_its_filters(client):
    def drawn(**options):
        with client.episode(surface="tools", record=False, **options) as episode:
            return episode.task

    assert {drawn(split="samples", tags=["crop"], seed=seed) for seed in range(2)} == {"travel-collage"}
    assert drawn(split="samples", seed=4, kind="rebuild") == drawn(split="samples", seed=4)
    options = {"split": "edits:train", "difficulty": "easy", "tags": ["picture"], "seed": 1}
    index = int(drawn(**options).rpartition("-")[2])
    (told,) = client.tasks("edits:train", index, index + 1)
    assert told["id"] == drawn(**options) and told["difficulty"] == "easy" and "picture" in told["tags"]
    with pytest.raises(NotFound, match="no task of samples has the difficulty hard and the tag crop"):
        drawn(split="samples", difficulty="hard", tags=["crop"])
    with pytest.raises(InvalidInput, match="no tag 'croop'"):
        drawn(split="generated:train", tags=["croop"])
    with pytest.raises(InvalidInput, match="narrow a draw"):
        drawn(task="postcard", difficulty="easy")
