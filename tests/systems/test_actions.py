import numpy as np
import pytest

import ecs_attention as ea
from tests.scenes import EYES, INCURIOUS, add_agent, causes, toward, watch

CATCH = ea.Action(feature="ball", when="approaching", do="catch")


@pytest.mark.parametrize("seed", range(3))
def test_gillies_s_figure_6_a_ball_is_caught_but_not_one_from_behind(new_sim, seed):
    sim = new_sim("catch", seed=seed)
    catcher, ball = sim.entity("catcher"), sim.entity("red-ball")
    run = watch(sim, 6)
    assert run.events("caught")[["agent", "target"]].tolist() == [(catcher, ball)]
    assert ("action", "catch") in causes(
        sim, run.looks[(run.looks["agent"] == catcher) & (run.looks["target"] == ball)]
    )
    assert np.linalg.norm(sim.get(ball, ea.Transform).position - (0, 2, 1.3)) < 0.6
    assert sim.get(sim.entity("blue-ball"), ea.Transform).position[2] == pytest.approx(0.11)
    sim.despawn(catcher)
    sim.step()
    assert not sim.has("red-ball")


def throw(sim, degrees, to=(0.3, 0, 1.3), seconds=1.2):
    flight = {"to": to, "seconds": seconds, "at": 1}
    return sim.add_object(type="ball", shape="sphere", size=0.22, position=toward(degrees, 8, 1.2), throw=flight)


@pytest.mark.parametrize("rate", [15, 60])
@pytest.mark.parametrize(
    ("degrees", "keys", "outcome"),
    [
        (0, {}, ["acted", "caught"]),
        (35, {}, ["acted", "caught"]),
        (180, {}, []),
        (0, {"to": (0, 4, 1.3)}, []),
        (0, {"to": (0, 1.2, 1.3)}, ["acted", "missed"]),
        (0, {"to": (0, 0, 3)}, ["acted", "missed"]),
    ],
)
def test_a_catch_needs_a_ball_that_is_seen_to_approach_and_comes_in_reach(new_sim, rate, degrees, keys, outcome):
    sim = new_sim(rate=rate)
    throw(sim, degrees, **keys)
    add_agent(sim, **INCURIOUS)
    sim.add_action(CATCH)
    run = watch(sim, 4)
    assert [kind for kind in ("acted", "caught", "missed") for _ in run.events(kind)] == outcome


def test_a_throw_passes_through_its_point_on_time(sim):
    ball = throw(sim, 0, seconds=1)
    sim.run(1.5)
    assert sim.get(ball, ea.Transform).position[2] == pytest.approx(1.25 + 9.81 / 8, abs=0.01)
    sim.run(0.5)
    assert sim.get(ball, ea.Transform).position == pytest.approx((0.3, 0, 1.3), abs=0.01)


def test_a_user_s_own_action_plays_its_clip_for_those_who_have_it_once_for_each_target(sim):
    flag = sim.add_object(type="flag", shape="box", position=toward(20, 6))
    patriot, _ = (add_agent(sim, position=(0, y)) for y in (0, 1))
    salute, done = ea.Clip({0: {"right_arm": 90}, 1: {"right_arm": 120}}), []
    action = ea.Action(
        name="saluted",
        feature="flag",
        clip=salute,
        when=lambda sim, agents, targets: sim.time > 1,
        do=lambda sim, agents, targets: done.append(
            (agents.tolist(), targets.tolist(), sim.get(patriot, ea.Playing).ends - sim.time)
        ),
    )
    sim.add_action(action, patriot)
    sim.monitor(sim.agents, flag, every=1)
    assert len(watch(sim, 8).events("saluted")) == 1
    assert done == [([patriot], [flag], pytest.approx(1))]
    sim.remove_action(action)
    sim.add_action(ea.Action(feature="flag", do="play", clip="wave", again=3, name="waved"))
    assert 4 <= len(watch(sim, 8).events("waved")) <= 6


@pytest.mark.parametrize(("heading", "distance", "reads"), [(180, 5, True), (0, 5, False), (180, 9, False)])
def test_reading_takes_a_look_of_some_length_from_the_front_and_near(sim, heading, distance, reads):
    sim.add_object(type="sign", shape="box", size=[0.1, 1, 1], position=toward(20, distance), heading=heading)
    action = {"feature": "sign", "when": "facing", "within": 7, "dwell": 1, "do": "play", "clip": "point"}
    add_agent(sim, actions=[action], **INCURIOUS)
    times = watch(sim, 4).events("acted")["time"]
    assert (len(times), all((times > 1.1) & (times < 2.2))) == (reads, True)


def test_the_chance_is_drawn_once_for_each_agent(new_sim):
    sim = new_sim(quality="fast")
    sim.add_object(type="sign", shape="box", size=[1, 900, 9], position=[5, 0, EYES])
    sim.add_crowd(count=300, area=[[0, -400], [1, -400], [1, 400], [0, 400]], heading=0)
    sim.add_action(ea.Action(feature="sign", do="play", clip="wave", chance=0.3))
    assert len(watch(sim, 3).events("acted")) == pytest.approx(90, abs=25)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"actions": [{"feature": "a", "do": "go"}]}, r"actions\[0\]: an action needs a goal"),
        ({"actions": [{"feature": "a", "do": "play", "clip": "wav"}]}, "did you mean 'wave'"),
        ({"actions": [{"feature": "a", "do": "play", "clip": "absent.bvh"}]}, "absent.bvh"),
        ({"actions": [{"feature": "a", "do": "stop", "dwell": -1}]}, "dwell must be zero or more"),
        ({"requests": [{"target": "nobody"}]}, r"requests\[0\]: nothing is named 'nobody'"),
        ({"requests": [{"target": [1, 2]}]}, "three finite numbers"),
        ({"interests": {"cup": -1}}, "interests.cup: must be from 0"),
        ({"captures": [{"by": "motion", "style": "leer"}]}, "cannot be 'leer'"),
    ],
)
def test_mistakes_are_named(sim, keys, message):
    with pytest.raises(ea.InputError, match=message):
        add_agent(sim, **keys)
