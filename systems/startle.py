"""Agents have no ears. Here things can bang, and those who are near blink and turn to look.

Shows: a component with columns, an event of your own, and a system that only listens.
"""

import numpy as np
from numpy.typing import NDArray

import ecs_attention as ea


@ea.component
class Noisy(ea.Component):
    bangs_per_minute: ea.Float = ea.column(default=6.0, within=(0, 600))
    earshot: ea.Float = ea.column(default=10.0, within=(0, 1000))


class Bangs(ea.System):
    def update(self, sim: ea.Simulation, dt: float) -> None:
        rows = sim.rows(Noisy)
        chance = 1 - np.exp(-sim[Noisy.bangs_per_minute][rows] / 60 * dt)
        sources = sim.ids(rows)
        sim.emit("bang", sources[sim.random("bang", sources) < chance])


class Startle(ea.System):
    def __init__(self, seconds: float = 1.0) -> None:
        self.seconds = seconds

    @ea.on("bang")
    def hear(self, sim: ea.Simulation, events: NDArray[np.void]) -> None:
        for source in events["agent"][sim.holds(events["agent"], Noisy, ea.Transform)]:
            place, rows = sim.get(source, ea.Transform).position, sim.rows_of(sim.agents)
            distances = np.linalg.norm(sim[ea.Transform.position][rows] - place, axis=1)
            hearers = sim.ids(rows[distances < sim.get(source, Noisy).earshot])
            sim.look_at(hearers, place, style="stare", seconds=self.seconds)  # a place: they have not seen what it is
            sim.blink(hearers)
            sim.emit("startled", hearers, source)


def main() -> None:
    with ea.Simulation.from_world("pub") as sim:
        sim.add_object(
            name="tray", shape="box", size=0.3, position=[0, 0, 0.2], components=[Noisy(bangs_per_minute=30)]
        )
        sim.add_system(Bangs())
        sim.add_system(Startle())
        sim.subscribe("startled", lambda events: print(f"{sim.time:4.1f} s: {len(events)} people jump"))
        sim.run(seconds=10)


if __name__ == "__main__":
    main()
