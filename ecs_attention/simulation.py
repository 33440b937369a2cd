"""A crowd of attentive characters: the world, with the built-in systems in it."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from os import PathLike
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ecs_attention.components import AGENT, Curiosity, Gaze, Transform, Vision
from ecs_attention.errors import InputError, suggestion
from ecs_attention.models.events import Event
from ecs_attention.models.gaze.aims import Style
from ecs_attention.models.saliency.conspicuity import Channel
from ecs_attention.systems.attention import AttentionSystem, command_look
from ecs_attention.systems.blink import BlinkSystem
from ecs_attention.systems.curiosity import CuriositySystem
from ecs_attention.systems.gaze import GazeSystem
from ecs_attention.systems.memory import MemorySystem
from ecs_attention.systems.memory_access import MemoryAccess
from ecs_attention.systems.movement import FlashSystem, MotionSystem, TrackSystem
from ecs_attention.systems.population import Names
from ecs_attention.systems.saliency import SaliencySystem
from ecs_attention.systems.shared import FinishedFixations, Snapshots
from ecs_attention.systems.stage import Stage
from ecs_attention.systems.vision import Quality, RendererName, VisionSystem, cameras, make_renderer
from ecs_attention.views import Pipeline, Views


class Simulation(MemoryAccess):
    """Empty when made directly; `from_world` fills one from a file."""

    def __init__(
        self,
        *,
        seed: int = 0,
        renderer: RendererName = "auto",
        quality: Quality = "full",
        rate: float = 30.0,
        threads: int | None = None,
    ) -> None:
        super().__init__(seed=seed, rate=rate, threads=threads)
        self.renderer, self.quality = make_renderer(renderer, quality, self.threads), quality
        self.source: dict[str, Any] = {}  # the world file it was made from, with every default filled in
        self.fixations: NDArray[Any] = self.resource(FinishedFixations).take()  # those that ended in the last tick
        self._watchers: list[Callable[[], object]] = []
        for event in Event:
            self.events.kind(event.name.lower())
        for system in (
            VisionSystem(self.renderer),
            SaliencySystem(),
            MemorySystem(),
            AttentionSystem(),
            GazeSystem(),
            BlinkSystem(),
            CuriositySystem(),
            TrackSystem(),
            FlashSystem(),
            MotionSystem(),
        ):
            self.add_system(system)

    @classmethod
    def from_world(
        cls,
        world: str | PathLike[str],
        *,
        agents: int | None = None,
        seed: int = 0,
        renderer: RendererName = "auto",
        quality: Quality = "full",
        threads: int | None = None,
        overrides: Mapping[str, Any] | None = None,
    ) -> Self:
        """Open a bundled world by name, or a world file. `overrides` maps dotted keys to values, as `--set` does."""
        from ecs_attention.formats.world.opening import open_world

        make = partial(cls, seed=seed, renderer=renderer, quality=quality, threads=threads)
        return open_world(lambda rate: make(rate=rate), world, agents, overrides or {})

    def add_object(self, **keys: Any) -> int:
        """Add what an `[[objects]]` table with these keys would. Returns the entity, or the first of several."""
        from ecs_attention.formats.world.opening import add_object

        return add_object(self, keys)

    def add_crowd(self, **keys: Any) -> NDArray[np.int64]:
        """Add what a `[[crowds]]` table with these keys would. Returns the agents that are there at once."""
        from ecs_attention.formats.world.opening import add_crowd

        return add_crowd(self, keys)

    def step(self) -> None:
        super().step()
        self.fixations = self.resource(FinishedFixations).take()
        for watcher in list(self._watchers):
            watcher()

    def after_each_tick(self, watcher: Callable[[], object]) -> Callable[[], None]:
        """Call a function whenever a tick is complete. Returns a way to stop."""
        self._watchers.append(watcher)
        return lambda: self._watchers.remove(watcher)

    @property
    def agents(self) -> NDArray[np.int64]:
        """The entity ids of the agents, in order."""
        return self.ids(self.rows(*AGENT))

    @property
    def snapshots_taken(self) -> int:
        return self.resource(Snapshots).total

    @property
    def types(self) -> list[str]:
        return list(self.resource(Names).types)

    def entity(self, name: str) -> int:
        """The id of a named entity."""
        return self.resource(Names).entity(name)

    def has(self, name: str) -> bool:
        return name in self.resource(Names)

    def name(self, entity: int | np.integer[Any]) -> str:
        """Empty for an entity that has no name or is gone."""
        return self.resource(Names).of.get(int(entity), "")

    def look(self, agents: ArrayLike) -> Views:
        """Render what some agents see now. Changes nothing."""
        with self.active():
            aimed = cameras(self, self.entities.rows_of(agents, Transform, Gaze, Vision))
            return Views(self.renderer.render(self.resource(Stage).scene(self), aimed), aimed)

    def inspect(self, agent: int | np.integer[Any]) -> Pipeline:
        """The maps an agent would make of its view now, with its memory as at its last snapshot. Changes nothing."""
        taken = Snapshots()
        taken.rows = self.entities.rows_of(agent, *AGENT)
        views = self.look(agent)
        self.system(VisionSystem).see(self, taken)
        self.system(SaliencySystem).weigh(self, taken)
        maps = taken.maps
        return Pipeline(
            agent=int(agent),
            time=self.time,
            views=views,
            stimuli=taken.percepts.stimuli[0, : taken.percepts.summaries["stimuli"][0]],
            channels={channel.name.lower(): maps.channels[0, channel] for channel in Channel},
            saliency=maps.saliency[0],
            uncertainty=maps.uncertainty[0],
            novelty=maps.novelty[0],
            attention=maps.attention[0],
            threshold=self.get(agent, Curiosity).threshold,
        )

    def look_at(
        self,
        agents: ArrayLike,
        target: str | int | np.integer[Any] | Sequence[float] | NDArray[np.float64],
        *,
        style: Literal["glance", "look", "stare"] = "look",
        seconds: float | None = None,
    ) -> None:
        """Have agents look at a named entity, an entity or a point, as soon as their eyes are free.

        They follow it for `seconds`, or else for as long as the style usually lasts.
        """
        styles = {each.name.lower(): each for each in Style}
        if style not in styles:
            raise InputError(f"there is no style {style!r}: {suggestion(str(style), styles)}")
        if seconds is not None and not 0 < seconds <= math.inf:
            raise InputError(f"seconds must be more than zero, not {seconds}")
        command_look(self, self.entities.rows_of(agents, *AGENT), self._target(target), styles[style], seconds)

    def _target(self, target: Any) -> int | NDArray[np.float64]:
        if isinstance(target, str):
            return self.entity(target)
        if isinstance(target, int | np.integer):
            return int(target)
        point = np.asarray(target, np.float64)
        if point.shape != (3,) or not np.isfinite(point).all():
            raise InputError(f"a target is a name, an entity or three finite numbers, not {target!r}")
        return point

    def _farewell(self, rows: NDArray[np.int64]) -> None:
        super()._farewell(rows)
        self.emit("left", self.ids(rows[np.isin(rows, self.rows(*AGENT))]))
        for entity in self.ids(rows).tolist():
            self.resource(Names).withdraw(entity)
