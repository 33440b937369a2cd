"""From a world file to a simulation that is ready for its first tick."""

from collections.abc import Callable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

import attrs
import numpy as np
from numpy.typing import NDArray

from ecs_attention.errors import InputError
from ecs_attention.formats.world.assets import Assets
from ecs_attention.formats.world.bundled import find_world
from ecs_attention.formats.world.crowds import spawn_crowd
from ecs_attention.formats.world.objects import spawn_object
from ecs_attention.formats.world.reading import located, override, place_of, read_toml, structure
from ecs_attention.formats.world.resizing import with_agents
from ecs_attention.formats.world.spec import Crowd, Object, WorldFile
from ecs_attention.scene.lighting import Lighting
from ecs_attention.simulation import Simulation
from ecs_attention.systems.movement import follow_timetable
from ecs_attention.systems.stage import Stage

Opened = TypeVar("Opened", bound=Simulation)
_PATH_KEYS = ("mesh", "texture", "trajectories")


def open_world(
    make: Callable[[float], Opened], world: str | PathLike[str], agents: int | None, overrides: Mapping[str, Any]
) -> Opened:
    """`make` takes the tick rate and gives an empty simulation."""
    path = find_world(world)
    with located(world):
        document = read_toml(path)
        for key, value in overrides.items():
            override(document, key, value)
        spec = structure(document, WorldFile)
        if not spec.objects and not spec.crowds:
            raise InputError("has no [[objects]] and no [[crowds]]; `ecs-attention worlds pub` copies an example")
        spec = spec if agents is None else with_agents(spec, agents)
    sim = make(spec.rate)
    try:
        sim.source = {"file": str(world), **attrs.asdict(spec, filter=lambda _, value: value is not None)}
        assets = sim.resource(Assets)
        assets.folder, assets.props = path.parent, spec.props
        sim.resource(Stage).lighting = Lighting(**attrs.asdict(spec.light, recurse=False))
        for index, each in enumerate(spec.objects):
            with located(f"{world}: {place_of('objects', index, each.name)}"):
                spawn_object(sim, each)
        for index, crowd in enumerate(spec.crowds):
            with located(f"{world}: {place_of('crowds', index, crowd.name)}"):
                spawn_crowd(sim, crowd)
        follow_timetable(sim, 0.0)
    except BaseException:
        sim.close()
        raise
    return sim


def add_object(sim: Simulation, keys: Mapping[str, Any]) -> int:
    with located("add_object"):
        entities = spawn_object(sim, structure(_from_here(keys), Object))
    follow_timetable(sim, sim.time)
    return entities[0] if entities else 0


def add_crowd(sim: Simulation, keys: Mapping[str, Any]) -> NDArray[np.int64]:
    before = sim.agents
    with located("add_crowd"):
        spawn_crowd(sim, structure(_from_here(keys), Crowd))
    follow_timetable(sim, sim.time)
    return np.setdiff1d(sim.agents, before)


def _from_here(keys: Mapping[str, Any]) -> dict[str, Any]:
    """A path given in Python counts from the working directory, not from the world file."""
    return {
        key: Path(value).expanduser().absolute() if key in _PATH_KEYS and isinstance(value, str | PathLike) else value
        for key, value in keys.items()
    }
