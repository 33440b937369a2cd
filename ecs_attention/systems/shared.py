"""What the built-in systems hand to each other, and the bundles of tables that their kernels take."""

import numpy as np
from numpy.typing import NDArray

from ecs_attention.compiled.kernel import Table
from ecs_attention.components import Attention, Curiosity, Fixation, Gaze, Motion, Transform
from ecs_attention.ecs.events import Log
from ecs_attention.ecs.world import World
from ecs_attention.models.attention import Attenders, Seen
from ecs_attention.models.gaze.aims import Things
from ecs_attention.models.gaze.shifts import FIXATION, Tick
from ecs_attention.models.saliency.maps import blank_maps
from ecs_attention.models.vision.contract import CAMERA
from ecs_attention.models.vision.percepts import blank_percepts


class Snapshots:
    """The snapshots of this tick, one entry each. The arrays are used again in the next."""

    def __init__(self) -> None:
        self.rows: NDArray[np.int64] = np.zeros(0, np.int64)
        self.cameras: Table = np.zeros(0, CAMERA)
        self.percepts = self.percept_room = blank_percepts(0)
        self.maps = self.map_room = blank_maps(0)
        self.id_size = 0  # the width of the id images
        self.total = 0  # since the start

    @property
    def seen(self) -> Seen:
        return Seen(self.rows, self.cameras, self.percepts, self.maps)


class FinishedFixations(Log):
    def __init__(self) -> None:
        super().__init__(FIXATION)


def things(world: World) -> Things:
    return Things(world.entities.row_of, world.table(Transform), world.table(Motion))


def attenders(world: World) -> Attenders:
    tables = (world.table(kind) for kind in (Attention, Curiosity, Fixation, Gaze))
    return Attenders(world.entities.entity_of, *tables)


def tick(world: World, purpose: str) -> Tick:
    return Tick(world.time, 1 / world.rate, world.random_key(purpose))
