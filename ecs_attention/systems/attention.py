"""Chooses where each agent that took a snapshot looks next, and passes on commands to look."""

import numpy as np
from numpy.typing import NDArray

from ecs_attention.compiled.arrays import aligned_zeros
from ecs_attention.components import Appearance, Body, Fixation, Transform
from ecs_attention.ecs.system import EveryTick
from ecs_attention.ecs.world import World
from ecs_attention.models.attention import command, plan_all
from ecs_attention.models.gaze.aims import AIM, Reason, Style
from ecs_attention.models.vision.stimuli import CELLS
from ecs_attention.scene.body import EYE_HEIGHT
from ecs_attention.systems.shared import FinishedFixations, Sight, attenders, things, tick
from ecs_attention.systems.stage import Stage


class AttentionSystem(EveryTick):
    def update(self, sim: World, dt: float) -> None:
        taken = sim.resource(Sight).snapshots
        if len(taken.rows):
            finished = sim.resource(FinishedFixations).sink(len(taken.rows))
            scratch = aligned_zeros((3, CELLS, CELLS), np.float32)
            plan_all(attenders(sim), taken.seen, things(sim), tick(sim, "attention"), finished, scratch)


def command_look(
    world: World, rows: NDArray[np.int64], target: int | NDArray[np.float64], style: Style, seconds: float | None
) -> None:
    """Have agents look at a point, at a person's face, or at the middle of any other entity."""
    aim = np.zeros(1, AIM)
    aim["reason"], aim["style"], aim["at"], aim["duration"] = Reason.COMMAND, style, world.time, seconds or 0
    if isinstance(target, int):
        (row,) = world.entities.rows_of(target, Transform)
        centre = world.resource(Stage).library.geometry.models["centre"][world[Appearance.model][row]]
        centre = (0, 0, EYE_HEIGHT) if row in world.rows(Body) else centre
        aim["entity"], aim["offset"] = target, centre * world[Transform.scale][row]
        rows = rows[rows != row]
    else:
        aim["point"] = target
    command(world.table(Fixation), rows, world.entities.entity_of, aim, things(world), world.random_key("command"))
