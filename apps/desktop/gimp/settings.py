"""GIMP's settings files. They are written at start, because versions 2.10 and 3 want them different."""

from __future__ import annotations

import re
from functools import cache
from pathlib import Path

from .. import caches
from ..faults import Lost
from ..processes import HOME, RUN

PROFILE = HOME / ".config/GIMP/settings"

_PREFERENCES = """
(check-updates no) (marching-ants-speed 10000) (save-document-history no) (save-session-info no)
(save-tool-options no) (save-device-status no) (save-accels no) (use-help no) (show-help-button no)
(debug-policy never) (num-processors 1) (tile-cache-size 512M) (undo-size 128M) (toolbox-groups no)
(toolbox-wilber no) (import-add-alpha yes) (show-brush-outline no) (default-view (show-layer-boundary no))
(image-status-format "%n") (module-path "") (color-profile-policy keep)
"""
# One value that GIMP does not know makes it discard the whole file.
_OWN_PREFERENCES = {
    2: '(show-tooltips no) (default-font "Lato")',
    3: '(config-version "{version}") (show-welcome-dialog no) (default-font "Lato Regular") (global-font no)',
}
_SESSION = """
(session-info "toplevel" (factory-entry "gimp-single-image-window") (position 0 0) (size {width} {height})
  (open-on-exit) (aux-info (left-docks-width "230") (right-docks-width "{layers}") (maximized "yes"))
  (gimp-toolbox (side left) (book (current-page 0) (dockable "gimp-tool-options" (tab-style automatic))))
  (gimp-dock (side right)
    (book (current-page 0)
      (dockable "gimp-layer-list" (tab-style automatic) (preview-size 32))
      (dockable "gimp-undo-history" (tab-style automatic)))))
(hide-docks no) (single-window-mode yes)
"""
# The theme's selected rows are white on white where the pixmap engine is not installed.
_LEGIBLE_SELECTION = """
style "legible" { base[SELECTED] = "#2f5f9f" text[SELECTED] = "#ffffff" }
widget "*GtkTreeView" style : highest "legible"
"""
# Without this, a layer counts as hidden for as long as it is being transformed.
_TRANSFORM_TOOLS = ("rotate", "scale", "shear", "perspective", "unified-transform", "handle-transform", "transform-3d")
_UNBOUND = {
    "image": ("image-new", "image-duplicate"),
    "file": ("file-open", "file-close-all", "file-quit"),
    "view": ("view-close",),
    "edit": ("edit-paste-as-new-image",),
    "help": ("help-help", "help-context-help"),
}
# GIMP starts each plug-in to ask what it does, which for all of them takes seconds.
_PLUG_INS = ("script-fu", "file-png", "file-jpeg", "align-layers", "selection-to-path", "checkerboard", "grid")
# They use none of GEGL's operations, and so few conversions that babl's cache would cost more than it saves.
_PLUG_INS_ENVIRONMENT = f"GEGL_PATH={RUN}/none\nBABL_INHIBIT_CACHE=1"
# GEGL's readers and writers of files, which GIMP does not offer. They bring many libraries with them.
_UNUSED_GEGL = ("ff-", "exr-", "pdf-", "raw-", "v4l")


def _installed(*patterns: str) -> Path:
    for pattern in patterns:
        for path in sorted(Path("/usr").glob(pattern), reverse=True):
            return path
    raise Lost(f"GIMP's files are not at /usr/{patterns[0]}")


def _link(folder: Path, sources: list[Path]) -> None:
    folder.mkdir(parents=True)
    for source in sources:
        (folder / source.name).symlink_to(source)


def _data_folder(major: int) -> Path:
    """GIMP's data, without the menu items that leave the document and without scripts."""
    system, folder = _installed(f"share/gimp/{major}.0"), RUN / "gimp-data"
    _link(folder, [path for path in system.iterdir() if path.name not in ("menus", "scripts")])
    _link(folder / "scripts", [path for path in (system / "scripts").iterdir() if "init" in path.name])
    if not (menus := caches.FOLDER / "gimp-menus").exists():
        _copy_menus(system / "menus", menus)
    (folder / "menus").symlink_to(menus)
    return folder


def _copy_menus(source: Path, folder: Path) -> None:
    folder.mkdir(parents=True)
    actions = "|".join((*sum(_UNBOUND.values(), ()), "file-open-location", "file-revert", "dialogs-preferences"))
    item = rf'<item>(?:(?!</item>).)*?<attribute name="action">app\.(?:{actions})<.*?</item>'
    unwanted = re.compile(rf'<menuitem action="(?:{actions})"\s*/>|{item}', re.S)
    for menu in source.iterdir():
        (folder / menu.name).write_text(unwanted.sub("", menu.read_text()))


def _gegl_folder() -> Path:
    modules = _installed("lib*/gegl-0.4", "lib/*/gegl-0.4")
    _link(folder := RUN / ".gegl", [path for path in modules.iterdir() if not path.name.startswith(_UNUSED_GEGL)])
    return folder


@cache
def _trimmed_installation(major: int) -> dict[str, str]:
    """Returns the environment that leads to it."""
    plug_ins = _installed(f"lib*/gimp/{major}.0/plug-ins", f"lib/*/gimp/{major}.0/plug-ins")
    for name in _PLUG_INS:
        _link(RUN / "plug-ins" / name, list((plug_ins / name).glob(name)))
    return {f"GIMP{major}_DATADIR": str(_data_folder(major)), "GEGL_PATH": str(_gegl_folder())}


def write_settings(folder: Path, version: str, width: int, height: int) -> dict[str, str]:
    """Returns the environment that makes GIMP use them."""
    major = int(version[0])
    own = _OWN_PREFERENCES[major].format(version=version)
    files = {
        "gimprc": f'{_PREFERENCES} {own} (plug-in-path "{RUN}/plug-ins")',
        "sessionrc": _SESSION.format(width=width, height=height, layers=210 if major == 2 else 250),
        "environ/plug-ins.env": _PLUG_INS_ENVIRONMENT,
        "tool-options/gimp-text-tool": '(hint-style none) (language "en")',
        "tool-options/gimp-gradient-tool": "(dither no)",  # its noise differs in each process, so no fork would match
        **{f"tool-options/gimp-{tool}-tool": "(composited-preview yes)" for tool in _TRANSFORM_TOOLS},
    }
    if major == 2:
        files["gtkrc"] = _LEGIBLE_SELECTION
        files["menurc"] = "".join(
            f'(gtk_accel_path "<Actions>/{group}/{name}" "")\n' for group, names in _UNBOUND.items() for name in names
        )
    else:
        files["shortcutsrc"] = "(file-version 1)" + "".join(f'(action "{name}")' for name in sum(_UNBOUND.values(), ()))
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text + "\n")
    return {f"GIMP{major}_DIRECTORY": str(folder), **_trimmed_installation(major)}


def disable_scripting() -> None:
    """Our own loop runs on, but no console or server can be started after it."""
    (RUN / "plug-ins/script-fu/script-fu").unlink()
