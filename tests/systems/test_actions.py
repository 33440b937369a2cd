import numpy as np
import pytest

import ecs_attention as ea
from ecs_attention.systems.acts import Acts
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
        ({"requests": [{"target": [1, 2, 3], "at": 5, "until": 4}]}, "until must be later"),
        ({"actions": [{"feature": "a", "do": "stop", "name": "bump"}]}, "built-in kind of event"),
        ({"distracted": 1}, r"did you mean attention\.distracted"),
        ({"goal": [9, 9], "via": [2, 2]}, r"write \[\[2, 2\]\]"),
        ({"interests": {"cup": -1}}, "interests.cup: must be from 0"),
        ({"captures": [{"by": "motion", "style": "leer"}]}, "cannot be 'leer'"),
    ],
)
def test_mistakes_are_named(sim, keys, message):
    with pytest.raises(ea.InputError, match=message):
        add_agent(sim, **keys)


def test_each_of_many_targets_triggers_once_and_actions_do_not_disturb_each_other(new_sim):
    sim = new_sim(quality="fast")
    sim.add_object(type="item", shape="box", size=0.4, position=[7, -6, 2.2], repeat={"count": 24, "step": [0, 0.5, 0]})
    agent = add_agent(sim)
    once, often = (
        ea.Action(feature="item", do=do_nothing, name=name, again=again)
        for name, again in (("once", None), ("often", 5))
    )
    for action, agents in ((often, None), (once, agent), (once, None)):
        sim.add_action(action, agents)
    run = watch(sim, 60)
    targets = run.events("once")["target"].tolist()
    assert len(targets) == len(set(targets)) > 20
    assert len(run.events("often")) > 3 * len(targets)


def do_nothing(sim, agents, targets):
    pass


def test_the_record_of_acts_forgets_only_those_who_are_gone(sim):
    acts, ids = sim.resource(Acts), sim.spawn_many(60)
    for round_number in range(40):
        sim.step()
        acts.note(sim, 1 + round_number % 2, ids[::-1], ids)
        if round_number == 5:
            sim.despawn(ids[:10])
    assert len(acts.table) < 1300
    assert set(acts.last(1, ids[::-1], ids)[10:50]) == {39 / 30}
    assert set(acts.last(1, ids, ids)) == {-np.inf}


def test_a_short_look_of_one_action_does_not_end_the_long_one_of_another(sim):
    sim.add_object(type="sign", shape="box", position=toward(20, 5))
    actions = [{"feature": "sign", "do": "stop", "seconds": 5}, {"feature": "sign", "do": "play", "clip": "step_over"}]
    add_agent(sim, actions=actions, **INCURIOUS)
    assert np.mean(watch(sim, 5).yaw[30:] > 15) == 1


def test_two_play_catch_and_lower_their_hands_between_throws(sim):
    ball = throw(sim, 0)
    one, other = add_agent(sim), add_agent(sim, position=(8.4, 0), heading=180)
    sim.add_action(CATCH)
    sim.monitor([one, other], ball, every=0.5)
    catchers = []
    for _ in range(4):
        catchers += watch(sim, 3).events("caught")["agent"].tolist()
        assert [sim.get(each, ea.Playing).ends > sim.time for each in (one, other)] == [
            catchers[-1] == one,
            catchers[-1] == other,
        ]
        sim.throw(ball, (8.1 if catchers[-1] == one else 0.3, 0, 1.3), seconds=1.3)
    assert catchers == [one, other, one, other]


@pytest.mark.parametrize(
    "keys", [{"size": 0.22}, {"size": [4, 2, 1.5], "path": {"points": [[0, 0], [-30, 0]], "speed": 5, "mode": "once"}}]
)
def test_nobody_tries_to_catch_what_lies_still_or_is_large(sim, keys):
    sim.add_object(type="ball", shape="box", position=[9, 0.5, 0.8], **keys)
    add_agent(sim, goal=[12, 0])
    sim.add_action(CATCH)
    assert len(watch(sim, 7).events("acted")) == 0


def test_what_can_never_happen_is_warned_of(new_sim):
    with pytest.warns(ea.InputWarning, match="the feature 'bal': did you mean 'ball'"):
        new_sim("catch", overrides={"actions.0.feature": "bal"})
    sim = new_sim("station", agents=3, overrides={"remove_systems": ["MemorySystem"]})
    with pytest.warns(ea.InputWarning, match="'read_sign' never happens without the MemorySystem"):
        sim.step()
