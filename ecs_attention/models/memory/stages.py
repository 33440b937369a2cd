"""The three stages of one agent's memory, and entries going in and out of them.

Invariants: a stage is sorted by entity, and so holds at most one entry per object. A trace is
`strength * exp(-decay * age)`, and is forgotten at the age `lifetime`, where it meets the stage's threshold.
"""

import math
from typing import NamedTuple

import numpy as np

from ecs_attention.compiled.kernel import Record, Table, inline, kernel, pasted, routine
from ecs_attention.ecs.events import Sink, emit
from ecs_attention.models.events import Event
from ecs_attention.models.memory.rules import LONG, SENSORY, SHORT

ENTRY = np.dtype(
    [
        ("entity", "i4"),
        ("kind", "i4"),
        ("age", "f8"),  # seconds of decay since it was last strengthened
        ("lifetime", "f8"),
        ("strength", "f4"),
        ("decay", "f4"),
        ("rehearsal", "f8"),
        ("dwell", "f8"),  # seconds at the fixated spot
        ("uncertainty", "f4"),
        ("held_in", "i1"),  # a bit for each stage that holds the same object
        ("focused", "?"),  # at the fixated spot in the last snapshot
        # The stimulus, as last seen:
        ("box", "i2", (4,)),
        ("colour", "u1", (3,)),
        ("pixels", "i4"),
        # The observation, as last attended; sensory memory has none:
        ("heading", "f4"),
        ("observed_at", "f8"),
        ("position", "f8", (3,)),
    ],
    align=True,
)


class Minds(NamedTuple):
    """Everyone's memory."""

    memories: Table  # by row: parameters, counts and clock
    stages: tuple[Table, Table, Table]  # each (rows, slots) of entries


class Mind(NamedTuple):
    """One agent's."""

    agent: int
    memory: Record
    stages: tuple[Table, Table, Table]


@pasted
def mind_of(minds: Minds, row: int, agent: int) -> Mind:
    return Mind(
        agent, minds.memories[row], (minds.stages[SENSORY][row], minds.stages[SHORT][row], minds.stages[LONG][row])
    )


@pasted
def entries(mind: Mind, stage: int) -> Table:
    return mind.stages[stage][: mind.memory.counts[stage]]


@inline
def capacity(mind: Mind, stage: int) -> int:
    memory = mind.memory
    return int(max((memory.sensory_capacity, memory.short_capacity, memory.long_capacity)[stage], 1))


@inline
def place_for(ordered: Table, entity: int) -> int:
    """Where an entity is, or would go, among records sorted by entity."""
    low, high = 0, len(ordered)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if ordered[middle].entity < entity else (low, middle)
    return low


@inline
def find(ordered: Table, entity: int) -> int:
    """Where an entity is among records sorted by entity, or -1."""
    place = place_for(ordered, entity)
    return place if place < len(ordered) and ordered[place].entity == entity else -1


@kernel
def trace(entry: Record) -> float:
    return float(entry.strength * math.exp(-entry.decay * entry.age))


@inline
def threshold(memory: Record, stage: int) -> float:
    return float((memory.sensory_threshold, memory.short_threshold, memory.long_threshold)[stage])


@inline
def start_trace(entry: Record, memory: Record, stage: int) -> None:
    """A full trace, which lasts the stage's duration."""
    duration = (memory.sensory_duration, memory.short_duration, memory.long_duration)[stage]
    entry.age, entry.strength, entry.lifetime = 0, 1, duration
    entry.decay = -math.log(threshold(memory, stage)) / duration


@routine
def make_room(mind: Mind, stage: int, log: Sink) -> None:
    """Displace the weakest traces until there is a free slot; among equals, the one attended longest ago."""
    while mind.memory.counts[stage] >= capacity(mind, stage):
        held = entries(mind, stage)
        weakest, least = 0, (math.inf, math.inf)
        for index in range(len(held)):
            standing = trace(held[index]), held[index].observed_at
            if standing < least:
                weakest, least = index, standing
        remove(mind, stage, weakest, log)


@routine
def remove(mind: Mind, stage: int, index: int, log: Sink) -> None:
    """Take an entry out of short-term or long-term memory."""
    held = entries(mind, stage)
    other = find(entries(mind, SHORT + LONG - stage), held[index].entity)
    if other < 0:
        emit(log, mind.memory.time, mind.agent, Event.FORGOT.value, held[index].entity)
    elif stage == LONG:
        mind.stages[SHORT][other].rehearsal = 0  # or it would push its way back in at once
    for later in range(index + 1, len(held)):
        held[later - 1] = held[later]
    mind.memory.counts[stage] -= 1


@routine
def insert(mind: Mind, stage: int, source: Record, log: Sink) -> int:
    """Copy an entry into short-term or long-term memory, with a fresh trace. Returns its place."""
    make_room(mind, stage, log)
    place, slots = place_for(entries(mind, stage), source.entity), mind.stages[stage]
    for later in range(mind.memory.counts[stage], place, -1):
        slots[later] = slots[later - 1]
    slots[place] = source
    mind.memory.counts[stage] += 1
    start_trace(slots[place], mind.memory, stage)
    kind = Event.NOTICED.value if stage == SHORT else Event.MEMORISED.value
    emit(log, mind.memory.time, mind.agent, kind, source.entity)
    return place
