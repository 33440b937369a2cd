"""What users subclass to make something happen in each tick."""

from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple, TypeAlias, TypeVar

import esper
import numpy as np
from numpy.typing import NDArray

Anchor: TypeAlias = type[esper.Processor]
_Handler = TypeVar("_Handler", bound=Callable[[Any, Any, NDArray[Any]], object])


class Timing(NamedTuple):
    before: Anchor | None = None
    after: Anchor | None = None
    every: float | None = None  # seconds

    def unless(self, given: "Timing") -> "Timing":
        return Timing._make(own if other is None else other for own, other in zip(self, given, strict=True))


class System(esper.Processor):
    """Something that happens once a tick. `before`, `after` and `every` in the class statement are the defaults
    for `add_system`."""

    usual_timing: ClassVar[Timing] = Timing()
    needs_every_tick: ClassVar[bool] = False

    def __init_subclass__(
        cls, *, before: Anchor | None = None, after: Anchor | None = None, every: float | None = None
    ) -> None:
        super().__init_subclass__()
        cls.usual_timing = cls.usual_timing.unless(Timing(before, after, every))

    def added(self, sim: Any) -> None:
        """Called once, when it is added. It is not called again for a restored run."""

    def update(self, sim: Any, dt: float) -> None:
        """Take the simulation from `sim.time` to `sim.time + dt`."""

    def despawning(self, sim: Any, rows: NDArray[np.int64]) -> None:
        """Called when the entities in these rows are deleted, while their columns can still be read."""

    def close(self) -> None:
        """Called when it is removed, or the simulation closes."""

    def process(self, sim: Any, dt: float) -> None:
        self.update(sim, dt)


class EveryTick(System):
    """A system that would miss something at a lower rate."""

    needs_every_tick = True


def on(*kinds: str) -> Callable[[_Handler], _Handler]:
    """Have a system's method called as `method(sim, events)` after each tick with events of one of these kinds."""
    if not kinds or not all(isinstance(kind, str) for kind in kinds):
        raise TypeError('name the kinds of event, as in @ea.on("blink")')

    def mark(method: _Handler) -> _Handler:
        vars(method)["event_kinds"] = (*vars(method).get("event_kinds", ()), *kinds)
        return method

    return mark


def handlers(system: esper.Processor) -> list[tuple[str, Callable[[Any, NDArray[Any]], object]]]:
    """The methods marked with `on`, each with its kind of event."""
    members = {name: member for kind in reversed(type(system).__mro__) for name, member in vars(kind).items()}
    return [
        (kind, getattr(system, name)) for name, each in members.items() for kind in getattr(each, "event_kinds", ())
    ]
