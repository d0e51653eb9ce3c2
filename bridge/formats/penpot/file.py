"""A Penpot file's pages, shapes and pictures, from an archive or a reply, and back to an archive."""

from __future__ import annotations

import json
import re
import struct
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from uuid import UUID, uuid5

from bridge import __version__
from bridge.errors import BridgeError, InvalidDesign
from bridge.formats.archive import Archive, is_zip, pack
from bridge.formats.penpot import transit

Json = dict[str, Any]

ROOT = str(UUID(int=0))
FEATURES = ["components/v2", "fdata/shape-data-type", "layout/grid", "styles/v2"]
DATA_VERSION = 67
MALFORMED = (KeyError, TypeError, AttributeError, IndexError)  # what JSON of the wrong shape raises

_NAMESPACE = UUID("5f0c1b0e-7d0a-4c52-9a55-0b6f6f1c9d21")
_EXTENSIONS = {
    "image/png": "png",
    "image/jpeg": "jpg",
    "image/gif": "gif",
    "image/webp": "webp",
    "image/svg+xml": "svg",
}
_PAGE_MEMBER = re.compile(r"files/([^/]+)/pages/([^/]+?)(?:/([^/]+))?\.json")
_OLD_FORMATS = "import it into a current Penpot and export it again"


def stable_id(name: str) -> str:
    return str(uuid5(_NAMESPACE, name))


@dataclass(frozen=True)
class Page:
    id: str
    name: str
    objects: Mapping[str, Json]
    background: str | None = None
    flows: Mapping[str, Json] | None = None

    def children(self, shape: Json) -> list[Json]:
        """Bottom first."""
        children = [self.objects[key] for key in shape.get("shapes") or () if key in self.objects]
        if not shape.get("layout"):
            return children
        if shape["layout"] != "flex" or not str(shape.get("layoutFlexDir")).endswith("reverse"):
            children.reverse()
        return sorted(children, key=lambda child: child.get("layoutItemZIndex") or 0)

    @property
    def top_level(self) -> list[Json]:
        return self.children(self.objects.get(ROOT, {}))

    @property
    def boards(self) -> list[Json]:
        return [shape for shape in self.top_level if shape.get("type") == "frame"]

    def picture_references(self) -> dict[str, Json]:
        """The id, size and type of each picture in use."""
        found: dict[str, Json] = {}
        for shape in self.objects.values():
            images = [fill.get("fillImage") for fill in shape.get("fills") or ()]
            images += [stroke.get("strokeImage") for stroke in shape.get("strokes") or ()]
            found |= {image["id"]: image for image in (*images, shape.get("metadata")) if image}
        return found


@dataclass(frozen=True)
class PenpotFile:
    id: str
    name: str
    pages: list[Page]
    picture: Callable[[str], bytes | None] = lambda key: None
    colors: Sequence[Json] = ()  # of its library; they are written, but not read


@contextmanager
def well_formed(what: str) -> Iterator[None]:
    try:
        yield
    except BridgeError:
        raise
    except (*MALFORMED, ValueError, ArithmeticError, RecursionError, struct.error) as error:
        raise InvalidDesign(f"{what} is damaged ({type(error).__name__}: {error!s:.80})") from None


def is_file_reply(document: object) -> bool:
    """Whether parsed JSON is Penpot's answer to `get-file` or `get-file-fragment`, in JSON or in Transit."""
    if isinstance(document, list):
        return document[:1] == ["^ "] and "~:data" in document
    data = document.get("data") or document.get("~:data") if isinstance(document, dict) else None
    return isinstance(data, dict) and any(
        key in data for key in ("pagesIndex", "~:pages-index", "objects", "~:objects")
    )


def from_reply(document: Any) -> PenpotFile:
    if not is_file_reply(document):
        raise InvalidDesign("not a reply to Penpot's get-file: it has no data.pagesIndex")
    with well_formed("the reply"):
        if isinstance(document, list) or "~:data" in document:
            document = transit.decode(document)
        data = document["data"]
        pages = [data] if "objects" in data else [data["pagesIndex"][key] for key in data["pages"]]
        if not all(isinstance(page, dict) and "objects" in page for page in pages):
            raise InvalidDesign("the reply holds pointers in place of its pages; call get-file without `features`")
        return PenpotFile(document.get("id", ""), document.get("name", ""), [_page(p, p["objects"]) for p in pages])


def _page(page: Json, objects: Mapping[str, Json]) -> Page:
    background = page.get("background") or (page.get("options") or {}).get("background")
    return Page(page.get("id", ""), page.get("name", ""), objects, background, page.get("flows"))


class _Shapes(Mapping[str, Json]):
    """Parsed when first used: an archive has one member for each shape of every page."""

    def __init__(self, archive: Archive, members: dict[str, str]) -> None:
        self._archive, self._members, self._parsed = archive, members, dict[str, Json]()

    def __getitem__(self, key: str) -> Json:
        if key not in self._parsed:
            self._parsed[key] = _member(self._archive, self._members[key])
        return self._parsed[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._members)

    def __len__(self) -> int:
        return len(self._members)


def _member(archive: Archive, name: str) -> Json:
    with well_formed(f"the archive's {name!r:.140}"):
        return dict(json.loads(archive.required(name)))


def file_ids(data: bytes) -> list[str]:
    """Of an archive that `from_archive` has accepted, in its order."""
    return [entry["id"] for entry in _member(Archive(data, "the archive"), "manifest.json")["files"]]


def from_archive(data: bytes) -> PenpotFile:
    """The first file of the archive. Those after it are its libraries."""
    if not is_zip(data):
        raise InvalidDesign(f"not a .penpot archive of version 3, which is a ZIP; if it is older, {_OLD_FORMATS}")
    archive = Archive(data, "the archive")
    manifest = _member(archive, "manifest.json")
    if manifest.get("type") != "penpot/export-files":
        raise InvalidDesign(f"not a .penpot archive of version 3; if it is older, {_OLD_FORMATS}")
    with well_formed("the archive"):
        libraries = {library for _, library in manifest.get("relations") or ()}
        entry = min(manifest["files"], key=lambda entry: entry["id"] in libraries)
        pages: list[Json] = []
        shapes: dict[str, dict[str, str]] = {}
        for name in archive:
            if (found := _PAGE_MEMBER.fullmatch(name)) and found[1] == entry["id"]:
                if found[3]:
                    shapes.setdefault(found[2], {})[found[3]] = name
                else:
                    pages.append(_member(archive, name) | {"id": found[2]})
        pages.sort(key=lambda page: page.get("index", 0))
    stored = {name.partition(".")[0]: name for name in archive if not name.endswith(".json")}

    def picture(key: str) -> bytes | None:
        records = (f"files/{file['id']}/media/{key}.json" for file in manifest["files"])
        record = next((_member(archive, name) for name in records if name in archive), {})
        name = stored.get(f"objects/{record.get('mediaId')}")
        return archive[name] if name else None

    loaded = [_page(page, _Shapes(archive, shapes.get(page["id"], {}))) for page in pages]
    return PenpotFile(entry["id"], entry.get("name", ""), loaded, picture)


def to_archive(file: PenpotFile) -> bytes:
    entry = {"id": file.id, "name": file.name, "features": FEATURES}
    manifest = {"type": "penpot/export-files", "version": 1, "generatedBy": f"bridge/{__version__}"}
    records: dict[str, Json] = {
        "manifest.json": manifest | {"files": [entry], "relations": []},
        f"files/{file.id}.json": entry
        | {"version": DATA_VERSION, "isShared": False, "options": {"componentsV2": True}},
    }
    records |= {f"files/{file.id}/colors/{entry['id']}.json": entry for entry in file.colors}
    pictures = {}
    for index, page in enumerate(file.pages):
        folder = f"files/{file.id}/pages/{page.id}"
        records[f"{folder}.json"] = _page_fields(page) | {"index": index}
        records |= {f"{folder}/{key}.json": shape for key, shape in page.objects.items()}
        for key, image in page.picture_references().items():
            if (data := file.picture(key)) is None:
                continue
            stored, kind = stable_id(f"stored {key}"), image.get("mtype", "image/png")
            records[f"files/{file.id}/media/{key}.json"] = {
                "id": key, "mediaId": stored, "name": image.get("name") or "picture", "mtype": kind,
                "width": image["width"], "height": image["height"], "isLocal": True,
            }  # fmt: skip
            records[f"objects/{stored}.json"] = {
                "id": stored, "size": len(data), "contentType": kind, "bucket": "file-media-object",
            }  # fmt: skip
            pictures[f"objects/{stored}.{_EXTENSIONS.get(kind, 'bin')}"] = data
    return pack({name: json.dumps(record).encode() for name, record in records.items()} | pictures)


def to_reply(file: PenpotFile) -> Json:
    index = {page.id: _page_fields(page) | {"objects": dict(page.objects)} for page in file.pages}
    data = {"id": file.id, "pages": list(index), "pagesIndex": index}
    return {"id": file.id, "name": file.name, "revn": 0, "vern": 0, "features": FEATURES, "data": data}


def _page_fields(page: Page) -> Json:
    optional = {"background": page.background, "flows": page.flows}
    return {"id": page.id, "name": page.name} | {name: value for name, value in optional.items() if value}
