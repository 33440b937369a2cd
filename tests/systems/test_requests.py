import numpy as np
import pytest

import ecs_attention as ea
from ecs_attention.models.gaze.aims import Reason
from tests.ecs.test_world import system
from tests.scenes import INCURIOUS, add_agent, add_room, causes, toward, watch


def add_box(sim, degrees, distance=4, **keys):
    return sim.add_object(shape="box", size=0.5, position=toward(degrees, distance), **{"colour": "red"} | keys)


def test_an_immediate_request_is_served_at_once_and_then_attention_is_undirected_again(sim):
    add_room(sim)
    box, agent = add_box(sim, -30, 3), add_agent(sim)
    sim.run(1.02)
    asked = sim.time
    sim.request_look(agent, box, seconds=1, name="Errand")
    run = watch(sim, 4)
    (look,) = run.fixations[run.fixations["reason"] == Reason.REQUEST]
    assert (look["target"], sim.causes[look["cause"]]) == (box, "errand")
    assert (look["start"] - asked < 0.25, look["duration"]) == (True, pytest.approx(1, abs=0.02))
    assert Reason.SALIENCE in run.fixations["reason"][run.fixations["start"] > look["start"]]
    assert sim.requests(agent) == []


def test_a_higher_priority_interrupts_a_lower_which_is_then_taken_up_again(sim):
    task, alarm, trifle = (add_box(sim, degrees) for degrees in (30, -30, 10))
    agent = add_agent(sim, **INCURIOUS)
    sim.request_look(agent, task, seconds=3)
    sim.run(1)
    sim.request_look(agent, alarm, priority=2, seconds=0.5)
    sim.request_look(agent, trifle, priority=0.5)
    looks = watch(sim, 5).looks
    assert looks["target"].tolist() == [task, alarm, task]
    assert (looks["start"] + looks["duration"])[-1] == pytest.approx(looks["start"][0] + 3, abs=0.3)


def test_a_lower_priority_waits_its_turn_and_a_command_outranks_all(sim):
    first, second, third = (add_box(sim, degrees) for degrees in (30, -30, 10))
    agent = add_agent(sim, **INCURIOUS)
    sim.request_look(agent, second, priority=1, seconds=0.5)
    sim.request_look(agent, first, priority=99, seconds=0.5)
    sim.look_at(agent, third, seconds=0.5)
    assert watch(sim, 3).looks["target"].tolist() == [third, first, second]


@pytest.mark.parametrize("rate", [10, 60])
def test_a_monitor_request_is_served_now_and_then_until_it_is_cancelled(new_sim, rate):
    sim = new_sim(rate=rate)
    add_room(sim)
    clock, agent = add_box(sim, 40, 3), add_agent(sim, gaze={"turns_feet": False})
    sim.monitor(agent, clock, every=2, name="clock")
    run = watch(sim, 40)
    looks = run.fixations[run.fixations["reason"] == Reason.REQUEST]
    assert set(looks["target"]) == {clock}
    assert np.diff(looks["start"]).mean() == pytest.approx(2.2, abs=0.35)
    assert (run.fixations["reason"] == Reason.SALIENCE).sum() > 10
    assert [each["cause"] for each in sim.requests(agent)] == ["clock"]
    sim.cancel_requests(agent, name="other")
    assert sim.requests(agent)
    sim.cancel_requests(agent, clock)
    sim.run(0.5)
    assert Reason.REQUEST not in watch(sim, 6).fixations["reason"]


def test_a_monitored_thing_is_looked_for_where_it_was_last_seen(sim):
    box, agent = add_box(sim, 90), add_agent(sim, **INCURIOUS)
    sim.monitor(agent, box, every=3)
    sim.run(2)
    sim.get(box, ea.Transform).position = toward(-90, 4)
    run = watch(sim, 8)
    assert (run.yaw.max(), run.yaw.min() > -5) == (pytest.approx(90, abs=3), True)
    sim.get(box, ea.Transform).position = toward(70, 4)
    assert box in watch(sim, 5).looks["target"]


def test_a_request_repeated_in_every_tick_is_one_long_look_and_each_agent_may_have_its_own_target(sim):
    boxes = np.array([add_box(sim, 30), add_box(sim, -30)])
    agents = [add_agent(sim, position=(0, y)) for y in (0.5, -0.5)]
    sim.add_system(system("Nag", lambda sim: sim.request_look(agents, boxes, seconds=0.3))())
    assert len(watch(sim, 3).events("saccade")) == 2
    assert sim.focus(agents).tolist() == boxes.tolist()


def test_a_target_that_is_gone_or_out_of_reach_does_no_harm(sim):
    behind, doomed = add_box(sim, 180), add_box(sim, 20)
    agent = add_agent(sim, gaze={"turns_feet": False}, **INCURIOUS)
    sim.request_look(agent, behind)
    sim.request_look(agent, doomed)
    sim.despawn(doomed)
    assert (len(watch(sim, 3).events("saccade")), sim.requests(agent)) == (0, [])


def test_single_requests_make_room_but_monitors_are_never_dropped(sim):
    agent = add_agent(sim)
    for degrees in range(0, 300, 10):
        sim.request_look(agent, toward(degrees, 9))
    for degrees in range(0, 80, 10):
        sim.monitor(agent, toward(degrees, 9))
    with pytest.raises(ea.InputError, match="already has 8 monitor requests"):
        sim.request_look(agent, toward(180, 9))
    assert [each["every"] for each in sim.requests(agent)] == [2] * 8


@pytest.mark.parametrize(("priority", "interrupted"), [(1, True), (10, False)])
def test_a_strong_stimulus_interrupts_a_task_unless_that_is_more_pressing(sim, priority, interrupted):
    book, agent = add_box(sim, 0), add_agent(sim)
    add_box(sim, -25, colour="#99aacc")
    sim.request_look(agent, book, seconds=6, priority=priority)
    sim.run(2)
    siren = add_box(sim, 25, type="siren", flash={"rate": 4})
    targets = watch(sim, 4.5).looks["target"].tolist()
    assert targets[:3] == ([book, siren, book] if interrupted else [book, *targets[1:3]])
    assert interrupted or targets.count(book) == 1


def test_a_world_file_makes_requests(sim):
    clock, door = add_box(sim, 40, name="clock"), add_box(sim, -40, name="door")
    requests = [{"target": "clock", "every": 1, "until": 3, "name": "late"}, {"target": "door", "at": 4, "seconds": 1}]
    add_agent(sim, requests=requests, **INCURIOUS)
    looks = watch(sim, 7).looks
    assert set(looks["target"][:-1]) == {clock}
    assert (looks["start"][-2] < 3.2, looks["target"][-1], looks["start"][-1]) == (
        True,
        door,
        pytest.approx(4.15, abs=0.1),
    )


def test_looks_follow_gillies_s_rule(new_sim):
    """With only interests to go by, and no sharpening, the chance of a look is the mean of interest times feature."""
    sim = new_sim(quality="fast")
    interests, features = (
        {"beauty": 0.9, "cup": 0.3},
        [{"beauty": 1, "cup": 1}, {"beauty": 0.5}, {"cup": 0.5}, {"dull": 1}],
    )
    things = [
        sim.add_object(shape="box", size=size, position=toward(degrees, 30), features=own)
        for degrees, size, own in zip((-30, -12, 12, 30), (2.5, 7, 4, 4), features, strict=True)
    ]
    flat = {"bottom_up": 0, "temperature": 1, "centre_bias": 99, "standing_bias": 9999}
    first = []
    for _ in range(600):
        agent = add_agent(sim, interests=interests, attention=flat)
        while not (planned := sim.get(agent, ea.Fixation).plan["entity"].item()):
            sim.step()
        first.append(planned)
        sim.despawn(agent)
    seen = sim.inspect(add_agent(sim, interests=interests))
    assert sorted(seen.top_down[seen.top_down > 0]) == pytest.approx([0.075, 0.225, 0.6])
    assert [first.count(each) / 600 for each in things] == pytest.approx(
        [0.6 / 0.9, 0.225 / 0.9, 0.075 / 0.9, 0], abs=0.05
    )


@pytest.mark.parametrize(("weights", "winner"), [({"top_down": 0}, "colour"), ({"bottom_up": 0.05}, "cup")])
def test_the_weights_decide_between_saliency_and_interest(sim, weights, winner):
    add_box(sim, 20, colour="#ff0000")
    add_box(sim, -20, colour="#b0c8e0", type="cup")
    agent = add_agent(sim, attention=weights | {"temperature": 0, "intensity": 0, "orientation": 0})
    sim.set_interests(agent, {"Cup": 0.5})
    assert causes(sim, watch(sim, 1.5).looks)[0] == (("interest" if winner == "cup" else "salience"), winner)


def test_every_channel_is_named_as_a_cause_users_own_too(new_sim):
    class SmellChannel(ea.SaliencyChannel):
        def conspicuity(self, sim, snapshots):
            return sim.feature(snapshots.stimuli["entity"], "smell")

    for cause, keys in {
        "flicker": {"flash": {"rate": 3}},
        "motion": {"path": {"points": [[0, 0], [0, 1]], "speed": 1, "mode": "bounce"}},
        "smell": {"features": {"smell": 1}},
    }.items():
        sim = new_sim()
        sim.add_system(SmellChannel())
        add_box(sim, 20, colour="#aab8cc", **keys)
        sim.run(0.5)
        add_agent(sim, attention={"intensity": 0.05, "colour": 0.05, "orientation": 0.05})
        assert causes(sim, watch(sim, 3).looks)[0] == ("salience", cause)


def test_features_and_interests_can_be_set_read_and_dropped(sim):
    cup, agent = add_box(sim, 0, type="Cup", features={"beauty": 0.7}), add_agent(sim, type="waiter")
    sim.set_features([cup, agent], {"heat": [2, 3], "beauty": None})
    read = {tag: sim.feature([cup, agent, 0], tag).tolist() for tag in ("heat", "beauty", "cup", "person", "waiter")}
    assert read == {"heat": [2, 3, 0], "beauty": [0, 0, 0], "cup": [1, 0, 0], "person": [0, 1, 0], "waiter": [0, 1, 0]}
    sim.set_interests(agent, {"a": 1, "b": 2, "c": 3})
    sim.set_interests(agent, {"a": None, "b": 0.5})
    assert sim.interests(agent) == {"b": 0.5, "c": 3}
    for bad, message in (({"a": -1}, "zero or more"), ({str(n): 1 for n in range(15)}, "at most 16")):
        with pytest.raises(ea.InputError, match=message):
            sim.set_interests(agent, bad)
    assert sim.interests(agent) == {"b": 0.5, "c": 3}


def test_an_agent_is_aware_of_what_it_has_attended_as_it_then_was(sim):
    mover = add_box(sim, 0, path={"points": [[0, 0], [0, 40]], "speed": 0.1})
    add_box(sim, 30)
    agent = add_agent(sim, **INCURIOUS)
    assert watch(sim, 1).events("focused")["target"].tolist() == [mover]
    sim.look_at(agent, toward(-100, 9), seconds=9)
    sim.run(2)
    (noticed,) = sim.aware_of(agent)
    assert (noticed["agent"], noticed["entity"], noticed["velocity"][1]) == (agent, mover, pytest.approx(0.1))
    assert noticed["position"][1] == pytest.approx(0.1 * noticed["seen_at"])
    sim.run(1.5)
    assert len(sim.aware_of(agent)) == 0


def fly(sim, start, end, speed):
    return sim.add_object(
        shape="sphere",
        size=0.4,
        position=start,
        path={"points": [[0, 0], np.subtract(end, start)], "speed": speed, "mode": "once"},
    )


@pytest.mark.parametrize(
    ("start", "end", "speed", "captured"),
    [
        ((12, 7), (0, 0), 8, True),
        ((12, 7), (0, 7), 8, False),
        ((4, 2.5), (0.8, 0.5), 1.2, False),
        ((-12, 0), (-0.5, 0), 8, False),
    ],
)
def test_only_what_is_seen_to_come_fast_at_the_agent_looms(sim, start, end, speed, captured):
    add_agent(sim, **INCURIOUS)
    ball = fly(sim, (*start, 1.5), (*end, 1.5), speed)
    run = watch(sim, 3)
    assert (ball in run.events("captured")["target"], ("capture", "looming") in causes(sim, run.looks)) == (
        captured,
    ) * 2


def test_capture_controllers_come_and_go_in_mid_run_for_some_agents(sim):
    gem = add_box(sim, 25, features={"gem": 0.8})
    add_box(sim, -25, features={"gem": 0.2})
    swing = add_box(sim, -10, 3, path={"points": [[0, 0, 0.5], [0, 0, 1.5]], "speed": 2, "mode": "bounce"})
    thief, cat, bystander = (
        add_agent(sim, position=(0, y), social={"following": 0}, **INCURIOUS) for y in (0, 0.5, -0.5)
    )
    assert len(watch(sim, 2).looks) == 0
    sim.add_capture(ea.Capture("gem", above=0.5), thief)
    sim.add_capture("motion", [cat])
    looks = watch(sim, 5).looks
    assert {(agent, target) for agent, target in looks[["agent", "target"]].tolist() if target} == {
        (thief, gem),
        (cat, swing),
    }
    assert (looks["agent"] == thief).sum() == 1
    sim.remove_capture("motion")
    sim.add_capture(ea.Capture("gem", within=2), bystander)
    sim.run(1)
    assert len(watch(sim, 5).events("captured")) == 0


def test_a_monitor_ends_with_the_look_that_finds_its_target_gone_and_one_for_a_point_can_be_cancelled(sim):
    box, agent = add_box(sim, 60), add_agent(sim, **INCURIOUS)
    sim.monitor(agent, box, every=1)
    sim.monitor(agent, [4, 0, 3], every=1)
    sim.run(2)
    sim.despawn(box)
    sim.cancel_requests(agent, [4, 0, 3])
    assert (watch(sim, 3).yaw.max() > 55, sim.requests(agent)) == (True, [])


def test_bad_requests_are_refused(sim):
    boxes, agents = [add_box(sim, each) for each in (0, 20, 40)], [add_agent(sim, position=(0, y)) for y in range(3)]
    for call, message in (
        (lambda: sim.request_look(agents, boxes), "a point or three entities"),
        (lambda: sim.request_look(agents, [1, [2], 3]), "three finite numbers"),
        (lambda: sim.request_look(agents, boxes[0], priority=None), "priority must be"),
        (lambda: sim.monitor(agents, boxes[0], every=None), "every must be"),
        (lambda: sim.requests(agents), "expected one agent"),
        (lambda: sim.set_features(boxes, ["x"]), "a dict of values by tag"),
    ):
        with pytest.raises(ea.InputError, match=message):
            call()
