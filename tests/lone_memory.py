"""One agent's memory kernels with no world around them."""

import numpy as np

import ecs_attention as ea
from ecs_attention.ecs.events import EVENT, Log
from ecs_attention.models.memory.encoding import encode_all
from ecs_attention.models.memory.rules import RULES, rule_table
from ecs_attention.models.memory.stages import ENTRY, Minds
from ecs_attention.models.memory.waiting import wait_all
from ecs_attention.models.vision.percepts import blank_percepts

_ROWS = np.zeros(1, np.int64)


class LoneMemory:
    def __init__(self, rules=RULES, **parameters):
        self.memory, self.rules, self.log = ea.Memory(**parameters), rule_table(rules), Log(EVENT)
        capacities = self.memory.sensory_capacity, self.memory.short_capacity, self.memory.long_capacity
        self.minds = Minds(self.memory.record(), tuple(np.zeros((1, each), ENTRY) for each in capacities))

    def see(self, entities, attended=(), seconds=np.inf):
        """A snapshot, in which an object is as many pixels as its id, after which the gaze stays for some seconds."""
        percepts = blank_percepts(1)
        percepts.summaries["stimuli"] = len(entities)
        stimuli = percepts.stimuli[0, : len(entities)]
        stimuli["entity"] = stimuli["pixels"] = sorted(entities)
        stimuli["recognised"], stimuli["attended"] = True, np.isin(stimuli["entity"], list(attended))
        row_of = np.zeros(100, np.int64)
        encode_all(self.minds, _ROWS, _ROWS, percepts, row_of, ea.Transform().record(), self.log.sink(1000))
        self.memory.focus_until = self.memory.time + seconds

    def wait(self, seconds):
        wait_all(self.minds, _ROWS, _ROWS, self.rules, self.memory.time + seconds, self.log.sink(100_000))

    def stage(self, stage):
        return self.minds.stages[stage][0, : self.memory.counts[stage]]

    def held(self):
        return [self.stage(stage)["entity"].tolist() for stage in range(3)]
