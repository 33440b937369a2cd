"""Lets agents grow used to a place, get bored, and wake."""

from ecs_attention.ecs.system import EveryTick
from ecs_attention.ecs.world import World
from ecs_attention.models.curiosity import update_curiosity
from ecs_attention.systems.shared import Sight, attenders, things, tick


class CuriositySystem(EveryTick):
    def update(self, sim: World, dt: float) -> None:
        taken = sim.resource(Sight).snapshots
        if len(taken.rows):
            events = sim.events.sink(len(taken.rows))
            update_curiosity(attenders(sim), taken.seen, things(sim), tick(sim, "curiosity"), events)
