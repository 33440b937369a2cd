"""The last of the shrinking, which needs to know what steps mean: Hypothesis cannot join two waits."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from ecs_attention.testing.states import Invariant
from ecs_attention.testing.step_records import Attend, Step, Wait
from ecs_attention.testing.stories import BrokenInvariant
from ecs_attention.testing.trials import replay


def tidied(broken: BrokenInvariant, checks: Sequence[Invariant]) -> BrokenInvariant:
    """A failure of the same invariant in which no step can be dropped, or joined to the next."""
    for steps in _shorter(broken.steps):
        try:
            replay(broken.rules, steps, invariants=checks)
        except BrokenInvariant as other:
            if other.invariant == broken.invariant:
                return tidied(other, checks)
    return broken


def _shorter(steps: list[Step]) -> Iterator[list[Step]]:
    for at, (one, other) in enumerate(pairwise(steps)):
        before, after, seconds = steps[:at], steps[at + 2 :], round(one.seconds + other.seconds, 6)
        yield [*before, other, *after]
        if isinstance(one, Wait) and isinstance(other, Wait):
            yield [*before, Wait(seconds), *after]
        if isinstance(one, Attend) and isinstance(other, Attend):
            yield [*before, Attend(*one.things, seconds=seconds, among=one.among), *after]
