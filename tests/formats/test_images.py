import struct
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image

from ecs_attention.errors import InputError
from ecs_attention.formats.images import read_image

pytestmark = pytest.mark.filterwarnings("error")


def saved(image, path, **options):
    image.save(path, **options)
    return read_image(path)


@given(arrays(np.uint8, st.tuples(st.integers(1, 5), st.integers(1, 5), st.just(4))))
def test_rgba_comes_back_unchanged(tmp_path_factory, pixels):
    read = saved(Image.fromarray(pixels), tmp_path_factory.getbasetemp() / "any.png")
    np.testing.assert_array_equal(read, pixels, strict=True)


@pytest.mark.parametrize(
    ("mode", "value", "suffix", "rgba"),
    [
        ("1", 1, "png", [255, 255, 255, 255]),
        ("L", 90, "png", [90, 90, 90, 255]),
        ("LA", (90, 7), "png", [90, 90, 90, 7]),
        ("RGB", (1, 2, 3), "bmp", [1, 2, 3, 255]),
        ("I;16", 100 * 257, "png", [100, 100, 100, 255]),
        ("I;16", 100 * 257, "pgm", [100, 100, 100, 255]),
        ("F", 0.2, "tiff", [51, 51, 51, 255]),
        ("CMYK", (255, 0, 0, 0), "jpg", [0, 255, 255, 255]),
    ],
)
def test_modes(tmp_path, mode, value, suffix, rgba):
    assert saved(Image.new(mode, (3, 2), value), tmp_path / f"a.{suffix}").tolist() == [[rgba] * 3] * 2


def test_transparent_palette_entry(tmp_path):
    image = Image.frombytes("P", (2, 1), bytes([0, 1]))
    image.putpalette([9, 8, 7, 6, 5, 4])
    assert saved(image, tmp_path / "a.png", transparency=1).tolist() == [[[9, 8, 7, 255], [6, 5, 4, 0]]]


def test_exif_orientation(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6  # turn clockwise to view
    image = Image.frombytes("L", (2, 1), bytes([10, 20]))
    assert saved(image, tmp_path / "a.png", exif=exif)[..., 0].tolist() == [[10], [20]]


def png_header(width, height):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    size = struct.pack(">II5B", width, height, 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR" + size) + chunk(b"IDAT")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "cannot be read"),
        (b"", "not a readable image"),
        (b"some text", "not a readable image"),
        (png_header(8, 8), "cannot be decoded"),
        (png_header(10_001, 10_000), "100 megapixels"),
        (png_header(90_000, 90_000), "100 megapixels"),
    ],
)
def test_bad_files(tmp_path, content, cause):
    path = tmp_path / "bad.png"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(InputError, match=rf"^.*bad\.png: .*{cause}.*; .*\Z"):
        read_image(path)
