"""Bodies posed from their gaze, lids, stride and clip. All bones of a body are worked out at once, one per lane."""

import math

import numpy as np

from ecs_attention.compiled.kernel import Array, Record, Table, inline, kernel
from ecs_attention.compiled.lanes import WIDTH, Lanes, lane_numbers, load, permute, splat, where
from ecs_attention.models.vision.matrices import Matrix, Row, compose, load_matrix, of_bones, store_matrix
from ecs_attention.models.vision.playing import Show, Turns, played, share_of_clip
from ecs_attention.scene.body import JOINTS, Bone, Paint

_LID_TRAVEL = 110.0  # degrees from open to shut
_PARENTS = np.zeros(WIDTH, np.int32)
_PIVOTS = np.zeros((3, WIDTH), np.float32)
for _bone, (_parent, _pivot) in JOINTS.items():
    _PARENTS[_bone], _PIVOTS[:, _bone] = _parent, _pivot
_WAIST = JOINTS[Bone.TORSO][1][2]


@kernel
def pose_bodies(
    instances: Table, which: Array, rows: Array, bodies: Table, gazes: Table, blinks: Table, show: Show
) -> None:
    """Bend the rigid `instances[which]`, which belong to `rows`, at their joints, and dress them."""
    for index, row in enumerate(rows):
        instance, body = instances[which[index]], bodies[row]
        yaw, nod = _joint_angles(body, gazes[row], blinks[row].eyelid)
        turns, share = _joint_turns(yaw, nod), share_of_clip(show, row)
        if share > 0:
            phone = share * show.reels.clips[show.playing[row].clip].phone
            bones = _leaning(_chained(_joint_matrices(played(turns, show, row, share), phone)))
        else:
            bones = _chained(_joint_matrices(turns, 0.0))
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
def _joint_turns(yaw: Lanes, nod: Lanes) -> Turns:
    cz, sz = _half_cos_sin(yaw)
    cy, sy = _half_cos_sin(nod)
    return cz * cy, 0.0 - sz * sy, cz * sy, sz * cy


@inline
def _joint_matrices(turns: Turns, phone: float) -> Matrix:
    w, x, y, z = turns
    sizes = where(lane_numbers() == Bone.PHONE.value, phone, splat(1.0))
    two = 2 * sizes / (w * w + x * x + y * y + z * z)
    return (
        _about_pivot(sizes - two * (y * y + z * z), two * (x * y - w * z), two * (x * z + w * y), 0),
        _about_pivot(two * (x * y + w * z), sizes - two * (x * x + z * z), two * (y * z - w * x), 1),
        _about_pivot(two * (x * z - w * y), two * (y * z + w * x), sizes - two * (x * x + y * y), 2),
    )


@inline
def _chained(joints: Matrix) -> Matrix:
    """No bone is more than four joints from the root, so composing with the parent's, then with the
    grandparent's, reaches it."""
    parents = load(_PARENTS, 0)
    bones = compose(of_bones(joints, parents), joints)
    return compose(of_bones(bones, permute(parents, parents)), bones)


@inline
def _leaning(bones: Matrix) -> Matrix:
    """The head must stay with the camera and the feet on the ground, so a lean moves the waist: the torso and arms
    swing about the neck, and all below is sheared to meet them."""
    lean = of_bones(bones, splat(Bone.LEAN.value))
    return compose((_lean_row(lean[0], 0), _lean_row(lean[1], 1), _lean_row(lean[2], 2)), bones)


@inline
def _lean_row(lean: Row, axis: int) -> Row:
    bone = lane_numbers()
    head = (bone >= Bone.HEAD.value) & (bone <= Bone.RIGHT_EYE.value)
    lower = (bone == Bone.ROOT.value) | ((bone >= Bone.LEFT_THIGH.value) & (bone <= Bone.RIGHT_SHIN.value))
    x, y, z = 1.0 if axis == 0 else 0.0, 1.0 if axis == 1 else 0.0, 1.0 if axis == 2 else 0.0
    return (
        where(head | lower, x, lean[0]),
        where(head | lower, y, lean[1]),
        where(head, z, where(lower, lean[2] + lean[3] * (1 / _WAIST), lean[2])),
        where(head | lower, 0.0, lean[3]),
    )


@inline
def _about_pivot(x: Lanes, y: Lanes, z: Lanes, axis: int) -> Row:
    return x, y, z, load(_PIVOTS, axis) - x * load(_PIVOTS, 0) - y * load(_PIVOTS, 1) - z * load(_PIVOTS, 2)


@inline
def _half_cos_sin(degrees: Lanes) -> tuple[Lanes, Lanes]:
    """Of half the angle, by their series: good to 1e-5 within 120 degrees, and to 2e-4 within 180."""
    half = degrees * (math.pi / 360)
    square = half * half
    sin = half * (1 - square * (1 / 6 - square * (1 / 120 - square * (1 / 5040))))
    cos = 1 - square * (1 / 2 - square * (1 / 24 - square * (1 / 720 - square * (1 / 40320))))
    return cos, sin
