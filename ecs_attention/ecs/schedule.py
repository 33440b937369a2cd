"""The order of systems, when each is due, and the wall time it takes."""

import inspect
import math
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any

import attrs
import esper

from ecs_attention.ecs import esper_state
from ecs_attention.ecs.system import Anchor, System, Timing, handlers
from ecs_attention.errors import InputError

_FIRST = 1_000_000  # so that a processor added with raw esper, at any usual priority, comes after ours
_ON_TIME = 1e-9


@attrs.define(eq=False)
class Turn:
    """A system's place in the tick."""

    system: esper.Processor
    every: float | None = None
    next_tick: int = 0
    stands_for: tuple[Anchor, ...] = ()  # the systems that it replaced, which still serve as anchors

    @property
    def name(self) -> str:
        return type(self.system).__name__

    def take(self, sim: Any) -> None:
        """Run the system if it is due, for the time until it next is."""
        if sim.tick >= self.next_tick:
            period = max((self.every or 0) * sim.rate, 1)
            self.next_tick = math.ceil((math.floor(sim.tick / period + _ON_TIME) + 1) * period - _ON_TIME)
            arguments = sim, (self.next_tick - sim.tick) / sim.rate
            self.system.process(*arguments[2 - _arguments_taken(self.system) :])


_ARGUMENTS: dict[type, int] = {}


def _arguments_taken(system: esper.Processor) -> int:
    """A plain processor's `process` takes nothing, `dt`, or `sim` and `dt`."""
    if type(system) not in _ARGUMENTS:
        kinds = [each.kind for each in inspect.signature(system.process).parameters.values()]
        named = sum(kind <= inspect.Parameter.POSITIONAL_OR_KEYWORD for kind in kinds)
        _ARGUMENTS[type(system)] = min(named, 2) if named or inspect.Parameter.VAR_POSITIONAL not in kinds else 2
    return _ARGUMENTS[type(system)]


class Schedule:
    """At most one system of each class, in order. Its esper world must be current when it changes."""

    def __init__(self) -> None:
        self.turns: list[Turn] = []
        self.seconds: dict[str, float] = {}  # wall time so far, by class name

    def __iter__(self) -> Iterator[esper.Processor]:
        return (turn.system for turn in list(self.turns))

    def find(self, kind: Anchor, or_stand_in: bool = True) -> Turn:
        if not isinstance(kind, type):
            raise InputError(f"a system is named by its class, as in ea.GazeSystem, not by {kind!r}")
        found = [turn for turn in self.turns if type(turn.system) is kind]
        found += [turn for turn in self.turns if isinstance(turn.system, kind)]
        found += [
            turn for turn in self.turns if or_stand_in and any(issubclass(each, kind) for each in turn.stands_for)
        ]
        if not found:
            names = ", ".join(turn.name for turn in self.turns)
            raise InputError(f"there is no {kind.__name__} among the systems, which are: {names}")
        return found[0]

    def has(self, kind: Anchor) -> bool:
        """Or a system in its place."""
        return any(issubclass(each, kind) for turn in self.turns for each in (type(turn.system), *turn.stands_for))

    def with_added(self, system: esper.Processor, given: Timing) -> list[Turn]:
        before, after, every = _checked_timing(system, given, self.turns)
        latest = self.turns.index(self.find(before)) if before else len(self.turns)
        place = self.turns.index(self.find(after)) + 1 if after else latest
        if before and after and place > latest:
            raise InputError(f"{type(system).__name__} cannot run after {after.__name__} and before {before.__name__}")
        return [*self.turns[:place], Turn(system, every), *self.turns[place:]]

    def with_replaced(self, old: Turn, system: esper.Processor, every: float | None) -> list[Turn]:
        timing = _checked_timing(system, Timing(every=every), [turn for turn in self.turns if turn is not old])
        new = Turn(system, timing.every, stands_for=(*old.stands_for, type(old.system)))
        return [new if turn is old else turn for turn in self.turns]

    def adopt(self, turns: list[Turn]) -> None:
        """Make these the systems, here and in esper."""
        for system in list(esper_state.processors()):
            esper.remove_processor(type(system))
        self.turns = turns
        for rank, turn in enumerate(turns):
            esper.add_processor(turn.system, priority=_FIRST - rank)

    def notice_raw_calls(self) -> None:
        """Follow `esper.add_processor` and `esper.remove_processor`."""
        listed, known = esper_state.processors(), {id(turn.system): turn for turn in self.turns}
        if list(map(id, listed)) != list(known):
            kinds = [type(system) for system in listed]
            if twice := [kind for kind in kinds if kinds.count(kind) > 1]:
                listed.clear()
                self.adopt(self.turns)
                raise InputError(_already(twice[0]))
            self.turns = [known.get(id(system)) or Turn(system) for system in listed]


def _checked_timing(system: esper.Processor, given: Timing, others: list[Turn]) -> Timing:
    kind = type(system)
    if isinstance(system, type):
        raise TypeError(f"a system is an instance: write {system.__name__}(), not {system.__name__}")
    if not isinstance(system, esper.Processor):
        raise TypeError(f"expected an instance of a subclass of System or esper.Processor, not {system!r}")
    if any(type(other.system) is kind for other in others):
        raise InputError(_already(kind))
    hooks = ("added", "update", "despawning", "close", "process")
    does_nothing = all(getattr(kind, hook, None) is getattr(System, hook) for hook in hooks) and not handlers(system)
    is_misspelt = getattr(kind, "update", None) is System.update and get_close_matches("update", vars(kind), cutoff=0.8)
    if does_nothing or is_misspelt or kind.process is esper.Processor.process:
        raise InputError(f"{kind.__name__} needs an update(self, sim, dt) method, or as an esper.Processor, process")
    timing = getattr(kind, "usual_timing", Timing()).unless(given)
    if timing.every is not None and getattr(kind, "needs_every_tick", False):
        raise InputError(f"{kind.__name__} must run in every tick; leave `every` out")
    if timing.every is not None and not (isinstance(timing.every, int | float) and 0 < timing.every < math.inf):
        raise InputError(f"every must be a number of seconds, more than zero, not {timing.every!r}")
    return timing


def _already(kind: type) -> str:
    return f"there is already a {kind.__name__}; a simulation has one system of each class"
