"""Inserts and changes pictures."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from bridge.apps.gui_expert import outlines
from bridge.apps.gui_expert.builder import Expert
from bridge.apps.impress.expert import paints
from bridge.apps.impress.expert.dialogs import SIDEBAR, Dialog, fill_field, transparency
from bridge.apps.impress.expert.placing import Placing
from bridge.apps.impress.expert.shapes import Shapes
from bridge.apps.impress.expert.slide import Held, Slide
from bridge.design import Image, Shape, assets, geometry, paths
from bridge.design.model import Crop
from bridge.design.paths import Bounds
from bridge.formats.figures import shapes_of
from bridge.formats.slides import picture_parts
from bridge.formats.slides.outlines import figure_of
from bridge.formats.slides.pictures import natural_size

_INSERT = (678, 44)  # on the standard toolbar
_STRETCHED = 2  # its place in the list of a fill's styles
_MOST_CUT = 0.9  # of a side, by the Crop dialog's two fields together


@dataclass
class HeldPicture(Held):
    """One with a clip is a shape that the picture fills, and its `frame` is that of the whole picture."""

    element: Image
    size: tuple[float, float] = (1, 1)  # of the whole picture, in the points that its crop is counted in
    mirrored: bool = False


def _cropped(image: Image) -> Image | None:
    """As far as it can be, a clip is a crop."""
    return picture_parts.cropped(image) if image.clip else image


def _frame(image: Image) -> Bounds:
    x, y, width, height = outlines.whole_picture(image) if image.clip else (0, 0, image.width, image.height)
    return image.x + x, image.y + y, width, height


def _cuts(crop: Crop, size: tuple[float, float]) -> list[list[float]]:
    """From the left and the right, and from the top and the bottom."""
    shares = (crop.x, 1 - crop.x - crop.width), (crop.y, 1 - crop.y - crop.height)
    return [[round(max(0, share * side), 1) for share in pair] for pair, side in zip(shares, size, strict=True)]


def as_written(image: Image, uri: str) -> HeldPicture:
    image, size = _cropped(image) or image, natural_size(assets.portable(uri)[0])
    angle = image.rotation + 180 * image.flip_y
    return HeldPicture(image, _frame(image), angle, size=size, mirrored=image.flip_x != image.flip_y)


def can_change(held: HeldPicture, new: Image, same_picture: bool) -> bool:
    old, cut = held.element, _cropped(new)
    if not cut:
        return False
    if not (old.clip or cut.clip):
        return True
    if not (old.clip and cut.clip and same_picture and old.opacity == cut.opacity and picture_parts.is_upright(cut)):
        return False
    ours, wanted = (
        np.array([(p.x(), p.y()) for p in picture_parts.filled_outline(one).getPoints()]) for one in (old, cut)
    )
    ours = (ours - _frame(old)[:2]) / _frame(old)[2:] * _frame(cut)[2:] + _frame(cut)[
        :2
    ]  # as Position and Size leaves it
    return ours.shape == wanted.shape and bool(np.allclose(ours, wanted, atol=1))


class Pictures:
    def __init__(self, expert: Expert, slide: Slide, placing: Placing, shapes: Shapes) -> None:
        self._expert, self._hands, self._slide = expert, expert.hands, slide
        self._placing, self._shapes = placing, shapes

    def _pixels(self, image: Image) -> tuple[int, int]:
        picture = assets.load(self._expert.target.assets[image.asset])
        return picture.width(), picture.height()

    async def add(self, image: Image, file: str) -> None:
        image = _cropped(image) or image
        if image.clip and picture_parts.is_upright(image):
            await self._add_as_fill(image, file)
            return
        if image.clip:
            self._expert.leave_out("the clip")
        self._slide.deselect()  # or the picture might replace what is selected
        self._hands.click(_INSERT)
        await self._expert.pick_file(file)
        design, size = self._expert.target, self._pixels(image)
        width, height = min(size[0], design.width), min(size[1], design.height)
        frame = (design.width - width) / 2, (design.height - height) / 2, width, height
        self._slide.add(held := HeldPicture(image.but(crop=None, clip=None, opacity=1), frame, size=size))
        await self._adjust(held, image.but(clip=None), sure=False)

    async def change(self, held: HeldPicture, new: Image, file: str | None) -> None:
        """`file` is another picture for it."""
        new = _cropped(new) or new
        if new.clip:
            await self._placing.place(held, _frame(new))
            held.element = new
            return
        if file:
            await self._hands.menu("Format", "Image", "Replace...")
            await self._expert.pick_file(file)
            old, crop = held.size, held.element.crop or Crop()
            held.size = self._pixels(new)
            across, down = old[0] / held.size[0], old[1] / held.size[1]  # the lengths that were cut off stay
            kept = crop.but(x=crop.x * across, width=1 - (1 - crop.width) * across)
            held.element = held.element.but(crop=kept.but(y=crop.y * down, height=1 - (1 - crop.height) * down))
        await self._adjust(held, new, sure=not file)

    async def _adjust(self, held: HeldPicture, new: Image, sure: bool) -> None:
        old, placing, frame = held.element, self._placing, _frame(new)
        recrops = (old.crop or Crop()) != (new.crop or Crop())
        mirrors = held.mirrored != (new.flip_x != new.flip_y)
        if recrops or mirrors or not sure:
            await placing.turn(held, 0)
        if recrops:
            await self._crop(held, new.crop or Crop())
        if recrops or not sure:
            await placing.place(held, frame, sure=False)
        if mirrors:
            await self._hands.menu("Format", "Flip", "Vertically" if new.flip_y else "Horizontally")
            held.mirrored, held.angle = not held.mirrored, 180 * new.flip_y
        await placing.place_turned(held, frame, new.rotation + 180 * new.flip_y)
        if transparency(old.opacity) != transparency(new.opacity):
            label = await self._hands.find("Contrast:", SIDEBAR)
            fill_field(self._hands, (label.left + 130, label.bottom + 30), transparency(new.opacity))
            self._hands.press("ctrl+F6")
        held.element = new

    async def _crop(self, held: HeldPicture, new: Crop) -> None:
        """Each field is limited by what the opposite one holds at that moment, so a far move begins from no crop."""
        old = held.element.crop or Crop()
        blocked = new.x + 1 - old.x - old.width > _MOST_CUT or new.y + 1 - old.y - old.height > _MOST_CUT
        for before, after in pairwise((old, *[Crop()] * blocked, new)):
            dialog = await Dialog.opening(self._hands, "Format", "Image", "Crop Dialog...")
            left, top = (await dialog.find("Left:")).after(55)
            for row, (was, cuts) in enumerate(zip(_cuts(before, held.size), _cuts(after, held.size), strict=True)):
                if was != cuts:  # Tab leads from the first two fields to the preview
                    fill_field(self._hands, (left, top + 80 * row), *cuts, end="\t")
            await dialog.accept()

    async def _add_as_fill(self, image: Image, file: str) -> None:
        """A fill is stretched over its shape's bounds. For a crop, a line without area gives it the picture's."""
        hands, slide, frame = self._hands, self._slide, _frame(image)
        outline = figure_of(paths.parse(image.clip or ""))
        held = await self._shapes.draw(shapes_of(outline, geometry.placement(image), "#000000", None)[0])
        dialog = await Dialog.opening(hands, *paints.OBJECT_MENU, "Area...")
        await hands.choose("Image", await paints.area_choices(dialog))
        await hands.choose("Add / Import", dialog.area)
        await self._expert.pick_file(file)
        hands.enter(f"{file} {len(slide.held)}")  # the name that Impress asks for must be new
        dialog.choose((await dialog.find("Style:")).below(20), _STRETCHED)
        await paints.accept_area(hands, dialog, transparency(image.opacity) or None)
        if (image.crop or Crop()) != Crop():
            held.element = held.element.but(fill="#000000")
            x, y, width, height = frame
            line = await self._shapes.draw(Shape(shape="line", x=x, y=y, width=width, height=height))
            line.element = line.element.but(stroke=paints.NEW_LINE.but(width=1))
            await slide.bring_into_view()
            hands.click(slide.point_on(held) or slide.area.centre, holding="shift")
            hands.press("ctrl+shift+k")
            slide.held.pop()
        slide.held.pop()
        slide.add(HeldPicture(image, frame))
