"""How a trace fades, and which entry a full stage gives up: the built-in choices, or a user's compiled function."""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ecs_attention.compiled.callbacks import call
from ecs_attention.compiled.kernel import Record, inline, routine

OWN = -1  # in place of a built-in choice
NEVER = 1e12  # seconds: what a user's law keeps for so long, it keeps for good


class Decay(IntEnum):
    """Both fall from 1 to the stage's threshold in the stage's duration."""

    EXPONENTIAL = 0  # threshold ^ (age / duration)
    POWER = 1  # (1 + k * age / duration) ^ -exponent, where k = threshold ^ (-1 / exponent) - 1


class Displacement(IntEnum):
    WEAKEST = 0
    OLDEST = 1  # attended longest ago
    LEAST_REHEARSED = 2
    MOST_UNCERTAIN = 3


LAW = np.dtype(  # of one stage
    [("decay", "i8"), ("exponent", "f8"), ("own_decay", "i8"), ("displacement", "i8"), ("own_displacement", "i8")]
)


class Held(NamedTuple):
    """An entry of a full stage, as a displacement policy sees it."""

    trace: float
    since_observed: float  # seconds
    rehearsal: float
    dwell: float
    uncertainty: float
    pixels: float


@inline
def retention(law: Record, age: float, duration: float, threshold: float) -> float:
    """The share of a trace that is left."""
    if duration == math.inf:
        return 1.0
    if law.decay == OWN:
        return call(law.own_decay, (age, duration, threshold))
    if law.decay == Decay.POWER.value:
        return math.pow(1 + (math.pow(threshold, -1 / law.exponent) - 1) * age / duration, -law.exponent)
    return math.exp(math.log(threshold) * age / duration)


@routine
def lifetime(law: Record, strength: float, duration: float, threshold: float) -> float:
    """The age at which a trace meets the threshold."""
    if duration == math.inf:
        return math.inf
    if law.decay == OWN:
        return _search(law, strength, duration, threshold)
    if law.decay == Decay.POWER.value:
        root = 1 / law.exponent
        return duration * ((math.pow(strength / threshold, root) - 1) / (math.pow(1 / threshold, root) - 1))
    return duration * (1 - math.log(strength) / math.log(threshold))


@inline
def _search(law: Record, strength: float, duration: float, threshold: float) -> float:
    """By doubling and then halving, which takes for granted that a trace never rises."""
    kept, lost = 0.0, duration
    while strength * retention(law, lost, duration, threshold) > threshold:
        kept, lost = lost, 2 * lost
        if kept > NEVER:
            return math.inf
    for _ in range(56):
        middle = (kept + lost) / 2
        if strength * retention(law, middle, duration, threshold) > threshold:
            kept = middle
        else:
            lost = middle
    return lost


@inline
def standing(law: Record, held: Held) -> float:
    """The entry with the least is displaced."""
    if law.displacement == OWN:
        own = call(law.own_displacement, (held[0], held[1], held[2], held[3], held[4], held[5]))
        return -math.inf if math.isnan(own) else own
    return float((held.trace, -held.since_observed, held.rehearsal, -held.uncertainty)[law.displacement])
