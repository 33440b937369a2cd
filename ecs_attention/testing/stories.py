"""A failure, told for a person to read."""

import traceback
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NoReturn

from ecs_attention.remembering.rule_sets import RuleSet
from ecs_attention.testing.states import Change, State
from ecs_attention.testing.step_records import Step


class BrokenInvariant(AssertionError):
    """It prints as its story, and then its script."""

    def __init__(
        self,
        invariant: str,
        reason: str,
        rules: RuleSet,
        changes: Sequence[Change] = (),
        write_script: Callable[[], str] = str,
    ) -> None:
        super().__init__(invariant, reason)
        self.invariant, self.reason, self.rules = invariant, reason, rules
        self._changes, self._write_script = tuple(changes), write_script

    @property
    def steps(self) -> list[Step]:
        return [change.step for change in self._changes]

    @property
    def story(self) -> str:
        parts = f"Broken: {self.invariant}\nWhy: {self.reason}\nRules: {self.rules!r}", _table(self._changes)
        return "\n\n".join(filter(None, parts))

    @cached_property
    def script(self) -> str:
        """Python that fails in the same way."""
        return self._write_script()

    def __str__(self) -> str:
        return f"{self.story}\n\nTo see it again, run:\n\n{self.script}" if self.script else self.story


def reason_for(error: Exception) -> str:
    """An assert's message, or else the line that it stands on."""
    message = str(error).partition("\n")[0]
    if not isinstance(error, AssertionError):
        return f"it raised {type(error).__name__}: {message}"
    return message or traceback.extract_tb(error.__traceback__)[-1].line or "an assert failed"


def fail(broken: BrokenInvariant, cause: Exception) -> NoReturn:
    """Call it outside any `except`. To Hypothesis all failures are then one, and it shrinks to the simplest."""
    __tracebackhide__ = True
    raise broken from cause


def _table(changes: Sequence[Change]) -> str:
    if not changes:
        return ""
    rows = [("step", "until", "sensory traces", "short-term", "long-term")]
    rows += [(str(change.step), f"{change.time:g} s", *_contents(change)) for change in changes]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  " + "   ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _contents(state: State) -> tuple[str, str, str]:
    """Each thing with its trace."""
    sensory, short, long = (
        ", ".join(f"{thing} {held[thing].trace:.2f}" if thing in held else str(thing) for thing in state.stored[stage])
        for stage, held in state.stages().items()
    )
    return sensory or "-", short or "-", long or "-"
