import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="session")
def test_data():
    """The folder of public test files."""
    if not (folder := os.environ.get("BRIDGE_TEST_DATA")):
        pytest.skip("BRIDGE_TEST_DATA does not name the folder of public test files")
    return Path(folder)
