"""Forks of episodes and of recordings, on the tools surface. test_forks_in_apps.py has what needs a desktop."""

import json
import shutil

import pytest

from bridge.client import AsyncClient
from bridge.design import Design
from bridge.errors import EpisodeOver, ForkFailed, InvalidInput, NotFound
from bridge.export.rows import Form, rows_of
from bridge.protocol.options import EpisodeOptions
from bridge.runtime.node import Node
from bridge.settings import Settings
from bridge.storage.recording import Recording
from tests.support.designs import ADD_RECT, CARD, LIST

ADD_TEXT = {"action": "add_text", "text": "Swordfish", "x": 40, "y": 200, "size": 40}
UNDO, VIEW = {"action": "undo"}, {"action": "view_canvas"}
RECT, WORD = CARD["elements"]


def kinds(episode):
    return [element["type"] for element in episode.read().document["elements"]]


def recorded(service, episode):
    episode.submit()
    return Recording.open(service.home / "recordings" / episode.id)


@pytest.fixture
def parent(client):
    with client.episode(design=CARD, surface="tools", max_steps=9) as episode:
        for action in (ADD_RECT, VIEW, ADD_TEXT):
            episode.act(action)
        yield episode


def test_children_have_the_document_steps_and_undo_history_and_then_part_ways(service, parent):
    one, other = parent.fork(2)
    with one, other:
        assert len({parent.id, one.id, other.id}) == 3 and one.first_screenshot == parent.screenshot()
        assert (one.info.step, one.info.parent, one.info.forked_at, one.max_steps) == (3, parent.id, 3, 9)
        assert one.instructions == parent.instructions and one.read().document == parent.read().document
        with service.client(one.token) as agent:
            assert agent.attach(one.id).act(UNDO).step == 4
        assert (kinds(one), kinds(other), kinds(parent)) == (["shape"], ["shape", "text"], ["shape", "text"])
        assert other.submit().reward == parent.submit().reward > one.submit().reward > 0


def test_dense_rewards_go_on_from_the_parents(client):
    with client.episode(design=CARD, surface="tools", reward_mode="dense") as parent:
        first = parent.act(ADD_RECT).reward
        (live,) = parent.fork()
        second = parent.act(ADD_TEXT).reward
        (from_recording,) = client.fork_recording(parent.id, 1)
        for child in (live, from_recording):
            assert child.act(ADD_TEXT).reward == second
            assert child.submit().reward == pytest.approx(first + second) and first > 0


def test_a_written_target_and_its_mark_are_inherited_from_their_step_on(client):
    with client.episode(task="postcard", surface="tools") as parent:
        parent.act(LIST)
        parent.expert()
        parent.act(LIST)
        children = [*parent.fork(), *client.fork_recording(parent.id), *client.fork_recording(parent.id, 1)]
        results = [child.submit() for child in children]
    assert [(result.reward, result.expert) for result in results] == [(1, True), (1, True), (0, False)]


def test_an_edit_is_judged_against_its_start_in_every_kind_of_fork(client):
    start = Design.model_validate(CARD | {"elements": [RECT | {"fill": "#ff0000"}, WORD]})
    with client.episode(design=CARD, start=start, instruction="Make the box grey.", surface="tools") as parent:
        parent.act({"action": "update_element", "id": "e1", "fill": "#808080"})
        children = [*parent.fork(), *parent.fork(keep="document"), *client.fork_recording(parent.id)]
        children += client.fork_recording(parent.id, 0)
        assert [child.submit().reward for child in children] == [1, 1, 1, 0]
        assert {child.instructions for child in children} == {parent.instructions}


@pytest.mark.parametrize("split", ["samples", "generated:train", "edits:train"])
def test_a_task_that_was_drawn_stays_the_same(client, split):
    with client.episode(split=split, surface="tools") as parent:
        parent.act(ADD_RECT)
        for child in (*parent.fork(), *client.fork_recording(parent.id)):
            assert (child.task, child.info.split, child.versions) == (parent.task, split, parent.versions)
            assert child.submit().grade == parent.read().grade


def test_a_childs_recording_is_whole_without_its_parents(service, client, parent):
    (child,) = parent.fork()
    parent.act(UNDO)
    child.act(LIST)
    recording = recorded(service, child)
    shutil.rmtree(recorded(service, parent).folder)

    steps = recording.steps()
    assert [step.actions for step in steps] == [[ADD_RECT], [VIEW], [ADD_TEXT], [LIST]]
    assert sorted(step.at_s for step in steps) == [step.at_s for step in steps]
    assert recording.head.episode.parent == parent.id
    (row,) = rows_of(recording, None, Form())
    assert (row["turn"], len(row["images"])) == (5, 3)
    for step, expected in ((0, []), (2, ["shape"]), (4, ["shape", "text"])):
        with client.fork_recording(child.id, step)[0] as again:
            assert (again.info.step, again.info.parent, kinds(again)) == (step, child.id, expected)


def test_a_key_gives_the_same_children_again(client, parent):
    first = parent.fork(2, idempotency_key="twins")
    parent.act(UNDO)
    assert [child.id for child in parent.fork(2, idempotency_key="twins")] == [child.id for child in first]
    with pytest.raises(InvalidInput, match="different request"):
        parent.fork(3, idempotency_key="twins")
    for child in first:
        child.close()


@pytest.mark.parametrize("body", [{"count": 0}, {"count": 257}, {"count": True}, {"keep": "screen"}, {"step": 1}])
def test_a_wrong_request_is_refused_by_the_name_of_its_field(client, parent, body):
    with pytest.raises(InvalidInput, match=next(iter(body))):
        client.post(f"/api/episodes/{parent.id}/fork", **body)


def test_an_ended_episode_is_forked_by_its_recording(client, parent):
    reward = parent.submit().reward
    with pytest.raises(EpisodeOver, match="recording"):
        parent.fork()
    with pytest.raises(InvalidInput, match="has 3 steps"):
        client.fork_recording(parent.id, 4)
    with pytest.raises(NotFound):
        client.fork_recording("nothing")
    assert client.fork_recording(parent.id)[0].submit().reward == reward


@pytest.mark.anyio
async def test_the_async_client_forks(service, parent):
    async with AsyncClient(service.url, service.token) as client:
        children = [*await (await client.attach(parent.id)).fork(2), *await client.fork_recording(parent.id, 1)]
        assert [(await child.submit()).steps for child in children] == [3, 3, 1]


def edit_head(recording, change):
    head = json.loads(recording.file("episode.json"))
    change(head)
    (recording.folder / "episode.json").write_text(json.dumps(head))


def without_options(head):
    del head["options"], head["inline"]


@pytest.mark.parametrize(
    ("change", "error", "cause"),
    [
        (lambda head: head["episode"]["versions"].update(pack="samples@0"), ForkFailed, "pack was samples@0"),
        (lambda head: head["episode"]["versions"].update(app="0.9"), ForkFailed, "version was 0.9"),
        (lambda head: head["episode"].update(task="gone:1"), NotFound, "gone:1.* is not in this home"),
    ],
)
def test_a_task_or_version_that_has_changed_is_named(service, client, change, error, cause):
    recording = recorded(service, client.episode(task="postcard", surface="tools"))
    edit_head(recording, change)
    with pytest.raises(error, match=cause):
        client.fork_recording(recording.folder.name)


def test_a_recording_without_options_is_forked_if_its_task_can_be_found(service, client, parent):
    named = client.episode(task="postcard", surface="tools", reward_version=3, max_steps=7)
    named.act(ADD_RECT)
    for episode in (named, parent):
        edit_head(recorded(service, episode), without_options)
    with client.fork_recording(named.id)[0] as child:
        assert (kinds(child), child.versions["reward"], child.max_steps) == (["shape"], 3, 7)
    with pytest.raises(NotFound, match="given inline"):
        client.fork_recording(parent.id)


def test_a_recording_whose_steps_do_not_lead_to_its_answers_is_refused(service, client, parent):
    recording, running = recorded(service, parent), client.status()["episodes"]
    steps = recording.folder / "steps.jsonl"
    steps.write_text(steps.read_text().replace("#808080", "#808081", 1))
    with pytest.raises(ForkFailed, match="a tool answers"):
        client.fork_recording(parent.id, count=2)
    assert client.status()["episodes"] == running


@pytest.mark.anyio
async def test_a_child_with_another_document_or_screen_is_an_error(tmp_path, monkeypatch):
    monkeypatch.setattr("bridge.episodes.replay._WATCH_S", 0)
    async with Node(Settings.load(home=tmp_path, apps=(), provider="local")) as node:
        parent = await node.create(EpisodeOptions(design=CARD, surface="tools"))
        await parent.act([ADD_RECT])
        await parent.act([VIEW])
        await parent.parts.surface.perform([{"action": "update_element", "id": "e1", "x": 40.001}], "anthropic")
        with pytest.raises(ForkFailed, match=r"elements\.0\.x is 40\.0, not 40\.001"):
            await node.fork(parent.info.id, 2)

        recording = await node.recorder.open(parent.info.id)
        shutil.copy(recording.path(recording.head.first_frame), recording.path(recording.steps()[1].frame))
        with pytest.raises(ForkFailed, match="pixels of the screen differ"):
            await node.fork_recording(parent.info.id, 2, 1)
        assert list(node.running) == [parent.info.id]
