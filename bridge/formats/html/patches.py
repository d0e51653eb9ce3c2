"""Makes a design look like Chromium's screenshot, with pixels that hide no word which the screenshot shows."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from bridge.design import Design, Element, Text, fidelity, render
from bridge.design.assets import Pixels
from bridge.formats.context import Builder, PendingRaster
from bridge.formats.html import letters
from bridge.formats.html.letters import Mask, Pictures

_MOST_PATCHES, _PATCH_REACH = 20, 4


@dataclass(frozen=True)
class Words:
    """A text of the page, and not a shadow of one."""

    text: Text
    selectors: tuple[str, ...]  # of the elements that hold it
    is_tinted: bool = False  # its colours are not those of its style, so only a picture of it tells them


def finished(built: Builder, items: Sequence[Element | Words], whole: bytes, wordless: Callable[[], bytes]) -> Design:
    """Paint is mended first, by a screenshot without the words, so that they can lie over its patches."""
    design = _of(built, items)
    if any(isinstance(one, Words) and one.is_tinted for one in items) or _wrong(design, whole, built).any():
        has_words = any(isinstance(one, Words) for one in items)
        return _mended(built, items, whole, wordless() if has_words else whole)
    return design


def _of(built: Builder, items: Sequence[Element | Words]) -> Design:
    built.items.clear()
    for item in items:
        built.add(item.text if isinstance(item, Words) else item)
    return built.finish()


def _wrong(design: Design, screenshot: bytes, built: Builder) -> Mask:
    likeness, blame = fidelity.measure(design, screenshot, built.context.fonts)
    if likeness >= fidelity.TRUSTED:
        return np.zeros(blame.shape, bool)
    return np.asarray(ndimage.binary_dilation(blame > 0.2, iterations=_PATCH_REACH))


def _mended(built: Builder, items: Sequence[Element | Words], whole: bytes, wordless: bytes) -> Design:
    fonts, pictures = built.context.fonts, Pictures(fidelity.on_white(whole), fidelity.on_white(wordless))
    wrong = _wrong(_of(built, [one for one in items if not isinstance(one, Words)]), wordless, built)
    size, inked = (wrong.shape[1], wrong.shape[0]), np.zeros_like(wrong)
    below, above = list[Element | Words](), list[Element]()
    for item in items:
        if isinstance(item, Words):
            ink = letters.ink_of(item.text, fonts, size)
            inked[ink.rows, ink.columns] = True
            if item.is_tinted or wrong[ink.rows, ink.columns].any():
                above += filter(None, [letters.as_shown(item.text, ink, pictures, fonts)])
                continue
        below.append(item)
    mended = [*below, *_patches(built, pictures.wordless, wrong), *above]
    design = _of(built, mended)
    if not (wrong := _wrong(design, whole, built)).any():
        return design
    pixels = pictures.whole.copy()
    # Where both have a letter, the patch only tints it. A letter that Chromium lacks must be hidden outright.
    lettered = ndimage.binary_dilation((pictures.whole != pictures.wordless).any(axis=-1))
    near = ndimage.binary_dilation(inked & lettered, iterations=2 * _PATCH_REACH)
    thin = wrong & near & (lettered | ~inked)
    pixels[thin] = _thinnest(render.render(design, size, fonts)[thin], pixels[thin])
    return _of(built, [*mended, *_patches(built, pixels, wrong)])


def _thinnest(old: Pixels, new: Pixels) -> Pixels:
    """The most transparent pixels that turn the old into the new."""
    start, step = old[:, :3].astype(np.float32), new[:, :3].astype(np.float32) - old[:, :3]
    alpha = (abs(step) / np.maximum(1, np.where(step > 0, 255 - start, start))).max(axis=1, keepdims=True)
    return np.hstack([start + step / np.maximum(alpha, 1e-6), 255 * alpha]).round().clip(0, 255).astype(np.uint8)


def _patches(built: Builder, pixels: Pixels, wrong: Mask) -> list[Element]:
    parts, count = ndimage.label(wrong)
    masks = (parts == number for number in range(1, count + 1)) if count <= _MOST_PATCHES else [wrong]
    pending = PendingRaster("", "what Chromium draws differently")
    rasters = (built.raster(pending, np.dstack([pixels[..., :3], pixels[..., 3] * mask])) for mask in masks)
    return [one for one in rasters if one]
