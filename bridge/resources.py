"""Where the files that run inside sandboxes are: beside the package in a checkout, inside it in a wheel."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent

APPS = _PACKAGE / "_apps" if (_PACKAGE / "_apps").is_dir() else _PACKAGE.parent / "apps"
