import math
import subprocess
import sys
from functools import partial

import hypothesis
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import ecs_attention as ea
from ecs_attention import testing
from ecs_attention.testing import Attend, Encode, Retrieve, See, Wait
from ecs_attention.testing.tidying import tidied
from tests.testing.flawed import FLAWED


def failure(action, *arguments, **options):
    with pytest.raises(testing.BrokenInvariant) as caught:
        action(*arguments, **options)
    return caught.value


@pytest.mark.parametrize(("rules", "invariant"), FLAWED.values(), ids=FLAWED)
def test_a_flawed_rule_set_is_caught_in_a_few_steps(rules, invariant):
    broken = failure(testing.check_rules, rules)
    assert broken.invariant == invariant
    assert 1 <= len(broken.steps) <= 4
    alone = failure(testing.replay, broken.rules, broken.steps, invariants=[getattr(testing, invariant)])
    assert alone.story == broken.story


@pytest.mark.parametrize("rules", [ea.RuleSet(), *map(ea.RuleSet.preset, ["default", "thesis", "paper"])], ids=range(4))
def test_the_default_rules_and_the_presets_pass(rules):
    steps = []
    testing.check_rules(rules, also=[lambda now: steps.append(now.step)], examples=60)
    assert {type(step) for step in steps} == {See, Attend, Wait, Encode, Retrieve}


def test_steps_that_hypothesis_cannot_join_are_joined():
    rules = FLAWED["never stops seeing what it knows"][0].replace(short_duration=1)
    steps = [Attend("cup"), Attend("cup"), Wait(1), Wait(1), See("door"), See("cup"), Wait(1)]
    broken = tidied(failure(testing.replay, rules, steps), testing.INVARIANTS)
    assert broken.steps == [Attend("cup", seconds=0.6), Wait(2), See("cup"), Wait(1)]


def cliff(age, duration, threshold):
    return 1.0 if age < duration else 0.0


def plateau(age, duration, threshold):
    return max(threshold, 1 - age / duration)


def logarithmic(age, duration, threshold):
    return 1 / (1 + math.exp(math.log(age) - math.log(duration)))  # Python refuses log(0); compiled code does not


@settings(max_examples=100)
@given(testing.rule_sets(laws=[cliff, plateau, logarithmic], policies=[lambda held: held.dwell]), testing.histories())
def test_sound_rule_sets_raise_no_false_alarm(rules, history):
    assert [change.step for change in testing.replay(rules, history)] == history


def test_parameters_that_are_not_named_vary_until_every_stage_overflows():
    tried, full = [], set()

    def watch(now):
        tried.append(now.parameters)
        full.update(stage for stage, held in now.stages().items() if len(held) == now.parameters[f"{stage}_capacity"])

    testing.check_rules(ea.RuleSet(covert=0.3), invariants=[watch], examples=60)
    assert full == {"sensory", "short", "long"}
    assert {each["covert"] for each in tried} == {0.3}
    tried.clear()
    testing.check_rules(ea.RuleSet(), invariants=[watch], vary=False, examples=5)
    assert tried == [ea.RuleSet().all_parameters()] * len(tried) != []


def test_the_seed_and_the_number_of_examples_settle_the_search():
    def histories_tried(**options):
        tried = []
        one_step = st.tuples(testing.looks())
        testing.check_rules(
            ea.RuleSet(), invariants=[lambda now: tried.append(now.step)], histories=one_step, **options
        )
        return tried

    assert len(histories_tried(examples=7)) == 7
    assert histories_tried(examples=7, seed=1) == histories_tried(examples=7, seed=1) != histories_tried(examples=7)


def test_invariants_can_be_left_out_by_name_or_as_functions():
    rules, name = FLAWED["never forgets"]
    history = st.just([Encode("cup"), Wait(1)])
    assert failure(testing.check_rules, rules, histories=history, vary=False).invariant == name
    for without in (name, [name], [testing.forgotten_when_the_law_says]):
        testing.check_rules(rules, histories=history, vary=False, without=without)


@pytest.mark.parametrize(
    ("invariant", "reason"),
    [(lambda now: not now.short, "it returned False"), (lambda now: now.long["cup"], "it raised KeyError: 'cup'")],
)
def test_an_invariant_that_returns_false_or_raises_is_broken(invariant, reason):
    assert failure(testing.replay, ea.RuleSet(), [Attend("cup")], invariants=[invariant]).reason == reason


def test_a_story_tells_the_times_the_steps_what_was_held_and_why():
    steps = [Attend("cup", among=[ea.Stimulus("door", 5)]), Encode("key", uncertainty=0.5), Wait(1), Wait(2), Wait(3)]
    assert failure(testing.replay, FLAWED["learns by thinking"][0], steps).story.splitlines() == [
        "Broken: uncertainty_falls_only_while_attended",
        "Why: the uncertainty of cup fell from 0.244 to 0.033 while it was not both seen and attended",
        "Rules: ea.RuleSet(cases={3: ea.Rule(learning=1)})",
        "",
        "  step                                         until   sensory traces        short-term   long-term",
        "  attend to cup for 0.3 s, among door (5 px)   0.3 s   door 0.50, cup 0.50   cup 1.00     -",
        "  encode key with uncertainty 0.5              0.3 s   door 0.50, cup 0.50   cup 1.00     key 1.00",
        "  wait 1 s                                     1.3 s   -                     cup 0.97     key 1.00",
        "  wait 2 s                                     3.3 s   -                     cup 0.77     key 0.99",
    ]


@given(testing.steps())
def test_a_step_prints_as_the_code_that_makes_it(step):
    assert eval(repr(step), {**vars(testing), "Stimulus": ea.Stimulus}) == step


def test_strategies_shrink_to_the_plainest_values():
    find = partial(hypothesis.find, settings=settings(phases=[Phase.generate, Phase.shrink]))
    assert find(testing.rule_sets(), lambda rules: rules.decay["long"] == "power").parameters == {}
    assert find(testing.stage_parameters(), lambda drawn: "short_capacity" in drawn) == {"short_capacity": 1}
    assert find(testing.histories(), lambda history: any(step.attended for step in history)) == [Attend("cup")]
    assert find(testing.stimuli(["fox", "hen"]), lambda thing: "hen" in str(thing)) == "hen"


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda: testing.check_rules("paper"), "expected a RuleSet"),
        (lambda: testing.check_rules(ea.RuleSet(), without=["capacity_holds"]), "did you mean 'capacities_hold'"),
        (lambda: testing.check_rules(ea.RuleSet(), also=["capacities_hold"]), "an invariant is a function"),
        (lambda: testing.check_rules(ea.RuleSet(), examples=0), "examples must be"),
        (lambda: testing.replay(ea.RuleSet(), ["wait"]), "a step is a See"),
        (lambda: testing.replay(ea.RuleSet(), [Wait(-1)]), "seconds must be"),
    ],
)
def test_misuse_is_refused(misuse, message):
    with pytest.raises(ea.InputError, match=message):
        misuse()


def test_the_package_does_not_import_the_kit_nor_the_kit_pytest():
    program = (
        "import sys, ecs_attention as ea; ea.RuleSet; print('hypothesis' in sys.modules); "
        "import ecs_attention.testing; print('hypothesis' in sys.modules, 'pytest' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == ["False", "True", "False"]
