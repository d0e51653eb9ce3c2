"""Gives Chromium a set of fonts, and no others."""

from __future__ import annotations

import hashlib
import secrets
from contextlib import suppress
from pathlib import Path
from xml.sax.saxutils import escape

from bridge.design.fonts import DEFAULT_FAMILY, FontSet

# For a character that a text's font lacks, Chromium tries its standard font before it asks the system.
_STANDARD_FONT = (
    '<match><test name="family"><string>Times New Roman</string></test>'
    f'<edit name="family" mode="assign" binding="strong"><string>{DEFAULT_FAMILY}</string></edit></match>'
)


def font_config(fonts: FontSet, folder: Path) -> Path:
    """A fontconfig file with these fonts and no others, so that the browser falls back as the renderer does."""
    folder = folder / hashlib.sha256(repr(fonts.files).encode()).hexdigest()[:12]
    (folder / "files").mkdir(parents=True, exist_ok=True)
    for index, file in enumerate(fonts.files):
        with suppress(FileExistsError):
            (folder / "files" / f"{index}{file.suffix}").symlink_to(file.absolute())
    path = folder / "fonts.conf"
    if not path.exists():
        place, partial = escape(str(folder)), folder / f".{secrets.token_hex(4)}.conf"
        rules = _STANDARD_FONT + fonts.fontconfig_rules()
        partial.write_text(
            f"<fontconfig><dir>{place}/files</dir><cachedir>{place}/cache</cachedir>{rules}</fontconfig>"
        )
        partial.replace(path)
    return path
