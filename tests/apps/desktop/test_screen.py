"""The desktop's own encoders, on a framebuffer that the test draws in."""

import io
import struct
import zlib

import numpy as np
import PIL.Image
import pytest

from apps.desktop import jpeg, png
from apps.desktop.faults import NotSetUp
from apps.desktop.screen import FrameBuffer


def decoded(picture):
    return np.asarray(PIL.Image.open(io.BytesIO(picture)))


@pytest.mark.parametrize(("width", "height"), [(1280, 800), (1023, 601), (40, 7)])
def test_each_frame_shows_the_pixels_of_that_moment(tmp_path, width, height):
    path, draw = tmp_path / "screen", np.random.default_rng(width)
    path.write_bytes(struct.pack(">20I", 80, 0, 0, 0, width, height, *[0] * 14) + bytes(width * height * 4))
    pixels = np.memmap(path, np.uint8, "r+", 80, (height, width, 4))
    screen, known = FrameBuffer(path), -1
    for rows in (np.s_[:], np.s_[:1], np.s_[-1:], np.s_[height // 3 : height // 2]):
        pixels[rows] = draw.integers(256, size=pixels[rows].shape)
        serial, picture = screen.frame("png", known)
        assert serial > known and (decoded(picture) == pixels[..., 2::-1]).all()
        zlib.decompress(picture[41:-16])  # Pillow stops before the checksum
        PIL.Image.fromarray(pixels[..., 2::-1]).save(expected := io.BytesIO(), "JPEG", quality=85)
        difference = decoded(screen.frame("jpg", known)[1]).astype(int) - decoded(expected.getvalue())
        assert abs(difference).mean(axis=(1, 2)).max() < 5  # the two round differently; a stale row is off by 50
        assert screen.frame("png", serial) == (serial, None)
        known = serial


@pytest.mark.parametrize("shade", [0, 255, 77])
def test_plain_bands_join_into_one_picture(shade):
    pixels = np.full((96, 1280, 4), shade, np.uint8)
    picture = png.join([png.encode_band(band) for band in np.split(pixels, 3)], 1280, 96)
    assert len(zlib.decompress(picture[41:-16])) == 96 * (1 + 3 * 1280)
    assert (decoded(picture) == shade).all()


@pytest.mark.parametrize(
    ("module", "encode", "load", "package"),
    [(png, png.encode_band, png.load_isal, "libisal2"), (jpeg, jpeg.encode, jpeg.load_turbojpeg, "libturbojpeg0")],
)
def test_a_missing_library_names_its_package(monkeypatch, module, encode, load, package):
    monkeypatch.setattr(module, "_LIBRARY", "libabsent.so.2")
    load.cache_clear()
    with pytest.raises(NotSetUp, match=f"install the package {package}"):
        encode(np.zeros((1, 1, 4), np.uint8))
