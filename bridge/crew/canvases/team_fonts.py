"""Lends bridge's fonts to a pin's team. Penpot's exporter has a browser of its own, so they must be real uploads."""

from __future__ import annotations

import json

from bridge.crew.canvases.conventions import face_of
from bridge.crew.layers import Document, Words, walk
from bridge.design.fonts import default_fonts
from bridge.formats.archive import Archive, pack
from bridge.formats.penpot.text_writer import font_id, google_font, penpot_family
from bridge.penpot.api.documents import Documents
from bridge.penpot.api.rpc import RpcRefused
from bridge.penpot.editor.fonts import styles_in
from bridge.penpot.pin.session import PinSession

_WEIGHTS = (400, 500, 600, 700)


class TeamFonts:
    def __init__(self, session: PinSession) -> None:
        self._session, self._documents = session, Documents(session.account)
        self._tried: set[str] = set()
        self._lent: set[str] = set()  # by Penpot's id of a font

    async def lend(self, document: Document, warnings: list[str]) -> bool:
        """Whether the editor must be reloaded to learn of them. A family that the team has already is left alone."""
        account, team_id, added = self._session.account, self._session.pin.address.team_id, False
        layers = (layer for screen in document.screens for layer in walk(screen))
        for family in sorted({face_of(layer).family for layer in layers if isinstance(layer, Words)} - self._tried):
            variants = await account.call("get-font-variants", teamId=team_id) or ()
            faces = [default_fonts().face(family, weight, False) for weight in _WEIGHTS]
            key = font_id(faces[0], team_id)
            owners = {variant["fontId"] for variant in variants if variant["fontFamily"] == penpot_family(family)}
            if f"custom-{key}" in self._lent or not owners:
                self._lent.add(f"custom-{key}")
                self._session.ledger.owe("delete-font", teamId=team_id, id=key)
                try:
                    await self._documents.add_fonts(faces)
                except RpcRefused as error:
                    warnings.append(f"Penpot did not take the font {family}: {error}")
                added = True
            self._tried.add(family)
        return added

    def portable(self, archive: bytes) -> bytes:
        """The loan ends with the pin, so the file names those fonts as Google's, which every Penpot offers."""
        source = Archive(archive, "the archive")
        members = {name: source.required(name) for name in source}
        for name, data in members.items():
            if name.endswith(".json") and b'"custom-' in data:
                record = json.loads(data)
                for style in styles_in(record):
                    if style["fontId"] in self._lent:
                        italic = style.get("fontStyle") == "italic"
                        style |= google_font(style["fontFamily"], int(style["fontWeight"]), italic)
                members[name] = json.dumps(record).encode()
        return pack(members)
