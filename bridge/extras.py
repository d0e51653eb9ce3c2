"""Packages that only some commands need."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from bridge.errors import SetupError


@contextmanager
def needed(extra: str, purpose: str) -> Iterator[None]:
    """Goes around the imports of an extra."""
    try:
        yield
    except ImportError as error:
        raise SetupError(
            f"{purpose} needs {error.name}; install it with: pip install 'design-bridge[{extra}]'"
        ) from None
