"""Columns cut down to the entities that a system works on, so that it needs no indexing by rows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


class Dense:
    """Views where the rows follow on from each other, as a crowd's do until some are used again. Otherwise copies,
    which are written back at the end. Good until entities or components next come or go."""

    def __init__(self, columns: list[NDArray[Any]], rows: NDArray[np.int64]) -> None:
        self._rows = rows
        self._copied: list[tuple[NDArray[Any], NDArray[Any]]] = []
        if len(rows) and (np.diff(rows) == 1).all():
            self._parts = tuple(column[rows[0] : rows[-1] + 1] for column in columns)
            return
        self._parts = tuple(np.empty((len(rows), *column.shape[1:]), column.dtype, order="F") for column in columns)
        # NumPy picks from one axis several times as fast as from two.
        for column, part in zip(columns, self._parts, strict=True):
            self._copied += [(column[:, *at], part[:, *at]) for at in np.ndindex(column.shape[1:])]

    def __enter__(self) -> tuple[NDArray[Any], ...]:
        for column, part in self._copied:
            part[:] = column[self._rows]
        return self._parts

    def __exit__(self, *exception: object) -> None:
        for column, part in self._copied:
            column[self._rows] = part
