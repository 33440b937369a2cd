"""The saliency model in plain SciPy, one image at a time, written from its description."""

import numpy as np
from scipy import ndimage

from ecs_attention.models.saliency import conspicuity as model
from ecs_attention.models.saliency.pyramids import GABOR_REACH, GABOR_SIGMA, GABOR_WAVELENGTH, ORIENTATIONS


def halved(level):
    for axis in (0, 1):
        level = ndimage.correlate1d(level, np.array([1, 3, 3, 1]) / 8, axis, mode="nearest", origin=-1)
    return level[::2, ::2]


def retina(image):
    level = image.astype(float)
    while len(level) > 64:
        level = np.floor(halved(level) + 0.5)
    return level


def pyramid(level):
    return [level, *pyramid(halved(level))] if len(level) > 1 else [level]


def gabor_energy(level, degrees):
    """For lines at an angle counter-clockwise from level, in an image whose rows run downward."""
    offsets = np.arange(-GABOR_REACH, GABOR_REACH + 1)
    envelope = np.exp(-(offsets**2) / (2 * GABOR_SIGMA**2))
    envelope /= envelope.sum()

    def along(share):
        wave = np.exp(2j * np.pi * share * offsets / GABOR_WAVELENGTH)
        return envelope * (wave - np.sum(envelope * wave)) if abs(share) > 1e-9 else envelope

    kernel = np.outer(along(np.cos(np.radians(degrees))), along(np.sin(np.radians(degrees))))
    return np.hypot(*(ndimage.correlate(level, part, mode="nearest") for part in (kernel.real, kernel.imag)))


def amplification(values, floor):
    highest = values.max()
    earlier = np.array([[1, 1, 0], [1, 0, 0], [1, 0, 0]], bool)  # of two equal neighbours, only one is a peak
    before, after = (ndimage.maximum_filter(values, footprint=each, mode="constant") for each in (earlier, ~earlier))
    peaks = values[(values > before) & (values >= after) & (values > model.PEAK_SHARE * highest)]
    count = len(peaks)
    rivalry = (peaks.sum() - highest) / (count * highest) if count else 0
    return (1 - rivalry) ** 2 / max(highest, floor)


def amplified(values, floor=model.SUM_FLOOR):
    return values * amplification(values, floor)


def feature_maps(levels, floor, rectify=False):
    """Six 16x16 maps. `levels` starts at level 2."""
    for centre in (0, 1, 2):
        for above in (3, 4):
            around = ndimage.zoom(levels[centre + above], 2**above, order=1, mode="nearest", grid_mode=True)
            difference = levels[centre] - around
            contrast = np.maximum((difference if rectify else abs(difference)) - model.NOISE * floor, 0)
            yield pyramid(amplified(contrast, floor))[2 - centre]


def conspicuity(image):
    red, green, blue = np.moveaxis(retina(image) / 255, -1, 0)
    brightest = np.maximum(np.max([red, green, blue], axis=0), model.DARK)
    intensity = pyramid((red + green + blue) / 3)
    opponents = (red - green) / brightest, (blue - np.minimum(red, green)) / brightest
    colour = sum(sum(feature_maps(pyramid(each), model.COLOUR_FLOOR)) for each in opponents)
    orientations = (
        sum(feature_maps([gabor_energy(level, angle) for level in intensity], model.ORIENTATION_FLOOR, True)) / 6
        for angle in ORIENTATIONS
    )
    sums = sum(feature_maps(intensity, model.INTENSITY_FLOOR)) / 6, colour / 6, sum(map(amplified, orientations))
    return np.array([amplified(each) for each in sums])
