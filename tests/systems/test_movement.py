import numpy as np
import pytest

import ecs_attention as ea
from ecs_attention.models.movement import steady_headings
from tests.scenes import watch, write_walk

CORNER = [[0, 0], [4, 0], [4, 3]]


@pytest.mark.parametrize(
    ("mode", "position", "heading"),
    [("loop", [2.4, 1.8], -143.13), ("bounce", [4, 1], -90), ("repeat", [2, 0], 0), ("once", [4, 3], 90)],
)
def test_paths(sim, mode, position, heading):
    car = sim.add_object(shape="box", position=[0, 0, 1], path={"points": CORNER, "speed": 2, "mode": mode})
    speeds = []
    sim.after_each_tick(lambda: speeds.append(np.linalg.norm(sim.get(car, ea.Motion).velocity)))
    sim.run(4.5)
    assert sim.get(car, ea.Transform).position == pytest.approx([*position, 1])
    assert sim.get(car, ea.Transform).heading == pytest.approx(heading, abs=0.01)
    assert (np.median(speeds), max(speeds)) == pytest.approx((2, 2))


def test_copies_are_spread_along_a_path(sim):
    sim.run(1)
    sim.add_object(name="car", shape="box", path={"points": CORNER, "speed": 1, "count": 3})
    positions = [sim.get(sim.entity(f"car.{number}"), ea.Transform).position[:2] for number in (1, 2, 3)]
    np.testing.assert_allclose(positions, [[0, 0], [4, 0], [3.2, 2.4]], atol=1e-9)


def test_a_flash_keeps_its_rate_duty_and_depth(new_sim):
    sim, levels = new_sim(rate=200), []
    sign = sim.add_object(shape="box", flash={"rate": 3, "duty": 0.25, "depth": 0.6})
    sim.after_each_tick(lambda: levels.append(sim.get(sign, ea.Appearance).brightness))
    sim.run(2)
    assert np.unique(levels) == pytest.approx([0.4, 1])
    assert (np.sum(np.diff(levels) < 0), np.mean(np.equal(levels, 1))) == (6, pytest.approx(0.25, abs=0.01))


def test_recorded_people_enter_walk_and_leave_when_the_file_says(sim, tmp_path):
    people = [lambda t: (t, 0), lambda t: (5, 9 - t) if 2 <= t <= 4 else None]
    (first,) = sim.add_crowd(
        name="walker", trajectories=write_walk(tmp_path / "w.txt", people), start=1, offset=[10, 0]
    )
    before = watch(sim, 2, first)
    second = sim.get(sim.entity("walker.2"), ea.Transform)
    assert (*second.position, second.heading, second.scale[2]) == pytest.approx((15, 6, 0, -90, 1.7))
    assert before.events("entered")["time"] == pytest.approx([0, 1])
    assert sim.get(first, ea.Body).swing > 0.7
    after = watch(sim, 2, first)
    assert after.events("left")["time"] == pytest.approx([3], abs=1 / 29)
    assert (sim.agents.tolist(), sim.has("walker.2")) == ([first], False)
    assert after.transform["position"][:, 0] == pytest.approx(11 + after.time)


def test_a_heading_is_steady_through_sway_and_standing():
    time = np.arange(0, 9, 0.04)
    along = np.interp(time, [0, 3, 6, 9], [0, 3.6, 3.6, 7.2])
    sway = 0.04 * np.sin(2 * np.pi * 0.95 * time) + np.random.default_rng(0).normal(0, 0.003, len(time))
    headings = steady_headings(time, np.stack([-along, sway], axis=1))
    assert abs(headings % 360 - 180).max() < 17
    assert steady_headings(time[:1], np.zeros((1, 2))).tolist() == [0]
