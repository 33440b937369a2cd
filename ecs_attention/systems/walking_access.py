"""The part of a simulation through which users send agents places."""

from ecs_attention.ecs.system import EveryTick
from ecs_attention.ecs.world import World


class WalkingSystem(EveryTick):
    def update(self, sim: World, dt: float) -> None:
        pass


class WalkingAccess(World):
    def halt(self, a: object, b: float) -> None: ...
    def walk_to(self, a: object, b: object) -> None: ...


SYSTEMS: tuple[type[EveryTick], ...] = (WalkingSystem,)  # in order, between tracks and flashes
STORED: tuple[type, ...] = ()  # the classes of resources, and within them, that checkpoints hold
