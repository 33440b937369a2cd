"""The systems in the top-level `systems/` folder."""

import ast
import re
from pathlib import Path

import numpy as np
import pytest

import ecs_attention as ea
from systems import depth, fatigue, rumour, shopping, startle, traffic_light
from tests.scenes import EYES, INCURIOUS, add_agent, add_wall, toward, watch

FOLDER = Path(__file__).parents[1] / "systems"


@pytest.mark.parametrize("file", sorted(FOLDER.glob("*.py")), ids=lambda file: file.stem)
def test_it_uses_only_the_public_api(file):
    text = file.read_text()
    assert re.findall(r"^.*ecs_attention.*$", text, re.MULTILINE) == ["import ecs_attention as ea"]
    assert set(re.findall(r"\bea\.(\w+)", text)) <= set(ea.__all__)
    used = {node.attr for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Attribute)}
    assert not {name for name in used if name.startswith("_") or name in ("entities", "resource", "schedule")}


@pytest.mark.parametrize("example", [depth, fatigue, rumour, shopping, startle, traffic_light])
def test_it_runs_as_a_program(example, capsys):
    example.main()
    assert re.search(r"[1-9]", capsys.readouterr().out)


def test_those_in_earshot_of_a_bang_blink_and_turn_round(sim):
    bell = sim.add_object(shape="box", position=[-3, 0, EYES], components=[startle.Noisy(earshot=5)])
    near, far = (add_agent(sim, position=(x, 0), **INCURIOUS) for x in (0, 4))
    sim.add_system(startle.Startle())
    sim.emit("bang", bell)
    run = watch(sim, 1.2)
    assert run.events("blink")["agent"].tolist() == run.events("startled")["agent"].tolist() == [near]
    assert abs(run.yaw[-1] % 360 - [180, 0]).max() < 5
    assert sim.recall([near, far], bell)["short"].tolist() == [True, False]


@pytest.mark.parametrize("rate", [10, 60])
def test_bangs_come_at_their_rate(new_sim, rate):
    sim = new_sim(rate=rate)
    sim.spawn_many(500, startle.Noisy(bangs_per_minute=12))
    sim.add_system(startle.Bangs())
    assert len(watch(sim, 5).events("bang")) == pytest.approx(500, rel=0.15)


def test_fatigue_follows_its_law_and_reaches_latecomers(sim):
    sim.add_system(fatigue.Tiring())
    area = [[0, 0], [900, 0], [900, 900], [0, 900]]
    fresh, spent = (sim.add_crowd(count=40, area=area, components=given) for given in ([], [fatigue.Fatigue(level=1)]))
    blinkers = watch(sim, 20).events("blink")["agent"]
    assert sim.get(fresh[0], fatigue.Fatigue).level == pytest.approx(1 - np.exp(-20 / 600))
    assert 3 * np.isin(blinkers, spent).sum() / 40 == pytest.approx(45, rel=0.2)
    assert 3 * np.isin(blinkers, fresh).sum() / 40 == pytest.approx(15, rel=0.2)


def test_depth_shows_a_box_that_matches_the_wall_behind_it(new_sim):
    looked = []
    for with_depth in (False, True):
        sim = new_sim()
        add_wall(sim, 9, emissive=True)
        box = sim.add_object(shape="box", size=0.4, position=toward(20, 2), colour="#999999", emissive=True)
        add_agent(sim)
        if with_depth:
            sim.add_system(depth.DepthChannel())
        looked.append(box in watch(sim, 2).looks["target"])
    assert looked == [False, True]


def test_only_shoppers_look_more_at_an_offer(new_sim):
    sim, plain = new_sim("street", agents=200), new_sim("street", agents=200)
    sim.add_component(sim.agents[::2], shopping.Shopper())
    sim.add_component(sim.entity("poster"), shopping.Offer())
    sim.add_system(shopping.BargainHunting())
    looks = [
        run.looks["agent"][run.looks["target"] == sim.entity("poster")] for run in (watch(sim, 6), watch(plain, 6))
    ]
    shoppers, others = ([np.isin(each, sim.agents[first::2]).sum() for each in looks] for first in (0, 1))
    assert shoppers[0] > 2 * shoppers[1] > 0
    assert others[0] < 2 * others[1]


def test_a_rumour_passes_only_by_eye_contact_and_is_passed_as_believed(sim):
    sim.add_object(name="gold", shape="box", position=[0, 0, -50])
    teller, listener, starer = (
        add_agent(sim, position=at, heading=to, **INCURIOUS) for at, to in [((0, 0), 0), ((2, 0), 180), ((0, 2), -90)]
    )
    sim.encode(teller, "gold", position=(1, 2, 3), uncertainty=0.1)
    sim.add_system(rumour.Rumour(about="gold"))
    for agents, target in ((teller, listener), ([listener, starer], teller)):
        sim.look_at(agents, target, seconds=3)
    assert watch(sim, 2).events("told")[["agent", "target"]].tolist() == [(teller, listener)]
    heard = sim.recall([listener, starer], "gold")
    assert heard["known"].tolist() == [True, False]
    assert (heard["position"][0].tolist(), heard["uncertainty"][0]) == ([1, 2, 3], pytest.approx(0.3))


def test_a_lamp_that_changes_colour_flickers(sim):
    cycle = traffic_light.Cycle(colours=[[1, 0, 0], [1, 1, 1]], seconds_each=1)
    lamp = sim.add_object(shape="sphere", components=[cycle])
    sim.add_system(traffic_light.CycleProcessor(), before=ea.MotionSystem)
    for colour, flickers in (([1, 0, 0], False), ([1, 1, 1], True)):
        sim.run(0.6)
        assert (sim.get(lamp, ea.Appearance).colour.tolist(), sim.get(lamp, ea.Motion).flicker > 0.1) == (
            colour,
            flickers,
        )
