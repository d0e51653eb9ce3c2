"""Stops a framework that would reach beyond loopback, and notes the attempt for the test."""

import os
import sys


def _guard(event, details):
    if event == "socket.getaddrinfo":
        host = details[0]
    elif event == "socket.connect" and isinstance(details[1], tuple):
        host = details[1][0]
    else:
        return
    if (host.decode() if isinstance(host, bytes) else host) not in (None, "127.0.0.1", "::1", "localhost"):
        with open(os.environ["BRIDGE_TEST_REACHED"], "a") as file:
            print(host, file=file)
        raise OSError(f"the test may not reach {host}")


sys.addaudithook(_guard)
