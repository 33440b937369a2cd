"""Draw the textures of the bundled worlds: `python scripts/make_textures.py`."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

FOLDER = Path(__file__).parents[1] / "worlds" / "textures"


def canvas(width, height, colour):
    image = Image.new("RGBA", (width, height), colour)
    return image, ImageDraw.Draw(image)


def courses(colour, joint, rows, length, spread, seed):
    """Staggered blocks that tile: paving or boards."""
    image, draw = canvas(128, 128, joint)
    random, height = np.random.default_rng(seed), 128 // rows
    for row in range(rows):
        for left in range(row % 2 * length // 2, 128, length):
            shade = tuple(
                int(channel * factor) for factor in [1 + random.uniform(-spread, spread)] for channel in colour
            )
            for x in (left, left - 128):
                draw.rectangle([x + 1, row * height + 1, x + length - 1, (row + 1) * height - 1], shade)
    return image


def storey():
    """One window in a pale wall, which takes its building's colour."""
    image, draw = canvas(128, 128, "#f4f4f4")
    draw.rectangle([0, 122, 127, 127], "#dcdcdc")
    draw.rectangle([34, 22, 93, 96], "#ffffff")
    draw.rectangle([30, 96, 97, 101], "#cfcfcf")
    for left in (39, 66):
        for top, bottom in ((27, 50), (55, 92)):
            draw.rectangle([left, top, left + 22, bottom], "#56697d")
    return image


def shop_front():
    image, draw = canvas(256, 96, "#3a3633")
    random = np.random.default_rng(3)
    for left in (8, 156):
        draw.rectangle([left, 10, left + 91, 78], "#a9bfc6")
        for x in range(left + 6, left + 82, 16):
            colour = tuple(random.integers(70, 220, 3).tolist())
            draw.rectangle([x, 78 - int(random.integers(12, 40)), x + 11, 78], colour)
    draw.rectangle([110, 10, 145, 95], "#6b4a2e")
    draw.rectangle([115, 16, 140, 58], "#a9bfc6")
    return image


def sign(text, ground, ink, size=(256, 64)):
    image, draw = canvas(*size, ground)
    draw.rectangle([3, 3, size[0] - 4, size[1] - 4], outline=ink, width=2)
    font = ImageFont.load_default(42)
    draw.text((size[0] / 2, size[1] / 2), text, ink, font, anchor="mm", align="center", stroke_width=1)
    return image


def landscape():
    image, draw = canvas(128, 96, "#3b2614")
    draw.rectangle([6, 6, 121, 89], "#f0c987")
    draw.ellipse([78, 18, 102, 42], "#e2572b")
    draw.polygon([(6, 70), (38, 36), (70, 66), (92, 52), (121, 72), (121, 89), (6, 89)], "#47634a")
    return image


def match():
    image, draw = canvas(128, 72, "#2f9e44")
    draw.rectangle([5, 5, 122, 66], outline="white")
    draw.line([64, 5, 64, 66], "white")
    draw.ellipse([52, 24, 76, 48], outline="white")
    for index, (x, y) in enumerate(np.random.default_rng(1).uniform((10, 10), (116, 58), (12, 2))):
        draw.rectangle([x, y, x + 2, y + 5], ("#d61f1f", "#1f3fd6")[index % 2])
    return image


def dartboard():
    image, draw = canvas(128, 128, (0, 0, 0, 0))
    draw.ellipse([0, 0, 127, 127], "#161616")
    for inset, colours in ((12, ("#c22", "#284")), (18, ("#161616", "#e8dcb8")), (56, ("#c22", "#c22"))):
        for sector in range(20):
            draw.pieslice([inset, inset, 127 - inset, 127 - inset], 18 * sector, 18 * sector + 18, colours[sector % 2])
    return image


def railing():
    image, draw = canvas(64, 64, (40, 44, 48, 0))
    for left in range(4, 64, 16):
        draw.rectangle([left, 0, left + 3, 63], (40, 44, 48))
    for top in (0, 54):
        draw.rectangle([0, top, 63, top + 4], (40, 44, 48))
    return image


TEXTURES = {
    "paving": courses((186, 180, 170), "#9b968d", 4, 64, 0.04, 1),
    "boards": courses((128, 88, 54), "#4a3220", 8, 128, 0.1, 2),
    "storey": storey(),
    "shop-front": shop_front(),
    "bakery": sign("BAKERY", "#f3e3bd", "#7a3b12"),
    "books": sign("BOOKS", "#173f5f", "#f5f0e1"),
    "cafe": sign("CAFE", "#1e5b3a", "#fdf6dd"),
    "open": sign("OPEN", "#1a0d1f", "#ff4fa3", (160, 64)),
    "sale": sign("BIG\nSALE", "#d8201f", "#ffffff", (128, 176)),
    "exit": sign("< EXIT", "#0b7a3b", "#ffffff", (192, 64)),
    "landscape": landscape(),
    "match": match(),
    "dartboard": dartboard(),
    "railing": railing(),
}

if __name__ == "__main__":
    for name, texture in TEXTURES.items():
        texture.save(FOLDER / f"{name}.png", optimize=True)
