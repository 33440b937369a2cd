"""Closes and opens lids."""

from ecs_attention.components import Blink, GazeMotor
from ecs_attention.ecs.schedule import System
from ecs_attention.ecs.world import World
from ecs_attention.models.gaze.blinks import advance_blinks
from ecs_attention.systems.shared import tick


class BlinkSystem(System):
    def update(self, sim: World, dt: float) -> None:
        rows, agents = sim.rows(Blink), sim.entities.entity_of
        events = sim.events.sink(2 * len(rows))
        advance_blinks(sim.table(Blink), sim.table(GazeMotor), agents, rows, tick(sim, "blink"), events)
