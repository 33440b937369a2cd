"""Attention is the same for everyone. Here shoppers look more at what is for sale, the cheaper the more.

Shows: a gain on the attention map, from this tick's stimuli.
"""

import math

import numpy as np
from numpy.typing import NDArray

import ecs_attention as ea


@ea.component
class Shopper(ea.Component):
    keenness: ea.Float = ea.column(default=20.0, within=(0, math.inf))


@ea.component
class Offer(ea.Component):
    discount: ea.Float = ea.column(default=0.5, within=(0, 1))


class BargainHunting(ea.AttentionGain):
    def gain(self, sim: ea.Simulation, snapshots: ea.Snapshots) -> NDArray[np.float64]:
        # A column is zero for an entity that lacks the component, so all other gains are 1.
        keenness = sim[Shopper.keenness][sim.rows_of(snapshots.stimuli["agent"])]
        return 1 + keenness * sim[Offer.discount][sim.rows_of(snapshots.stimuli["entity"])]


def main() -> None:
    with ea.Simulation.from_world("street") as sim:
        shoppers, others = sim.agents[::2], sim.agents[1::2]
        sim.add_component(shoppers, Shopper())
        sim.add_component(sim.entity("poster"), Offer())
        sim.add_system(BargainHunting())
        sim.run(seconds=5)
        for name, agents in (("shoppers", shoppers), ("others", others)):
            print(f"{name} looked at the poster for {sim.recall(agents, 'poster')['dwell'].mean():.2f} s each")


if __name__ == "__main__":
    main()
