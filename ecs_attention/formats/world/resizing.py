"""A world with another number of agents."""

import math
from typing import TypeVar, cast

import attrs
import numpy as np

from ecs_attention.errors import InputError
from ecs_attention.formats.world.spec import Crowd, Object, WorldFile
from ecs_attention.formats.world.values import MAX_AGENTS, Count

Spreadable = TypeVar("Spreadable", bound=tuple[float, ...])
_SMALLEST_SCENERY = 0.4  # objects keep their sizes, so they cannot close in without limit


def with_agents(spec: WorldFile, agents: int) -> WorldFile:
    """Share the agents out between the crowds that have areas, in proportion. With `keep_density`, the world
    grows or shrinks about its origin too."""
    if isinstance(agents, bool) or not isinstance(agents, int | np.integer) or not 0 <= agents <= MAX_AGENTS:
        raise InputError(f"the number of agents must be a whole number from 0 to {MAX_AGENTS:,}, not {agents}")
    spread = np.array([crowd.count or 0 if crowd.area else 0 for crowd in spec.crowds], int)
    alone = np.array([crowd.count or 0 if crowd.position else 0 for crowd in spec.crowds], int)
    kept = np.diff(np.minimum(alone.cumsum(), agents), prepend=0)
    rest = agents - kept.sum()
    if not spread.any() and (rest or not alone.any()):
        raise InputError("the number of agents cannot be changed, since no crowd has both a count and an area")
    shares = np.diff((spread.cumsum() * rest / max(spread.sum(), 1)).round(), prepend=0)
    factor = math.sqrt(rest / spread.sum()) if spec.keep_density and rest else 1.0
    crowds = [_crowd(crowd, int(count), factor) for crowd, count in zip(spec.crowds, kept + shares, strict=True)]
    objects = (
        [_object(each, max(factor, _SMALLEST_SCENERY)) for each in spec.objects] if spec.keep_density else spec.objects
    )
    return attrs.evolve(spec, crowds=crowds, objects=objects)


def _crowd(crowd: Crowd, count: int, factor: float) -> Crowd:
    if crowd.count is None:
        return crowd
    return attrs.evolve(
        crowd,
        count=Count(count),
        area=crowd.area and [_spread(corner, factor) for corner in crowd.area],
        position=crowd.position and _spread(crowd.position, factor),
        facing=crowd.facing and _spread(crowd.facing, factor),
    )


def _object(spec: Object, factor: float) -> Object:
    """Places move apart, rows of copies get longer, and level planes grow."""
    is_ground = spec.shape == "plane" and spec.rotation[:2] == (0, 0)
    repeats = [attrs.evolve(each, to=each.to and _spread(each.to, factor)) for each in spec.repeat or []]
    return attrs.evolve(
        spec,
        position=_spread(spec.position, factor),
        size=_spread(spec.size, factor) if is_ground else spec.size,
        repeat=repeats or None,
        path=spec.path and attrs.evolve(spec.path, points=[_spread(each, factor) for each in spec.path.points]),
    )


def _spread(point: Spreadable, factor: float) -> Spreadable:
    return cast(Spreadable, (point[0] * factor, point[1] * factor, *point[2:]))
