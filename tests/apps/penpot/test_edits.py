"""Whole episodes of edits, on the fake backend and editor."""

import pytest

from tests.support.edits import GOAL, INSTRUCTION, START
from tests.support.service import running_service


@pytest.fixture(scope="module")
def client(penpot, tmp_path_factory):
    with running_service(tmp_path_factory.mktemp("home"), penpot_url=penpot.url) as service, service.client() as one:
        yield one


def test_an_untouched_start_scores_nothing_and_the_goal_all(client):
    with client.episode("penpot", start=START, design=GOAL, instruction=INSTRUCTION) as episode:
        assert [element.type for element in episode.document().elements] == ["image", "shape", "text"]
        assert episode.submit().reward == 0
    with client.episode("penpot", split="edits:validation", index=0) as episode:
        assert episode.read().grade["reward"] == 0
        episode.expert()
        assert episode.submit().reward >= 0.97
