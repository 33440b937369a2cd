"""Property-based testing of memory rules. docs/testing.md is the reference."""

from ecs_attention.testing.checking import check_rules, variations
from ecs_attention.testing.forgetting import (
    faded_traces_are_gone,
    forgotten_when_the_law_says,
    traces_do_not_rise_alone,
)
from ecs_attention.testing.invariants import (
    capacities_hold,
    events_match_memory,
    long_term_needs_rehearsal,
    one_entry_per_object,
    one_glance_is_not_memorised,
    policies_rank_every_entry,
    short_term_needs_attention,
    traces_are_finite,
    uncertainty_falls_only_while_attended,
    uncertainty_stays_in_range,
)
from ecs_attention.testing.machine import MemoryMachine
from ecs_attention.testing.states import Change, State
from ecs_attention.testing.step_records import Attend, Encode, Retrieve, See, Step, Wait
from ecs_attention.testing.stories import BrokenInvariant
from ecs_attention.testing.strategies import (
    THINGS,
    encodings,
    histories,
    looks,
    retrievals,
    rule_sets,
    sights,
    stage_parameters,
    steps,
    stimuli,
    waits,
)
from ecs_attention.testing.trials import INVARIANTS, STATE_INVARIANTS, replay
from ecs_attention.testing.twins import agents_are_independent, waiting_adds_up
from ecs_attention.testing.worlds import SmallWorld, check_simulation, small_worlds

__all__ = [
    "INVARIANTS",
    "STATE_INVARIANTS",
    "THINGS",
    "Attend",
    "BrokenInvariant",
    "Change",
    "Encode",
    "MemoryMachine",
    "Retrieve",
    "See",
    "SmallWorld",
    "State",
    "Step",
    "Wait",
    "agents_are_independent",
    "capacities_hold",
    "check_rules",
    "check_simulation",
    "encodings",
    "events_match_memory",
    "faded_traces_are_gone",
    "forgotten_when_the_law_says",
    "histories",
    "long_term_needs_rehearsal",
    "looks",
    "one_entry_per_object",
    "one_glance_is_not_memorised",
    "policies_rank_every_entry",
    "replay",
    "retrievals",
    "rule_sets",
    "short_term_needs_attention",
    "sights",
    "small_worlds",
    "stage_parameters",
    "steps",
    "stimuli",
    "traces_are_finite",
    "traces_do_not_rise_alone",
    "uncertainty_falls_only_while_attended",
    "uncertainty_stays_in_range",
    "variations",
    "waiting_adds_up",
    "waits",
]
