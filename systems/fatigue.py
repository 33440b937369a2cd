"""Tired people blink more. Here fatigue builds up in everyone, and raises the blink rate.

Shows: a component for every agent, a Numba kernel on columns, and a system that runs once a second.
"""

import math

import numpy as np
from numpy.typing import NDArray

import ecs_attention as ea

Floats = NDArray[np.float64]


@ea.component
class Fatigue(ea.Component):
    level: ea.Float = ea.column(default=0.0, within=(0, 1))
    stamina: ea.Float = ea.column(default=600.0, within=(1, math.inf))  # seconds until the level is 0.63
    rested_rate: ea.Float = ea.column(default=15.0, within=(0, 40))  # blinks a minute; three times that when spent


@ea.kernel
def tire(rows: NDArray[np.int64], levels: Floats, staminas: Floats, rested: Floats, rates: Floats, dt: float) -> None:
    for row in rows:
        levels[row] = 1 - (1 - levels[row]) * math.exp(-dt / staminas[row])
        rates[row] = rested[row] * (1 + 2 * levels[row])


class Tiring(ea.System, before=ea.BlinkSystem, every=1.0):
    def added(self, sim: ea.Simulation) -> None:
        sim.equip(Fatigue())

    def update(self, sim: ea.Simulation, dt: float) -> None:
        columns = sim[Fatigue.level], sim[Fatigue.stamina], sim[Fatigue.rested_rate], sim[ea.Blink.rate]
        tire(sim.rows(Fatigue, ea.Blink), *columns, dt)


def main() -> None:
    with ea.Simulation.from_world("street") as sim:
        sim.equip(Fatigue(stamina=20))
        sim.add_system(Tiring())
        blinks: list[float] = []
        sim.subscribe("blink", lambda events: blinks.extend(events["time"]))
        for _ in range(3):
            blinks.clear()
            sim.run(seconds=10)
            print(f"{sim.time:2.0f} s: {6 * len(blinks) / len(sim.agents):.0f} blinks a minute")


if __name__ == "__main__":
    main()
