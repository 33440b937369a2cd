"""Takes the snapshots that are due."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from ecs_attention.compiled.arrays import sliced
from ecs_attention.compiled.kernel import Table
from ecs_attention.components import AGENT, Blink, FalseColour, Fixation, Gaze, Transform, Vision
from ecs_attention.ecs.schedule import System
from ecs_attention.ecs.world import World
from ecs_attention.errors import InputError, suggestion
from ecs_attention.models.gaze.blinks import SHUT
from ecs_attention.models.memory.recognition import Observers, recognise_all
from ecs_attention.models.vision.cameras import aim_cameras
from ecs_attention.models.vision.contract import CAMERA, IMAGE_SIZES
from ecs_attention.models.vision.cpu import CpuRenderer
from ecs_attention.models.vision.gl import GlRenderer
from ecs_attention.models.vision.gl_context import NoGLError, gl_device, is_software
from ecs_attention.models.vision.renderer import Renderer
from ecs_attention.systems.memory import bring_up_to_date, minds
from ecs_attention.systems.shared import Snapshots
from ecs_attention.systems.stage import Stage

RendererName = Literal["auto", "gl", "cpu"]
Quality = Literal["full", "fast"]


class VisionSystem(System):
    """An agent takes a snapshot when a fixation begins and at intervals during a long one; never in mid-saccade
    or with shut eyes."""

    def __init__(self, renderer: Renderer) -> None:
        self.renderer = renderer

    def update(self, sim: World, dt: float) -> None:
        snapshots, rows, now = sim.resource(Snapshots), sim.rows(*AGENT), sim.time
        seen, next_due = sim[Fixation.seen], sim[Vision.next_snapshot]
        able = (sim[Fixation.start][rows] <= now) & (sim[Blink.eyelid][rows] < SHUT)
        rows = snapshots.rows = rows[able & (~seen[rows] | (next_due[rows] <= now))]
        if len(rows):
            bring_up_to_date(sim, rows)
            self.see(sim, snapshots)
            # Counted from when it was due rather than from the tick, so that the tick rate does not matter.
            was_due = np.where(seen[rows], next_due[rows], sim[Fixation.start][rows])
            next_due[rows] = np.maximum(was_due, now - dt) + sim[Vision.interval][rows]
            sim[Vision.last_snapshot][rows] = now
            sim[Vision.last_direction][rows] = snapshots.cameras["axes"][:, 2]
            snapshots.total += len(rows)

    def see(self, sim: World, snapshots: Snapshots) -> None:
        """Render and recognise for the snapshots' rows, changing nothing in the world."""
        rows = snapshots.rows
        snapshots.cameras, snapshots.id_size = cameras(sim, rows), self.renderer.size // 2
        scene = sim.resource(Stage).scene(sim)
        snapshots.percept_room = self.renderer.perceive(scene, snapshots.cameras, snapshots.percept_room)
        snapshots.percepts = sliced(snapshots.percept_room, slice(len(rows)))
        tables = sim.table(Vision), sim.table(Fixation), sim.table(FalseColour)
        observers = Observers(*tables, sim.entities.row_of)
        recognise_all(minds(sim, rows), rows, observers, snapshots.cameras, snapshots.percepts, sim.time)

    def close(self) -> None:
        self.renderer.close()


def cameras(world: World, rows: NDArray[np.int64]) -> Table:
    aimed = np.zeros(len(rows), CAMERA)
    aim_cameras(aimed, rows, world.entities.entity_of, world.table(Transform), world.table(Gaze), world.table(Vision))
    return aimed


def make_renderer(name: RendererName, quality: Quality, threads: int) -> Renderer:
    """`auto` is GL on a real GPU and the rasteriser elsewhere, where it is the faster."""
    renderers = {"gl": GlRenderer, "cpu": CpuRenderer}
    if name != "auto" and name not in renderers:
        raise InputError(f"there is no renderer {name!r}: {suggestion(str(name), ['auto', *renderers])}")
    if quality not in IMAGE_SIZES:
        raise InputError(f"there is no quality {quality!r}: {suggestion(str(quality), IMAGE_SIZES)}")
    return renderers[automatic_renderer() if name == "auto" else name](IMAGE_SIZES[quality], threads)


def automatic_renderer() -> Literal["gl", "cpu"]:
    try:
        return "cpu" if is_software(gl_device()) else "gl"
    except NoGLError:
        return "cpu"
