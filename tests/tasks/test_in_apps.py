"""An imported task, with its pack's fonts, in the real apps."""

import json

import pytest

from bridge.design import Text, layout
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
