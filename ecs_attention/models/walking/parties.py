"""Companions who walk together."""

from ecs_attention.compiled.kernel import Record, Table, inline, routine
from ecs_attention.models.walking.beliefs import Surroundings
from ecs_attention.models.walking.contact import feel
from ecs_attention.models.walking.journeys import ABREAST
from ecs_attention.models.walking.plane import cross, length, unit

LARGEST_PARTY = 8

_IN_TOUCH = 15.0  # metres within which companions wait for each other
_PULL = 0.4  # of the way to its place in the party, each second


@inline
def party_of(around: Surroundings, socials: Table, me: Record) -> tuple[int, int]:
    """The run of ids, around a walker's own, of the companions who walk."""
    first, end, party = me.entity, me.entity + 1, socials[me.row].party
    while party and end - first < LARGEST_PARTY and _is_companion(around, socials, first - 1, party):
        first -= 1
    while party and end - first < LARGEST_PARTY and _is_companion(around, socials, end, party):
        end += 1
    return first, end


@inline
def _is_companion(around: Surroundings, socials: Table, entity: int, party: int) -> bool:
    row = around.row_of[entity] if entity < len(around.row_of) else -1
    return bool(row >= 0 and socials[row].party == party and around.bodies.walkers[row].leg > 0)


@routine
def keep_together(
    around: Surroundings, me: Record, party: tuple[int, int], way: complex, time: float
) -> tuple[complex, float]:
    """The way and speed that also bring it abreast of its companions, in the order in which they now are.

    It knows where they are without looking.
    """
    walker, middle, members, to_the_right = around.bodies.walkers[me.row], 0j, 1, 0
    for entity in range(party[0], party[1]):
        other = around.bodies.walkers[around.row_of[entity]]
        offset = other.place - me.place
        if entity != me.entity and length(offset) < _IN_TOUCH:
            feel(around, me.row, around.row_of[entity], time)
            if other.afoot and other.leg == walker.leg:
                middle, members = middle + offset, members + 1
                to_the_right += cross(way, offset) < 0
    astray = middle * (1 / members) * way.conjugate() + 1j * ABREAST * (to_the_right - (members - 1) / 2)
    speed = walker.speed * min(max(1 + _PULL * astray.real, 0.3), 1.25)
    return way * unit(complex(1.0, min(max(_PULL * astray.imag, -0.5), 0.5))), speed
