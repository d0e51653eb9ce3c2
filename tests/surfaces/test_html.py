"""Episodes of the surface `html`."""

import pytest

from bridge import limits
from bridge.design import assets
from bridge.errors import InvalidAction, TooLarge
from tests.support.needs import require_program

READ = {"action": "read_html"}
POSTCARD = """<style>body { display: grid; height: 100vh; grid-template-rows: 420px 1fr }
p { margin: 0; padding: 50px 60px; background: #2b1b4d; color: #ffc48c; font: 64px/1.2 sans-serif }</style>
<img src="PICTURE"><p>Greetings from the hills</p>"""


def write(episode, markup):
    return episode.act({"action": "write_html", "html": markup})


@pytest.fixture(autouse=True)
def _chromium():
    require_program("chromium")


@pytest.mark.parametrize("name", ["sunset.png", "asset://sunset.png", "asset://sunset"])
def test_a_page_laid_out_by_grid_earns_the_reward(client, name):
    with client.episode(task="postcard", surface="html") as episode:
        step = write(episode, markup := POSTCARD.replace("PICTURE", name))
        assert step.screenshot and episode.act(READ).text == markup
        result = episode.submit()
    assert result.reward > 0.98 and result.trusted


def test_a_picture_of_ones_own_earns_nothing(client):
    with client.episode(task="postcard", surface="html") as episode:
        step = write(episode, f'<img src="{assets.to_uri(episode.reference())}">')
        assert "data: address is not drawn" in step.text
        assert episode.submit().reward < 0.01


def test_an_edit_opens_as_markup_and_earns_nothing_if_that_is_written_back(client):
    with client.episode(task="edits:test-1", surface="html") as episode:
        write(episode, episode.act(READ).text)
        assert episode.submit().reward == 0
    with client.episode(task="edits:test-1", surface="html") as episode:
        episode.expert()
        assert episode.submit().reward >= 0.999


def test_a_refused_page_changes_nothing(client):
    with client.episode(task="postcard", surface="html") as episode:
        write(episode, markup := POSTCARD.replace("PICTURE", "sunset.png"))
        with pytest.raises(TooLarge, match="nested"):
            write(episode, "<div>" * (limits.HTML_DEPTH + 1))
        with pytest.raises(InvalidAction, match="write_html"):
            episode.act({"action": "write_html"})
        assert episode.act(READ).text == markup and episode.submit().reward > 0.98


def test_a_fork_has_its_parents_page_and_goes_its_own_way(client):
    with client.episode(task="postcard", surface="html") as parent:
        write(parent, markup := POSTCARD.replace("PICTURE", "sunset.png"))
        same, other = parent.fork(2)
        write(other, "")
        assert same.act(READ).text == markup
        assert other.submit().reward == 0 < same.submit().reward == parent.submit().reward
