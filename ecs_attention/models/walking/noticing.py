"""What a walker takes from a snapshot for its awareness list: the few things that it is most likely to run into."""

import math
from typing import NamedTuple

import numpy as np

from ecs_attention.compiled.kernel import Array, Table, inline, kernel
from ecs_attention.ecs.random import uniform
from ecs_attention.models.awareness import Aware, forget_stale, notice
from ecs_attention.models.vision.percepts import Percepts, stimuli_of
from ecs_attention.models.walking.beliefs import HORIZON, TRAFFIC
from ecs_attention.models.walking.plane import dot, flat, length
from ecs_attention.models.walking.solids import Bodies, Sort

TAKEN_IN = 10  # things from one snapshot
CANDIDATE = np.dtype([("remoteness", "f8"), ("row", "i8")])

_NEAR = 3.0  # metres: whatever is, or will come, so near is of interest
_METRES_A_SECOND = 0.4  # how much less a pass matters for being later
_PHONE_CHANCE, _PHONE_NEAR = 0.3, 1.5  # over a phone one thing gets through, in some snapshots, if it is near now


class Noticers(NamedTuple):
    bodies: Bodies
    row_of: Array
    is_agent: Array  # by row, as the next two are
    is_tracked: Array
    attentions: Table
    aware: Aware


@kernel
def notice_obstacles(
    noticers: Noticers, rows: Array, percepts: Percepts, best: Table, time: float, dt: float, key: int
) -> None:
    """`best` is scratch. Things on tracks have already been moved on by `dt`."""
    bodies, aware = noticers.bodies, noticers.aware
    for view, row in enumerate(rows):
        awareness, on_phone = aware.awarenesses[row], noticers.attentions[row].on_phone
        if bodies.walkers[row].leg == 0 or awareness.all_knowing:
            continue
        forget_stale(aware, row, time)
        if on_phone and uniform(key, bodies.entities[row], 0) > _PHONE_CHANCE:
            continue
        count, room = 0, 1 if on_phone else min(TAKEN_IN, awareness.capacity)
        for stimulus in stimuli_of(percepts, view):
            other = noticers.row_of[stimulus.entity]
            if not stimulus.recognised or other < 0:
                continue
            if noticers.is_agent[other] or bodies.obstacles[other].found >= Sort.LOOSE.value:
                remoteness = _remoteness(bodies, row, other, 0.0 if on_phone else HORIZON)
                if remoteness < (_PHONE_NEAR if on_phone else math.inf):
                    count = _rank(best, count, room, remoteness, other)
        for rank in range(count):
            other = best[rank].row
            seen_at = time + dt * noticers.is_tracked[other]
            notice(aware, row, bodies.entities[other], bodies.transforms[other], bodies.motions[other], seen_at)


@inline
def _remoteness(bodies: Bodies, row: int, other: int, horizon: float) -> float:
    """How near the two will pass, with something added for how long that will take; infinite if not near."""
    walker, size = bodies.walkers[row], length(bodies.obstacles[other].half)
    offset = flat(bodies.transforms[other].position) - flat(bodies.transforms[row].position)
    velocity = flat(bodies.motions[other].velocity)
    if length(velocity) > TRAFFIC and size > 0 and dot(offset, velocity) < 0 and horizon > 0:
        return 0.0  # oncoming traffic matters wherever it will pass
    closing = walker.way * walker.speed - velocity
    seconds = min(max(dot(offset, closing) / max(dot(closing, closing), 1e-9), 0.0), horizon)
    passing = length(offset - closing * seconds) - size
    return passing + _METRES_A_SECOND * seconds if passing < _NEAR else math.inf


@inline
def _rank(best: Table, count: int, room: int, remoteness: float, row: int) -> int:
    """Put a candidate into a short list that is kept in order. Returns the list's length."""
    place = count
    while place and best[place - 1].remoteness > remoteness:
        best[place] = best[place - 1]
        place -= 1
    best[place].remoteness, best[place].row = remoteness, row
    return min(count + 1, room)
