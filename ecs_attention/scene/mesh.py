"""Triangles and what they are made of.

Metres, right-handed, Z up. A triangle's front is the side from which its corners run counter-clockwise.
Colours are sRGB in 0..1. Texture coordinates start at the image's top left corner, with v downward.
"""

from collections.abc import Sequence
from typing import TypeAlias

import attrs
import numpy as np
from numpy.typing import NDArray

MAX_TRIANGLES = 5_000_000


@attrs.frozen(eq=False, kw_only=True)
class Material:
    """A pixel shows `texture * corner colour * light + emissive * emissive_texture`."""

    texture: NDArray[np.uint8] | None = None  # (height, width, 4) RGBA, top row first
    emissive: tuple[float, float, float] = (0.0, 0.0, 0.0)
    emissive_texture: NDArray[np.uint8] | None = None  # as `texture`, with the same coordinates
    cutoff: float = 0.0  # a pixel is cut out where texture alpha * corner alpha is below this
    clamp: tuple[bool, bool] = (False, False)  # along u and v: stop at the edge instead of repeating
    double_sided: bool = False
    unlit: bool = False


@attrs.frozen(eq=False, kw_only=True)
class Surface:
    """Triangles that share a material. Every array has one entry per triangle and corner."""

    corners: NDArray[np.float32]  # (triangles, 3, 3)
    normals: NDArray[np.float32]  # (triangles, 3, 3), unit length
    colours: NDArray[np.float32]  # (triangles, 3, 4) RGBA
    uvs: NDArray[np.float32]  # (triangles, 3, 2)
    material: Material = Material()
    bone: int = 0  # which of an entity's matrices moves it
    paint: int = 0  # which of an entity's colours tints it
    convex: bool = False  # it encloses a convex solid

    def transformed(self, matrix: NDArray[np.floating]) -> "Surface":
        """Moved by a 4x4 matrix. A mirrored surface keeps its outside out."""
        linear = np.asarray(matrix[:3, :3], np.float64)
        # The cofactor matrix turns normals, and unlike the inverse it exists for a flattening matrix too.
        cofactors = np.cross(linear[[1, 2, 0]], linear[[2, 0, 1]])
        mirrored = np.linalg.det(linear) < 0
        order = slice(None, None, -1 if mirrored else 1)
        return attrs.evolve(
            self,
            corners=(self.corners[:, order] @ linear.T + matrix[:3, 3]).astype(np.float32),
            normals=unit(self.normals[:, order] @ (-cofactors if mirrored else cofactors).T),
            colours=self.colours[:, order],
            uvs=self.uvs[:, order],
        )


Mesh: TypeAlias = Sequence[Surface]


def unit(vectors: NDArray[np.floating]) -> NDArray[np.float32]:
    """Vectors scaled to length one; those of no length stay zero."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-30), np.float32)


def flat_normals(corners: NDArray[np.floating]) -> NDArray[np.float32]:
    """Each triangle's own normal, at all three of its corners."""
    normals = unit(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
    return np.repeat(normals[:, None], 3, axis=1)
