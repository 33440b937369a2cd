"""Checking a rule set in one call."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import hypothesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from ecs_attention.errors import InputError
from ecs_attention.remembering.rule_sets import RuleSet, checked_rules
from ecs_attention.testing.states import Invariant
from ecs_attention.testing.step_records import Step
from ecs_attention.testing.stories import BrokenInvariant
from ecs_attention.testing.strategies import histories as any_histories
from ecs_attention.testing.strategies import stage_parameters
from ecs_attention.testing.tidying import tidied
from ecs_attention.testing.trials import INVARIANTS, chosen, replay

EXAMPLES = 200


def check_rules(
    rules: RuleSet,
    *,
    invariants: Iterable[Invariant] = INVARIANTS,
    also: Iterable[Invariant] = (),
    without: Iterable[Invariant | str] = (),
    histories: st.SearchStrategy[Sequence[Step]] | None = None,
    vary: bool = True,
    examples: int = EXAMPLES,
    seed: int = 0,
) -> None:
    """Try a rule set on many histories, and raise `BrokenInvariant` with a short one that breaks an invariant.

    Unless `vary` is false, the stage parameters that the rule set does not name vary too.
    """
    __tracebackhide__ = True
    checks = chosen(invariants, also, without)

    @hypothesis.seed(seed)
    @search_settings(examples)
    @given(
        variations(rules) if vary else st.just(checked_rules(rules)),
        any_histories() if histories is None else histories,
    )
    def keeps_its_invariants(varied: RuleSet, history: Sequence[Step]) -> None:
        replay(varied, history, invariants=checks)

    # Joined steps might be none that the caller's own strategy would draw.
    tell_failure(keeps_its_invariants, lambda broken: tidied(broken, checks) if histories is None else broken)


def variations(rules: RuleSet) -> st.SearchStrategy[RuleSet]:
    """A rule set, with other values for the stage parameters that it does not name."""
    return stage_parameters(without=checked_rules(rules).parameters).map(lambda drawn: rules.replace(**drawn))


def search_settings(examples: int, **more: Any) -> settings:
    """The same search whatever profile is loaded, and nothing kept between runs."""
    if not isinstance(examples, int) or examples < 1:
        raise InputError(f"examples must be a whole number, 1 or more, not {examples!r}")
    return settings(
        max_examples=examples,
        deadline=None,
        database=None,
        derandomize=False,
        print_blob=False,
        report_multiple_bugs=False,
        phases=(Phase.generate, Phase.shrink),
        suppress_health_check=list(HealthCheck),
        **more,
    )


def tell_failure(
    search: Callable[[], object], tidy: Callable[[BrokenInvariant], BrokenInvariant] = lambda broken: broken
) -> None:
    """Without Hypothesis's notes and frames, which say the same less clearly."""
    __tracebackhide__ = True
    try:
        search()
    except BrokenInvariant as found:
        broken = tidy(found)
        broken.__notes__ = []
        raise broken.with_traceback(None) from broken.__cause__
