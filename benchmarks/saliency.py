"""`ea.saliency_map` against the same model written on OpenCV, on one core: `python benchmarks/saliency.py`.

The images are agents' views of the plaza, and both sides go from uint8 RGB to a 16x16 map.
"""

import argparse

import cv2
import numpy as np
from timing import interleaved, processor

import ecs_attention as ea
from ecs_attention.models.saliency import conspicuity as model
from ecs_attention.models.saliency import pyramids


def gabor_kernels():
    """The even and odd filter for each orientation."""
    blur, straight, slant = (
        np.concatenate([np.conj(half[:0:-1]), half])
        for half in map(pyramids.gabor_taps, np.array([0, 2, 2**0.5]) * np.pi / pyramids.GABOR_WAVELENGTH)
    )
    filters = [np.outer(*pair) for pair in ((straight, blur), (slant, slant), (blur, straight), (slant.conj(), slant))]
    return [(each.real.astype(np.float32), each.imag.astype(np.float32)) for each in filters]


KERNELS = gabor_kernels()
AROUND = np.ones((3, 3), np.uint8)


def pyr_down(image):
    return cv2.pyrDown(image, borderType=cv2.BORDER_REPLICATE)


def centred_down(image):
    """Our filter, which unlike pyrDown keeps the levels centred on each other. It is slower on OpenCV, so it
    is used only to show that the rest of the model is the same."""
    taps = np.array([1, 3, 3, 1], np.float32) / 8
    return cv2.sepFilter2D(image, -1, taps, taps, anchor=(1, 1), borderType=cv2.BORDER_REPLICATE)[::2, ::2].copy()


def pyramid(level, halved):
    levels = [level]
    while len(levels[-1]) > 1:
        levels.append(halved(levels[-1]))
    return levels


def amplification(values, floor):
    highest = cv2.minMaxLoc(values)[1]
    if highest <= 0:
        return 0.0
    peaks = cv2.compare(values, cv2.max(cv2.dilate(values, AROUND), model.PEAK_SHARE * highest), cv2.CMP_GE)
    rivalry = cv2.mean(values, peaks)[0] / highest - 1 / cv2.countNonZero(peaks)
    return (1 - rivalry) ** 2 / max(highest, floor)


def amplified(values, floor=model.SUM_FLOOR):
    return values * amplification(values, floor)


def features(levels, floor, halved, rectify=False):
    total = np.zeros((16, 16), np.float32)
    for centre in range(3):
        for surround in (centre + 3, centre + 4):
            around = cv2.resize(levels[surround], levels[centre].shape)
            contrast = (cv2.subtract if rectify else cv2.absdiff)(levels[centre], around)
            contrast = cv2.max(cv2.subtract(contrast, model.NOISE * floor), 0)
            gain = amplification(contrast, floor)
            while len(contrast) > 16:
                contrast = halved(contrast)
            total = cv2.scaleAdd(contrast, gain / 6, total)
    return total


def opencv_saliency(image, halved=pyr_down):
    red, green, blue = cv2.split(halved(halved(image)).astype(np.float32) / 255)
    brightest = cv2.max(cv2.max(red, green), cv2.max(blue, model.DARK))
    intensity = pyramid((red + green + blue) / 3, halved)
    opponents = (red - green) / brightest, (blue - cv2.min(red, green)) / brightest
    colour = sum(features(pyramid(each, halved), model.COLOUR_FLOOR, halved) for each in opponents)
    orientation = 0
    for pair in KERNELS:
        energy = [
            cv2.magnitude(*(cv2.filter2D(level, -1, each, borderType=cv2.BORDER_REPLICATE) for each in pair))
            for level in intensity
        ]
        orientation += amplified(features(energy, model.ORIENTATION_FLOOR, halved, rectify=True))
    contrast = features(intensity, model.INTENSITY_FLOOR, halved)
    return (amplified(contrast) + amplified(colour) + amplified(orientation)) / 3


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--images", type=int, default=96)
    parser.add_argument("--rounds", type=int, default=9)
    options = parser.parse_args()
    with ea.Simulation.from_world("plaza", renderer="cpu") as sim:
        sim.run(1)
        images = np.ascontiguousarray(sim.look(sim.agents[: options.images]).image)

    cv2.setNumThreads(1)
    residual = cv2.saliency.StaticSaliencySpectralResidual_create()
    contenders = {
        "the model on OpenCV": lambda: [opencv_saliency(image) for image in images],
        "spectral residual": lambda: [residual.computeSaliency(image) for image in images],
        "ours, in a batch": lambda: ea.saliency_map(images, cells=True, threads=1),
        "ours, one by one": lambda: [ea.saliency_map(image, cells=True, threads=1) for image in images],
    }
    seconds = interleaved(contenders, options.rounds)
    pairs = zip(
        (opencv_saliency(image, centred_down) for image in images), contenders["ours, in a batch"](), strict=True
    )
    likeness = np.mean([np.corrcoef(theirs.ravel(), ours.ravel())[0, 1] for theirs, ours in pairs])

    print(f"{processor()}, one thread; OpenCV {cv2.__version__}; {len(images)} images of 256x256")
    print(f"with the same pyramid filter, the two versions' maps correlate at {likeness:.3f}")
    for name, each in seconds.items():
        print(f"{name:22}{each / len(images) * 1e3:8.3f} ms an image {seconds['the model on OpenCV'] / each:7.1f} x")


if __name__ == "__main__":
    main()
