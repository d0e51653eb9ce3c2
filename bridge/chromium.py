"""Finds Chromium, for whatever in bridge needs a browser."""

from __future__ import annotations

import shutil

INSTALL = "install Chromium (apt-get install chromium, or playwright install chromium)"
_PROGRAMS = ("chromium", "google-chrome", "google-chrome-stable", "chromium-browser", "chrome")
_SHELLS = ("chromium-headless-shell", "chrome-headless-shell")


def on_path() -> str | None:
    return next(filter(None, map(shutil.which, _PROGRAMS)), None)


def headless_shell() -> str | None:
    """Chromium without a browser's window around the page."""
    return next(filter(None, map(shutil.which, _SHELLS)), None)


def first_line(error: BaseException) -> str:
    return str(error).partition("\n")[0][:200] or "no answer in time"
