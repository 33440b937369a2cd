"""What an agent is aware of: a short list of things, each as it was when last seen."""

import math
from typing import NamedTuple

import numpy as np

from ecs_attention.compiled.kernel import Record, Table, inline, routine

ROOM = 24
NOTICED = np.dtype(
    [
        ("entity", "i8"),
        ("position", "f8", (3,)),
        ("velocity", "f8", (3,)),
        ("heading", "f8"),
        ("seen_at", "f8"),
        ("attended_at", "f8"),  # when it was last at the fixated spot; minus infinity if it never was
    ]
)


class Aware(NamedTuple):
    """By row."""

    awarenesses: Table
    noticed: Table  # (rows, ROOM); the first `count` of a row are in use


@inline
def place_of(aware: Aware, row: int, entity: int) -> int:
    """Where an entity is in an agent's list, or -1."""
    for place in range(aware.awarenesses[row].count):
        if aware.noticed[row, place].entity == entity:
            return place
    return -1


@routine
def notice(aware: Aware, row: int, entity: int, transform: Record, motion: Record, time: float) -> int:
    """Note a thing that is seen or touched now, and return its place. A full list loses what was seen longest ago."""
    awareness, place = aware.awarenesses[row], place_of(aware, row, entity)
    if place < 0:
        place = awareness.count
        if place < min(awareness.capacity, ROOM):
            awareness.count += 1
        else:
            place = 0
            for other in range(awareness.count):
                place = other if aware.noticed[row, other].seen_at < aware.noticed[row, place].seen_at else place
        aware.noticed[row, place].entity, aware.noticed[row, place].attended_at = entity, -math.inf
    noticed = aware.noticed[row, place]
    noticed.heading, noticed.seen_at = transform.heading, time
    for axis in range(3):
        noticed.position[axis], noticed.velocity[axis] = transform.position[axis], motion.velocity[axis]
    return place


@routine
def forget_stale(aware: Aware, row: int, time: float) -> None:
    awareness, kept = aware.awarenesses[row], 0
    for place in range(awareness.count):
        if time - aware.noticed[row, place].seen_at <= awareness.duration:
            aware.noticed[row, kept] = aware.noticed[row, place]
            kept += 1
    awareness.count = kept


@inline
def believed(noticed: Record, axis: int, time: float) -> float:
    """Where it would be by now if it had gone on as it was seen to."""
    return float(noticed.position[axis] + noticed.velocity[axis] * (time - noticed.seen_at))
