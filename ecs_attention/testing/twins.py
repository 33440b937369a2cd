"""Invariants that compare a memory with a twin that should come to the same."""

import math

from ecs_attention.testing.states import Change, Outcome
from ecs_attention.testing.step_records import Wait

_SHARES = (1 / 16, 7 / 16, 1 / 2)
# Not the trace, which follows from these, and which a law may let drop at a stroke.
_MEASURES = ("since_rehearsal", "strength", "duration", "rehearsal", "dwell", "uncertainty", "pixels")


def waiting_adds_up(now: Change) -> None:
    """Waiting a + b is waiting a and then b."""
    if isinstance(now.step, Wait):
        parts = [share * now.step.seconds for share in _SHARES]
        _assert_same(now, now.instead(*map(Wait, parts)), f"after waiting {' + '.join(f'{p:g}' for p in parts)} s")


def agents_are_independent(now: Change) -> None:
    _assert_same(now, now.in_company(), "beside other agents")


def _assert_same(now: Change, outcome: Outcome, how: str) -> None:
    twin, events = outcome

    def close(one: float, other: float) -> bool:
        return math.isclose(one, other, rel_tol=1e-6, abs_tol=10 * now.slack)

    for (stage, held), others in zip(now.stages().items(), twin.stages().values(), strict=True):
        assert set(held) == set(others), f"{how}, the {stage} stage holds {list(others)}, not {list(held)}"
        for thing, entry in held.items():
            for measure in _MEASURES:
                own, other = getattr(entry, measure), getattr(others[thing], measure)
                assert close(own, other), f"{how}, {thing} has {measure} {other:g} in the {stage} stage, not {own:g}"
            assert entry.observation == others[thing].observation, f"{how}, {thing} has another observation"
    alike = (
        one[1:] == other[1:] and close(one.time, other.time) for one, other in zip(events, now.events, strict=False)
    )
    assert len(events) == len(now.events) == sum(alike), f"{how}, the events are {list(events)}, not {list(now.events)}"
