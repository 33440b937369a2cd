"""Lets agents grow used to a place, get bored, and wake."""

from ecs_attention.ecs.schedule import System
from ecs_attention.ecs.world import World
from ecs_attention.models.curiosity import update_curiosity
from ecs_attention.systems.shared import Snapshots, attenders, things, tick


class CuriositySystem(System):
    def update(self, sim: World, dt: float) -> None:
        taken = sim.resource(Snapshots)
        if len(taken.rows):
            events = sim.events.sink(len(taken.rows))
            update_curiosity(attenders(sim), taken.seen, things(sim), tick(sim, "curiosity"), events)
