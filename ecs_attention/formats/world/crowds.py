"""Spawning what a `[[crowds]]` table describes: people who stand, or who replay recorded trajectories."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecs_attention.components import AGENT, Gaze, Track, Transform
from ecs_attention.ecs.world import World
from ecs_attention.errors import InputError
from ecs_attention.formats.trajectories import read_trajectories
from ecs_attention.formats.world.assets import Assets
from ecs_attention.formats.world.attention import crowd_values
from ecs_attention.formats.world.extensions import component_values
from ecs_attention.formats.world.memory_rules import rule_set
from ecs_attention.formats.world.placing import standing_places
from ecs_attention.formats.world.reading import located
from ecs_attention.formats.world.spec import Crowd
from ecs_attention.formats.world.traits import SpawnedSoFar, Streams, draw_numbers, draw_traits, streams
from ecs_attention.formats.world.values import MAX_AGENTS, Distribution, Number
from ecs_attention.models.movement import KEYFRAME, steady_headings
from ecs_attention.systems.memory_access import MemoryAccess, rule_values
from ecs_attention.systems.population import Arrivals, Key, Names, Timetable, Values, for_each, spawn_agents

_ANY_HEADING = Distribution(min=Number(-180), max=Number(180))


Traits = Callable[[int, NDArray[np.float64] | None], dict[Key, Any]]  # from a count, and any recorded heights


def spawn_crowd(world: MemoryAccess, spec: Crowd, extra: Values) -> None:
    so_far = world.resource(SpawnedSoFar)
    own = streams(world, f"crowd {so_far.crowds}")

    def traits(count: int, heights: NDArray[np.float64] | None) -> dict[Key, Any]:
        rules = {} if spec.memory_rules is None else rule_values(world, rule_set(spec.memory_rules, world.common_rules))
        drawn = draw_traits(spec, count, own, heights) | component_values(world, spec.components, count, own)
        return for_each(rules, count) | drawn | crowd_values(world, spec, count, own) | for_each(extra, count)

    if spec.trajectories is None:
        _stand(world, spec, spec.count or 0, own, traits)
    else:
        _replay(world, spec, spec.trajectories, traits)
    so_far.crowds += 1


def _stand(world: World, spec: Crowd, count: int, streams: Streams, traits: Traits) -> None:
    if count + len(world.rows(*AGENT)) > MAX_AGENTS:
        raise InputError(f"count would bring the world to more than {MAX_AGENTS:,} agents; have fewer")
    values = traits(count, None)
    x, y, z = spec.area[0] if spec.area else spec.position or (0.0, 0.0, 0.0)
    positions = np.tile([x, y, z + spec.floor], (count, 1))
    if spec.area is not None:
        positions[:, :2] = standing_places(world, spec.area, count, z + spec.floor, streams("places"))
    elif count > 1:
        raise InputError(f"has one position for {count} people; give it an area instead")
    with located("heading"):
        headings = draw_numbers(spec.heading or _ANY_HEADING, streams("heading"), count, (-3600, 3600))
    if spec.facing is not None:
        dx, dy, _ = (spec.facing - positions).T
        headings = np.degrees(np.arctan2(dy, dx))
    names = [spec.name] if spec.name and count == 1 else world.resource(Names).fresh(spec.name or spec.type, count)
    spawn_agents(
        world, names, spec.type, values | {Transform.position: positions, Transform.heading: headings}, world.time
    )


def _replay(world: World, spec: Crowd, file: str, traits: Traits) -> None:
    """The file's time `start` is now. People are named by their ids in the file."""
    recorded = read_trajectories(world.resource(Assets).path(file), unit=spec.unit, frame_rate=spec.frame_rate)
    first, end, count = recorded.starts[:-1], recorded.starts[1:], len(recorded.ids)
    frames = np.zeros(len(recorded.time), KEYFRAME)
    frames["time"] = recorded.time - spec.start + world.time
    frames["position"][:, :2] = recorded.xy
    frames["position"] += np.add(spec.offset, (0, 0, spec.floor))
    for own in map(slice, first, end):
        frames["heading"][own] = steady_headings(recorded.time[own], recorded.xy[own])
    enters, leaves = frames["time"][first], frames["time"][end - 1]
    if leaves.max() < world.time:
        raise InputError(f"start is {spec.start:g} s, but the last person leaves at {recorded.time.max():g} s")

    values = traits(count, recorded.heights)
    timetable = world.resource(Timetable)
    offset = timetable.keyframes.append(frames)
    values |= {Track.first: first + offset, Track.end: end + offset, Track.leaves_at: leaves}
    values[Gaze.turns_feet] = np.zeros(count, np.bool_)
    order = np.argsort(enters, kind="stable")
    order = order[leaves[order] >= world.time]
    names = world.resource(Names).reserve(spec.name or spec.type, recorded.ids[order].tolist())
    timetable.arrivals.append(
        Arrivals(enters[order], names, spec.type, {key: each[order] for key, each in values.items()})
    )
    timetable.last_departure = max(timetable.last_departure, float(leaves.max()))
