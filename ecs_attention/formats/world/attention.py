"""Features, interests, requests, capture controllers and actions, from a world file."""

from typing import Any

from ecs_attention.ecs.world import World
from ecs_attention.formats.world.spec import Crowd, Object, WorldFile
from ecs_attention.formats.world.traits import Streams
from ecs_attention.systems.population import Key


def object_values(world: World, spec: Object, type_name: str, places: Any) -> dict[Key, Any]:
    """One value for all, or an array with one for each place."""
    return {}


def crowd_values(world: World, spec: Crowd, count: int, streams: Streams) -> dict[Key, Any]:
    """An array for each key."""
    return {}


def add_for_everyone(world: World, spec: WorldFile) -> None:
    pass
