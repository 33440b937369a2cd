import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ecs_attention as ea
from ecs_attention.models.memory.rules import LONG, SENSORY, SHORT
from ecs_attention.remembering.lone import MemoryBatch, View

THING = 5


class Slots:
    """One memory, down to its slots. A thing is its id, and is as many pixels; the gaze can leave in mid-wait."""

    def __init__(self, **rules):
        self.batch = MemoryBatch([ea.RuleSet(**rules)])
        self.wait = self.batch.wait
        for entity in range(1, 41):
            self.batch.id_of(str(entity))

    def see(self, entities, attended=(), seconds=np.inf):
        self.batch.snapshot([View([ea.Stimulus(str(each), each) for each in entities], list(map(str, attended)))])
        self.batch.minds.memories["focus_until"] = self.batch.time + seconds

    def stage(self, stage):
        return self.batch.minds.stages[stage][0, : self.batch.minds.memories["counts"][0, stage]]

    def held(self):
        return [self.stage(stage)["entity"].tolist() for stage in range(3)]


def in_case(case):
    """A memory in which THING is in one of the eight cases and no change of stage is near."""
    memory, bits = Slots(short_capacity=1, sensory_duration=2, short_rehearsal=4), case - 1
    for _ in range(3 if bits & 4 else 1 if bits & 2 else 0):
        memory.see([THING], [THING], seconds=0.7)
        memory.wait(0.7)
    memory.wait(3)
    if not bits & 2:
        memory.see([9], [9])
        memory.wait(3)
    memory.see([THING] if bits & 1 else [], [THING] if bits & 2 else [])
    assert [THING in held for held in memory.held()] == [bool(bits >> stage & 1) for stage in range(3)]
    return memory


@pytest.mark.parametrize(
    ("case", "short_ages", "long_ages", "rehearsal", "learns"),
    [
        (2, None, None, None, None),
        (3, True, None, 0.25, False),
        (4, False, None, 2, True),
        (5, None, True, 0, False),
        (6, None, False, 0, False),
        (7, True, False, 0.25, False),
        (8, False, False, 2, True),
    ],
)
def test_the_cases_of_table_4_4(case, short_ages, long_ages, rehearsal, learns):
    memory = in_case(case)

    def entries():
        return [memory.stage(stage)[memory.stage(stage)["entity"] == THING].copy() for stage in range(3)]

    before = entries()
    memory.wait(0.25)
    for stage, (old, new, ages) in enumerate(zip(before, entries(), (True, short_ages, long_ages), strict=True)):
        if len(old):
            assert new["age"] - old["age"] == pytest.approx(0.25) if ages else new["age"] <= old["age"]
        if len(old) and stage != SENSORY:
            assert new["rehearsal"] - old["rehearsal"] == pytest.approx(0.25 * rehearsal)
            assert new["uncertainty"] == pytest.approx(old["uncertainty"] * math.exp(-0.75 * learns))
        if len(old) and stage == LONG:
            assert (new["strength"] > old["strength"]) == (case == 8)


def test_each_stage_forgets_when_its_duration_is_up():
    memory = Slots(short_capacity=1)
    memory.see([1, 2], [1], seconds=0.5)
    memory.wait(0.5)
    memory.see([3], [3], seconds=0.1)
    memory.wait(2000)
    events = [(kind, int(thing), round(time, 6)) for time, kind, thing in memory.batch.events(0)]
    assert events == [
        ("noticed", 1, 0),
        ("memorised", 1, 0.5),
        ("noticed", 3, 0.5),
        ("forgot", 3, 0.5 + 1 + 20),
        ("forgot", 1, 1 + 1200),
    ]


def test_one_glance_is_never_enough_for_long_term_memory_but_two_are():
    memory = Slots()
    memory.see([THING], [THING], seconds=0.36)
    for _ in range(200):
        memory.wait(0.4)
        memory.see([THING])
    assert memory.held() == [[THING], [THING], []]
    memory.see([THING], [THING], seconds=0.2)
    memory.wait(1)
    assert memory.held()[LONG] == [THING]


def test_the_weakest_trace_is_displaced_and_is_then_uncertain_again():
    memory = Slots(short_capacity=3)
    for entity in (7, 3, 9, 7, 4):
        memory.see([entity], [entity], seconds=0.1)
        memory.wait(2)
    assert memory.held()[SHORT] == [4, 7, 9]
    memory.see([3], [3])
    assert memory.stage(SHORT)["uncertainty"][0] == 1


def test_a_full_sensory_stage_keeps_the_attended_the_largest_and_then_the_newest():
    memory = Slots(sensory_capacity=4)
    memory.see(range(1, 20), [2])
    assert memory.held()[SENSORY] == [2, 17, 18, 19]
    for entities in ([30, 31], [1, 40]):
        memory.wait(0.1)
        memory.see(entities)
    assert memory.held()[SENSORY] == [1, 30, 31, 40]


def test_rules_are_data():
    memory = Slots(cases={5: ea.Rule(long=ea.Trace.HOLD), 4: ea.Rule(rehearsal=9, learning=0)})
    memory.see([THING], [THING], seconds=0.5)
    memory.wait(0.5)
    assert memory.stage(LONG)["uncertainty"].tolist() == [1]
    memory.wait(1e6)
    assert memory.held() == [[], [], [THING]]


entities = st.sets(st.integers(1, 12), max_size=8)
seconds = st.integers(1, 4000).map(lambda hundredths: hundredths**2 / 1e5 + 0.00137)
histories = st.lists(st.tuples(entities, entities, seconds, seconds), max_size=12)
parameters = st.fixed_dictionaries(
    {f"{stage}_capacity": st.integers(1, 6) for stage in ("sensory", "short", "long")}
    | {"long_duration": st.sampled_from([5, 60, math.inf]), "short_dwell": st.sampled_from([0, 0.5])}
)


@given(parameters, histories)
def test_invariants_hold_after_any_history(parameters, history):
    memory, attended = Slots(**parameters), set()
    for seen, wanted, look, wait in history:
        memory.see(seen, wanted, look)
        attended |= seen & wanted
        memory.wait(wait)
        for stage, name in enumerate(("sensory", "short", "long")):
            held = memory.stage(stage)
            assert len(held) <= parameters[f"{name}_capacity"]
            assert (np.diff(held["entity"]) > 0).all()
            assert ((held["uncertainty"] >= 0) & (held["uncertainty"] <= 1) & (held["age"] < held["lifetime"])).all()
            assert stage == SENSORY or set(held["entity"]) <= attended
        assert (memory.stage(LONG)["rehearsal"] >= 1 - 1e-6).all()


@given(histories, st.floats(0.05, 0.95))
def test_waiting_a_then_b_is_waiting_a_plus_b(history, share):
    whole, split = Slots(long_duration=60), Slots(long_duration=60)
    for seen, wanted, look, wait in history:
        for memory, parts in ((whole, [1]), (split, [share, 1 - share])):
            memory.see(seen, wanted, look)
            for part in parts:
                memory.wait(part * wait)
        assert whole.held() == split.held()
        for stage in range(3):
            for field in ("age", "strength", "rehearsal", "dwell", "uncertainty"):
                np.testing.assert_allclose(whole.stage(stage)[field], split.stage(stage)[field], rtol=1e-4, atol=1e-6)
