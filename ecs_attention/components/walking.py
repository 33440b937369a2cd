"""Walking, and what an agent knows of the things around it."""

import math

import numpy as np

from ecs_attention.ecs.columns import Bool, Component, Float, Int, Struct, column, component
from ecs_attention.models.awareness import NOTICED, ROOM


@component
class Awareness(Component):
    capacity: Int = column(default=ROOM, within=(1, ROOM))
    duration: Float = column(default=3.0, within=(0.01, math.inf))  # for which something unseen stays on the list
    all_knowing: Bool = column(default=False, within=(0, 1))

    count: Int = column()
    noticed: Struct = column(dtype=np.dtype((NOTICED, (ROOM,))))


@component
class Walker(Component):
    halted_until: Float = column()  # it stands until then, and its feet are free to turn with its gaze
    obstacle: Int = column()  # what it is avoiding by a deliberate manoeuvre, or 0
    strategy: Int = column()  # how: a Strategy
