"""Sources: people who enter at a steady rate, wherever there is room."""

import math
from copy import deepcopy
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecs_attention.components import AGENT, Social, Transform
from ecs_attention.ecs.system import EveryTick
from ecs_attention.ecs.world import World
from ecs_attention.models.walking.plane import RADIUS, to_complex
from ecs_attention.systems.journeys import Journeys
from ecs_attention.systems.population import MAX_AGENTS, Key, Names, Timetable, spawn_agents

_ROOM = 2 * RADIUS + 0.1
_TRIES = 8  # doorways, for each party in each tick


class Source:
    """Its people and the spots where they enter are drawn beforehand, and come round again if it outlasts them."""

    def __init__(
        self,
        stem: str,
        type_name: str,
        timing: tuple[float, float, float, float],
        sizes: NDArray[np.int64],
        values: dict[Key, Any],
        doorways: NDArray[np.float64],
    ) -> None:
        self.stem, self.type_name = stem, type_name
        self.rate, self.start, self.until, self.total = timing
        self.sizes, self.firsts = sizes, sizes.cumsum() - sizes  # of the parties
        self.values = values
        self.doorways = doorways  # (doorways, the largest party, 4): x, y, z and heading, side by side
        self.people = self.parties = self.tried = 0  # so far

    @property
    def next_time(self) -> float:
        """When the next party is due. Those who found no room stay due."""
        due = self.start + self.people / self.rate
        return due if due < self.until and self.people < self.total else math.inf

    def let_in(self, world: World, time: float) -> None:
        rows = world.rows(*AGENT)
        others, spots = to_complex(world[Transform.position][rows]), to_complex(self.doorways)
        reach = abs(spots - spots[0, 0]).max() + _ROOM
        others = others[abs(others - spots[0, 0]) < reach]
        members: list[int] = []
        poses, parties = [], []
        while self.next_time <= time + 1e-9:
            party = self.parties % len(self.sizes)
            size = int(min(self.sizes[party], self.total - self.people))
            doorway = self._free_doorway(spots[:, :size], others)
            if doorway is None or len(rows) + len(members) + size > MAX_AGENTS:
                break
            world.resource(Journeys).parties += size > 1
            parties += [world.resource(Journeys).parties * (size > 1)] * size
            members += range(self.firsts[party], self.firsts[party] + size)
            poses.append(self.doorways[doorway, :size])
            others = np.append(others, spots[doorway, :size])
            self.people, self.parties = self.people + size, self.parties + 1
        if members:
            values = {key: deepcopy(each[members]) for key, each in self.values.items()}
            pose = np.concatenate(poses)
            values |= {Transform.position: pose[:, :3], Transform.heading: pose[:, 3], Social.party: parties}
            spawn_agents(world, world.resource(Names).fresh(self.stem, len(members)), self.type_name, values, time)

    def _free_doorway(self, spots: NDArray[Any], others: NDArray[Any]) -> int | None:
        for _ in range(_TRIES):
            self.tried += 1
            if abs(spots[self.tried % len(spots), :, None] - others).min(initial=_ROOM) >= _ROOM:
                return self.tried % len(spots)
        return None


class Sources:
    def __init__(self) -> None:
        self.all: list[Source] = []


def yet_to_come(world: World) -> list[tuple[dict[Key, Any], int]]:
    """The values of those who have been drawn but not yet spawned, each with their number."""
    recorded = [(each.values, len(each.times)) for each in world.resource(Timetable).arrivals]
    return recorded + [(each.values, int(each.sizes.sum())) for each in world.resource(Sources).all]


class SourceSystem(EveryTick):
    def update(self, sim: World, dt: float) -> None:
        for source in sim.resource(Sources).all:
            if source.next_time <= sim.time + dt + 1e-9:
                source.let_in(sim, sim.time + dt)
