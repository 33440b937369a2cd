"""The pyglet GL renderer: a batch of views in one atlas, with colour and ids in one pass."""

import ctypes
import itertools
from importlib.resources import files
from typing import Any

import numpy as np

from ecs_attention.compiled.arrays import aligned_zeros, sliced
from ecs_attention.compiled.kernel import Array, Table, kernel
from ecs_attention.compiled.lanes import WIDTH, evens, load, store, where
from ecs_attention.compiled.threads import PerWorker, in_parallel
from ecs_attention.models.vision.contract import FOVEA, LIT, NEAR, Frames, Scene, blank_frames
from ecs_attention.models.vision.gl_context import current_gl, gl_device
from ecs_attention.models.vision.gl_streams import SURFACE, VERTEX, Streams, blank_streams, fill_streams
from ecs_attention.models.vision.percepts import Digester, Percepts, digest
from ecs_attention.models.vision.renderer import Renderer
from ecs_attention.models.vision.sky import paint_sky
from ecs_attention.models.vision.triangles import SMOOTH, SPECIAL, TEXTURED
from ecs_attention.scene.library import Geometry

_MOST_VIEWS = 56  # in an atlas
# Rows left free at the start of an atlas. Software GL is much slower on triangles that cross one of its 64-pixel
# tiles, and this keeps the horizon, where a crowd's triangles are, off their borders.
_MARGIN = 32
_ROW_POWER = 12
# Textured triangles are few and large: drawn first, they keep the driver filling while it is handed the rest.
_FINISHES = {LIT: (TEXTURED, SMOOTH, SPECIAL), FOVEA: (SMOOTH, SPECIAL)}


class GlRenderer(Renderer):
    name = "gl"

    def __init__(self, size: int, threads: int) -> None:
        super().__init__(size, threads)
        self.device = gl_device()
        self._gl = gl = current_gl()
        largest = gl.GLint()
        gl.glGetIntegerv(gl.GL_MAX_RENDERBUFFER_SIZE, largest)
        self._batch = min(_MOST_VIEWS, (largest.value - _MARGIN) // size)
        self._owned: list[tuple[str, int]] = []
        self._programs = {
            (which, finish): _program(which, finish) for which in _FINISHES for finish in _FINISHES[which]
        }
        self._atlases = self._atlas(size, (gl.GL_R32I, gl.GL_RGBA8)), self._atlas(size // 2, (gl.GL_R32I,))
        self._vertex_array, self._buffers = self._new("VertexArrays"), (self._new("Buffers"), self._new("Buffers"))
        self._textures = self._new("Textures"), self._new("Textures")
        self._uploaded = 0, 0
        self._streams = PerWorker(blank_streams)
        self._frames = blank_frames(self._batch, size)
        self._ids = aligned_zeros((self._batch, size, size), np.int32)
        self._depths = aligned_zeros((self._batch, size, size), np.float32)

    def close(self) -> None:
        if self._owned:
            gl = current_gl()
            for kind, name in self._owned:
                getattr(gl, f"glDelete{kind}")(1, gl.GLuint(name))
            for program in self._programs.values():
                program.delete()
            self._owned.clear()

    def _draw(self, scene: Scene, cameras: Table, frames: Frames | None, percepts: Percepts | None) -> None:
        current_gl()
        self._prepare(scene.geometry)
        # GL draws each batch while the one before is digested and the one after is prepared.
        self._submit(self._fill(scene, cameras[: self._batch]), len(cameras[: self._batch]))
        for first in range(0, len(cameras), self._batch):
            part, following = slice(first, first + self._batch), cameras[first + self._batch : first + 2 * self._batch]
            own = sliced(frames, part) if frames else self._frames
            streams = self._fill(scene, following)
            self._read_back(own, len(cameras[part]))
            self._submit(streams, len(following))
            digested = sliced(percepts, part) if percepts else self._no_percepts
            self._finish(scene, cameras[part], own, digested)

    def _fill(self, scene: Scene, cameras: Table) -> list[Streams]:
        filled: dict[int, Streams] = {}

        def fill(worker: int, workers: int) -> None:
            needed = 2**16
            while worker not in filled or needed > filled[worker].vertices.shape[-1]:
                streams = filled[worker] = self._streams.get(worker, needed)
                fill_streams(scene, cameras, self.size, self._draw_list(worker, scene), streams, worker, workers)
                needed = int(streams.counts.max())

        in_parallel(fill, jobs=len(cameras), threads=self.threads)
        return list(filled.values())

    def _submit(self, filled: list[Streams], views: int) -> None:
        if views:
            self._draw_pass(LIT, filled, views)
            self._draw_pass(FOVEA, filled, views)

    def _read_back(self, frames: Frames, views: int) -> None:
        gl = self._gl
        self._read(LIT, 0, gl.GL_RED_INTEGER, gl.GL_INT, self._ids[:views])
        self._read(LIT, 1, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, frames.image[:views])
        self._read(LIT, 0, gl.GL_DEPTH_COMPONENT, gl.GL_FLOAT, self._depths[:views])
        self._read(FOVEA, 0, gl.GL_RED_INTEGER, gl.GL_INT, frames.fovea[:views])

    def _finish(self, scene: Scene, cameras: Table, frames: Frames, percepts: Percepts) -> None:
        def finish(worker: int, workers: int) -> None:
            drawn, digester = (self._ids, self._depths), self._digester(worker, scene)
            _finish_views(scene.setting, cameras, drawn, frames, digester, percepts, worker, workers)

        in_parallel(finish, jobs=len(cameras), threads=self.threads)

    def _draw_pass(self, which: int, filled: list[Streams], views: int) -> None:
        gl, size = self._gl, self.size // (1 + which)
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, self._atlases[which])
        gl.glViewport(0, _MARGIN, size, size * views)
        gl.glScissor(0, _MARGIN, size, size * views)
        (gl.glDisable if views == self._batch else gl.glEnable)(gl.GL_SCISSOR_TEST)
        gl.glClearBufferfv(gl.GL_DEPTH, 0, (gl.GLfloat * 1)())
        if which == FOVEA:  # the lit pass's depth is read back, and tells which of its pixels are stale
            gl.glClearBufferiv(gl.GL_COLOR, 0, (gl.GLint * 4)())
        gl.glDisable(gl.GL_SCISSOR_TEST)
        for finish in _FINISHES[which]:
            program = self._programs[which, finish]
            program.use()
            program["views"] = views
            for streams, inside in itertools.product(filled, (0, 1)):
                if count := int(streams.counts[which, finish, inside]):
                    sources = (
                        streams.vertices[which, finish, inside, :count],
                        streams.surfaces[which, finish, inside, :count],
                    )
                    for buffer, source in zip(self._buffers, sources[: 1 + (finish != SMOOTH)], strict=False):
                        gl.glBindBuffer(gl.GL_ARRAY_BUFFER, buffer)
                        gl.glBufferData(gl.GL_ARRAY_BUFFER, source.nbytes, source.ctypes.data, gl.GL_STREAM_DRAW)
                    gl.glDrawArrays(gl.GL_TRIANGLES, 0, count)
            gl.glFlush()

    def _read(self, which: int, attachment: int, layout: int, element: int, out: Array) -> None:
        gl = self._gl
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, self._atlases[which])
        gl.glReadBuffer(gl.GL_COLOR_ATTACHMENT0 + attachment)
        gl.glReadPixels(0, _MARGIN, out.shape[2], out.shape[0] * out.shape[1], layout, element, out.ctypes.data)

    def _prepare(self, geometry: Geometry) -> None:
        """Set all the state that drawing needs, since other renderers share the context."""
        gl = self._gl
        for feature in (gl.GL_DEPTH_TEST, gl.GL_CLIP_DISTANCE0, gl.GL_CLIP_DISTANCE1):
            gl.glEnable(feature)
        for feature in (gl.GL_BLEND, gl.GL_DITHER, gl.GL_MULTISAMPLE):
            gl.glDisable(feature)
        gl.glDepthFunc(gl.GL_GREATER)
        gl.glBindVertexArray(self._vertex_array)
        gl.glBindBuffer(gl.GL_ARRAY_BUFFER, self._buffers[0])
        gl.glVertexAttribPointer(0, 4, gl.GL_FLOAT, False, VERTEX.itemsize, 0)
        gl.glVertexAttribPointer(1, 4, gl.GL_UNSIGNED_BYTE, True, VERTEX.itemsize, 16)
        gl.glVertexAttribIPointer(2, 1, gl.GL_INT, VERTEX.itemsize, 20)
        gl.glBindBuffer(gl.GL_ARRAY_BUFFER, self._buffers[1])
        gl.glVertexAttribPointer(3, 4, gl.GL_FLOAT, False, SURFACE.itemsize, 0)
        for location in range(4):
            gl.glEnableVertexAttribArray(location)

        sizes = len(geometry.texels), len(geometry.materials)
        tables = (
            (geometry.texels, gl.GL_RGBA8, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE),
            (geometry.materials.view(np.int32).reshape(-1, 4), gl.GL_RGBA32I, gl.GL_RGBA_INTEGER, gl.GL_INT),
        )
        for unit, (values, stored, layout, element) in enumerate(tables):
            gl.glActiveTexture(gl.GL_TEXTURE0 + unit)
            gl.glBindTexture(gl.GL_TEXTURE_2D, self._textures[unit])
            if sizes != self._uploaded:
                rows = (len(values) >> _ROW_POWER) + 1
                folded = np.resize(values, (rows << _ROW_POWER, *values.shape[1:]))
                gl.glTexImage2D(
                    gl.GL_TEXTURE_2D, 0, stored, 1 << _ROW_POWER, rows, 0, layout, element, folded.ctypes.data
                )
                for setting in (gl.GL_TEXTURE_MIN_FILTER, gl.GL_TEXTURE_MAG_FILTER):
                    gl.glTexParameteri(gl.GL_TEXTURE_2D, setting, gl.GL_NEAREST)
        self._uploaded = sizes

    def _atlas(self, size: int, formats: tuple[int, ...]) -> int:
        gl = self._gl
        framebuffer = self._new("Framebuffers")
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, framebuffer)
        colours = [gl.GL_COLOR_ATTACHMENT0 + index for index in range(len(formats))]
        for place, stored in [*zip(colours, formats, strict=True), (gl.GL_DEPTH_ATTACHMENT, gl.GL_DEPTH_COMPONENT32F)]:
            storage = self._new("Renderbuffers")
            gl.glBindRenderbuffer(gl.GL_RENDERBUFFER, storage)
            gl.glRenderbufferStorage(gl.GL_RENDERBUFFER, stored, size, _MARGIN + size * self._batch)
            gl.glFramebufferRenderbuffer(gl.GL_FRAMEBUFFER, place, gl.GL_RENDERBUFFER, storage)
        gl.glDrawBuffers(len(colours), (gl.GLenum * len(colours))(*colours))
        return framebuffer

    def _new(self, kind: str) -> int:
        name = self._gl.GLuint()
        getattr(self._gl, f"glGen{kind}")(1, ctypes.byref(name))
        self._owned.append((kind, name.value))
        return int(name.value)


def _program(which: int, finish: int) -> Any:
    from pyglet.graphics.shader import Shader, ShaderProgram

    constants: dict[str, object] = {
        "LIT": int(which == LIT),
        "TEXTURED": int(finish != SMOOTH),
        "SPECIAL": int(finish == SPECIAL),
        "NEAR": NEAR,
    }
    constants |= {"FOLDED(index)": f"ivec2((index) & {(1 << _ROW_POWER) - 1}, (index) >> {_ROW_POWER})"}
    header = "#version 330 core\n" + "".join(f"#define {name} {value}\n" for name, value in constants.items())
    sources = {stage: (files(__package__) / f"{stage}.glsl").read_text() for stage in ("vertex", "fragment")}
    program = ShaderProgram(*(Shader(header + source, stage) for stage, source in sources.items()))
    if finish != SMOOTH:
        program["materials"] = 1
    return program


@kernel
def _finish_views(
    setting: Table,
    cameras: Table,
    drawn: tuple[Array, Array],
    frames: Frames,
    digester: Digester,
    percepts: Percepts,
    worker: int,
    workers: int,
) -> None:
    ids, depths = drawn
    half = frames.periphery.shape[1]
    for view in range(worker, len(cameras), workers):
        for row in range(half):
            for column in range(0, half, WIDTH):
                left, right = (view, 2 * row, 2 * column), (view, 2 * row, 2 * column + WIDTH)
                nearness = evens(load(depths, left), load(depths, right)) * (1 / NEAR)
                store(frames.nearness, (view, row, column), nearness)
                seen = evens(load(ids, left), load(ids, right))
                store(frames.periphery, (view, row, column), where(nearness > 0.0, seen, 0))
        for row in range(2 * half):
            for column in range(0, 2 * half, WIDTH):
                at = view, row, column
                store(frames.image, at, where(load(depths, at) > 0.0, load(frames.image, at), 0))
        paint_sky(frames.image[view], cameras[view], setting[0])
        if len(percepts.summaries):
            digest(frames, view, cameras[view], digester, percepts, view)
