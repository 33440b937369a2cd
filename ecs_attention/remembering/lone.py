"""One agent's memory with no world or renderer. It calls the very kernels that the crowd's systems call."""

import math
from collections.abc import Iterable, Sequence
from copy import copy
from typing import NamedTuple, Self, TypeAlias

import attrs
import numpy as np

from ecs_attention.components import Memory, Transform, Vision
from ecs_attention.ecs.events import EVENT, Log, Sink
from ecs_attention.errors import InputError
from ecs_attention.models.events import Event
from ecs_attention.models.memory.encoding import encode_all
from ecs_attention.models.memory.long_term import checked_uncertainty, news, retrieve_all, store_all
from ecs_attention.models.memory.reading import EVERYTHING, Questions, read
from ecs_attention.models.memory.rules import STAGES
from ecs_attention.models.memory.stages import ENTRY, Minds, most_events
from ecs_attention.models.memory.waiting import wait_all
from ecs_attention.models.vision.percepts import blank_percepts
from ecs_attention.remembering.records import Recollection, Remembered, recollection
from ecs_attention.remembering.rule_sets import RuleBook, RuleSet

LONGEST_LOOK = 3600.0
LONGEST_WAIT = 1e9
_INTERVAL = Vision().interval


def _check_pixels(stimulus: object, field: object, pixels: int) -> None:
    if not isinstance(pixels, int) or not 1 <= pixels <= 128 * 128:
        raise InputError(f"a stimulus has from 1 to {128 * 128} pixels, not {pixels!r}")


@attrs.frozen
class Stimulus:
    """A thing in view. A bare name stands for one with these defaults."""

    name: str
    pixels: int = attrs.field(default=100, validator=_check_pixels)
    position: tuple[float, float, float] = (0.0, 0.0, 0.0)


Seen: TypeAlias = str | Stimulus


class MemoryEvent(NamedTuple):
    time: float
    kind: str  # noticed, memorised or forgot
    thing: str


class View(NamedTuple):
    stimuli: Sequence[Stimulus]
    attended: Sequence[str]


class MemoryBatch:
    """Memories that share their tables, a clock and a set of things, as a crowd's do."""

    def __init__(self, rule_sets: Sequence[RuleSet]) -> None:
        book = RuleBook()
        memories = np.concatenate([rules.stages().record() for rules in rule_sets]).astype(Memory.dtype)
        memories["rule_set"] = [book.add(rules) for rules in rule_sets]
        self.rows = np.arange(len(rule_sets))
        sensory, short, long = (
            np.zeros((len(rule_sets), memories[f"{each}_capacity"].max()), ENTRY) for each in STAGES
        )
        self.minds = Minds(self.rows.copy(), memories, (sensory, short, long), book.rules, book.laws)
        self.time, self.log = 0.0, Log(EVENT)
        self.things = [""]  # by id, in the order first met
        self.wait(0.0)

    def id_of(self, name: str) -> int:
        if name not in self.things[1:]:
            self.things.append(name)
        return self.things.index(name, 1)

    def snapshot(self, views: Sequence[View]) -> None:
        """One view each. The gaze stays on what is attended until `look_away`."""
        most = max(len(view.stimuli) for view in views)
        percepts = blank_percepts(len(views), max(most, 1), 1)
        by_id: dict[int, Stimulus] = {}
        for index, view in enumerate(views):
            own = {self.id_of(each.name): each for each in view.stimuli}
            ids, stimuli = sorted(own), percepts.stimuli[index, : len(own)]
            percepts.summaries["stimuli"][index], by_id = len(ids), own | by_id
            stimuli["entity"], stimuli["pixels"], stimuli["recognised"] = ids, [own[each].pixels for each in ids], True
            stimuli["attended"] = [own[each].name in view.attended for each in ids]
        transforms = np.zeros(len(self.things), Transform.dtype)
        for entity, stimulus in by_id.items():
            transforms["position"][entity] = stimulus.position
        log = self.log.sink(2 * most * len(views))
        encode_all(self.minds, self.rows, percepts, np.arange(len(self.things)), transforms, log)

    def look_away(self) -> None:
        self.minds.memories["focus_until"] = self.time

    def wait(self, seconds: float) -> None:
        self.time += seconds
        wait_all(self.minds, self.rows, self.time, self._sink())

    def encode(self, things: Sequence[Stimulus], uncertainty: float) -> None:
        ids, zeros = np.array([self.id_of(each.name) for each in things]), np.zeros(len(things))
        told = news(ids, zeros, np.array([each.position for each in things]), zeros, zeros + uncertainty)
        store_all(self.minds, self.rows, told, self._sink())

    def retrieve(self, things: Sequence[str]) -> list[bool]:
        found = np.zeros(len(things), np.bool_)
        retrieve_all(self.minds, self.rows, np.array([self.id_of(each) for each in things]), found, self._sink())
        return list(found.tolist())

    def inspect(self, row: int) -> Recollection[str]:
        asked = Questions(np.array([row]), np.array([EVERYTHING]), np.array([self.time]), self.time)
        return recollection(read(self.minds, asked), self.things.__getitem__)

    def copy(self) -> Self:
        twin, (sensory, short, long) = copy(self), (stage.copy() for stage in self.minds.stages)
        twin.minds = self.minds._replace(memories=self.minds.memories.copy(), stages=(sensory, short, long))
        twin.things, twin.log = list(self.things), Log(EVENT)
        twin.log.extend(self.log.peek())
        return twin

    def _sink(self) -> Sink:
        return self.log.sink(most_events(self.minds, self.rows))


class LoneMemory:
    """See, attend, wait and inspect. Things are known by their names; only `attend` and `wait` take time."""

    def __init__(self, rules: RuleSet | None = None, **changes: object) -> None:
        """Keywords change the rules, as `RuleSet.replace` does."""
        self.rules = (rules or RuleSet()).replace(**changes)
        self._batch = MemoryBatch([self.rules])

    @property
    def time(self) -> float:
        return self._batch.time

    @property
    def events(self) -> list[MemoryEvent]:
        """All so far."""
        events = self._batch.log.peek().tolist()
        return [MemoryEvent(time, Event(kind).name.lower(), self._batch.things[to]) for time, _, kind, to in events]

    def see(self, *things: Seen) -> None:
        """One snapshot, in which none of these is attended."""
        self._batch.snapshot([View(_stimuli(things), ())])

    def attend(self, *things: Seen, seconds: float = 0.3, among: Iterable[Seen] = ()) -> None:
        """Fixate some things, with others in view, and then look away. As an agent does by default, it takes a
        snapshot at the start and every 0.4 s."""
        _check_seconds(seconds, LONGEST_LOOK)
        attended = _stimuli(things)
        view = View(
            [*_stimuli([among] if isinstance(among, Seen) else among), *attended], [each.name for each in attended]
        )
        for stay in stays(seconds):
            self._batch.snapshot([view])
            self._batch.wait(stay)
        self._batch.look_away()

    def wait(self, seconds: float) -> None:
        """Let time pass, with nothing in view."""
        _check_seconds(seconds, LONGEST_WAIT)
        self._batch.wait(seconds)

    def encode(self, thing: Seen, *, uncertainty: float | None = None) -> None:
        """Put a thing straight into long-term memory, as if told of it."""
        self._batch.encode(_stimuli([thing]), float(checked_uncertainty(uncertainty)))

    def retrieve(self, thing: str) -> bool:
        """Make a thing from long-term memory all that short-term memory holds. Returns whether it was there."""
        return self._batch.retrieve([thing])[0]

    def recall(self, thing: str) -> Remembered[str] | None:
        return self.inspect().recall(thing)

    def inspect(self) -> Recollection[str]:
        return self._batch.inspect(0)

    def copy(self) -> Self:
        """A twin that goes its own way from here."""
        twin = copy(self)
        twin._batch = self._batch.copy()
        return twin

    def __repr__(self) -> str:
        stages = (f"{stage}: {', '.join(held) or '-'}" for stage, held in self.inspect().stages().items())
        return f"<LoneMemory at {self.time:g} s | {' | '.join(stages)}>"


def stays(seconds: float) -> list[float]:
    """The time after each snapshot of a fixation."""
    whole = max(math.ceil(seconds / _INTERVAL - 1e-9), 1) - 1
    return [_INTERVAL] * whole + [seconds - whole * _INTERVAL]


def _stimuli(things: Iterable[Seen]) -> list[Stimulus]:
    things = list(things)
    if wrong := [each for each in things if not isinstance(each, Seen)]:
        raise InputError(f"a thing is a name or a Stimulus, not {wrong[0]!r}")
    return [each if isinstance(each, Stimulus) else Stimulus(each) for each in things]


def _check_seconds(seconds: float, most: float) -> None:
    if not 0 <= seconds <= most:
        raise InputError(f"seconds must be from 0 to {most:,.0f}, not {seconds}")
