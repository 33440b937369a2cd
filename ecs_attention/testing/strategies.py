"""Hypothesis strategies. Each shrinks toward the defaults, round numbers and the cup."""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import chain, repeat
from typing import Any

import attrs
from hypothesis import strategies as st

from ecs_attention.models.memory.laws import Decay, Displacement
from ecs_attention.models.memory.rules import RULES, STAGES, Rule, Trace
from ecs_attention.remembering.lone import Seen, Stimulus, stimulus
from ecs_attention.remembering.rule_sets import DecayLaw, Policy, RuleSet
from ecs_attention.testing.step_records import Attend, Encode, Retrieve, See, Step, Wait

THINGS = ("cup", "door", "lamp", "book", "chair", "clock", "plant", "key", "hat", "bell", "map", "sign")

_THRESHOLDS = (0.5, 0.01, 0.9)
_PARAMETERS: dict[str, tuple[float, ...]] = {
    "sensory_capacity": (1, 2, 3, 5),
    "sensory_duration": (2, 0.5, 0.4, 0.1),
    "sensory_threshold": _THRESHOLDS,
    "short_capacity": (1, 2, 3, 4),
    "short_duration": (1, 5, 60, 0.2),
    "short_extension": (2, 60),
    "short_threshold": _THRESHOLDS,
    "short_rehearsal": (2, 0.5, 0.1, 5),
    "short_dwell": (1, 0.4, 2),  # all longer than a glance
    "long_capacity": (1, 2, 3, 4),
    "long_duration": (10, 1, 60, math.inf),
    "long_threshold": _THRESHOLDS,
    "covert": (1, 0, 0.5),
}
_RATES = (0.0, 1.0, 0.25, 2.0, 3.0, 10.0)
# Round times add up to exact ties with the stages' durations, which is where faults hide.
_LOOKS = (0.3, 1.0, 0.1, 0.5, 2.0, 0.4, 0.36, 0.0)
_WAITS = (1.0, 0.1, 0.5, 2.0, 5.0, 10.0, 20.0, 0.7, 60.0, 600.0, 1200.0, 10_000.0)


def stage_parameters(*, without: Iterable[str] = ()) -> st.SearchStrategy[dict[str, float]]:
    """Some of the parameters of `Memory`, with capacities small enough to be reached."""
    return _parameters_but(frozenset(without))


@cache  # a machine asks for it at every example
def _parameters_but(fixed: frozenset[str]) -> st.SearchStrategy[dict[str, float]]:
    return _some_of({name: st.sampled_from(values) for name, values in _PARAMETERS.items() if name not in fixed})


def rule_sets(
    *, sound: bool = True, laws: Sequence[DecayLaw] = (), policies: Sequence[Policy] = ()
) -> st.SearchStrategy[RuleSet]:
    """Sound ones keep every invariant; the others are anything that is accepted. `laws` and `policies` are your
    own, to be drawn beside the built-in ones."""
    decay = st.sampled_from([*(each.name.lower() for each in Decay), *laws])
    policy = st.sampled_from([*(each.name.lower() for each in Displacement), *policies])
    keywords: dict[str, st.SearchStrategy[Any]] = {
        "cases": _some_of({case: _rules(case, sound) for case in RULES if case > 1}),
        "decay": decay | _some_of(dict.fromkeys(STAGES, decay)),
        "exponent": st.sampled_from((0.5, 1, 0.05, 10)),
        "displacement": policy | _some_of(dict.fromkeys(STAGES[1:], policy)),
    }
    hasty = _some_of({} if sound else {"short_dwell": st.sampled_from((0, 0.1))})
    parts = st.tuples(st.fixed_dictionaries(keywords), stage_parameters(), hasty)
    return parts.map(lambda drawn: RuleSet(**drawn[0] | drawn[1] | drawn[2]))


def stimuli(things: Sequence[str] = THINGS) -> st.SearchStrategy[Seen]:
    """A name or, where size or place is not the usual, a `Stimulus`. The first two come most often, so that
    steps meet the same things again."""
    names = st.sampled_from(
        [name for name, weight in zip(things, chain((6, 3), repeat(1)), strict=False) for _ in range(weight)]
    )
    places = st.integers(0, 5).map(lambda metres: (metres, 0, 0))
    return names | st.builds(Stimulus, names, st.sampled_from((100, 10, 1000, 1, 128 * 128)), places)


def sights(things: Sequence[str] = THINGS) -> st.SearchStrategy[See]:
    return _views(things, 1, 6).map(lambda seen: See(*seen))


def looks(things: Sequence[str] = THINGS) -> st.SearchStrategy[Attend]:
    def look(attended: list[Seen], seconds: float, among: list[Seen]) -> Attend:
        names = {stimulus(each).name for each in attended}
        return Attend(*attended, seconds=seconds, among=[each for each in among if stimulus(each).name not in names])

    return st.builds(look, _views(things, 1, 3), _seconds(_LOOKS, 2), _views(things, 0, 3))


def waits() -> st.SearchStrategy[Wait]:
    return st.builds(Wait, _seconds(_WAITS, 30))


def encodings(things: Sequence[str] = THINGS) -> st.SearchStrategy[Encode]:
    return st.builds(Encode, stimuli(things), uncertainty=st.sampled_from((None, 0.5, 0.0, 1.0)))


def retrievals(things: Sequence[str] = THINGS) -> st.SearchStrategy[Retrieve]:
    return st.builds(Retrieve, stimuli(things).map(lambda thing: stimulus(thing).name))


def steps(things: Sequence[str] = THINGS) -> st.SearchStrategy[Step]:
    """Waits and looks come twice as often as the others."""
    # In order of how much each draws, or shrinking stops at whichever kind it met first.
    return st.one_of(
        waits(), waits(), encodings(things), retrievals(things), sights(things), looks(things), looks(things)
    )


def histories(things: Sequence[str] = THINGS, *, max_steps: int = 30) -> st.SearchStrategy[list[Step]]:
    half, each = max_steps // 2, steps(things)
    return _joined(st.lists(each, max_size=half), st.lists(each, max_size=max_steps - half))


@st.composite
def _joined(draw: st.DrawFn, first: st.SearchStrategy[list[Step]], second: st.SearchStrategy[list[Step]]) -> list[Step]:
    """Since Hypothesis keeps each list short."""
    return draw(first) + draw(second)


def _some_of(choices: Mapping[Any, st.SearchStrategy[Any]]) -> st.SearchStrategy[dict[Any, Any]]:
    """Each key has a place of its own among the choices, so one can be dropped without moving the rest."""
    drawn = st.tuples(*(st.tuples(st.booleans(), each) for each in choices.values()))
    return drawn.map(lambda pairs: {key: value for key, (kept, value) in zip(choices, pairs, strict=True) if kept})


def _rules(case: int, sound: bool) -> st.SearchStrategy[Rule]:
    holding = [stage for bit, stage in enumerate(STAGES) if (case - 1) >> bit & 1]
    fields: dict[str, st.SearchStrategy[Any]] = {stage: st.sampled_from(Trace) for stage in holding}
    fields |= dict.fromkeys(("rehearsal", "learning", "doubt"), st.sampled_from(_RATES))
    if sound:
        del fields[holding[0]]
        if holding[:2] != ["sensory", "short"]:
            del fields["learning"]
    return _some_of(fields).map(lambda changes: attrs.evolve(RULES[case], **changes))


def _views(things: Sequence[str], least: int, most: int) -> st.SearchStrategy[list[Seen]]:
    def distinct(seen: list[Seen]) -> list[Seen]:
        return list({stimulus(each).name: each for each in seen}.values())

    return st.lists(stimuli(things), min_size=least, max_size=most).map(distinct)


def _seconds(usual: Sequence[float], most: int) -> st.SearchStrategy[float]:
    return st.sampled_from(usual) | st.integers(1, 100 * most).map(lambda hundredths: hundredths / 100)
