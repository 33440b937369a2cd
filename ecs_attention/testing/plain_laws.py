"""Decay laws and policies worked out in plain Python, to hold the kernels to."""

from collections.abc import Callable
from typing import Any

from ecs_attention.compiled.callbacks import compiled_result
from ecs_attention.remembering.records import Remembered
from ecs_attention.testing.states import State

_SAMPLES = 32  # of a user's law, which may dip and recover


def result_of(function: Callable[..., float], values: tuple[float, ...], bundle: Any = None) -> float:
    """Where Python refuses the arithmetic, as in 1 / 0, the answer is the compiled function's."""
    plain = getattr(function, "py_func", function)
    try:
        return float(plain(bundle(*values)) if bundle else plain(*values))
    except (ArithmeticError, ValueError, TypeError):
        return compiled_result(function, values, bundle)


def threshold_of(state: State, entry: Remembered[Any]) -> float:
    return state.parameters[f"{entry.stage}_threshold"]


def traces_between(state: State, entry: Remembered[Any], first: float, last: float) -> dict[float, float]:
    """The trace that the law gives an entry, by age, from one age to another."""
    law, threshold, exponent = state.rules.decay[entry.stage], threshold_of(state, entry), state.rules.exponent
    duration, parts = entry.duration, _SAMPLES if callable(law) else 1

    def share(age: float) -> float:
        if duration == float("inf"):
            return 1.0
        if callable(law):
            return result_of(law, (age, duration, threshold))
        if law == "power":
            return float((1 + (threshold ** (-1 / exponent) - 1) * age / duration) ** -exponent)
        return float(threshold ** (age / duration))

    ages = dict.fromkeys([*(first + (last - first) * part / parts for part in range(parts)), last])
    return {age: entry.strength * share(age) for age in ages}
