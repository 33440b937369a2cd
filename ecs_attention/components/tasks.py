"""What draws an agent's attention from the top down, and what it is busy with."""

import math

import numpy as np

from ecs_attention.ecs.columns import Component, Float, Int, Struct, column, component
from ecs_attention.models.attention.capture import RECENT_ACTS
from ecs_attention.models.attention.features import TAGGED
from ecs_attention.models.attention.requests import REQUEST, SLOTS


@component
class Features(Component):
    tagged: Struct = column(dtype=TAGGED)


@component
class Interests(Component):
    tagged: Struct = column(dtype=TAGGED)


@component
class Tasks(Component):
    live: Int = column()  # a bit for each slot that holds a request
    issued: Int = column()
    requests: Struct = column(dtype=np.dtype((REQUEST, (SLOTS,))))

    captures: Int = column()  # a bit for each capture controller that is its own and not everyone's
    actions: Int = column()  # the same for actions
    acts: Int = column()
    acted_by: Struct = column(dtype=f"({RECENT_ACTS},)i4")  # three rings: the action's number, its target, and when
    acted_on: Struct = column(dtype=f"({RECENT_ACTS},)i4")
    acted_at: Struct = column(dtype=f"({RECENT_ACTS},)f8")

    next_path: Float = column(default=math.nan)
    next_phone: Float = column(default=math.nan)
    obstacle: Int = column()  # the last that was looked at, and how it was avoided
    strategy: Int = column()

    catching: Int = column()  # what it is about to catch, or 0
    ready_at: Float = column()


@component
class Carried(Component):
    """It goes with someone's hands."""

    by: Int = column()
