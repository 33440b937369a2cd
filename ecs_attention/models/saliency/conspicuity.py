"""The Itti-Koch model from the retina on: 42 feature maps, amplified and summed into conspicuity maps.

Sixteen images go through together, one in each lane; no image's result depends on its neighbours.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ecs_attention.compiled.arrays import aligned_zeros
from ecs_attention.compiled.kernel import Array, inline, kernel, routine
from ecs_attention.compiled.lanes import (
    WIDTH,
    Lanes,
    absolute,
    evens,
    load,
    maximum,
    minimum,
    odds,
    splat,
    store,
    to_float,
    where,
)
from ecs_attention.models.saliency.pyramids import (
    ORIENTATIONS,
    blank_lines,
    blank_pyramids,
    gabor_energy,
    reduce_levels,
    top_of,
)
from ecs_attention.models.saliency.retina import RETINA
from ecs_attention.models.vision.stimuli import CELLS


class Channel(IntEnum):
    INTENSITY = 0
    COLOUR = 1
    ORIENTATION = 2
    MOTION = 3
    FLICKER = 4


IMAGE_CHANNELS = 3  # the first three are read from the image
# A map is scaled up to a peak of 1 only if its peak reaches the floor, so faint contrast stays faint and the
# result has an absolute scale. Contrast under NOISE times the floor is dropped.
INTENSITY_FLOOR, COLOUR_FLOOR, ORIENTATION_FLOOR = 0.2, 0.3, 0.04
NOISE = 0.05
SUM_FLOOR = 0.25  # for a mean of amplified maps
DARK = 0.25  # below this brightness, hue counts for less
PEAK_SHARE = 0.1  # lower peaks than this share of the highest are no rivals to it

_INTENSITY, _RED_GREEN, _BLUE_YELLOW, _FEATURE, _SUM, _ALL_ORIENTATIONS = range(6)


class Workspace(NamedTuple):
    """One worker's scratch."""

    pyramids: Array
    energy: Array
    lines: Array
    colours: Array  # two 16x16 blocks, to turn pixels in lanes into images in lanes
    values: Array  # the same for floats


def blank_workspace() -> Workspace:
    blocks = (aligned_zeros((2, WIDTH, WIDTH), dtype) for dtype in (np.int32, np.float32))
    return Workspace(blank_pyramids(6), blank_pyramids(len(ORIENTATIONS)), blank_lines(), *blocks)


@kernel
def conspicuity_maps(retinas: Array, maps: Array, work: Workspace, worker: int, workers: int) -> None:
    """Fill in the image channels of `maps` (views, channels, 16, 16), and amplify the others in place."""
    pyramids = work.pyramids
    feature, summed, all_orientations = pyramids[_FEATURE], pyramids[_SUM], pyramids[_ALL_ORIENTATIONS]
    for first in range(worker * WIDTH, len(retinas), workers * WIDTH):
        own = maps[first : first + WIDTH]
        _split_channels(retinas[first : first + WIDTH], pyramids, work.colours)
        for channel in (_INTENSITY, _RED_GREEN, _BLUE_YELLOW):
            reduce_levels(pyramids[channel], RETINA, 1)

        _clear(summed)
        _add_features(pyramids[_INTENSITY], INTENSITY_FLOOR, False, feature, summed, work.lines)
        _hand_out(summed, SUM_FLOOR, own, Channel.INTENSITY.value, work.values)

        _clear(summed)
        for channel in (_RED_GREEN, _BLUE_YELLOW):
            _add_features(pyramids[channel], COLOUR_FLOOR, False, feature, summed, work.lines)
        _hand_out(summed, SUM_FLOOR, own, Channel.COLOUR.value, work.values)

        gabor_energy(pyramids[_INTENSITY], work.energy, work.lines)
        _clear(all_orientations)
        for orientation in range(len(work.energy)):
            _clear(summed)
            _add_features(work.energy[orientation], ORIENTATION_FLOOR, True, feature, summed, work.lines)
            _add_scaled(summed, _amplification(summed, CELLS, SUM_FLOOR), all_orientations)
        _hand_out(all_orientations, SUM_FLOOR, own, Channel.ORIENTATION.value, work.values)

        _amplify(own, IMAGE_CHANNELS, work)


@kernel
def amplify_maps(maps: Array, work: Workspace) -> None:
    """Amplify (views, channels, 16, 16) in place."""
    for first in range(0, len(maps), WIDTH):
        _amplify(maps[first : first + WIDTH], 0, work)


@inline
def _amplify(maps: Array, first_channel: int, work: Workspace) -> None:
    for channel in range(first_channel, maps.shape[1]):
        _take_in(maps, channel, work.pyramids[_SUM], work.values)
        _hand_out(work.pyramids[_SUM], 1.0, maps, channel, work.values)


@routine
def _split_channels(retinas: Array, pyramids: Array, blocks: Array) -> None:
    """Intensity (r + g + b) / 3, and the opponencies r - g and b - min(r, g) as shares of max(r, g, b)."""
    for row in range(RETINA):
        for left in range(0, RETINA, WIDTH):
            for lane in range(WIDTH):
                store(blocks, (0, lane), load(retinas, (min(lane, len(retinas) - 1), row, left)))
            _transpose(blocks)
            for column in range(WIDTH):
                packed = load(blocks, (0, column))
                red, green, blue = (
                    to_float(packed & 255),
                    to_float((packed >> 8) & 255),
                    to_float((packed >> 16) & 255),
                )
                share = 1.0 / maximum(maximum(red, green), maximum(blue, 255 * DARK))
                store(pyramids, (_INTENSITY, row, left + column), (red + green + blue) * (1 / 765))
                store(pyramids, (_RED_GREEN, row, left + column), (red - green) * share)
                store(pyramids, (_BLUE_YELLOW, row, left + column), (blue - minimum(red, green)) * share)


@routine
def _add_features(pyramid: Array, floor: float, rectify: bool, feature: Array, summed: Array, lines: Array) -> None:
    """Add the mean of a pyramid's six amplified centre-surround maps: centres 2 to 4, surrounds 3 and 4 above."""
    for centre in (RETINA, RETINA // 2, RETINA // 4):
        for surround in (centre // 8, centre // 16):
            _contrast(pyramid, centre, surround, NOISE * floor, rectify, feature, lines)
            gain = _amplification(feature, centre, floor)
            reduce_levels(feature, centre, CELLS)
            _add_scaled(feature, gain * (1 / 6), summed)


@inline
def _contrast(
    pyramid: Array, centre: int, surround: int, noise: float, rectify: bool, out: Array, lines: Array
) -> None:
    """|centre - surround|, or only its positive part, less the noise. The surround is enlarged bilinearly."""
    top, coarse, ratio = top_of(centre), top_of(surround), centre // surround
    for row in range(centre):
        place = min(max((row + 0.5) / ratio - 0.5, 0.0), surround - 1.0)
        upper = int(place)
        for column in range(-1, surround + 1):
            own = min(max(column, 0), surround - 1)
            above = load(pyramid, (coarse + upper, own))
            below = load(pyramid, (coarse + min(upper + 1, surround - 1), own))
            store(lines, (0, column + 1), above + (below - above) * (place - upper))
        for span in range(surround + 1):
            start = span * ratio - ratio // 2
            slope = (load(lines, (0, span + 1)) - load(lines, (0, span))) * (1 / ratio)
            around = load(lines, (0, span)) + slope * 0.5
            for column in range(max(start, 0), min(start + ratio, centre)):
                difference = load(pyramid, (top + row, column)) - around
                store(out, (top + row, column), maximum((difference if rectify else absolute(difference)) - noise, 0.0))
                around += slope


@routine
def _amplification(pyramid: Array, size: int, floor: float) -> Lanes:
    """The factor of global non-linear amplification for one level: (1 - m / M)^2 / max(M, floor).

    M is the highest peak, and m the sum of the other peaks over the number of all peaks. Counting the highest
    there, but not in the sum, keeps two equal peaks from cancelling each other entirely.
    """
    top = top_of(size)
    highest = splat(0.0)
    for row in range(top, top + size):
        for column in range(0, size, 2):
            highest = maximum(maximum(load(pyramid, (row, column)), load(pyramid, (row, column + 1))), highest)
    least_rival = highest * PEAK_SHARE
    peaks = heights = splat(0.0)
    for row in range(size):
        left = least_rival
        above, value, below = _column_at(pyramid, top, size, row, 0)
        for column in range(size):
            following = _column_at(pyramid, top, size, row, column + 1)
            right = maximum(maximum(following[0], following[1]), following[2])
            # Strict on one side only, so that a plateau counts once.
            is_peak = (value > maximum(left, above)) & (value >= maximum(right, below))
            peaks, heights = where(is_peak, peaks + 1.0, peaks), where(is_peak, heights + value, heights)
            left = maximum(maximum(above, value), maximum(below, least_rival))
            above, value, below = following
    rivalry = maximum((heights - highest) / (peaks * highest), 0.0)
    return (1.0 - rivalry) * (1.0 - rivalry) / maximum(highest, floor)


@inline
def _column_at(pyramid: Array, top: int, size: int, row: int, column: int) -> tuple[Lanes, Lanes, Lanes]:
    """A value and those above and below it; zero outside the level."""
    nothing = splat(0.0)
    if column == size:
        return nothing, nothing, nothing
    above = load(pyramid, (top + row - 1, column)) if row > 0 else nothing
    below = load(pyramid, (top + row + 1, column)) if row < size - 1 else nothing
    return above, load(pyramid, (top + row, column)), below


@inline
def _clear(pyramid: Array) -> None:
    for row in range(top_of(CELLS), top_of(CELLS) + CELLS):
        for column in range(CELLS):
            store(pyramid, (row, column), 0.0)


@inline
def _add_scaled(pyramid: Array, gain: Lanes, summed: Array) -> None:
    for row in range(top_of(CELLS), top_of(CELLS) + CELLS):
        for column in range(CELLS):
            store(summed, (row, column), load(summed, (row, column)) + load(pyramid, (row, column)) * gain)


@routine
def _take_in(maps: Array, channel: int, pyramid: Array, blocks: Array) -> None:
    for row in range(CELLS):
        for lane in range(WIDTH):
            store(blocks, (0, lane), load(maps, (min(lane, len(maps) - 1), channel, row)))
        _transpose(blocks)
        for column in range(CELLS):
            store(pyramid, (top_of(CELLS) + row, column), load(blocks, (0, column)))


@routine
def _hand_out(pyramid: Array, floor: float, maps: Array, channel: int, blocks: Array) -> None:
    """Amplify a 16x16 level and write each lane to its own view."""
    gain = _amplification(pyramid, CELLS, floor)
    for row in range(CELLS):
        for column in range(CELLS):
            store(blocks, (0, column), load(pyramid, (top_of(CELLS) + row, column)) * gain)
        _transpose(blocks)
        for lane in range(len(maps)):
            store(maps, (lane, channel, row), load(blocks, (0, lane)))


@inline
def _transpose(blocks: Array) -> None:
    """Transpose the first block, by dealing its numbers into two piles four times."""
    for deal in range(4):
        source, target = deal % 2, 1 - deal % 2
        for pair in range(WIDTH // 2):
            first, second = load(blocks, (source, 2 * pair)), load(blocks, (source, 2 * pair + 1))
            store(blocks, (target, pair), evens(first, second))
            store(blocks, (target, pair + WIDTH // 2), odds(first, second))
