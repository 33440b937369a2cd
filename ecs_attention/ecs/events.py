"""Events: records that last one tick, written by kernels or from Python, and handed to subscribers in bulk."""

import warnings
from collections.abc import Callable
from difflib import get_close_matches
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ecs_attention.compiled.kernel import Array, Record, Table, inline
from ecs_attention.errors import InputWarning

EVENT = np.dtype([("time", "f8"), ("agent", "i8"), ("kind", "i8"), ("target", "i8")])


class Sink(NamedTuple):
    """The end of a log, as a kernel sees it."""

    records: Table
    used: Array  # one number


@inline
def next_record(sink: Sink) -> Record:
    sink.used[0] += 1
    return sink.records[min(sink.used[0], len(sink.records)) - 1]


@inline
def emit(sink: Sink, time: float, agent: int, kind: int, target: int) -> None:
    event = next_record(sink)
    event.time, event.agent, event.kind, event.target = time, agent, kind, target


class Log:
    """Records gathered since they were last taken."""

    def __init__(self, dtype: np.dtype[Any]) -> None:
        self._sink = Sink(np.zeros(0, dtype), np.zeros(1, np.int64))

    def sink(self, room: int) -> Sink:
        """A sink with room for so many more records."""
        records, count = self._sink
        if count[0] + room > len(records):
            self._sink = Sink(np.zeros(2 * (count[0] + room), records.dtype), count)
            self._sink.records[: count[0]] = records[: count[0]]
        return self._sink

    def extend(self, added: NDArray[Any]) -> None:
        records, count = self.sink(len(added))
        records[count[0] : count[0] + len(added)] = added
        count[0] += len(added)

    def peek(self) -> NDArray[Any]:
        records, count = self._sink
        if count[0] > len(records):
            raise RuntimeError(f"a kernel wrote {count[0]} records where there was room for {len(records)}")
        return np.array(records[: count[0]])

    def take(self) -> NDArray[Any]:
        taken = self.peek()
        self._sink.used[0] = 0
        return taken


class Events(Log):
    def __init__(self) -> None:
        super().__init__(EVENT)
        self.kinds: list[str] = []  # an event's `kind` is a place in this list
        self.latest: NDArray[Any] = self.take()  # those of the last whole tick
        self._subscribers: list[tuple[int, Callable[[NDArray[Any]], object]]] = []

    def kind(self, name: str) -> int:
        """The number of a kind of event, which is made on first use."""
        if name not in self.kinds:
            self.kinds.append(name)
        return self.kinds.index(name)

    def add(self, kind: str, time: ArrayLike, agents: ArrayLike, targets: ArrayLike = 0) -> None:
        """One event for each agent."""
        size = np.size(agents)
        records, count = self.sink(size)
        added = records[count[0] : count[0] + size]
        added["time"], added["agent"], added["kind"], added["target"] = time, agents, self.kind(kind), targets
        count[0] += size

    def subscribe(self, kind: str, callback: Callable[[NDArray[Any]], object]) -> Callable[[], None]:
        """After each tick with events of a kind, call back with their records. Returns a way to stop."""
        if kind not in self.kinds and (close := get_close_matches(kind, self.kinds, n=1, cutoff=0.8)):
            warnings.warn(InputWarning(f"no event {kind!r} has been emitted: did you mean {close[0]!r}?"), stacklevel=3)
        subscription = self.kind(kind), callback
        self._subscribers.append(subscription)
        return lambda: self._subscribers.remove(subscription)

    def publish(self) -> None:
        self.latest = self.take()
        for kind, callback in list(self._subscribers):
            if len(events := self.latest[self.latest["kind"] == kind]):
                callback(events)
