"""Adding, replacing and removing systems, and what happens when one goes wrong."""

from dataclasses import dataclass

import esper
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ecs_attention as ea
from ecs_attention.ecs import esper_state
from ecs_attention.ecs.world import World
from ecs_attention.models.gaze.aims import Reason
from ecs_attention.simulation import BUILT_IN
from tests.ecs.test_world import system
from tests.scenes import watch


@ea.component
class Alarm(ea.Component):
    level: ea.Float = ea.column(default=0.5)


@dataclass
class Label:
    text: str = ""


def names(world):
    return [type(each).__name__ for each in world.systems]


@given(st.floats(0.001, 3), st.sampled_from([7, 30, 60, 144]), st.integers(0, 20))
def test_a_slow_system_runs_at_each_multiple_and_its_steps_add_up_to_the_time(every, rate, late):
    calls = []

    class Slow(ea.System):
        def update(self, sim, dt):
            calls.append((sim.time, dt))

    with World(rate=rate) as world:
        world.run(late / rate)
        world.add_system(Slow(), every=every)
        world.run(7)
    times, steps = np.array(calls).T
    assert times[0] == late / rate
    np.testing.assert_allclose(times[1:], times[:-1] + steps[:-1])
    assert ((times[1:] + 1e-7) % max(every, 1 / rate) < 1 / rate + 1e-7).all()
    assert (steps < every + 1 / rate).all()
    assert times[-1] + steps[-1] >= late / rate + 7 - 1e-9


def test_a_class_statement_gives_defaults_that_add_system_overrides(new_sim):
    class Early(ea.System, before=ea.MemorySystem, every=0.5):
        runs = 0

        def update(self, sim, dt):
            self.runs += 1

    one, other = new_sim(), new_sim()
    one.add_system(Early())
    other.add_system(Early(), before=ea.VisionSystem, every=0.1)
    for sim in (one, other):
        sim.run(1)
    assert [(names(sim).index("Early"), sim.system(Early).runs) for sim in (one, other)] == [(2, 2), (0, 10)]


def test_a_replacement_takes_the_place_and_the_name_of_a_built_in_system(new_sim):
    sim = new_sim("pub")

    class Drowsy(ea.System):
        def update(self, sim, dt):
            sim[ea.Blink.eyelid][sim.rows(ea.Blink)] = 0.25

    place = names(sim).index("BlinkSystem")
    sim.replace_system(ea.BlinkSystem, Drowsy())
    sim.add_system(system("Next", id)(), after=ea.BlinkSystem)
    run = watch(sim, 2)
    assert names(sim)[place : place + 2] == ["Drowsy", "Next"]
    assert (len(run.events("blink")), set(run.eyelid.ravel())) == (0, {0.25})
    with pytest.raises(ea.InputError, match="no BlinkSystem among"):
        sim.system(ea.BlinkSystem)


@pytest.mark.parametrize("kind", BUILT_IN)
def test_any_built_in_system_can_be_removed_in_mid_run_and_put_back(new_sim, kind):
    sim = new_sim("street", agents=20)
    sim.run(0.5)
    sim.remove_system(kind)
    late = sim.add_crowd(count=40, area=[[-20, 4], [20, 4], [20, 7], [-20, 7]])
    sim.run(1.5)
    last = watch(sim, 0.5)
    assert kind.__name__ not in names(sim)
    assert np.isfinite(last.yaw).all()
    assert (len(last.events("blink")) == 0) == (kind is ea.BlinkSystem)
    if kind in (ea.VisionSystem, ea.SaliencySystem, ea.AttentionSystem, ea.GazeSystem):
        assert Reason.SALIENCE not in last.fixations["reason"][np.isin(last.fixations["agent"], late)]
    sim.inspect(sim.agents[0])
    sim.add_system(kind(), before=BUILT_IN[BUILT_IN.index(kind) + 1] if kind is not BUILT_IN[-1] else None)
    assert len(watch(sim, 2).looks) > 60


def test_plain_processors_get_what_they_ask_for_however_they_are_added():
    calls = []

    class Bare(esper.Processor):
        def process(self):
            calls.append(())

    class Timed(esper.Processor):
        def process(self, dt):
            calls.append((dt,))

    class Anything(esper.Processor):
        def process(self, *arguments):
            calls.append(arguments)

    with World(rate=10) as world:
        world.add_system(Timed(), every=0.2)
        with world.active():
            esper.add_processor(Bare())
            esper.add_processor(Anything(), priority=5)
        world.step()
        assert calls == [(0.2,), (world, 0.1), ()]
        with world.active():
            esper.remove_processor(Bare)
            esper.add_processor(Timed())
        with pytest.raises(ea.InputError, match="already a Timed"):
            world.step()
        world.step()
        with world.active():
            esper.remove_processor(Timed)
        assert "Timed" not in names(world)


def test_a_system_s_subscriptions_end_with_it():
    heard = []

    class Listener(ea.System):
        def added(self, sim):
            sim.subscribe("hiss", lambda events: heard.append("hiss"))

        @ea.on("bang", "crash")
        def hear(self, sim, events):
            heard.append((sim.tick, events["agent"].tolist()))

        def close(self):
            heard.append("closed")

    with World() as world:
        world.add_system(Listener())
        for _ in range(2):
            world.emit("bang", [1, 2])
            world.emit("hiss", 3)
            world.step()
            assert world.events.of("hiss")["agent"].tolist() == [3]
            if world.systems:
                world.remove_system(Listener)
    assert heard == [(1, [1, 2]), "hiss", "closed"]


def share_an_instance(sim):
    alarm = Alarm()
    for _ in range(2):
        esper.create_entity(alarm, Label())
    esper.create_entity(Alarm(level=9))


MISTAKES = {
    "ZeroDivisionError: division by zero": lambda sim: 1 / 0,
    "there is no entity 9999": lambda sim: sim.get(9999, Alarm),
    "there is no entity 9998": lambda sim: esper.add_component(9998, ea.Transform()),
    "esper.delete_entity: there is no entity 9997": lambda sim: esper.delete_entity(9997),
    "the entity has no Alarm component": lambda sim: esper.component_for_entity(1, Alarm),
    "this Alarm already belongs to entity": share_an_instance,
    "RuntimeError: a simulation cannot be stepped from within": lambda sim: sim.step(),
    "IndexError": lambda sim: ea.kernel(lambda values: values[10**6])(sim[Alarm.level]),
    "'Label' has no columns": lambda sim: sim.rows(Label),
    "an event 'bang' takes entity ids": lambda sim: sim.emit("bang", [1, 2], [1, 2, 3]),
    "a run cannot be saved within a tick": lambda sim: sim.save("never.ckpt"),
}


@pytest.mark.parametrize("message", MISTAKES)
def test_a_failing_system_is_named_and_the_run_goes_on_as_if_it_were_not_there(new_sim, message):
    sim, twin, ticks = new_sim("pub"), new_sim("pub"), []
    sim.run(0.5)
    sim.after_each_tick(lambda: ticks.append(sim.tick))
    sim.add_system(system("Faulty", MISTAKES[message])(), after=ea.SaliencySystem)
    with pytest.raises(ea.TickError, match=f"Faulty failed at 0.500 s: {message}"):
        sim.run(1)
    assert ticks == [16]
    sim.remove_system(type(sim.systems[2]))
    sim.run(44 / 30)
    twin.run(2)
    for kind in (ea.Gaze, ea.Blink):
        for column in kind.columns.values():
            np.testing.assert_array_equal(sim[column][sim.rows(kind)], twin[column][twin.rows(kind)])
    for kind in (ea.Transform, Alarm):
        assert [entity for entity, _ in sim.each(kind)] == sim.ids(sim.rows(kind)).tolist()


def test_an_error_gives_its_place_and_its_cause_and_names_every_system_that_failed():
    with World() as world:
        world.add_system(system("First", lambda sim: [][0])())
        world.add_system(system("Second", lambda sim: {}["key"])())
        with pytest.raises(ea.TickError, match=r"First.*\(test_systems.py, line \d+\)") as raised:
            world.step()
    assert isinstance(raised.value.__cause__, IndexError)
    assert "Second failed" in raised.value.__notes__[0]


@pytest.mark.parametrize("where", ["system", "subscriber"])
def test_an_interrupt_stays_itself_and_the_tick_is_still_completed(where):
    def interrupt(_):
        raise KeyboardInterrupt

    with World() as world:
        calls = []
        world.add_system(system("First", interrupt if where == "system" else id)())
        world.add_system(system("Second", lambda sim: sim.emit("done", 1))())
        world.subscribe("done", interrupt if where == "subscriber" else id)
        world.subscribe("done", calls.append)
        with pytest.raises(KeyboardInterrupt):
            world.step()
        assert (world.tick, len(calls)) == (1, 1)


def test_a_system_that_cannot_be_added_changes_nothing(sim):
    class Needy(ea.System):
        def added(self, sim):
            sim.entity("bell")

    class Misspelt(Needy):
        def updat(self, sim, dt):
            pass

    before = sim.systems
    refusals = {
        "Needy failed.*nothing is named 'bell'": lambda: sim.replace_system(ea.GazeSystem, Needy()),
        "Misspelt needs an update": lambda: sim.add_system(Misspelt()),
        "GazeSystem must run in every tick": lambda: sim.replace_system(ea.GazeSystem, ea.GazeSystem(), every=1),
        "already a BlinkSystem": lambda: sim.replace_system(ea.GazeSystem, ea.BlinkSystem()),
        "every must be": lambda: sim.add_system(Needy(), every=0),
        "named by its class": lambda: sim.add_system(Needy(), after="GazeSystem"),
        "no Needy among": lambda: sim.remove_system(Needy),
    }
    for message, call in refusals.items():
        with pytest.raises(ea.InputError, match=message):
            call()
        assert sim.systems == before


def test_a_failure_on_despawning_is_named_and_the_entity_still_goes():
    class Clingy(ea.System):
        def despawning(self, sim, rows):
            raise ValueError("stay")

    with World() as world:
        world.add_system(Clingy())
        with pytest.raises(ea.TickError, match=r"Clingy failed.*stay"):
            world.despawn(world.spawn())
        assert len(world.rows()) == 0


def test_what_we_use_of_esper_s_insides_is_as_we_take_it():
    with World() as world, world.active():
        esper_state.set_next_id(7)
        entity, processor = esper.create_entity(), system("Any", id)()
        esper.add_component(entity, label := Label(), type_alias=object)
        esper.add_processor(processor)
        assert (entity, esper_state.next_id(), esper.create_entity()) == (7, 8, 8)
        assert (esper_state.components(7), esper_state.processors()) == ({object: label}, [processor])
        esper.delete_entity(3)
        assert esper_state.drop_false_deletions() == [3]
        with pytest.raises(KeyError):
            esper.add_component(4, Label())
        esper_state.drop_false_holders()
        esper.clear_cache()
        assert esper.get_component(Label) == []


@pytest.mark.parametrize("how", ["between ticks", "in a tick", "raw"])
@pytest.mark.parametrize("together", [False, True])
def test_a_farewell_may_delete_and_spawn(how, together):
    class Heirs(ea.System):
        def despawning(self, sim, rows):
            farewells.extend(sim.ids(rows).tolist())
            for partner in sim[Alarm.level][rows].astype(int):
                sim.despawn(partner) if sim.holds(partner) else sim.spawn(Label("heir"))

    with World() as world:
        farewells, pair, bystander = [], [world.spawn(Alarm(level=level)) for level in (2, 1)], world.spawn()
        world.add_system(Heirs())
        doomed = pair[: 1 + together]
        if how == "in a tick":
            world.add_system(system("Reaper", lambda sim: sim.despawn(doomed))())
        with world.active():
            for entity in doomed * (how == "raw"):
                esper.delete_entity(entity, immediate=True)
        if how == "between ticks":
            world.despawn(doomed)
        world.step()
        assert farewells == pair
        assert world.ids(world.rows()).tolist() == [bystander, *(entity for entity, _ in world.each(Label))]
        assert len(world.each(Label)) == (not together)


def test_every_system_is_closed_though_one_fails_and_its_watchers_go_with_it():
    calls = []

    class Leaky(ea.System):
        def added(self, sim):
            self.close = 2.0
            sim.after_each_tick(lambda: calls.append("watched"))

        def close(self):
            raise OSError("disk")

    world = World()
    world.add_system(Leaky())
    world.step()
    with pytest.raises(ea.TickError, match=r"Leaky failed.*disk"):
        world.remove_system(Leaky)
    world.step()
    world.add_system(Leaky())
    world.add_system(type("Tidy", (ea.System,), {"close": lambda _: calls.append("closed")})())
    with pytest.raises(ea.TickError, match="Leaky failed"):
        world.close()
    assert calls == ["watched", "closed"]


def test_what_a_system_equips_is_a_default_and_what_the_user_does_is_not(new_sim):
    class Alarming(ea.System):
        def added(self, sim):
            sim.equip(Alarm())

    sim = new_sim("pub")
    sim.equip(Alarm(level=3))
    sim.add_system(Alarming())
    sim.add_crowd(count=1, position=[0, 0])
    assert set(sim[Alarm.level][sim.rows_of(sim.agents)]) == {3}
    with pytest.warns(ea.InputWarning, match="add_component replaces"):
        sim.equip(Alarm(level=4))
    with pytest.raises(ea.InputError, match="has a Blink already"):
        sim.equip(ea.Blink(rate=3))
