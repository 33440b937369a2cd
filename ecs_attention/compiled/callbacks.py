"""Users' functions inside cached kernels: each is compiled alone, and the kernel calls it by its address."""

import ctypes
from collections.abc import Callable
from functools import cache
from inspect import getclosurevars, isfunction
from inspect import signature as signature_of
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic
from numba.np.unsafe.ndarray import to_fixed_tuple

from ecs_attention.errors import InputError


def address_of(function: Callable[..., float], arguments: int, bundle: Any = None) -> int:
    """Of a function of so many floats, or of one named tuple of the class `bundle` that holds them."""
    plain = getattr(function, "py_func", function)
    if not isfunction(plain):
        raise InputError(f"{function!r} cannot be compiled; write a plain function, with def or lambda")
    return int(_compiled(plain, arguments, bundle, _constants(plain)).address)


def _constants(function: Callable[..., float]) -> tuple[object, ...]:
    """What it reads from outside itself. Numba takes these as they are now, so a change needs new code."""
    outer = getclosurevars(function)
    values = (*outer.nonlocals.values(), *outer.globals.values())
    return tuple(each.tobytes() if isinstance(each, np.ndarray) else repr(each) for each in values)


def compiled_result(function: Callable[..., float], values: tuple[float, ...], bundle: Any = None) -> float:
    """What a kernel would get, which is NaN or infinite where Python would raise an arithmetic error."""
    prototype = ctypes.CFUNCTYPE(ctypes.c_double, ctypes.POINTER(ctypes.c_double))
    return float(prototype(address_of(function, len(values), bundle))((ctypes.c_double * len(values))(*values)))


@cache  # which also keeps the code alive
def _compiled(function: Callable[..., float], arguments: int, bundle: Any, constants: object) -> Any:
    takes = (f"one {bundle.__name__}", 1) if bundle else (f"{arguments} numbers", arguments)
    try:
        signature_of(function).bind(*range(takes[1]))
    except TypeError:
        raise InputError(f"{function.__name__} must take {takes[0]}, not {signature_of(function)}") from None
    try:
        jitted = numba.njit(error_model="numpy")(function)

        def bundled(values: Any) -> float:
            return np.float64(jitted(bundle(*to_fixed_tuple(numba.carray(values, arguments), arguments))))

        def spread(values: Any) -> float:
            return np.float64(jitted(*to_fixed_tuple(numba.carray(values, arguments), arguments)))

        signature = numba.float64(numba.types.CPointer(numba.float64))
        return numba.cfunc(signature, error_model="numpy")(bundled if bundle else spread)
    except Exception as error:  # Numba's errors have no common base
        lines = [line.strip() for line in str(error).splitlines() if line.strip() and "Failed in" not in line]
        raise InputError(
            f"{function.__name__} cannot be compiled ({lines[0] if lines else type(error).__name__}); write a plain "
            "function that returns a number, using arithmetic, math and other functions marked @ea.kernel"
        ) from error


def _call(context: Any, address: Any, values: Any) -> Any:
    def generate(target: Any, builder: Any, signature: Any, given: Any) -> Any:
        pointer = ir.DoubleType().as_pointer()
        function = builder.inttoptr(given[0], ir.FunctionType(ir.DoubleType(), [pointer]).as_pointer())
        stored = cgutils.alloca_once_value(builder, given[1])
        return builder.call(function, [builder.bitcast(stored, pointer)])

    return numba.float64(numba.int64, numba.types.UniTuple(numba.float64, len(values))), generate


call: Callable[[int, tuple[float, ...]], float] = intrinsic(_call)
