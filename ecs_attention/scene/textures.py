"""Textures as the renderers read them: square, a power of two wide, with all their halvings in one flat run."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

_MAX_POWER = 10  # an agent's whole view is 256 pixels wide


def packed_colours(colours: NDArray[np.floating]) -> NDArray[np.int32]:
    """RGBA in 0..1 as one integer each, red in the lowest byte."""
    octets = (np.clip(colours, 0, 1) * 255 + 0.5).astype(np.uint8, order="C")
    return np.asarray(octets.view(np.int32)[..., 0])


def mip_chain(image: NDArray[np.uint8]) -> tuple[NDArray[np.int32], int]:
    """The texels of an RGBA image and of its halvings down to one texel, and the power of two of its width."""
    power = min(_MAX_POWER, (max(image.shape[:2]) - 1).bit_length())
    # Band by band, because Pillow would otherwise blacken what is transparent, and a material may ignore alpha.
    bands = [
        band.resize((1 << power, 1 << power), Image.Resampling.BILINEAR) for band in Image.fromarray(image).split()
    ]
    levels = [np.stack([np.asarray(band.reduce(1 << level)) for band in bands], axis=-1) for level in range(power + 1)]
    return np.concatenate([level.view(np.int32).ravel() for level in levels]), power
