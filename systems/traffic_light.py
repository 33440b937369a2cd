"""A few objects need a little logic, and no columns. Here a lamp goes through a cycle of colours.

Shows: a plain esper processor over plain components, as you may have already. Agents see each change as flicker.
"""

from dataclasses import dataclass, field

import esper

import ecs_attention as ea


@dataclass
class Cycle:
    colours: list[list[float]] = field(default_factory=lambda: [[0.5, 0, 0], [1, 0.8, 0], [0, 0.9, 0.3]])
    seconds_each: float = 3.0
    elapsed: float = 0.0


class CycleProcessor(esper.Processor):
    def process(self, dt: float) -> None:
        for _, (cycle, appearance) in esper.get_components(Cycle, ea.Appearance):
            cycle.elapsed += dt
            appearance.colour = cycle.colours[int(cycle.elapsed / cycle.seconds_each) % len(cycle.colours)]


def main() -> None:
    with ea.Simulation.from_world("street") as sim:
        lamp = sim.add_object(shape="sphere", size=0.6, position=[0, 0, 3], emissive=True, components=[Cycle()])
        sim.add_system(CycleProcessor(), before=ea.MotionSystem)
        sim.run(seconds=8)
        print(f"{(sim.recall(sim.agents, lamp)['dwell'] > 0).sum()} people remember looking at the lamp")


if __name__ == "__main__":
    main()
