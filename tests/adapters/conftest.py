import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.rollout.conftest import loopback_only, model  # noqa: F401
from tests.support.needs import missing, require_app
from tests.support.service import running_service

PROGRAMS = Path(__file__).with_name("programs")
EXAMPLES = Path(__file__).parents[2] / "examples/trainers"


@pytest.fixture(scope="module")
def one_desktop(tmp_path_factory):
    """A service whose pool is smaller than any group, and that keeps nobody waiting for long."""
    require_app("inkscape")
    with running_service(tmp_path_factory.mktemp("home"), max=1, warm=0, lease_timeout_s=8) as service:
        yield service


@pytest.fixture
def framework(one_desktop, model, tmp_path):  # noqa: F811
    """Runs a command of a framework's environment, which has bridge's client but not what its service needs."""
    env = {
        "HOME": str(tmp_path), "PYTHONPATH": f"{PROGRAMS}:{EXAMPLES}",
        "BRIDGE_URL": one_desktop.url, "BRIDGE_TOKEN": one_desktop.token, "SCRIPTED_API_KEY": "made-up",
        "SCRIPTED_BASE_URL": f"{model.url}/v1", "BRIDGE_TEST_REACHED": str(tmp_path / "hosts"),
        "HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1", "PRIME_RUNS_MODE": "disabled", "DO_NOT_TRACK": "1",
    }  # fmt: skip

    def run(words, as_json=False):
        command = ["python", PROGRAMS / words] if as_json else words.split()
        tools = Path(sys.prefix, "verifiers" if words.startswith(("vf-", "verifiers")) else "frameworks", "bin")
        if not tools.is_dir():
            missing("the frameworks are not installed")
        env["PATH"] = f"{tools}:/usr/bin:/bin"
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == 0, f"{done.stdout[-3000:]}\n{done.stderr[-3000:]}"
        return json.loads(done.stdout) if as_json else done.stdout

    yield run
    assert not (tmp_path / "hosts").exists(), (tmp_path / "hosts").read_text()
