"""Motion clips on the body."""

import math

from ecs_attention.ecs.columns import Component, Float, Int, column, component


@component
class Playing(Component):
    """The clip that a body plays over its walk. It blends in after `began`, and out after `ends`."""

    clip: Int = column()  # a place in the simulation's clips; 0 for none
    began: Float = column(default=-math.inf)
    ends: Float = column(default=-math.inf)  # until then it repeats, or holds its last pose if it does not loop
