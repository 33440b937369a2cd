"""What happens to a memory, by which stages hold it: the eight cases of Peters's Table 4.4, as data."""

import math
from collections.abc import Mapping
from enum import IntEnum
from numbers import Real
from types import MappingProxyType
from typing import Any, Literal, TypeAlias, get_args

import attrs
import numpy as np

from ecs_attention.errors import InputError, suggestion

SENSORY, SHORT, LONG = range(3)
Stage: TypeAlias = Literal["sensory", "short", "long"]
STAGES: tuple[Stage, ...] = get_args(Stage)


class Trace(IntEnum):
    """What happens to the trace in one stage."""

    HOLD = 0
    DECAY = 1
    STRENGTHEN = 2  # back to full strength, and in long-term memory beyond it, by the rehearsal gained

    def __repr__(self) -> str:
        return f"ea.Trace.{self.name}"


def _trace(value: Trace | str) -> Trace:
    names = {each.name.lower(): each for each in Trace}
    if not isinstance(value, Trace) and str(value) not in names:
        raise InputError(f"a trace cannot {value!r}: {suggestion(str(value), names)}")
    return value if isinstance(value, Trace) else names[value]


def _check_rate(rule: object, field: Any, value: float) -> None:
    if not isinstance(value, Real) or not 0 <= value < math.inf:
        raise InputError(f"a rule's {field.name} must be a number, zero or more, not {value!r}")


@attrs.frozen(kw_only=True)
class Rule:
    """Rates are per second, and act on the object's entry in short-term, or else long-term, or else sensory memory.

    For an object in sensory memory but away from the fixated spot, `rehearsal` and `learning` are scaled by
    `Memory.covert`. Uncertainty u follows du/dt = doubt * (1 - u) - learning * u.
    """

    sensory: Trace = attrs.field(default=Trace.DECAY, converter=_trace)
    short: Trace = attrs.field(default=Trace.DECAY, converter=_trace)
    long: Trace = attrs.field(default=Trace.HOLD, converter=_trace)
    rehearsal: float = attrs.field(default=0.0, validator=_check_rate)
    learning: float = attrs.field(default=0.0, validator=_check_rate)
    doubt: float = attrs.field(default=0.0, validator=_check_rate)

    def record(self) -> tuple[Any, ...]:
        return (self.sensory, self.short, self.long), self.rehearsal, self.learning, self.doubt


RULE = np.dtype([("trace", "i8", (3,)), ("rehearsal", "f8"), ("learning", "f8"), ("doubt", "f8")])

_IN_MIND = Rule(rehearsal=0.25)
# By case number: 1, plus 1 if the object is in sensory, 2 if in short-term and 4 if in long-term memory.
RULES: Mapping[int, Rule] = MappingProxyType(
    {
        1: Rule(),
        2: Rule(),
        3: _IN_MIND,
        4: Rule(short=Trace.STRENGTHEN, rehearsal=2.0, learning=3.0),
        5: Rule(long=Trace.DECAY),
        6: Rule(),
        7: _IN_MIND,
        8: Rule(short=Trace.STRENGTHEN, long=Trace.STRENGTHEN, rehearsal=2.0, learning=3.0),
    }
)
