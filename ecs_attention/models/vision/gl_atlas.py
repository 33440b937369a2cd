"""Where GL draws a batch of views, one above the other, and how the pixels come back."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from ecs_attention.compiled.arrays import aligned_zeros
from ecs_attention.compiled.kernel import Array
from ecs_attention.models.vision.contract import FOVEA, LIT, Frames
from ecs_attention.models.vision.gl_objects import Buffer, Objects

_MOST_VIEWS = 56
# Rows left free at the start of an atlas. Software GL is much slower on triangles that cross one of its 64-pixel
# tiles, and this keeps the horizon, where a crowd's triangles are, off their borders.
_MARGIN = 32


class Drawn(NamedTuple):
    """A batch as GL leaves it. The image and the ids are stale wherever the depth is 0."""

    image: Array  # (views, size, size) packed RGBA
    ids: Array  # as the image
    depths: Array  # as the image: NEAR / depth
    fovea: Array  # (views, size / 2, size / 2)


class Atlas:
    """For software GL, where reading is a plain copy, best made straight to where the pixels are wanted."""

    def __init__(self, objects: Objects, size: int) -> None:
        self._gl = gl = objects.gl
        largest = gl.GLint()
        gl.glGetIntegerv(gl.GL_MAX_RENDERBUFFER_SIZE, largest)
        self.most_views: int = min(_MOST_VIEWS, (largest.value - _MARGIN) // size)
        self._sizes = size, size // 2  # of each pass
        self._view_words = 3 * size**2 + (size // 2) ** 2
        self._framebuffers = (
            self._framebuffer(objects, LIT, (gl.GL_R32I, gl.GL_RGBA8)),
            self._framebuffer(objects, FOVEA, (gl.GL_R32I,)),
        )
        self._memory = aligned_zeros(self.most_views * self._view_words, np.int32)

    def begin_pass(self, which: int, views: int) -> None:
        gl, size = self._gl, self._sizes[which]
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, self._framebuffers[which])
        gl.glViewport(0, _MARGIN, size, size * views)
        gl.glScissor(0, _MARGIN, size, size * views)
        (gl.glDisable if views == self.most_views else gl.glEnable)(gl.GL_SCISSOR_TEST)
        gl.glClearBufferfv(gl.GL_DEPTH, 0, (gl.GLfloat * 1)())
        if which == FOVEA:  # the lit pass's depth is read back, and tells which of its pixels are stale
            gl.glClearBufferiv(gl.GL_COLOR, 0, (gl.GLint * 4)())
        gl.glDisable(gl.GL_SCISSOR_TEST)

    def end_batch(self, views: int) -> None:
        """Both passes have been submitted."""

    @contextmanager
    def pixels(self, views: int, frames: Frames | None) -> Iterator[Drawn]:
        """Wait for the last batch, whose pixels then stay as they are while the next is drawn.

        `frames` gets the fovea, which needs no more work, and may be where the image lies."""
        drawn = self._laid_out(self._memory, views)
        if frames:
            drawn = drawn._replace(image=frames.image, fovea=frames.fovea)
        self._read(drawn, 0)
        yield drawn

    def _laid_out(self, memory: Array, views: int) -> Drawn:
        size, half = self._sizes
        whole, rest = np.split(memory[: views * self._view_words], [3 * views * size**2])
        image, ids, depths = whole.reshape(3, views, size, size)
        return Drawn(image, ids, depths.view(np.float32), rest.reshape(views, half, half))

    def _read(self, drawn: Drawn, origin: int) -> None:
        """Read to the arrays' addresses, counted from `origin`."""
        gl = self._gl
        for out, which, attachment, layout, element in (
            (drawn.ids, LIT, 0, gl.GL_RED_INTEGER, gl.GL_INT),
            (drawn.image, LIT, 1, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE),
            (drawn.depths, LIT, 0, gl.GL_DEPTH_COMPONENT, gl.GL_FLOAT),
            (drawn.fovea, FOVEA, 0, gl.GL_RED_INTEGER, gl.GL_INT),
        ):
            views, size, _ = out.shape
            gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, self._framebuffers[which])
            gl.glReadBuffer(gl.GL_COLOR_ATTACHMENT0 + attachment)
            gl.glReadPixels(0, _MARGIN, size, size * views, layout, element, out.ctypes.data - origin)

    def _framebuffer(self, objects: Objects, which: int, formats: tuple[int, ...]) -> int:
        gl, size = self._gl, self._sizes[which]
        framebuffer = objects.new("Framebuffers")
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, framebuffer)
        colours = [gl.GL_COLOR_ATTACHMENT0 + index for index in range(len(formats))]
        for place, stored in [*zip(colours, formats, strict=True), (gl.GL_DEPTH_ATTACHMENT, gl.GL_DEPTH_COMPONENT32F)]:
            storage = objects.new("Renderbuffers")
            gl.glBindRenderbuffer(gl.GL_RENDERBUFFER, storage)
            gl.glRenderbufferStorage(gl.GL_RENDERBUFFER, stored, size, _MARGIN + size * self.most_views)
            gl.glFramebufferRenderbuffer(gl.GL_FRAMEBUFFER, place, gl.GL_RENDERBUFFER, storage)
        gl.glDrawBuffers(len(colours), (gl.GLenum * len(colours))(*colours))
        return framebuffer


class GpuAtlas(Atlas):
    """A GPU sends each batch to a pixel buffer in its own time, while the workers read the last from another."""

    def __init__(self, objects: Objects, size: int) -> None:
        super().__init__(objects, size)
        gl = objects.gl
        self._buffers = [
            Buffer(objects, gl.GL_PIXEL_PACK_BUFFER, gl.GL_STREAM_READ, gl.GL_MAP_READ_BIT) for _ in range(2)
        ]

    def end_batch(self, views: int) -> None:
        self._buffers.reverse()
        # The buffer is laid out like the memory, which is never touched and so takes up no room.
        with self._buffers[0].bound(self._memory.nbytes):
            self._read(self._laid_out(self._memory, views), self._memory.ctypes.data)
        self._gl.glFlush()

    @contextmanager
    def pixels(self, views: int, frames: Frames | None) -> Iterator[Drawn]:
        with self._buffers[0].mapped(views * self._view_words, np.int32) as memory:
            drawn = self._laid_out(memory, views)
            if frames:
                frames.fovea[:] = drawn.fovea
            yield drawn
