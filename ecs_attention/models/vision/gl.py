"""The pyglet GL renderer: a batch of views in one atlas, colour and ids in one pass, one read-back."""

import ctypes
from importlib.resources import files
from typing import Any

import numpy as np

from ecs_attention.compiled.kernel import Array, Table, kernel
from ecs_attention.compiled.lanes import WIDTH, aligned_zeros, evens, load, store
from ecs_attention.compiled.threads import PerWorker, in_parallel
from ecs_attention.models.vision.contract import FOVEA, LIT, NEAR, Frames, Scene, blank_frames
from ecs_attention.models.vision.gl_context import current_gl, gl_device
from ecs_attention.models.vision.gl_streams import VERTEX, Streams, blank_streams, fill_streams
from ecs_attention.models.vision.percepts import Digester, Percepts, blank_percepts, digest
from ecs_attention.models.vision.renderer import Renderer
from ecs_attention.models.vision.sky import paint_sky
from ecs_attention.scene.library import Geometry

_BATCH = 16  # views in the atlas
_ROW_POWER = 12


class GlRenderer(Renderer):
    name = "gl"

    def __init__(self, size: int, threads: int) -> None:
        super().__init__(size, threads)
        self.device = gl_device()
        self._gl = gl = current_gl()
        self._owned: list[tuple[str, int]] = []
        self._programs = {
            (which, textured): _program(which, textured) for which in (LIT, FOVEA) for textured in (0, 1)
        }
        self._atlases = self._atlas(size, (gl.GL_R32I, gl.GL_RGBA8)), self._atlas(size // 2, (gl.GL_R32I,))
        self._vertex_array, self._buffer = self._new("VertexArrays"), self._new("Buffers")
        self._textures = self._new("Textures"), self._new("Textures")
        self._uploaded = 0, 0
        self._streams = PerWorker(blank_streams)
        self._frames = blank_frames(_BATCH, size)
        self._ids = aligned_zeros((_BATCH, size, size), np.int32)
        self._depths = aligned_zeros((_BATCH, size, size), np.float32)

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
        for first in range(0, len(cameras), _BATCH):
            part = slice(first, first + _BATCH)
            self._draw_batch(
                scene,
                cameras[part],
                Frames._make(array[part] for array in frames) if frames else self._frames,
                Percepts._make(array[part] for array in percepts) if percepts else blank_percepts(0),
            )

    def _draw_batch(self, scene: Scene, cameras: Table, frames: Frames, percepts: Percepts) -> None:
        gl, views = self._gl, len(cameras)
        filled: dict[int, Streams] = {}

        def fill(worker: int, workers: int) -> None:
            needed = 2**16
            while worker not in filled or needed > filled[worker].vertices.shape[2]:
                streams = filled[worker] = self._streams.get(worker, needed)
                fill_streams(
                    scene, cameras, self.size, self._draw_list(worker, scene), streams, worker, workers
                )
                needed = int(streams.counts.max())

        def finish(worker: int, workers: int) -> None:
            drawn = self._ids, self._depths
            _finish_views(
                scene.setting,
                cameras,
                drawn,
                frames,
                self._digester(worker, scene),
                percepts,
                worker,
                workers,
            )

        in_parallel(fill, jobs=views, threads=self.threads)
        for which in (LIT, FOVEA):
            self._draw_pass(which, list(filled.values()), views)
        self._read(LIT, 0, gl.GL_RED_INTEGER, gl.GL_INT, self._ids[:views])
        self._read(LIT, 1, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, frames.image[:views])
        self._read(LIT, 0, gl.GL_DEPTH_COMPONENT, gl.GL_FLOAT, self._depths[:views])
        self._read(FOVEA, 0, gl.GL_RED_INTEGER, gl.GL_INT, frames.fovea[:views])
        in_parallel(finish, jobs=views, threads=self.threads)

    def _draw_pass(self, which: int, filled: list[Streams], views: int) -> None:
        gl, size = self._gl, self.size // (1 + which)
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, self._atlases[which])
        gl.glViewport(0, 0, size, size * views)
        gl.glScissor(0, 0, size, size * views)
        (gl.glDisable if views == _BATCH else gl.glEnable)(gl.GL_SCISSOR_TEST)
        gl.glClearBufferiv(gl.GL_COLOR, 0, (gl.GLint * 4)())
        gl.glClearBufferfv(gl.GL_DEPTH, 0, (gl.GLfloat * 1)())
        if which == LIT:
            gl.glClearBufferfv(gl.GL_COLOR, 1, (gl.GLfloat * 4)())
        gl.glDisable(gl.GL_SCISSOR_TEST)
        for textured in (0, 1):
            program = self._programs[which, textured]
            program.use()
            program["views"] = views
            for streams in filled:
                if count := int(streams.counts[which, textured]):
                    source = streams.vertices[which, textured].ctypes.data
                    gl.glBufferData(gl.GL_ARRAY_BUFFER, count * VERTEX.itemsize, source, gl.GL_STREAM_DRAW)
                    gl.glDrawArrays(gl.GL_TRIANGLES, 0, count)
        gl.glFlush()

    def _read(self, which: int, attachment: int, layout: int, element: int, out: Array) -> None:
        gl = self._gl
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, self._atlases[which])
        gl.glReadBuffer(gl.GL_COLOR_ATTACHMENT0 + attachment)
        gl.glReadPixels(0, 0, out.shape[2], out.shape[0] * out.shape[1], layout, element, out.ctypes.data)

    def _prepare(self, geometry: Geometry) -> None:
        """Set all the state that drawing needs, since other renderers share the context."""
        gl = self._gl
        for feature in (gl.GL_DEPTH_TEST, gl.GL_CLIP_DISTANCE0, gl.GL_CLIP_DISTANCE1):
            gl.glEnable(feature)
        for feature in (gl.GL_BLEND, gl.GL_DITHER, gl.GL_MULTISAMPLE):
            gl.glDisable(feature)
        gl.glDepthFunc(gl.GL_GREATER)
        gl.glBindVertexArray(self._vertex_array)
        gl.glBindBuffer(gl.GL_ARRAY_BUFFER, self._buffer)
        for location, (dtype, offset, *_) in enumerate((VERTEX.fields or {}).values()):
            gl.glEnableVertexAttribArray(location)
            if dtype.shape:
                gl.glVertexAttribPointer(location, 4, gl.GL_FLOAT, False, VERTEX.itemsize, offset)
            else:
                gl.glVertexAttribIPointer(location, 1, gl.GL_INT, VERTEX.itemsize, offset)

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
        for place, stored in [
            *zip(colours, formats, strict=True),
            (gl.GL_DEPTH_ATTACHMENT, gl.GL_DEPTH_COMPONENT32F),
        ]:
            storage = self._new("Renderbuffers")
            gl.glBindRenderbuffer(gl.GL_RENDERBUFFER, storage)
            gl.glRenderbufferStorage(gl.GL_RENDERBUFFER, stored, size, size * _BATCH)
            gl.glFramebufferRenderbuffer(gl.GL_FRAMEBUFFER, place, gl.GL_RENDERBUFFER, storage)
        gl.glDrawBuffers(len(colours), (gl.GLenum * len(colours))(*colours))
        return framebuffer

    def _new(self, kind: str) -> int:
        name = self._gl.GLuint()
        getattr(self._gl, f"glGen{kind}")(1, ctypes.byref(name))
        self._owned.append((kind, name.value))
        return int(name.value)


def _program(which: int, textured: int) -> Any:
    from pyglet.graphics.shader import Shader, ShaderProgram

    constants = {"LIT": int(which == LIT), "TEXTURED": textured, "NEAR": NEAR}
    constants |= {"ROW_POWER": _ROW_POWER, "ROW": 1 << _ROW_POWER}
    header = "#version 330 core\n" + "".join(f"#define {name} {value}\n" for name, value in constants.items())
    sources = {stage: (files(__package__) / f"{stage}.glsl").read_text() for stage in ("vertex", "fragment")}
    program = ShaderProgram(*(Shader(header + source, stage) for stage, source in sources.items()))
    if textured:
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
                store(frames.periphery, (view, row, column), evens(load(ids, left), load(ids, right)))
                store(
                    frames.nearness,
                    (view, row, column),
                    evens(load(depths, left), load(depths, right)) * (1 / NEAR),
                )
        paint_sky(frames.image[view], cameras[view], setting[0])
        if len(percepts.summaries):
            digest(frames, view, cameras[view], digester, percepts, view)
