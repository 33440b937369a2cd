"""The decorators that compile a function with Numba.

Compiled code allocates nothing and counts no references, so callers hand in every array. It releases the
GIL, so plain threads can share the work.

Numba's own cache notices an edit to a function's file but not to a helper in another one, ignores bounds
checking, and raises where it cannot write. So each module is cached in a folder named after the sources it
is built from, and goes uncached where no folder is writable.
"""

import hashlib
import os
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, TypeAlias, TypeVar, cast, overload

import numba
import platformdirs
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Record: TypeAlias = Any  # one element of a structured array: in compiled code, its fields are attributes
Table: TypeAlias = Any  # a structured array

_Function = TypeVar("_Function", bound=Callable[..., Any])
_PACKAGE = Path(__file__).parents[1]
_IMPORT = re.compile(rf"^from {_PACKAGE.name}\.([\w.]+) import (\w*)", re.MULTILINE)
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: _Function) -> _Function:
    """Compile a function that Python calls, and cache it on disk."""
    root = cache_folder()
    if root is None:
        return cast(_Function, numba.njit(**_OPTIONS)(function))
    previous = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(root / _fingerprint(Path(function.__code__.co_filename)))
    try:
        return cast(_Function, numba.njit(cache=True, **_OPTIONS)(function))
    finally:
        numba.config.CACHE_DIR = previous


@overload
def users_kernel(function: _Function, /) -> _Function: ...
@overload
def users_kernel(*, checked: bool) -> Callable[[_Function], _Function]: ...
def users_kernel(function: Any = None, /, *, checked: bool = True) -> Any:
    """Compile a function with Numba, to be given rows and columns. An index out of range raises IndexError,
    unless `checked` is off: that is faster, but such an index then corrupts memory.

    It is compiled at its first call in each process, since Numba's cache would miss a change to a helper or to a
    constant in another file.
    """
    compile_it = numba.njit(nogil=True, error_model="numpy", boundscheck=checked)
    return compile_it if function is None else compile_it(function)


def inline(function: _Function) -> _Function:
    """Compile a step of a kernel into its callers. Python must not call it."""
    return cast(_Function, numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function))


def routine(function: _Function) -> _Function:
    """As `inline`, for a step too large to be worth copying into its callers."""
    return cast(_Function, numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))


def pasted(function: _Function) -> _Function:
    """As `inline`, for a function that returns part of an array, or a tuple with a record in it.

    Numba allows either only where it pastes the function in before typing it."""
    return cast(_Function, numba.njit(inline="always", **_OPTIONS)(function))


@cache
def cache_folder() -> Path | None:
    """Where compiled code is kept: under NUMBA_CACHE_DIR if that is set. None if it cannot be written."""
    folder = Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir()) / "ecs-attention"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder


@cache
def _fingerprint(source: Path) -> str:
    """A hash of a file and of every file of this package that it imports, directly or not."""
    text = source.read_text(encoding="utf-8")
    parts = [text, str(numba.config.BOUNDSCHECK)]
    for module, name in _IMPORT.findall(text):
        path = _PACKAGE.joinpath(*module.split("."))
        imported = (path / name if path.is_dir() else path).with_suffix(".py")
        if imported.exists():
            parts.append(_fingerprint(imported))
    return hashlib.sha256("".join(parts).encode()).hexdigest()[:16]
