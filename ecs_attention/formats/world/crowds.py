"""Spawning what a `[[crowds]]` table describes: people who stand, or who replay recorded trajectories."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecs_attention.components import AGENT, Gaze, Track, Transform
from ecs_attention.ecs.columns import Column
from ecs_attention.ecs.random import generator
from ecs_attention.ecs.world import World
from ecs_attention.errors import InputError
from ecs_attention.formats.trajectories import read_trajectories
from ecs_attention.formats.world.assets import Assets
from ecs_attention.formats.world.placing import standing_places
from ecs_attention.formats.world.reading import located
from ecs_attention.formats.world.spec import Crowd
from ecs_attention.formats.world.traits import Streams, draw_numbers, draw_traits
from ecs_attention.formats.world.values import MAX_AGENTS, Distribution, Number
from ecs_attention.models.movement import KEYFRAME, steady_headings
from ecs_attention.systems.population import Arrivals, Names, Timetable, spawn_agents

_ANY_HEADING = Distribution(min=Number(-180), max=Number(180))


class _CrowdsSoFar:
    count = 0


def spawn_crowd(world: World, spec: Crowd) -> None:
    so_far = world.resource(_CrowdsSoFar)

    def streams(purpose: str) -> np.random.Generator:
        return generator(world.seed, f"crowd {so_far.count} {purpose}")

    if spec.trajectories is None:
        _stand(world, spec, spec.count or 0, streams)
    else:
        _replay(world, spec, spec.trajectories, streams)
    so_far.count += 1


def _stand(world: World, spec: Crowd, count: int, streams: Streams) -> None:
    if count + len(world.rows(*AGENT)) > MAX_AGENTS:
        raise InputError(f"count would bring the world to more than {MAX_AGENTS:,} agents; have fewer")
    values = draw_traits(spec, count, streams)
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


def _replay(world: World, spec: Crowd, file: str, streams: Streams) -> None:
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

    values: dict[Column[Any, Any], NDArray[Any]] = draw_traits(spec, count, streams, recorded.heights)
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
