"""Who has acted on what, so that a target triggers an action only once."""

import numpy as np
from numpy.typing import NDArray

from ecs_attention.ecs.world import World
from ecs_attention.models.attention.capture import ACT, pair_key, times_acted

Ids = NDArray[np.int64]


class Acts:
    def __init__(self) -> None:
        self.table = np.zeros(0, ACT)  # in order of key
        self._pruned_at = 0  # its length then

    def last(self, action: int, agents: Ids, targets: Ids) -> NDArray[np.float64]:
        """When each pair last set it off; minus infinity if never."""
        times = np.empty(len(agents))
        times_acted(self.table, action, pair_key(agents, targets), times)
        return times

    def note(self, world: World, action: int, agents: Ids, targets: Ids) -> None:
        new = np.zeros(len(agents), ACT)
        new["key"], new["action"], new["time"] = np.sort(pair_key(agents, targets)), action, world.time
        # Each goes before any older record of its pair, and so is found first.
        self.table = np.insert(self.table, np.searchsorted(self.table["key"], new["key"]), new)
        if len(self.table) > 2 * self._pruned_at + 1000:
            _, newest = np.unique(self.table[["key", "action"]], return_index=True)
            kept = self.table[newest]
            self.table = kept[world.holds(kept["key"] >> 32) & world.holds(kept["key"] & 0xFFFFFFFF)]
            self._pruned_at = len(self.table)
