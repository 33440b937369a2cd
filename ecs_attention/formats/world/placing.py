"""Standing room: random places in an area, clear of objects and of each other."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from ecs_attention.components import AGENT, Appearance, Track, Transform
from ecs_attention.ecs.world import World
from ecs_attention.errors import InputError
from ecs_attention.scene.mesh import Mesh
from ecs_attention.scene.shapes import placement
from ecs_attention.systems.stage import Stage

_KNEE, _HEAD = 0.4, 1.7  # what lies between these heights is in the way
_CLEARANCE = 0.25
_SPACINGS = (0.7, 0.5, 0.4, 0.3)  # the widest that lets everyone in is used
_TRIES = 30  # for each person and spacing


class Obstacles:
    """The meshes behind the library's models, kept to find standing room."""

    def __init__(self) -> None:
        self.meshes: dict[int, list[tuple[NDArray[np.float32], bool]]] = {}  # each surface's corners, and if convex

    def add(self, model: int, mesh: Mesh) -> None:
        self.meshes[model] = [(surface.corners, surface.convex) for surface in mesh]


def standing_places(
    world: World, corners: Sequence[Sequence[float]], count: int, floor: float, random: np.random.Generator
) -> NDArray[np.float64]:
    """(count, 2). A world turned about z gets the same places, turned."""
    outline = np.array([corner[:2] for corner in corners])
    if len(outline) < 3 or not (area := shapely.Polygon(outline)).is_valid:
        raise InputError("area must be three or more corners in order round its edge, with sides that do not cross")
    obstacles = shapely.STRtree(list(_footprints(world, area, floor)))
    others = world.table(Transform)["position"][world.rows(*AGENT)]
    others = others[abs(others[:, 2] - floor) < _HEAD, :2]
    for spacing in _SPACINGS:
        # Random placing jams at about 0.7 / spacing^2 people to the square metre.
        if count <= max(1, 0.7 * area.buffer(spacing / 2).area / spacing**2):
            places = _spaced(
                _candidates(area, outline, obstacles, _TRIES * count + 500, random), others, spacing, count
            )
            if len(places) == count:
                return np.array(places).reshape(count, 2)
    raise InputError(
        f"{count:,} people do not fit in its area of {area.area:,.1f} square metres, beside the objects and "
        "people already there; enlarge the area or have fewer. A shape is solid, so build a room of separate walls"
    )


def _footprints(world: World, area: Any, floor: float) -> Iterator[Any]:
    meshes, rows = world.resource(Obstacles).meshes, world.rows(Transform, Appearance)
    low, high = np.reshape(area.buffer(_CLEARANCE).bounds, (2, 2))
    rows = np.setdiff1d(rows, np.concatenate([world.rows(Track), world.rows(*AGENT)]))
    reaches = world.resource(Stage).library.geometry.models["reach"][world[Appearance.model][rows]]
    reaches = (reaches * abs(world[Transform.scale][rows]).max(axis=1, initial=0))[:, None]
    origins = world[Transform.position][rows, :2]
    for row in rows[((origins - reaches < high) & (origins + reaches > low)).all(axis=1)]:
        transform = world.table(Transform)[row]
        matrix = placement(
            transform["position"], [transform[key] for key in ("roll", "tilt", "heading")], transform["scale"]
        )
        for own, is_convex in meshes.get(world[Appearance.model][row], ()):
            corners = own @ matrix[:3, :3].T + matrix[:3, 3]
            lows, highs = corners.min(axis=1), corners.max(axis=1)
            in_the_way = (lows[:, 2] < floor + _HEAD) & (highs[:, 2] > floor + _KNEE)
            if is_convex and in_the_way.any():
                yield shapely.convex_hull(shapely.multipoints(corners[..., :2].reshape(-1, 2)))
            else:
                nearby = (lows[:, :2] < high).all(axis=1) & (highs[:, :2] > low).all(axis=1)
                yield from shapely.convex_hull(shapely.linestrings(corners[in_the_way & nearby, :, :2]))


def _candidates(
    area: Any, outline: NDArray[np.float64], obstacles: Any, tries: int, random: np.random.Generator
) -> Iterator[list[float]]:
    """Free points, drawn in a rectangle that lies along the area's first side."""
    angle = math.atan2(*(outline[1] - outline[0])[::-1])
    axes = np.array([[math.cos(angle), math.sin(angle)], [-math.sin(angle), math.cos(angle)]])
    along = outline @ axes.T
    batch = 1024
    for _ in range(math.ceil(tries * min(np.ptp(along, axis=0).prod() / area.area, 100) / batch)):
        points = random.uniform(along.min(axis=0), along.max(axis=0), (batch, 2)) @ axes
        points = points[shapely.contains_xy(area, points)]
        blocked, _ = obstacles.query(shapely.points(points), predicate="dwithin", distance=_CLEARANCE)
        yield from np.delete(points, blocked, axis=0).tolist()


def _spaced(
    candidates: Iterator[list[float]], others: NDArray[np.float64], spacing: float, count: int
) -> list[list[float]]:
    cells: dict[tuple[int, int], list[list[float]]] = {}
    for x, y in others.tolist():
        cells.setdefault((int(x // spacing), int(y // spacing)), []).append([x, y])
    places: list[list[float]] = []
    while len(places) < count and (point := next(candidates, None)):
        i, j = int(point[0] // spacing), int(point[1] // spacing)
        around = itertools.product((i - 1, i, i + 1), (j - 1, j, j + 1))
        if all(math.dist(point, other) >= spacing for cell in around for other in cells.get(cell, ())):
            cells.setdefault((i, j), []).append(point)
            places.append(point)
    return places
