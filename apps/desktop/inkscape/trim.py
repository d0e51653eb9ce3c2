"""Inkscape's data folder, without the commands that lead away from the episode's document."""

from __future__ import annotations

import xml.etree.ElementTree as ET
from pathlib import Path

from .. import caches

_SYSTEM = Path("/usr/share/inkscape")
_LEFT_OUT = ("extensions", "examples", "templates", "tutorials")
_EDITED = ("keys/default.xml", "keys/inkscape.xml", "ui/menus.ui", "ui/toolbar-commands.ui")
_REMOVED_ACTIONS = {
    "win.document-new", "win.document-dialog-templates", "win.document-open", "win.document-revert",
    "win.document-close", "win.canvas-command-palette", "win.window-new", "app.window-open", "app.quit",
}  # fmt: skip


def _names_removed_action(entry: ET.Element) -> bool:
    """For a key binding, a menu item or a toolbar's child."""
    fields = (*entry.findall("attribute"), *entry.findall("object/property"))
    return bool(_REMOVED_ACTIONS & {entry.get("gaction"), *(field.text for field in fields)})


def _edited(source: Path) -> Path:
    if not (copy := caches.FOLDER / "inkscape" / source.name).exists():
        tree = ET.parse(source)
        for holder in tree.iter():
            holder[:] = [entry for entry in holder if not _names_removed_action(entry)]
        copy.parent.mkdir(parents=True, exist_ok=True)
        tree.write(copy, encoding="utf-8", xml_declaration=True)
    return copy


def build_data_folder(parent: Path) -> None:
    """Fills `parent`/inkscape with links to the system's files, and edited copies of a few."""
    folder = parent / "inkscape"
    for name in ("keys", "ui"):
        (folder / name).mkdir(parents=True)
    for source in (*_SYSTEM.iterdir(), *_SYSTEM.glob("keys/*"), *_SYSTEM.glob("ui/*")):
        name = str(source.relative_to(_SYSTEM))
        if name in _EDITED:
            (folder / name).symlink_to(_edited(source))
        elif name not in _LEFT_OUT and not (folder / name).exists():
            (folder / name).symlink_to(source)
