"""Entities, systems, events and a clock, behind one set of plain verbs."""

import math
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, Self, TypeVar

import esper
import numpy as np
from numpy.typing import ArrayLike, NDArray

from ecs_attention.compiled.threads import default_threads
from ecs_attention.ecs.columns import Column, Component
from ecs_attention.ecs.entities import Entities
from ecs_attention.ecs.events import Events
from ecs_attention.ecs.random import fill_uniform, stream_key
from ecs_attention.ecs.schedule import Found, Schedule, System
from ecs_attention.errors import InputError

Kind = TypeVar("Kind")


def check_rate(rate: float) -> None:
    if not 1 <= rate <= 1000:
        raise InputError(f"rate must be from 1 to 1000 ticks a second, not {rate:g}")


class World:
    def __init__(self, *, seed: int = 0, rate: float = 30.0, threads: int | None = None) -> None:
        if not isinstance(seed, int | np.integer) or not 0 <= seed < 2**63:
            raise InputError(f"the seed must be a whole number from 0 to 2^63 - 1, not {seed}")
        check_rate(rate)
        if threads is not None and not 1 <= threads <= 256:
            raise InputError(f"threads must be from 1 to 256, not {threads}")
        self.seed, self.rate, self.threads = int(seed), float(rate), threads or default_threads()
        self.tick, self._owed = 0, 0.0
        self.entities = Entities(self._farewell)
        self.events = Events()
        self._schedule = Schedule()
        self._resources: dict[type, Any] = {}
        self._leaving: list[int] | None = None  # a list during a tick

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Free the esper world and whatever the systems hold."""
        self.entities.close()
        for system in self._schedule:
            system.close()

    @property
    def time(self) -> float:
        """Seconds simulated so far."""
        return self.tick / self.rate

    def step(self) -> None:
        """One tick: every system in order, then the deletions they asked for, then the subscribers."""
        with self.active():
            self.entities.settle()
            leaving: list[int] = []
            self._leaving = leaving
            try:
                self._schedule.run(self, 1 / self.rate)
                self.tick += 1
            finally:
                self._leaving = None
                self._delete(leaving)
            self.events.publish()

    def run(self, seconds: float) -> None:
        """As many ticks as come nearest. What is left over counts toward the next call."""
        if not 0 <= seconds < math.inf:
            raise InputError(f"seconds must be a number, zero or more, not {seconds}")
        ticks = round(self._owed + seconds * self.rate)
        self._owed += seconds * self.rate - ticks
        for _ in range(ticks):
            self.step()

    def active(self) -> AbstractContextManager[None]:
        """Within this, as within a system, raw esper calls act on this world."""
        return self.entities.active()

    def spawn(self, *components: object) -> int:
        """Create an entity at once. Columns fetched earlier may be stale afterwards."""
        return self.entities.spawn(*components)

    def despawn(self, entities: ArrayLike) -> None:
        """Delete one entity or several: at once between ticks, and at the end of the tick during one."""
        ids = self.ids(self.rows_of(entities)).tolist()
        if self._leaving is not None:
            self._leaving += ids
            return
        with self.active():
            self._delete(ids)

    def _delete(self, entities: list[int]) -> None:
        if entities:
            self.entities.delete(entities)
        self.entities.settle()

    def _farewell(self, rows: NDArray[np.int64]) -> None:
        for system in self._schedule:
            system.despawning(self, rows)

    def get(self, entity: int | np.integer[Any], kind: type[Kind]) -> Kind:
        """One entity's component."""
        self.entities.rows_of(entity)
        with self.active():
            found = esper.try_component(int(entity), kind)
        if found is None:
            raise InputError(f"entity {entity} has no {kind.__name__} component")
        return found

    def rows(self, *kinds: type[Component]) -> NDArray[np.int64]:
        """The rows of the entities that have all these components, in order of entity. Cached."""
        return self.entities.rows(*kinds)

    def rows_of(self, entities: ArrayLike) -> NDArray[np.int64]:
        return self.entities.rows_of(entities)

    def ids(self, rows: ArrayLike) -> NDArray[np.int64]:
        """The entities in some rows."""
        return np.asarray(self.entities.entity_of[np.asarray(rows)])

    def __getitem__(self, column: Column[Any, Any]) -> NDArray[Any]:
        """A column, to be indexed by rows and written in place."""
        return self.table(column.owner)[column.name]

    def table(self, kind: type[Component]) -> NDArray[Any]:
        """All the columns of a component, as one structured array."""
        self.entities.notice_raw_calls()
        return self.entities.table(kind)

    def add_system(
        self, system: System, *, before: type[System] | None = None, after: type[System] | None = None
    ) -> None:
        """Add a system just after one, just before one, or else last."""
        with self.active():
            self._schedule.add(system, before, after)

    def system(self, kind: type[Found]) -> Found:
        return self._schedule.find(kind)

    @property
    def timings(self) -> dict[str, float]:
        """Wall seconds spent in each system so far."""
        return dict(self._schedule.seconds)

    def resource(self, kind: type[Kind]) -> Kind:
        """The one instance of a class that systems share, made on first use."""
        if kind not in self._resources:
            self._resources[kind] = kind()
        found: Kind = self._resources[kind]
        return found

    def emit(self, kind: str, agents: ArrayLike, targets: ArrayLike = 0) -> None:
        """An event at the present time for each agent."""
        self.events.add(kind, self.time, agents, targets)

    def subscribe(self, kind: str, callback: Callable[[NDArray[Any]], object]) -> Callable[[], None]:
        """After each tick with events of a kind, call back with their records. Returns a way to stop."""
        return self.events.subscribe(kind, callback)

    def random_key(self, purpose: str) -> int:
        """This tick's key to a random stream, for a kernel."""
        return stream_key(self.seed, self.tick, purpose)

    def random(self, purpose: str, entities: ArrayLike) -> NDArray[np.float64]:
        """A number between 0 and 1 for each entity, which depends only on seed, entity, tick and purpose."""
        ids = np.array(entities, np.int64).ravel()
        numbers = np.empty(len(ids))
        fill_uniform(self.random_key(purpose), ids, numbers)
        return numbers
