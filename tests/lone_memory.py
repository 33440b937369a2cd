"""One agent's memory kernels with no world around them."""

import numpy as np

import ecs_attention as ea
from ecs_attention.ecs.events import EVENT, Log
from ecs_attention.models.memory.encoding import encode_all
from ecs_attention.models.memory.rules import RULES
from ecs_attention.models.memory.stages import ENTRY, Minds
from ecs_attention.models.memory.waiting import wait_all
from ecs_attention.models.vision.percepts import blank_percepts
from ecs_attention.remembering.rule_sets import RuleBook

_ROWS = np.zeros(1, np.int64)


class LoneMemory:
    def __init__(self, rules=RULES, **parameters):
        self.memory, book, self.log = ea.Memory(**parameters), RuleBook(), Log(EVENT)
        self.memory.rule_set = book.add(ea.RuleSet(cases=rules))
        capacities = self.memory.sensory_capacity, self.memory.short_capacity, self.memory.long_capacity
        self.minds = Minds(
            _ROWS, self.memory.record(), tuple(np.zeros((1, each), ENTRY) for each in capacities), book.rules, book.laws
        )
        self.wait(0.0)

    def see(self, entities, attended=(), seconds=np.inf):
        """A snapshot, in which an object is as many pixels as its id, after which the gaze stays for some seconds."""
        percepts = blank_percepts(1)
        percepts.summaries["stimuli"] = len(entities)
        stimuli = percepts.stimuli[0, : len(entities)]
        stimuli["entity"] = stimuli["pixels"] = sorted(entities)
        stimuli["recognised"], stimuli["attended"] = True, np.isin(stimuli["entity"], list(attended))
        row_of = np.zeros(100, np.int64)
        encode_all(self.minds, _ROWS, percepts, row_of, ea.Transform().record(), self.log.sink(1000))
        self.memory.focus_until = self.memory.time + seconds

    def wait(self, seconds):
        wait_all(self.minds, _ROWS, self.memory.time + seconds, self.log.sink(100_000))

    def stage(self, stage):
        return self.minds.stages[stage][0, : self.memory.counts[stage]]

    def held(self):
        return [self.stage(stage)["entity"].tolist() for stage in range(3)]
