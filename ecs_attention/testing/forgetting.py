"""Invariants of decay.

A thing is left alone in a step that does not involve it. The first stage that holds it must then let it fade;
the later stages may wait their turn.
"""

import math
from collections.abc import Iterator
from functools import partial
from itertools import pairwise, takewhile
from operator import lt
from typing import Any

import attrs

from ecs_attention.models.memory.rules import Stage
from ecs_attention.remembering.records import Remembered
from ecs_attention.testing.plain_laws import threshold_of, traces_between
from ecs_attention.testing.states import Change, State
from ecs_attention.testing.step_records import Retrieve

_MARGIN = 1e-9  # a trace this near the threshold may fall on either side


def faded_traces_are_gone(now: State) -> None:
    for entry in now.entries():
        threshold = threshold_of(now, entry)
        for age, trace in traces_between(now, entry, 0.0, max(entry.since_rehearsal - now.slack, 0.0)).items():
            assert trace >= threshold - _MARGIN, (
                f"the {entry.stage} stage still holds {entry.entity}, though the law gives it a trace of {trace:.3g} "
                f"at an age of {age:.3g} s, where the threshold is {threshold:g}"
            )


def traces_do_not_rise_alone(now: Change) -> None:
    """From the start of a step to its end, and by the law in between."""
    for old, new in _left_alone(now):
        if _extended(now, old).duration != old.duration:  # an extension is earned by rehearsal
            continue
        last = new.since_rehearsal if new else old.since_rehearsal + now.step.seconds
        by_law = traces_between(now, old, old.since_rehearsal, max(last, old.since_rehearsal)).values()
        held = takewhile(partial(lt, threshold_of(now, old)), by_law)
        for earlier, later in [*([(old.trace, new.trace)] if new else []), *pairwise(held)]:
            assert not later > earlier * (1 + _MARGIN), (
                f"the {old.stage} trace of {old.entity} rose from {earlier:.4g} to {later:.4g} while it was left alone"
            )


def forgotten_when_the_law_says(now: Change) -> None:
    """Neither later nor, unless it is displaced, sooner."""
    for old, new in _left_alone(now):
        if new is None:
            continue
        age = old.since_rehearsal + now.step.seconds
        assert abs(new.since_rehearsal - age) <= now.slack, (
            f"{old.entity} was left alone, in case {now.before.case(old.entity)}, so its {old.stage} trace should "
            f"have aged to {age:g} s, not {new.since_rehearsal:g} s"
        )
        (trace,) = traces_between(now, new, new.since_rehearsal, new.since_rehearsal).values()
        assert math.isclose(new.trace, trace, rel_tol=1e-6), (
            f"the {old.stage} trace of {old.entity} is {new.trace:.6g}, where the law gives {trace:.6g}"
        )
    faded_traces_are_gone(now)
    for old in now.before.entries():
        if old.entity not in now.stages()[old.stage] and not _may_displace(now, old.stage):
            age, lasting = old.since_rehearsal + now.step.seconds, _extended(now, old)
            traces = traces_between(now, lasting, old.since_rehearsal, age + now.slack).values()
            assert not all(trace > threshold_of(now, old) + _MARGIN for trace in traces), (
                f"the {old.stage} stage lost {old.entity} by an age of {age:g} s, "
                f"though the law keeps its trace at {min(traces):.3g} or more"
            )


def _left_alone(now: Change) -> Iterator[tuple[Remembered[Any], Remembered[Any] | None]]:
    """The first entry of each such thing before the step, and after it if it is still there."""
    passed = now.step.names
    for old in now.before.entries():
        if old.entity not in passed:
            yield old, now.stages()[old.stage].get(old.entity)
        passed.add(old.entity)


def _extended(now: Change, entry: Remembered[Any]) -> Remembered[Any]:
    if entry.stage == "short" and entry.entity in now.happened("memorised"):
        return attrs.evolve(entry, duration=now.parameters["short_duration"] * now.parameters["short_extension"])
    return entry


def _may_displace(now: Change, stage: Stage) -> bool:
    if stage == "short" and isinstance(now.step, Retrieve):
        return True
    unseen = now.step.seen - set(now.before.sensory)
    arrivals = unseen if stage == "sensory" else now.happened("noticed" if stage == "short" else "memorised")
    return len(now.before.stages()[stage]) + len(arrivals) > now.parameters[f"{stage}_capacity"]
