"""The part of a simulation through which users play motion clips."""

from ecs_attention.ecs.world import World


class ClipAccess(World):
    pass


STORED: tuple[type, ...] = ()  # the classes of resources, and within them, that checkpoints hold
