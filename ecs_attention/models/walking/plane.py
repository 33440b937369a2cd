"""Points and vectors on the floor, as complex numbers: x + iy. Multiplying by a direction turns by its angle."""

import math

import numpy as np

from ecs_attention.compiled.kernel import Array, inline

RADIUS = 0.2  # of a body


@inline
def flat(vector: Array) -> complex:
    return complex(vector[0], vector[1])


@inline
def dot(first: complex, second: complex) -> float:
    return first.real * second.real + first.imag * second.imag


@inline
def cross(first: complex, second: complex) -> float:
    """Positive if the second points to the left of the first."""
    return first.real * second.imag - first.imag * second.real


@inline
def length(vector: complex) -> float:
    return math.sqrt(dot(vector, vector))


@inline
def unit(vector: complex) -> complex:
    """Zero stays zero."""
    return vector * (1 / max(length(vector), 1e-12))


@inline
def direction(degrees: float) -> complex:
    return complex(math.cos(math.radians(degrees)), math.sin(math.radians(degrees)))


@inline
def bearing(vector: complex) -> float:
    return math.degrees(math.atan2(vector.imag, vector.real))


def to_complex(points: Array) -> Array:
    return np.asarray(points[..., 0] + 1j * points[..., 1])


def to_pairs(points: Array) -> Array:
    return np.stack([points.real, points.imag], axis=-1)
