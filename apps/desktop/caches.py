"""Files that every start would work out again. One desktop makes them, and the host hands them to later ones.

They are packed before a desktop has a task or any input, so they carry nothing from one episode to another.
"""

from __future__ import annotations

import io
import os
import shutil
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path

from . import frames
from .housekeeping import INSTALLED
from .processes import RUN

FOLDER = RUN / ".cache"
_FONTCONFIGS = RUN / "font-cache"  # of use only where the folder of fonts keeps its date, as in an image
_FONTS = INSTALLED / "fonts"


def output_of(*command: str) -> str:
    """For a command whose answer depends only on what is installed. A failure is not kept."""
    if (kept := FOLDER / f"{command[0]}.txt").exists():
        return kept.read_text()
    try:
        ran = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    except OSError as error:
        return str(error)
    if ran.returncode:
        return ran.stdout + ran.stderr
    FOLDER.mkdir(exist_ok=True)
    kept.write_text(ran.stdout)
    return ran.stdout


def _installation(programs: Sequence[str]) -> list[list[int]]:
    """An app may be upgraded while the service runs, and attached desktops may differ from each other."""
    found = [os.stat(path) for path in map(shutil.which, programs) if path]
    fonts = [font.stat().st_size for font in sorted(_FONTS.glob("*"))]
    return [fonts, *([program.st_size, int(program.st_mtime)] for program in found)]


def pack(places: Iterable[Path], programs: Sequence[str]) -> bytes:
    """Each place is a file or a folder, and need not exist."""
    places = (FOLDER, _FONTCONFIGS, *places)
    files = [path for place in places for path in (place, *place.rglob("*")) if path.is_file()]
    head = {"installation": _installation(programs), "paths": list(map(str, files))}
    return frames.pack(head, [path.read_bytes() for path in files])


def unpack(packed: bytes, programs: Sequence[str]) -> bool:
    """False, with nothing written, unless they were made with the same programs and fonts."""
    frame = frames.read(io.BytesIO(packed))
    if not frame or frame[0]["installation"] != _installation(programs):
        return False
    for path, content in zip(map(Path, frame[0]["paths"]), frame[1], strict=True):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    return True
