"""The character's body: its skeleton, and its mesh at six levels of detail.

The body is one unit tall, stands on the origin and faces +x; its left is +y. Every part is rigid.
"""

from collections.abc import Iterator, Sequence
from enum import IntEnum

import attrs
import numpy as np

from ecs_attention.scene.detail import Level
from ecs_attention.scene.mesh import Surface
from ecs_attention.scene.shapes import box, loft, placement, sphere

EYE_HEIGHT = 0.934
EYE_FORWARD = 0.05  # from the neck's axis
HAND_HEIGHT = 0.465  # of its middle, as it hangs
MAX_LEAN = 30  # degrees
_EYE_APART, _HIP, _KNEE, _SHOULDER, _ELBOW = 0.021, 0.5, 0.28, 0.8, 0.635
_HIP_APART, _SHOULDER_APART, _NECK = 0.05, 0.122, 0.9


class Bone(IntEnum):
    ROOT = 0
    TORSO = 1
    HEAD = 2
    LIDS = 3
    LEFT_EYE = 4
    RIGHT_EYE = 5
    LEFT_ARM = 6
    RIGHT_ARM = 7
    LEFT_FOREARM = 8
    RIGHT_FOREARM = 9
    LEFT_THIGH = 10
    RIGHT_THIGH = 11
    LEFT_SHIN = 12
    RIGHT_SHIN = 13
    PHONE = 14  # of no size unless a clip shows it
    LEAN = 15  # carries no part: it swings the torso about the neck, so that the eyes stay put


class Paint(IntEnum):
    """Which of an entity's colours a part takes. Objects have only the first and the last."""

    TINT = 0
    SKIN = 1
    HAIR = 2
    TOP = 3
    TROUSERS = 4
    SHOES = 5
    NONE = 6  # always white, for a part that keeps its own colour


# Each bone's parent, and the point it turns about when all angles are zero.
JOINTS: dict[Bone, tuple[Bone, tuple[float, float, float]]] = {
    Bone.ROOT: (Bone.ROOT, (0, 0, 0)),
    Bone.TORSO: (Bone.ROOT, (0, 0, 0.56)),
    Bone.HEAD: (Bone.TORSO, (0, 0, _NECK)),
    Bone.LIDS: (Bone.HEAD, (EYE_FORWARD, 0, EYE_HEIGHT)),
    Bone.LEFT_EYE: (Bone.HEAD, (EYE_FORWARD, _EYE_APART, EYE_HEIGHT)),
    Bone.RIGHT_EYE: (Bone.HEAD, (EYE_FORWARD, -_EYE_APART, EYE_HEIGHT)),
    Bone.LEFT_ARM: (Bone.TORSO, (0, _SHOULDER_APART, _SHOULDER)),
    Bone.RIGHT_ARM: (Bone.TORSO, (0, -_SHOULDER_APART, _SHOULDER)),
    Bone.LEFT_FOREARM: (Bone.LEFT_ARM, (0, _SHOULDER_APART, _ELBOW)),
    Bone.RIGHT_FOREARM: (Bone.RIGHT_ARM, (0, -_SHOULDER_APART, _ELBOW)),
    Bone.LEFT_THIGH: (Bone.ROOT, (0, _HIP_APART, _HIP)),
    Bone.RIGHT_THIGH: (Bone.ROOT, (0, -_HIP_APART, _HIP)),
    Bone.LEFT_SHIN: (Bone.LEFT_THIGH, (0, _HIP_APART, _KNEE)),
    Bone.RIGHT_SHIN: (Bone.RIGHT_THIGH, (0, -_HIP_APART, _KNEE)),
    Bone.PHONE: (Bone.RIGHT_FOREARM, (0, -_SHOULDER_APART, HAND_HEIGHT)),
    Bone.LEAN: (Bone.ROOT, (0, 0, _NECK)),
}

# A box that holds the body in any pose of its walk and gaze: swinging limbs, a twisted torso, a bowed head.
BOUNDS = np.array([[-0.34, -0.23, -0.03], [0.3, 0.23, 1.03]])
# And one for any pose of a clip. It is several times the size, so only those who play one are culled by it.
PLAYER_BOUNDS = np.array([[-0.72, -0.77, -0.05], [0.72, 0.77, 1.32]])

_Rings = Sequence[tuple[float, float, float]]
_SIDES = ((0, 1.0), (1, -1.0))  # what to add to a left bone, and the sign of y
_SQUARE = 2**0.5  # a four-sided ring reaches its radius only at the corners


def body_levels() -> list[Level]:
    return [
        Level(list(_close()), 0.0),
        Level(list(_near()), 0.006),
        Level(list(_middling()), 0.013),
        Level(list(_far()), 0.026),
        Level(list(_distant()), 0.045),
        Level(list(_speck()), 0.06),
    ]


def player_levels() -> list[Level]:
    """For a body that plays a clip. A raised arm shows from afar, so it keeps every joint for much longer."""
    return [
        Level([*_close(), *_phone()], 0.0),
        Level([*_near(), *_phone()], 0.006),
        Level(list(_middling(elbows=True)), 0.013),
        Level(list(_speck()), 0.2),
    ]


def _phone() -> Iterator[Surface]:
    case, screen = (0.1, 0.1, 0.12), (0.75, 0.88, 1.0)
    for x, size, colour in ((0.024, (0.007, 0.048, 0.092), case), (0.027, (0.003, 0.04, 0.08), screen)):
        slab = box().transformed(placement((x, -_SHOULDER_APART, HAND_HEIGHT - 0.03), scale=size))
        yield _shaded(attrs.evolve(slab, bone=Bone.PHONE, paint=Paint.NONE), colour)


def _close() -> Iterator[Surface]:
    hips = [(0.46, 0, 0), (0.47, 0.055, 0.09), (0.52, 0.066, 0.102), (0.58, 0.058, 0.09)]
    chest = [(0.55, 0.066, 0.1), (0.64, 0.062, 0.093), (0.75, 0.074, 0.11), (0.815, 0.052, 0.118)]
    yield _limb(hips, 10, Bone.ROOT, Paint.TROUSERS)
    yield _limb([(0.55, 0, 0), *chest, (0.845, 0.025, 0.04), (0.846, 0, 0)], 10, Bone.TORSO, Paint.TOP)
    yield _limb([(0.83, 0.029, 0.029), (0.89, 0.027, 0.027)], 6, Bone.TORSO, Paint.SKIN)
    yield _ball((0.004, 0, 0.925), (0.122, 0.106, 0.14), 10, 6, Bone.HEAD, Paint.SKIN)
    yield _ball((-0.01, 0, 0.944), (0.122, 0.116, 0.116), 10, 5, Bone.HEAD, Paint.HAIR)
    yield _ball((0.062, 0, 0.914), (0.022, 0.016, 0.026), 4, 2, Bone.HEAD, Paint.SKIN)
    mouth = _ball((0.054, 0, 0.891), (0.012, 0.036, 0.007), 4, 2, Bone.HEAD, Paint.SKIN)
    yield _shaded(mouth, (0.75, 0.45, 0.45))
    for side, y in _SIDES:
        yield from _eye(Bone.LEFT_EYE + side, y * _EYE_APART)
        arm, leg = y * _SHOULDER_APART, y * _HIP_APART
        upper = _round((_ELBOW - 0.01, 0.025), (0.8, 0.032), (0.826, 0))
        lower = _round((0.49, 0.019), (_ELBOW, 0.026), (_ELBOW + 0.015, 0))
        yield _limb(upper, 6, Bone.LEFT_ARM + side, Paint.TOP, arm)
        yield _limb(lower, 6, Bone.LEFT_FOREARM + side, Paint.TOP, arm)
        yield _ball((0, arm, HAND_HEIGHT), (0.046, 0.032, 0.085), 5, 3, Bone.LEFT_FOREARM + side, Paint.SKIN)
        thigh = _round((_KNEE - 0.01, 0.037), (0.51, 0.053))
        shin = _round((0.03, 0.027), (_KNEE, 0.038), (_KNEE + 0.025, 0))
        yield _limb(thigh, 6, Bone.LEFT_THIGH + side, Paint.TROUSERS, leg)
        yield _limb(shin, 6, Bone.LEFT_SHIN + side, Paint.TROUSERS, leg)
        shoe = [(0, 0, 0), (0, 0.075, 0.032), (0.028, 0.066, 0.03), (0.048, 0, 0)]
        yield _limb(shoe, 6, Bone.LEFT_SHIN + side, Paint.SHOES, leg, x=0.025)


def _eye(bone: int, y: float) -> Iterator[Surface]:
    centre = (EYE_FORWARD, y, EYE_HEIGHT)
    yield _ball(centre, (0.027,) * 3, 6, 3, bone, Paint.TINT)
    iris = _ball((EYE_FORWARD + 0.0105, y, EYE_HEIGHT), (0.007, 0.017, 0.014), 4, 3, bone, Paint.TINT)
    yield _shaded(iris, (0.14, 0.1, 0.08))
    # A dome over the eye, tipped back when open and forward when shut.
    lid = loft(_round((0, 0.0175), (0.011, 0.0135), (0.0165, 0)), 6).transformed(placement(centre, (0, -35, 0)))
    yield _shaded(attrs.evolve(lid, bone=Bone.LIDS, paint=Paint.SKIN), (0.88, 0.85, 0.85))


def _near() -> Iterator[Surface]:
    yield _limb([(0.47, 0.066, 0.105), (0.56, 0.064, 0.1)], 6, Bone.ROOT, Paint.TROUSERS)
    yield _limb([(0.55, 0.07, 0.098), (0.81, 0.072, 0.118), (0.855, 0, 0)], 6, Bone.TORSO, Paint.TOP)
    yield _limb([(0.835, 0.025, 0.025), (0.9, 0.062, 0.053), (0.96, 0.06, 0.053)], 6, Bone.HEAD, Paint.SKIN)
    yield _limb([(0.92, 0.06, 0.058), (0.975, 0.062, 0.054), (1.005, 0, 0)], 6, Bone.HEAD, Paint.HAIR, x=-0.01)
    for side, y in _SIDES:
        arm, leg = y * _SHOULDER_APART, y * _HIP_APART
        yield _limb(_round((_ELBOW, 0.031), (0.815, 0.038)), 4, Bone.LEFT_ARM + side, Paint.TOP, arm)
        yield _limb(_round((0.49, 0.024), (_ELBOW, 0.031)), 4, Bone.LEFT_FOREARM + side, Paint.TOP, arm)
        yield _limb(_round((0.41, 0), (0.49, 0.028)), 4, Bone.LEFT_FOREARM + side, Paint.SKIN, arm)
        yield _limb(_round((_KNEE, 0.045), (0.5, 0.062)), 4, Bone.LEFT_THIGH + side, Paint.TROUSERS, leg)
        yield _limb(_round((0.02, 0.033), (_KNEE, 0.045)), 4, Bone.LEFT_SHIN + side, Paint.TROUSERS, leg)
        yield _limb([(0, 0.095, 0.045), (0.07, 0, 0)], 4, Bone.LEFT_SHIN + side, Paint.SHOES, leg, x=0.02)


def _middling(*, elbows: bool = False) -> Iterator[Surface]:
    yield _limb([(0.52, 0.075, 0.12), (0.835, 0.072, 0.14)], 4, Bone.TORSO, Paint.TOP)
    yield from _head()
    for side, y in _SIDES:
        arm, leg = y * _SHOULDER_APART, y * _HIP_APART
        end = (_ELBOW - 0.01, 0.034) if elbows else (0.45, 0.025)
        yield _limb(_round(end, (0.82, 0.038)), 3, Bone.LEFT_ARM + side, Paint.TOP, arm)
        if elbows:
            yield _limb(_round((0.49, 0.028), (_ELBOW + 0.01, 0.034)), 3, Bone.LEFT_FOREARM + side, Paint.TOP, arm)
            yield _limb(_round((0.41, 0), (0.49, 0.036)), 3, Bone.LEFT_FOREARM + side, Paint.SKIN, arm)
        yield _limb(_round((_KNEE, 0.05), (0.53, 0.07)), 3, Bone.LEFT_THIGH + side, Paint.TROUSERS, leg)
        yield _limb(_round((0, 0.04), (_KNEE, 0.05)), 3, Bone.LEFT_SHIN + side, Paint.TROUSERS, leg)


def _far() -> Iterator[Surface]:
    yield _trunk()
    yield from _head()
    for side, y in _SIDES:
        yield _limb(_round((0, 0.04), (0.52, 0.068)), 3, Bone.LEFT_THIGH + side, Paint.TROUSERS, y * _HIP_APART)


def _distant() -> Iterator[Surface]:
    yield _trunk()
    yield from _head()
    yield _limb([(0, 0.04, 0.052 * _SQUARE), (0.52, 0.065, 0.082 * _SQUARE)], 4, Bone.ROOT, Paint.TROUSERS)


def _speck() -> Iterator[Surface]:
    yield _limb([(-0.03, 0, 0), (0.52, 0.1, 0.17)], 4, Bone.ROOT, Paint.TROUSERS)
    yield _trunk()
    yield _limb(_round((0.835, 0.1), (1.03, 0)), 4, Bone.HEAD, Paint.SKIN)


def _trunk() -> Surface:
    """Torso and arms in one block."""
    block = [(0.51, 0.048 * _SQUARE, 0.105 * _SQUARE), (0.835, 0.048 * _SQUARE, 0.12 * _SQUARE)]
    return _limb(block, 4, Bone.TORSO, Paint.TOP)


def _head() -> Iterator[Surface]:
    yield _limb(_round((0.83, 0.04), (0.95, 0.072)), 4, Bone.HEAD, Paint.SKIN)
    yield _limb(_round((0.95, 0.08), (1.02, 0)), 4, Bone.HEAD, Paint.HAIR)


def _round(*rings: tuple[float, float]) -> _Rings:
    return [(z, radius, radius) for z, radius in rings]


def _limb(rings: _Rings, sides: int, bone: int, paint: Paint, y: float = 0, x: float = 0) -> Surface:
    return attrs.evolve(loft(rings, sides).transformed(placement((x, y, 0))), bone=bone, paint=paint)


def _ball(centre: Sequence[float], size: Sequence[float], sides: int, bands: int, bone: int, paint: Paint) -> Surface:
    return attrs.evolve(sphere(sides, bands).transformed(placement(centre, scale=size)), bone=bone, paint=paint)


def _shaded(surface: Surface, colour: tuple[float, float, float]) -> Surface:
    return attrs.evolve(surface, colours=surface.colours * np.array([*colour, 1], np.float32))
