"""What a walker takes to be around it, as solids whose places count from its own. Avoidance reads nothing else."""

from typing import NamedTuple

from ecs_attention.compiled.kernel import Array, Record, Table, routine
from ecs_attention.models.awareness import Aware, believed
from ecs_attention.models.walking.plane import flat
from ecs_attention.models.walking.solids import MOVING, PEOPLE, SMALL, Bodies, Grid, Sort, search, set_box

LOOK_AHEAD = 4.0  # metres over which a way is chosen
HORIZON = 5.0  # seconds within which a vehicle matters
TRAFFIC = 2.5  # m/s: an object that is faster is a vehicle

_ENOUGH = 24  # in a dense crowd only about so many of the nearest can be in the way
_NEAREST = 1.2
_BESIDE = 0.6  # people further behind than this are theirs to avoid


class Surroundings(NamedTuple):
    bodies: Bodies
    row_of: Array
    is_agent: Array  # by row
    aware: Aware
    grid: Grid
    beliefs: Table  # scratch, of SOLID


@routine
def recall_noticed(around: Surroundings, me: Record, time: float) -> int:
    """Each thing on the awareness list, where it would be by now. Returns how many there are."""
    count, awareness = 0, around.aware.awarenesses[me.row]
    for place in range(awareness.count):
        noticed, belief = around.aware.noticed[me.row, place], around.beliefs[count]
        row = around.row_of[noticed.entity]
        if row >= 0 and time - noticed.seen_at <= awareness.duration:
            offset = complex(believed(noticed, 0, time), believed(noticed, 1, time)) - me.place
            belief.entity, belief.row, belief.velocity = noticed.entity, row, flat(noticed.velocity)
            if around.is_agent[row]:
                belief.place, belief.half, belief.sort = offset, 0j, Sort.PERSON.value
                count += abs(noticed.position[2] - around.bodies.transforms[me.row].position[2]) < 1
            else:
                set_box(belief, around.bodies.obstacles[row], offset, noticed.heading)
                count += belief.sort >= Sort.LOOSE.value
    return count


@routine
def know_all(around: Surroundings, me: Record, walker: Record, way: complex) -> int:
    """The truth about every neighbour. Returns how many there are."""
    grid, count = around.grid, 0
    # The circle that is searched lies mostly ahead.
    radius = (walker.foresight + _BESIDE) / 2
    middle = me.place + way * (radius - _BESIDE)
    people = search(grid, PEOPLE, middle, radius + _BESIDE, count)
    change = 0.9 if people > _ENOUGH else 1.05
    walker.foresight = min(max(walker.foresight * change, _NEAREST), LOOK_AHEAD)
    found = search(grid, SMALL, me.place, LOOK_AHEAD, people)
    found = search(grid, MOVING, me.place, (walker.speed + grid.layers[MOVING].fastest) * HORIZON, found)
    for index in range(found):
        other = grid.solids[grid.found[index]]
        around.beliefs[count] = other
        around.beliefs[count].place = other.place - me.place
        count += other.entity != me.entity and other.sort != Sort.NOTHING.value
    return count
