import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis.internal.conjecture import providers

from tests.support.service import running_service

# No test may meet the user's own service, container engine, Penpot or cloud account.
for name in list(os.environ):
    kept = name.startswith("BRIDGE_TEST_") or name == "BRIDGE_SYSTEM_ROOT"
    if name.startswith("BRIDGE_") and not kept:
        del os.environ[name]
    if name.startswith("DAYTONA_") and not os.environ.get("BRIDGE_TEST_REAL_DAYTONA"):
        del os.environ[name]
_scratch = tempfile.TemporaryDirectory(prefix="bridge-tests-")
os.environ |= {"BRIDGE_HOME": f"{_scratch.name}/home", "DOCKER_HOST": f"unix://{_scratch.name}/no-engine.sock"}

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")
# Hypothesis also draws on the constants of whichever modules are loaded, so cases would depend on the order of tests.
providers._get_local_constants = lambda: providers._local_constants


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="session")
def test_data():
    """The folder of public test files."""
    if not (folder := os.environ.get("BRIDGE_TEST_DATA")):
        pytest.skip("BRIDGE_TEST_DATA does not name the folder of public test files")
    return Path(folder)


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    """A real service on loopback, whose apps start on demand. `BRIDGE_TEST_NODES` puts it behind a gateway."""
    with running_service(tmp_path_factory.mktemp("home"), nodes=os.environ.get("BRIDGE_TEST_NODES", "")) as started:
        yield started


@pytest.fixture(scope="session")
def client(service):
    with service.client() as connected:
        yield connected
