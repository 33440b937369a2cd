"""Which objects have changed since they were measured for walkers."""

import numpy as np

from ecs_attention.compiled.kernel import Array, Table, kernel
from ecs_attention.models.walking.plane import flat
from ecs_attention.models.walking.solids import Bodies, Role

POSE = np.dtype([("place", "c16"), ("heading", "f8"), ("form", "f8", (8,))])
_SETTLES = 1.0  # seconds for which an object must lie still to be known again
_RISE = 0.05  # metres up or down that make no difference


@kernel
def watch_objects(bodies: Bodies, appearances: Table, is_tracked: Array, rows: Array, time: float) -> int:
    """Mark those that must be measured again, and count them."""
    count = 0
    for row in rows:
        obstacle, transform = bodies.obstacles[row], bodies.transforms[row]
        pose, scale = obstacle.pose, transform.scale
        if obstacle.role == Role.NONE.value and not obstacle.found and obstacle.is_measured:
            pose.form[0] = obstacle.role
            continue
        form = (
            float(obstacle.role),
            float(appearances[row].model),
            transform.roll,
            transform.tilt,
            scale[0],
            scale[1],
            scale[2],
            np.floor(transform.position[2] / _RISE),
        )
        is_reshaped = False
        for index in range(len(form)):
            is_reshaped |= pose.form[index] != form[index]
            pose.form[index] = form[index]
        has_moved = is_reshaped or pose.place != flat(transform.position) or pose.heading != transform.heading
        pose.place, pose.heading = flat(transform.position), transform.heading
        if has_moved and obstacle.is_measured:
            obstacle.moved_at = time
        is_moving = is_tracked[row] or time < obstacle.moved_at + _SETTLES
        obstacle.is_measured &= not is_reshaped and is_moving == obstacle.is_moving
        obstacle.is_moving = is_moving
        count += not obstacle.is_measured
    return count
