"""Puts snapshots into memory, lets time pass there, and reads it back."""

from collections.abc import Mapping
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from ecs_attention.components import AGENT, GazeMotor, Memory, Transform
from ecs_attention.ecs.events import EVENT, Log, Sink
from ecs_attention.ecs.schedule import System
from ecs_attention.ecs.world import World
from ecs_attention.models.memory.encoding import encode_all
from ecs_attention.models.memory.rules import RULES, SENSORY, Rule, rule_table
from ecs_attention.models.memory.stages import Minds, trace
from ecs_attention.models.memory.waiting import wait_all
from ecs_attention.systems.shared import Snapshots


class MemoryRules:
    """The rules that every agent's memory follows."""

    def __init__(self) -> None:
        self.replace(RULES)

    def replace(self, rules: Mapping[int, Rule]) -> None:
        self.table = rule_table(rules)
        self.cases = dict(rules)


class MemorySystem(System):
    """A memory is brought up to date only when it is used: see `bring_up_to_date`."""

    def update(self, sim: World, dt: float) -> None:
        snapshots = sim.resource(Snapshots)
        if len(rows := snapshots.rows):
            own, entities = minds(sim, rows), sim.entities
            log = _room_for_events(sim.events, own, len(rows))
            encode_all(own, rows, entities.entity_of, snapshots.percepts, entities.row_of, sim.table(Transform), log)


def minds(world: World, rows: NDArray[np.int64]) -> Minds:
    """Everyone's memory, with room for the capacities of these rows."""
    stages = (
        (Memory.sensory, Memory.sensory_capacity),
        (Memory.short, Memory.short_capacity),
        (Memory.long, Memory.long_capacity),
    )
    sensory, short, long = (
        world.entities.slots(slots, world[capacity][rows].max(initial=1)) for slots, capacity in stages
    )
    return Minds(world.table(Memory), (sensory, short, long))


def bring_up_to_date(world: World, rows: NDArray[np.int64]) -> None:
    """Let the time since they were last used pass in some agents' memories."""
    _wait(world, minds(world, rows), rows, rows, world.events)


def _wait(world: World, own: Minds, places: NDArray[np.int64], rows: NDArray[np.int64], events: Log) -> None:
    """`places` are where the agents of `rows` lie in `own`."""
    time, focus_until = own.memories["time"], own.memories["focus_until"]
    looked_away = world[GazeMotor.began][rows]
    focus_until[places] = np.where(
        looked_away >= time[places], np.minimum(looked_away, focus_until[places]), focus_until[places]
    )
    log = _room_for_events(events, own, len(rows))
    wait_all(own, places, world.ids(rows), world.resource(MemoryRules).table, world.time, log)


def _room_for_events(events: Log, own: Minds, agents: int) -> Sink:
    _, short, long = own.stages
    return events.sink(agents * (16 * short.shape[1] + long.shape[1]))


@attrs.frozen(kw_only=True)
class Observation:
    """Where an object was when it was last attended. It may have moved or gone since."""

    time: float
    position: tuple[float, ...]
    heading: float


@attrs.frozen(kw_only=True)
class Remembered:
    """One object in one stage of memory."""

    entity: int
    trace: float
    decay: float
    since_rehearsal: float
    rehearsal: float
    dwell: float
    uncertainty: float
    box: tuple[int, ...]  # left, right, top and bottom in the periphery, as last seen
    pixels: int
    colour: tuple[int, ...]
    observation: Observation | None


@attrs.frozen
class Recollection:
    """An agent's three stages, each by entity."""

    sensory: dict[int, Remembered]
    short: dict[int, Remembered]
    long: dict[int, Remembered]


def recollect(world: World, agent: int | np.integer[Any]) -> Recollection:
    """A copy of an agent's memory as it is now."""
    rows = world.entities.rows_of(agent, *AGENT)
    memories, (sensory, short, long) = minds(world, rows)
    own = Minds(memories[rows], (sensory[rows], short[rows], long[rows]))
    _wait(world, own, np.zeros(1, np.int64), rows, Log(EVENT))
    return Recollection(
        *(
            {int(entry["entity"]): _remembered(entry, stage != SENSORY) for entry in own.stages[stage][0, :count]}
            for stage, count in enumerate(own.memories["counts"][0])
        )
    )


def _remembered(entry: np.void, observed: bool) -> Remembered:
    fields = {name: entry[name].tolist() for name in entry.dtype.names or ()}
    observation = Observation(time=fields["observed_at"], position=tuple(fields["position"]), heading=fields["heading"])
    return Remembered(
        **{name: fields[name] for name in ("entity", "decay", "rehearsal", "dwell", "uncertainty", "pixels")},
        trace=trace(entry),
        since_rehearsal=fields["age"],
        box=tuple(fields["box"]),
        colour=tuple(fields["colour"]),
        observation=observation if observed else None,
    )
