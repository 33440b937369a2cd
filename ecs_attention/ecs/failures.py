"""Exceptions within a tick. Each is held until the tick is complete, so that a simulation is never left half-way."""

import traceback
from pathlib import Path

import esper

from ecs_attention.errors import InputError, TickError, is_library_file


class _BadInputError(TickError, InputError):
    pass


class Failures:
    def __init__(self) -> None:
        self._held: list[BaseException] = []

    def hold(self, error: BaseException, culprit: object | None, time: float) -> None:
        """`culprit` is the system that raised. With none, or for Ctrl-C and the like, the exception stays itself."""
        if culprit is not None and isinstance(error, Exception) and not isinstance(error, MemoryError):
            kind = _BadInputError if isinstance(error, InputError) else TickError
            cause, error = error, kind(f"{type(culprit).__name__} failed at {time:.3f} s: {describe(error)}")
            error.__cause__ = cause
        self._held.append(error)

    def raise_any(self) -> None:
        if self._held:
            (first, *others), self._held = sorted(self._held, key=lambda each: isinstance(each, Exception)), []
            for other in others:
                first.add_note(f"In the same tick: {other}")
            raise first


def describe(error: BaseException) -> str:
    """One line: what went wrong, and the last place in the user's own code that it passed."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [line for line in str(error).splitlines() if line.strip() and not line.startswith("Failed in")]
    what = ": ".join([*([] if isinstance(error, InputError) else [type(error).__name__]), *lines[:1]])
    if isinstance(error, KeyError) and frames and frames[-1].filename == esper.__file__:
        missing = error.args[0]
        what = f"the entity has no {missing.__name__} component" if isinstance(missing, type) else no_entity(missing)
    own = [frame for frame in frames if not is_library_file(frame.filename)]
    return f"{what} ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else what


def no_entity(entity: object) -> str:
    return f"there is no entity {entity}: it was deleted, or never existed"
