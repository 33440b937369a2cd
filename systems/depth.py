"""The built-in saliency is blind to distance. Here what stands in front of its surroundings stands out.

Shows: a saliency channel.
"""

import numpy as np
from numpy.typing import NDArray

import ecs_attention as ea


class DepthChannel(ea.SaliencyChannel):
    def __init__(self, weight: float = 0.5, full_at: float = 2.0) -> None:
        """What is `full_at` metres away, against the sky, has the whole weight."""
        self.weight, self.full_at = weight, full_at

    def conspicuity(self, sim: ea.Simulation, snapshots: ea.Snapshots) -> NDArray[np.floating]:
        nearness = self.full_at / snapshots.depth
        # Against the middle value of its row, so that the ground, which nears row by row, does not stand out.
        return np.asarray(np.maximum(nearness - np.median(nearness, axis=2, keepdims=True), 0))


def main() -> None:
    with ea.Simulation.from_world("street") as sim:
        sim.add_system(DepthChannel())
        sim.run(seconds=2)
        for name, values in sim.inspect(sim.agents[0]).channels.items():
            print(f"{name:12} peaks at {values.max():.2f}")


if __name__ == "__main__":
    main()
