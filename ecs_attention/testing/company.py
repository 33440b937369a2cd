"""A history lived again in the middle of a batch, between two memories with other rules and other lives."""

from collections.abc import Sequence

from ecs_attention.models.memory.long_term import checked_uncertainty
from ecs_attention.models.memory.rules import RULES, Rule
from ecs_attention.remembering.lone import LoneMemory, MemoryBatch, Stimulus, View, stimulus
from ecs_attention.remembering.rule_sets import RuleSet
from ecs_attention.testing.step_records import Attend, Encode, Retrieve, See, Step

_FORGETFUL = RuleSet(
    cases=dict.fromkeys(RULES, Rule(long="decay", rehearsal=7, doubt=1)),
    sensory_capacity=2,
    short_capacity=1,
    long_duration=3,
)
_RETENTIVE = RuleSet(decay="power", displacement="oldest", short_capacity=20, short_dwell=0, covert=1)
_STRANGER = Stimulus("a thing that only the others meet")
_MIDDLE = 1


class Company:
    """It follows a lone memory, but only as far as it is asked to."""

    def __init__(self, followed: LoneMemory) -> None:
        self._followed, self._lived = followed, 0
        self._batch: MemoryBatch | None = None

    def after(self, history: Sequence[Step]) -> tuple[MemoryBatch, int]:
        """The batch, and the row of the memory that lived the history."""
        if self._batch is None or len(history) < self._lived:
            self._batch, self._lived = MemoryBatch([_FORGETFUL, self._followed.rules, _RETENTIVE]), 0
        for name in self._followed.batch.things[1:]:  # in the same order, which settles exact ties
            self._batch.id_of(name)
        for step in history[self._lived :]:
            _live(self._batch, step)
        self._lived = len(history)
        return self._batch, _MIDDLE


def _live(batch: MemoryBatch, step: Step) -> None:
    crowded = [*step.view.stimuli, _STRANGER]
    views = [View(crowded, [_STRANGER.name]), step.view, View(crowded, [each.name for each in crowded])]
    if isinstance(step, See):
        batch.snapshot(views)
    elif isinstance(step, Attend):
        batch.fixate(views, step.seconds)
    elif isinstance(step, Encode):
        batch.encode([_STRANGER, stimulus(step.thing), _STRANGER], float(checked_uncertainty(step.uncertainty)))
    elif isinstance(step, Retrieve):
        batch.retrieve([_STRANGER.name, stimulus(step.thing).name, stimulus(step.thing).name])
    else:
        batch.wait(step.seconds)
