"""Bodies that touch, whether or not they saw it coming: pushing apart, bumps and near misses."""

import math
from enum import IntEnum

import numpy as np

from ecs_attention.compiled.kernel import Record, inline, routine
from ecs_attention.ecs.events import Sink, emit
from ecs_attention.models.awareness import notice
from ecs_attention.models.events import Event
from ecs_attention.models.walking.beliefs import TRAFFIC, Surroundings
from ecs_attention.models.walking.journeys import Phase
from ecs_attention.models.walking.plane import RADIUS, cross, direction, dot, length, unit
from ecs_attention.models.walking.solids import MOVING, PEOPLE, SMALL, Sort, from_box, search
from ecs_attention.models.walking.strategies import Strategy


class Outcome(IntEnum):
    CLOSE = 0
    SPENT = 1  # by a near miss or a soft touch; it can still end in a bump
    BUMPED = 2


MOST_MET = 12  # in one step
ENCOUNTERS = 4
ENCOUNTER = np.dtype([("entity", "i8"), ("at", "f8"), ("outcome", "i8")])

_TOUCH = 0.02  # a gap that is felt
_NEAR_PERSON, _NEAR_VEHICLE = 0.1, 0.5  # gaps that make a near miss
_BUMP_SPEED, _GLANCING_SPEED = 0.5, 1.0  # m/s toward each other, or in any direction; less is jostling
_APART = 2.0  # seconds after which meeting again is a new encounter
_SIDEWAYS = 0.08  # how much less room it takes, sidling past someone who stands
_YIELDS = 0.85  # of an overlap, in a crush
_SLACK = 0.1  # for how far both have moved since the grid was filled


@routine
def press(around: Surroundings, me: Record, is_first: bool, time: float, events: Sink) -> None:
    """Part a walker's next place from those of others. The first round also feels what it meets."""
    grid, walker = around.grid, around.bodies.walkers[me.row]
    count = search(grid, PEOPLE, me.next, 2 * RADIUS + _NEAR_PERSON + _SLACK, 0)
    count = search(grid, SMALL, me.next, RADIUS + _NEAR_PERSON, count)
    count = search(grid, MOVING, me.next, RADIUS + _NEAR_VEHICLE, count)
    me.is_pressed, to_meet = False, MOST_MET * is_first
    for index in range(count):
        other = grid.solids[grid.found[index]]
        if other.entity == me.entity or other.sort == Sort.NOTHING.value:
            continue
        gap, out = _gap(me, other)
        if to_meet and gap < _NEAR_VEHICLE:
            to_meet -= 1
            _meet(around, me, walker, other, gap, out, time, events)
        if time < walker.sidles_until and other.sort == Sort.PERSON.value and not other.walks:
            gap += _SIDEWAYS
        if gap < 0 and other.sort != Sort.LOW.value:
            share = _share(walker, around.bodies.walkers[other.row]) if other.walks else 1.0
            me.next -= out * (gap * share)
            other.next += out * (gap * (1 - share))
            me.is_pressed = other.is_pressed = True


@inline
def _share(mine: Record, theirs: Record) -> float:
    """Of an overlap, how much a walker gives up. Even shares would let an arch form at a door, and hold."""
    if max(mine.stalled, theirs.stalled) == 0:
        return 0.5
    return _YIELDS if _goes_first(theirs, mine) else 1 - _YIELDS


@inline
def _goes_first(one: Record, other: Record) -> bool:
    return bool(one.afoot and (one.to_go < other.to_go or not other.afoot))


@inline
def _gap(me: Record, other: Record) -> tuple[float, complex]:
    """Between two outlines, and the way out for the walker."""
    offset = me.next - other.next
    if other.sort == Sort.PERSON.value:
        distance = length(offset)
        if distance < 1e-9:
            return -2 * RADIUS, direction(137.5 * me.entity)
        return distance - 2 * RADIUS, offset * (1 / distance)
    distance, out = from_box(other, offset)
    if distance < RADIUS and dot(out, other.velocity) > TRAFFIC:
        # A vehicle knocks it aside, or it would be carried along the road.
        out = unit(other.velocity) * (1j if cross(other.velocity, offset) > 0 else -1j)
        local = out * other.axis.conjugate()
        distance = dot(offset, out) - abs(local.real) * other.half.real - abs(local.imag) * other.half.imag
    return distance - RADIUS, out


@inline
def _meet(
    around: Surroundings, me: Record, walker: Record, other: Record, gap: float, out: complex, time: float, events: Sink
) -> None:
    bodies, relative = around.bodies, me.velocity - other.velocity
    is_low, is_vehicle = other.sort == Sort.LOW.value, length(other.velocity) > TRAFFIC
    if gap > (_NEAR_VEHICLE if is_vehicle else _NEAR_PERSON) or (
        is_low and walker.strategy == Strategy.STEP_OVER.value
    ):
        return
    if other.walks:
        theirs = bodies.walkers[other.row]
        walker.met_arrivals |= theirs.phase != Phase.GOING.value and theirs.leg == walker.leg
        if gap < _TOUCH and _goes_first(theirs, walker):
            walker.yielded_at = time
    if gap < _TOUCH:
        feel(around, me.row, other.row, time)
        if other.sort == Sort.PERSON.value and not other.walks:
            feel(around, other.row, me.row, time)
    if length(relative) < _BUMP_SPEED:
        return
    encounter = walker.encounters[_encounter(walker, other.entity, time)]
    is_hard = -dot(relative, out) > _BUMP_SPEED or length(relative) > _GLANCING_SPEED
    if gap < 0 and is_hard and encounter.outcome != Outcome.BUMPED.value:
        encounter.outcome = Outcome.BUMPED.value
        emit(events, time, me.entity, Event.BUMP.value, other.entity)
    elif gap < 0:
        encounter.outcome = max(encounter.outcome, Outcome.SPENT.value)
    elif encounter.outcome == Outcome.CLOSE.value and not is_low and _is_past(me, other, relative):
        encounter.outcome = Outcome.SPENT.value
        emit(events, time, me.entity, Event.NEAR_MISS.value, other.entity)


@inline
def _is_past(me: Record, other: Record, relative: complex) -> bool:
    return length(relative) > _GLANCING_SPEED and dot(me.next - other.next, relative) > 0


@routine
def feel(around: Surroundings, row: int, other: int, time: float) -> None:
    """Make the agent in a row aware of what is in another, without sight."""
    if not around.aware.awarenesses[row].all_knowing:
        bodies = around.bodies
        notice(around.aware, row, bodies.entities[other], bodies.transforms[other], bodies.motions[other], time)


@inline
def _encounter(walker: Record, entity: int, time: float) -> int:
    """The place of the encounter that is under way with an entity. A new one takes that of the oldest."""
    place, oldest = 0, math.inf
    for index in range(ENCOUNTERS):
        each = walker.encounters[index]
        if each.entity == entity and time - each.at < _APART:
            each.at = time
            return index
        age = each.at if each.entity else -math.inf
        place, oldest = (index, age) if age < oldest else (place, oldest)
    new = walker.encounters[place]
    new.entity, new.at, new.outcome = entity, time, Outcome.CLOSE.value
    return place
