"""Real services and commands, each in a home of its own."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import psutil

from bridge.client import Client
from bridge.testing.service import service_process

COMMAND = [sys.executable, "-m", "bridge"]


def environment(home, **settings):
    given = {"home": home, "port": 0, **settings}
    return os.environ | {f"BRIDGE_{name.upper()}": str(value) for name, value in given.items()}


def run_bridge(*words, home, cwd=None, **settings):
    env = environment(home, **settings)
    return subprocess.run([*COMMAND, *map(str, words)], env=env, cwd=cwd, capture_output=True, text=True)


def eventually(condition, timeout_s=120):
    deadline = time.monotonic() + timeout_s
    while not (found := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.05)
    return found


@dataclass
class Service:
    url: str
    home: Path
    process: subprocess.Popen

    @property
    def token(self):
        return (self.home / "token").read_text().strip()

    def client(self, token=None):
        return Client(self.url, token or self.token)

    def http(self, token=None):
        headers = {"Authorization": f"Bearer {token or self.token}"}
        return httpx.Client(base_url=self.url, headers=headers, timeout=300, trust_env=False)

    def descendants(self, name=None):
        found = []
        for process in psutil.Process(self.process.pid).children(recursive=True):
            try:
                if name in (None, process.name()):
                    found.append(process)
            except psutil.NoSuchProcess:
                continue
        return found


@contextmanager
def running_service(home, variables=None, **settings):
    home.mkdir(exist_ok=True)
    env = environment(home, **{"apps": ",", "provider": "local", **settings}) | (variables or {})
    with service_process(env, home / "test.log") as (url, process):
        yield Service(url, home, process)
