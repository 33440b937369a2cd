"""Users' functions inside cached kernels: each is compiled alone, and the kernel calls it by its address."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.core.errors import NumbaError
from numba.extending import intrinsic
from numba.np.unsafe.ndarray import to_fixed_tuple

from ecs_attention.errors import InputError


def address_of(function: Callable[..., float], arguments: int, bundle: Any = None) -> int:
    """Of a function of so many floats, or of one named tuple of the class `bundle` that holds them."""
    return int(_compiled(getattr(function, "py_func", function), arguments, bundle).address)


@cache  # which also keeps the code alive
def _compiled(function: Callable[..., float], arguments: int, bundle: Any) -> Any:
    try:
        jitted = numba.njit(error_model="numpy")(function)

        def bundled(values: Any) -> float:
            return float(jitted(bundle(*to_fixed_tuple(numba.carray(values, arguments), arguments))))

        def spread(values: Any) -> float:
            return float(jitted(*to_fixed_tuple(numba.carray(values, arguments), arguments)))

        signature = numba.float64(numba.types.CPointer(numba.float64))
        return numba.cfunc(signature, error_model="numpy")(bundled if bundle else spread)
    except (NumbaError, TypeError) as error:
        lines = [line.strip() for line in str(error).splitlines() if line.strip() and "Failed in" not in line]
        raise InputError(
            f"{getattr(function, '__name__', function)} cannot be compiled ({lines[0]}); write a plain function that "
            "returns a number, using arithmetic, math and other functions marked @ea.kernel"
        ) from error


def _call(context: Any, address: Any, values: Any) -> Any:
    def generate(target: Any, builder: Any, signature: Any, given: Any) -> Any:
        pointer = ir.DoubleType().as_pointer()
        function = builder.inttoptr(given[0], ir.FunctionType(ir.DoubleType(), [pointer]).as_pointer())
        stored = cgutils.alloca_once_value(builder, given[1])
        return builder.call(function, [builder.bitcast(stored, pointer)])

    return numba.float64(numba.int64, numba.types.UniTuple(numba.float64, len(values))), generate


call: Callable[[int, tuple[float, ...]], float] = intrinsic(_call)
