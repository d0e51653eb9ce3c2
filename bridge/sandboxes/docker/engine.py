"""Blocking calls to a container engine, with its errors turned into ours."""

from __future__ import annotations

import tempfile
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import docker.errors
from docker.credentials.errors import StoreError
from docker.types import LogConfig
from urllib3.exceptions import HTTPError

import docker
from bridge.errors import BridgeError, NotFound, SandboxLost, SetupError
from bridge.sandboxes.image import BuildContext, log

if TYPE_CHECKING:
    from bridge.sandboxes.docker import DockerSettings

_CALL_TIMEOUT_S = 120
_REMOVAL_S = 30
_CPU_PERIOD_US = 100_000


@contextmanager
def _doing(what: str, kind: type[BridgeError] = SandboxLost) -> Iterator[None]:
    try:
        yield
    except docker.errors.APIError as error:
        kind = NotFound if error.status_code == 404 and kind is SandboxLost else kind
        raise kind(f"the Docker engine could not {what}: {error.explanation}") from None
    except (docker.errors.DockerException, StoreError, HTTPError, OSError) as error:
        cause: BaseException = error
        while cause.__context__:  # around a failed connection, the outer messages only repeat the innermost
            cause = cause.__context__
        if isinstance(cause, OSError):
            raise kind(f"no Docker engine answered when asked to {what}: {cause}") from None
        raise kind(f"Docker could not {what}: {error}") from None


class Engine:
    def __init__(self) -> None:
        with _doing("give its version", SetupError):
            self._api: Any = docker.from_env(timeout=_CALL_TIMEOUT_S).api

    def version(self) -> dict[str, Any]:
        with _doing("give its version", SetupError):
            return dict(self._api.version())

    def has_image(self, name: str) -> bool:
        try:
            with _doing("look for the image"):
                return bool(self._api.inspect_image(name))
        except NotFound:
            return False

    def pull(self, name: str) -> None:
        log.info("pulling the image %s", name)
        with _doing(f"pull {name}", SetupError):
            _follow(self._api.pull(name, stream=True, decode=True), f"pull {name}")

    def build(self, context: BuildContext, network: str | None) -> None:
        tag = context.tag
        log.info("building the image %s; the first time, this takes a few minutes", tag)
        with tempfile.TemporaryFile() as archive, _doing(f"build {tag}", SetupError):
            context.write_tar(archive)
            archive.seek(0)
            options = {"tag": tag, "network_mode": network, "rm": True, "forcerm": True, "decode": True}
            _follow(self._api.build(fileobj=archive, custom_context=True, **options), f"build {tag}")
        log.info("built %s", tag)

    def launch(self, image: str, name: str, labels: dict[str, str], settings: DockerSettings) -> Any:
        """Returns the socket to the new container. It ends, and is removed, when that socket closes."""
        scratch = f"rw,exec,nosuid,nodev,size={settings.scratch_mib}m,mode=1777"
        limits = self._api.create_host_config(
            auto_remove=True,
            network_mode="none",
            extra_hosts={"desktop": "127.0.0.1"},
            cap_drop=["ALL"],
            security_opt=["no-new-privileges"],
            read_only=True,
            tmpfs={"/tmp": scratch, "/home/user": scratch},
            mem_limit=settings.memory_mib << 20,
            memswap_limit=settings.memory_mib << 20,
            cpu_period=_CPU_PERIOD_US,
            cpu_quota=round(settings.cpus * _CPU_PERIOD_US),
            pids_limit=settings.processes,
            runtime=settings.runtime,
            log_config=LogConfig(type="none"),  # or every screenshot would be written to the engine's disk
        )
        with _doing("start a desktop"):
            self._api.create_container(
                image, name=name, labels=labels, host_config=limits, user="1000:1000", hostname="desktop",
                entrypoint=["/usr/bin/python3", "-s", "-m", "desktop"], stdin_open=True, stop_signal="SIGKILL",
                use_config_proxy=False,  # a proxy's address may hold a password
            )  # fmt: skip
            attached = self._api.attach_socket(name, {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1})
            try:
                self._api.start(name)
            except BaseException:
                attached.close()
                raise
        return attached

    def containers(self, label: str) -> list[dict[str, Any]]:
        with _doing("list containers", SetupError):
            return list(self._api.containers(all=True, filters={"label": label}))

    def remove(self, name: str) -> None:
        """The engine refuses for as long as it is removing the container itself."""
        deadline = time.monotonic() + _REMOVAL_S
        with _doing(f"remove {name}"):
            while True:
                try:
                    self._api.remove_container(name, force=True, v=True)
                    return
                except docker.errors.NotFound:
                    return
                except docker.errors.APIError:
                    if time.monotonic() > deadline:
                        raise
                    time.sleep(0.1)

    def close(self) -> None:
        self._api.close()


def _follow(events: Iterator[dict[str, Any]], what: str) -> None:
    recent: deque[str] = deque(maxlen=8)
    reported_at = time.monotonic()
    for event in events:
        if error := event.get("error"):
            raise SetupError(f"could not {what}: {error.strip()[-300:]}; last output: {' | '.join(recent)}")
        for line in filter(str.strip, event.get("stream", event.get("status", "")).splitlines()):
            recent.append(line[:200])
            if line.upper().startswith("STEP ") or time.monotonic() - reported_at > 5:
                log.info("%.100s", line)
                reported_at = time.monotonic()
            else:
                log.debug("%s", line)
