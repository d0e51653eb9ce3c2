import json

import pytest
from typer.testing import CliRunner

from bridge import cli
from tests.rollout.conftest import loopback_only, model  # noqa: F401


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def crew(model, out):  # noqa: F811
    """The command, in this process. It gives the exit status and what it printed."""

    def run(*words, command="run", brief="A page for a tea shop", name="local", api="chat"):
        given = ["crew", command, "--model", name, "--api", api, *map(str, words), "--json"]
        given += ["--brief", brief, "--out", str(out)] * (command == "run")
        result = CliRunner().invoke(cli.app, given, catch_exceptions=False)
        return result.exit_code, json.loads(result.stdout)

    return run
