"""Raw esper calls mixed with ours, between ticks and within them, against a plain model."""

from dataclasses import dataclass

import esper
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

import ecs_attention as ea
from ecs_attention.ecs.world import World


@ea.component
class Count(ea.Component):
    value: ea.Int = ea.column()


@ea.component
class Weight(ea.Component):
    value: ea.Float = ea.column()


@dataclass
class Plain:
    value: int


class Errand(ea.System):
    action = None

    def update(self, sim, dt):
        action, self.action = self.action, None
        if action:
            action()


KINDS = Count, Weight, Plain
kinds, values, picks = st.sampled_from(KINDS), st.integers(1, 99), st.integers(0, 999)
places = st.sampled_from(["between ticks", "in a system"])
anyone = precondition(lambda self: self.model)


class RawAndOwnCalls(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.world, self.model, self.gone, self.taken_off = World(), {}, [], []
        self.world.add_system(Errand())

    def teardown(self):
        self.world.close()

    def do(self, place, action):
        results = []
        if place == "in a system":
            self.world.system(Errand).action = lambda: results.append(action())
            self.world.step()
            return results[0]
        with self.world.active():
            return action()

    def pick(self, number):
        return sorted(self.model)[number % len(self.model)]

    def take_off(self, entity, *lost):
        """An instance that leaves its entity keeps its value."""
        held = [kind for kind in lost if kind in self.model[entity]]
        self.taken_off += [(self.world.get(entity, kind), self.model[entity].pop(kind)) for kind in held]

    @rule(place=places, raw=st.booleans(), given=st.dictionaries(kinds, values))
    def create(self, place, raw, given):
        make = esper.create_entity if raw else self.world.spawn
        entity = self.do(place, lambda: make(*(kind(value=value) for kind, value in given.items())))
        assert entity not in [*self.model, *self.gone]
        self.model[entity] = dict(given)

    @rule(place=places, raw=st.booleans(), kind=kinds)
    def grow(self, place, raw, kind):
        def raw_calls():
            return [esper.create_entity(kind(value=7)) for _ in range(40)]

        new = self.do(place, raw_calls if raw else lambda: self.world.spawn_many(40, kind(value=7)).tolist())
        self.model |= {entity: {kind: 7} for entity in new}

    @anyone
    @rule(place=places, number=picks, how=st.sampled_from(["own", "immediate", "deferred", "deferred and own"]))
    def delete(self, place, number, how):
        self.take_off(entity := self.pick(number), *KINDS)

        def action():
            if how != "own":
                esper.delete_entity(entity, immediate=how == "immediate")
            if "own" in how and self.world.holds(entity):
                self.world.despawn(entity)

        self.do(place, action)
        if how == "deferred":
            self.world.step()
        del self.model[entity]
        self.gone.append(entity)

    @anyone
    @rule(place=places, how=st.sampled_from(["raw", "own", "copies"]), number=picks, kind=kinds, value=values)
    def add_or_replace(self, place, how, number, kind, value):
        self.take_off(entity := self.pick(number), kind)
        add = esper.add_component if how == "raw" else self.world.add_component
        self.do(place, lambda: add([entity] if how == "copies" else entity, kind(value=value)))
        self.model[entity][kind] = value

    @anyone
    @rule(place=places, raw=st.booleans(), number=picks, kind=kinds)
    def remove(self, place, raw, number, kind):
        self.take_off(entity := self.pick(number), kind)
        self.do(place, lambda: (esper.try_remove_component if raw else self.world.remove_component)(entity, kind))

    @anyone
    @rule(place=places, source=picks, other=picks, kind=kinds)
    def move_an_instance(self, place, source, other, kind):
        source, other = self.pick(source), self.pick(other)
        if kind in self.model[source]:
            self.do(place, lambda: esper.add_component(other, esper.remove_component(source, kind)))
            self.model[other][kind] = self.model[source].pop(kind)

    @rule(place=places, kind=st.sampled_from([Count, Weight]), how=st.sampled_from(["rows", "dense", "handles"]))
    def write(self, place, kind, how):
        def action():
            if how == "rows":
                self.world[kind.value][self.world.rows(kind)] += 1
            elif how == "dense":
                with self.world.columns(kind.value) as (values,):
                    values += 1
            else:
                for _, each in esper.get_component(kind):
                    each.value += 1

        self.do(place, action)
        for held in self.model.values():
            held |= {kind: held[kind] + 1} if kind in held else {}

    @precondition(lambda self: self.gone)
    @rule(place=places, deleting=st.booleans())
    def misuse_a_dead_id(self, place, deleting):
        dead = self.gone[-1]
        with pytest.raises((ea.InputError, ea.TickError, KeyError), match=str(dead)):
            self.do(place, lambda: esper.delete_entity(dead) if deleting else esper.add_component(dead, Count()))

    @invariant()
    def all_views_match_the_model(self):
        world = self.world
        assert world.ids(world.rows()).tolist() == sorted(self.model)
        assert not world.holds(self.gone).any()
        for kind in KINDS:
            expected = [(entity, held[kind]) for entity, held in sorted(self.model.items()) if kind in held]
            assert [(entity, each.value) for entity, each in world.each(kind)] == expected
            if kind is not Plain:
                rows = world.rows(kind)
                assert list(zip(world.ids(rows), world[kind.value][rows], strict=True)) == expected
        lacking = [entity for entity, held in sorted(self.model.items()) if Count in held and Weight not in held]
        assert world.ids(world.rows(Count, without=Weight)).tolist() == lacking
        assert [each.value for each, _ in self.taken_off] == [value for _, value in self.taken_off]


TestRawAndOwnCalls = RawAndOwnCalls.TestCase
TestRawAndOwnCalls.settings = settings(max_examples=100, stateful_step_count=30)
