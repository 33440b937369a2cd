"""What happens to a memory, by which stages hold it: the eight cases of Peters's Table 4.4, as data."""

import math
from collections.abc import Mapping
from enum import IntEnum
from types import MappingProxyType

import attrs
import numpy as np

from ecs_attention.compiled.kernel import Table
from ecs_attention.errors import InputError

SENSORY, SHORT, LONG = range(3)


class Trace(IntEnum):
    """What happens to the trace in one stage."""

    HOLD = 0
    DECAY = 1
    STRENGTHEN = 2  # back to full strength, and in long-term memory beyond it, by the rehearsal gained


_TRACE = attrs.validators.instance_of(Trace)
_RATE = attrs.validators.and_(attrs.validators.ge(0.0), attrs.validators.lt(math.inf))


@attrs.frozen(kw_only=True)
class Rule:
    """For an object in sensory memory but away from the fixated spot, both rates are scaled by `Memory.covert`."""

    sensory: Trace = attrs.field(default=Trace.DECAY, validator=_TRACE)
    short: Trace = attrs.field(default=Trace.DECAY, validator=_TRACE)
    long: Trace = attrs.field(default=Trace.HOLD, validator=_TRACE)
    rehearsal: float = attrs.field(default=0.0, validator=_RATE)  # gained each second in short-term memory
    learning: float = attrs.field(default=0.0, validator=_RATE)  # uncertainty falls as exp(-learning * seconds)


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

_RULE = np.dtype([("trace", "i8", (3,)), ("rehearsal", "f8"), ("learning", "f8")])


def rule_table(rules: Mapping[int, Rule]) -> Table:
    """Rules as the kernel reads them, indexed by case number less one."""
    if set(rules) != set(RULES):
        raise InputError(f"memory rules must cover cases 1 to 8, not {sorted(rules)}")
    ordered = [rules[case] for case in RULES]
    return np.array([((rule.sensory, rule.short, rule.long), rule.rehearsal, rule.learning) for rule in ordered], _RULE)
