"""Systems, their order, and the wall time each takes."""

from collections.abc import Iterator
from time import perf_counter
from typing import Any, TypeVar

import esper
import numpy as np
from numpy.typing import NDArray

from ecs_attention.errors import InputError


class System(esper.Processor):
    """Something that happens once a tick."""

    def update(self, sim: Any, dt: float) -> None:
        """Take the simulation from `sim.time` to `sim.time + dt`."""
        raise NotImplementedError(f"{type(self).__name__} needs an update(self, sim, dt) method")

    def despawning(self, sim: Any, rows: NDArray[np.int64]) -> None:
        """Called when the entities in these rows are deleted, while their columns can still be read."""

    def close(self) -> None:
        """Called when the simulation closes."""

    def process(self, sim: Any, dt: float) -> None:
        self.update(sim, dt)


Found = TypeVar("Found", bound=System)


class Schedule:
    """At most one system of each class, in order. Its esper world must be current when one is added."""

    def __init__(self) -> None:
        self._systems: list[System] = []
        self.seconds: dict[str, float] = {}  # wall time so far, by class name

    def __iter__(self) -> Iterator[System]:
        return iter(list(self._systems))

    def find(self, kind: type[Found]) -> Found:
        for system in self._systems:
            if isinstance(system, kind):
                return system
        names = ", ".join(type(system).__name__ for system in self._systems)
        raise InputError(f"there is no {kind.__name__} among the systems, which are: {names}")

    def add(self, system: System, before: type[System] | None, after: type[System] | None) -> None:
        name = type(system).__name__
        if not isinstance(system, System):
            raise TypeError(f"expected an instance of a subclass of System, not {system!r}")
        if any(type(other) is type(system) for other in self._systems):
            raise InputError(f"there is already a {name}; a simulation has one system of each class")
        latest = self._systems.index(self.find(before)) if before else len(self._systems)
        place = self._systems.index(self.find(after)) + 1 if after else latest
        if before and after and place > latest:
            raise InputError(f"{name} cannot run after {after.__name__} and before {before.__name__}")
        self._systems.insert(place, system)
        self.seconds.setdefault(name, 0.0)
        for rank, each in enumerate(self._systems):
            each.priority = -rank
        esper.add_processor(system, priority=-place)

    def run(self, sim: Any, dt: float) -> None:
        # Not esper.timed_process, which rounds to whole milliseconds.
        for system in self:
            started = perf_counter()
            system.process(sim, dt)
            self.seconds[type(system).__name__] += perf_counter() - started
