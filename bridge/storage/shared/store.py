"""Files under an fsspec URL."""

from __future__ import annotations

import asyncio
import os
import secrets
import shutil
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar

import fsspec
from fsspec.implementations.local import LocalFileSystem

from bridge.errors import ServiceUnavailable, SetupError

T = TypeVar("T")

_THREADS = ThreadPoolExecutor(16, "storage")  # of its own, so that slow storage holds up no step


class StorageFailed(ServiceUnavailable):
    pass


async def aside(work: Callable[..., T], *arguments: object) -> T:
    return await asyncio.get_running_loop().run_in_executor(_THREADS, work, *arguments)


@contextmanager
def _reporting() -> Iterator[None]:
    """Each kind of storage has errors of its own. Their text may hold the URL, and so a password."""
    try:
        yield
    except Exception as error:
        raise StorageFailed(
            f"the shared storage failed ({getattr(error, 'strerror', None) or type(error).__name__})"
        ) from None


@contextmanager
def _whole(path: Path) -> Iterator[Path]:
    """Gives a name beside `path`, for a file that is not yet complete."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{secrets.token_hex(8)}")
    try:
        yield partial
    finally:
        partial.unlink(missing_ok=True)


def _link_or_copy(source: Path, target: Path) -> None:
    with _whole(target) as partial:
        try:
            partial.hardlink_to(source)
        except OSError:
            shutil.copyfile(source, partial)
        partial.replace(target)


class SharedStore:
    """Its methods block, and raise `StorageFailed`. Nobody sees half a file: object stores promise that themselves."""

    def __init__(self, url: str) -> None:
        self._url = url
        try:
            self._fs, root = fsspec.url_to_fs(url, use_listings_cache=False)
        except (ImportError, ValueError, OSError) as error:
            raise SetupError(f"BRIDGE_STORAGE cannot be opened: {error}") from None
        self._root, self._local = root.rstrip("/"), isinstance(self._fs, LocalFileSystem)

    def __reduce__(self) -> tuple[type[SharedStore], tuple[str]]:
        return SharedStore, (self._url,)

    def _path(self, name: str) -> str:
        return f"{self._root}/{name}"

    def _make_folder_of(self, name: str) -> None:
        if not self._fs.async_impl:  # object stores have no folders
            self._fs.makedirs(self._path(name).rpartition("/")[0], exist_ok=True)

    def read(self, name: str) -> bytes | None:
        with _reporting(), suppress(FileNotFoundError):
            return bytes(self._fs.cat_file(self._path(name)))
        return None

    def write(self, name: str, content: bytes, only_if_new: bool = False) -> bool:
        """False if `only_if_new`, and another was first."""
        try:
            with _reporting():
                if self._local:
                    with _whole(path := Path(self._path(name))) as partial:
                        partial.write_bytes(content)
                        (os.link if only_if_new else os.replace)(partial, path)
                else:
                    self._make_folder_of(name)
                    self._fs.pipe_file(self._path(name), content, **({"mode": "create"} if only_if_new else {}))
        except StorageFailed:
            if not only_if_new or self.read(name) is None:  # S3 servers differ in how they say that it exists
                raise
            return False
        return True

    def upload(self, files: Mapping[str, Path]) -> None:
        with _reporting():
            for name, source in files.items():
                if self._local:
                    _link_or_copy(source, Path(self._path(name)))
                elif self._fs.async_impl:
                    self._fs.put(list(map(str, files.values())), list(map(self._path, files)))  # side by side
                    return
                else:
                    self._make_folder_of(name)
                    self._fs.put_file(str(source), self._path(name))

    def download(self, files: Mapping[str, Path]) -> None:
        def fetch(name: str) -> None:
            if self._local:
                _link_or_copy(Path(self._path(name)), files[name])
            else:
                with _whole(files[name]) as partial:
                    self._fs.get_file(self._path(name), str(partial))
                    partial.replace(files[name])

        with _reporting():
            self.each(fetch, list(files))

    def each(self, work: Callable[[str], T], names: list[str]) -> list[T]:
        """Side by side, where each request takes a round trip."""
        if not self._fs.async_impl:
            return list(map(work, names))
        with ThreadPoolExecutor(32) as threads:
            return list(threads.map(work, names))

    def names(self, folder: str) -> list[str]:
        with _reporting(), suppress(FileNotFoundError):
            paths = os.listdir(self._path(folder)) if self._local else self._fs.ls(self._path(folder), detail=False)
            return [name for path in paths if not (name := path.rstrip("/").rpartition("/")[2]).startswith(".")]
        return []

    def sizes(self, folder: str) -> dict[str, int]:
        """Of every file below a folder, by its path from there."""
        with _reporting():
            found: dict[str, Any] = self._fs.find(self._path(folder), detail=True)
        return {path.rpartition(f"/{folder}/")[2]: int(about["size"]) for path, about in found.items()}

    def modified(self, name: str) -> float | None:
        with _reporting(), suppress(FileNotFoundError, NotImplementedError):
            moment: datetime = self._fs.modified(self._path(name))
            return moment.timestamp()
        return None

    def remove(self, name: str, folder: bool = False) -> None:
        with _reporting(), suppress(FileNotFoundError):
            self._fs.rm(self._path(name), recursive=True) if folder else self._fs.rm_file(self._path(name))
