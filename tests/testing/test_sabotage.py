"""Invariants that no rule set can break do fail when a kernel is at fault."""

import numpy as np
import pytest

import ecs_attention as ea
from ecs_attention import testing
from ecs_attention.models.memory.rules import LONG, SENSORY, SHORT
from ecs_attention.remembering import lone
from ecs_attention.testing import Attend, See, Wait
from tests.testing.flawed import FLAWED

RULES = ea.RuleSet(short_capacity=2)
HISTORY = [See("cup", "door"), Attend("cup"), Attend("door"), Attend("lamp", seconds=1), Wait(2), Wait(5), Wait(5)]


def changes_parameter(name, value):
    def sabotage(kernel, minds, *rest):
        minds.memories[name] = value
        kernel(minds, *rest)

    return sabotage


def changes_entries(stage, field, change):
    def sabotage(kernel, minds, *rest):
        kernel(minds, *rest)
        minds.stages[stage][field] = change(minds.stages[stage][field])

    return sabotage


def attends_to_everything(kernel, minds, rows, percepts, *rest):
    percepts.stimuli["attended"] = True
    kernel(minds, rows, percepts, *rest)


def keeps_quiet(kernel, *arguments):
    used = arguments[-1].used.copy()
    kernel(*arguments)
    arguments[-1].used[:] = used


def reads_the_first_row_s_rules(kernel, minds, *rest):
    minds.memories["rule_set"] = minds.memories["rule_set"][0]
    kernel(minds, *rest)


def with_spare_slots(make):
    """As in a crowd where another agent has more room, so that a kernel that overfills stays within its arrays."""

    def roomy(batch, rule_sets):
        make(batch, rule_sets)
        batch.minds = batch.minds._replace(stages=tuple(np.tile(stage, 2) for stage in batch.minds.stages))

    return roomy


SABOTAGE = [
    ("capacities_hold", "wait_all", changes_parameter("short_capacity", 3)),
    ("one_entry_per_object", "encode_all", changes_entries(SENSORY, "entity", lambda ids: np.minimum(ids, 1))),
    ("uncertainty_stays_in_range", "wait_all", changes_entries(SHORT, "uncertainty", lambda each: each + 0.7)),
    ("uncertainty_stays_in_range", "wait_all", changes_entries(SHORT, "uncertainty", lambda each: each - 0.5)),
    ("short_term_needs_attention", "encode_all", attends_to_everything),
    ("long_term_needs_rehearsal", "wait_all", changes_parameter("short_dwell", 0.1)),
    ("long_term_needs_rehearsal", "wait_all", changes_entries(LONG, "rehearsal", lambda each: each / 4)),
    ("forgotten_when_the_law_says", "wait_all", changes_entries(SHORT, "lifetime", lambda each: np.minimum(each, 5))),
    ("forgotten_when_the_law_says", "wait_all", changes_parameter("short_threshold", 0.2)),
    ("faded_traces_are_gone", "wait_all", changes_entries(SENSORY, "lifetime", lambda each: each * 100)),
    ("events_match_memory", "encode_all", keeps_quiet),
    ("events_match_memory", "wait_all", keeps_quiet),
    ("waiting_adds_up", "wait_all", changes_entries(SHORT, "rehearsal", lambda each: each + 0.001)),
    ("agents_are_independent", "wait_all", reads_the_first_row_s_rules),
]


@pytest.mark.parametrize(("invariant", "kernel", "sabotage"), SABOTAGE)
def test_a_faulty_kernel_is_caught(invariant, kernel, sabotage, monkeypatch):
    testing.replay(RULES, HISTORY)
    monkeypatch.setattr(lone.MemoryBatch, "__init__", with_spare_slots(lone.MemoryBatch.__init__))
    sound = getattr(lone, kernel)
    monkeypatch.setattr(lone, kernel, lambda *arguments: sabotage(sound, *arguments))
    with pytest.raises(testing.BrokenInvariant) as caught:
        testing.replay(RULES, HISTORY, invariants=[getattr(testing, invariant)])
    assert type(caught.value.__cause__) is AssertionError


def test_every_invariant_is_seen_to_fail():
    failing = {each[0] for each in SABOTAGE} | {invariant for _, invariant in FLAWED.values()}
    assert failing == {each.__name__ for each in testing.INVARIANTS}
