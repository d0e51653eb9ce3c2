"""The apps, and the drivers that work them."""

from __future__ import annotations

from importlib import import_module

from bridge.drivers.driver import App, Driver, Frame, Native
from bridge.errors import InvalidInput

__all__ = ["APP_NAMES", "App", "Driver", "Frame", "Native", "get_app"]

APP_NAMES = ("inkscape", "impress", "gimp")
_ALIASES = {"inkscape-desktop": "inkscape"}


def get_app(name: str) -> App:
    """Each app is the `APP` of the module that has its name."""
    name = _ALIASES.get(name, name)
    if name not in APP_NAMES:
        raise InvalidInput(f"unknown app {name!r:.40}; choose from {', '.join(APP_NAMES)}")
    app: App = import_module(f"{__name__}.{name}").APP
    return app
