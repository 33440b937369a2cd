"""A Hypothesis state machine over one memory, to be subclassed."""

from collections.abc import Callable, Sequence
from functools import partial, wraps
from typing import Any, ClassVar

import hypothesis
from hypothesis import stateful
from hypothesis import strategies as st

from ecs_attention.errors import InputError
from ecs_attention.remembering.rule_sets import RuleSet
from ecs_attention.testing import strategies
from ecs_attention.testing.checking import search_settings, tell_failure, variations
from ecs_attention.testing.scripts import Script
from ecs_attention.testing.states import Change, Invariant, State
from ecs_attention.testing.step_records import Step
from ecs_attention.testing.stories import BrokenInvariant, fail, reason_for
from ecs_attention.testing.trials import INVARIANTS, Trial, chosen, error_of

_MARKERS = stateful.RULE_MARKER, stateful.INITIALIZE_RULE_MARKER, stateful.INVARIANT_MARKER
_Call = tuple[str, dict[str, Any]]


@st.composite
def _rules_of_machine(draw: st.DrawFn) -> RuleSet:
    machine: MemoryMachine = draw(st.runner())
    rules = machine.memory_rules
    if isinstance(rules, st.SearchStrategy):
        return draw(rules)
    return draw(variations(rules)) if machine.vary else rules


class MemoryMachine(stateful.RuleBasedStateMachine):
    """Add steps with Hypothesis's `@rule`, acting through `self.do`, and invariants with its `@invariant`,
    reading `self.now`."""

    memory_rules: ClassVar[RuleSet | st.SearchStrategy[RuleSet]] = RuleSet()
    memory_invariants: ClassVar[Sequence[Invariant]] = INVARIANTS
    memory_steps: ClassVar[st.SearchStrategy[Step]] = strategies.steps()
    vary: ClassVar[bool] = True  # the stage parameters that a single rule set does not name

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        _route_through_call(cls)
        # The story explains a failure. Hypothesis's own explanation is slow, and points into the kit.
        usual = cls.TestCase.settings
        phases = [phase for phase in usual.phases if phase is not hypothesis.Phase.explain]
        cls.TestCase.settings = hypothesis.settings(usual, phases=phases)

    def __init__(self) -> None:
        super().__init__()
        self._trial: Trial | None = None
        self._calls: list[_Call] = []
        # Hypothesis runs initializers in any order, but a subclass's need the memory that `begin` makes.
        initializers = self._initialize_rules_to_run
        self._later = [each for each in initializers if each.function.__name__ != "begin"]
        self._initialize_rules_to_run = [each for each in initializers if each not in self._later]

    @classmethod
    def check(cls, *, examples: int = 50, steps: int = 20, seed: int = 0) -> None:
        """Run it. `TestCase` works too, with Hypothesis's own settings."""
        __tracebackhide__ = True
        settings = search_settings(examples, stateful_step_count=steps)
        seeded: Any = hypothesis.seed(seed)(lambda: cls())
        tell_failure(partial(stateful.run_state_machine_as_test, seeded, settings=settings))

    @property
    def now(self) -> State:
        """What memory holds. After any step it is a `Change`."""
        return self._begun().now

    def do(self, step: Step) -> Change:
        """Take a step, and check `memory_invariants`."""
        return self._begun().do(step)

    def call(self, method: str, /, **arguments: Any) -> Any:
        """Call a method on the record, so that its failure can be told and made again."""
        __tracebackhide__ = True
        self._calls.append((method, arguments))
        results = []
        if error := error_of(lambda: results.append(getattr(self, method)(**arguments))):
            if self._trial is None:
                raise error
            script = partial(_script, type(self), self._calls)
            fail(BrokenInvariant(method, reason_for(error), self._trial.rules, self._trial.changes, script), error)
        return results[0]

    @stateful.initialize(rules=_rules_of_machine())
    def begin(self, rules: RuleSet) -> None:
        self._trial = Trial(rules, chosen(type(self).memory_invariants))
        self._initialize_rules_to_run += self._later

    # One rule for all five steps, since Hypothesis shrinks a choice among many rules poorly.
    @stateful.rule(step=st.runner().flatmap(lambda machine: machine.memory_steps))
    def take(self, step: Step) -> None:
        self.do(step)

    def _begun(self) -> Trial:
        if self._trial is None:
            raise InputError("the machine has no memory yet: take first steps in an @initialize method")
        return self._trial


def _route_through_call(machine: type[MemoryMachine]) -> None:
    """Hypothesis offers no hook around a rule or an invariant, so the function that it has noted is replaced."""
    for kind in machine.__mro__:
        for name, member in vars(kind).items():
            for noted in filter(None, (getattr(member, marker, None) for marker in _MARKERS)):
                object.__setattr__(noted, "function", _routed(name, member))


def _routed(name: str, method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method, updated=())
    def routed(machine: Any, /, **arguments: Any) -> Any:
        __tracebackhide__ = True
        return machine.call(name, **arguments) if isinstance(machine, MemoryMachine) else method(machine, **arguments)

    return routed


def _script(machine: type[MemoryMachine], calls: Sequence[_Call]) -> str:
    script = Script()
    lines = [f"machine = {script.code_of(machine)}()"]
    for method, arguments in calls:
        given = "".join(f", {name}={script.code_of(value)}" for name, value in arguments.items())
        lines.append(f"machine.call({method!r}{given})")
    return script.text("\n".join(lines))


_route_through_call(MemoryMachine)
