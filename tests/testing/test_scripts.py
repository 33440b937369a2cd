"""A failure's script stands alone, and fails in the same way."""

import math
import subprocess
import sys
from math import exp

import numpy as np
import pytest
from hypothesis import strategies as st
from hypothesis.stateful import Bundle, initialize, invariant, precondition, rule

import ecs_attention as ea
from ecs_attention import testing
from ecs_attention.testing import Attend, Encode, Wait
from tests.testing.flawed import FLAWED
from tests.testing.test_checking import failure

PACE = np.array([0.5, 2.0])
MOST = 1


@ea.kernel
def scaled(age):
    return PACE[1] * age


def law_with_helpers(age: float, duration: float, threshold: float) -> float:
    return exp(-scaled(age) / duration) + np.sqrt(age) * math.pi / 10


def law_of(rate):
    def law(age, duration, threshold):
        return 1 + rate * age / duration

    return law


def modest(now: testing.State, most=MOST):
    assert len([thing for thing in now.long if thing]) <= most, "it knows too much"


def assert_fails_alike(broken, folder):
    """In this process, which spares the start of another, but from a file and with none of this one's names."""
    path = folder / "again.py"
    path.write_text(broken.script)
    again = failure(exec, compile(broken.script, path, "exec"), {"__name__": "again"})
    assert again.story == broken.story
    assert "tests" not in broken.script


first, second = (lambda held: held.trace), (lambda held: held.rehearsal / held.dwell)


@pytest.mark.parametrize(
    ("rules", "checks"),
    [
        (ea.RuleSet.preset("paper").replace(cases={7: ea.Rule(short="hold")}), testing.INVARIANTS),
        (ea.RuleSet(decay=law_with_helpers), testing.INVARIANTS),
        (ea.RuleSet(decay={"sensory": law_of(-1), "short": law_of(-2), "long": law_of(1)}), testing.INVARIANTS),
        (ea.RuleSet(displacement={"short": first, "long": second}), testing.INVARIANTS),
        (ea.RuleSet(), [modest]),
        (ea.RuleSet(), [lambda now: now.step != Wait(2)]),
    ],
    ids=["preset", "helpers and constants", "closures", "lambdas on one line", "own invariant", "lambda invariant"],
)
def test_a_script_holds_all_that_it_needs(rules, checks, tmp_path):
    steps = [Attend(ea.Stimulus("cup", 9, (1, 2, 3)), seconds=1, among="hat"), Encode("key", uncertainty=0.5)]
    assert_fails_alike(failure(testing.replay, rules, [*steps, Wait(2), Wait(3)], invariants=checks), tmp_path)


def test_a_script_fails_alike_in_a_process_of_its_own(tmp_path):
    broken = failure(testing.check_rules, FLAWED["has a law that starts at infinity"][0], also=[modest])
    (tmp_path / "again.py").write_text(broken.script)
    run = subprocess.run([sys.executable, "again.py"], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert run.returncode == 1
    assert str(broken) in run.stderr


def test_a_function_without_source_leaves_a_gap_to_fill():
    names = {}
    exec("def typed_at_a_prompt(now): assert not now.long", names)
    broken = failure(testing.replay, ea.RuleSet(), [Encode("cup")], invariants=[names["typed_at_a_prompt"]])
    assert "typed_at_a_prompt = ...  # its source cannot be found" in broken.script
    assert broken.reason == "an assert failed"


class Gossip(testing.MemoryMachine):
    memory_rules = ea.RuleSet(long_duration=5, long_capacity=99)
    least = 0

    def __init__(self):
        super().__init__()
        self.told = set()

    @initialize()
    def wake(self):
        self.do(testing.See("bed"))

    @rule(name=st.sampled_from(testing.THINGS))
    def hear_of(self, name):
        self.do(Encode(name))
        self.told.add(name)

    @property
    def lost(self):
        return self.told - set(self.now.long)


class Faithful(Gossip):
    @precondition(lambda self: self.told)
    @invariant()
    def keeps_what_it_was_told(self):
        assert len(self.lost) <= self.least, f"it lost {sorted(self.lost)}"


class Quizzed(testing.MemoryMachine):
    memory_rules = st.sampled_from([ea.RuleSet(), ea.RuleSet(long_capacity=1)])
    memory_steps = st.just(Wait(1))
    told = Bundle("told")

    @rule(target=told, name=st.sampled_from(["cup", "door"]))
    def tell(self, name):
        self.do(Encode(name))
        return name

    @rule(name=told)
    def quiz(self, name):
        assert name in self.do(testing.Retrieve(name)).short, f"no {name}"


class Dreamer(testing.MemoryMachine):
    memory_rules = FLAWED["learns in long-term memory"][0]


class Modest(testing.MemoryMachine):
    memory_invariants = (*testing.INVARIANTS, modest)
    memory_steps = testing.encodings() | testing.waits()
    vary = False


@pytest.mark.parametrize(
    ("machine", "name", "most_steps"),
    [
        (Faithful, "keeps_what_it_was_told", 3),
        (Quizzed, "quiz", 3),
        (Dreamer, "uncertainty_falls_only_while_attended", 2),
        (Modest, "modest", 2),
    ],
)
def test_a_machine_s_failure_shrinks_and_has_a_script(machine, name, most_steps, tmp_path):
    broken = failure(machine.check)
    assert broken.invariant == name
    assert len(broken.steps) <= most_steps
    assert_fails_alike(broken, tmp_path)


def test_hypothesis_s_own_runner_tells_the_story_too(tmp_path):
    class Local(Faithful):
        memory_steps = testing.waits()
        vary = False

    broken = failure(Local.TestCase().runTest)
    assert (broken.reason, broken.steps[0]) == ("it lost ['cup']", testing.See("bed"))
    assert_fails_alike(broken, tmp_path)


def test_a_sound_machine_passes_with_the_rules_it_chose():
    met = []

    class Watched(Gossip):
        vary = False

        @invariant()
        def note(self):
            met.append((self.now.rules, bool(self.told)))

    Watched.check(examples=10)
    assert all(rules == Gossip.memory_rules for rules, _ in met)
    assert {told for _, told in met} == {False, True}
