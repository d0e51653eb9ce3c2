import pytest

from tests.rollout.conftest import loopback_only, model, roll_out  # noqa: F401
from tests.support.console import chromium, console_page


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser, service):
    with console_page(browser, service) as opened:
        yield opened
