"""An episode may end in any view or mode, and with any work half done. Its result is trusted all the same."""

import pytest

from benchmarks import random_policy
from bridge.apps import desktop_apps
from bridge.client import AsyncClient
from bridge.design import Image, Raster, Shape, Text
from tests.support.needs import require_app

CLICKS_ARE_FOR = {"gimp": "2.", "impress": "7."}
SEEDS = [
    *((app, 2, 15) for app in desktop_apps()),
    ("gimp", 33, 60),  # fills a text layer, whose letters the reader then seeks in vain
    ("gimp", 94, 60),  # paints a gradient over one
]


def keys(*chords):
    return [{"action": "key", "text": chord} for chord in chords]


def typed(text):
    return [{"action": "type", "text": text}]


def clicks(*points):
    return [{"action": "left_click", "coordinate": point} for point in points]


def drag(start, end):
    return [{"action": "left_click_drag", "start_coordinate": start, "coordinate": end}]


def command(name):
    """By GIMP's search."""
    return keys("slash") + typed(name) + keys("Return")


def ended(client, app, actions):
    require_app(app)
    with client.episode(app, task="postcard") as episode:
        if not episode.versions["app"].startswith(CLICKS_ARE_FOR[app]):
            pytest.skip("the clicks are at the places of another release")
        episode.act(actions)
        result = episode.submit()
    assert result.ended_by == "submit" and result.trusted, result.warnings
    return result


def kinds(result):
    return [type(element) for element in result.design.elements]


PICTURE = keys("ctrl+alt+o", "Down", "Return")
TABLE = clicks((140, 12), (170, 113)) + keys("Return")
CHART, SLIDE_SORTER = clicks((745, 44)), clicks((97, 12), (130, 113))


def test_gimp_without_a_layer_scores_0(client):
    result = ended(client, "gimp", keys("ctrl+x"))
    assert result.reward == 0 and not kinds(result)


def test_quick_mask_and_a_paste_into_it_are_no_part_of_the_picture(client):
    result = ended(client, "gimp", PICTURE + keys("ctrl+c", "shift+q", "ctrl+v"))
    assert kinds(result) == [Image] and result.fidelity > 0.95


def test_a_mask_on_show_and_an_unconfirmed_turn_are_not_scored(client):
    masked = command("Add Layer Mask") + keys("Return") + command("Show Layer Mask")
    result = ended(client, "gimp", PICTURE + masked + keys("shift+r") + drag((900, 400), (900, 500)))
    (picture,) = result.design.elements
    assert isinstance(picture, Image) and picture.rotation == 0 and "not confirmed" in result.warnings[0]


def test_tabs_and_a_word_that_gimp_hyphenates_keep_their_look_in_a_grey_image(client):
    narrow, tabbed = drag((300, 250), (420, 600)) + typed("Midsummer"), clicks((480, 500)) + typed("1\t22\t333\t4")
    result = ended(client, "gimp", keys("alt+i", "m", "g", "t") + narrow + tabbed)
    read = [(type(each), each.text.split()) for each in result.design.elements]
    assert read == [(Raster, ["Midsummer"]), (Text, ["1", "22", "333", "4"])]


def test_a_default_table_in_the_slide_sorter(client):
    result = ended(client, "impress", TABLE + typed("Hello") + SLIDE_SORTER)
    assert set(kinds(result)) == {Shape, Text} and not result.warnings


@pytest.mark.parametrize("before", [[], TABLE + typed("a\nb\nc") + keys(*["Escape"] * 3)], ids=["alone", "on a table"])
def test_a_chart_that_is_being_edited(client, before):
    assert kinds(ended(client, "impress", before + CHART))[-1] is Raster


@pytest.mark.anyio
@pytest.mark.parametrize(("app", "seed", "steps"), SEEDS)
async def test_a_random_policy_ends_with_a_trusted_score(service, app, seed, steps):
    """`python -m benchmarks.random_policy` plays more seeds, and for longer."""
    require_app(app)
    async with AsyncClient(service.url, service.token) as client:
        outcome = await random_policy.play(client, {"app": app, "task": "postcard"}, seed, steps)
    assert outcome.sound and outcome.ended_by == "submit" and len(outcome.steps) == steps, outcome.notes
