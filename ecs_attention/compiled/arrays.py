"""Arrays for kernels. All start on a cache line, so that no load of lanes straddles two."""

import math
import weakref
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ecs_attention.compiled.kernel import Array

_LINE = 64
Bundle = TypeVar("Bundle", bound=tuple[Array, ...])
Shape = int | tuple[int, ...]


def aligned_zeros(shape: Shape, dtype: DTypeLike) -> Array:
    return _carved(np.zeros(_size(shape, dtype) + _LINE, np.uint8), shape, dtype)


def sliced(bundle: Bundle, part: slice) -> Bundle:
    """The same part of every array of a named tuple."""
    make: Any = type(bundle)
    return cast(Bundle, make(*(array[part] for array in bundle)))


def _size(shape: Shape, dtype: DTypeLike) -> int:
    return int(math.prod(np.atleast_1d(shape).tolist()) * np.dtype(dtype).itemsize)


def _carved(raw: Array, shape: Shape, dtype: DTypeLike) -> Array:
    start = -raw.ctypes.data % _LINE
    return raw[start : start + _size(shape, dtype)].view(dtype).reshape(shape)


class Recycler:
    """Gives out arrays of any content, and uses the memory of the last again once nothing refers to it.

    Touching fresh pages from the system can take as long as drawing images into them.
    """

    _MOST_KEPT = 2**28

    def __init__(self) -> None:
        self._memory: Array = np.empty(0, np.uint8)
        self._lent: weakref.ref[Array] | None = None

    def empty(self, shape: Shape, dtype: DTypeLike) -> Array:
        memory, size = self._memory, _size(shape, dtype) + _LINE
        if size > len(memory) or (self._lent is not None and self._lent() is not None):
            memory = np.empty(size, np.uint8)
        # Every view of an array made from a memoryview keeps that very array alive.
        lent = np.frombuffer(memory.data, np.uint8)
        if size <= self._MOST_KEPT:
            self._memory, self._lent = memory, weakref.ref(lent)
        return _carved(lent, shape, dtype)


class Growing:
    """An array that grows at its end."""

    def __init__(self, dtype: DTypeLike) -> None:
        self._room = aligned_zeros(16, dtype)
        self.filled: NDArray[Any] = self._room[:0]

    def append(self, values: Array) -> int:
        """Returns where the values start."""
        start, end = len(self.filled), len(self.filled) + len(values)
        if end > len(self._room):
            self._room = aligned_zeros(2 * end, self._room.dtype)
            self._room[:start] = self.filled
        self._room[start:end] = values
        self.filled = self._room[:end]
        return start

    def __getstate__(self) -> Array:
        return self.filled.copy()

    def __setstate__(self, filled: Array) -> None:
        Growing.__init__(self, filled.dtype)
        self.append(filled)
