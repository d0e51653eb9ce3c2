"""Finds an app's code, here or among the files that the host sent, and lays out its profile."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Mapping
from pathlib import Path

from .app import GuestApp
from .faults import NotSetUp
from .processes import ASSETS, HOME, RUN

_OWN = Path(__file__).parent
_SENT = RUN / ".sent" / "guest_app"  # whatever the host calls it, so that it can hide no other module


def load_app(name: str, sent: Mapping[str, bytes], font_rules: str) -> GuestApp:
    """`sent` is a Python package by its files' paths. With none, the app is a package of this program."""
    for path, content in sent.items():
        _write(_SENT / path, content)
    if sent:
        sys.path.append(str(_SENT.parent))
    folder, module = (_SENT, _SENT.name) if sent else (_OWN / name, f"{__package__}.{name}")
    if not folder.is_dir():
        raise NotSetUp(f"the desktop has no code for the app {name}; name its folder in the app's `guest`")
    values = {"@ASSETS@": str(ASSETS), "@RUN@": str(RUN), "@FONT_RULES@": font_rules}
    for profile in (_OWN / "profile", folder / "profile"):
        _copy_profile(profile, values)
    try:
        app = importlib.import_module(module).create()
    except Exception as error:
        raise NotSetUp(f"the guest code of {name} cannot be loaded: {type(error).__name__}: {error}") from None
    if not isinstance(app, GuestApp):
        raise NotSetUp(f"`create` in the guest code of {name} must return a `GuestApp`")
    return app


def _copy_profile(folder: Path, values: Mapping[str, str]) -> None:
    for source in folder.rglob("*"):
        if source.is_file():
            content = source.read_bytes()
            for name, value in values.items():
                content = content.replace(name.encode(), value.encode())
            _write(HOME / source.relative_to(folder), content)


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
