"""Makes the saliency, uncertainty and attention maps of this tick's snapshots."""

from ecs_attention.compiled.arrays import sliced
from ecs_attention.compiled.lanes import WIDTH
from ecs_attention.compiled.threads import PerWorker, in_parallel
from ecs_attention.components import Attention, Curiosity
from ecs_attention.ecs.schedule import System
from ecs_attention.ecs.world import World
from ecs_attention.models.saliency.conspicuity import blank_workspace, conspicuity_maps
from ecs_attention.models.saliency.maps import blank_maps, combine, paint_change
from ecs_attention.systems.shared import Snapshots, things


class SaliencySystem(System):
    def __init__(self) -> None:
        self._workspaces = PerWorker(blank_workspace)

    def update(self, sim: World, dt: float) -> None:
        if len(sim.resource(Snapshots).rows):
            self.weigh(sim, sim.resource(Snapshots))

    def weigh(self, sim: World, snapshots: Snapshots) -> None:
        """Fill in the snapshots' maps, changing nothing in the world."""
        views, percepts = len(snapshots.rows), snapshots.percepts
        if views > len(snapshots.map_room.saliency):
            snapshots.map_room = blank_maps(2 * views)
        maps = snapshots.maps = sliced(snapshots.map_room, slice(views))

        def work(worker: int, workers: int) -> None:
            conspicuity_maps(percepts.retinas, maps.channels, self._workspaces.get(worker), worker, workers)

        paint_change(maps, percepts, snapshots.cameras, things(sim), snapshots.id_size)
        in_parallel(work, jobs=-(-views // WIDTH), threads=sim.threads)
        combine(maps, percepts, snapshots.rows, sim.table(Attention), sim.table(Curiosity))
