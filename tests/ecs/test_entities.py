import enum

import attrs
import esper
import numpy as np
import pytest

import ecs_attention as ea
from ecs_attention.ecs.world import World


@ea.component
class Alarm(ea.Component):
    level: ea.Float = ea.column(default=0.5, within=(0, 1000))
    source: ea.Vector = ea.column()


@ea.component
class Count(ea.Component):
    value: ea.Int = ea.column()


@pytest.fixture
def world():
    with World() as world:
        yield world


def test_a_component_is_an_attrs_class_an_esper_component_and_a_row_of_columns(world):
    alarm = Alarm(level=0.1)
    entity = world.spawn(alarm)
    assert attrs.has(Alarm)
    with world.active():
        assert esper.get_component(Alarm) == [(entity, alarm)]
    world[Alarm.level][world.rows(Alarm)] *= 2
    assert alarm.level == 0.2
    alarm.source = (1, 2, 3)
    assert world[Alarm.source][world.rows_of(entity)].tolist() == [[1, 2, 3]]


def test_a_handle_survives_growth_and_never_writes_into_the_next_holder_of_its_row(world):
    alarm = Alarm(level=3)
    entity = world.spawn(alarm)
    world.entities.spawn_many(1000, Alarm(level=1))
    assert alarm.level == 3
    row = world.rows_of(entity)
    world.despawn(entity)
    successor = world.spawn(Alarm(level=8))
    assert world.rows_of(successor) == row
    alarm.level += 1
    assert (alarm.level, world.get(successor, Alarm).level) == (4, 8)


def test_arrays_from_a_handle_are_read_only(world):
    with pytest.raises(ValueError, match="read-only"):
        world.get(world.spawn(Alarm()), Alarm).source[0] = 1


@pytest.mark.parametrize("level", [-1, np.nan, 1001])
def test_a_value_out_of_limits_is_refused(level):
    with pytest.raises(ea.InputError, match=r"Alarm\.level must be from 0 to 1000"):
        Alarm(level=level)


def test_a_shared_instance_and_a_dead_entity_are_named(world):
    alarm = Alarm()
    entity = world.spawn(alarm)
    with pytest.raises(ea.InputError, match=f"Alarm already belongs to entity {entity}"):
        world.spawn(alarm)
    world.despawn(entity)
    for gone in (entity, 0, -1, 10**9):
        with pytest.raises(ea.InputError, match=f"no entity {gone}"):
            world.despawn(gone)
    world.step()
    assert len(world.rows()) == 0


def test_worlds_are_apart_and_leave_esper_as_they_found_it():
    before = esper.list_worlds(), esper.current_world
    with World() as one, World() as other:
        assert one.spawn(Count(value=1)) == other.spawn(Count(value=2)) == 1
        assert (one.get(1, Count).value, other.get(1, Count).value) == (1, 2)
        assert esper.current_world == before[1]
    assert (esper.list_worlds(), esper.current_world) == before
    with pytest.raises(RuntimeError, match="closed"):
        one.step()


def test_esper_gives_structural_changes_away_by_a_new_list(world):
    """The contract that noticing raw calls relies on."""
    with world.active():
        witness = esper.get_component(int)
        assert esper.get_component(int) is witness
        esper.create_entity()
        assert esper.get_component(int) is not witness


def test_a_whole_column_is_written_only_for_those_who_have_it(world):
    entities = [world.spawn(Alarm(level=1)), world.spawn(), world.spawn(Alarm())]
    world[Alarm.level] += 2
    assert world[Alarm.level][world.rows_of(entities)].tolist() == [3, 0, 2.5]
    world[Alarm.level] = 7
    world.remove_component(entities[0], Alarm)
    assert (world[Alarm.level][world.rows_of(entities)].tolist(), world.ids([]).tolist()) == ([0, 0, 7], [])


def test_a_choice_is_any_int_enum(world):
    mood = enum.IntEnum("Mood", ["calm", "Cross"])

    @ea.component
    class Feeling(ea.Component):
        now: ea.Choice = ea.column(choices=mood)

    assert [each.now for each in (Feeling(), Feeling(now=mood.Cross), Feeling(now="CROSS"))] == [
        "calm",
        "cross",
        "cross",
    ]


@pytest.mark.parametrize("wrong", [Alarm, [Alarm()]])
def test_what_is_no_component_spawns_nothing(world, wrong):
    for call in (
        lambda: world.spawn(wrong),
        lambda: world.spawn_many(3, wrong),
        lambda: world.add_component([], wrong),
    ):
        with pytest.raises(ea.InputError, match="component"):
            call()
    assert len(world.rows()) == 0
