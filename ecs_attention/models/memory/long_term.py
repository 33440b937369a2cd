"""Long-term memory on demand: encoding and retrieval, as in section 6 of the memory paper.

The minds must have waited up to the present.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from ecs_attention.compiled.kernel import Array, Record, Table, inline, kernel
from ecs_attention.ecs.events import Sink
from ecs_attention.errors import InputError
from ecs_attention.models.memory.rules import LONG, SHORT
from ecs_attention.models.memory.stages import (
    ENTRY,
    Minds,
    entries,
    find,
    insert,
    leading,
    mind_of,
    remove,
    set_lifetime,
    start_trace,
)


def checked_uncertainty(given: ArrayLike | None) -> Array:
    values = np.asarray(math.nan if given is None else given)
    if given is not None and not (values.dtype.kind in "iuf" and ((values >= 0) & (values <= 1)).all()):
        raise InputError(f"uncertainty must be from 0 to 1, not {given}")
    return values.astype(np.float64)


def news(entities: Array, kinds: Array, positions: Array, headings: Array, uncertainties: Array) -> Table:
    """What `store_all` takes. An uncertainty of NaN leaves the agent's own, which is 1 for the unknown."""
    told = np.zeros(len(entities), ENTRY)
    told["entity"], told["kind"], told["position"], told["heading"] = entities, kinds, positions, headings
    told["uncertainty"], told["rehearsed"] = uncertainties, True
    return told


@kernel
def store_all(minds: Minds, rows: Array, told: Table, log: Sink) -> None:
    """Put one observation straight into each long-term memory."""
    for index, row in enumerate(rows):
        mind, new = mind_of(minds, row), told[index]
        held, kept = find(entries(mind, SHORT), new.entity), find(entries(mind, LONG), new.entity)
        if held >= 0:
            _take_in(mind.stages[SHORT][held], new, mind.memory.time)
            set_lifetime(mind, SHORT, mind.stages[SHORT][held])
        if kept < 0:
            stage, place = leading(mind, new.entity)
            kept = insert(mind, LONG, mind.stages[stage][place] if place >= 0 else new, log)
        _take_in(mind.stages[LONG][kept], new, mind.memory.time)
        mind.stages[LONG][kept].age = 0


@inline
def _take_in(entry: Record, new: Record, time: float) -> None:
    entry.rehearsed, entry.barred, entry.observed_at, entry.heading = True, False, time, new.heading
    for axis in range(3):
        entry.position[axis] = new.position[axis]
    if not math.isnan(new.uncertainty):
        entry.uncertainty = new.uncertainty
    elif math.isnan(entry.uncertainty):
        entry.uncertainty = 1


@kernel
def retrieve_all(minds: Minds, rows: Array, targets: Array, found: Array, log: Sink) -> None:
    """Make one entry of each long-term memory all that short-term memory holds. Without it, nothing changes."""
    for index, row in enumerate(rows):
        mind = mind_of(minds, row)
        kept = find(entries(mind, LONG), targets[index])
        found[index] = kept >= 0
        if found[index]:
            for place in range(mind.memory.counts[SHORT] - 1, -1, -1):
                if mind.stages[SHORT][place].entity != targets[index]:
                    remove(mind, SHORT, place, log)
            if not mind.memory.counts[SHORT]:
                insert(mind, SHORT, mind.stages[LONG][kept], log)
            start_trace(mind, SHORT, mind.stages[SHORT][0])
