"""Straight lines over the floor, from triangle to triangle. Nothing that moves this way can cross a wall."""

from ecs_attention.compiled.kernel import Table, inline, routine
from ecs_attention.models.walking.plane import dot

_SKIN = 1e-4  # a body that slides along a wall keeps this far from it


@routine
def trace(triangles: Table, triangle: int, start: complex, end: complex) -> tuple[int, int, float]:
    """The last triangle on the way, its edge that is a wall in the way or else -1, and the share that is clear."""
    for _ in range(len(triangles)):
        here, crossed, share = triangles[triangle], -1, 2.0
        for edge in range(3):
            after = dot(here.inward[edge], end) - here.offset[edge]
            if after < 0:
                before = max(dot(here.inward[edge], start) - here.offset[edge], 0.0)
                if before / (before - after) < share:
                    crossed, share = edge, before / (before - after)
        if crossed < 0 or here.beyond[crossed] < 0:
            return triangle, crossed, min(share, 1.0)
        triangle = here.beyond[crossed]
    return triangle, 0, 0.0


@inline
def is_clear(triangles: Table, triangle: int, start: complex, end: complex) -> bool:
    return trace(triangles, triangle, start, end)[1] < 0


@inline
def slide(triangles: Table, triangle: int, start: complex, end: complex) -> tuple[int, complex]:
    """The triangle and the place that a step ends in, if it slides along the walls that it meets."""
    for _ in range(4):
        last, wall, _ = trace(triangles, triangle, start, end)
        if wall < 0:
            return last, end
        inward = triangles[last].inward[wall]
        end += inward * (triangles[last].offset[wall] - dot(inward, end) + _SKIN)
    return triangle, start
