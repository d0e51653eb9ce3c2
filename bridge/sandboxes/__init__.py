"""Sandboxes and the pool that keeps them warm. Nothing here knows an app."""

from __future__ import annotations

import os

from bridge.sandboxes.local import LocalProvider
from bridge.sandboxes.provider import Allowance, Provider, Sandbox, SandboxInfo
from bridge.settings import Settings

__all__ = ["Provider", "Sandbox", "SandboxInfo", "make_provider"]


def make_provider(settings: Settings) -> Provider:
    """Cheap: no SDK is imported and nothing is contacted until the provider is used."""
    allowance = Allowance(settings.desktop_memory_mib, settings.busy_s)
    if settings.provider == "local":
        return LocalProvider(settings.system_root, allowance=allowance)
    if settings.provider == "daytona":
        from bridge.sandboxes.daytona import DaytonaProvider

        return DaytonaProvider(settings)
    if settings.provider == "attached" or (settings.provider == "auto" and os.environ.get("BRIDGE_DESKTOP_URLS")):
        from bridge.sandboxes.attached import AttachedProvider

        attached = AttachedProvider()
        attached.allowance = allowance
        return attached

    from bridge.sandboxes.auto import AutoProvider
    from bridge.sandboxes.docker import DockerProvider

    docker = DockerProvider(settings)
    if settings.provider == "docker":
        return docker
    return AutoProvider(LocalProvider(settings.system_root, allowance=allowance), docker)
