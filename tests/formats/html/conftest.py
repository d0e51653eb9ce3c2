import pytest

from tests.support.needs import require_program


@pytest.fixture(scope="package", autouse=True)
def _chromium():
    require_program("chromium")
