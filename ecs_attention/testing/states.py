"""What an invariant is shown: a memory at one time, and a memory just after a step."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import attrs

from ecs_attention.models.memory.rules import Stage
from ecs_attention.remembering.lone import LoneMemory, MemoryBatch, MemoryEvent
from ecs_attention.remembering.records import Recollection, Remembered
from ecs_attention.remembering.rule_sets import RuleSet
from ecs_attention.testing.company import Company
from ecs_attention.testing.step_records import Step


@attrs.frozen(kw_only=True)
class State(Recollection[Any]):
    """What a memory holds, and what governs it."""

    time: float
    rules: RuleSet
    stored: Mapping[Stage, Sequence[Any]]  # the things in each stage's slots; a dict would hide duplicates

    @property
    def parameters(self) -> dict[str, float]:
        """All the stage parameters, whether or not the rules name them."""
        return self.rules.all_parameters()

    @property
    def slack(self) -> float:
        """Seconds within which two moments may fall in either order by rounding."""
        return 1e-6 + 1e-13 * self.time

    def entries(self) -> Iterator[Remembered[Any]]:
        for held in self.stages().values():
            yield from held.values()


@attrs.frozen(kw_only=True)
class Change(State):
    """The state after a step, and how it came about."""

    before: State
    history: tuple[Step, ...]  # all the steps so far, ending with this one
    events: tuple[MemoryEvent, ...]  # of this step
    _earlier: LoneMemory = attrs.field(repr=False, eq=False)
    _company: Company = attrs.field(repr=False, eq=False)

    @property
    def step(self) -> Step:
        return self.history[-1]

    def happened(self, kind: str) -> list[str]:
        """The things that were "noticed" or "memorised" in this step, or that it "forgot"."""
        return [event.thing for event in self.events if event.kind == kind]

    def instead(self, *steps: Step) -> "Outcome":
        """What these steps would have led to in place of this one."""
        twin = self._earlier.copy()
        for step in steps:
            step.apply(twin)
        return self._outcome(twin.batch, 0)

    def in_company(self) -> "Outcome":
        """What the same history leads to in one batch with other memories."""
        return self._outcome(*self._company.after(self.history))

    def _outcome(self, batch: MemoryBatch, row: int) -> "Outcome":
        return batch.inspect(row), tuple(batch.events(row)[len(self._earlier.events) :])


Outcome: TypeAlias = tuple[Recollection[str], tuple[MemoryEvent, ...]]
Invariant: TypeAlias = Callable[[Change], object]
StateInvariant: TypeAlias = Callable[[State], object]


def state_of(memory: LoneMemory) -> State:
    held = memory.inspect().stages()
    return State(*held.values(), time=memory.time, rules=memory.rules, stored=memory.batch.stored(0))
