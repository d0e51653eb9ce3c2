"""What a crew's `.penpot` file must hold, whichever canvas made it."""

import io
import json
import zipfile

import numpy as np
import pytest
from PIL import Image, ImageFilter

from bridge.crew.flattening import flattened
from bridge.crew.layers import Board, Picture, Words
from bridge.design import render
from bridge.formats.penpot.file import ROOT, from_archive
from tests.penpot.fake import inspect_shapes


def library_of(archive):
    with zipfile.ZipFile(io.BytesIO(archive)) as members:
        colors = [json.loads(members.read(name)) for name in members.namelist() if "/colors/" in name]
    return {color["id"]: color for color in colors}


def pairs(page, layer, shape):
    yield layer, shape
    for child, drawn in zip(getattr(layer, "children", ()), page.children(shape), strict=True):
        assert drawn["parentId"] == drawn["frameId"] == shape["id"]
        yield from pairs(page, child, drawn)


def assert_holds(archive, document, within):
    """`within` is how far, in pixels, a shape may be from its layer. With None, its box and its font may be any."""
    file, library = from_archive(archive), library_of(archive)
    (page,) = file.pages
    assert [result["refused"] for result in inspect_shapes(list(page.objects.values())) if result["refused"]] == []
    assert sorted(color["name"] for color in library.values()) == sorted(document.palette)
    boards = {screen.name: board for screen, board in zip(document.screens, page.top_level, strict=True)}
    assert [flow["startingFrame"] for flow in page.flows.values()] == [page.boards[0]["id"]]
    seen, right = {ROOT}, -1

    def assert_paints(paints, ink, prefix):
        assert [paint[f"{prefix}Color"].lower() for paint in paints] == ([ink.color[:7]] if ink else [])
        if ink and document.palette.get(ink.name) == ink.color:
            assert library[paints[0][f"{prefix}ColorRefId"]]["name"] == ink.name
            assert paints[0][f"{prefix}ColorRefFile"] == file.id
        elif ink:
            assert f"{prefix}ColorRefId" not in paints[0]

    for screen in document.screens:
        origin = boards[screen.name]["selrect"]
        assert origin["x"] > right
        right = origin["x2"]
        for layer, shape in pairs(page, screen, boards[screen.name]):
            seen.add(shape["id"])
            box = shape["selrect"]
            found = box["x"] - origin["x"], box["y"] - origin["y"], box["width"], box["height"]
            placed = layer.x, layer.y, layer.width, layer.height
            assert not within or found == pytest.approx(placed, abs=within), layer.name
            assert shape["name"] == layer.name
            assert (shape.get("layoutItemHSizing") == "fill") == (layer.across == "fill")
            links = [interaction["destination"] for interaction in shape.get("interactions", ())]
            assert links == ([boards[layer.link]["id"]] if layer.link else [])
            if isinstance(layer, Words):
                runs = [paragraph["children"][0] for paragraph in shape["content"]["children"][0]["children"]]
                assert "\n".join(run["text"] for run in runs) == layer.text
                assert not within or (runs[0]["fontFamily"], runs[0]["fontWeight"]) == (layer.font, str(layer.weight))
                assert shape["growType"] != "fixed"
                assert_paints(runs[0]["fills"], layer.ink, "fill")
            elif isinstance(layer, Picture):
                assert file.picture(shape["fills"][0]["fillImage"]["id"]) == layer.data
            else:
                assert_paints(shape["fills"], layer.fill, "fill")
                assert_paints(shape.get("strokes", ()), layer.stroke, "stroke")
            if isinstance(layer, Board):
                assert shape.get("layoutFlexDir") == layer.direction
                assert bool(shape.get("showContent")) == (layer is not screen)
    assert seen == set(page.objects)


def share_unlike(png, screen):
    """Of the pixels, against the layers as bridge draws them. One may be a pixel away: Penpot rounds baselines."""
    expected = render.render_png(flattened(screen), (round(screen.width), round(screen.height)))
    pictures = [Image.open(io.BytesIO(data)).convert("RGB") for data in (expected, png)]
    unlike = 0
    for one, other in (pictures, pictures[::-1]):
        low, high = (np.asarray(other.filter(near(3)), int) for near in (ImageFilter.MinFilter, ImageFilter.MaxFilter))
        unlike |= ((np.asarray(one) < low - 96) | (np.asarray(one) > high + 96)).any(axis=2)
    return unlike.mean()
