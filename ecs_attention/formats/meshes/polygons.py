"""Polygons and strips as triangles that keep their winding."""

import numpy as np
from numpy.typing import NDArray

from ecs_attention.formats.meshes.surfaces import Floats


def fan(corners: int) -> NDArray[np.intp]:
    """(corners - 2, 3) positions in a triangle fan."""
    second = np.arange(1, corners - 1)
    return np.stack([np.zeros_like(second), second, second + 1], axis=1)


def strip(corners: int) -> NDArray[np.intp]:
    """(corners - 2, 3) positions in a triangle strip."""
    first = np.arange(corners - 2)
    return np.stack([first, first + 1 + first % 2, first + 2 - first % 2], axis=1)


def triangulate(points: Floats, polygons: NDArray[np.intp]) -> NDArray[np.intp]:
    """(polygons, corners) indices into `points` as (polygons, corners - 2, 3)."""
    triangles = polygons[:, fan(polygons.shape[1])]
    if polygons.shape[1] > 3:
        first, second, third = np.moveaxis(points[triangles], 2, 0)
        areas = np.cross(second - first, third - first)
        normals = areas.sum(axis=1)
        # A fan that folds back on itself would cover a concave polygon's notch.
        for index in np.flatnonzero((np.einsum("ptk,pk->pt", areas, normals) < 0).any(axis=1)):
            triangles[index] = polygons[index, _concave(points[polygons[index]], normals[index])]
    return triangles


def _concave(outline: Floats, normal: Floats) -> NDArray[np.intp]:
    import shapely

    facing = int(np.abs(normal).argmax())
    flat = outline[:, [(facing + 1) % 3, (facing + 2) % 3]]
    # Mending an outline that touches itself, as one bridged to a hole does, adds no corners.
    pieces = shapely.constrained_delaunay_triangles(shapely.make_valid(shapely.Polygon(flat)))
    pieces = shapely.orient_polygons(pieces, exterior_cw=bool(normal[facing] < 0))
    positions = {tuple(point): position for position, point in enumerate(flat)}
    found = np.array([positions.get(tuple(point), -1) for point in shapely.get_coordinates(pieces)], np.intp)
    triangles = found.reshape(-1, 4)[:, :3]
    spare = len(outline) - 2 - len(triangles)
    if (found < 0).any() or not len(triangles) or spare < 0:
        return fan(len(outline))  # the outline crosses itself, so it has no one inside
    return np.pad(triangles, ((0, spare), (0, 0)))  # repeated corners leave triangles of no area
