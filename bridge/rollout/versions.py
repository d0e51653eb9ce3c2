"""Scores compare only under one version of the reward, the renderer and each pack, so a folder keeps to its first."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from bridge.errors import InvalidInput


class OtherVersion(InvalidInput):
    """A score would not compare with the folder's others."""

    code = "other_version"


class RunVersions:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._held: dict[str, str] = {}
        self.by_digest = False  # each task is fixed by its digest, whatever its pack has become
        self.reward: int | None = None

    def admit(self, versions: Mapping[str, Any]) -> None:
        """Takes an episode's `versions`, or a part of them."""
        if reward := versions.get("reward"):
            self.reward = self.reward or reward
            self._same(f"reward version {self.reward}", f"reward version {reward}")
        if (pack := versions.get("pack")) and not self.by_digest:
            self._same(self._held.setdefault(f"pack {pack.partition('@')[0]}", f"the pack {pack}"), f"the pack {pack}")
        for name in ("skia", "harfbuzz"):
            if version := versions.get(name):
                self._same(self._held.setdefault(name, f"{name} {version}"), f"{name} {version}")

    def _same(self, held: str, offered: str) -> None:
        if held != offered:
            raise OtherVersion(
                f"{self._folder} holds a rollout with {held}, whose scores do not compare with those of {offered}; "
                "choose another --out"
            )
