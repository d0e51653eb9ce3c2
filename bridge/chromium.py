"""Finds Chromium, for whatever in bridge needs a browser."""

from __future__ import annotations

import shutil

INSTALL = "install Chromium (apt-get install chromium, or playwright install chromium)"
_PROGRAMS = ("chromium", "google-chrome", "google-chrome-stable", "chromium-browser", "chrome")


def on_path() -> str | None:
    return next(filter(None, map(shutil.which, _PROGRAMS)), None)


def first_line(error: BaseException) -> str:
    return str(error).partition("\n")[0][:200] or "no answer in time"
