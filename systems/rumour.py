"""Agents know only what they have seen. Here two whose eyes meet share where they believe something is.

Shows: reading and writing memory for a whole crowd, with no loop over agents.
"""

import numpy as np
from numpy.typing import NDArray

import ecs_attention as ea


class Rumour(ea.System):
    def __init__(self, about: str, doubt: float = 0.2) -> None:
        """Each telling adds `doubt` to the uncertainty."""
        self.about, self.doubt = about, doubt

    @ea.on("eye_contact")  # there is one for each of the two
    def tell(self, sim: ea.Simulation, events: NDArray[np.void]) -> None:
        events = events[sim.holds(events["agent"]) & sim.holds(events["target"]) & sim.has(self.about)]
        if len(events):
            told = sim.recall(events["agent"], self.about)
            is_news = told["long"] & ~sim.recall(events["target"], self.about)["long"]
            told, listeners = told[is_news], events["target"][is_news]
            uncertainty = (told["uncertainty"] + self.doubt).clip(max=1)
            sim.encode(listeners, self.about, position=told["position"], uncertainty=uncertainty)
            sim.emit("told", told["agent"], listeners)


def main() -> None:
    with ea.Simulation() as sim:
        sim.add_object(name="treasure", shape="box", position=[0, 0, -50])
        sim.add_object(shape="plane", size=[30, 30])
        sim.add_crowd(
            count=12, area=[[-2, -2], [2, -2], [2, 2], [-2, 2]], facing=[0, 0], social={"people": 1, "shy_within": 0}
        )
        sim.encode(sim.agents[:2], "treasure", uncertainty=0)
        sim.add_system(Rumour(about="treasure"))
        for _ in range(3):
            sim.run(seconds=5)
            print(f"{sim.time:2.0f} s: {sim.recall(sim.agents, 'treasure')['known'].sum()} of 12 know of the treasure")


if __name__ == "__main__":
    main()
