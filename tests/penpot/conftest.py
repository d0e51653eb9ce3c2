import pytest

from bridge.settings import Settings
from tests.penpot.fake import fake_penpot


@pytest.fixture(scope="module")
def penpot():
    with fake_penpot(mcp=True) as fake:
        yield fake


@pytest.fixture
def settings(tmp_path):
    return Settings.load(home=tmp_path / "home", provider="local")
