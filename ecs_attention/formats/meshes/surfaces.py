"""Rules for surfaces that are the same in every format."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ecs_attention.errors import InputError
from ecs_attention.scene.mesh import MAX_TRIANGLES, flat_normals, unit

Floats: TypeAlias = NDArray[np.floating]

LIGHT_GREY = (0.8, 0.8, 0.8, 1.0)  # sRGB, where there is neither a material nor vertex colours
BLEND_CUTOFF = 0.5
BLEND_NOTE = (
    f"blended transparency is not drawn: parts with alpha below {BLEND_CUTOFF} are cut out and the rest "
    "are solid; make the materials opaque or masked to choose for yourself"
)


def check_triangle_count(count: int) -> None:
    if count > MAX_TRIANGLES:
        raise InputError(f"has more than {MAX_TRIANGLES:,} triangles; simplify it, for example by decimation")


def completed_normals(normals: Floats, corners: Floats) -> NDArray[np.float32]:
    """Unit normals, which are the triangle's own wherever `normals` has a zero."""
    completed = unit(normals)
    lacking = ~np.all(np.any(normals, axis=2), axis=1)
    completed[lacking] = flat_normals(corners[lacking])
    return completed
