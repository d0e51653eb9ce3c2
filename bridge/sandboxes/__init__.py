"""Sandboxes and the pool that keeps them warm. Nothing here knows an app."""

from __future__ import annotations

import os

from bridge.sandboxes.local import LocalProvider
from bridge.sandboxes.provider import Provider, Sandbox, SandboxInfo
from bridge.settings import Settings

__all__ = ["Provider", "Sandbox", "SandboxInfo", "make_provider"]


def make_provider(settings: Settings) -> Provider:
    """Cheap: no SDK is imported and nothing is contacted until the provider is used."""
    if settings.provider == "local":
        return LocalProvider(settings.system_root)
    if settings.provider == "daytona":
        from bridge.sandboxes.daytona import DaytonaProvider

        return DaytonaProvider(settings)
    if settings.provider == "attached" or (settings.provider == "auto" and os.environ.get("BRIDGE_DESKTOP_URLS")):
        from bridge.sandboxes.attached import AttachedProvider

        return AttachedProvider()

    from bridge.sandboxes.auto import AutoProvider
    from bridge.sandboxes.docker import DockerProvider

    docker = DockerProvider(settings)
    return docker if settings.provider == "docker" else AutoProvider(LocalProvider(settings.system_root), docker)
