"""Counter-based random streams: a number depends only on (seed, entity, tick, purpose) and its index.

So no draw disturbs another, and neither the order of work nor the number of threads matters.
"""

import math
import zlib

import numpy as np

from ecs_attention.compiled.kernel import Array, inline, kernel

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


def stream_key(seed: int, tick: int, purpose: str) -> int:
    """What a kernel needs, beside an entity and an index, to draw from a stream."""
    return int(_key(seed, tick, zlib.crc32(purpose.encode())))


def generator(seed: int, purpose: str) -> np.random.Generator:
    """A NumPy generator of its own for some purpose outside the ticks, such as placing a crowd."""
    return np.random.default_rng([seed, *purpose.encode()])


@inline
def _mixed(state: np.uint64, word: int) -> np.uint64:
    """One step of SplitMix64."""
    bits = state + _GOLDEN * (np.uint64(word) + np.uint64(1))
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@kernel
def _key(seed: int, tick: int, purpose: int) -> np.int64:
    return np.int64(_mixed(_mixed(_mixed(np.uint64(0), seed), tick), purpose))


@inline
def uniform(key: int, entity: int, index: int) -> float:
    """Strictly between 0 and 1."""
    return (float(_mixed(_mixed(np.uint64(key), entity), index) >> np.uint64(12)) + 0.5) / 2.0**52


@inline
def normal(key: int, entity: int, index: int) -> float:
    """Standard normal. It uses up `index` and `index + 1`."""
    radius = math.sqrt(-2 * math.log(uniform(key, entity, index)))
    return radius * math.cos(2 * math.pi * uniform(key, entity, index + 1))


@kernel
def fill_uniform(key: int, entities: Array, out: Array) -> None:
    for index, entity in enumerate(entities):
        out[index] = uniform(key, entity, 0)
