"""Making agents and objects, and knowing them by name and type."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ecs_attention.compiled.arrays import Growing
from ecs_attention.components import AGENT, Appearance, Body, FalseColour, Motion, Transform
from ecs_attention.ecs.columns import Column, Component
from ecs_attention.ecs.world import World
from ecs_attention.errors import InputError, suggestion
from ecs_attention.models.movement import KEYFRAME
from ecs_attention.scene.library import BODY

Values: TypeAlias = Mapping[Column[Any, Any], Any]  # for each column, one value for all or one per entity


class Names:
    """A name belongs to one living entity at a time."""

    def __init__(self) -> None:
        self.of: dict[int, str] = {}
        self.types = ["object"]  # FalseColour.kind is a place in this list
        self._entities: dict[str, int] = {}
        self._numbers: dict[str, Iterator[int]] = {}
        self._kinds = {"object": 0}

    def entity(self, name: str) -> int:
        if name not in self._entities:
            raise InputError(f"nothing is named {name!r}: {suggestion(name, self._entities)}")
        return self._entities[name]

    def __contains__(self, name: str) -> bool:
        return name in self._entities

    def fresh(self, stem: str, count: int) -> list[str]:
        """Names not yet taken: the stem, numbered on from the last time."""
        numbers = self._numbers.setdefault(stem, itertools.count(1))
        untaken = (name for number in numbers if (name := f"{stem}.{number}") not in self)
        return list(itertools.islice(untaken, count))

    def reserve(self, stem: str, numbers: Sequence[int]) -> list[str]:
        """Names with given numbers, for those who come later. The stem gains a suffix if it has been used."""
        stems = itertools.chain([stem], (f"{stem}-{suffix}" for suffix in itertools.count(2)))
        stem = next(each for each in stems if each not in self._numbers)
        self._numbers[stem] = itertools.count(max(numbers, default=0) + 1)
        return [f"{stem}.{number}" for number in numbers]

    def give(self, entity: int, name: str) -> None:
        self.of[entity], self._entities[name] = name, entity

    def withdraw(self, entity: int) -> None:
        if entity in self.of:
            del self._entities[self.of.pop(entity)]

    def kind(self, type_name: str) -> int:
        if type_name not in self._kinds:
            self._kinds[type_name] = len(self.types)
            self.types.append(type_name)
        return self._kinds[type_name]


class Arrivals(NamedTuple):
    """People yet to be spawned, in order of time."""

    times: NDArray[np.float64]
    names: Sequence[str]
    type_name: str
    values: dict[Column[Any, Any], Any]


class Timetable:
    def __init__(self) -> None:
        self.keyframes = Growing(KEYFRAME)
        self.arrivals: list[Arrivals] = []
        self.last_departure = 0.0


class Outfit:
    """What every new agent starts with, unless its crowd says otherwise."""

    def __init__(self) -> None:
        self.values: dict[Column[Any, Any], Any] = {}
        self.components: dict[type, object] = {}


def spawn_objects(world: World, names: Sequence[str], type_name: str, values: Values) -> NDArray[np.int64]:
    return _spawn(world, names, type_name, values, [Transform(), Appearance()])


def spawn_agents(world: World, names: Sequence[str], type_name: str, values: Values, time: float) -> NDArray[np.int64]:
    values = {**world.resource(Outfit).values, **values}
    agents = _spawn(world, names, type_name, values, [*(kind() for kind in AGENT), Body(), Appearance(model=BODY)])
    world.events.add("entered", time, agents)
    return agents


def _spawn(
    world: World, names: Sequence[str], type_name: str, values: Values, prototypes: list[Component]
) -> NDArray[np.int64]:
    """Entities also get whichever components the values belong to."""
    register = world.resource(Names)
    if taken := [name for name in names if name in register]:
        raise InputError(f"the name {taken[0]!r} is already taken; give each object and crowd its own")
    prototypes += [Motion(), FalseColour(kind=register.kind(type_name))]
    kinds = {type(each) for each in prototypes}
    prototypes += [kind() for kind in dict.fromkeys(column.owner for column in values) if kind not in kinds]
    entities = world.entities.spawn_many(len(names), *prototypes)
    rows = world.rows_of(entities)
    for column, array in values.items():
        world[column][rows] = array
    for entity, name in zip(entities.tolist(), names, strict=True):
        register.give(entity, name)
    return entities
