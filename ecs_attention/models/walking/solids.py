"""People and loose objects as the floor sees them, sorted into grids for finding those near a place."""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ecs_attention.compiled.kernel import Array, Record, Table, inline, kernel, routine
from ecs_attention.models.walking.plane import direction, dot, flat, length


class Role(IntEnum):
    """What a user says an object is to walkers."""

    AUTO = 0
    KNOWN = 1
    NOTICED = 2
    NONE = 3


class Sort(IntEnum):
    """What it has been found to be."""

    NOTHING = 0
    FIXED = 1  # routes go round it
    LOOSE = 2  # it must be noticed
    LOW = 3  # likewise, but it can be stepped over
    PERSON = 4


SOLID = np.dtype(
    [
        ("place", "c16"),  # of its middle
        ("velocity", "c16"),
        ("next", "c16"),  # where it will be after this step
        ("half", "c16"),  # of an object's box, along and across its axis
        ("axis", "c16"),
        ("entity", "i8"),
        ("row", "i8"),
        ("sort", "i1"),
        ("walks", "?"),  # it is ours to move
        ("is_pressed", "?"),
    ],
    align=True,
)
LAYER = np.dtype(
    [
        ("first", "i8"),  # of its members, and of its solids
        ("end", "i8"),
        ("first_cell", "i8"),
        ("cells", "i8"),  # a power of two: the grid is folded onto so many
        ("width", "f8"),  # of a cell
        ("reach", "f8"),  # of its largest object, from the middle
        ("fastest", "f8"),
    ]
)
PEOPLE, SMALL, MOVING = 0, 1, 2  # the layers
HEADROOM = 1.7  # what is further above or below the floor is in nobody's way

_WIDTHS = (1.0, 2.0, 8.0)
_FEWEST_CELLS = 1024
_WIDEST_SEARCH = 9  # cells each way; more might fold onto each other


class Bodies(NamedTuple):
    """Tables by row."""

    entities: Array
    transforms: Table
    motions: Table
    walkers: Table
    obstacles: Table


class Grid(NamedTuple):
    layers: Table
    members: Array  # rows, layer by layer
    cells: Array  # of each member
    starts: Array  # where each cell's solids begin
    solids: Table
    found: Array  # the result of the last search


def blank_grid(*layers: Array) -> Grid:
    """For the rows of each layer."""
    table, counts = np.zeros(len(layers), LAYER), np.array([len(rows) for rows in layers])
    table["first"], table["end"] = counts.cumsum() - counts, counts.cumsum()
    table["cells"] = [max(_FEWEST_CELLS, 1 << int(2 * count).bit_length()) for count in counts]
    table["first_cell"] = (table["cells"] + 1).cumsum() - table["cells"] - 1
    cells, found = np.zeros((2, counts.sum() + 1), np.int32)
    starts = np.zeros((table["cells"] + 1).sum(), np.int32)
    return Grid(table, np.concatenate(layers), cells, starts, np.zeros(counts.sum(), SOLID), found)


@inline
def set_box(solid: Record, obstacle: Record, origin: complex, heading: float) -> None:
    solid.axis, solid.half, solid.sort = direction(heading), obstacle.half, obstacle.found
    solid.place = origin + obstacle.middle * solid.axis


@inline
def from_box(solid: Record, offset: complex) -> tuple[float, complex]:
    """How far outside a box a point is, and the direction out. The point counts from the box's middle."""
    local = offset * solid.axis.conjugate()
    along, across = abs(local.real) - solid.half.real, abs(local.imag) - solid.half.imag
    if max(along, across) > 0:
        out = complex(max(along, 0.0), max(across, 0.0))
        distance = length(out)
        out *= 1 / distance
    else:
        distance, out = max(along, across), (1 + 0j if along > across else 1j)
    return distance, complex(math.copysign(out.real, local.real), math.copysign(out.imag, local.imag)) * solid.axis


@kernel
def fill_grid(grid: Grid, bodies: Bodies, level: float, horizon: float) -> None:
    """The cells are made wide enough to search for whatever can arrive within `horizon` seconds."""
    for number in range(len(grid.layers)):
        layer = grid.layers[number]
        if layer.first == layer.end:
            continue
        layer.reach = layer.fastest = 0.0
        for member in range(layer.first, layer.end if number != PEOPLE else layer.first):
            obstacle = bodies.obstacles[grid.members[member]]
            layer.reach = max(layer.reach, length(obstacle.half) + length(obstacle.middle))
            layer.fastest = max(layer.fastest, length(flat(bodies.motions[grid.members[member]].velocity)))
        layer.width = max(_WIDTHS[number], (layer.reach + layer.fastest * horizon) / 4)

        starts = grid.starts[layer.first_cell : layer.first_cell + layer.cells + 1]
        for cell in range(len(starts)):
            starts[cell] = 0
        for member in range(layer.first, layer.end):
            x, y = _cell_of(layer, flat(bodies.transforms[grid.members[member]].position))
            grid.cells[member] = _folded(layer, x, y)
            starts[grid.cells[member]] += 1
        total = layer.first
        for cell in range(len(starts)):
            total += starts[cell]
            starts[cell] = total
        for member in range(layer.end - 1, layer.first - 1, -1):
            starts[grid.cells[member]] -= 1
            _describe(grid.solids[starts[grid.cells[member]]], bodies, grid.members[member], number == PEOPLE, level)


@inline
def _describe(solid: Record, bodies: Bodies, row: int, is_person: bool, level: float) -> None:
    transform, walker = bodies.transforms[row], bodies.walkers[row]
    solid.entity, solid.row, solid.walks = bodies.entities[row], row, is_person and walker.leg > 0
    solid.place, solid.half, solid.is_pressed = flat(transform.position), 0j, False
    solid.velocity = walker.velocity if solid.walks else flat(bodies.motions[row].velocity)
    solid.sort = Sort.PERSON.value if abs(transform.position[2] - level) < HEADROOM else Sort.NOTHING.value
    if not is_person:
        set_box(solid, bodies.obstacles[row], solid.place, transform.heading)
    solid.next = solid.place


@inline
def _cell_of(layer: Record, place: complex) -> tuple[int, int]:
    return math.floor(place.real / layer.width), math.floor(place.imag / layer.width)


@inline
def _folded(layer: Record, x: int, y: int) -> int:
    """Cells along x stay side by side. The golden ratio keeps the rows apart, whatever the shape of the site."""
    return int((x + y * (layer.cells * 633 >> 10)) & (layer.cells - 1))


@routine
def search(grid: Grid, number: int, place: complex, radius: float, count: int) -> int:
    """Add the solids of a layer that may be within a radius to `found`, which holds `count`. Returns the new count."""
    layer = grid.layers[number]
    if layer.first == layer.end:
        return count
    radius = min(radius + layer.reach, _WIDEST_SEARCH * layer.width)
    left, bottom = _cell_of(layer, place - complex(radius, radius))
    right, top = _cell_of(layer, place + complex(radius, radius))
    for y in range(bottom, top + 1):
        cell, to_go = _folded(layer, left, y), right + 1 - left
        while to_go:
            run = min(to_go, layer.cells - cell)
            for slot in range(grid.starts[layer.first_cell + cell], grid.starts[layer.first_cell + cell + run]):
                offset = grid.solids[slot].place - place
                grid.found[count] = slot
                count += dot(offset, offset) < radius**2
            cell, to_go = 0, to_go - run
    return count
