"""An app's clock, which can be put forward, so that nobody waits while the app only waits for a timer."""

from __future__ import annotations

from pathlib import Path

from .processes import RUN

_LIBRARY = "faketime/libfaketimeMT.so.1"
_OFFSET = RUN / "clock"


class Clock:
    """libfaketime adds an offset, which it reads from a file, to every time that the app asks for."""

    def __init__(self, library: Path) -> None:
        self._ahead_s = 0.0
        self.environment = {
            "LD_PRELOAD": str(library),
            "FAKETIME_TIMESTAMP_FILE": str(_OFFSET),
            "FAKETIME_NO_CACHE": "1",
            "NO_FAKE_STAT": "1",
        }
        self.advance(0)

    @classmethod
    def find(cls) -> Clock | None:
        found = [*Path("/usr/lib").glob(f"*/{_LIBRARY}"), *Path("/usr").glob(f"lib*/{_LIBRARY}")]
        return cls(found[0]) if found else None

    def advance(self, seconds: float) -> None:
        """The app notices when it next wakes."""
        self._ahead_s += seconds
        # Replaced whole: an app that read half of a number would see time run backwards.
        (new := _OFFSET.with_suffix(".new")).write_text(f"+{self._ahead_s:.3f}\n")
        new.replace(_OFFSET)
