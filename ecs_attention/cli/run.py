"""`ecs-attention run`."""

import json
import math
import tomllib
import warnings
from pathlib import Path
from threading import Event
from typing import Any

from ecs_attention.analysis.summary import summarise
from ecs_attention.cli.progress import compile_notice, progress_bar, stop_requests
from ecs_attention.cli.summary import print_summary
from ecs_attention.components import Memory
from ecs_attention.errors import InputError, InputWarning, suggestion
from ecs_attention.formats.folders import require_empty, unused
from ecs_attention.formats.recording import Recorder
from ecs_attention.models.memory.rules import SENSORY
from ecs_attention.simulation import Simulation
from ecs_attention.systems.population import Timetable
from ecs_attention.viewer.pictures import pipeline_picture
from ecs_attention.views import Pipeline

_DEFAULT_SECONDS = 10.0
_LONGEST = 1e6
_CHANCES = 20  # moments at which the picture may be taken


def run_world(
    world: str,
    options: dict[str, Any],
    settings: list[str],
    seconds: float | None,
    out: Path | None,
    watch: str | None,
    as_json: bool,
) -> int:
    folder = out or unused(Path("runs"), Path(world).stem)
    require_empty(folder)
    if seconds is not None and not 0 <= seconds <= _LONGEST:
        raise InputError(f"--seconds must be from 0 to {_LONGEST:,.0f}, not {seconds:g}")
    overrides = dict(map(_setting, settings))
    with compile_notice(), Simulation.from_world(world, overrides=overrides, **options) as sim:
        if seconds is None:
            seconds = math.ceil(sim.resource(Timetable).last_departure) or _DEFAULT_SECONDS
        portrait = _Portrait(sim, watch)
        _warm_up(sim)
        with stop_requests() as stop:
            with Recorder(sim, folder) as recorder:
                _simulate(sim, round(seconds * sim.rate), portrait, stop)
                recorder.close("interrupted" if stop.is_set() else "finished")
            portrait.save(folder / "pipeline.png")
    summary = summarise(folder)
    if not summary["agents"]:
        warnings.warn(InputWarning(_why_empty(sim)), stacklevel=1)
    elif not (folder / "pipeline.png").exists():
        warnings.warn(InputWarning(f"there is no pipeline.png, since {watch} had not entered yet"), stacklevel=1)
    if as_json:
        print(json.dumps(summary, indent=1))
    else:
        print_summary(summary)
    return 130 if stop.is_set() else 0


def _setting(text: str) -> tuple[str, Any]:
    """The value is TOML, or else plain text."""
    key, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"--set needs KEY=VALUE, as in crowds.0.count=50, not {text!r}")
    try:
        return key.strip(), tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        return key.strip(), value


def _warm_up(sim: Simulation) -> None:
    """Compile or load a tick's kernels before recording starts, so that this can be interrupted and is not timed."""
    with Simulation(renderer=sim.renderer.name, threads=1) as trial:
        trial.add_object(shape="box", position=[2, 0, 1.5], path={"points": [[0, 0], [0, 1]], "speed": 1})
        trial.add_crowd(count=1, position=[0, 0], heading=0)
        trial.run(0.7)


def _why_empty(sim: Simulation) -> str:
    if times := [each.times[0] for each in sim.resource(Timetable).arrivals if len(each.times)]:
        return f"nobody enters until {min(times):g} s; run for longer, or set the crowd's start"
    return "there were no agents, so nothing was looked at"


class _Portrait:
    """One agent's pipeline, from the latest of a few moments at which the crowd was about at its largest."""

    def __init__(self, sim: Simulation, name: str | None) -> None:
        self._sim, self._name = sim, name
        self._taken: tuple[Pipeline, str] | None = None
        self._largest = 0
        names = [sim.name(agent) for agent in sim.agents]
        names += [name for each in sim.resource(Timetable).arrivals for name in each.names]
        if name is not None and name not in names:
            raise InputError(f"--watch: no agent is named {name!r}: {suggestion(name, names)}")

    def consider(self, is_due: bool) -> None:
        sim = self._sim
        if not is_due and self._taken:
            return
        agents = sim.agents
        if self._name is not None:
            agents = agents[agents == sim.entity(self._name)] if sim.has(self._name) else agents[:0]
        self._largest = max(self._largest, len(agents))
        if len(agents) and len(agents) >= 0.8 * self._largest:
            agent = agents[sim[Memory.counts][sim.rows_of(agents), SENSORY].argmax()]  # who sees most
            self._taken = sim.inspect(agent), sim.name(agent)

    def save(self, path: Path) -> None:
        if self._taken:
            pipeline_picture(*self._taken).save(path)


def _simulate(sim: Simulation, ticks: int, portrait: _Portrait, stop: Event) -> None:
    every = max(ticks // _CHANCES, round(sim.rate))
    with progress_bar() as progress:
        task = progress.add_task("", total=ticks)
        while sim.tick < ticks and not stop.is_set():
            sim.step()
            portrait.consider(sim.tick % every == 0)
            progress.update(task, advance=1, description=f"{sim.time:.1f} of {ticks / sim.rate:g} s")
    portrait.consider(True)
