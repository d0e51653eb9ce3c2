"""Sandboxes and the pool that keeps them warm. Nothing here knows an app."""

from __future__ import annotations

from bridge.sandboxes.local import LocalProvider
from bridge.sandboxes.provider import Provider, Sandbox
from bridge.settings import Settings

__all__ = ["Provider", "Sandbox", "make_provider"]


def make_provider(settings: Settings) -> Provider:
    return LocalProvider(settings.system_root)
