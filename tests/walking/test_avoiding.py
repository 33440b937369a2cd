"""The four strategies of Gillies's Figure 5, and what becomes of those who do not notice."""

import numpy as np
import pytest
import shapely

import ecs_attention as ea
from ecs_attention.models.walking.strategies import Strategy
from tests.scenes import write_walk
from tests.walking.stages import ALL_KNOWING, add_walker, blinded, box, follow, places, stage

both_ways = pytest.mark.parametrize("sight", [True, False], ids=["seeing", "all-knowing"])
BIN = {"shape": "cylinder", "size": [0.6, 0.6, 1], "position": [6, 0, 0.5], "colour": "darkgreen"}
UMBRELLA = {"shape": "box", "size": [0.15, 1.0, 0.12], "position": [6, 0, 0.06], "colour": "red"}


def add_car(sim, arrives, speed=6, x=8):
    """Its middle crosses y = 0 after so many seconds."""
    path = {"points": [[0, 0], [0, 200]], "speed": speed, "mode": "once"}
    return sim.add_object(shape="box", size=[4, 1.8, 1.4], position=[x, -speed * arrives, 0.7], colour="red", path=path)


def targets(paths, kind):
    return paths.events(kind)["target"].tolist()


@both_ways
def test_it_goes_round_the_bin(new_sim, sight):
    sim, keys = stage(new_sim, sight)
    thing, agent = sim.add_object(**BIN), add_walker(sim, [0, 0], [12, 0], **keys)
    seen = set()
    sim.after_each_tick(lambda: seen.add((sim.get(agent, ea.Walker).strategy, sim.get(agent, ea.Walker).obstacle)))
    paths = follow(sim, 12)
    assert (targets(paths, "went_round"), targets(paths, "bump")) == ([thing], [])
    assert seen == {(Strategy.NONE, 0), (Strategy.GO_ROUND, thing)}
    assert sim.get(agent, ea.Walker).obstacle == 0
    assert 0.25 < paths.clearance(shapely.Point(6, 0).buffer(0.3)) < 0.8
    assert places(sim)[0] == pytest.approx([12, 0], abs=0.2)


@both_ways
def test_it_steps_over_the_umbrella(new_sim, sight):
    sim, keys = stage(new_sim, sight)
    thing = sim.add_object(**UMBRELLA)
    add_walker(sim, [0, 0], [12, 0], **keys)
    paths = follow(sim, 8)
    assert (targets(paths, "stepped_over"), targets(paths, "bump")) == ([thing], [])
    assert 4.8 < np.interp(paths.events("stepped_over")["time"][0], paths.time, paths.xy[:, 0, 0]) < 5.8
    assert abs(paths.xy[..., 1]).max() < 0.15


@both_ways
def test_it_waits_for_the_car(new_sim, sight):
    sim, keys = stage(new_sim, sight)
    car = add_car(sim, arrives=3, speed=4, x=4.2)
    sim.look_at(add_walker(sim, [0, 0], [10, 0], **keys), car, style="glance")
    paths = follow(sim, 12)
    assert (targets(paths, "stopped"), targets(paths, "bump")) == ([car], [])
    assert paths.speed[(paths.time > 1) & (paths.time < 3)].min() < 0.05
    assert places(sim)[0] == pytest.approx([10, 0], abs=0.2)


@both_ways
def test_it_speeds_up_to_pass_before_the_car(new_sim, sight):
    sim, keys = stage(new_sim, sight)
    car = add_car(sim, arrives=4.8, speed=4, x=4.2)
    sim.look_at(add_walker(sim, [0, 0], [10, 0], **keys), car, style="glance")
    paths = follow(sim, 8)
    assert (targets(paths, "sped_up"), targets(paths, "stopped"), targets(paths, "bump")) == ([car], [], [])
    assert paths.speed.max() > 1.8


@pytest.mark.parametrize("thing", [BIN, UMBRELLA, None], ids=["bin", "umbrella", "car"])
def test_what_is_not_noticed_is_bumped_into_once(sim, thing):
    entity = sim.add_object(**thing) if thing else add_car(sim, arrives=6.2)
    add_walker(blinded(sim), [0, 0.05], [12, 0.05])
    paths = follow(sim, 18)
    assert targets(paths, "bump") == [entity]
    assert places(sim)[0] == pytest.approx([12, 0.05], abs=0.2)
    assert thing is not BIN or paths.clearance(shapely.Point(6, 0).buffer(0.3)) > 0.19


@pytest.mark.parametrize(("role", "bumps", "touches"), [("known", 0, False), ("noticed", 1, False), ("none", 0, True)])
def test_a_world_can_say_what_an_object_is_to_walkers(sim, role, bumps, touches):
    sim.add_object(shape="box", size=1.4 if role == "noticed" else 0.8, position=[6, 0, 0.7], obstacle=role)
    add_walker(blinded(sim), [0, 0.1], [12, 0.1])
    paths = follow(sim, 16)
    assert (len(paths.events("bump")), paths.clearance(shapely.Point(6, 0)) < 0.5) == (bumps, touches)
    assert places(sim)[0] == pytest.approx([12, 0.1], abs=0.2)


def test_what_is_thrown_is_no_obstacle(sim):
    ball = sim.add_object(shape="sphere", size=0.5, position=[3, 0, 1], throw={"to": [0, 0, 1], "at": 99})
    add_walker(blinded(sim), [0, 0], [6, 0])
    assert ball not in targets(follow(sim, 5), "bump")


def test_it_avoids_where_it_believes_someone_is_now(tmp_path):
    """The other is seen only in the first second, and then keeps coming or turns aside."""

    def swerve(walk):
        with ea.Simulation(renderer="cpu", quality="fast") as sim:
            sim.add_crowd(trajectories=write_walk(tmp_path / "walk.txt", [walk]))
            add_walker(sim, [0, 0], [12, 0], awareness={"duration": 9})
            sim.run(1)
            return follow(blinded(sim), 3)

    coming, gone = swerve(lambda t: (9 - 1.3 * t, 0)), swerve(lambda t: (9 - 1.3 * t, 3 * max(t - 1.1, 0)))
    assert abs(coming.xy[:, 1, 1]).max() > 0.4
    assert np.array_equal(coming.xy[:, 1], gone.xy[:, 1])
    assert len(coming.events("bump")) == 0


def test_one_who_sees_takes_the_whole_manoeuvre_on_itself(sim):
    add_walker(blinded(sim), [0, 0], [14, 0], **ALL_KNOWING)
    add_walker(sim, [12, 0], [-2, 0])
    paths = follow(sim, 7)
    assert np.linalg.norm(paths.xy[:, 0] - paths.xy[:, 1], axis=1).min() > 0.42
    assert abs(paths.xy[:, 1, 1]).max() < 0.12


@pytest.mark.parametrize(("aside", "kinds"), [(0.2, ["bump"]), (0.45, ["near_miss"]), (0.7, [])])
def test_a_pass_is_one_bump_one_near_miss_or_nothing(sim, aside, kinds):
    other = sim.add_crowd(count=1, position=[4, aside])[0]
    add_walker(blinded(sim), [0, 0], box(8, -3, 9, 3))
    paths = follow(sim, 6)
    assert [kind for kind in ("bump", "near_miss") for each in targets(paths, kind) if each == other] == kinds
    assert places(sim, other).tolist() == [[4, aside]]


def test_those_on_phones_bump_more(new_sim):
    bumps = []
    for seed in range(4):
        sim, _ = stage(new_sim, True, box(0, 0, 30, 5), seed=seed)
        sim.add_object(**BIN | {"position": [8, 1.2, 0.5]}, repeat={"count": 3, "step": [7, 1.3]})
        agents = sim.add_crowd(count=30, area=box(0, 0, 30, 5), then="wander", wait=0)
        sim[ea.Attention.distracted][sim.rows_of(agents[::2])] = 0.9
        who = follow(sim, 20).events("bump")["agent"]
        bumps.append([np.isin(who, agents[start::2]).sum() for start in (0, 1)])
    on_phones, others = np.transpose(bumps)
    assert (on_phones > others).all(), bumps
    assert on_phones.sum() > 1.5 * others.sum(), bumps


def test_the_list_holds_no_more_than_its_capacity_and_nothing_from_behind(new_sim):
    sim, _ = stage(new_sim, True)
    ahead, behind = (sim.add_crowd(count=12, area=box(x, -2, x + 3, 2)) for x in (3, -5))
    agent = add_walker(sim, [0, 0], [12, 0], awareness={"capacity": 3}, curiosity={"threshold": 10})
    sim.run(1)
    awareness = sim.get(agent, ea.Awareness)
    assert awareness.count == 3
    assert set(awareness.noticed["entity"][:3]) <= set(ahead) - set(behind)


def test_those_who_look_both_ways_are_seldom_hit(new_sim):
    hits = {}
    for look in (True, False):
        sim, _ = stage(new_sim, True)
        path = {"points": [[0, -60], [0, 60]], "speed": 8, "mode": "repeat", "count": 3}
        sim.add_object(shape="box", size=[4, 1.8, 1.4], position=[0, 0, 0.7], colour="red", path=path)
        via = [{"at": box(-3, -20, -2.4, 20), "look": look}]
        sim.add_crowd(count=40, area=box(-16, -15, -4, 15), via=via, goal=box(4, -20, 5, 20), then="leave")
        hits[look] = (follow(sim, 22).events("bump")["target"] <= 4).sum()
    assert hits[True] <= 1 < 3 < hits[False], hits
