"""An imported task, with its pack's fonts, in the real apps."""

import json

import pytest

from bridge.design import Design, Run, Text, layout
from bridge.settings import Settings
from bridge.tasks import Catalog
from bridge.tasks.importing import import_pack
from tests.support.needs import require_app
from tests.tasks.stand_ins import FAMILY, write_data_set


@pytest.fixture(scope="module")
def task(service, test_data, tmp_path_factory):
    """Imported while the service runs."""
    record = json.loads((test_data / "crello/furniture-sale.v5.json").read_text())
    import_pack(write_data_set(tmp_path_factory.mktemp("in"), test=[record]), settings=Settings.load(home=service.home))
    yield Catalog(service.home).get("crello:xxx")
    (service.home / "packs/crello.pack").unlink()


@pytest.mark.parametrize("app", ["inkscape", "impress", "gimp"])
def test_the_crello_record_round_trips(client, task, app):
    require_app(app)
    with client.episode(app, split="test", index=0) as episode:
        assert FAMILY in episode.instructions
        episode.expert()
        result = episode.submit()
    assert result.versions["pack"] == task.pack
    assert result.reward >= 0.99
    assert result.trusted, "the app's own picture differs: did it have the pack's font?"
    texts = [element for element in result.design.elements if isinstance(element, Text)]
    assert [line.text for line in layout.lay_out(texts[0], task.fonts)] == ["ANTIQUE", "FURNITURE", "SALE"]
    assert {(run.font, run.color) for text in texts for run in text.runs if run.text.strip()} == {(FAMILY, "#ffffff")}


@pytest.mark.parametrize("app", ["inkscape", "impress", "gimp"])
def test_korean_words_round_trip(client, app):
    require_app(app)
    words = Text(x=30, y=40, width=840, height=100, runs=(Run(text="봄 맞이 꽃 시장 오는 토 요일", size=56),))
    with client.episode(app, design=Design(width=900, height=200, elements=(words,))) as episode:
        episode.expert()
        result = episode.submit()
    assert result.reward >= 0.995
    assert result.trusted


def test_korean_words_that_are_typed_in_gimp_are_read_where_it_draws_them(client):
    require_app("gimp")
    with client.episode("gimp", task="postcard") as episode:
        episode.act([{"action": "key", "text": "t"}, {"action": "left_click", "coordinate": [400, 400]}])
        episode.act([{"action": "type", "text": "봄 맞이 꽃 시장 오는 토 요일"}])
        result = episode.submit()
    assert [element.text for element in result.design.elements] == ["봄 맞이 꽃 시장 오는 토 요일"]
    assert result.fidelity > 0.9
