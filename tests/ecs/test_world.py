import esper
import numpy as np
import pytest
from scipy import stats

import ecs_attention as ea
from ecs_attention.ecs.world import World


def system(name, action):
    return type(name, (ea.System,), {"update": lambda self, sim, dt: action(sim)})


def test_systems_run_in_the_order_asked_for_and_are_timed():
    calls = []
    first, second, third, fourth = (system(name, lambda sim, name=name: calls.append(name)) for name in "abcd")
    with World() as world:
        world.add_system(second())
        world.add_system(fourth())
        world.add_system(first(), before=second)
        world.add_system(third(), after=second)
        world.step()
        with world.active():
            esper.process(world, 0.1)
        assert "".join(calls) == "abcdabcd"
        assert set(world.timings) == set("abcd")
        assert min(world.timings.values()) > 0


def test_order_errors_name_the_systems(sim):
    mine, absent = system("Mine", id), system("Absent", id)
    with pytest.raises(ea.InputError, match=r"no Absent among.*VisionSystem"):
        sim.add_system(mine(), after=absent)
    with pytest.raises(ea.InputError, match="Mine cannot run after GazeSystem and before VisionSystem"):
        sim.add_system(mine(), after=ea.GazeSystem, before=ea.VisionSystem)
    with pytest.raises(ea.InputError, match="already a BlinkSystem"):
        sim.add_system(ea.BlinkSystem())


def test_a_despawn_within_a_tick_waits_for_its_end():
    with World() as world:
        entity, seen = world.spawn(), []
        world.add_system(system("Remover", lambda sim: sim.despawn([entity, entity]))())
        world.add_system(system("Counter", lambda sim: seen.append(len(sim.rows())))())
        world.step()
        assert (seen, len(world.rows())) == ([1], 0)


def test_subscribers_get_their_kind_of_event_until_they_stop():
    with World() as world:
        heard = []
        world.add_system(system("Noisy", lambda sim: (sim.emit("bang", [4, 5], 9), sim.emit("hiss", 6)))())
        stop = world.subscribe("bang", lambda events: heard.append(events[["time", "agent", "target"]].tolist()))
        world.run(2 / 30)
        stop()
        world.step()
    assert heard == [[(0, 4, 9), (0, 5, 9)], [(1 / 30, 4, 9), (1 / 30, 5, 9)]]


def test_random_numbers_depend_on_seed_entity_tick_and_purpose_alone():
    entities = np.arange(1, 5001)
    with World(seed=1) as world, World(seed=1) as twin, World(seed=2) as other:
        numbers = world.random("a", entities)
        assert twin.random("a", entities[::-7]).tolist() == numbers[::-7].tolist()
        twin.step()
        unrelated = [twin.random("a", entities), other.random("a", entities), world.random("b", entities)]
    assert stats.kstest(numbers, "uniform").pvalue > 0.01
    assert abs(np.corrcoef([numbers, np.roll(numbers, 1), *unrelated]) - np.eye(5)).max() < 0.05
