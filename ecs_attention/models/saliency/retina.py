"""Levels 0 to 2 of the pyramid, on packed colours. The model reads nothing finer than level 2, the retina."""

from typing import NamedTuple

import numpy as np

from ecs_attention.compiled.arrays import aligned_zeros
from ecs_attention.compiled.kernel import Array, inline, kernel, routine
from ecs_attention.compiled.lanes import WIDTH, Lanes, evens, load, odds, store

RETINA = 64
INPUT = 4 * RETINA  # level 0
_PAIR = 0x00FF00FF  # two channels, with room to add them up


class Reduction(NamedTuple):
    """One worker's scratch."""

    level_zero: Array
    level_one: Array
    lines: Array  # two pairs of channels, with a margin each side


def blank_reduction() -> Reduction:
    shapes = (INPUT, INPUT), (INPUT // 2, INPUT // 2), (2, INPUT + 2 * WIDTH)
    return Reduction(*(aligned_zeros(shape, np.int32) for shape in shapes))


@routine
def reduce_image(image: Array, retina: Array, scratch: Reduction) -> None:
    """From a square image two or four times as wide as the retina."""
    if len(image) == INPUT:
        _halve(image, scratch.level_one, scratch.lines)
        image = scratch.level_one
    _halve(image, retina, scratch.lines)


@kernel
def reduce_rgb(images: Array, retinas: Array, scratch: Reduction) -> None:
    """From (n, 256, 256 * 3) bytes."""
    for index in range(len(images)):
        for row in range(INPUT):
            octets, packed = images[index, row], scratch.level_zero[row]
            for column in range(INPUT):
                packed[column] = octets[3 * column] | octets[3 * column + 1] << 8 | octets[3 * column + 2] << 16
        reduce_image(scratch.level_zero, retinas[index], scratch)


@routine
def _halve(image: Array, out: Array, lines: Array) -> None:
    """Filter by [1 3 3 1] / 8 both ways, repeating the border, and keep every other pixel."""
    size = len(image)
    for row in range(size // 2):
        above, below = max(2 * row - 1, 0), min(2 * row + 2, size - 1)
        for column in range(0, size, WIDTH):
            a, b = load(image, (above, column)), load(image, (2 * row, column))
            c, d = load(image, (2 * row + 1, column)), load(image, (below, column))
            store(lines, (0, WIDTH + column), binomial(a & _PAIR, b & _PAIR, c & _PAIR, d & _PAIR))
            a, b, c, d = (a >> 8) & _PAIR, (b >> 8) & _PAIR, (c >> 8) & _PAIR, (d >> 8) & _PAIR
            store(lines, (1, WIDTH + column), binomial(a, b, c, d))
        for pair in range(2):
            lines[pair, WIDTH - 1], lines[pair, WIDTH + size] = (lines[pair, WIDTH], lines[pair, WIDTH + size - 1])
        for column in range(0, size // 2, WIDTH):
            store(out, (row, column), _across(lines, 0, 2 * column) | (_across(lines, 1, 2 * column) << 8))


@inline
def _across(lines: Array, pair: int, column: int) -> Lanes:
    a, b = load(lines, (pair, column + WIDTH - 1)), load(lines, (pair, column + 2 * WIDTH - 1))
    c, d = load(lines, (pair, column + WIDTH + 1)), load(lines, (pair, column + 2 * WIDTH + 1))
    return ((binomial(evens(a, b), odds(a, b), evens(c, d), odds(c, d)) + 0x00200020) >> 6) & _PAIR


@inline
def binomial(a: Lanes, b: Lanes, c: Lanes, d: Lanes) -> Lanes:
    return (b + c) * 3 + (a + d)
