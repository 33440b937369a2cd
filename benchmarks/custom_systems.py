"""Two rules for 10,000 agents, each written seven ways: `python benchmarks/custom_systems.py`.

In `fade`, an alarm level halves each second. In `fade or raise` it is also set to the agent's fear within 10 m of the
origin. What is timed is the system's own work in a tick. With `--scattered`, a tenth of the entities, at random, have
no alarm, so that the rows do not follow on.
"""

import argparse
from dataclasses import dataclass
from functools import partial

import esper
import mesa
import numpy as np
from timing import interleaved, processor

import ecs_attention as ea

DT, REACH, TICKS = 1 / 30, 10.0**2, 30


@ea.component
class Alarm(ea.Component):
    level: ea.Float = ea.column(default=1.0)
    fear: ea.Float = ea.column()


@dataclass(slots=True)
class PlainAlarm:
    level: float
    fear: float


@dataclass(slots=True)
class PlainPlace:
    x: float
    y: float


class MesaAgent(mesa.Agent):
    def __init__(self, model, x, y, fear):
        super().__init__(model)
        self.x, self.y, self.fear, self.level = x, y, fear, 1.0

    def fade(self, fading):
        self.level *= fading

    def fade_or_raise(self, fading):
        self.level = self.fear if self.x * self.x + self.y * self.y < REACH else self.level * fading


class Fade:
    name = "fade"

    @staticmethod
    def esper_loop(fading):
        for _, alarm in esper.get_component(PlainAlarm):
            alarm.level *= fading

    @staticmethod
    def numpy_by_rows(sim, fading):
        sim[Alarm.level][sim.rows(Alarm)] *= fading

    @staticmethod
    def numpy_on_columns(sim, fading):
        with sim.columns(Alarm.level) as (level,):
            level *= fading

    @staticmethod
    def kernel_by_rows(sim, fading):
        fade_rows(sim.rows(Alarm), sim[Alarm.level], fading)

    @staticmethod
    def kernel_on_columns(sim, fading):
        with sim.columns(Alarm.level) as (level,):
            fade_all(level, fading)

    @staticmethod
    def unchecked_on_columns(sim, fading):
        with sim.columns(Alarm.level) as (level,):
            fade_unchecked(level, fading)


class FadeOrRaise:
    name = "fade or raise"

    @staticmethod
    def esper_loop(fading):
        for _, (alarm, place) in esper.get_components(PlainAlarm, PlainPlace):
            alarm.level = alarm.fear if place.x * place.x + place.y * place.y < REACH else alarm.level * fading

    @staticmethod
    def numpy_by_rows(sim, fading):
        rows, level, position = sim.rows(Alarm, ea.Transform), sim[Alarm.level], sim[ea.Transform.position]
        x, y = position[:, 0][rows], position[:, 1][rows]
        level[rows] = np.where(x * x + y * y < REACH, sim[Alarm.fear][rows], level[rows] * fading)

    @staticmethod
    def numpy_on_columns(sim, fading):
        with sim.columns(Alarm.level, Alarm.fear, ea.Transform.position) as (level, fear, position):
            level[:] = np.where(position[:, 0] ** 2 + position[:, 1] ** 2 < REACH, fear, level * fading)

    @staticmethod
    def kernel_by_rows(sim, fading):
        raise_rows(sim.rows(Alarm, ea.Transform), sim.table(Alarm), sim.table(ea.Transform), fading)

    @staticmethod
    def kernel_on_columns(sim, fading):
        with sim.columns(Alarm.level, Alarm.fear, ea.Transform.position) as columns:
            raise_all(*columns, fading)

    @staticmethod
    def unchecked_on_columns(sim, fading):
        with sim.columns(Alarm.level, Alarm.fear, ea.Transform.position) as columns:
            raise_unchecked(*columns, fading)


@ea.kernel
def fade_rows(rows, level, fading):
    for row in rows:
        level[row] *= fading


@ea.kernel
def fade_all(level, fading):
    for index in range(len(level)):
        level[index] *= fading


@ea.kernel
def raise_rows(rows, alarms, transforms, fading):
    for row in rows:
        alarm, position = alarms[row], transforms[row].position
        alarm.level = alarm.fear if position[0] ** 2 + position[1] ** 2 < REACH else alarm.level * fading


@ea.kernel
def raise_all(level, fear, position, fading):
    for index in range(len(level)):
        is_near = position[index, 0] ** 2 + position[index, 1] ** 2 < REACH
        level[index] = fear[index] if is_near else level[index] * fading


fade_unchecked, raise_unchecked = (ea.kernel(checked=False)(each.py_func) for each in (fade_all, raise_all))


def crowd(people, scattered):
    sim, total = ea.Simulation(renderer="cpu"), len(people) * 10 // 9 if scattered else len(people)
    alarmed = np.sort(np.random.default_rng(1).permutation(sim.spawn_many(total, ea.Transform()))[: len(people)])
    sim.add_component(alarmed, Alarm())
    rows = sim.rows_of(alarmed)
    sim[ea.Transform.position][rows, :2], sim[Alarm.fear][rows] = people[:, :2], people[:, 2]
    return sim


def ticks(action, *arguments):
    for _ in range(TICKS):
        action(*arguments, 0.5**DT)


def ticks_within(sim, action):
    with sim.active():
        ticks(action, sim)


def compare(rule, people, options):
    esper.clear_database()
    model = mesa.Model()
    for x, y, fear in people.tolist():
        esper.create_entity(PlainAlarm(1.0, fear), PlainPlace(x, y))
    for x, y, fear in people.tolist():
        MesaAgent(model, x, y, fear)
    ways = ("numpy_by_rows", "numpy_on_columns", "kernel_by_rows", "kernel_on_columns", "unchecked_on_columns")
    sims = {way: crowd(people, options.scattered) for way in ways}
    contenders = {
        "esper_loop": partial(ticks, rule.esper_loop),
        "Mesa": partial(ticks, model.agents.do, rule.name.replace(" ", "_")),
        **{way: partial(ticks_within, sim, getattr(rule, way)) for way, sim in sims.items()},
    }
    seconds = interleaved(contenders, options.rounds)

    expected = [alarm.level for _, alarm in sorted(esper.get_component(PlainAlarm))]
    np.testing.assert_allclose([each.level for each in model.agents], expected)
    for sim in sims.values():
        np.testing.assert_allclose(sim[Alarm.level][sim.rows(Alarm)], expected)
        sim.close()
    print(rule.name)
    for way, each in seconds.items():
        print(
            f"  {way.replace('_', ' '):22}{each / TICKS * 1e6:8.1f} microseconds {seconds['esper_loop'] / each:7.1f} x"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--agents", type=int, default=10_000)
    parser.add_argument("--scattered", action="store_true")
    parser.add_argument("--rounds", type=int, default=21, help=f"each is {TICKS} ticks")
    options = parser.parse_args()
    print(f"{processor()}; {options.agents:,} agents; esper {esper.version}, Mesa {mesa.__version__}")
    for rule in (Fade, FadeOrRaise):
        compare(rule, np.random.default_rng(0).uniform([-30, -30, 0], [30, 30, 1], (options.agents, 3)), options)


if __name__ == "__main__":
    main()
