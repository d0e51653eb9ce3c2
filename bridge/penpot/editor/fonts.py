"""Gives the editor fonts straight from this machine, by answering its requests for them inside the browser.

Penpot's own way takes seven calls for each face and each team, and cannot replace its built-in font.
"""

from __future__ import annotations

import asyncio
import base64
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from playwright.async_api import Error as BrowserError

from bridge.design.fonts import Face, FontSet
from bridge.errors import BridgeError
from bridge.formats.penpot.file import Json, stable_id
from bridge.formats.penpot.text import BUILT_IN_FAMILY, BUILT_IN_FONT
from bridge.formats.penpot.text_writer import font_id, penpot_family, penpot_weight
from bridge.penpot.api.documents import is_collection
from bridge.penpot.api.rpc import Account
from bridge.penpot.editor.browser import Chromium

# Not the default family: an agent that leaves the font alone has not chosen that one.
BUILT_IN_STAND_IN = "Noto Sans"

_OUR_ASSETS = "b41d6ef0"  # how the ids of the files that are served here begin
_BUILT_IN_WEIGHTS = {"extralight": 200, "light": 300, "semibold": 600, "bold": 700, "black": 900}
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_FILE_FIELDS = ("woff1FileId", "woff2FileId", "ttfFileId", "otfFileId")


def styles_in(node: Any) -> Iterator[Json]:
    """Whatever names a font: paragraphs, runs and typographies."""
    if isinstance(node, dict) and isinstance(node.get("fontId"), str):
        yield node
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from styles_in(child)


class FontMenu:
    """The team's fonts, as the editor is told of them."""

    def __init__(self, account: Account, fonts: FontSet) -> None:
        self._account, self._fonts = account, fonts
        self._variants: dict[str, Json] = {}
        self._faces: dict[str, Face] = {}
        self._families: dict[str, str] = {}  # by Penpot's id of a font
        self._replaces_all = False

    @classmethod
    def of_task(cls, account: Account, fonts: FontSet) -> FontMenu:
        """Every face of the set, whatever the answer uses, and nothing else."""
        menu = cls(account, fonts)
        menu._replaces_all = True
        menu._families[BUILT_IN_FONT] = BUILT_IN_FAMILY if fonts.has(BUILT_IN_FAMILY) else BUILT_IN_STAND_IN
        for family in fonts.families:
            styles = ((weight, italic) for weight in range(100, 1000, 100) for italic in (False, True))
            for face in {fonts.face(family, *style) for style in styles}:
                key = font_id(face, account.profile["defaultTeamId"])
                menu._add(key, family, penpot_weight(face.weight), face.italic)
        return menu

    @classmethod
    async def of_file(cls, account: Account, fonts: FontSet, file: Json) -> FontMenu:
        """Stand-ins for the uploaded fonts that the team lacks. The editor would lay those texts out anew."""
        menu = cls(account, fonts)
        uploaded = {variant["fontId"] for variant in await account.call("get-font-variants", fileId=file["id"]) or ()}
        for style in styles_in(file):
            key, variant = style["fontId"].removeprefix("custom-"), str(style.get("fontVariantId"))
            if _UUID.fullmatch(key) and key not in uploaded:
                weight = re.search(r"\d+", variant)
                menu._add(key, str(style.get("fontFamily")), int(weight[0]) if weight else 400, "italic" in variant)
        return menu

    def _add(self, key: str, family: str, weight: int, italic: bool) -> None:
        asset = _OUR_ASSETS + stable_id(f"{key} {weight} {italic}")[len(_OUR_ASSETS) :]
        self._faces[asset], self._families[f"custom-{key}"] = self._fonts.face(family, weight, italic), family
        style = {"fontWeight": weight, "fontStyle": "italic" if italic else "normal"}
        variant = {"id": asset, "fontId": key, "fontFamily": penpot_family(family), **style}
        self._variants[asset] = variant | dict.fromkeys(_FILE_FIELDS, asset)

    def name_as_drawn(self, shape: Json) -> None:
        """Penpot draws a text by its font's id. This makes the family's name, which readers go by, agree."""
        for style in styles_in(shape.get("content")):
            if family := self._families.get(style["fontId"]):
                style["fontFamily"] = family

    async def serve(self, chromium: Chromium, file_id: str | None = None) -> None:
        """The fonts that the team of `file_id` has are listed too."""
        if not self._variants:
            return
        devtools = chromium.devtools

        async def answer(event: Json) -> None:
            try:
                status, media_type, body = await self._answer(urlsplit(event["request"]["url"]).path, file_id)
            except (BridgeError, OSError):
                status, media_type, body = 502, "text/plain", ""
            headers = [{"name": "Content-Type", "value": media_type}]
            reply = {"requestId": event["requestId"], "responseCode": status, "responseHeaders": headers, "body": body}
            with suppress(BrowserError):  # the page has gone
                await devtools.send("Fetch.fulfillRequest", reply)

        paths = ["/api/*/get-font-variants", f"/assets/by-id/{_OUR_ASSETS}-"]
        paths += [f"/fonts/{BUILT_IN_FONT}-"] if self._replaces_all else []
        devtools.on("Fetch.requestPaused", answer)
        await devtools.send("Fetch.enable", {"patterns": [{"urlPattern": f"*{path}*"} for path in paths]})

    async def _answer(self, path: str, file_id: str | None) -> tuple[int, str, str]:
        name = path.rpartition("/")[2]
        if name == "get-font-variants":
            own = await self._account.call("get-font-variants", fileId=file_id) if file_id else None
            listed = json.dumps(list(map(_in_transit, [*(own or ()), *self._variants.values()])))
            return 200, "application/transit+json", base64.b64encode(listed.encode()).decode()
        if name.startswith(BUILT_IN_FONT):
            variant = name.partition(".")[0].partition("-")[2]
            weight = _BUILT_IN_WEIGHTS.get(variant.removesuffix("italic"), 400)
            face: Face | None = self._fonts.face(self._families[BUILT_IN_FONT], weight, "italic" in variant)
        else:
            face = self._faces.get(name)
        if face is None or is_collection(face):  # Chromium then takes the system's font of that name, which is ours
            return 404, "text/plain", ""
        return 200, "font/ttf", await asyncio.to_thread(_encoded, face.path)


@lru_cache(maxsize=32)
def _encoded(path: Path) -> str:
    return base64.b64encode(path.read_bytes()).decode()


def _in_transit(variant: Json) -> Json:
    def value(name: str, given: Any) -> Any:
        if not isinstance(given, str):
            return given
        return f"~u{given}" if name == "id" or name.endswith("Id") else re.sub(r"^[~^`]", r"~\g<0>", given)

    return {"~:" + re.sub(r"[A-Z]", r"-\g<0>", name).lower(): value(name, given) for name, given in variant.items()}
