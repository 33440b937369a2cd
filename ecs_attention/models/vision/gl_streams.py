"""The triangles that GL is given: culled, lit and in camera space, for a batch of views at once."""

from typing import NamedTuple

import numpy as np

from ecs_attention.compiled.kernel import Array, Record, Table, inline, kernel
from ecs_attention.compiled.lanes import WIDTH, aligned_zeros, lowest_bit
from ecs_attention.models.vision.contract import FOVEA, LIT, Scene, id_grid, lit_grid
from ecs_attention.models.vision.culling import DrawList, batches_to_draw, cull
from ecs_attention.models.vision.triangles import PROJECTED, begin_instance, begin_view, light, project
from ecs_attention.scene.library import PLAIN

VERTEX = np.dtype(
    [
        (
            "position",
            "f4",
            (4,),
        ),  # x and y in the view's clip space, depth, and the view's place in the batch
        ("colour", "f4", (4,)),  # 0 to 255
        ("surface", "f4", (4,)),  # u, v, material, brightness
        ("code", "i4"),
    ]
)


class Streams(NamedTuple):
    """One worker's vertices."""

    vertices: Table  # (pass, textured or not, room)
    counts: Array  # (pass, textured or not); more than the room if it ran out
    projected: Table  # one record


def blank_streams(room: int) -> Streams:
    return Streams(np.zeros((2, 2, room), VERTEX), np.zeros((2, 2), np.int64), aligned_zeros(1, PROJECTED))


@kernel
def fill_streams(
    scene: Scene, cameras: Table, size: int, draws: DrawList, streams: Streams, worker: int, workers: int
) -> None:
    setting, out = scene.setting[0], streams.projected[0]
    for which in (LIT, FOVEA):
        streams.counts[which, 0] = streams.counts[which, 1] = 0
    for view in range(worker, len(cameras), workers):
        camera = cameras[view]
        grids = lit_grid(camera, size), id_grid(camera, FOVEA, size // 2)
        begin_view(out, camera, setting)
        for box in draws.order[: cull(scene, camera, grids, draws)]:
            boxes, at = scene.boxes[box // WIDTH], box % WIDTH
            instance, piece = scene.instances[boxes.instance[at]], scene.geometry.pieces[boxes.piece[at]]
            begin_instance(out, instance)
            first, end = batches_to_draw(piece, instance, draws.sightings[box // WIDTH].gap[at], grids[LIT])
            for index in range(first, end):
                batch = scene.geometry.batches[index]
                shown = project(out, batch, instance, grids)
                light(out, batch, instance, setting)
                for which in (LIT, FOVEA):
                    grid, lanes = grids[which], shown[which]
                    lens = 2 * grid.focal / grid.size, (2 * grid.centre + 1) / grid.size - 1, float(view)
                    while lanes:
                        lane = lowest_bit(lanes)
                        lanes &= lanes - 1
                        cutoff = scene.geometry.materials[batch.material[lane]].cutoff
                        textured = int(batch.material[lane] != PLAIN and (which == LIT or cutoff > 0))
                        start = streams.counts[which, textured]
                        streams.counts[which, textured] += 3
                        if start + 3 <= streams.vertices.shape[2]:
                            _write(
                                streams.vertices[which, textured, start:], out, batch, instance, lane, lens
                            )


@inline
def _write(
    vertices: Table, out: Record, batch: Record, instance: Record, lane: int, lens: tuple[float, float, float]
) -> None:
    zoom, shift, view = lens
    for corner in range(3):
        vertex, depth = vertices[corner], out.corners[corner, 2, lane]
        for axis in range(2):
            vertex.position[axis] = out.corners[corner, axis, lane] * zoom + depth * shift
            vertex.surface[axis] = batch.uvs[corner, axis, lane]
        vertex.position[2], vertex.position[3] = depth, view
        vertex.surface[2], vertex.surface[3] = batch.material[lane], instance.brightness
        for channel in range(4):
            vertex.colour[channel] = out.colours[corner, channel, lane]
        vertex.code = instance.code
