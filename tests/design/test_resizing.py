import numpy as np
import PIL.Image
import pytest

from bridge.design import assets


@pytest.mark.parametrize("size", [(256, 255), (90, 256), (256, 256)])
def test_a_resized_picture_has_pillows_pixels_for_every_level_and_alpha(size):
    levels, alphas = np.indices((256, 256), np.uint8)
    pixels = np.dstack([levels, 255 - levels, levels // 2, alphas])
    wanted = assets.to_skia(np.asarray(PIL.Image.fromarray(pixels).resize(size, PIL.Image.Resampling.BILINEAR)))
    assert assets.load_resized(assets.to_uri(assets.encode_png(pixels)), *size).tobytes() == wanted.tobytes()
