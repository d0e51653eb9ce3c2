"""The first release as a baseline. It is taken from this repository's history, and runs on today's packages."""

from __future__ import annotations

import compileall
import subprocess
import sys
import tempfile
from contextlib import AbstractAsyncContextManager
from functools import cache
from pathlib import Path

from benchmarks.common import Service, service
from bridge.errors import SetupError

COMMIT = "abdfd3e"


@cache
def _unpacked() -> tempfile.TemporaryDirectory[str]:
    packing = ["git", "-C", str(Path(__file__).parents[1]), "archive", COMMIT, "bridge", "apps", "docker"]
    if (archive := subprocess.run(packing, capture_output=True)).returncode:
        raise SetupError(f"the baseline needs the commit {COMMIT}; run the benchmark in a full clone")
    folder = tempfile.TemporaryDirectory(prefix="bridge-released-")
    subprocess.run(["tar", "-x", "-C", folder.name], input=archive.stdout, check=True)
    compileall.compile_dir(folder.name, quiet=1)  # desktops cannot cache their bytecode
    for wanted in ("mcp", "mcp-*", "httpx_sse"):  # it needs mcp 1, which the tests' old clients have
        for package in Path(sys.prefix).glob(f"old-clients/lib/*/site-packages/{wanted}"):
            Path(folder.name, package.name).symlink_to(package)
    return folder


def released_service(**settings: object) -> AbstractAsyncContextManager[Service]:
    return service({"PYTHONPATH": _unpacked().name}, **settings)
