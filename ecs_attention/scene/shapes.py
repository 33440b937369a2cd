"""Simple solids. Each is white, fills the unit cube about the origin, and has texture coordinates."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ecs_attention.scene.mesh import Surface, flat_normals, unit

_SIDES = 20
_FEWER_SIDES = (4, 6, 8, 12)
_QUAD = np.array([[0, 1, 2], [0, 2, 3]])
_QUAD_UVS = np.array([[0, 1], [1, 1], [1, 0], [0, 0]])


def box() -> Surface:
    """Seen from outside, each side shows the whole texture upright."""
    x, y, z = np.eye(3)
    rights_and_ups = [(y, z), (-y, z), (-x, z), (x, z), (x, y), (x, -y)]
    quads = [_square(right, up) + np.cross(right, up) / 2 for right, up in rights_and_ups]
    corners = np.concatenate([quad[_QUAD] for quad in quads])
    return _surface(corners, flat_normals(corners), np.tile(_QUAD_UVS[_QUAD], (6, 1, 1)))


def plane() -> Surface:
    """Level, facing up, with the top of the texture toward +y."""
    corners = _square(*np.eye(3)[:2])[_QUAD]
    return _surface(corners, flat_normals(corners), _QUAD_UVS[_QUAD])


def sphere(sides: int, bands: int) -> Surface:
    latitudes = np.linspace(-np.pi / 2, np.pi / 2, bands + 1)
    radii = np.cos(latitudes).round(9) / 2
    return loft(list(zip(np.sin(latitudes) / 2, radii, radii, strict=True)), sides)


def cylinder(sides: int) -> Surface:
    return loft([(-0.5, 0, 0), (-0.5, 0.5, 0.5), (0.5, 0.5, 0.5), (0.5, 0, 0)], sides, smooth=False)


def cone(sides: int) -> Surface:
    return loft([(-0.5, 0, 0), (-0.5, 0.5, 0.5), (0.5, 0, 0)], sides, smooth=False)


_FLAT: dict[str, Callable[[], Surface]] = {"box": box, "plane": plane}
_ROUND: dict[str, Callable[[int], Surface]] = {
    "sphere": lambda sides: sphere(sides, (sides + 1) // 2),
    "cylinder": cylinder,
    "cone": cone,
}


def shape(name: str, tolerance: float = 0.0) -> Surface:
    """A shape with as few sides as keep its outline within a tolerance of the true one."""
    if name in _FLAT:
        return _FLAT[name]()
    sides = next((sides for sides in _FEWER_SIDES if _outline_error(sides) <= tolerance), _SIDES)
    # Swollen so that it strays as far outside the true outline as inside.
    swelling = 1 if sides == _SIDES else 1 + 2 * _outline_error(sides)
    scale = swelling, swelling, swelling if name == "sphere" else 1
    return _ROUND[name](sides).transformed(placement(scale=scale))


def _outline_error(sides: int) -> float:
    """How far a polygon that straddles a circle one unit wide strays from it."""
    return float(np.tan(np.pi / (2 * sides)) ** 2 / 2)


def tolerances(width: float) -> list[float]:
    """Those at which a round shape of a width loses sides, from 0 up."""
    return [0.0, *(1.001 * width * _outline_error(sides) for sides in reversed(_FEWER_SIDES) if width)]


def round_width(name: str, size: ArrayLike) -> float:
    """The width that a shape's tolerance is a share of; 0 if it is not round."""
    return float(np.max(np.asarray(size)[: 3 if name == "sphere" else 2])) if name in _ROUND else 0.0


def loft(rings: Sequence[tuple[float, float, float]], sides: int, *, smooth: bool = True) -> Surface:
    """A skin over level ellipses, each `(z, x radius, y radius)`, from the bottom up.

    A ring of no radius closes an end. Unless `smooth`, the shading has an edge at every ring.
    """
    z, across_x, across_y = np.array(rings, float).T[:, :, None]
    around = np.linspace(0, 1, sides + 1)
    angles = 2 * np.pi * (around % 1 + 0.5 / sides) + np.pi
    cos, sin = np.cos(angles), np.sin(angles)
    points = np.stack(np.broadcast_arrays(across_x * cos, across_y * sin, z), axis=-1)
    uvs = np.stack(np.broadcast_arrays(around, (z.max() - z) / np.ptp(z)), axis=-1)

    thin = 1e-6  # keeps the tangent of a closed end from vanishing
    tangents = np.stack(np.broadcast_arrays(-(across_x + thin) * sin, (across_y + thin) * cos, 0 * z), -1)
    if smooth:
        normals = _quads(unit(np.cross(tangents, np.gradient(points, axis=0))))
    else:
        rises = np.diff(points, axis=0)
        normals = _quads(unit(np.cross(tangents[:-1], rises)), unit(np.cross(tangents[1:], rises)))

    corners = _quads(points)
    has_area = flat_normals(corners)[:, 0].any(axis=1)
    return _surface(corners[has_area], normals[has_area], _quads(uvs)[has_area])


def _quads(lower: NDArray[np.floating], upper: NDArray[np.floating] | None = None) -> NDArray[np.floating]:
    """Values on a grid of rings by sides, laid out per triangle corner."""
    if upper is None:
        lower, upper = lower[:-1], lower[1:]
    quads = np.stack([lower[:, :-1], lower[:, 1:], upper[:, 1:], upper[:, :-1]], axis=2)
    corners: NDArray[np.floating] = quads[:, :, _QUAD].reshape(-1, 3, lower.shape[-1])
    return corners


def _square(right: NDArray[np.floating], up: NDArray[np.floating]) -> NDArray[np.floating]:
    return np.array([-right - up, right - up, right + up, up - right], np.float64) * 0.5


def _surface(corners: NDArray[np.floating], normals: ArrayLike, uvs: ArrayLike) -> Surface:
    return Surface(
        corners=corners.astype(np.float32),
        normals=np.asarray(normals, np.float32),
        colours=np.ones((len(corners), 3, 4), np.float32),
        uvs=np.asarray(uvs, np.float32),
    )


def placement(position: ArrayLike = 0, rotation: ArrayLike = (0, 0, 0), scale: ArrayLike = 1) -> NDArray[np.float64]:
    """The 4x4 matrix that scales, turns about x, then y, then z (in degrees), and moves."""
    matrix = np.eye(4)
    matrix[:3, :3] *= np.asarray(scale)
    for axis, angle in enumerate(np.radians(rotation)):
        first, second = (axis + 1) % 3, (axis + 2) % 3
        cos, sin = np.cos(angle), np.sin(angle)
        matrix[[first, second]] = np.array([[cos, -sin], [sin, cos]]) @ matrix[[first, second]]
    matrix[:3, 3] = position
    return matrix
