"""What a page may load, and the limits on its markup."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

from bridge import limits
from bridge.design import assets
from bridge.errors import InvalidInput, TooLarge
from bridge.formats.html.browser import ORIGIN

_ASSET_LINK = re.compile(r"""((?:\b(?:src|href|srcset)\s*=|\burl\()\s*(?:&quot;|["'])?\s*)asset://""", re.IGNORECASE)
_EMBEDDED = re.compile(r"data:[\w/+.-]+;base64,[A-Za-z0-9+/=]*")
_TAG = re.compile(r"<[A-Za-z]")
# In the first layer, so that any rule of the page outranks it. The doctype of the page itself comes too late to count.
_OPENING = (
    "<!doctype html><style>@layer bridge { :root { font-synthesis: none } body { margin: 0 }"
    " #canvas { position: relative } }</style>"
)


class Resources:
    """`pictures` are data: URIs by name. With no `folder`, as in an episode, nothing else is loaded."""

    def __init__(self, pictures: Mapping[str, str], folder: Path | None, embedded_pictures: bool) -> None:
        self._pictures = {PurePosixPath(name).stem: uri for name, uri in pictures.items()} | dict(pictures)
        self._names, self._folder, self.embedded_pictures = list(pictures), folder, embedded_pictures
        self.warnings: dict[str, None] = {}

    def prepared(self, markup: str) -> str:
        if (length := len(_EMBEDDED.sub("", markup))) > limits.HTML_CHARS:
            raise TooLarge(f"the page has {length} characters; the limit is {limits.HTML_CHARS}")
        if (count := len(_TAG.findall(markup))) > limits.HTML_ELEMENTS:
            raise TooLarge(f"the page has {count} elements; the limit is {limits.HTML_ELEMENTS}")
        if not self.embedded_pictures:
            known = {uri: f"/{name}" for name, uri in self._pictures.items()}
            markup = _EMBEDDED.sub(lambda found: known.get(found[0], found[0]), markup)
            if re.search(r"""[("'=]\s*data:\w+/""", markup):
                self.warnings["a picture in a data: address is not drawn; only the task's own pictures are"] = None
        if re.search(r"<script\b", markup, re.IGNORECASE):
            self.warnings["scripts are not run"] = None
        return _OPENING + _ASSET_LINK.sub(r"\1/", markup)

    def picture(self, address: str) -> bytes | None:
        if address.startswith("data:"):
            return assets.from_uri(address) if self.embedded_pictures else None
        return found[0] if (found := self.fetch(address)) else None

    def fetch(self, address: str) -> tuple[bytes, str] | None:
        parts = urlsplit(address)
        path = unquote(parts.path).lstrip("/")
        if parts.netloc and f"{parts.scheme}://{parts.netloc}" != ORIGIN:
            self.warnings[f"{address!r:.80} was not loaded: the page reaches no network"] = None
            return None
        if self._folder and path:
            with suppress(InvalidInput):
                content = assets.read_linked(path, self._folder)
                kind = {".css": "text/css", ".svg": "image/svg+xml"}.get(PurePosixPath(path).suffix.lower())
                return content, kind or assets.to_uri(content)[5:].partition(";")[0]
        name = PurePosixPath(path)
        if uri := self._pictures.get(name.name) or self._pictures.get(name.stem):
            content, extension = assets.portable(uri)
            return content, "image/png" if extension == "png" else "image/jpeg"
        choice = f"; the pictures are {', '.join(self._names):.300}" if self._names else ""
        self.warnings[f"there is no file {path!r:.80}{choice}"] = None
        return None
