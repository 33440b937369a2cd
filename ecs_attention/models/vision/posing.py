"""Bodies posed from their gaze, lids and stride. All bones of a body are worked out at once, one per lane."""

import math

import numpy as np

from ecs_attention.compiled.kernel import Array, Record, Table, inline, kernel
from ecs_attention.compiled.lanes import WIDTH, Lanes, lane_numbers, load, permute, splat, where
from ecs_attention.models.vision.matrices import Matrix, Row, compose, load_matrix, of_bones, store_matrix
from ecs_attention.scene.body import JOINTS, Bone, Paint

_LID_TRAVEL = 110.0  # degrees from open to shut
_PARENTS = np.zeros(WIDTH, np.int32)
_PIVOTS = np.zeros((3, WIDTH), np.float32)
for _bone, (_parent, _pivot) in JOINTS.items():
    _PARENTS[_bone], _PIVOTS[:, _bone] = _parent, _pivot


@kernel
def pose_bodies(instances: Table, which: Array, rows: Array, bodies: Table, gazes: Table, blinks: Table) -> None:
    """Bend the rigid `instances[which]`, which belong to `rows`, at their joints, and dress them."""
    for index, row in enumerate(rows):
        instance, body = instances[which[index]], bodies[row]
        yaw, nod = _joint_angles(body, gazes[row], blinks[row].eyelid)
        # No bone is more than four joints from the root, so composing with the parent's, then with the
        # grandparent's, reaches it.
        parents = load(_PARENTS, 0)
        bones = _joint_matrices(yaw, nod)
        bones = compose(of_bones(bones, parents), bones)
        bones = compose(of_bones(bones, permute(parents, parents)), bones)
        store_matrix(instance.bones, compose(load_matrix(instance.bones), bones))
        for channel in range(3):
            paints, tint = instance.paints, instance.paints[channel, Paint.TINT.value]
            paints[channel, Paint.SKIN.value] = tint * body.skin[channel]
            paints[channel, Paint.HAIR.value] = tint * body.hair[channel]
            paints[channel, Paint.TOP.value] = tint * body.top[channel]
            paints[channel, Paint.TROUSERS.value] = tint * body.trousers[channel]
            paints[channel, Paint.SHOES.value] = tint * body.shoes[channel]


@inline
def _joint_angles(body: Record, gaze: Record, eyelid: float) -> tuple[Lanes, Lanes]:
    """Each bone's turn about z, and its nod about y (positive tips its front down), in degrees."""
    bone = lane_numbers()
    eyes = (bone == Bone.LEFT_EYE.value) | (bone == Bone.RIGHT_EYE.value)
    yaw = where(eyes, gaze.eye_yaw, splat(0.0))
    yaw = where(bone == Bone.HEAD.value, gaze.head_yaw - gaze.torso_yaw, yaw)
    yaw = where(bone == Bone.TORSO.value, gaze.torso_yaw, yaw)

    nod = where(eyes, -gaze.eye_pitch, splat(0.0))
    nod = where(bone == Bone.HEAD.value, -gaze.head_pitch, nod)
    nod = where(bone == Bone.LIDS.value, eyelid * _LID_TRAVEL - (1 - eyelid) * gaze.eye_pitch / 2, nod)
    phase = 2 * math.pi * body.stride
    ahead, lift = body.swing * math.sin(phase), body.swing * math.cos(phase)
    for side in range(2):
        sign = 1 - 2 * side
        nod = where(bone == Bone.LEFT_THIGH.value + side, -24 * sign * ahead, nod)
        nod = where(bone == Bone.LEFT_SHIN.value + side, 42 * max(sign * lift, 0.0), nod)
        nod = where(bone == Bone.LEFT_ARM.value + side, 18 * sign * ahead, nod)
        nod = where(bone == Bone.LEFT_FOREARM.value + side, -8 - 14 * body.swing, nod)
    return yaw, nod


@inline
def _joint_matrices(yaw: Lanes, nod: Lanes) -> Matrix:
    cz, sz = _cos_sin(yaw)
    cy, sy = _cos_sin(nod)
    return (
        _about_pivot(cz * cy, 0.0 - sz, cz * sy, 0),
        _about_pivot(sz * cy, cz, sz * sy, 1),
        _about_pivot(0.0 - sy, splat(0.0), cy, 2),
    )


@inline
def _about_pivot(x: Lanes, y: Lanes, z: Lanes, axis: int) -> Row:
    return x, y, z, load(_PIVOTS, axis) - x * load(_PIVOTS, 0) - y * load(_PIVOTS, 1) - z * load(_PIVOTS, 2)


@inline
def _cos_sin(degrees: Lanes) -> tuple[Lanes, Lanes]:
    """By the series for half the angle: good to 1e-5 within 120 degrees, and to 2e-3 within 180."""
    half = degrees * (math.pi / 360)
    square = half * half
    sin = half * (1 - square * (1 / 6 - square * (1 / 120 - square * (1 / 5040))))
    cos = 1 - square * (1 / 2 - square * (1 / 24 - square * (1 / 720 - square * (1 / 40320))))
    return cos * cos - sin * sin, 2 * sin * cos
