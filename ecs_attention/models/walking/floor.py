"""The floor: triangles that cover every place where the middle of a body can be.

An edge with no triangle beyond it is a wall, already moved out by a body's radius.
"""

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import shapely

from ecs_attention.compiled.kernel import Array, Table
from ecs_attention.models.walking.plane import RADIUS, to_complex, to_pairs

Shape: TypeAlias = Any  # a shapely geometry, or an array of them

# Edge k runs from corner k to the next. A point p is inside it by dot(inward[k], p) - offset[k] metres.
TRIANGLE = np.dtype([("inward", "c16", (3,)), ("offset", "f8", (3,)), ("beyond", "i4", (3,)), ("corners", "i4", (3,))])
NODE = np.dtype(
    [
        ("position", "c16"),  # a corner of the triangles, just clear of any wall
        ("outward", "c16"),  # away from that wall, and as long as the berth that there is room to give it
        ("triangle", "i8"),
        ("first_link", "i4"),
        ("end_link", "i4"),
    ]
)

_BERTH = 0.3
_NUDGE = 1e-3
_DETAIL = 0.02  # outlines are simplified by so many metres
_CORNERS_PER_TILE = 60


class Floor(NamedTuple):
    triangles: Table
    nodes: Table
    links: Array  # each node's neighbours


def free_space(walkable: Shape, footprints: Shape) -> Shape:
    """Where a body fits. Gaps narrower than one are closed."""
    sharp = {"join_style": "mitre", "mitre_limit": 1.5}
    blocked = shapely.buffer(shapely.simplify(footprints, _DETAIL), RADIUS, cap_style="square", **sharp)
    inner = shapely.buffer(walkable, -RADIUS, **sharp)
    parts = shapely.get_parts(shapely.difference(inner, shapely.disjoint_subset_union_all(blocked)))
    return shapely.multipolygons(parts[shapely.area(parts) > _DETAIL**2])


def triangulate(free: Shape) -> tuple[Floor, "Locator"]:
    shapes = shapely.get_parts(shapely.constrained_delaunay_triangles(_tiles(free)))
    corners = to_complex(shapely.get_coordinates(shapely.orient_polygons(shapes))).reshape(-1, 4)[:, :3]
    points, starts = np.unique(corners, return_inverse=True)
    starts = starts.reshape(-1, 3)
    ends = np.roll(starts, -1, axis=1)
    sides = points[ends] - corners

    triangles = np.zeros(len(corners), TRIANGLE)
    triangles["corners"], triangles["inward"] = starts, 1j * sides / abs(sides)
    # From the middle of an edge, so that the triangles on its two sides agree to the last bit.
    triangles["offset"] = (triangles["inward"].conj() * (corners + points[ends]) / 2).real
    triangles["beyond"] = _neighbours(starts, ends, len(points))

    nodes, walls = np.zeros(len(points), NODE), triangles["beyond"] < 0
    outward, berths = np.zeros(len(points), complex), np.full(len(points), _BERTH)
    for end in (starts, ends):
        np.add.at(outward, end[walls], triangles["inward"][walls])
        np.minimum.at(berths, end[~walls], abs(sides[~walls]) / 2)
    outward /= np.maximum(abs(outward), 1e-12)
    locator = Locator(triangles, points)
    nodes["triangle"], nodes["position"] = locator.find(points + _NUDGE * outward)
    nodes["outward"] = outward * berths

    sources, targets = np.append(starts, ends[walls]), np.append(ends, starts[walls])
    counts = np.bincount(sources, minlength=len(points))
    nodes["first_link"], nodes["end_link"] = counts.cumsum() - counts, counts.cumsum()
    return Floor(triangles, nodes, targets[np.argsort(sources, kind="stable")]), locator


def _tiles(free: Shape) -> Shape:
    """Triangulating takes time by the square of a polygon's corners, so a large one is first cut along a grid."""
    tiles = shapely.get_num_coordinates(free) / _CORNERS_PER_TILE
    if tiles < 4:
        return free
    left, bottom, right, top = free.bounds
    corners = shapely.get_coordinates(free)
    # As many corners between each two lines, which are set a little off them to leave no slivers.
    shares = np.linspace(0, 1, math.ceil(math.sqrt(tiles)) + 1)[1:-1]
    xs, ys = (np.unique(np.quantile(axis, shares).round(1)) + 0.0437 for axis in corners.T)
    lines = [[(x, bottom - 1), (x, top + 1)] for x in xs] + [[(left - 1, y), (right + 1, y)] for y in ys]
    edges = shapely.union(free.boundary, shapely.multilinestrings(lines))
    faces = shapely.get_parts(shapely.polygonize(shapely.get_parts(edges)))
    shapely.prepare(free)
    return faces[shapely.contains(free, shapely.point_on_surface(faces))]


def _neighbours(starts: Array, ends: Array, points: int) -> Array:
    """The triangle that has each edge the other way round, or -1."""
    keys, wanted = (starts * points + ends).ravel(), ends * points + starts
    order = np.argsort(keys)
    found = order.take(np.searchsorted(keys[order], wanted), mode="clip") if len(keys) else wanted
    return np.where(keys[found] == wanted, found // 3, -1)


class Locator:
    """Finds triangles by place."""

    def __init__(self, triangles: Table, points: Array) -> None:
        self.points, self._corners = points, points[triangles["corners"]]
        self.tree = shapely.STRtree(shapely.polygons(to_pairs(self._corners)))

    def find(self, places: Array) -> tuple[Array, Array]:
        """The triangle under each place. A place that is off the floor is moved to the nearest that is on it."""
        points, found = shapely.points(to_pairs(places)), np.full(len(places), len(self._corners))
        np.minimum.at(found, *self.tree.query(points, predicate="intersects"))
        if len(off := np.flatnonzero(found == len(self._corners))):
            np.minimum.at(found, off[(pairs := self.tree.query_nearest(points[off]))[0]], pairs[1])
            edge = shapely.get_coordinates(shapely.shortest_line(self.tree.geometries[found[off]], points[off]))[::2]
            inward = self._corners[found[off]].mean(axis=1) - to_complex(edge)
            places = places.copy()
            places[off] = to_complex(edge) + inward * np.minimum(_NUDGE / abs(inward), 1)
        return found, places
