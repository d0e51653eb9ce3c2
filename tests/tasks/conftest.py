import pytest

from bridge.tasks import Catalog
from tests.support.offline import loopback_only  # noqa: F401


@pytest.fixture
def catalog(tmp_path, monkeypatch):
    """Of an empty home, which commands and imports then use."""
    monkeypatch.setenv("BRIDGE_HOME", str(tmp_path / "home"))
    return Catalog(tmp_path / "home")
