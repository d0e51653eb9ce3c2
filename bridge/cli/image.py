"""`image`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from bridge.cli.common import AsJson, print_json, show_log
from bridge.errors import InvalidInput


def image(
    context: Annotated[
        Path | None, typer.Option("--context", help="Build nothing; write the build context to this .tar file.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Build the desktop image with Docker, unless it is up to date, and print its name."""
    import asyncio

    from bridge.sandboxes.docker import DockerProvider, DockerSettings
    from bridge.sandboxes.image import desktop_context
    from bridge.sandboxes.provider import require
    from bridge.settings import Settings

    own = DockerSettings.load().model_copy(update={"image": None})

    async def build() -> str:
        provider = DockerProvider(Settings.load(), own)
        try:
            require(await provider.check(()), "The build")
            await provider.prepare()
            return provider.image
        finally:
            await provider.close()

    def write(path: Path) -> str:
        files = desktop_context(own.base)
        try:
            with path.open("wb") as archive:
                files.write_tar(archive)
        except OSError as error:
            raise InvalidInput(f"cannot write {path}: {error.strerror}") from None
        return files.tag

    show_log()
    name = write(context) if context else asyncio.run(build())
    print_json({"image": name}) if as_json else print(name)
