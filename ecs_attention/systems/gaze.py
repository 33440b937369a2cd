"""Turns eyes, heads, torsos and feet."""

import numpy as np
from numpy.typing import NDArray

from ecs_attention.components import AGENT, Fixation, Gaze, GazeMotor
from ecs_attention.ecs.system import EveryTick
from ecs_attention.ecs.world import World
from ecs_attention.models.gaze.shifts import Lookers, advance_gazes, log_open_fixations
from ecs_attention.systems.shared import FinishedFixations, things, tick


class GazeSystem(EveryTick):
    def update(self, sim: World, dt: float) -> None:
        rows = sim.rows(*AGENT)
        logs = sim.events.sink(len(rows)), sim.resource(FinishedFixations).sink(len(rows))
        advance_gazes(_lookers(sim), rows, things(sim), tick(sim, "gaze"), *logs)

    def despawning(self, sim: World, rows: NDArray[np.int64]) -> None:
        log_unfinished(sim, rows, sim.resource(FinishedFixations))


def log_unfinished(world: World, rows: NDArray[np.int64], log: FinishedFixations) -> None:
    """Log the present fixations of some rows as if they ended now."""
    log_open_fixations(_lookers(world), rows, world.time, log.sink(len(rows)))


def _lookers(world: World) -> Lookers:
    return Lookers(world.entities.entity_of, world.table(Gaze), world.table(Fixation), world.table(GazeMotor))
