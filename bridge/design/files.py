"""The design's own JSON file."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from bridge.design import assets
from bridge.design.model import Design
from bridge.errors import InvalidDesign, InvalidInput, describe_problems


def parse_design(document: object, folder: Path | None = None) -> Design:
    """Validate decoded JSON and embed its assets. Without a folder, assets must be data: URIs."""
    try:
        design = Design.model_validate(document)
    except ValidationError as error:
        raise InvalidDesign(f"not a valid design: {describe_problems(error.errors())}") from None
    embedded = {}
    for name, link in design.assets.items():
        try:
            embedded[name] = assets.to_uri(assets.read_linked(link, folder))
            assets.load(embedded[name])
        except InvalidInput as error:
            raise type(error)(f"assets.{name}: {error}") from None
    return design.but(assets=embedded)


def read_json(data: bytes, folder: Path | None = None) -> Design:
    try:
        document = json.loads(data)  # bytes, so that UTF-16 and byte-order marks are detected
    except UnicodeDecodeError as error:
        raise InvalidDesign(f"not UTF-8 or UTF-16 (byte {error.start}); save the file as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise InvalidDesign(f"not valid JSON: {error}") from None
    return parse_design(document, folder)


def to_document(design: Design) -> dict[str, Any]:
    return design.model_dump(mode="json", exclude_none=True)


def write_json(design: Design) -> bytes:
    return json.dumps(to_document(design), indent=1, ensure_ascii=False).encode() + b"\n"


def json_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **Design.model_json_schema()}
