"""The outlines on the floor of whatever part of some objects lies between two heights."""

from collections.abc import Iterator, Sequence

import numpy as np
import shapely

from ecs_attention.compiled.kernel import Array, Table
from ecs_attention.models.walking.floor import Shape

_CHUNK = 500_000  # corners that are placed at once


def outlines(
    surfaces: Sequence[tuple[Array, bool]], transforms: Table, band: tuple[float, float]
) -> Iterator[tuple[Array, Shape]]:
    """For copies of one model, whose surfaces are triangles and whether they are convex: convex outlines, each
    with the number of its copy."""
    matrices = _matrices(transforms)
    for corners, is_convex in surfaces:
        points = np.unique(corners.reshape(-1, 3), axis=0)[None] if is_convex else corners
        size = max(_CHUNK // max(points.size // 3, 1), 1)
        for first in range(0, len(transforms), size):
            some = slice(first, first + size)
            placed = points @ matrices[some, None].mT + transforms["position"][some, None, None]
            in_the_way = (placed[..., 2].min(axis=2) < band[1]) & (placed[..., 2].max(axis=2) > band[0])
            if in_the_way.any():
                hulls = shapely.convex_hull(shapely.linestrings(placed[in_the_way][..., :2]))
                yield first + np.nonzero(in_the_way)[0], hulls


def _matrices(transforms: Table) -> Array:
    matrices = np.eye(3) * transforms["scale"][:, None]
    for axis, name in enumerate(("roll", "tilt", "heading")):
        first, second, angles = (axis + 1) % 3, (axis + 2) % 3, np.radians(transforms[name])[:, None]
        cos, sin, a, b = np.cos(angles), np.sin(angles), matrices[:, first].copy(), matrices[:, second].copy()
        matrices[:, first], matrices[:, second] = cos * a - sin * b, sin * a + cos * b
    return np.asarray(matrices)
