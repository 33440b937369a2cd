"""Events: records that last one tick, written by kernels or from Python, and handed to subscribers in bulk."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from difflib import get_close_matches
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ecs_attention.compiled.kernel import Array, Record, Table, inline
from ecs_attention.errors import InputError, InputWarning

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


class Subscription(NamedTuple):
    kind: int | None  # None for the end of every tick
    callback: Callable[..., object]
    owner: Any  # the system that made it, if one did


class Events(Log):
    def __init__(self) -> None:
        super().__init__(EVENT)
        self.kinds: list[str] = []  # an event's `kind` is a place in this list
        self.latest: NDArray[Any] = self.take()  # those of the last whole tick
        self.subscriptions: list[Subscription] = []
        self._built_in = 0

    def declare(self, kinds: Iterable[str]) -> None:
        """Number the kinds that kernels emit as constants. This must come before any other is used."""
        self.kinds = list(kinds)
        self._built_in = len(self.kinds)

    def kind(self, name: str) -> int:
        """The number of a kind of event, which is made on first use."""
        if name not in self.kinds:
            if not isinstance(name, str):
                raise InputError(f'a kind of event is a name, as in "blink", not {name!r}')
            self.kinds.append(name)
        return self.kinds.index(name)

    def add(self, kind: str, time: ArrayLike, agents: ArrayLike, targets: ArrayLike = 0) -> None:
        """One event for each agent."""
        ids = np.ravel(agents), np.ravel(targets)
        if any(len(each) and each.dtype.kind not in "iu" for each in ids) or len(ids[1]) not in (1, len(ids[0])):
            raise InputError(f"an event {kind!r} takes entity ids: some agents, and one target for all or for each")
        added = np.empty(len(ids[0]), EVENT)
        added["time"], added["agent"], added["kind"], added["target"] = time, ids[0], self.kind(kind), ids[1]
        self.extend(added)

    def of(self, kind: str) -> NDArray[Any]:
        """Those of one kind in the last whole tick."""
        return np.asarray(self.latest[self.latest["kind"] == (self.kinds.index(kind) if kind in self.kinds else -1)])

    def subscribe(self, kind: str, callback: Callable[[NDArray[Any]], object], owner: Any) -> Callable[[], None]:
        close = get_close_matches(str(kind), self.kinds[: self._built_in], n=1, cutoff=0.8)
        if close and kind not in self.kinds:
            warnings.warn(InputWarning(f"no event {kind!r} has been emitted: did you mean {close[0]!r}?"), stacklevel=3)
        self.subscriptions.append(subscription := Subscription(self.kind(kind), callback, owner))
        return partial(self.unsubscribe, subscription)

    def watch(self, watcher: Callable[[], object], owner: Any) -> Callable[[], None]:
        self.subscriptions.append(subscription := Subscription(None, watcher, owner))
        return partial(self.unsubscribe, subscription)

    def watchers(self) -> list[tuple[Any, Callable[[], object]]]:
        return [(each.owner, each.callback) for each in self.subscriptions if each.kind is None]

    def unsubscribe(self, subscription: Subscription) -> None:
        if subscription in self.subscriptions:
            self.subscriptions.remove(subscription)

    def unsubscribe_all(self, owner: object) -> None:
        self.subscriptions = [each for each in self.subscriptions if each.owner is not owner]

    def publish(self) -> Iterator[tuple[Any, Callable[[], object]]]:
        """End the tick. Yields the calls to make, each with its owner."""
        self.latest = self.take()
        for subscription in list(self.subscriptions):
            if subscription.kind is None or subscription not in self.subscriptions:
                continue
            if len(events := self.of(self.kinds[subscription.kind])):
                yield subscription.owner, partial(subscription.callback, events)
