"""One rule for 10,000 agents, written four ways: `python benchmarks/custom_systems.py`.

An alarm level halves each second, but is raised to the agent's fear while it is within 10 m of the origin. The
column systems run through `Simulation.step`, with the built-in systems removed, so their time includes the tick's own.
"""

import argparse
from dataclasses import dataclass

import esper
import mesa
import numpy as np
from timing import interleaved, processor

import ecs_attention as ea

DT, REACH = 1 / 30, 10.0


@ea.component
class Alarm(ea.Component):
    level: ea.Float = ea.column()
    fear: ea.Float = ea.column()


class WithNumPy(ea.System):
    def update(self, sim, dt):
        rows, level, position = sim.rows(Alarm, ea.Transform), sim[Alarm.level], sim[ea.Transform.position]
        x, y = position[:, 0][rows], position[:, 1][rows]
        level[rows] = np.where(x * x + y * y < REACH**2, sim[Alarm.fear][rows], level[rows] * 0.5**dt)


@ea.kernel
def alarm_kernel(rows, alarms, transforms, dt):
    fading = 0.5**dt
    for row in rows:
        alarm, position = alarms[row], transforms[row].position
        alarm.level = alarm.fear if position[0] ** 2 + position[1] ** 2 < REACH**2 else alarm.level * fading


class WithKernel(ea.System):
    def update(self, sim, dt):
        alarm_kernel(sim.rows(Alarm, ea.Transform), sim.table(Alarm), sim.table(ea.Transform), dt)


@dataclass(slots=True)
class PlainAlarm:
    level: float
    fear: float


@dataclass(slots=True)
class PlainPlace:
    x: float
    y: float


class WithEsper(esper.Processor):
    def process(self, dt):
        fading, reach = 0.5**dt, REACH**2
        for _, (alarm, place) in esper.get_components(PlainAlarm, PlainPlace):
            alarm.level = alarm.fear if place.x * place.x + place.y * place.y < reach else alarm.level * fading


class MesaAgent(mesa.Agent):
    def __init__(self, model, x, y, fear):
        super().__init__(model)
        self.x, self.y, self.fear, self.level = x, y, fear, 1.0

    def step(self, fading, reach):
        self.level = self.fear if self.x * self.x + self.y * self.y < reach else self.level * fading


def column_simulation(system, people):
    sim = ea.Simulation(renderer="cpu")
    for each in sim.systems:
        sim.remove_system(type(each))
    rows = sim.rows_of(sim.spawn_many(len(people), ea.Transform(), Alarm(level=1)))
    sim[ea.Transform.position][rows, :2], sim[Alarm.fear][rows] = people[:, :2], people[:, 2]
    sim.add_system(system)
    return sim


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--agents", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=21, help="each is 30 ticks")
    options = parser.parse_args()

    people = np.random.default_rng(0).uniform([-30, -30, 0], [30, 30, 1], (options.agents, 3))
    model = mesa.Model()
    for x, y, fear in people.tolist():
        esper.create_entity(PlainAlarm(1.0, fear), PlainPlace(x, y))
        MesaAgent(model, x, y, fear)
    esper.add_processor(WithEsper())
    with column_simulation(WithNumPy(), people) as with_numpy, column_simulation(WithKernel(), people) as with_kernel:
        ticks = {
            "esper, plain objects": lambda: esper.process(DT),
            "Mesa": lambda: model.agents.do("step", 0.5**DT, REACH**2),
            "columns, NumPy": with_numpy.step,
            "columns, kernel": with_kernel.step,
        }
        seconds = interleaved(
            {name: lambda tick=tick: [tick() for _ in range(30)] for name, tick in ticks.items()}, options.rounds
        )
        expected = [alarm.level for _, alarm in sorted(esper.get_component(PlainAlarm))]
        for levels in (
            [each.level for each in model.agents],
            *(sim[Alarm.level][sim.rows(Alarm)] for sim in (with_numpy, with_kernel)),
        ):
            np.testing.assert_allclose(levels, expected)

    print(f"{processor()}; {options.agents:,} agents; esper {esper.version}, Mesa {mesa.__version__}; all agree")
    for name, each in seconds.items():
        print(f"{name:22}{each / 30 * 1e6:9.1f} microseconds a tick {seconds['esper, plain objects'] / each:7.1f} x")


if __name__ == "__main__":
    main()
