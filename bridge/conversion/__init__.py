"""Any file to and from `Design`."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Coroutine, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from bridge.conversion.formats import reader_for, writer_for
from bridge.conversion.headless import read_with_apps
from bridge.design import Design
from bridge.design.assets import read_file
from bridge.design.fonts import FontSet, default_fonts
from bridge.errors import InvalidDesign, InvalidInput
from bridge.formats.context import ReadContext
from bridge.sandboxes import make_provider
from bridge.settings import Settings

__all__ = ["load", "load_async", "save"]


async def load_async(
    path: str | Path,
    *,
    page: int = 1,
    board: str | None = None,
    fonts: FontSet | None = None,
    assets: Mapping[str, str] | None = None,
    settings: Settings | None = None,
    canvas: tuple[float, float] | None = None,
) -> Design:
    """`assets` are pictures to look for in the file, and `canvas` is the size of an HTML page that states none.

    A sandboxed app is started only if the file needs one.
    """
    path = Path(path)
    read = reader_for(path)
    if not (data := read_file(path)):
        raise InvalidDesign(f"{path}: the file is empty")
    context = ReadContext(
        fonts or default_fonts(), assets or {}, folder=path.parent, page=page, board=board, canvas=canvas
    )
    provider = make_provider(settings or Settings.load())
    try:
        return await read_with_apps(partial(read, data), context, provider)
    except InvalidInput as error:
        raise type(error)(f"{path}: {error}") from None
    finally:
        await provider.close()


def load(
    path: str | Path,
    *,
    page: int = 1,
    board: str | None = None,
    fonts: FontSet | None = None,
    assets: Mapping[str, str] | None = None,
    settings: Settings | None = None,
    canvas: tuple[float, float] | None = None,
) -> Design:
    return run_blocking(
        load_async(path, page=page, board=board, fonts=fonts, assets=assets, settings=settings, canvas=canvas)
    )


def run_blocking(work: Coroutine[Any, Any, Design]) -> Design:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return asyncio.run(work)
    with ThreadPoolExecutor(1) as thread:  # a notebook's own loop is already running
        return thread.submit(asyncio.run, work).result()


def save(design: Design, path: str | Path, fonts: FontSet | None = None) -> None:
    """A file that is already there is replaced whole, or not at all."""
    path = Path(path)
    data = writer_for(path)(design, fonts or default_fonts())
    partial_file = path.with_name(f".{os.getpid()}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial_file.write_bytes(data)
            partial_file.replace(path)
        finally:
            partial_file.unlink(missing_ok=True)
    except OSError as error:
        raise InvalidInput(f"cannot write {path}: {error.strerror}") from None
