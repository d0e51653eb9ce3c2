import json

import pytest
import typer
from typer.testing import CliRunner

from bridge.cli.rollout import rollout
from tests.rollout.model_server import model_server
from tests.support.offline import loopback_only  # noqa: F401


@pytest.fixture
def model(monkeypatch, loopback_only):  # noqa: F811
    monkeypatch.setenv("BRIDGE_MODEL_API_KEY", "made-up-key-of-the-server")
    with model_server() as server:
        for vendor, url in (("ANTHROPIC", server.url), ("OPENAI", f"{server.url}/v1")):
            monkeypatch.setenv(f"{vendor}_API_KEY", "made-up-key")
            monkeypatch.setenv(f"{vendor}_BASE_URL", url)
        yield server


@pytest.fixture
def roll_out(service, model, tmp_path, monkeypatch):
    """The command, in this process. It gives the exit status and the summary."""
    monkeypatch.setenv("BRIDGE_HOME", str(service.home))
    command = typer.Typer()
    command.command()(rollout)

    def run(words):
        words = [*words.split(), "--out", str(tmp_path / "run"), "--json"]
        result = CliRunner().invoke(command, words, catch_exceptions=False)
        return result.exit_code, json.loads(result.stdout)

    return run
