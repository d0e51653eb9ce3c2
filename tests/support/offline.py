import os
import socket

import huggingface_hub.constants
import pytest


@pytest.fixture
def loopback_only(monkeypatch):
    """Stops a library that ignores the address that it was given, before it connects."""
    look_up = socket.getaddrinfo

    def guarded(host, *more, **named):
        if host != "127.0.0.1":
            pytest.fail(f"the test tried to reach {host}")
        return look_up(host, *more, **named)

    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setattr(socket, "getaddrinfo", guarded)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_DISABLE_TELEMETRY", True)
    huggingface_hub.close_session()  # it may have been made with a proxy
