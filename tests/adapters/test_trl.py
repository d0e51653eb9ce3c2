"""The environment, called as TRL 1.21's GRPO trainer calls it. No trainer runs here."""

import asyncio
import socket

import pytest

from bridge.adapters.episodes import episodes_of
from bridge.adapters.trl import DesignEnvironment, rows_of
from bridge.errors import InvalidInput, NotFound

(ROW,) = rows_of(tasks="postcard", app="inkscape")
PICK = {"action": "key", "text": "r"}
DRAG = {"action": "left_click_drag", "start_coordinate": [236, 530], "coordinate": [1074, 703]}


def turn(calls):
    """The calls of all rollouts run at once, and an exception would only become text for the model."""

    async def gathered():
        return await asyncio.gather(*(environment.computer(**arguments) for environment, arguments in calls))

    return asyncio.run(gathered())


def pictures(blocks):
    return [block["image"].size for block in blocks if block["type"] == "image"]


def test_a_group_that_is_larger_than_the_pool_takes_turns(one_desktop):
    group = [DesignEnvironment(one_desktop.url, one_desktop.token) for _ in range(2)]
    assert [pictures(environment.reset(**ROW)) for environment in group] == [[(900, 600), (1280, 800)]] * 2
    first, second = group
    answers = turn([(first, PICK), (second, PICK), (second, DRAG), (second, {"action": "juggle"})])
    assert list(map(pictures, answers)) == [[(1280, 800)]] * 3 + [[]] and "must be one of" in answers[3][0]["text"]
    turn([(first, DRAG)])
    assert first.get_reward() == second.get_reward() > 0
    assert [(one.details["steps"], one.details["trusted"]) for one in group] == [(2, True)] * 2


def test_a_fault_is_no_reward_and_the_object_is_used_again(one_desktop):
    environment = DesignEnvironment(one_desktop.url, one_desktop.token)
    environment.reset(**ROW)
    for process in one_desktop.descendants("inkscape"):
        process.kill()
    turn([(environment, PICK), (environment, DRAG)])
    assert (environment.get_reward(), environment.fault.code) == (None, "sandbox_lost")
    environment.reset(**ROW)
    environment.reset(**ROW)  # TRL never closes one
    asyncio.run(environment.submit())
    assert (environment.get_reward(), environment.fault) == (0, None)
    with pytest.raises(NotFound, match="no task"):
        environment.reset(episode={"task": "nothing"})


def test_a_service_that_is_down_is_no_reward(unused_port):
    environment = DesignEnvironment(f"http://127.0.0.1:{unused_port}", "token")
    environment.reset(**ROW)
    assert (environment.get_reward(), environment.fault.code) == (None, "unavailable")


@pytest.fixture
def unused_port():
    with socket.socket() as bound:  # nothing listens on it, and nothing else can
        bound.bind(("127.0.0.1", 0))
        yield bound.getsockname()[1]


def test_episodes_are_listed_from_a_set_a_split_or_ids():
    quick = episodes_of(evalset="standard", quick=True, app="gimp", coordinates="normalized")
    assert len(quick) == 10 and all(one["digest"] and one["coordinates"] == "normalized" for one in quick)
    assert episodes_of(split="edits:train", count=2, seed=5)[1] == {"split": "edits:train", "seed": 6}
    for given, cause in (
        ({}, "one of"),
        ({"split": "a"}, "count"),
        ({"evalset": "standard", "mode": "x"}, "fixes mode"),
    ):
        with pytest.raises(InvalidInput, match=cause):
            episodes_of(**given)
