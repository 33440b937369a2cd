"""Motion clips: poses of the limbs and a lean of the torso, over time.

A direction is a vector in the body's frame: x forward, y left, z up. A turn is a quaternion (w, x, y, z).
"""

import math
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple, Self, TypeAlias

import attrs
import numpy as np
from numpy.typing import NDArray

from ecs_attention.errors import InputError, suggestion
from ecs_attention.scene.body import JOINTS, MAX_LEAN, Bone

Angles: TypeAlias = float | Sequence[float]
Floats: TypeAlias = NDArray[np.float64]

MAX_SECONDS = 3600
LIMBS = {bone.name.lower(): bone for bone in Bone if Bone.LEFT_ARM <= bone <= Bone.RIGHT_SHIN}
MOVABLE = {**LIMBS, "lean": Bone.LEAN}
_RATE = 60  # frames a second, at least
_SEAM = 0.25  # seconds at the end of a loop in which it is steered back to its first pose
_DOWN = np.array([0.0, 0.0, -1.0])
_EXAMPLE = '{0: {"right_arm": 0}, 0.5: {"right_arm": (90, 45)}}'


class Course(NamedTuple):
    """Where one limb points, or for "lean" the spine, at rising times."""

    times: Floats
    directions: Floats  # (times, 3)


@attrs.frozen(init=False)
class Clip:
    """Poses by time in seconds: `Clip({0: {"right_arm": 0}, 0.5: {"right_arm": (90, 45)}})`.

    A limb takes `(raised, way)` in degrees. `raised` is 0 hanging, 90 level and 180 straight up. `way` is 0 forward,
    90 out to its own side and -90 across the body; a lone number means forward. "lean" takes the angle from upright,
    and a way that is 90 to the left. Joints that no pose names stay with the walk. With `phone`, the right hand
    holds one.
    """

    length: float  # the last time
    loop: bool
    phone: bool
    bones: tuple[int, ...] = attrs.field(repr=False)  # those that it moves
    # (frames, bones, 4): each bone's turn from its parent, at even steps from 0 to `length`
    turns: NDArray[np.float32] = attrs.field(repr=False, eq=np.ndarray.tobytes)

    def __init__(self, poses: Mapping[float, Mapping[str, Angles]], *, loop: bool = False, phone: bool = False) -> None:
        self._fill(_courses(poses), max(poses, default=0), loop, phone)

    @classmethod
    def along(cls, courses: Mapping[str, Course], length: float, *, loop: bool = False) -> Self:
        """From directions. A lean is cut back to what the body can do."""
        clip = cls.__new__(cls)
        clip._fill(courses, length, loop, False)
        return clip

    def _fill(self, courses: Mapping[str, Course], length: float, loop: bool, phone: bool) -> None:
        if not courses:
            raise InputError(f"a clip must move at least one joint: {_EXAMPLE}")
        if not length > 0:
            raise InputError("a clip lasts until its last pose; to hold one pose for a second, give it the time 1")
        if length > MAX_SECONDS:
            raise InputError(f"a clip may last {MAX_SECONDS} seconds, not {float(length):g}; keep a part of it")
        times = np.linspace(0, length, math.ceil(length * _RATE) + 1)
        turns = {MOVABLE[name]: _sampled(name, course, times, loop) for name, course in courses.items()}
        bones = sorted(turns)
        local = np.stack([_from_parent(turns[bone], turns.get(JOINTS[bone][0])) for bone in bones], axis=1)
        self.__attrs_init__(float(length), bool(loop), bool(phone), tuple(map(int, bones)), local.astype(np.float32))


def check_joint(joint: str) -> None:
    if joint not in MOVABLE:
        raise InputError(f"there is no joint {joint!r}: {suggestion(str(joint), MOVABLE)}")


def direction(joint: str, raised: float, way: float = 0.0) -> Floats:
    """Where a joint points, given its angles in a pose."""
    side, upward = -1 if joint.startswith("right") else 1, 1 if joint == "lean" else -1
    level, way = math.sin(math.radians(raised)), math.radians(way)
    return np.array([level * math.cos(way), side * level * math.sin(way), upward * math.cos(math.radians(raised))])


def unleaned(limb: str, directions: Floats, spines: Floats) -> Floats:
    """What a clip must hold for a limb to show in some directions while the torso leans along the spines."""
    lean = _lean(spines)
    if LIMBS[limb] < Bone.LEFT_THIGH:
        return _turned_back(lean, directions)
    # The legs are sheared to follow the waist, which swings about the neck.
    waist, neck = JOINTS[Bone.TORSO][1][2], JOINTS[Bone.LEAN][1][2]
    shear = (_turned(lean, _DOWN) - _DOWN) * (neck - waist) / waist
    return np.asarray(directions - shear * directions[:, 2:] / (1 + shear[:, 2:]))


# Poses written by hand


def _courses(poses: Any) -> dict[str, Course]:
    if not isinstance(poses, Mapping) or not all(isinstance(pose, Mapping) for pose in poses.values()):
        raise InputError(f"a clip is a dict of poses by time, and a pose a dict of angles by joint: {_EXAMPLE}")
    if bad := [time for time in poses if not (_is_number(time) and time >= 0)]:
        raise InputError(f"a clip's times are seconds from 0 up, not {bad[0]!r}")
    keys: dict[str, dict[float, Floats]] = {}
    for time in sorted(poses):
        for joint, angles in poses[time].items():
            try:
                keys.setdefault(joint, {})[time] = direction(joint, *_checked(joint, angles))
            except InputError as error:
                raise InputError(f"the pose at {float(time):g} s: {error}") from None
    return {joint: Course(np.array(list(own), float), np.array(list(own.values()))) for joint, own in keys.items()}


def _checked(joint: Any, angles: Any) -> list[float]:
    check_joint(joint)
    given = angles.tolist() if isinstance(angles, np.ndarray) else angles
    pair = list(given) if isinstance(given, list | tuple) else [given, 0.0]
    if len(pair) != 2 or not all(map(_is_number, pair)):
        raise InputError(f"{joint} takes an angle, or an angle and a way, in degrees, not {angles!r}")
    limit = MAX_LEAN if joint == "lean" else 180
    if abs(pair[0]) > limit:
        raise InputError(f"the angle of {joint} must be from {-limit} to {limit} degrees, not {pair[0]}")
    return pair


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and math.isfinite(value)


# From directions to turns


def _sampled(joint: str, course: Course, times: Floats, loop: bool) -> Floats:
    """A joint's turn from its rest at each time."""
    keys = _lean(course.directions) if joint == "lean" else _swing(course.directions)
    # A quaternion and its negative are one turn. The nearer of the two leads there the short way.
    keys[1:] *= np.cumprod(np.where(np.vecdot(keys[1:], keys[:-1]) < 0, -1, 1))[:, None]
    turns = np.stack([np.interp(times, course.times, part) for part in keys.T], axis=1)
    if loop:
        first = turns[0] * math.copysign(1, turns[0] @ turns[-1])
        turns += np.interp(times, [max(times[-1] - _SEAM, 0), times[-1]], [0, 1])[:, None] * (first - turns[-1])
    turns /= np.linalg.norm(turns, axis=1, keepdims=True)
    return _lean(-_turned(turns, _DOWN)) if joint == "lean" else turns  # closing a loop can overshoot the limit


def _from_parent(turns: Floats, parent: Floats | None) -> Floats:
    return turns if parent is None else _swing(_turned_back(parent, _turned(turns, _DOWN)))


def _lean(spines: Floats) -> Floats:
    return _swing(-spines, math.radians(MAX_LEAN))


def _swing(directions: Floats, limit: float = math.pi) -> Floats:
    """The turns that take a hanging limb to some directions without twisting it."""
    x, y, z = directions.T
    half, way = np.minimum(np.arctan2(np.hypot(x, y), -z), limit) / 2, np.arctan2(y, x)
    return np.stack([np.cos(half), np.sin(half) * np.sin(way), -np.sin(half) * np.cos(way), 0 * half], axis=1)


def _turned(turns: Floats, vectors: Floats) -> Floats:
    w, axis = turns[:, :1], turns[:, 1:]
    return np.asarray(vectors + 2 * np.cross(axis, np.cross(axis, vectors) + w * vectors), np.float64)


def _turned_back(turns: Floats, vectors: Floats) -> Floats:
    return _turned(turns * [1, -1, -1, -1], vectors)
