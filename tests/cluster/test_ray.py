"""Real Ray and real Inkscape. Ray calls out by default, so it runs only where there is nothing but loopback."""

import os
import secrets
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.needs import missing, require_app, require_program

APART = ["--user", "--map-root-user", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
QUIET = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "http://127.0.0.1:9/",
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
}


def test_nodes_on_ray_outlive_workers_that_die_or_freeze_and_follow_the_queue():
    require_app("inkscape")
    unshare = [require_program("unshare"), *APART]
    if subprocess.run([*unshare, "true"]).returncode:
        missing("this machine gives no network namespace, and Ray is never started outside one")
    with tempfile.TemporaryDirectory(prefix="ray-") as scratch:  # short, since Ray puts sockets in it
        Path(scratch, "ray_bootstrap_config.yaml").write_text("{}")
        env = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
        env |= QUIET | {"HOME": scratch, "RAY_TMPDIR": scratch, "BRIDGE_HOME": f"{scratch}/machines"}
        env |= {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex(32)}
        # The shell is the namespace's first process, and reaps its orphans.
        inside = ["sh", "-c", '"$@"; exit', "sh", sys.executable, "-m", "tests.cluster.on_ray", scratch]
        done = subprocess.run(
            [*unshare, *inside], env=env, cwd=Path(__file__).parents[2], capture_output=True, text=True
        )
        log = Path(scratch, "home/service.log")
        print(done.stdout)
        assert done.returncode == 0, done.stderr[-4000:] + (log.read_text()[-4000:] if log.exists() else "")
