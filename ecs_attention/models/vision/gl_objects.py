"""The GL objects of one renderer, which are deleted together."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ecs_attention.compiled.kernel import Array
from ecs_attention.models.vision.gl_context import current_gl


class Objects:
    def __init__(self) -> None:
        self.gl = current_gl()
        self._names: list[tuple[str, int]] = []
        self._programs: list[Any] = []

    def new(self, kind: str) -> int:
        name = self.gl.GLuint()
        getattr(self.gl, f"glGen{kind}")(1, ctypes.byref(name))
        self._names.append((kind, name.value))
        return int(name.value)

    def program(self, constants: dict[str, object]) -> Any:
        from pyglet.graphics.shader import Shader, ShaderProgram

        header = "#version 330 core\n" + "".join(f"#define {name} {value}\n" for name, value in constants.items())
        sources = {stage: (files(__package__) / f"{stage}.glsl").read_text() for stage in ("vertex", "fragment")}
        self._programs.append(ShaderProgram(*(Shader(header + source, stage) for stage, source in sources.items())))
        return self._programs[-1]

    def delete(self) -> None:
        if self._names:
            gl = current_gl()
            for kind, name in self._names:
                getattr(gl, f"glDelete{kind}")(1, gl.GLuint(name))
            for program in self._programs:
                program.delete()
            self._names.clear()


class Buffer:
    """The driver's memory, lent as an array, so that the workers use it directly and no one thread copies it."""

    def __init__(self, objects: Objects, target: int, usage: int, access: int) -> None:
        self._gl, self._name = objects.gl, objects.new("Buffers")
        self._target, self._usage, self._access = target, usage, access
        self._size = 0

    @contextmanager
    def bound(self, size: int = 0) -> Iterator[None]:
        """If it has fewer bytes than `size`, it grows and loses what it held."""
        self._gl.glBindBuffer(self._target, self._name)
        try:
            if size > self._size:
                self._gl.glBufferData(self._target, size, None, self._usage)
                self._size = size
            yield
        finally:
            self._gl.glBindBuffer(self._target, 0)

    @contextmanager
    def mapped(self, count: int, dtype: DTypeLike) -> Iterator[Array]:
        """The array must not be touched after the block."""
        size = max(count, 1) * np.dtype(dtype).itemsize  # GL refuses to map nothing
        with self.bound(size):
            address = self._gl.glMapBufferRange(self._target, 0, size, self._access)
        if not address:
            raise MemoryError(f"OpenGL could not map {size:,} bytes")
        try:
            yield np.frombuffer(memoryview((ctypes.c_byte * size).from_address(address)), dtype)
        finally:
            with self.bound():
                self._gl.glUnmapBuffer(self._target)
