"""An array that grows at its end, for kernels to read."""

from typing import Any

from numpy.typing import DTypeLike, NDArray

from ecs_attention.compiled.kernel import Array
from ecs_attention.compiled.lanes import aligned_zeros


class Growing:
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
